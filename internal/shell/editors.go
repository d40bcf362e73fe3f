package shell

import (
	"slices"
	"strconv"
	"strings"
)

// editorScript separates an editor's script from its files. The script has unknown in it unless it is exact.
func (c *call) editorScript(options string) (script string, files []Pattern) {
	given, files := c.values(options), c.operands
	if len(given) == 0 && len(files) > 0 && !c.has("-f --file") {
		given, files = files[:1], files[1:]
	}
	var lines []string
	for _, line := range given {
		text, exact := line.Literal()
		if !exact {
			text += unknown
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n"), files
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

// inPlace are the options that make sed edit its files.
const inPlace = "-i -I --in-place"

// sedArguments sorts out what sed was given, in GNU's spelling or BSD's.
func (c *call) sedArguments() (script string, files []Pattern, suffix Pattern) {
	suffix = c.value(inPlace, "")
	if c.has(inPlace) && suffix == "" && len(c.operands) > 1 && c.isBSDSuffix(c.operands[0]) {
		suffix, c.operands = c.operands[0], c.operands[1:]
	}
	script, files = c.editorScript("-e --expression")
	return script, files, suffix
}

func sed(c *call) {
	script, files, suffix := c.sedArguments()
	// BSD's sed takes the first operand for the script, even if -e follows it.
	misread := c.late && c.has("-e") && !c.has(inPlace)
	if misread || c.has("-f --file") || strings.Contains(script, unknown) || !sedOnlyPrints(script) {
		c.giveUp()
		c.mentionWritten(script)
	}
	if c.has(inPlace) {
		c.editInPlace(files, suffix)
	}
}

// isBSDSuffix reports whether an operand is the suffix that BSD's sed wants after -i.
// GNU's would take it for the script or, after -e, for a file.
func (c *call) isBSDSuffix(operand Pattern) bool {
	if c.has("-e --expression -f --file") {
		return listed(".bak .backup .old .orig .tmp", string(operand)) || operand == ""
	}
	return operand == "" || operand[0] == '.' || operand == "~"
}

// mentionWritten records whatever may be the file of a sed script's w.
func (c *call) mentionWritten(script string) {
	for line := range strings.SplitSeq(script[:min(len(script), maxScanned)], "\n") {
		for i := max(len(line)-maxMentionLength, 0); i < len(line); i++ {
			if line[i] == 'w' || line[i] == 'W' {
				c.mentionPath(Exactly(strings.TrimSpace(line[i+1:])), maxLooseMentions)
			}
		}
	}
}

func awk(c *call) {
	script, files := c.editorScript("")
	includes := c.values("-i --include")
	onlyInPlace := all(includes, func(name Pattern) bool { return name == "inplace" })
	if !onlyInPlace || c.has("-f --file") || strings.Contains(script, unknown) || !awkOnlyPrints(script) {
		c.giveUp()
	}
	if slices.Contains(includes, "inplace") {
		c.editInPlace(files, "")
	}
}

// perl is known only as a stream editor. It takes a file such as ">a" or "a|" for an order.
func perl(c *call) {
	script, files := c.editorScript("-e -E")
	plainFiles := all(files, func(name Pattern) bool { return !strings.ContainsAny(string(name), "<>|"+unknown) })
	plainScript := c.has("-e -E") && !strings.Contains(script, unknown) && perlOnlyPrints(script)
	if !plainFiles || !plainScript || c.has("-F -I -m -M") {
		c.giveUp()
	}
	if c.has("-i") {
		c.editInPlace(files, c.value("-i", ""))
	}
}

// formatter is the tools that rewrite their operands only when asked to.
func formatter(c *call) {
	if listed("clang-format yq", c.name) && c.has("-i --inplace") || c.has("-w --write") {
		c.format(c.operands)
	}
}

// rewriter is the tools that rewrite their operands unless asked not to.
func rewriter(c *call) {
	if !c.has("--check --check-only --diff") {
		c.format(c.operands)
	}
}

// prettier expands globs itself, and runs the project's settings and plugins.
func prettier(c *call) {
	c.unlisted = true
	if !c.has("-w --write") {
		return
	}
	for _, operand := range c.operands {
		text, _ := operand.Literal()
		c.format([]Pattern{Pattern(Pattern(strings.ReplaceAll(text, "{", "*")).Root())})
	}
}

// format records a formatter's changes. Of the files in a folder it takes only
// those of its own language.
func (c *call) format(paths []Pattern) {
	c.each(Change{Kind: Edit, Maybe: true}, paths...)
	var ending Pattern
	switch {
	case listed("gofmt goimports gofumpt", c.name):
		ending = ".go"
	case listed("black isort", c.name):
		ending = ".py"
	}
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
	case c.has("-o --output"):
		output(c)
	case c.has("--dry-run"):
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
		c.within(c.value("-d --directory", "."), func() {
			c.applyPatch(c.values("-i --input"), strip, c.has("-b --backup"))
		})
	}
}

// applyPatch records the files that patches change. With no file, the patch is the input.
func (c *call) applyPatch(files []Pattern, strip int, careful bool) {
	change := Change{Kind: Write, Tree: true, Maybe: true, Careful: careful}
	change.Listing = Listing{Format: "patch", Strip: strip}
	switch {
	case len(files) > 0:
	case c.in.patches != nil:
		change.Listing, change.Files = Listing{}, Tracked
		c.each(change, c.in.patches...)
		return
	case c.in.text != nil && !strings.Contains(*c.in.text, unknown):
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
		if name, exact := c.absolute(file).Literal(); exact {
			change.Listing.File = name
		}
		c.each(change, ".")
	}
}
