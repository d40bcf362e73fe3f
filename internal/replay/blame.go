package replay

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/prewind/prewind/history"
)

// Causes lists what changed a path between two times, in order.
func (h *History) Causes(name string, from, to time.Time) (causes []history.Cause) {
	t := h.track(name)
	to = cmp.Or(to, time.Unix(0, math.MaxInt64))
	overlaps := func(s span) bool { return s.to > from.UnixNano() && s.from < to.UnixNano() }
	for i, l := range t.links {
		when := span{t.cells[i].to, t.cells[i+1].from}
		if l.step != nil {
			when.from = when.to - 1
		}
		if !overlaps(when) || !t.changedOver(i, t.cells[i].best(), t.cells[i+1].best()) {
			continue
		}
		if l.step == nil {
			date, dated := t.dateOf(i, when)
			if dated && !overlaps(span{date - 1, date}) && (date != t.modified || !t.movedIn()) {
				continue
			}
		}
		causes = append(causes, t.cause(i))
	}
	if c := t.broughtBy(from, to); c != nil && !slices.ContainsFunc(causes, func(c history.Cause) bool { return c.Tool != "" }) {
		cause := c.Cause
		cause.Guessed, cause.Contested = true, c.By != history.User
		return []history.Cause{cause}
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
func (t *track) cause(link int) history.Cause {
	if s := t.links[link].step; s != nil {
		return t.causeOfStep(link, s)
	}
	before, gap := &t.cells[link], span{t.cells[link].to, t.cells[link+1].from}
	for i := link; i > 0 && t.cells[i].exact == nil && t.links[i-1].step == nil; i-- {
		gap.from = t.cells[i-1].to
	}
	told := before.sighting != nil && before.sighting.Then != nil
	if told && !before.sighting.Then.Guessed {
		return *before.sighting.Then
	}
	date, dated := t.dateOf(link, gap)
	if dated {
		return t.causeAt(link, date)
	} else if blind := t.blindBetween(t.path, gap.from, gap.to); blind != nil {
		return t.blame(blind, link, gap)
	} else if told && t.commandAt(before.to) == nil { // the transcript has lost the command that the floor saw
		return *before.sighting.Then
	}
	return t.outside(link, gap)
}

func (t *track) causeOfStep(link int, s *step) history.Cause {
	c := t.commandOf[s.act]
	if !s.timed && (c == nil || !c.turnedDown()) {
		return *s.cause
	}
	if c.effects.ReadOnly() {
		return history.Cause{By: history.Outside, Session: c.Session, Prompt: c.Prompt, Time: c.End}
	} else if cause := t.blame(c, link, c.running()); cause.Contested {
		return cause
	}
	return *s.cause
}

// causeAt is what most likely made a change whose date is known.
func (t *track) causeAt(link int, date int64) history.Cause {
	outside, suspect := t.outside(link, span{date, date}), t.suspectAt(date)
	if suspect == nil || outside.Tool == history.Git {
		suspect = t.jobBefore(outside.Session, date)
	} else if cause := t.blame(suspect, link, suspect.running()); !cause.Contested || suspect.Until.IsZero() {
		return cause
	}
	// While a server runs for hours, most changes are a person's.
	if suspect != nil && outside.Tool == "" && outside.Session == suspect.Session {
		outside.Contested, outside.Command = true, suspect.Command
	}
	return outside
}

// outside is the cause of a change within some span that no act made.
func (t *track) outside(link int, within span) history.Cause {
	after, from, to := &t.cells[link+1], within.from, within.to
	cause := history.Cause{By: history.Outside, Time: time.Unix(0, to), Guessed: from != to}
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
		cause.Tool, cause.Guessed = history.Rewind, true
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
