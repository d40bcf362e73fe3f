package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fields is what a parameter becomes as a part of a word that is split.
func (a *analysis) fields(p *syntax.ParamExp, quoted bool) Pattern {
	value, isArray := a.wholeArray(p)
	if !isArray {
		value = a.parameter(p)
	}
	if !quoted || isList(p) && !isArray {
		return a.split(value)
	}
	return value
}

// isList reports whether a parameter may be several words even in quotes, as "$@" is.
func isList(p *syntax.ParamExp) bool { return p.Param == nil || p.Param.Value == "@" || p.Index != nil }

// isPlain reports whether a parameter has no more than a name, an index and an operator such as ":-".
func isPlain(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Slice == nil && p.Repl == nil && p.Names == 0 &&
		p.Flags == nil && p.Modifiers == nil
}

// wholeArray gives the fields of ${name[@]}, if they are known.
func (a *analysis) wholeArray(p *syntax.ParamExp) (fields Pattern, ok bool) {
	index, _ := p.Index.(*syntax.Word)
	if !isPlain(p) || p.Exp != nil || index == nil || index.Lit() != "@" {
		return "", false
	}
	elements, isArray := a.variables[p.Param.Value].elements()
	if !isArray || len(elements) == 0 || slices.Contains(elements, "") { // fields cannot tell "" from nothing
		return "", false
	}
	fields = Pattern(strings.Join(elements, separator))
	// A wildcard was matched when the array was made, and may stand for any number of elements.
	return fields, fields.exact() || a.assume()
}

// variable is the value of a name that stands for one word.
func (a *analysis) variable(name string) (value Pattern, known bool) {
	if name == "PWD" {
		return a.folder, true
	}
	value, known = a.variables[name]
	if strings.HasPrefix(string(value), arrayMark) { // its first element in bash, and all of them in zsh
		return "", false
	}
	return value, known
}

// parameter expands $name or ${…} to one word.
func (a *analysis) parameter(p *syntax.ParamExp) Pattern {
	if hasOperator(p, syntax.OtherParamOps) { // ${x@P} runs the commands in x
		a.opaque("a transformed variable")
	}
	if p.Param == nil {
		a.nested(p)
		return unknown
	}
	value := a.operate(p)
	if value.hasUnknown() {
		a.unresolved[p.Param.Value] = true
	}
	if hasOperator(p, syntax.AssignUnset, syntax.AssignUnsetOrNull) && a.variables[p.Param.Value] != value {
		a.set(p.Param.Value, value)
	}
	return value
}

// operate applies a parameter's operator, if it has one, to its variable.
func (a *analysis) operate(p *syntax.ParamExp) Pattern {
	value, known := a.variable(p.Param.Value)
	filled := strings.Trim(string(value), unknown) != ""
	hasDefault := hasOperator(p, syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull)
	switch {
	case !isPlain(p) || p.Index != nil:
	case known && p.Exp == nil:
		return value
	case filled && (hasDefault || hasOperator(p, syntax.ErrorUnset, syntax.ErrorUnsetOrNull)):
		a.perhaps(func() { a.word(p.Exp.Word) }) // for any commands in it
		return value
	case p.Exp == nil || p.Exp.Word == nil: // to assume that "${D:-}/" is the root would have all of it saved
	case known && value.exact() && p.Exp.Word.Lit() != "":
		return a.computed(p)
	case (hasDefault || hasOperator(p, syntax.AlternateUnset, syntax.AlternateUnsetOrNull)) && a.assume():
		return a.word(p.Exp.Word)
	}
	a.nested(p)
	return unknown
}

func hasOperator(p *syntax.ParamExp, operators ...syntax.ParExpOperator) bool {
	return p.Exp != nil && slices.Contains(operators, p.Exp.Op)
}
