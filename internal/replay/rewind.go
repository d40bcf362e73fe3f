package replay

import (
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// LastRewind lists what the latest rewind that the evidence suggests did, to the files that still hold
// what it left. It is empty if there is none, or if prewind was told of it and so has its own record.
func (h *History) LastRewind() (changes []history.Difference, at time.Time) {
	type found struct {
		*track
		link int
	}
	var written, deleted []found
	h.Prepare(h.paths())
	for _, name := range h.paths() {
		t := h.track(name)
		link, cause := t.lastChange()
		switch {
		case link < 0 || cause.Tool != history.Rewind || !cause.Guessed:
		case t.present.Kind == checkpoint.Absent:
			deleted = append(deleted, found{t, link})
		default:
			written = append(written, found{t, link})
			at = slices.MaxFunc([]time.Time{at, cause.Time}, time.Time.Compare)
		}
	}
	// A rewind writes all of its files within moments. What it deletes has no date.
	const together = int64(3 * time.Second)
	for _, f := range slices.Concat(written, deleted) {
		from, to := f.cells[f.link].to, f.cause(f.link).Time.UnixNano()
		if len(written) == 0 && f.cells[f.link].sighting != nil && f.cells[f.link].sighting.Source == history.InFloor {
			at = slices.MaxFunc([]time.Time{at, time.Unix(0, from)}, time.Time.Compare)
		}
		if from <= at.UnixNano() && at.UnixNano()-together <= to && !at.IsZero() {
			before := f.estimate(f.cells[f.link].best(), false)
			change := history.Difference{Path: f.path, Before: before, After: f.estimate(f.present, true), Causes: []history.Cause{f.cause(f.link)}}
			changes = append(changes, change)
		}
	}
	return changes, at
}

// lastChange is the link that gave a file its present content, leaving aside restores that were undone, or -1.
func (t *track) lastChange() (link int, cause history.Cause) {
	for link = len(t.links) - 1; link >= 0 && t.present != nil; link-- {
		before, after := t.cells[link].best(), t.cells[link+1].best()
		if !t.changedOver(link, before, after) {
			continue
		} else if cause = t.cause(link); cause.Tool == history.Restore {
			continue
		} else if after.same(t.present) && before.whole() {
			return link, cause
		}
		break
	}
	return -1, history.Cause{}
}
