package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// program is what is known of one command.
type program struct {
	// valued lists the options that take a value, such as "-t --target-directory".
	valued string
	// wrapper ends the options at the first operand.
	wrapper bool
	run     func(*call)
}

// call is one use of a program.
type call struct {
	*analysis
	name      string
	arguments []Pattern // all of them, as given
	options   []option
	operands  []Pattern
	// paths are the operands after "--". It is nil if there is no "--".
	paths   []Pattern
	in, out stream
}

type option struct {
	name  string
	value Pattern
}

func (a *analysis) call(c *syntax.CallExpr, in stream) stream {
	arguments := a.words(c.Args)
	for _, assign := range c.Assigns {
		switch {
		case len(arguments) == 0:
			a.assign(assign)
		case assign.Name.Value != "IFS" || arguments[0] != "read":
			a.subshell(func() { a.assign(assign) })
		}
	}
	return a.run(arguments, in)
}

var systemFolders = []string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}

func (a *analysis) run(arguments []Pattern, in stream) stream {
	a.depth++
	defer func() { a.depth-- }()
	if len(arguments) == 0 || !a.spend(1+len(arguments)>>6) {
		return stream{}
	}
	name, exact := arguments[0].Literal()
	if slices.Contains(systemFolders, path.Dir(name)) {
		name = path.Base(name)
	}
	known, ok := lookup(name)
	switch {
	case !exact:
		a.opaque("a program that is worked out as it runs")
	case !ok || slices.Contains(a.functions, name):
		a.opaque(name)
		a.noteExternal(name, arguments[1:])
	default:
		return known.call(a, name, arguments[1:], in)
	}
	return stream{}
}

func (p program) call(a *analysis, name string, arguments []Pattern, in stream) stream {
	c := call{analysis: a, name: name, arguments: arguments, in: in}
	if c.parse(p); !c.has("--help --version") {
		p.run(&c)
	}
	return c.out
}

func listed(list, word string) bool {
	return strings.Contains(" "+list+" ", " "+word+" ") && !strings.Contains(word, " ")
}

// parse tells options from operands, as getopt would.
func (c *call) parse(p program) {
	for rest := c.arguments; len(rest) > 0; {
		argument := string(rest[0])
		rest = rest[1:]
		value := func(attached string) Pattern {
			if attached == "" && len(rest) > 0 {
				attached, rest = string(rest[0]), rest[1:]
			}
			return Pattern(attached)
		}
		switch name, attached, assigned := strings.Cut(argument, "="); {
		case argument == "--":
			c.operands, c.paths = append(c.operands, rest...), append([]Pattern{}, rest...)
			return
		case strings.HasPrefix(argument, "--") && !assigned && listed(p.valued, name):
			c.options = append(c.options, option{name, value("")})
		case strings.HasPrefix(argument, "--"):
			c.options = append(c.options, option{name, Pattern(attached)})
		case len(argument) > 1 && argument[0] == '-':
			for i := 1; i < len(argument); i++ {
				if name := "-" + argument[i:i+1]; listed(p.valued, name) {
					c.options, i = append(c.options, option{name, value(argument[i+1:])}), len(argument)
				} else if listed(p.valued, name+"?") { // its value is optional, and so attached
					c.options, i = append(c.options, option{name, Pattern(argument[i+1:])}), len(argument)
				} else {
					c.options = append(c.options, option{name: name})
				}
			}
		case p.wrapper:
			c.operands = append([]Pattern{Pattern(argument)}, rest...)
			return
		default:
			c.operands = append(c.operands, Pattern(argument))
		}
	}
}

// values are those of every option in a list such as "-o --output".
func (c *call) values(names string) (values []Pattern) {
	for _, o := range c.options {
		if listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

func (c *call) has(names string) bool { return len(c.values(names)) > 0 }

// value is that of the last such option, or else a default.
func (c *call) value(names string, otherwise Pattern) Pattern {
	if values := c.values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return otherwise
}

// operand is the text of one operand, or empty.
func (c *call) operand(i int) string {
	if i >= len(c.operands) {
		return ""
	}
	text, _ := c.operands[i].Literal()
	return text
}

func (c *call) after(i int) []Pattern { return c.operands[min(i, len(c.operands)):] }

// each records the same change for some paths.
func (c *call) each(change Change, paths ...Pattern) {
	for _, name := range paths {
		change.Path = name
		c.change(c.name, change)
	}
}

func (c *call) giveUp() { c.opaque(c.name) }

func orHere(paths []Pattern) []Pattern {
	if len(paths) == 0 {
		return []Pattern{"."}
	}
	return paths
}

// under is the patterns for some paths and all that they hold.
func under(paths []Pattern) (all []Pattern) {
	for _, name := range paths {
		all = append(all, name+"/**")
	}
	return all
}
