package replay

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// Replacement is one edit of the Edit or MultiEdit tool.
type Replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// Hunk is one part of a unified diff. Each line starts with a space, "-" or "+", or
// with a backslash if the line before it has no newline.
type Hunk struct {
	OldStart int      `json:"oldStart"`
	OldLines int      `json:"oldLines"`
	NewStart int      `json:"newStart"`
	NewLines int      `json:"newLines"`
	Lines    []string `json:"lines"`
}

// sides are a hunk's lines before and after, each with its newline if it has one.
func (h Hunk) sides() (old, added []string) {
	for i, line := range h.Lines {
		if line == "" || line[0] == '\\' {
			continue
		}
		text := line[1:]
		if i+1 == len(h.Lines) || !strings.HasPrefix(h.Lines[i+1], `\`) {
			text += "\n"
		}
		if line[0] != '+' {
			old = append(old, text)
		}
		if line[0] != '-' {
			added = append(added, text)
		}
	}
	return old, added
}

// lossy reports whether a hunk may stand for bytes that are not UTF-8.
func (h Hunk) lossy() bool {
	return slices.ContainsFunc(h.Lines, func(line string) bool { return strings.Contains(line, notUTF8) })
}

func (h Hunk) reversed() Hunk {
	r := Hunk{OldStart: h.NewStart, OldLines: h.NewLines, NewStart: h.OldStart, NewLines: h.OldLines}
	for _, line := range h.Lines {
		if rest, ok := strings.CutPrefix(line, "+"); ok {
			line = "-" + rest
		} else if rest, ok := strings.CutPrefix(line, "-"); ok {
			line = "+" + rest
		}
		r.Lines = append(r.Lines, line)
	}
	return r
}

func reversed(hunks []Hunk) []Hunk {
	all := make([]Hunk, len(hunks))
	for i, h := range hunks {
		all[i] = h.reversed()
	}
	return all
}

// patch applies hunks just where they say. It fails if one is cut short, or does not fit to the byte.
func patch(data []byte, hunks []Hunk) (patched []byte, ok bool) {
	line := 1 // the number of data's first line
	for _, h := range hunks {
		old, added := h.sides()
		if len(old) != h.OldLines || len(added) != h.NewLines {
			return nil, false
		}
		start := h.OldStart
		if len(old) == 0 && len(data) > 0 {
			start++ // a hunk that only adds names the line before
		}
		for ; line < start; line++ {
			end := bytes.IndexByte(data, '\n') + 1
			if end == 0 {
				return nil, false
			}
			patched, data = append(patched, data[:end]...), data[end:]
		}
		rest, fits := bytes.CutPrefix(data, []byte(strings.Join(old, "")))
		if !fits || len(rest) > 0 && (endsOpen(old) || endsOpen(added)) {
			return nil, false
		}
		patched, data, line = append(patched, strings.Join(added, "")...), rest, line+len(old)
	}
	return append(patched, data...), true
}

func endsOpen(lines []string) bool {
	return len(lines) > 0 && !strings.HasSuffix(lines[len(lines)-1], "\n")
}

// hasLines reports whether a text has some lines from a line on, whatever their indentation and line ends.
func hasLines(data []byte, first int, lines []string) bool {
	number := 1
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		if len(lines) == 0 {
			break
		} else if number >= first {
			if squeeze(string(line)) != squeeze(lines[0]) {
				return false
			}
			lines = lines[1:]
		}
		number++
	}
	return len(lines) == 0
}

func squeeze(line string) string { return strings.Join(strings.Fields(blur(line)), " ") }

// fitsLoosely reports whether a text is what some hunks start from, going by their words alone.
func fitsLoosely(data []byte, hunks []Hunk) bool {
	return !slices.ContainsFunc(hunks, func(h Hunk) bool {
		old, _ := h.sides()
		return !hasLines(data, h.OldStart, old)
	})
}

// lineEnds is how a text ends its lines.
type lineEnds uint8

const (
	endsLF lineEnds = iota
	endsCRLF
	endsMixed
)

func lineEndsOf(data []byte) lineEnds {
	if bytes.IndexByte(data, '\r') < 0 {
		return endsLF
	}
	switch bytes.Count(data, []byte("\r\n")) {
	case 0:
		return endsLF
	case bytes.Count(data, []byte("\n")):
		return endsCRLF
	}
	return endsMixed
}

// UsesCRLF reports whether a text has line ends, and all of them are CRLF.
func UsesCRLF(data []byte) bool { return lineEndsOf(data) == endsCRLF }

func toLF(text string) string   { return strings.ReplaceAll(text, "\r\n", "\n") }
func toCRLF(text string) string { return strings.ReplaceAll(toLF(text), "\n", "\r\n") }

const (
	byteOrderMark = "\ufeff"
	notUTF8       = "\ufffd"
)

// blur drops from a text what the edit tools and Read hide.
func blur(text string) string {
	text = toLF(strings.TrimPrefix(text, byteOrderMark))
	if utf8.ValidString(text) && !strings.Contains(text, notUTF8) {
		return text
	}
	// Decoders differ in how many marks they put for a run of bad bytes.
	return strings.ToValidUTF8(strings.ReplaceAll(text, notUTF8, "\xff"), notUTF8)
}

// replace applies edits as the tools do, in the text's own line ends. It fails
// where they would: if a text to replace is missing, or is there twice.
func replace(data []byte, edits []Replacement) (edited []byte, ok bool) {
	crlf := UsesCRLF(data)
	for _, edit := range edits {
		if crlf {
			edit.Old, edit.New = toCRLF(edit.Old), toCRLF(edit.New)
		}
		old := []byte(edit.Old)
		at := bytes.Index(data, old)
		switch {
		case at < 0 || len(old) == 0 && len(data) > 0:
			return nil, false
		case edit.All && len(old) > 0:
			data = bytes.ReplaceAll(data, old, []byte(edit.New))
		case len(old) > 0 && bytes.Contains(data[at+len(old):], old):
			return nil, false
		default:
			data = slices.Concat(data[:at], []byte(edit.New), data[at+len(old):])
		}
	}
	return data, true
}

// unreplace takes edits back. Where a new text is there twice, the hunks tell which one was put there.
func unreplace(data []byte, edits []Replacement, hunks []Hunk) (before []byte, ok bool) {
	var back []Replacement
	for _, edit := range slices.Backward(edits) {
		back = append(back, Replacement{Old: edit.New, New: edit.Old, All: edit.All})
	}
	before, ok = replace(data, back)
	if !ok && len(edits) == 1 && len(hunks) == 1 {
		before, ok = unreplaceNear(data, back[0], hunks)
	}
	again, fits := replace(before, edits)
	return before, ok && fits && bytes.Equal(again, data)
}

// unreplaceNear tries each place within a hunk's lines, and wants just one outcome to fit the hunk.
func unreplaceNear(data []byte, back Replacement, hunks []Hunk) (before []byte, ok bool) {
	if UsesCRLF(data) {
		back.Old, back.New = toCRLF(back.Old), toCRLF(back.New)
	}
	h, line := hunks[0], 1
	start := len(data) - len(bytes.TrimPrefix(data, []byte(byteOrderMark)))
	for at := start; at <= len(data) && line <= h.NewStart+h.NewLines; at++ {
		if line >= h.NewStart && bytes.HasPrefix(data[at:], []byte(back.Old)) && (back.Old != "" || at == start || data[at-1] == '\n') {
			tried := slices.Concat(data[:at], []byte(back.New), data[at+len(back.Old):])
			// A text that was deleted may have stood after some indentation, which the words alone do not show.
			if fits := fitsLoosely(tried, hunks) && (back.Old != "" || fitsIndentation(tried, h)); fits && ok && !bytes.Equal(tried, before) {
				return nil, false
			} else if fits {
				before, ok = tried, true
			}
		}
		if at < len(data) && data[at] == '\n' {
			line++
		}
	}
	return before, ok
}

// fitsIndentation reports whether a text's lines are indented like a hunk's old ones, which have two spaces for a tab.
func fitsIndentation(data []byte, h Hunk) bool {
	width := func(line string) int {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		return len(indent) + strings.Count(indent, "\t")
	}
	old, _ := h.sides()
	at := 1 - h.OldStart
	for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
		if 0 <= at && at < len(old) && width(line) != width(old[at]) {
			return false
		}
		at++
	}
	return true
}

// substitute does what `sed s/old/new/` does with two plain texts.
func substitute(data []byte, edit Replacement) (edited []byte) {
	count := 1
	if edit.All {
		count = -1
	}
	for line := range bytes.Lines(data) {
		edited = append(edited, bytes.Replace(line, []byte(edit.Old), []byte(edit.New), count)...)
	}
	return edited
}
