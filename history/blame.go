package history

import (
	"cmp"
	"math"
	"slices"
	"time"
)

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
		if m := repo.moves[head]; head > 0 && m.by == nil && m.at >= from && repo.Heads[head].Verb() != "commit" && after.best().same(&value{File: repo.Committed(head, t.path)}) {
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
		return c.backedUp && c.exact.same(after)
	})
}
