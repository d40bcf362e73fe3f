package replay

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// Why the bytes of a rebuilt text may not be the file's.
const (
	doubtLineEnds = "its line ends and byte-order mark are not recorded"
	doubtMark     = "whether it started with a byte-order mark is not recorded"
	doubtEncoding = "it has bytes that are not UTF-8, which the transcript does not keep"
	doubtTrimmed  = "the spaces and newlines at its start and end are not recorded"
	doubtAltered  = "the user changed the edit before allowing it"
)

func (s *step) source() history.Source {
	if s.byGit {
		return history.InGit
	}
	return history.InTranscript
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
	data, altered, ok := contentOf(act)
	if !ok {
		return finding{value: something}
	}
	v := t.built(data, func() ([]byte, bool) {
		data, _, ok := contentOf(act)
		return data, ok
	})
	switch {
	case altered:
		v.doubt = doubtAltered
	case act.Tool == "NotebookEdit" || act.Converts:
		v.doubt = doubtLineEnds
	}
	return finding{v, true}
}

// contentOf reads the text that a tool wrote, and whether the user changed it first.
func contentOf(act *Act) (data []byte, altered, ok bool) {
	result := act.result()
	input, err := act.Record.Input()
	content := cmp.Or(result.Input.Content, input.Content)
	if content == nil || err != nil {
		return nil, false, false
	}
	return []byte(*content), result.Altered || input.Content != nil && *input.Content != *content, true
}

