package shell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Scripts that can write or run something. They are compiled on first use,
// since the hook's start-up time counts.
var (
	sedWrites  = lazy(`(^|[;{}\n$0-9/])\s*[wWe](\s|$)|[/|#,@][gpiImM0-9]*[we](\s|;|$)`)
	awkWrites  = lazy(`system\s*\(|\bprintf?\b[^;}]*[>|]|\|&?\s*getline|@(include|load)`)
	perlIsEdit = lazy(`^\s*((print|next) (if|unless) /[^/]*/|s/(\\.|[^/\\])*/(\\.|[^/\\])*/[gimsx]*|s\|[^|]*\|[^|]*\|[gimsx]*|s#[^#]*#[^#]*#[gimsx]*)\s*;?\s*$`)
)

func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// scripts separates an editor's scripts, as text, from its files.
func (c *call) scripts(options string) (scripts []string, files []Pattern) {
	given, files := c.values(options), c.operands
	if len(given) == 0 && len(files) > 0 {
		given, files = files[:1], files[1:]
	}
	for _, script := range given {
		text, _ := script.Literal()
		scripts = append(scripts, text)
	}
	return scripts, files
}

// editInPlace records an edit, and the backup that a suffix asks for.
func (c *call) editInPlace(files []Pattern, suffix Pattern) {
	if strings.ContainsAny(string(suffix), "*/") {
		c.giveUp()
	}
	for _, file := range files {
		if suffix != "" {
			c.each(Change{Kind: Replace}, file+suffix)
		}
		c.each(Change{Kind: Edit, Careful: suffix != ""}, file)
	}
}

func sed(c *call) {
	inPlace := c.has("-i --in-place")
	if inPlace && len(c.operands) > 0 && c.operands[0] == "" { // BSD's empty suffix
		c.operands = c.operands[1:]
	}
	scripts, files := c.scripts("-e --expression")
	if c.has("-f --file") || slices.ContainsFunc(scripts, func(s string) bool { return strings.ContainsAny(s, "wWe") && sedWrites().MatchString(s) }) {
		c.giveUp()
	}
	if inPlace {
		c.editInPlace(files, c.value("-i --in-place", ""))
	}
}

func awk(c *call) {
	scripts, files := c.scripts("-e")
	include := c.value("-i --include", "")
	if c.has("-f --file") || include != "" && include != "inplace" || slices.ContainsFunc(scripts, func(s string) bool {
		return s == unknown || strings.ContainsAny(s, ">|(@") && awkWrites().MatchString(s)
	}) {
		c.giveUp()
	}
	if include == "inplace" {
		c.editInPlace(files, "")
	}
}

// perl is known only as a stream editor with one plain substitution.
func perl(c *call) {
	scripts, files := c.scripts("-e -E")
	if !c.has("-e -E") || c.has("-M") || slices.ContainsFunc(scripts, func(s string) bool { return !perlIsEdit().MatchString(s) || strings.Contains(s, "{") }) {
		c.giveUp()
	}
	if c.has("-i") {
		c.editInPlace(files, c.value("-i", ""))
	}
}

// formatter is the tools that rewrite their operands only when asked to.
func formatter(c *call) {
	if listed("clang-format yq", c.name) && c.has("-i --inplace") || c.has("-w --write") {
		paths := c.operands
		if c.name == "prettier" { // it expands globs itself
			paths = nil
			for _, operand := range c.operands {
				text, _ := operand.Literal()
				paths = append(paths, Pattern(Pattern(strings.ReplaceAll(text, "{", "*")).Root()))
			}
		}
		c.format(paths)
	}
}

// format records a formatter's changes. Of the files in a folder it takes only
// those of its own language.
func (c *call) format(paths []Pattern) {
	c.each(Change{Kind: Edit, Maybe: true}, paths...)
	ending := map[string]Pattern{"gofmt": ".go", "goimports": ".go", "gofumpt": ".go", "black": ".py", "isort": ".py"}[c.name]
	for _, name := range paths {
		if ending != "" && !strings.HasSuffix(string(name), string(ending)) {
			c.each(Change{Kind: Edit, Maybe: true}, name+"/**/*"+ending)
		}
		if !strings.HasPrefix(c.name, "go") {
			c.each(Change{Kind: Edit, Tree: true, Maybe: true, Careful: true}, name)
		}
	}
}

func patch(c *call) {
	switch {
	case c.has("--dry-run"):
	case c.has("-o --output"):
		c.each(Change{Kind: Write}, c.values("-o --output")...)
	case len(c.operands) > 0:
		c.within(c.value("-d --directory", "."), func() {
			c.each(Change{Kind: Write, Careful: c.has("-b --backup")}, c.operands[0])
			c.each(Change{Kind: Replace, Maybe: true}, c.operands[0]+".orig", c.operands[0]+".rej")
		})
	default:
		strip, err := strconv.Atoi(string(c.value("-p --strip", "")))
		if err != nil {
			strip = -1 // only each file's own name is used
		}
		c.within(c.value("-d --directory", "."), func() { c.applyPatch(c.values("-i --input"), strip, c.has("-b --backup")) })
	}
}

// applyPatch records the files that patches change. With no file, the patch is the input.
func (c *call) applyPatch(files []Pattern, strip int, careful bool) {
	change := Change{Kind: Write, Tree: true, Maybe: true, Careful: careful, Listing: Listing{Format: "patch", Strip: strip}}
	switch {
	case len(files) > 0:
	case c.in.patches != nil:
		change.Listing, change.Files = Listing{}, Tracked
		c.each(change, c.in.patches...)
		return
	case c.in.text != nil:
		change.Listing.Text = *c.in.text
		fallthrough
	case c.in.file == "":
		c.each(change, ".")
		return
	default:
		files = []Pattern{c.in.file}
	}
	for _, file := range files {
		change.Listing.File = ""
		if name, exact := c.folder.Join(file).Literal(); exact {
			change.Listing.File = name
		}
		c.each(change, ".")
	}
}
