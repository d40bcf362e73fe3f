package replay

import (
	"slices"
	"sort"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/shell"
)

// At says what a path held at some time. A zero time is the present.
func (h *History) At(name string, at time.Time) history.Estimate {
	t, when := h.track(name), at.UnixNano()
	if at.IsZero() {
		return t.estimate(t.present, true)
	} else if saved := t.savedAt(at); saved != nil {
		return t.estimate(saved, true)
	}
	// left and right are the cells on either side, or both the one that has the time.
	right := sort.Search(len(t.cells), func(i int) bool { return t.cells[i].from > when })
	left := right - 1
	if left < len(t.links) && t.links[left].checked != nil && when > t.cells[left].to {
		seen := t.links[left].checked
		return t.estimate(seen.value, t.vouches(seen.Sighting, at) && !t.linkedUnseen() && !t.mirrors(left))
	}
	// Where the present cannot be seen, nothing confirms what came last.
	unconfirmed := right == len(t.cells) && t.present == nil && !t.quiet(name, t.cells[left].to, when)
	switch {
	case when <= t.cells[left].to || right == len(t.cells) || t.links[left].watched || t.quiet(name, t.cells[left].to, when):
		right = left
	case t.quiet(name, when, t.cells[right].from):
		left = right
	}
	l, r := &t.cells[left], &t.cells[right]
	if l.exact.same(r.exact) {
		certain := l.certain && r.certain && !unconfirmed && (left == right || t.undisturbed(left))
		return t.estimate(l.exact, certain && !t.linkedUnseen() && !t.mirrors(left))
	}
	earlier, later := l.fromBefore(), r.fromAfter()
	switch {
	case left != right && r.exact == nil && !later.whole() && r.ahead != nil && !r.ahead.carries(l.ahead, l.exact):
		later = r.ahead // which a clue there has put in the place of what came before
	case !later.whole() && earlier.value != nil:
		later = earlier
	}
	switch {
	case later.value == nil || later.sure && left == right:
		earlier = later
	case earlier.value == nil || earlier.value == something && later.HasContent():
		// With nothing known from before, the file is taken to have been as it was next seen, unless it was written since.
		rewritten := t.explained && t.modified > when && later.same(t.present) && r.exact == nil
		if rewritten || t.side(when, left, right, something) == backwards {
			return t.estimate(t.unseen(when, earlier.value), false)
		}
		earlier = later
	case earlier.sure && left == right && earlier.whole():
		later = earlier
	}
	if earlier.value != later.value && !earlier.same(later.value) {
		switch t.side(when, left, right, earlier.value) {
		case backwards:
			later = earlier
		case forwards:
			earlier = later
		}
	}
	e := t.estimate(later.value, false)
	e.Presumed = later.presumed
	if earlier.value != later.value && !earlier.same(later.value) {
		rival := t.estimate(earlier.value, false)
		rival.Presumed = earlier.presumed
		e.Earlier = &rival
	}
	return e
}

// vouches reports whether a sighting was repeated at some time, or on both sides of it with no command between.
func (t *track) vouches(s *Sighting, at time.Time) bool {
	next, found := slices.BinarySearchFunc(s.Again, at, time.Time.Compare)
	if found || next == len(s.Again) {
		return found
	}
	from := s.At
	if next > 0 {
		from = s.Again[next-1]
	}
	when, before, after := at.UnixNano(), from.UnixNano(), s.Again[next].UnixNano()
	return t.quiet(t.path, before, when) || t.quiet(t.path, when, after) || t.blindBetween(t.path, before, after) == nil
}

// linkedUnseen reports whether the path has become a link, or come to lie behind one, by no act.
// What was recorded of it may then be of another file.
func (t *track) linkedUnseen() bool {
	byAct := func(l link) bool { return l.step != nil && (l.step.linked || l.step.moved) }
	return (t.stat.Linked || t.stat.Kind == checkpoint.Symlink) && !slices.ContainsFunc(t.links, byAct)
}

// mirrors reports whether, between the steps on either side of a cell, the path's backups
// followed what an act wrote to another file. Then they may have been read through a link.
func (t *track) mirrors(at int) bool {
	for at > 0 && t.links[at-1].step == nil {
		at--
	}
	for before := &t.cells[at]; at < len(t.links) && t.links[at].step == nil; at++ {
		if t.cells[at].exact != nil {
			before = &t.cells[at]
		}
		after := &t.cells[at+1]
		if after.sighting == nil || !after.sighting.Follows || before.exact == nil || after.exact.ID == "" || before.exact.same(after.exact) {
			continue
		}
		for _, other := range t.holders()[after.exact.ID] {
			if other != t.path && t.track(other).wrote(after.exact, span{before.to, after.from}) {
				return true
			}
		}
	}
	return false
}

