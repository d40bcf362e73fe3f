package recovery

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
)

// Losses is the work that a project once had, and that neither its working tree nor a branch has now.
type Losses struct {
	// Files are the latest first. A file that was lost twice is there twice.
	Files []history.Loss
	// Orphans are contents that git has without a name, as after `git add` and a reset.
	Orphans []history.Version
	// Removals are the commands that may have removed files of which there is no record, the latest first.
	Removals []history.Note
}

// Lost lists the losses at or under some absolute paths. With none it lists all, less
// those of temporary files and of what tools can make again.
func Lost(past *claudecode.Past, paths []string) (losses Losses) {
	paths = spelt(past, paths)
	matters := func(name string) bool { return len(paths) > 0 || isWork(past, name) }
	losses.Files = past.Losses(slices.DeleteFunc(past.Under(paths...), func(name string) bool { return !matters(name) }))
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

// Command is the one that gets a loss back, or shows what is left of it. It is empty if nothing is.
func Command(loss history.Loss) string {
	switch {
	case loss.ID == "":
		return ""
	case loss.Fragment:
		return "prewind show " + loss.Name()
	}
	return "prewind recover " + loss.Name()
}

// isWork reports whether a path is one that someone would miss.
func isWork(past *claudecode.Past, name string) bool {
	if !pathname.Within(past.Project(), name) {
		return !past.IsPrivate(name) && !gitfloor.IsTemporary(name)
	}
	repo := past.Repo(name)
	ignored := func() bool { return repo != nil && repo.Failure == nil && repo.Ignored(name) }
	for folder := path.Dir(name); len(folder) > len(past.Project()); folder = path.Dir(folder) {
		if scan.IsCache(folder) || scan.LooksLikeOutput(folder, true) && ignored() {
			return false
		}
	}
	return !past.IsPrivate(name) && (!scan.LooksLikeOutput(name, false) || !ignored())
}

// Wish says what to recover. The zero value is the last loss of each of the project's files, unless that would replace newer work.
type Wish struct {
	// Paths are absolute. The last loss of each file at or under them is recovered.
	Paths []string
	// Versions are recovered each to its own path.
	Versions []history.Version
	// To is an absolute folder to write under instead, in which nothing is replaced.
	To string
}

// PlanRecover plans putting lost work back.
func PlanRecover(past *claudecode.Past, wish Wish) Plan {
	d := newDraft(past, spelt(past, wish.Paths))
	if len(wish.Paths) > 0 || len(wish.Versions) == 0 {
		d.recoverLosses(wish.To)
	}
	for _, v := range wish.Versions {
		d.named = append(d.named, v.Path)
		d.recover(v, wish.To)
	}
	if wish.To != "" {
		d.named = []string{host.Spelt(wish.To)}
	}
	return d.plan()
}

func (d *draft) recoverLosses(to string) {
	losses, taken := Lost(d.Past, d.named), map[string]bool{}
	for _, loss := range losses.Files {
		if taken[loss.Path] {
			continue
		}
		taken[loss.Path] = true
		switch inPlace := to == ""; {
		case loss.Gone && (inPlace || loss.ID == ""):
			d.refuse(loss.Path, "no source has all that it last held"+partOf(loss))
		case inPlace && !d.Owns(loss.Path) && !d.names(loss.Path):
			d.refuse(loss.Path, "it is outside the project's working tree: name it to put it back")
		case inPlace && loss.Newer && !slices.Contains(d.named, loss.Path):
			d.refuse(loss.Path, "it has been worked on since: name it to replace that, or use --to FOLDER")
		default:
			if loss.Newer && inPlace {
				d.warn(loss.Path, "it has been worked on since, and this replaces that")
			}
			d.undoes[loss.Path] = []history.Cause{loss.By}
			d.recover(loss.Version, to)
		}
	}
	for _, name := range d.named {
		if !slices.ContainsFunc(losses.Files, func(l history.Loss) bool { return pathname.Within(name, l.Path) }) {
			d.recoverUnlisted(name, to)
		}
	}
}

func partOf(loss history.Loss) string {
	if loss.ID == "" {
		return ""
	}
	return "; `prewind show " + loss.Name() + "` prints what is left"
}

// recoverUnlisted is for a named path with no loss. A file that is gone may still be on a branch, or have moved.
func (d *draft) recoverUnlisted(name, to string) {
	found := false
	for _, each := range d.Under(name) {
		versions := slices.DeleteFunc(d.Versions(each), func(v history.Version) bool { return v.Fragment })
		if now, err := d.Present(each); err == nil && !now.HasContent() && len(versions) > 0 && (each == name || !host.Exists(name)) {
			d.recover(versions[0], to)
			found = true
		}
	}
	if !found && host.Exists(name) {
		d.refuse(name, "no loss of it is known: `prewind log` lists its versions, and `prewind recover VERSION` puts one back")
	} else if !found {
		d.refuse(name, "nothing is known of it: check its spelling, or search with `prewind log -S TEXT`")
	}
}

// recover writes a version to its own path, or under another folder.
func (d *draft) recover(v history.Version, to string) {
	if to == "" && (v.Fragment || v.IsOrphan()) {
		d.refuse(v.Path, v.Doubt+": use --to FOLDER, or `prewind show "+v.Name()+"`")
		return
	} else if to == "" {
		d.want(v.Path, v)
		return
	}
	name := host.Spelt(path.Join(to, strings.TrimPrefix(v.Path, d.Project()+"/")))
	if _, taken := d.wanted[name]; taken || v.IsOrphan() {
		name = path.Join(path.Dir(name), v.Name()+"-"+path.Base(name))
	}
	switch now, err := d.Present(name); {
	case err == nil && now.SameContent(v.File):
	case err != nil || now.Kind != checkpoint.Absent || host.Exists(name):
		d.refuse(name, "something else is there already: choose an empty folder")
	default:
		d.want(name, v)
	}
}
