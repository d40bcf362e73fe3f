// Package patch writes a change as `git apply` takes it, and merges texts as git does.
package patch

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// Git is a change in the form that `git apply` takes, for a file that has some name in its repository.
func Git(c history.Change, name string) (string, error) {
	if c.From.HasContent() && c.To.HasContent() && c.From.Kind != c.To.Kind {
		removal, err := Git(history.Change{From: c.From}, name)
		addition, other := Git(history.Change{To: c.To}, name)
		return removal + addition, cmp.Or(err, other)
	}
	from, to := gitQuote("a/"+name), gitQuote("b/"+name)
	header := "diff --git " + from + " " + to + "\n"
	if !c.From.HasContent() {
		header, from = header+"new file mode "+gitMode(c.To)+"\n", "/dev/null"
	} else if !c.To.HasContent() {
		header, to = header+"deleted file mode "+gitMode(c.From)+"\n", "/dev/null"
	}
	none := strings.Repeat("0", 40)
	header += "index " + cmp.Or(c.From.ID, none) + ".." + cmp.Or(c.To.ID, none) + "\n"
	diff, err := c.Diff()
	switch {
	case errors.Is(err, history.ErrBinary):
		literal, err := gitLiteral(c.To)
		return header + "GIT binary patch\n" + literal, err
	case err != nil || diff.Hunks == "":
		return header, err
	}
	end := func(name string) string { // git ends a name that has a space with a tab
		if strings.Contains(name, " ") {
			return name + "\t\n"
		}
		return name + "\n"
	}
	return header + "--- " + end(from) + "+++ " + end(to) + diff.Hunks, nil
}

func gitMode(f history.File) string {
	switch {
	case f.Kind == checkpoint.Symlink:
		return "120000"
	case f.Mode&f.KnownMode&history.ExecutableBit != 0:
		return "100755"
	}
	return "100644"
}

// gitQuote quotes a name that has anything but plain ASCII in it, as C would.
func gitQuote(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// gitLiteral is a file's bytes, deflated, in lines of git's own base 85.
func gitLiteral(f history.File) (string, error) {
	const (
		digits  = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	)
	var data []byte
	if f.HasContent() {
		var err error
		if data, err = f.Read(); err != nil {
			return "", err
		}
	}
	var deflated bytes.Buffer
	packer := zlib.NewWriter(&deflated)
	_, _ = packer.Write(data) // a buffer takes all
	_ = packer.Close()
	out := fmt.Appendf(nil, "literal %d\n", len(data))
	for line := range slices.Chunk(deflated.Bytes(), len(lengths)) {
		out = append(out, lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			number := binary.BigEndian.Uint32(padded[:])
			for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
				out = append(out, digits[number/unit%85])
			}
		}
		out = append(out, '\n')
	}
	return string(out) + "\n", nil
}
