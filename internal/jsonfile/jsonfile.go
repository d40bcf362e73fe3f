// Package jsonfile reads the small JSON files that people edit by hand, with
// errors that point at the fault.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prewind/prewind/internal/host"
)

const maxSize = 16 << 20

// Read decodes a file of strict JSON. A blank file leaves value as it is.
func Read[T any](path string, value *T) error {
	data, err := host.ReadFile(path, maxSize)
	if errors.Is(err, syscall.ENOTDIR) {
		return fs.ErrNotExist
	} else if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	err = json.Unmarshal(data, value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	line := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s:%d: not strict JSON (%w): mend it; comments and trailing commas are not allowed", path, line(syntax.ByteOffset), syntax.Err)
	}
	if shape, ok := errors.AsType[*json.SemanticError](err); ok {
		if shape.JSONPointer == "" {
			return fmt.Errorf("%s: the file is no JSON object: make it one, or remove it", path)
		}
		return fmt.Errorf("%s:%d: %s has the wrong type of value: mend or remove it", path, line(shape.ByteOffset), shape.JSONPointer.LastToken())
	}
	return err
}
