package install

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// node is a value in a JSON text. Its edits return the whole text anew, with every
// byte that they do not concern as it was. The zero node is a value that is not there.
type node struct {
	text []byte
	// name is a member's, and start where that begins. For an element, start is from.
	name  string
	start int
	// The value is text[from:to].
	from, to int
}

// top is the value of a valid JSON text, which may have a byte-order mark.
func top(text []byte) (node, error) {
	from := len(text) - len(bytes.TrimLeft(bytes.TrimPrefix(text, []byte("\ufeff")), space))
	n := node{text: text, start: from, from: from, to: max(from, len(bytes.TrimRight(text, space)))}
	if n.kind() != '{' || !n.value().IsValid(lenient...) {
		return node{}, errors.New("not a JSON object in UTF-8")
	}
	return n, nil
}

const space = " \t\r\n"

func (n node) exists() bool          { return n.to > 0 }
func (n node) value() jsontext.Value { return n.text[n.from:n.to] }
func (n node) kind() jsontext.Kind   { return n.value().Kind() }

// string is the value if it is a string, and otherwise empty.
func (n node) string() string {
	if n.kind() != '"' {
		return ""
	}
	plain, _ := jsontext.AppendUnquote(nil, n.value()) // bytes that are not UTF-8 are replaced
	return string(plain)
}

// children are an object's members, or an array's elements.
func (n node) children() (children []node) {
	if n.kind() != '{' && n.kind() != '[' {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(n.value()), lenient...)
	next := func() (node, bool) {
		value, err := decoder.ReadValue()
		to := n.from + int(decoder.InputOffset())
		return node{text: n.text, start: to - len(value), from: to - len(value), to: to}, err == nil
	}
	_, _ = decoder.ReadToken() // the opening bracket
	for child, ok := next(); ok; child, ok = next() {
		if n.kind() == '{' {
			key := child
			child, _ = next()
			child.name, child.start = key.string(), key.start
		}
		children = append(children, child)
	}
	return children
}

// get follows some names down. Of several members with a name, the last counts.
func (n node) get(names ...string) node {
	for _, name := range names {
		var found node
		for _, child := range n.children() {
			if child.name == name {
				found = child
			}
		}
		n = found
	}
	return n
}

// shadows reports whether an earlier member has the same name as one of the object's.
func (n node) shadows(member node) bool {
	return slices.ContainsFunc(n.children(), func(c node) bool { return c.name == member.name && c.start < member.start })
}

func (n node) splice(from, to int, parts ...[]byte) []byte {
	return slices.Concat(n.text[:from], slices.Concat(parts...), n.text[to:])
}

// replace puts another value in the node's place.
func (n node) replace(value jsontext.Value) []byte {
	return n.splice(n.from, n.to, layOut(n.text, value, n.lead()))
}

// remove takes out a child, as if add had never put it in.
func (n node) remove(child node) []byte {
	children := n.children()
	switch at := slices.IndexFunc(children, func(c node) bool { return c.start == child.start }); {
	case len(children) == 1:
		return n.splice(n.from+1, n.to-1)
	case at == 0:
		return n.splice(child.start, children[1].start)
	default:
		return n.splice(children[at-1].to, child.to)
	}
}

// add appends a member to an object, or with no name, an element to an array.
func (n node) add(name string, value jsontext.Value) []byte {
	var key []byte
	if name != "" {
		key = []byte(`"` + name + `": `)
	}
	if children := n.children(); len(children) > 0 {
		last := children[len(children)-1]
		return n.splice(last.to, last.to, []byte(","), last.lead(), key, layOut(n.text, value, last.lead()))
	}
	outer := slices.Concat(lineEnd(n.text), n.indent())
	inner := slices.Concat(outer, indentStep(n.text))
	return n.splice(n.from+1, n.to-1, inner, key, layOut(n.text, value, inner), outer)
}

// lead is the white space before the node.
func (n node) lead() []byte { return n.text[len(bytes.TrimRight(n.text[:n.start], space)):n.start] }

// indent is that of the line on which the node starts.
func (n node) indent() []byte {
	line := n.text[bytes.LastIndexByte(n.text[:n.start], '\n')+1 : n.start]
	return line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
}

func lineEnd(text []byte) []byte {
	if bytes.Contains(text, []byte("\r\n")) {
		return []byte("\r\n")
	}
	return []byte("\n")
}

// indentStep is the indent of the first line that has any, or else two spaces.
func indentStep(text []byte) []byte {
	for line := range bytes.Lines(text) {
		if rest := bytes.TrimLeft(line, " \t"); len(rest) < len(line) && bytes.HasPrefix(rest, []byte(`"`)) {
			return line[:len(line)-len(rest)]
		}
	}
	return []byte("  ")
}

// layOut formats a value in a text's style, to follow some white space. Within a line, it stays on that line.
func layOut(text []byte, value jsontext.Value, lead []byte) []byte {
	at := bytes.LastIndexByte(lead, '\n')
	if at < 0 {
		return value
	}
	value = value.Clone()
	prefix := string(bytes.ReplaceAll(lead[at+1:], []byte("\r"), nil))
	_ = value.Indent(jsontext.WithIndent(string(indentStep(text))), jsontext.WithIndentPrefix(prefix)) // it is valid
	return bytes.ReplaceAll(value, []byte("\n"), lineEnd(text))
}
