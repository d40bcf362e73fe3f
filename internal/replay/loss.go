package replay

import (
	"cmp"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// Losses lists the work that was lost at some paths, the latest first.
func (h *History) Losses(paths []string) []history.Loss {
	h.Prepare(paths)
	onBranch := h.onBranches()
	var losses []history.Loss
	for _, name := range paths {
		losses = append(losses, h.track(name).losses(onBranch)...)
	}
	losses = slices.DeleteFunc(losses, func(l history.Loss) bool { return !l.Gone && (h.Holder(l.File) != "" || h.committedAnywhere(l.File)) })
	slices.SortStableFunc(losses, func(a, b history.Loss) int { return b.At.Compare(a.At) })
	// Each working tree of a repository shows the same dropped commits.
	seen := map[string]bool{}
	return slices.DeleteFunc(losses, func(l history.Loss) bool {
		repeated := l.How == history.Dropped && seen[l.ID]
		seen[l.ID] = true
		return repeated
	})
}

// committedAnywhere reports whether a branch has some content at any path that has had it.
func (h *History) committedAnywhere(content history.File) bool {
	return slices.ContainsFunc(h.holders()[content.ID], func(name string) bool { return h.track(name).committed(&value{File: content}) })
}

// onBranches has the ids of the contents that some branch is known to have, at any path.
func (h *History) onBranches() map[string]bool {
	ids := map[string]bool{}
	for _, repo := range h.repos {
		for name, copies := range repo.Copies {
			for _, c := range copies {
				if c.Keeper == history.Branch {
					ids[h.loadCommitted(name, c.File, history.InGit).ID] = true
				}
			}
		}
	}
	return ids
}

func (t *track) losses(onBranch map[string]bool) (losses []history.Loss) {
	if t.present == nil {
		return nil
	}
	later := map[string]bool{} // the contents that it had after the link in hand
	// What prewind took last is no loss in itself. But if it was a recovered one, that stands again.
	undone := map[string]bool{}
	for i := len(t.links) - 1; i >= 0; i-- {
		if after := t.cells[i+1].best(); after != nil && after.ID != "" {
			later[after.ID] = true
		}
		before := t.lastHeld(i)
		if before == nil || !before.HasContent() || later[before.ID] && !undone[before.ID] || onBranch[before.ID] {
			continue
		}
		if seen := t.cells[i].sighting; seen != nil && seen.Then != nil && seen.Then.Tool == history.Restore {
			undone[before.ID] = true
		}
		if loss, ok := t.lossOver(i); ok {
			losses, undone[before.ID] = append(losses, loss), false
		}
	}
	if dropped, ok := t.dropped(); ok && !onBranch[dropped.ID] {
		losses = append(losses, dropped)
	}
	return losses
}

// lastHeld is what a file most likely held just before a link. A command's own diff knows of hand edits that earlier evidence does not.
func (t *track) lastHeld(link int) *value {
	c, s := &t.cells[link], t.links[link].step
	if c.exact == nil && s != nil && s.changed && s.hunks != nil && c.behind != nil && c.behind.whole() && c.behind.HasContent() && s.hunks() != nil {
		return c.behind.value
	}
	return c.best()
}

// lossOver judges what happened over one link to a file that was there before it.
func (t *track) lossOver(link int) (loss history.Loss, ok bool) {
	before, s := t.lastHeld(link), t.links[link].step
	after := t.cells[link+1].best()
	switch {
	case s != nil && (s.moved || s.kind == appendStep || s.kind == substituteStep || s.kind == toolStep && s.cause.Tool != "Write"):
		return loss, false
	case after == nil || before == after && (s == nil || !s.sure) || t.committed(before):
		return loss, false
	}
	loss.By = t.cause(link)
	loss.How = t.howLost(link, loss.By)
	if loss.How == "" || loss.By.Tool == history.Restore || before.whole() && !t.missesLines(before) {
		return loss, false
	}
	loss.At = cmp.Or(loss.By.Time, time.Unix(0, t.cells[link+1].from))
	loss.Newer = t.present.HasContent() && !t.present.same(after) && !t.committedBy(t.present, t.cells[link].to)
	loss.Version, loss.Gone = t.estimate(before, false).Version, !before.whole()
	if loss.Gone {
		loss.Version = t.remains(link)
	}
	loss.Certain = !loss.Gone && t.heldUntil(before, link)
	return loss, true
}

// heldUntil reports whether the file is proven to have held a value right up to the change in some link.
func (t *track) heldUntil(v *value, link int) bool {
	last := &t.cells[link]
	if !last.certain || !last.exact.same(v) {
		return false
	}
	if s := t.links[link].step; s != nil {
		return s.sure || s.changed // else the file may have outlived the step, and gone later
	}
	return t.quiet(t.path, last.to, t.cells[link+1].from)
}

// howLost is empty if a link's change was an ordinary one.
func (t *track) howLost(link int, by history.Cause) history.How {
	before, s := t.lastHeld(link), t.links[link].step
	after := t.cells[link+1].best()
	switch {
	case by.Tool == history.Rewind && (after.HasContent() || t.rewoundTogether(link)):
		return history.Rewound
	case after.Kind == checkpoint.Absent:
		return history.Deleted
	case s != nil && s.byGit || by.Tool == history.Git:
		return history.Reset
	case !before.whole():
		// With nothing to compare, only what replaces a whole file counts.
		if s != nil && s.sure && (s.kind == toolStep || s.kind == setStep || s.kind == transferStep) {
			return history.Overwritten
		}
		return ""
	case s != nil && s.kind == transferStep:
		return history.Overwritten
	}
	for next := link + 1; !after.whole() && next < len(t.cells); next++ {
		after = t.cells[next].best()
	}
	if t.committedBy(after, t.cells[link].to) && (s == nil || s.kind != toolStep) {
		return history.Reset
	}
	old, _ := t.text(before)
	if text, ok := t.text(after); !ok || surviving(old, text) < 0.5 {
		return history.Overwritten
	}
	return ""
}

// rewoundTogether reports whether a file that went, by no act, went along with
// a rewind of some other. Otherwise it was more likely deleted by hand.
func (t *track) rewoundTogether(link int) bool {
	from, to := t.cells[link].to, t.cells[link+1].from
	return slices.ContainsFunc(t.rewinds(), func(s span) bool { return s.from <= to && from <= s.to })
}

// findRewinds lists the times in which some file went back to what a checkpoint has of it.
func (h *History) findRewinds() (spans []span) {
	for _, name := range h.Paths() {
		t := h.track(name)
		for i, l := range t.links {
			before, after := &t.cells[i], &t.cells[i+1]
			if l.step == nil && before.best().whole() && after.best().whole() && after.best().HasContent() && !before.best().same(after.best()) && t.rewound(i) {
				spans = append(spans, span{before.to, after.from})
			}
		}
	}
	return spans
}

// committed reports whether a value is on a branch, at the path.
func (t *track) committed(v *value) bool {
	_, ok := t.onBranch(v)
	return ok
}

func (t *track) onBranch(v *value) (Kept, bool) {
	if v == nil {
		return Kept{}, false
	}
	kept, ok := t.InGit(t.estimate(v, false).Version)
	return kept, ok && kept.Keeper == history.Branch
}

// committedBy reports whether a value was on a branch at some time already. An edit that is committed afterwards is no reset.
func (t *track) committedBy(v *value, at int64) bool {
	kept, ok := t.onBranch(v)
	if !ok {
		return false
	}
	repo := t.repoOf(t.path)
	return kept.At.Add(time.Second).Before(time.Unix(0, at)) || t.loadCommitted(t.path, repo.Committed(repo.headAt(at), t.path), history.InGit).same(v)
}

// missesLines reports whether the present file lacks anything of a value.
func (t *track) missesLines(v *value) bool {
	lost, ok := t.text(v)
	now, _ := t.text(t.present)
	return !ok || surviving(lost, now) < 1
}

// remains is the best that is left of a cell whose content is not known: the version before it, or some of its lines.
func (t *track) remains(at int) history.Version {
	for ; at >= 0; at-- {
		if v := t.cells[at].best(); v.whole() && v.HasContent() && !t.committed(v) && !v.same(t.present) {
			return t.estimate(v, false).Version
		} else if v.whole() {
			break
		} else if fragments := t.fragments(at); len(fragments) > 0 {
			return slices.MaxFunc(fragments, func(a, b history.Version) int { return cmp.Compare(a.Size, b.Size) })
		}
	}
	return history.Version{Path: t.path}
}

// dropped is the newest content that only git's strays have, if no act shows the file with it, and no commit came after it.
func (t *track) dropped() (history.Loss, bool) {
	t.list()
	for _, l := range t.listed {
		if l.git == nil {
			continue
		}
		v := t.spellOut(l)
		stray := v.Git.Keeper == history.Nobody || v.Git.Keeper == history.Index && !t.present.HasContent()
		lost := &value{File: v.File}
		seen := slices.ContainsFunc(t.cells, func(c cell) bool { return c.best().same(lost) })
		if v.Git.Keeper == history.Stash || v.Git.Keeper == history.Index && !stray {
			continue
		} else if !stray || seen || !t.missesLines(lost) {
			break
		}
		newer := t.present.HasContent() && (!t.committed(t.present) || t.modified > v.Time.UnixNano() && t.committedAfter(v.Time))
		return history.Loss{Version: v, How: history.Dropped, By: history.Cause{By: history.Outside, Tool: history.Git}, At: v.Time, Newer: newer}, true
	}
	return history.Loss{}, false
}

func (t *track) committedAfter(at time.Time) bool {
	return slices.ContainsFunc(t.repoOf(t.path).Copies[t.path], func(c history.Copy) bool { return c.Keeper == history.Branch && c.At.After(at) })
}
