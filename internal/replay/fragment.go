package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/history"
)

// fragments are the lines that the transcript has of a cell whose whole content is not known.
func (t *track) fragments(at int) (found []history.Version) {
	c := &t.cells[at]
	if c.best().whole() {
		return nil
	}
	add := func(cause history.Cause, doubt string, read func() shown) {
		s := read()
		if len(s.parts) == 0 {
			return
		}
		fragment := t.version(t.built(s.joined(), func() ([]byte, bool) { return read().joined(), true }))
		fragment.Fragment, fragment.Doubt = true, cmp.Or(doubt, s.describe())
		fragment.Time, fragment.Cause = time.Unix(0, c.from), cause
		found = append(found, fragment)
	}
	if at > 0 && t.links[at-1].step != nil {
		s := t.links[at-1].step
		add(*s.cause, "only the lines that were written then are recorded", s.wrote)
	}
	for _, each := range c.clues {
		if slices.Contains([]clueKind{readClue, beforeClue, glimpseClue}, each.kind) {
			add(history.Cause{}, "", each.read)
		}
	}
	if at < len(t.links) && t.links[at].step != nil && t.links[at].step.hunks != nil {
		add(history.Cause{}, "", func() shown { return shownByHunks(t.links[at].step.hunks()) })
	}
	return found
}

func (s shown) joined() (data []byte) {
	for _, p := range s.parts {
		data = append(append(data, p.text...), '\n')
	}
	return data
}

func (s shown) describe() string {
	last := s.parts[len(s.parts)-1]
	return fmt.Sprintf("only some lines, from %d to %d, are recorded", s.parts[0].first, last.first+strings.Count(last.text, "\n"))
}

// wrote is the lines that a step is known to have put in a file.
func (s *step) wrote() (text shown) {
	switch {
	case s.hunks != nil && s.hunks() != nil:
		return shownByHunks(reversed(s.hunks()))
	case s.kind == appendStep && s.text != "" && !s.doubtful:
		return shown{parts: []part{{text: strings.TrimSuffix(s.text, "\n")}}}
	case s.kind == toolStep:
		edits, _ := editsOf(s.act, false)
		for _, edit := range edits {
			if edit.New != "" {
				text.parts = append(text.parts, part{text: edit.New})
			}
		}
	}
	return text
}
