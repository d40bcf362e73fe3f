package shell

import (
	"path"
	"slices"
	"strings"
)

// produce is the readers whose output can be told.
func produce(c *call) {
	switch {
	case c.name == "echo" && c.hasOnly("-n") && !c.late && c.paths == nil:
		c.out.paths = echoed(c.operands)
	case c.name == "pwd":
		c.out.paths = []Pattern{c.folder}
	case c.name == "cat" && len(c.arguments) == 0:
		c.out = c.in
	case c.name == "cat" && len(c.arguments) == 1 && len(c.operands) == 1:
		c.out.file = c.absolute(c.operands[0])
	case c.name == "ls" && c.hasOnly("-1 -d -r -t") && !slices.ContainsFunc(c.operands, Pattern.exact):
		c.out.paths = c.operands // for a folder it prints bare names, which are then taken from here
	}
}

// echoed is some words, both whole and as xargs and the shell will split them.
// It is nothing if xargs or echo itself would take quotes or escapes from them.
func echoed(words []Pattern) (paths []Pattern) {
	for _, word := range words {
		if strings.ContainsAny(string(word), `'"\`) {
			return nil
		}
		for field := range strings.FieldsSeq(string(word)) {
			paths = append(paths, Pattern(field))
		}
		if strings.Contains(string(word), " ") {
			paths = append(paths, word)
		}
	}
	return paths
}

// dirname drops the last part of a path, and tidies nothing: that of a/b/.. is a/b.
func dirname(c *call) {
	if len(c.operands) != 1 || len(c.options) > 0 {
		return
	}
	name := string(c.operands[0])
	if name == "" || strings.ContainsAny(name, `\`+unknown) || strings.Contains(name, "**") {
		return
	}
	folder, _ := path.Split(strings.TrimRight(name, "/"))
	switch folder = strings.TrimRight(folder, "/"); {
	case folder != "":
	case name[0] == '/':
		folder = "/"
	default:
		folder = "."
	}
	c.printPath(Pattern(folder))
}

// realPath is realpath and readlink -f. They print the path that they are given, unless it has a link in it.
func realPath(c *call) {
	resolves := c.name == "realpath" || len(c.options) > 0
	if resolves && len(c.operands) == 1 && c.hasOnly("-e -f -m -s") && c.assume() {
		c.printPath(c.absolute(c.operands[0]))
	}
}

// printPath makes the output one path.
func (c *call) printPath(name Pattern) {
	c.out.paths = echoed([]Pattern{name})
	if text, exact := name.Literal(); exact && c.operands[0].exact() {
		c.out.text = new(text + "\n")
	}
}

func printf(c *call) {
	for _, name := range c.values("-v") {
		c.set(string(name), unknown)
	}
	if listed(`%s\n %s\0`, c.operand(0)) {
		c.out.paths = echoed(c.after(1))
	}
}

// mktemp makes a new file, wherever that is.
func mktemp(c *call) {
	c.out.paths = []Pattern{"/tmp/tmp.XXXXXXXXXX"}
	if len(c.operands) > 0 {
		c.giveUp()
	}
}

// passSome makes the output some of the input's lines.
func (c *call) passSome() { c.out = stream{paths: c.approximate(c.in.paths), files: c.in.files} }

func filter(c *call) {
	if len(c.operands) == 0 && c.hasOnly("-n -0 -1 -2 -3 -4 -5 -6 -7 -8 -9") {
		c.passSome()
	}
}

const (
	ripgrepFlags = "-0 -a -b -c -F -H -i -I -l -L -n -N -o -p -P -q -s -S -u -U -v -w -x --byte-offset " +
		"--case-sensitive --column --count --count-matches --files --files-with-matches --files-without-match " +
		"--fixed-strings --follow --heading --hidden --ignore-case --invert-match --json --line-number --multiline " +
		"--multiline-dotall --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number " +
		"--no-messages --null --only-matching --pcre2 --pretty --quiet --smart-case --stats --text --trim " +
		"--type-list --vimgrep --with-filename --word-regexp"
	ripgrepValued = "-A -B -C -d -e -f -g -j -m -M -r -t -T --after-context --before-context --color --context " +
		"--file --glob --iglob --max-columns --max-count --max-depth --max-filesize --regexp --replace --sort " +
		"--sortr --type --type-add --type-not"
)

func grep(c *call) {
	paths := c.after(1)
	if c.has("-e -f --regexp --file") {
		paths = c.operands
	}
	recursive := c.name == "rg" || c.has("-r -R --recursive")
	switch {
	case !c.has("-l -L --files-with-matches --files-without-match"):
		if len(paths) == 0 && !recursive && c.hasOnly("-e -E -F -i -v -w -x -z") {
			c.passSome()
		}
		return
	case recursive:
		paths = under(orHere(paths))
		if includes := c.values("--include"); len(includes) == 1 {
			name, _ := includes[0].Literal()
			for i := range paths {
				paths[i] += Pattern("/" + name)
			}
		}
	}
	c.out.paths = c.approximate(paths)
}

// output is the readers that write where -o says.
func output(c *call) { c.each(Change{Kind: Write}, c.values("-o --output")...) }

func sorter(c *call) {
	output(c)
	switch {
	case len(c.operands) > 0:
	case c.name == "shuf":
		c.passSome()
	default:
		c.out = stream{paths: c.in.paths, files: c.in.files}
	}
}

// secondIsOutput is the readers that write to their second operand.
func secondIsOutput(c *call) {
	if c.name == "uniq" && len(c.arguments) == 0 {
		c.out = stream{paths: c.in.paths, files: c.in.files}
	}
	if len(c.operands) > 0 && !c.operands[0].exact() { // it may be two
		c.each(Change{Kind: Write, Maybe: true, Guess: true}, c.operands[0])
	}
	c.each(Change{Kind: Write}, c.after(1)...)
}

// pager takes an operand that starts with "+" for a command.
func pager(c *call) {
	if slices.ContainsFunc(c.operands, func(p Pattern) bool { return strings.HasPrefix(string(p), "+") }) {
		c.giveUp()
	}
}
