package history

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prewind/prewind/checkpoint"
)

// Why the bytes of a rebuilt text may not be the file's.
const (
	doubtLineEnds = "its line ends and byte-order mark are not recorded"
	doubtEncoding = "it has bytes that are not UTF-8, which the transcript does not keep"
	doubtTrimmed  = "the spaces and newlines at its start and end are not recorded"
	doubtAltered  = "the user changed the edit before allowing it"
)

func (s *step) source() Source {
	if s.byGit {
		return InGit
	}
	return InTranscript
}

// outcome is what a step leaves whatever was there, or nothing if that depends on what was.
func (t *track) outcome(s *step) finding {
	switch s.kind {
	case setStep:
		return finding{t.loadCommitted(t.path, s.file, s.source()), s.sure}
	case transferStep:
		// Where there was nothing to take, the file stays as it was, unless a whole folder was moved here.
		if source := s.transfer.source; source.value != nil && (source.HasContent() || s.transfer.sure && !s.makes) {
			return finding{source.value, source.certain && s.sure}
		}
	case toolStep:
		if s.cause.Tool == "Write" || s.cause.Tool == "NotebookEdit" {
			return t.written(s.act)
		}
	default:
	}
	return finding{}
}

// written is the whole text that a tool wrote.
func (t *track) written(act *Act) finding {
	altered := false
	v := t.build(func() ([]byte, bool) {
		result := act.result()
		input, err := act.Record.Input()
		altered = result.Altered || result.Input.Content != nil && input.Content != nil && *result.Input.Content != *input.Content
		if result.Input.Content != nil {
			input = result.Input
		}
		if input.Content == nil || err != nil {
			return nil, false
		}
		return []byte(*input.Content), true
	})
	switch {
	case v == nil:
		return finding{value: something}
	case altered:
		v.doubt = doubtAltered
	case act.Tool == "NotebookEdit" || act.Converts:
		v.doubt = doubtLineEnds
	}
	return finding{v, true}
}

// apply lists what a step may make of a value. Each is certain if it is the only one that the step could.
func (t *track) apply(s *step, before *value, careful bool) []finding {
	if s.hunks != nil && before.whole() {
		if hunks := s.hunks(); hunks != nil {
			return t.patched(before, s.hunks, false)
		}
	}
	switch {
	case s.kind == toolStep:
		return t.edited(s.act, before, careful)
	case s.kind == transferStep && s.transfer.source.value != nil && !s.transfer.source.HasContent():
		return []finding{{value: before, certain: s.transfer.source.certain}}
	case s.kind != appendStep && s.kind != substituteStep:
		return nil
	case before == something || before.Kind == checkpoint.Absent && !s.makes:
		return []finding{{value: before}}
	}
	return only(t.derive(before, func(data []byte) ([]byte, bool) {
		if s.kind == appendStep {
			return slices.Concat(data, []byte(s.text)), true
		}
		return substitute(data, s.edit), true
	}))
}

// only is the one outcome of a step, if it has any.
func only(v *value) []finding {
	if v == nil {
		return nil
	}
	return []finding{{v, true}}
}

// patched applies a command's diff, or takes it back.
func (t *track) patched(from *value, read func() []Hunk, back bool) []finding {
	lossy := false
	v := t.derive(from, func(data []byte) ([]byte, bool) {
		hunks := read()
		lossy = slices.ContainsFunc(hunks, func(h Hunk) bool { return strings.Contains(strings.Join(h.Lines, ""), notUTF8) })
		if back {
			hunks = reversed(hunks)
		}
		return patch(data, hunks)
	})
	// The diff is of what git would store, so where that is converted, only a text that was seen shows the line ends.
	if repo := t.repoOf(t.path); repo != nil && repo.Converts && !from.HasContent() {
		v = v.doubted(doubtLineEnds)
	}
	if lossy {
		v = v.doubted(doubtEncoding)
	}
	return only(v)
}

// editsOf is what an edit tool did. With careful, its own report of that counts, which takes longer to read.
func editsOf(act *Act, careful bool) (edits []Replacement, result Result) {
	if careful {
		result = act.result()
	}
	if len(result.Input.Edits) > 0 {
		return result.Input.Edits, result
	}
	input, _ := act.Record.Input() // without it, nothing fits
	return input.Edits, result
}

