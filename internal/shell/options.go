package shell

import "strings"

// grammar is the options that a program is known to have. Each list is words
// with spaces between them, such as "-t --target-directory".
type grammar struct {
	// flags take no value, or only one after "=". "-#" stands for the digits.
	flags string
	// valued take a value. With "?" after it, a letter takes only an attached one.
	valued string
	// open accepts any option, for a program that no option can make write.
	open bool
	// ordered ends the options at the first operand.
	ordered bool
	// unbundled reads -abc as one option, as Go's programs do.
	unbundled bool
}

type option struct {
	name  string
	value Pattern
}

// parsed is a program's arguments, sorted out.
type parsed struct {
	options  []option
	operands []Pattern
	// paths are the operands after "--". It is nil if there is no "--".
	paths []Pattern
	// strange is set if an option is unknown or abbreviated, or if an argument that
	// is worked out as the command runs could be one.
	strange bool
	// wild is set if a wildcard could match a file that is named like an option.
	wild bool
	// late is set if an option follows an operand. BSD tools take it for another operand.
	late bool
}

// parse tells options from operands, as GNU's getopt would.
func (g grammar) parse(arguments []Pattern) (p parsed) {
	for len(arguments) > 0 {
		argument := arguments[0]
		switch {
		case argument == "--":
			p.late = p.late || len(p.operands) > 0
			p.paths = arguments[1:]
			p.operands = append(p.operands, p.paths...)
			return p
		case len(argument) > 1 && argument[0] == '-':
			p.late = p.late || len(p.operands) > 0
			arguments = p.takeOptions(g, string(argument), arguments[1:])
			continue
		}
		p.strange = p.strange || strings.HasPrefix(string(argument), unknown)
		p.wild = p.wild || startsWild(argument)
		if g.ordered {
			p.operands = arguments
			return p
		}
		p.operands, arguments = append(p.operands, argument), arguments[1:]
	}
	return p
}

func startsWild(argument Pattern) bool {
	return !argument.exact() && strings.ContainsAny(string(argument[:1]), "*?[")
}

// takeOptions reads the options in one argument. It returns the arguments after
// it, less the one that it took for a value.
func (p *parsed) takeOptions(g grammar, argument string, rest []Pattern) []Pattern {
	if argument[1] == '-' || g.unbundled {
		name, value, attached := strings.Cut(argument, "=")
		if !g.open && !listed(g.flags, name) && !listed(g.valued, name) {
			p.strange, name = true, g.expand(name)
		}
		if !attached && listed(g.valued, name) {
			return p.takeValue(name, rest)
		}
		p.options = append(p.options, option{name, Pattern(value)})
		return rest
	}
	for i := 1; i < len(argument); i++ {
		name, attached := "-"+argument[i:i+1], argument[i+1:]
		switch valued := listed(g.valued, name); {
		case valued && attached == "":
			return p.takeValue(name, rest)
		case valued || listed(g.valued, name+"?"):
			p.options = append(p.options, option{name, Pattern(attached)})
			return rest
		}
		known := listed(g.flags, name) || isDigit(argument[i]) && listed(g.flags, "-#")
		p.options, p.strange = append(p.options, option{name: name}), p.strange || !known
	}
	return rest
}

func (p *parsed) takeValue(name string, rest []Pattern) []Pattern {
	if len(rest) == 0 {
		p.options = append(p.options, option{name: name})
		return nil
	}
	p.options, p.wild = append(p.options, option{name, rest[0]}), p.wild || startsWild(rest[0])
	return rest[1:]
}

// expand is the long option that a name most likely abbreviates, or else the name.
func (g grammar) expand(name string) string {
	for known := range strings.FieldsSeq(g.flags + " " + g.valued) {
		if strings.HasPrefix(name, "--") && strings.HasPrefix(known, name) {
			return known
		}
	}
	return name
}

// values are those of every option in a list such as "-o --output".
func (p *parsed) values(names string) (values []Pattern) {
	for _, o := range p.options {
		if listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

func (p *parsed) has(names string) bool { return len(p.values(names)) > 0 }

// hasOnly reports whether every option is in a list.
func (p *parsed) hasOnly(names string) bool { return len(p.values(names)) == len(p.options) }

// value is that of the last such option, or else a default.
func (p *parsed) value(names string, otherwise Pattern) Pattern {
	if values := p.values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return otherwise
}

// operand is the text of one operand, or empty.
func (p *parsed) operand(i int) string {
	if i >= len(p.operands) {
		return ""
	}
	text, _ := p.operands[i].Literal()
	return text
}

func (p *parsed) after(i int) []Pattern { return p.operands[min(i, len(p.operands)):] }

// listed reports whether a word is in a list of words with spaces between them.
func listed(list, word string) bool {
	if word == "" || strings.Contains(word, " ") {
		return false
	}
	for from := 0; ; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return true
		}
		from = end
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
