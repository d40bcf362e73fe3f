package replay

import (
	"slices"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/shell"
)

// No system says which program wrote a file. For a script, all that is known is that the
// file changed while it ran, and a person may have saved it just then. This file tells the two apart.

// instant is how near to a command's start or end a change has to be, to be taken for the command's
// by its time alone. Programs mostly write as they begin or finish, and a person saves at any time.
const instant = int64(time.Second)

// dateOf is when the content that follows a link was written, by the floor or the disk, if that lies within a span.
func (t *track) dateOf(link int, within span) (date int64, ok bool) {
	after := t.cells[link+1].best()
	fits := func(date int64) bool { return within.from < date && date <= within.to }
	if after.same(t.present) && fits(t.modified) {
		return t.modified, true
	}
	for i := link + 1; i < len(t.cells) && t.cells[i].best().same(after); i++ {
		if modified := t.cells[i].modified; modified != nil {
			if within.to == t.cells[i].from { // a clue, such as its birth, may have started the cell before it was written
				within.to = t.cells[i].to
			}
			at := modified()
			return at.UnixNano(), !at.IsZero() && fits(at.UnixNano())
		}
	}
	return 0, false
}

// running is the time in which a command could be writing.
func (c *command) running() span {
	return span{c.Time.UnixNano() - clockLag, max(c.End.UnixNano()+int64(time.Millisecond), c.until())}
}

func (c *command) until() int64 {
	if c.Until.IsZero() {
		return dawn
	}
	return c.Until.UnixNano()
}

// blame puts the change over a link down to a command that was running at some time within a span.
func (t *track) blame(c *command, link int, within span) history.Cause {
	cause := c.Cause
	cause.Guessed, cause.Contested = true, c.By != history.User && !t.speaksFor(c, link, within)
	return cause
}

// speaksFor reports whether there is more to tie a change to a command than that it ran meanwhile.
func (t *track) speaksFor(c *command, link int, within span) bool {
	before, after := t.cells[link].best(), t.cells[link+1].best()
	made, deleted := before == nil || !before.HasContent(), after != nil && !after.HasContent()
	switch {
	case c.turnedDown():
		return false
	case c.writes(t.path):
		return true
	case c.effects.Complete:
		return false
	case (made || deleted) && slices.Contains(c.effects.Mentions, shell.Exactly(t.path)):
		return true // a file that was there all along may only have been read, as by `pytest a_test.py`
	case deleted && c.Until.IsZero():
		return true // it has no date, and putting it back overwrites nothing
	case within.to-within.from <= 2*instant && c.Until.IsZero():
		return true
	}
	date, dated := t.dateOf(link, within)
	return dated && c.nearAnEnd(date)
}

// turnedDown reports whether a command failed with no exit code. The user then refused it or broke it off, which look the same.
func (c *command) turnedDown() bool { return c.exited != nil && c.Diff == nil && !c.exited() }

// writes reports whether the command's text says that it changes a path.
func (c *command) writes(name string) bool {
	return slices.ContainsFunc(c.effects.Changes, func(change shell.Change) bool { return !change.Guess && change.Covers(name) })
}

func (c *command) nearAnEnd(date int64) bool {
	ran, ended := c.running(), c.Until.IsZero() || c.Finished
	return date-ran.from <= instant || ended && ran.to-date <= instant
}

// suspectAt is the command that was running at a file's date and could have changed it unseen, or nil.
func (t *track) suspectAt(date int64) (suspect *command) {
	if c := t.commandAt(date); c != nil && c.opaque() && !t.watches(c, t.path) {
		return c
	}
	for _, c := range t.background {
		if ran := c.running(); c.By == history.User || date <= ran.from || ran.to < date {
			continue
		} else if c.writes(t.path) {
			return c
		} else if c.opaque() {
			suspect = c
		}
	}
	return suspect
}

// jobBefore is the last command of a session that started a job which may have written the file at some date, or nil.
func (t *track) jobBefore(session string, date int64) *command {
	for _, c := range slices.Backward(t.detached) {
		if c.Session == session && c.Time.UnixNano() < date && (c.opaque() || c.writes(t.path)) {
			return c
		}
	}
	return nil
}

// broughtBy is the command that was running when a file came with an older date, as by a rename, or nil.
// The floor must show that it was not there at the first of two times.
func (t *track) broughtBy(from, to time.Time) *command {
	came := t.stat.Changed
	if !t.stat.Modified.Before(from) || !came.After(from) || came.After(to) || t.savedAt(from) != absent {
		return nil
	}
	return t.suspectAt(came.UnixNano())
}

// RunsAfter reports whether a command that Claude started in a session's background may have written after some time.
func (h *History) RunsAfter(session string, at time.Time) bool {
	return slices.ContainsFunc(h.background, func(c *command) bool { return c.Session == session && c.By != history.User && c.Until.After(at) }) ||
		slices.ContainsFunc(h.detached, func(c *command) bool { return c.Session == session })
}