func (t *track) edited(act *Act, before *value, careful bool) (results []finding) {
	edits, result := editsOf(act, careful)
	data, ok := t.text(before)
	if !ok || len(edits) == 0 || !fitsLoosely(data, result.Patch) {
		return nil
	}
	ways := [][]Replacement{edits}
	if last := edits[len(edits)-1]; last.New == "" && !strings.HasSuffix(last.Old, "\n") {
		// Deleting a text may take the newline after it too.
		last.Old += "\n"
		ways = append(ways, append(slices.Clone(edits[:len(edits)-1]), last))
	}
	for _, way := range ways {
		for _, v := range t.editedInStyles(before, data, way) {
			if after, _ := t.text(v); fitsLoosely(after, reversed(result.Patch)) {
				results = append(results, finding{value: v})
			}
		}
	}
	for i := range results {
		if result.Altered {
			results[i].value = results[i].doubted(doubtAltered)
		}
		results[i].certain = len(results) == 1
	}
	return results
}

// editedInStyles has one outcome for a plain text. The tools give mixed line ends
// one style, and do not keep bytes that are not UTF-8, so then it is only a guess.
func (t *track) editedInStyles(before *value, data []byte, edits []Replacement) (values []*value) {
	add := func(doubt string, style func(string) string) {
		v := t.derive(before, func(data []byte) ([]byte, bool) {
			if style != nil {
				data = []byte(style(string(data)))
			}
			return replace(data, edits)
		})
		if v != nil && doubt != "" {
			v = v.doubted(doubt)
		}
		if v != nil {
			values = append(values, v)
		}
	}
	switch {
	case lineEndsOf(data) == endsMixed && 2*bytes.Count(data, []byte("\r\n")) > bytes.Count(data, []byte("\n")):
		add(doubtLineEnds, toCRLF)
		add(doubtLineEnds, nil)
	case lineEndsOf(data) == endsMixed:
		add(doubtLineEnds, toLF)
		add(doubtLineEnds, nil)
	case !utf8.Valid(data):
		add(doubtEncoding, nil)
	default:
		add("", nil)
	}
	return values
}

// unapply lists what a file may have held before a step, given what it held after. target is the cell before.
func (t *track) unapply(s *step, after *value, target *cell) []finding {
	switch {
	case !after.whole():
		return nil
	case s.created && s.sure:
		return only(absent)
	case s.hunks != nil && s.hunks() != nil:
		return t.patched(after, s.hunks, true)
	case s.kind == toolStep:
		return t.unedited(s.act, after, target)
	case s.kind == appendStep && after.Size > int64(len(s.text)) || s.kind == appendStep && after.Size < 0:
		return only(t.derive(after, func(data []byte) ([]byte, bool) { return bytes.CutSuffix(data, []byte(s.text)) }))
	case s.kind == substituteStep:
		// The new text may have been there before too, so this is never certain.
		back := Replacement{Old: s.edit.New, New: s.edit.Old, All: s.edit.All}
		v := t.derive(after, func(data []byte) ([]byte, bool) {
			before := substitute(data, back)
			return before, back.Old != "" && bytes.Equal(substitute(before, s.edit), data)
		})
		if v != nil {
			return []finding{{value: v}}
		}
	}
	return nil
}

func (t *track) unedited(act *Act, after *value, target *cell) []finding {
	edits, result := editsOf(act, true)
	if len(edits) == 0 {
		return nil
	}
	v := t.derive(after, func(data []byte) ([]byte, bool) { return unreplace(data, edits, result.Patch) })
	data, ok := t.text(v)
	if !ok || !fitsLoosely(data, result.Patch) {
		return nil
	}
	if ahead := target.ahead; ahead != nil && !ahead.same(v) {
		// The edit may have given mixed line ends one style.
		if earlier, ok := t.text(ahead.value); ok && lineEndsOf(earlier) == endsMixed {
			v = v.doubted(doubtLineEnds)
		}
	}
	switch {
	case bytes.Contains(data, []byte(notUTF8)):
		v = v.doubted(doubtEncoding)
	case result.Altered:
		v = v.doubted(doubtAltered)
	}
	// Without the hunks, a text that was replaced everywhere may also have been there before.
	everywhere := slices.ContainsFunc(edits, func(e Replacement) bool { return e.All })
	return []finding{{v, !everywhere || len(result.Patch) > 0}}
}

// shouldFit reports whether a step that gives nothing for a value contradicts it, and does not merely hide the other side.
func (t *track) shouldFit(s *step, direction int, v *value) bool {
	switch {
	case s.hunks != nil && s.hunks() != nil:
		return true
	case s.kind == toolStep && direction == forwards:
		return true
	case s.kind == appendStep && direction == backwards:
		data, _ := t.text(v)
		return !bytes.HasSuffix(data, []byte(s.text))
	}
	return false
}