// wrote reports whether a step, and no mere copy, gave the file a value within some time.
func (t *track) wrote(v *value, within span) bool {
	for i, l := range t.links {
		c := &t.cells[i+1]
		if l.step != nil && l.step.kind != transferStep && within.from < c.from && c.from <= within.to && c.exact.same(v) {
			return true
		}
	}
	return false
}

// unseen is what little is known of a file at a time before it was first seen.
func (t *track) unseen(when int64, earlier *value) *value {
	renamed := slices.ContainsFunc(t.links, func(l link) bool { return t.bornElsewhere(l.step) })
	if born := t.stat.Born; !born.IsZero() && born.UnixNano() <= when && !renamed {
		return something
	}
	return earlier
}

// fromBefore is what a cell held as far as earlier evidence goes.
func (c *cell) fromBefore() *guess { return c.orGuess(c.ahead) }
func (c *cell) fromAfter() *guess  { return c.orGuess(c.behind) }

func (c *cell) orGuess(g *guess) *guess {
	if c.exact != nil || g == nil {
		return &guess{value: c.exact}
	}
	return g
}

// carries reports whether a guess is just what the cell before had.
func (g *guess) carries(before *guess, exact *value) bool {
	return g.same(exact) || before != nil && (g.value == before.value || g.same(before.value))
}

// side looks for signs of when a file changed, between two exact cells. It says whether
// a time belongs with what came before (backwards), with what came after (forwards), or neither.
func (t *track) side(when int64, left, right int, earlier *value) int {
	for left > 0 && t.cells[left].exact == nil {
		left--
	}
	for right < len(t.cells)-1 && t.cells[right].exact == nil {
		right++
	}
	from, to := t.cells[left].to, t.cells[right].from
	dated := t.modified != dawn && t.modified <= to && t.cells[right].exact.same(t.present) && !t.movedIn()
	switch {
	case dated && t.modified <= when:
		return forwards
	case dated && !t.explained && !slices.ContainsFunc(t.links[left:right], func(l link) bool { return l.step != nil && l.step.sure }):
		born := t.stat.Born
		if earlier.HasContent() || born.IsZero() || born.UnixNano() > when {
			return backwards
		}
	}
	// A command that has the file's name in it is the likeliest to have changed it, and any command to have removed it.
	var named, all []int
	for c := t.blindBetween(t.path, from, to); c != nil && !slices.Contains(t.background, c); c = t.blindBetween(t.path, from, c.End.UnixNano()-1) {
		side := backwards
		if c.End.UnixNano() <= when {
			side = forwards
		}
		if all = append(all, side); slices.ContainsFunc(c.effects.Mentions, func(p shell.Pattern) bool { return p.Covers(t.path, false) }) {
			named = append(named, side)
		}
	}
	if len(named) == 0 && t.cells[right].exact == absent {
		named = all
	}
	if sides := slices.Compact(named); len(sides) == 1 {
		return sides[0]
	}
	return 0
}

// movedIn reports whether the present file seems to have come from another path, date and all.
func (t *track) movedIn() bool {
	return t.present.Size > 0 && slices.ContainsFunc(t.holders()[t.present.ID], func(other string) bool {
		there := t.track(other)
		if there.present.same(t.present) {
			return other != t.path && there.stat.Modified.Equal(t.stat.Modified)
		}
		return !there.editedAway(t.present)
	})
}

// editedAway reports whether an edit tool is what last took a value from the file, which so did not go anywhere.
func (t *track) editedAway(v *value) bool {
	for i, l := range slices.Backward(t.links) {
		if t.cells[i].best().same(v) {
			return l.step != nil && l.step.kind == toolStep
		}
	}
	return false
}

func (t *track) estimate(v *value, certain bool) history.Estimate {
	if v == nil {
		return history.Estimate{Version: history.Version{Path: t.path}}
	}
	e := history.Estimate{Version: t.version(v), Known: v.whole() || v == t.present, Certain: certain}
	if listed, ok := t.listedAs(v.File); ok {
		e.Version = listed
	}
	if certain && v.ID != "" {
		e.Exact, e.Doubt = true, ""
	}
	if v.KnownMode == history.WholeMode || v.detail != nil { // the mode that it had just then
		e.Mode, e.KnownMode, e.Detail = v.Mode, v.KnownMode, v.detail
	}
	return e
}
