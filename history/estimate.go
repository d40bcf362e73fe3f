package history

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/shell"
)

// Estimate is what a path held at some time.
type Estimate struct {
	// Version is the likeliest. Unless Known is set, its Kind says only whether there was a file.
	Version
	// Known is set if Version is a whole content, or an absence.
	Known bool
	// Certain is set only if the evidence proves it, to the byte.
	Certain bool
	// Presumed is set if all that speaks for the path's absence is that git did not have it.
	Presumed bool
	// Earlier is set if the file changed at a time that is not known. It held this if the change came later.
	Earlier *Estimate
}

// Same reports whether two estimates of one path are known to agree. A file that cannot be read is the same only as itself.
func (e Estimate) Same(other Estimate) bool {
	return e.Known && other.Known && (e.SameContent(other.File) || e.Kind == other.Kind && e.ID+other.ID == "")
}

// At says what a path held at some time. A zero time is the present.
func (h *History) At(name string, at time.Time) Estimate {
	t, when := h.track(name), at.UnixNano()
	if at.IsZero() {
		return t.estimate(t.present, true)
	} else if saved := t.savedAt(at); saved != nil {
		return t.estimate(saved, true)
	}
	// left and right are the cells on either side, or both the one that has the time.
	right := sort.Search(len(t.cells), func(i int) bool { return t.cells[i].from > when })
	left := right - 1
	switch {
	case when <= t.cells[left].to || right == len(t.cells) || t.links[left].watched || t.quiet(name, t.cells[left].to, when):
		right = left
	case t.quiet(name, when, t.cells[right].from):
		left = right
	}
	l, r := &t.cells[left], &t.cells[right]
	if l.exact.same(r.exact) {
		return t.estimate(l.exact, l.certain && r.certain && (left == right || t.undisturbed(left)) && !t.linkedUnseen())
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

// linkedUnseen reports whether the path has become a link, or come to lie behind one, by no act.
// What was recorded of it may then be of another file.
func (t *track) linkedUnseen() bool {
	byAct := slices.ContainsFunc(t.links, func(l link) bool { return l.step != nil && (l.step.linked || l.step.moved) })
	return (t.stat.Linked || t.stat.Kind == checkpoint.Symlink) && !byAct
}

// unseen is what little is known of a file at a time before it was first seen.
func (t *track) unseen(when int64, earlier *value) *value {
	if born := t.stat.Born; !born.IsZero() && born.UnixNano() <= when {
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
		return other != t.path && (!there.present.same(t.present) || there.stat.Modified.Equal(t.stat.Modified))
	})
}

func (t *track) estimate(v *value, certain bool) Estimate {
	if v == nil {
		return Estimate{Version: Version{Path: t.path}}
	}
	e := Estimate{Version: t.version(v), Known: v.whole() || v == t.present, Certain: certain}
	for _, listed := range t.versions() {
		if listed.SameContent(v.File) {
			e.Version = listed
		}
	}
	if certain && v.ID != "" {
		e.Exact, e.Doubt = true, ""
	}
	if v.KnownMode == WholeMode || v.detail != nil { // the mode that it had just then
		e.Mode, e.KnownMode, e.detail = v.Mode, v.KnownMode, v.detail
	}
	return e
}

// Causes lists what changed a path between two times, in order.
func (h *History) Causes(name string, from, to time.Time) (causes []Cause) {
	t := h.track(name)
	to = cmp.Or(to, time.Unix(0, math.MaxInt64))
	for i, l := range t.links {
		before, after := t.cells[i].best(), t.cells[i+1].best()
		start, end := t.cells[i].to, t.cells[i+1].from
		if l.step != nil {
			start = end - 1
		} else if t.datedIn(i) {
			start, end = t.modified-1, t.modified
		}
		if end > from.UnixNano() && start < to.UnixNano() && t.changedOver(i, before, after) {
			causes = append(causes, t.cause(i))
		}
	}
	return causes
}

// changedOver reports whether there is any sign that the file changed over one link.
func (t *track) changedOver(link int, before, after *value) bool {
	switch s := t.links[link].step; {
	case before.same(after):
		return false
	case s != nil:
		return s.sure || s.changed || before != after
	case before == nil || before == something:
		return t.datedIn(link) || before == something && after != nil && !after.HasContent()
	}
	return after != nil && before != after
}

// datedIn reports whether the present file's date falls in a gap that led to it.
func (t *track) datedIn(link int) bool {
	before, after := &t.cells[link], &t.cells[link+1]
	return before.to < t.modified && t.modified <= after.from && after.best().same(t.present) && !t.movedIn()
}

// cause is what most likely changed the file over one link.
func (t *track) cause(link int) Cause {
	if s := t.links[link].step; s != nil {
		return s.cause
	}
	before, after := &t.cells[link], &t.cells[link+1]
	from, to := before.to, after.from
	for i := link; i > 0 && t.cells[i].exact == nil && t.links[i-1].step == nil; i-- {
		from = t.cells[i-1].to
	}
	dated := t.modified > from && t.modified <= to && after.best().same(t.present)
	if dated {
		from, to = t.modified, t.modified
	}
	told, blind := before.sighting != nil && before.sighting.Then != nil, t.blindBetween(t.path, from, to)
	switch {
	case told && !before.sighting.Then.Guessed:
		return *before.sighting.Then
	case blind != nil && !dated:
		cause := blind.Cause
		cause.Guessed = true
		return cause
	case told && t.commandAt(before.to) == nil && !dated: // the transcript has lost the command that the floor saw
		return *before.sighting.Then
	}
	cause := Cause{By: Outside, Time: time.Unix(0, to), Guessed: !dated}
	if first, last := t.turnAt(from), t.turnAt(to-1); first == last {
		cause.Session, cause.Prompt = first.Session, first.Prompt
	}
	if repo := t.repoOf(t.path); repo != nil && repo.Failure == nil {
		head := repo.headAt(to + int64(time.Second))
		if m := repo.moves[head]; head > 0 && m.by == nil && m.at >= from && repo.Heads[head].verb() != "commit" && after.best().same(&value{File: repo.Committed(head, t.path)}) {
			return t.causeOfMove(repo, head)
		}
	}
	if t.rewound(link) {
		cause.Tool, cause.Guessed = Rewind, true
	}
	return cause
}

// rewound reports whether a file went back, by no act, to what one of Claude Code's checkpoints has of it.
func (t *track) rewound(link int) bool {
	after := t.cells[link+1].best()
	return slices.ContainsFunc(t.cells[:link], func(c cell) bool {
		return c.sighting != nil && c.sighting.Source == InBackup && c.exact.same(after)
	})
}
