package shell

import (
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
		if target, ok = c.variables["OLDPWD"]; !ok {
			target = unknown
		}
	case len(c.operands) > 0 && c.name != "popd":
		target = c.operands[0]
	case !ok || c.name != "cd":
		target = unknown
	}
	if c.name == "pushd" {
		c.pushed = append(slices.Clip(c.pushed), c.folder)
	}
	strays := append(slices.Clip(c.strays), c.folder)
	for _, stray := range c.strays {
		strays = append(strays, stray.Join(target))
	}
	c.variables["OLDPWD"], c.folder, c.strays = c.folder, c.folder.Join(target), strays[:min(len(strays), maxStrays)]
	if strings.Contains(string(target), unknown) || len(strays) > maxStrays {
		c.folder = "/" + unknown
	}
}

// read forgets the variables that it sets, unless it reads paths from a known list.
func read(c *call) {
	for _, name := range c.operands {
		delete(c.variables, string(name))
	}
	if c.name == "read" && len(c.operands) == 1 && len(c.in.paths) == 1 {
		c.variables[string(c.operands[0])] = c.in.paths[0]
	}
}

// produce is the readers whose output can be told.
func produce(c *call) {
	switch c.name {
	case "echo":
		for _, operand := range c.operands {
			for field := range strings.FieldsSeq(string(operand)) { // as xargs and the shell will split it
				c.out.paths = append(c.out.paths, Pattern(field))
			}
			if strings.Contains(string(operand), " ") {
				c.out.paths = append(c.out.paths, operand)
			}
		}
	case "printf":
		if delete(c.variables, string(c.value("-v", ""))); listed(`%s\n %s\0`, c.operand(0)) {
			c.out.paths = c.after(1)
		}
	case "pwd":
		c.out.paths = []Pattern{c.folder}
	case "mktemp":
		// It is a new file, wherever that is.
		if c.out.paths = []Pattern{"/tmp/tmp.XXXXXXXXXX"}; len(c.arguments) > 1 || len(c.operands) > 0 {
			c.giveUp()
		}
	case "cat":
		if len(c.operands) == 1 {
			c.out.file = c.folder.Join(c.operands[0])
		} else if len(c.operands) == 0 {
			c.out = c.in
		}
	case "ls":
		// For a folder it prints bare names, which are then taken from here.
		if len(c.operands) > 0 && !slices.ContainsFunc(c.operands, func(p Pattern) bool { _, exact := p.Literal(); return exact }) {
			c.out.paths = c.operands
		}
	}
}

func shell(c *call) {
	text, exact := "", false
	switch {
	case c.name == "eval":
		var words []string
		for _, argument := range c.arguments {
			words = append(words, string(argument))
		}
		if text, exact = Pattern(strings.Join(words, " ")).Literal(); exact {
			c.script(text)
			return
		}
	case c.has("-n"):
		return
	case c.has("-c") && len(c.operands) > 0:
		text, exact = c.operands[0].Literal()
	case len(c.operands) == 0 && c.in.text != nil:
		text, exact = *c.in.text, true
	}
	if !exact || c.has("-O") || c.name == "zsh" && strings.Contains(text, "**") {
		c.giveUp()
		return
	}
	c.subshell(func() {
		home, ok := c.variables["HOME"]
		if clear(c.variables); ok {
			c.variables["HOME"] = home
		}
		for i, argument := range c.after(1)[:min(len(c.after(1)), 10)] {
			c.variables[string(rune('0'+i))] = argument
		}
		c.script(text)
	})
}

func env(c *call) {
	command := c.operands
	for len(command) > 0 && strings.Contains(string(command[0]), "=") {
		if name, _, _ := strings.Cut(string(command[0]), "="); slices.Contains(steering, name) {
			c.opaque("setting " + name)
		}
		command = command[1:]
	}
	if c.has("-S --split-string") {
		c.giveUp()
	}
	c.within(c.value("-C --chdir", "."), func() { c.out = c.run(command, c.in) })
}

// within runs part of a command in another folder.
func (c *call) within(folder Pattern, part func()) {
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
	switch {
	case c.name == "command" && c.has("-v -V"):
	case c.name == "timeout":
		c.out = c.run(c.after(1), c.in)
	case c.name == "sudo" && c.has("-e -i -s -D"):
		c.giveUp()
	default:
		if c.name == "time" {
			c.each(Change{Kind: Write}, c.values("-o")...)
		}
		c.out = c.run(c.operands, c.in)
	}
}

func xargs(c *call) {
	inputs := c.in.paths
	if len(inputs) == 0 || c.has("-a --arg-file") {
		inputs = []Pattern{unknown}
	}
	marker := c.value("-I -i --replace", "")
	if marker == "" && c.has("-i --replace") {
		marker = "{}"
	}
	first := len(c.Changes)
	if len(c.operands) > 0 {
		c.runOn(c.operands, marker, inputs)
	}
	if slices.ContainsFunc(c.operands, func(p Pattern) bool { return p == "rm" }) {
		for i := range c.Changes[first:] {
			c.Changes[first+i].Files = c.in.files
		}
	}
}

// runOn runs a command with paths in place of a marker, or else at its end.
func (c *call) runOn(command []Pattern, marker Pattern, paths []Pattern) {
	c.subshell(func() {
		if c.maybe = true; marker == "" {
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
