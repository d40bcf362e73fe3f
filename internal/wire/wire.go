// Package wire writes the library's values as JSON, the same way under encoding/json as in the CLI.
package wire

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal writes an empty list as [], a mode in octal, and U+FFFD for the bytes of a path or a prompt that are not UTF-8.
func Marshal[T any](value T, options ...json.Options) ([]byte, error) {
	return json.Marshal(value, withOurs(options))
}

// Write is like Marshal, and does not hold the whole text.
func Write[T any](to io.Writer, value T, options ...json.Options) error {
	return json.MarshalWrite(to, value, withOurs(options))
}

func withOurs(options []json.Options) json.Options {
	modes := json.MarshalFunc(func(mode fs.FileMode) ([]byte, error) { return fmt.Appendf(nil, `"%o"`, mode.Perm()), nil })
	return json.JoinOptions(append(options, jsontext.AllowInvalidUTF8(true), json.Deterministic(true), json.WithMarshalers(modes))...)
}

// Tagged writes a struct with one more field first, "type", which tells the members of a union apart.
func Tagged[T any](kind string, fields T) ([]byte, error) {
	object, err := Marshal(fields)
	if err != nil {
		return nil, err
	} else if string(object) == "{}" {
		return fmt.Appendf(nil, `{"type":%q}`, kind), nil
	}
	return fmt.Appendf(nil, `{"type":%q,%s`, kind, object[1:]), nil
}
