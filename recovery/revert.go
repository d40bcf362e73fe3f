package recovery

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/patch"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/term"
)

// known lists what the turn changed. A file of which that is not known in full is refused.
func (t Turn) known(d *draft, differences []history.Difference) []history.Difference {
	return slices.DeleteFunc(differences, func(each history.Difference) bool {
		suspected := slices.ContainsFunc(each.Causes, func(c history.Cause) bool { return c.By != history.Outside })
		switch before, after := each.Before, each.After; {
		case before.Same(after) && suspected && !before.Certain:
			d.refuse(each.Path, "nothing recorded whether it changed in that turn or another")
		case before.Same(after):
		case before.Known && after.Known && !before.Presumed:
			return false
		case !suspected:
		case after.Known:
			d.refuse(each.Path, "what it held before that turn is not known")
		default:
			d.refuse(each.Path, "what it held after that turn is not known")
		}
		return true
	})
}

// Patch is what a turn changed, by any tool.
type Patch struct {
	Files []FilePatch `json:"files"`
	// Problems are the files that it changed, or may have, and that are left out.
	Problems []history.Problem `json:"left_out"`
}

// FilePatch is one file's part of a Patch.
type FilePatch struct {
	history.Difference
	// Text is in the form that `git apply` takes, at the top of the project.
	Text string
}

// Exact reports whether the file is known to have held these two contents, to the byte. That it did so just
// as the turn began and ended is proven only if both estimates are Certain.
func (f FilePatch) Exact() bool {
	return (f.Before.Exact || !f.Before.HasContent()) && (f.After.Exact || !f.After.HasContent())
}

// Diff says what the turn changed, at some absolute paths or at all.
func (t Turn) Diff(paths []string) (changed Patch) {
	d := newDraft(t.past(), spelt(t.past(), paths))
	for _, each := range t.known(d, t.past().Between(t.Start, t.End, d.named...)) {
		if !t.past().Owns(each.Path) {
			if replay.MadeIn(each, t.Session) {
				d.refuse(each.Path, "it is outside the project's working tree")
			}
			continue
		}
		from, _ := t.past().ForWriting(each.Before.Version) // if it cannot be read, nor can the patch be made
		to, _ := t.past().ForWriting(each.After.Version)
		text, err := patch.Git(history.Change{From: from, To: to}, pathname.Relative(t.past().Project(), each.Path))
		if err != nil {
			d.refuse(each.Path, host.Reason(err))
		} else {
			changed.Files = append(changed.Files, FilePatch{each, text})
		}
	}
	d.refuseUnknown()
	changed.Problems = d.problems
	return changed
}

// OnConflict says what a revert does if later changes stand in its way.
type OnConflict string

// The choices.
const (
	ChangeNothing OnConflict = "nothing"
	LeaveMarkers  OnConflict = "markers" // in the texts that conflict; other files that do are left alone
)

// PlanRevert plans undoing the turn, at some absolute paths or at all, and keeping all that came later.
func (t Turn) PlanRevert(paths []string, choice OnConflict) Plan {
	if err := t.checkFolder(); err != nil {
		return refused(err)
	}
	d := newDraft(t.past(), spelt(t.past(), paths))
	var conflicts []history.Problem
	for _, each := range t.known(d, t.differences(d, t.Start, t.End)) {
		d.undoes[each.Path] = each.Causes
		switch now := t.past().At(each.Path, time.Time{}); {
		case !now.Known:
			d.refuse(each.Path, "what is there now cannot be read")
		case now.Same(each.After):
			d.want(each.Path, each.Before.Version)
		case !now.Same(each.Before):
			if conflict := t.merge(d, each, now); conflict != "" {
				conflicts = append(conflicts, history.Problem{Path: each.Path, Reason: conflict})
			}
		}
	}
	if len(conflicts) > 0 && choice != LeaveMarkers {
		clear(d.wanted)
	}
	d.dropLaterFolders(t.Start)
	d.refuseUnknown()
	plan := d.plan()
	plan.Conflicts = conflicts
	return plan
}

// merge takes a turn's change out of a file that has changed again since. It says what conflicts, if anything does.
func (t Turn) merge(d *draft, change history.Difference, now history.Estimate) (conflict string) {
	switch {
	case !change.Before.HasContent():
		return "that turn made it, and it has changed since"
	case !change.After.HasContent():
		return "that turn deleted it, and it has been made again"
	case !now.HasContent():
		return "it has been deleted or moved since"
	}
	var texts [3]string
	for i, side := range []history.Estimate{change.After, now, change.Before} {
		data, err := side.Read()
		if err != nil || side.Kind != checkpoint.File || bytes.IndexByte(data, 0) >= 0 {
			return "it has changed since, and is not a text that can be merged"
		} else if !side.Exact {
			d.warn(change.Path, "this may not be exact: "+side.Doubt)
		}
		texts[i] = string(data)
	}
	merged, conflicts := patch.Merge(texts[0], texts[1], texts[2], [2]string{"now", fmt.Sprint("before prompt ", t.Prompt)})
	d.wanted[change.Path] = history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(merged))}
	if conflicts > 0 {
		return "later changes touch the same lines, in " + term.Count(conflicts, "place")
	}
	return ""
}
