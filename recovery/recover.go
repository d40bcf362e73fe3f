package recovery

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// Wish says what to recover. The zero value is the last loss of each of the project's files,
// unless that would replace newer work.
type Wish struct {
	// Paths are absolute. The last loss of each file at or under them is recovered.
	Paths []string
	// Versions are recovered each to its own path.
	Versions []history.Version
	// To is an absolute folder to write under instead, in which nothing is replaced.
	// It gets a file's earlier losses too, each with its version's name before its own.
	To string
}

// PlanRecover plans putting lost work back.
func PlanRecover(from *claudecode.Past, wish Wish) Plan {
	past := claudeInternals.Gathered(from)
	if err := checkHere(past); err != nil {
		return refused(err)
	}
	if wish.To != "" {
		wish.To = host.Absolute(wish.To)
	}
	r := recoverer{draft: newDraft(past, spelt(past, wish.Paths)), to: wish.To, placed: map[string]string{}}
	for _, v := range wish.Versions {
		r.recover(v)
	}
	if len(wish.Paths) > 0 || len(wish.Versions) == 0 {
		r.recoverLosses()
	}
	if wish.To != "" {
		r.named = []string{host.Spelt(wish.To)}
		return r.plan()
	}
	// A version's name does not say where it leads, so it spares none of the warnings that a path does.
	for _, v := range wish.Versions {
		if !r.Owns(v.Path) && !r.names(v.Path) {
			r.warn(v.Path, r.outside(v.Path))
		}
		r.named = append(r.named, v.Path)
	}
	return r.plan()
}

// recoverer is a draft that puts versions back.
type recoverer struct {
	*draft
	to     string
	placed map[string]string // the id of the content that each path gets, or already has
}

func (r recoverer) recoverLosses() {
	losses, met := lost(r.Past, r.named), map[string]bool{}
	for _, loss := range losses.Files {
		_, chosen := r.placed[loss.Path]
		switch obstacle := r.obstacle(loss); {
		case r.to != "" && loss.ID != "":
			r.recover(loss.Version)
		case met[loss.Path] || chosen:
		case obstacle != "":
			r.refuse(loss.Path, obstacle)
		default:
			r.undoes[loss.Path] = []history.Cause{loss.By}
			r.recover(loss.Version)
		}
		met[loss.Path] = true
	}
	for _, name := range r.named {
		if !slices.ContainsFunc(losses.Files, func(l history.Loss) bool { return pathname.Within(name, l.Path) }) {
			r.recoverUnlisted(name)
		}
	}
}

// obstacle says why a loss does not go back to its own path, if it does not.
func (d *draft) obstacle(loss history.Loss) string {
	switch {
	case loss.Gone && gitFailed(d.Past, loss.Path):
		return "git could not be asked, and nothing else has all that it last held" + partOf(loss)
	case loss.Gone:
		return "no whole copy was found of what it last held" + partOf(loss)
	case !d.Owns(loss.Path) && !d.names(loss.Path):
		return "it is outside the project. To put it back all the same: prewind recover " + loss.Name()
	case loss.Newer && !slices.Contains(d.named, loss.Path):
		return "it has been worked on since. To replace that all the same: prewind recover " + loss.Name()
	}
	return ""
}

func partOf(loss history.Loss) string {
	if loss.ID == "" {
		return ""
	}
	return "; `prewind show " + loss.Name() + "` prints what is left"
}

// recoverUnlisted is for a named path with no loss. A file that is gone may still be on a branch, or have moved.
func (r recoverer) recoverUnlisted(name string) {
	found := false
	for _, each := range r.Under(name) {
		if now, err := r.Present(each); err != nil || now.HasContent() || each != name && host.Exists(name) {
			continue
		}
		versions := slices.DeleteFunc(r.Versions(each), func(v history.Version) bool { return v.Fragment })
		if len(versions) > 0 && (r.to != "" || r.Owns(each) || r.names(each)) {
			r.recover(versions[0])
			found = true
		}
	}
	switch {
	case found:
	case host.Exists(name):
		r.refuse(name, "no loss of it is known: `prewind log` lists its versions, and `prewind recover VERSION` puts one back")
	default:
		r.refuse(name, r.noTrace(name))
	}
}

// recover writes a version to its own path, or under another folder.
func (r recoverer) recover(v history.Version) {
	switch other, taken := r.placed[v.Path]; {
	case r.to != "":
		r.copyOut(v)
	case v.Fragment || v.Orphan:
		r.refuse(v.Path, v.Doubt+": use --to FOLDER, or `prewind show "+v.Name()+"`")
	case !taken:
		r.placed[v.Path] = v.ID
		r.want(v.Path, v)
		if isUncommitted(r.Past, v.Path) {
			r.warn(v.Path, "what it holds now is not committed, and this replaces that: `prewind undo` brings it back")
		}
	case other != v.ID:
		r.refuse(v.Path, "it can hold only the first version that was named, and not "+v.Name()+": use --to FOLDER")
	}
}

// copyOut writes a version under another folder. One from outside the project keeps its whole path there.
func (r recoverer) copyOut(v history.Version) {
	rest, inside := strings.CutPrefix(v.Path, r.Project()+"/")
	if !inside {
		rest = strings.ReplaceAll(rest, ":", "") // a drive's letter
	}
	name := host.Spelt(path.Join(r.to, rest))
	if cmp.Or(r.placed[name], v.ID) != v.ID || v.Orphan {
		name = path.Join(path.Dir(name), v.Name()+"-"+path.Base(name))
	}
	if r.placed[name] == v.ID {
		return
	}
	r.placed[name] = v.ID
	switch now, err := r.Present(name); {
	case err == nil && now.SameContent(v.File):
	case err != nil || now.Kind != checkpoint.Absent || host.Exists(name):
		r.refuse(name, "something else is there already: choose an empty folder")
	default:
		r.want(name, v)
	}
}
