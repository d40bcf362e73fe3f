package history

import (
	"bytes"
	"errors"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff is how the lines of a file change.
type Diff struct {
	Added, Removed int
	// Hunks is a unified diff, less the two lines that name the file.
	Hunks string
}

// ErrBinary is the error for a diff of a file that has no lines.
var ErrBinary = errors.New("it is binary")

// Diff compares the two sides of a change. A symlink's target counts as one line.
func (c Change) Diff() (Diff, error) {
	if c.From.SameContent(c.To) {
		return Diff{}, nil
	}
	before, err := c.From.text()
	if err != nil {
		return Diff{}, err
	}
	after, err := c.To.text()
	if err != nil {
		return Diff{}, err
	}
	return DiffTexts(before, after), nil
}

func (f File) text() (string, error) {
	if !f.HasContent() {
		return "", nil
	}
	data, err := f.Read()
	if err == nil && bytes.IndexByte(data, 0) >= 0 {
		return "", ErrBinary
	}
	return string(data), err
}

// DiffTexts compares two texts line by line.
func DiffTexts(before, after string) Diff {
	diff := Diff{Hunks: strings.TrimPrefix(udiff.Unified("a", "b", before, after), "--- a\n+++ b\n")}
	diff.Added, diff.Removed = strings.Count(diff.Hunks, "\n+"), strings.Count(diff.Hunks, "\n-")
	return diff
}