// overwritten is what Write made of a file that was there, in the cell before. It keeps a byte-order mark,
// and the encoding that goes with it.
func (w *walker) overwritten(act *Act, text *value, before int) []*guess {
	model, sure := w.nearest(before+1), false
	if len(w.guesses) > 0 && w.guesses[0].whole() {
		model, sure = w.guesses[0].value, w.guesses[0].sure && w.guesses[0].doubt == ""
	}
	old, _ := w.text(model)
	if !sure {
		if original := act.result().Before; original != nil { // which shows the mark
			old, sure = []byte(*original), true
		}
	}
	switch {
	case bytes.HasPrefix(old, []byte("\xff\xfe")):
		return []*guess{{value: text.doubted("it may have been written as UTF-16"), sure: true}}
	case !bytes.HasPrefix(old, []byte(byteOrderMark)) && sure:
		return []*guess{{value: text, sure: true}}
	}
	marked := w.derive(text, func(data []byte) ([]byte, bool) {
		return append([]byte(byteOrderMark), bytes.TrimPrefix(data, []byte(byteOrderMark))...), true
	})
	switch {
	case marked == nil:
		return []*guess{{value: something}}
	case sure: // not every release may keep it, which a later sighting would show
		return []*guess{{value: marked, sure: true}, {value: text.doubted(doubtMark)}}
	case bytes.HasPrefix(old, []byte(byteOrderMark)):
		return []*guess{{value: marked.doubted(doubtMark), sure: true}, {value: text.doubted(doubtMark)}}
	}
	return []*guess{{value: text.doubted(doubtMark), sure: true}, {value: marked.doubted(doubtMark)}}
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
	v := t.derive(from, func(data []byte) ([]byte, bool) {
		hunks := read()
		if back {
			hunks = reversed(hunks)
		}
		return patch(data, hunks)
	})
	// The diff is of what git would store, so where that is converted, only a text that was seen shows the line ends.
	if repo := t.repoOf(t.path); repo != nil && repo.Converts && !from.HasContent() {
		v = v.doubted(doubtLineEnds)
	}
	if data, _ := t.text(v); bytes.Contains(data, []byte(notUTF8)) && slices.ContainsFunc(read(), Hunk.lossy) {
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
	for _, way := range waysOf(edits) {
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

// waysOf lists what some edits may come to. Deleting a text may take the newline after it too.
func waysOf(edits []Replacement) [][]Replacement {
	last := edits[len(edits)-1]
	if last.New != "" || strings.HasSuffix(last.Old, "\n") {
		return [][]Replacement{edits}
	}
	last.Old += "\n"
	return [][]Replacement{edits, append(slices.Clone(edits[:len(edits)-1]), last)}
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
		add(doubtEncoding, func(text string) string { return string([]rune(text)) })
		add(doubtEncoding, nil)
	default:
		add("", nil)
	}
	return values
}

// unapply lists what a file may have held before a step, given what it held after. target is the cell before.
func (t *track) unapply(s *step, after *value, target int) []finding {
	switch {
	case !after.whole() || !after.HasContent() && !s.deleted:
		return nil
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

func (t *track) unedited(act *Act, after *value, target int) (results []finding) {
	edits, result := editsOf(act, true)
	if len(edits) == 0 {
		return nil
	}
	for _, way := range waysOf(edits) {
		v := t.derive(after, func(data []byte) ([]byte, bool) { return unreplace(data, way, result.Patch) })
		if data, ok := t.text(v); !ok || !fitsLoosely(data, result.Patch) {
			continue
		}
		if doubt := t.hiddenByEdit(target, v); doubt != "" {
			v = v.doubted(doubt)
		} else if result.Altered {
			v = v.doubted(doubtAltered)
		}
		results = append(results, finding{value: v})
	}
	// Without the hunks, a text that was replaced everywhere may also have been there before.
	everywhere := slices.ContainsFunc(edits, func(e Replacement) bool { return e.All })
	if len(results) == 1 {
		results[0].certain = !everywhere || len(result.Patch) > 0
	}
	return results
}

// hiddenByEdit says why a cell may have held other bytes than a value, even though the Edit after
// it makes the right outcome of that. Edit spoils what is not UTF-8, and gives mixed line ends one style.
func (t *track) hiddenByEdit(at int, v *value) (doubt string) {
	s := t.links[at].step
	if s == nil || s.kind != toolStep {
		return ""
	}
	data, _ := t.text(v)
	switch {
	case t.misencoded(v):
		return doubtEncoding
	case lineEndsOf(data) == endsMixed || t.mayHaveBeenMixed(at, data) || leavesNoLineEnd(s.act, data):
		return doubtLineEnds
	}
	return ""
}

// leavesNoLineEnd reports whether an edit may take all of a text's line ends away, so that nothing shows their style.
func leavesNoLineEnd(act *Act, data []byte) bool {
	edits, _ := editsOf(act, false)
	if len(edits) == 0 || !bytes.Contains(data, []byte("\n")) {
		return false
	}
	return slices.ContainsFunc(waysOf(edits), func(way []Replacement) bool {
		after, ok := replace(data, way)
		return ok && !bytes.Contains(after, []byte("\n"))
	})
}

// misencoded reports whether a value has bytes that are not UTF-8, or the mark that stands for those.
func (h *History) misencoded(v *value) bool {
	data, _ := h.text(v)
	return bytes.ContainsRune(data, utf8.RuneError)
}

// mayHaveBeenMixed looks for signs that a cell had some text with both kinds of line end: that an earlier
// version did, or that lines were appended since an edit tool last wrote it.
func (t *track) mayHaveBeenMixed(at int, data []byte) bool {
	appended := 0
	for ; at > 0; at-- {
		c, s := &t.cells[at], t.links[at-1].step
		if earlier, _ := t.text(c.fromBefore().value); lineEndsOf(earlier) == endsMixed {
			return true
		} else if c.exact != nil && c.certain || s != nil && (s.kind == toolStep || s.kind == setStep && s.sure) {
			break
		} else if s != nil && s.kind == appendStep {
			appended += strings.Count(s.text, "\n") - strings.Count(s.text, "\r\n")
		}
	}
	// The commoner style wins, so a text came out with LF only if at least half of its lines had it.
	return appended > 0 && (UsesCRLF(data) || 2*appended >= bytes.Count(data, []byte("\n")))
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
