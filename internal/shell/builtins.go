package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const maxStrays = 8

func changeFolder(c *call) {
	target, ok := c.variables["HOME"]
	switch {
	case c.name == "popd" && len(c.pushed) > 0 && len(c.arguments) == 0:
		target, c.pushed = c.pushed[len(c.pushed)-1], c.pushed[:len(c.pushed)-1]
	case c.operand(0) == "-":
		target = cmp.Or(c.variables["OLDPWD"], unknown)
	case len(c.operands) == 1 && c.name != "popd":
		target = c.portable(c.operands[0])
	case !ok || c.name != "cd" || len(c.arguments) > 0: // with two operands, zsh edits the folder's path
		target = unknown
	}
	// In zsh, "+1" and "-1" are earlier folders.
	if c.name != "cd" || len(c.options) > 0 || strings.IndexAny(c.operand(0), "+-") == 0 {
		c.incomplete = true
	}
	if c.name == "pushd" {
		c.pushed = append(slices.Clip(c.pushed), c.folder)
	}
	strays := append(slices.Clip(c.strays), c.folder)
	for _, stray := range c.strays {
		strays = append(strays, stray.Join(target))
	}
	c.variables["OLDPWD"] = c.folder
	c.folder, c.strays = c.folder.Join(target), strays[:min(len(strays), maxStrays)]
	if target.hasUnknown() || len(strays) > maxStrays {
		c.folder = "/" + unknown
	}
}

// read forgets the variables that it sets, unless it reads paths from a known list.
func read(c *call) {
	for _, name := range c.operands {
		c.set(string(name), unknown)
	}
	if c.name == "read" && len(c.operands) == 1 && len(c.in.paths) == 1 && c.hasOnly("-d -r") {
		c.variables[string(c.operands[0])] = c.in.paths[0]
	}
}

// harmlessSettings are the shell's options that change nothing about what a command means.
const harmlessSettings = "errexit nounset pipefail verbose xtrace"

// set is set and shift. It knows only the options of harmlessSettings, and their letters.
func set(c *call) {
	for _, digit := range digits[1:] {
		delete(c.variables, string(digit))
	}
	for _, argument := range c.arguments {
		word := string(argument)
		if word == "--" || c.name == "shift" {
			return
		}
		letters := strings.IndexAny(word, "+-") == 0 && strings.Trim(word[1:], "euvxo") == ""
		if !letters && !listed(harmlessSettings, word) {
			c.giveUp()
		}
	}
}

func eval(c *call) {
	c.incomplete = true
	var words []string
	for _, argument := range c.arguments {
		words = append(words, string(argument))
	}
	text, exact := Pattern(strings.Join(words, " ")).Literal()
	if !exact {
		c.giveUp()
		return
	}
	c.script(text)
}

func shell(c *call) {
	c.incomplete = true
	if !all(c.values("-o"), func(name Pattern) bool { return listed(harmlessSettings, string(name)) }) {
		c.giveUp()
	}
	text, exact := "", false
	switch {
	case c.has("-n"):
		return
	case c.has("-c") && len(c.operands) > 0:
		text, exact = c.operands[0].Literal()
	case len(c.operands) == 0 && c.in.text != nil:
		text, exact = *c.in.text, !strings.Contains(*c.in.text, unknown)
	}
	if !exact {
		c.giveUp()
		return
	}
	c.subshell(func() {
		c.zsh = c.name == "zsh"
		maps.DeleteFunc(c.variables, func(name string, _ Pattern) bool { return name != "HOME" })
		for i, argument := range c.after(1)[:min(len(c.after(1)), len(digits))] {
			c.variables[digits[i:i+1]] = argument
		}
		c.script(text)
	})
}

func env(c *call) {
	c.within(c.value("-C --chdir", "."), func() {
		command := c.operands
		for len(command) > 0 && strings.Contains(string(command[0]), "=") {
			name, value, _ := strings.Cut(string(command[0]), "=")
			c.export(name, Pattern(value))
			command = command[1:]
		}
		c.out = c.run(command, c.in)
	})
}

// within runs part of a command in another folder.
func (c *call) within(folder Pattern, part func()) {
	folder = c.portable(folder)
	c.subshell(func() {
		c.strays = slices.Clone(c.strays)
		for i := range c.strays {
			c.strays[i] = c.strays[i].Join(folder)
		}
		c.folder = c.folder.Join(folder)
		part()
	})
}

func wrapper(c *call) {
	c.incomplete = true
	switch {
	case c.name == "command" && c.has("-v -V"):
	case c.name == "timeout":
		c.out = c.run(c.after(1), c.in)
	default:
		if c.name == "time" {
			c.each(Change{Kind: Write}, c.values("-o")...)
		}
		c.out = c.run(c.operands, c.in)
	}
}

func xargs(c *call) {
	inputs := c.in.paths
	if len(inputs) == 0 || c.has("-a --arg-file -d --delimiter") {
		inputs = []Pattern{unknown, unknown} // one may be taken for an option's value
	}
	marker := c.value("-I -i --replace", "")
	if marker == "" && c.has("-i --replace") {
		marker = "{}"
	}
	first := len(c.Changes)
	if len(c.operands) > 0 {
		c.runOn(c.operands, marker, inputs)
	}
	for i := first; i < len(c.Changes) && c.in.files != 0; i++ {
		change := &c.Changes[i]
		if change.Files == 0 && c.changesOnly(*change, inputs) {
			change.Files = c.in.files
		}
	}
}

// changesOnly reports whether a change is to one of some paths itself, and not to a path that is made from it.
func (c *call) changesOnly(change Change, paths []Pattern) bool {
	if !slices.Contains([]Kind{Remove, Edit, Write, Chmod}, change.Kind) {
		return false
	}
	return slices.ContainsFunc(append([]Pattern{c.folder}, c.strays...), func(folder Pattern) bool {
		return slices.ContainsFunc(paths, func(name Pattern) bool { return folder.Join(c.portable(name)) == change.Path })
	})
}

// runOn runs a command with paths in place of a marker, or else at its end.
func (c *call) runOn(command []Pattern, marker Pattern, paths []Pattern) {
	c.subshell(func() {
		c.maybe = true
		if marker == "" {
			c.out = c.run(slices.Concat(command, paths), stream{})
			return
		}
		for _, name := range paths {
			filled := slices.Clone(command)
			for i := range filled {
				filled[i] = Pattern(strings.ReplaceAll(string(filled[i]), string(marker), string(name)))
			}
			c.run(filled, stream{})
		}
	})
}
