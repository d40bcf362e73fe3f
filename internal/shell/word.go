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
				if field != "" || expanded == "" {
					fields = append(fields, Pattern(field))
				}
			}
		}
	}
	return fields
}

// word expands a word that is not split.
func (a *analysis) word(word *syntax.Word) Pattern {
	if word == nil {
		return ""
	}
	return Pattern(strings.ReplaceAll(string(a.parts(word.Parts, false)), separator, " "))
}

func (a *analysis) parts(parts []syntax.WordPart, quoted bool) Pattern {
	var text strings.Builder
	for i, part := range parts {
		var value Pattern
		switch p := part.(type) {
		case *syntax.Lit:
			value = a.literal(p.Value, quoted, i == 0)
		case *syntax.SglQuoted:
			if value = Exactly(p.Value); p.Dollar {
				value = a.computed(p)
			}
		case *syntax.DblQuoted:
			value = a.parts(p.Parts, true)
		case *syntax.ParamExp:
			if value = a.parameter(p); !quoted {
				value = split(value)
			}
		case *syntax.CmdSubst:
			value = a.substitute(p, quoted)
		case *syntax.ProcSubst:
			a.nested(p)
			value = "/dev/fd/63"
		default:
			a.nested(p)
			value = unknown
		}
		if text.WriteString(string(value)); text.Len() > maxWord && i > 0 {
			return unknown
		}
	}
	return Pattern(text.String())
}

var inQuotes = strings.NewReplacer(`\"`, `"`, `\$`, `$`, `\\`, `\`, "\\`", "`", "\\\n", "")

func (a *analysis) literal(text string, quoted, first bool) Pattern {
	rest, tilde := strings.CutPrefix(text, "~")
	switch home, ok := a.variables["HOME"]; {
	case quoted:
		return Exactly(inQuotes.Replace(text))
	case !tilde || !first:
		return Pattern(strings.ReplaceAll(text, "**", "*")) // globstar is off
	case ok && (rest == "" || rest[0] == '/'):
		return home + Pattern(rest)
	}
	return unknown
}

// split is what becomes of a value outside quotes: it falls into fields, and
// its wildcards come alive.
func split(value Pattern) Pattern {
	if text, exact := value.Literal(); exact {
		value = Pattern(strings.ReplaceAll(text, `\`, `\\`))
	}
	return Pattern(strings.NewReplacer(" ", separator, "\t", separator, "\n", separator).Replace(string(value)))
}

func (a *analysis) parameter(p *syntax.ParamExp) Pattern {
	if p.Param == nil {
		return unknown
	}
	value, known := a.variables[p.Param.Value]
	if p.Param.Value == "PWD" {
		value, known = a.folder, true
	}
	plain := !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Names == 0
	switch _, exact := value.Literal(); {
	case known && plain && p.Exp == nil:
		return value
	case known && exact && plain && p.Exp.Word != nil && p.Exp.Word.Lit() != "":
		return a.computed(p)
	}
	if a.nested(p); p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		delete(a.variables, p.Param.Value)
	}
	return unknown
}

// computed leaves to package expand a part that needs only exact variables.
func (a *analysis) computed(part syntax.WordPart) Pattern {
	config := expand.Config{Env: expand.FuncEnviron(func(name string) string {
		text, _ := a.variables[name].Literal()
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
	a.subshell(func() { out = a.list(p.Stmts, stream{}) })
	switch {
	case out.text != nil && quoted:
		return Exactly(strings.TrimRight(*out.text, "\n"))
	case len(out.paths) == 0 || len(out.paths) > 1 && quoted:
		return unknown
	}
	var fields []string
	for _, name := range out.paths {
		fields = append(fields, string(name))
	}
	return Pattern(strings.Join(fields, separator))
}

// steering are variables that change what a known program does, or which one runs.
var steering = []string{"PATH", "IFS", "CDPATH", "GLOBIGNORE", "BASH_ENV", "ENV", "LD_PRELOAD", "TAR_OPTIONS", "GIT_DIR", "GIT_WORK_TREE",
	"GIT_INDEX_FILE", "GIT_EXTERNAL_DIFF", "GIT_SEQUENCE_EDITOR"}

func (a *analysis) assign(assign *syntax.Assign) {
	if assign.Name == nil || assign.Naked {
		a.word(assign.Value)
		return
	}
	name, value := assign.Name.Value, a.word(assign.Value)
	if slices.Contains(steering, name) {
		a.opaque("setting " + name)
	}
	if assign.Array != nil {
		a.nested(assign.Array)
	}
	if a.variables[name] = value; assign.Append || assign.Array != nil || assign.Index != nil {
		delete(a.variables, name)
	}
}
