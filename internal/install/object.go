package install

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object that keeps its members' order and text.
type object []member

type member struct {
	name  string
	value jsontext.Value
	// In the text that it was parsed from, the member lies between the end of
	// whatever came before it and the end of its value.
	after, end int
}

func parseObject(text []byte) (o object, err error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, errors.New("not an object")
	}
	for decoder.PeekKind() == '"' {
		m := member{after: int(decoder.InputOffset())}
		name, err := decoder.ReadToken()
		if err != nil {
			return nil, err
		}
		m.name = name.String()
		if m.value, err = decoder.ReadValue(); err != nil {
			return nil, err
		}
		m.value, m.end = m.value.Clone(), int(decoder.InputOffset())
		o = append(o, m)
	}
	return o, nil
}

// index finds the member that counts, which of several is the last.
func (o object) index(name string) int {
	for i, m := range slices.Backward(o) {
		if m.name == name {
			return i
		}
	}
	return -1
}

func (o object) get(name string) jsontext.Value {
	if at := o.index(name); at >= 0 {
		return o[at].value
	}
	return nil
}

// set gives a member a value, or with none, removes it.
func (o *object) set(name string, value jsontext.Value) {
	switch at := o.index(name); {
	case at >= 0 && value == nil:
		*o = slices.Delete(*o, at, at+1)
	case at >= 0:
		(*o)[at].value = value
	case value != nil:
		*o = append(*o, member{name: name, value: value})
	}
}

// value is the object as compact text.
func (o object) value() jsontext.Value {
	var members [][]byte
	for _, m := range o {
		name, _ := jsontext.AppendQuote(nil, m.name) // it was JSON, or is prewind's own
		members = append(members, slices.Concat(name, []byte(":"), m.value))
	}
	value := jsontext.Value(slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}")))
	_ = value.Compact() // its parts are valid
	return value
}

// array is a list of values, or nil for none.
func array(values []jsontext.Value) (list jsontext.Value) {
	for i, value := range values {
		list = append(append(list, "[,"[min(i, 1)]), value...)
	}
	if list == nil {
		return nil
	}
	return append(list, ']')
}

// splice returns the object's own text with one member set to another object, or
// removed if that is empty. It follows the text's indentation and line ends.
func (o object) splice(text []byte, name string, inner object) []byte {
	newline, indent := "\n", "  "
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(o) > 0 {
		lead := text[o[0].after : o[0].after+bytes.IndexByte(text[o[0].after:], '"')]
		if at := bytes.LastIndexByte(lead, '\n'); at >= 0 {
			indent = string(bytes.Trim(lead[at+1:], "\r"))
		}
	}
	value := inner.value()
	_ = value.Indent(jsontext.WithIndent(indent), jsontext.WithIndentPrefix(indent)) // it is valid
	value = bytes.ReplaceAll(value, []byte("\n"), []byte(newline))
	added := slices.Concat([]byte(newline+indent+`"`+name+`": `), value)
	open, end := bytes.IndexByte(text, '{')+1, bytes.LastIndexByte(text, '}')

	switch at := o.index(name); {
	case at < 0 && len(o) == 0:
		return slices.Concat(text[:open], added, []byte(newline), text[end:])
	case at < 0:
		return slices.Concat(text[:o[len(o)-1].end], []byte(","), added, text[o[len(o)-1].end:])
	case len(inner) > 0:
		return slices.Concat(text[:o[at].end-len(o[at].value)], value, text[o[at].end:])
	case len(o) == 1:
		return slices.Concat(text[:open], text[end:])
	case at == 0:
		return slices.Concat(text[:open], text[o[0].end+bytes.IndexByte(text[o[0].end:], ',')+1:])
	default:
		return slices.Concat(text[:o[at].after], text[o[at].end:])
	}
}
