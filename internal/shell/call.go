package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call is one use of a program.
type call struct {
	*analysis
	parsed
	name      string
	arguments []Pattern // all of them, as given
	in, out   stream
	gaveUp    bool
}

func (a *analysis) call(c *syntax.CallExpr, in stream) stream {
	arguments := a.words(c.Args)
	if len(arguments) == 0 {
		for _, assign := range c.Assigns {
			a.set(assign.Name.Value, a.assigned(assign))
		}
		return stream{}
	}
	exported := a.exported
	for _, assign := range c.Assigns {
		value := a.assigned(assign)
		if assign.Name.Value != "IFS" || arguments[0] != "read" {
			a.export(assign.Name.Value, value)
		}
	}
	out := a.run(arguments, in)
	a.exported = exported
	return out
}

const systemFolders = "/bin /usr/bin /usr/local/bin /opt/homebrew/bin"

func (a *analysis) run(arguments []Pattern, in stream) stream {
	a.depth++
	defer func() { a.depth-- }()
	if len(arguments) == 0 || !a.spend(1+len(arguments)>>6) {
		return stream{}
	}
	name, exact := arguments[0].Literal()
	if listed(systemFolders, path.Dir(name)) {
		name, a.incomplete = path.Base(name), true // /usr/bin/cd changes no folder
	}
	c := &call{analysis: a, name: name, arguments: arguments[1:], in: in}
	switch known := lookup(name); {
	case !exact:
		c.name = "a program that is worked out as it runs"
		c.giveUp()
	case known.run == nil || slices.Contains(a.functions, name):
		c.giveUp()
		a.noteExternal(name, c.arguments)
	default:
		c.follow(known)
	}
	return c.out
}

// follow records what a known program does with its arguments.
func (c *call) follow(p program) {
	if len(c.arguments) == 1 && listed("--help --version", string(c.arguments[0])) {
		return
	}
	c.parsed = p.parse(c.arguments)
	before := len(c.Changes)
	p.run(c)
	changed := len(c.Changes) > before
	// A wildcard is reason enough to doubt a reader. A program that writes is saved for anyway.
	if !p.open && (c.strange || c.wild && !changed) {
		c.giveUp()
	}
	if changed && !c.simple() {
		c.incomplete = true
	}
}

// each records the same change for some paths.
func (c *call) each(change Change, paths ...Pattern) {
	for _, name := range paths {
		change.Path = name
		c.change(c.name, change)
	}
}

// giveUp marks the call as opaque, and records the paths that it may name.
func (c *call) giveUp() {
	if !c.gaveUp {
		c.gaveUp = true
		c.opaque(c.name)
		c.mention(slices.Concat(c.arguments, c.exported, c.in.paths))
	}
}

func anyContains(words []Pattern, text string) bool {
	return slices.ContainsFunc(words, func(word Pattern) bool { return strings.Contains(string(word), text) })
}

func orHere(paths []Pattern) []Pattern {
	if len(paths) == 0 {
		return []Pattern{"."}
	}
	return paths
}

// under is the patterns for some paths and all that they hold.
func under(paths []Pattern) (trees []Pattern) {
	for _, name := range paths {
		trees = append(trees, name+"/**")
	}
	return trees
}
