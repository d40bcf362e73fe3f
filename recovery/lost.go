package recovery

import (
	"os"
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/workplace"
)

// Losses is the work that a project once had, and that neither its working tree nor a branch has now.
type Losses struct {
	// Files are the latest first. A file that was lost twice is there twice.
	Files []history.Loss
	// Orphans are contents that git has without a name, as after `git add` and a reset.
	Orphans []history.Version
	// Removals are the commands that may have removed files of which there is no record, the latest first.
	Removals []history.Note
	// Ready is how many of the Files PlanRecover would put back, given the same paths.
	Ready int
	// Replaced are the paths among those at which it would replace a file that is not committed.
	Replaced []string
	// GitFailed is set if git could not be asked. It may then have what is marked Gone.
	GitFailed bool
	// Unknown are the paths that were asked about, and are not there, although no loss of them is known.
	Unknown []history.Problem
	// Warnings name evidence that could not be had.
	Warnings []string
}

// Lost lists the losses at or under some absolute paths. With none it lists all, less
// those of temporary files and of what tools can make again.
func Lost(past *claudecode.Past, paths []string) Losses {
	losses := lost(claudeInternals.Gathered(past), paths)
	if past != nil {
		losses.Warnings = append(losses.Warnings, past.Warnings...)
	}
	return losses
}

func lost(past *gathered.Past, paths []string) (losses Losses) {
	if err := checkHere(past); err != nil {
		return Losses{Warnings: []string{"what is lost cannot be told: " + err.Error()}}
	}
	paths = spelt(past, paths)
	matters := func(name string) bool { return len(paths) > 0 || isWork(past, name) }
	losses.Files = past.Losses(slices.DeleteFunc(past.Under(paths...), func(name string) bool { return !matters(name) }))
	d, met := newDraft(past, paths), map[string]bool{}
	for i := range losses.Files {
		loss := &losses.Files[i]
		uncommitted := isUncommitted(past, loss.Path)
		loss.Newer = loss.Newer || uncommitted && (mayBeRewritten(*loss) || cameBackSince(past, *loss))
		losses.GitFailed = losses.GitFailed || gitFailed(past, loss.Path)
		if !met[loss.Path] && d.obstacle(*loss) == "" {
			losses.Ready++
			if uncommitted {
				losses.Replaced = append(losses.Replaced, loss.Path)
			}
		}
		met[loss.Path] = true
	}
	d.refuseUnknown()
	for _, name := range paths {
		if fate := fateOf(past, name); fate != "" && !met[name] {
			d.refuse(name, fate)
		}
	}
	losses.Unknown = d.problems
	noted := map[string]bool{}
	for _, note := range slices.Backward(past.Notes()) {
		asked := len(paths) == 0 || slices.ContainsFunc(paths, func(name string) bool {
			return pathname.Within(name, note.Removed) || pathname.Within(note.Removed, name)
		})
		if note.Removed != "" && asked && !noted[note.Removed] && matters(note.Removed+"/x") {
			losses.Removals, noted[note.Removed] = append(losses.Removals, note), true
		}
	}
	if len(paths) == 0 {
		losses.Orphans = past.Orphans()
	}
	return losses
}

// fateOf says where the last content of a file that is gone is now, if that is safe. It is empty for any other.
func fateOf(past *gathered.Past, name string) string {
	versions := past.Versions(name)
	if now, err := past.Present(name); err != nil || now.HasContent() || len(versions) == 0 {
		return ""
	}
	back := "`prewind recover " + versions[0].Name() + "` puts it back"
	if holder := past.Holder(versions[0].File); holder != "" {
		return "it is gone, but " + pathname.Relative(past.Project(), holder) + " holds the same: " + back
	}
	return "it was moved, or git has it: " + back
}

// mayBeRewritten reports whether what overwrote a file may be work in its own right, such as a
// rewrite by hand or a generator's new output.
func mayBeRewritten(loss history.Loss) bool {
	isUnrecorded := loss.By.Guessed || loss.By.By == history.Outside
	return loss.How == history.Overwritten && isUnrecorded
}

// cameBackSince reports whether what a file holds was itself taken away after a loss, and
// then put back. The older loss must not replace it unasked, or a second recover would undo the first.
func cameBackSince(past *gathered.Past, loss history.Loss) bool {
	since := slices.DeleteFunc(past.Causes(loss.Path, loss.At, time.Time{}), func(c history.Cause) bool { return !c.Time.After(loss.At) })
	if len(since) > 0 {
		return slices.ContainsFunc(since, func(c history.Cause) bool { return c.Tool != history.Restore })
	}
	// If nothing saw it go, only its date shows that it came back.
	turn, ok := past.Turn(loss.By.Session, loss.By.Prompt)
	info, err := os.Lstat(host.Native(loss.Path))
	return ok && err == nil && loss.By.By != history.Outside && info.ModTime().After(turn.End)
}

// isUncommitted reports whether a file is there, and holds what no branch has.
func isUncommitted(past *gathered.Past, name string) bool {
	now := past.At(name, time.Time{})
	if !now.HasContent() {
		return false
	}
	kept, ok := past.InGit(now.Version)
	return !ok || kept.Keeper != history.Branch
}

func gitFailed(past *gathered.Past, name string) bool {
	repo := past.Repo(name)
	return repo != nil && repo.Failure != nil
}

// ByCause groups the files that one thing took at one time.
func (l Losses) ByCause() (groups [][]history.Loss) {
	type key struct {
		how history.How
		by  history.Cause
		at  time.Time
	}
	places := map[key]int{}
	for _, loss := range l.Files {
		k := key{loss.How, loss.By, loss.At.Truncate(time.Minute)}
		if k.by.By == history.Outside {
			k.by.Time = time.Time{}
		}
		if _, met := places[k]; !met {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], loss)
	}
	return groups
}

// isWork reports whether a path is one that someone would miss.
func isWork(past *gathered.Past, name string) bool {
	if !pathname.Within(past.Project(), name) {
		return !past.IsPrivate(name) && !workplace.IsTemporary(name)
	}
	repo := past.Repo(name)
	ignored := func() bool { return repo != nil && repo.Failure == nil && repo.Ignored(name) }
	for folder := path.Dir(name); len(folder) > len(past.Project()); folder = path.Dir(folder) {
		if ignore.IsCache(folder) || ignore.LooksLikeOutput(folder, true) && ignored() {
			return false
		}
	}
	return !past.IsPrivate(name) && (!ignore.LooksLikeOutput(name, false) || !ignored())
}
