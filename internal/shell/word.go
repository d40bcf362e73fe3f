package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in a Pattern for text that is only known when the command runs.
const unknown = "\x00"

// separator stands in a Pattern between the fields that a word is split into.
const separator = "\x01"

const maxWord = 1 << 16 // bytes, which variables can double again and again

// words expands words as the shell would, but leaves wildcards as they are.
func (a *analysis) words(words []*syntax.Word) (fields []Pattern) {
	for _, word := range words {
		alternatives := []*syntax.Word{word}
		if braced := *word; syntax.SplitBraces(&braced) {
			alternatives = nil
			for alternative, err := range expand.BracesSeq(nil, &braced) {
				if err != nil || !a.spend(1) {
					return append(fields, unknown)
				}
				alternatives = append(alternatives, alternative)
			}
		}
		for _, alternative := range alternatives {
			expanded := string(a.parts(alternative.Parts, false))
			for field := range strings.SplitSeq(expanded, separator) {
				if field != "" || expanded == "" && slices.ContainsFunc(alternative.Parts, isQuoted) {
					fields = append(fields, Pattern(field))
				}
			}
		}
	}
	return fields
}

// word expands a word that is not split.
func (a *analysis) word(word *syntax.Word) Pattern {
	if word == nil || len(word.Parts) == 0 {
		return ""
	}
	if p, ok := word.Parts[0].(*syntax.ParamExp); ok && len(word.Parts) == 1 {
		return a.parameter(p)
	}
	text := strings.ReplaceAll(string(a.parts(word.Parts, false)), anyWords, unknown)
	return Pattern(strings.ReplaceAll(text, separator, " "))
}

func (a *analysis) parts(parts []syntax.WordPart, quoted bool) Pattern {
	var text strings.Builder
	for i, part := range parts {
		var value Pattern
		switch p := part.(type) {
		case *syntax.Lit:
			value = a.literal(p.Value, quoted, i == 0)
			if i > 0 && isBareParameter(parts[i-1]) && modifies(p.Value) && a.asZsh() {
				value = unknown
			}
		case *syntax.SglQuoted:
			value = Exactly(p.Value)
			if p.Dollar {
				value = a.computed(p)
			}
		case *syntax.DblQuoted:
			value = a.parts(p.Parts, true)
		case *syntax.ParamExp:
			value = a.fields(p, quoted)
		case *syntax.CmdSubst:
			value = a.substitute(p, quoted)
		case *syntax.ProcSubst:
			a.nested(p)
			value = pipeDevice
		case *syntax.ExtGlob:
			value = a.extendedGlob()
		default:
			a.nested(p)
			value = unknown
		}
		text.WriteString(string(value))
		if text.Len() > maxWord && i > 0 {
			return unknown
		}
	}
	return Pattern(text.String())
}

func isQuoted(part syntax.WordPart) bool {
	switch part.(type) {
	case *syntax.SglQuoted, *syntax.DblQuoted:
		return true
	}
	return false
}

// isBareParameter reports whether a part is $name, with no braces.
func isBareParameter(part syntax.WordPart) bool {
	p, ok := part.(*syntax.ParamExp)
	return ok && p.Short
}

// unescape drops each backslash that comes before one of some bytes.
func unescape(text string, escapable func(byte) bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
			if !escapable(text[i]) {
				plain = append(plain, '\\')
			}
		}
		plain = append(plain, text[i])
	}
	return string(plain)
}

func (a *analysis) literal(text string, quoted, first bool) Pattern {
	if quoted {
		return Exactly(unescape(text, func(c byte) bool { return c == '"' || c == '$' || c == '`' || c == '\\' }))
	}
	if a.windows && first && hasDrive(text) && strings.Contains(text, `:\`) {
		text, a.incomplete = strings.ReplaceAll(text, `\`, "/"), true // what was meant, though bash drops them
	}
	glob := Pattern(unescape(a.stars(a.unqualified(text)), func(c byte) bool {
		return strings.IndexByte(special+"]", c) < 0
	}))
	switch home, ok := a.variables["HOME"]; {
	case !first:
		return glob
	case len(text) > 1 && text[0] == '=' && isLetter(text[1]) && a.asZsh(): // the path of a program
		return unknown
	case !strings.HasPrefix(text, "~"):
		return glob
	case ok && (text == "~" || text[1] == '/'):
		return home + glob[1:]
	}
	return unknown
}

// anyWords is a value of which nothing is known, not even how many words it is.
const anyWords = unknown + separator + unknown

// split is what becomes of a variable outside quotes. In bash it falls into
// fields, and its wildcards come alive. In zsh it stays as it is.
func (a *analysis) split(value Pattern) Pattern {
	fields := string(value)
	if text, exact := value.Literal(); exact {
		fields = strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "**", "*")
	}
	for _, space := range []string{" ", "\t", "\n"} {
		fields = strings.ReplaceAll(fields, space, separator)
	}
	if Pattern(fields) != value && a.asZsh() {
		return value
	}
	return Pattern(strings.ReplaceAll(fields, unknown, anyWords))
}

// computed leaves to package expand a part that needs only exact variables.
func (a *analysis) computed(part syntax.WordPart) Pattern {
	config := expand.Config{Env: expand.FuncEnviron(func(name string) string {
		value, _ := a.variable(name)
		text, _ := value.Literal()
		return text
	})}
	text, err := expand.Literal(&config, &syntax.Word{Parts: []syntax.WordPart{part}})
	if err != nil {
		return unknown
	}
	return Exactly(text)
}

func (a *analysis) substitute(p *syntax.CmdSubst, quoted bool) Pattern {
	var out stream
	a.subshell(func() {
		out = a.list(p.Stmts, stream{})
		if out.paths == nil && endsInPwd(p.Stmts) && a.assume() {
			out.paths = []Pattern{a.folder}
		}
	})
	switch {
	case out.text != nil && quoted:
		return Exactly(strings.TrimRight(*out.text, "\n"))
	case len(out.paths) != 1 && quoted:
		return unknown
	case len(out.paths) == 0:
		return anyWords
	}
	var fields []string
	for _, name := range out.paths {
		fields = append(fields, string(name))
	}
	if !quoted {
		return Pattern(strings.ReplaceAll(strings.Join(fields, separator), unknown, anyWords))
	}
	return Pattern(strings.Join(fields, separator))
}
