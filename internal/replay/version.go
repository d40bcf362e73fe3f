package replay

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/oid"
)

// Named lists the versions whose names start with some text.
func (h *History) Named(start string) (found []history.Version) {
	look := func(paths []string) {
		for _, name := range paths {
			if oid.FitsPath(start, name) {
				found = append(found, h.Versions(name)...)
			}
		}
		found = slices.DeleteFunc(found, func(v history.Version) bool { return !strings.HasPrefix(v.Name(), start) })
	}
	// Most are at a path that some act names, which spares reading what commands printed.
	if look(slices.Collect(maps.Keys(h.events))); len(found) == 0 {
		look(h.Paths())
	}
	if slices.ContainsFunc(h.repos, func(r *repository) bool { return oid.FitsPath(start, orphanPath(r.Dir)) }) {
		found = append(found, h.Orphans()...)
		look(nil)
	}
	return found
}

// ForWriting gives a version's file with its size, and as much of its mode as any evidence has.
func (h *History) ForWriting(v history.Version) (history.File, error) {
	if !v.HasContent() {
		return v.File, nil
	}
	file, known := v.File, v.File
	if v.Detail != nil {
		known = v.Detail()
	} else if now, _ := h.Present(v.Path); now.Kind != v.Kind && v.KnownMode != history.WholeMode {
		// With no file to take it from, the mode is the last one that was seen.
		for _, other := range h.track(v.Path).versions() {
			if other.Detail != nil && other.Kind == v.Kind && known.KnownMode != history.WholeMode {
				known = other.Detail()
			} else if other.KnownMode > known.KnownMode && other.Kind == v.Kind {
				known = other.File
			}
		}
	}
	content, err := v.Measured()
	file.Content, file.Mode, file.KnownMode, file.Owner = content, known.Mode, known.KnownMode, nil
	return file, err
}

// Kept is a copy, and the working tree whose repository has it.
type Kept struct {
	history.Copy
	Repo string
}

// InGit finds a version in git, at its own path.
func (h *History) InGit(v history.Version) (Kept, bool) {
	repo := h.repoOf(v.Path)
	if repo == nil || repo.Failure != nil || v.ID == "" {
		return Kept{}, false
	} else if v.Git != nil {
		return Kept{*v.Git, repo.Dir}, true
	}
	// Copies lacks only what has stayed the same throughout.
	file := h.loadCommitted(v.Path, repo.Committed(0, v.Path), history.InGit).File
	return Kept{history.Copy{File: file, Keeper: history.Branch, Commit: repo.Heads[0].Commit}, repo.Dir}, file.SameContent(v.File)
}

func (t *track) version(v *value) history.Version {
	return history.Version{Path: t.path, File: v.File, Doubt: v.doubt, From: v.source, Detail: v.detail}
}

const doubtUnconfirmed = "it is rebuilt from recorded edits, and an unrecorded change may have come between"

// safety orders the sources by how likely each is to keep its bytes.
var safety = []history.Source{history.InTranscript, history.OnDisk, history.InBackup, history.InFloor, history.InGit}

// listed is a Version as a track keeps it, in a quarter of the room.
type listed struct {
	// safest is the value with the safest source.
	safest *value
	detail func() history.File
	doubt  string // empty if it is exact
	at     time.Time
	cause  *history.Cause // nil if it is not known
	git    *history.Copy
}

func (t *track) spellOut(l listed) history.Version {
	v := history.Version{Path: t.path, File: l.safest.File, Exact: l.doubt == "", Doubt: l.doubt, Time: l.at, From: l.safest.source, Git: l.git, Detail: l.detail}
	if l.cause != nil {
		v.Cause = *l.cause
	}
	return v
}

func (t *track) list() {
	t.listing.Do(func() {
		t.listed = slices.Clone(t.listVersions())
		t.places = make(map[string]int, len(t.listed))
		for i, l := range t.listed {
			t.places[l.safest.ID] = i
		}
	})
}

// versions lists the path's whole contents, newest first.
func (t *track) versions() []history.Version {
	t.list()
	all := slices.Grow([]history.Version(nil), len(t.listed))
	for _, l := range t.listed {
		all = append(all, t.spellOut(l))
	}
	return all
}

// listedAs finds a content among the versions.
func (t *track) listedAs(file history.File) (history.Version, bool) {
	t.list()
	if at, ok := t.places[file.ID]; ok && t.listed[at].safest.Kind == file.Kind {
		return t.spellOut(t.listed[at]), true
	}
	return history.Version{}, false
}

func (t *track) listVersions() []listed {
	var all []listed
	places := map[string]int{}
	// add keeps the time and cause that come first, and the best of the rest.
	add := func(v *value, exact bool, at time.Time, cause *history.Cause) *listed {
		if v == nil || v.ID == "" {
			return nil
		}
		place, met := places[v.ID]
		if !met {
			place, places[v.ID] = len(all), len(all)
			all = append(all, listed{safest: v, doubt: cmp.Or(v.doubt, doubtUnconfirmed), at: at, cause: cause})
		}
		version := &all[place]
		if slices.Index(safety, v.source) > slices.Index(safety, version.safest.source) {
			version.safest = v
		}
		if version.detail == nil {
			version.detail = v.detail
		}
		if exact && v.doubt == "" {
			version.doubt = ""
		}
		return version
	}
	for i := len(t.cells) - 1; i >= 0; i-- {
		c := &t.cells[i]
		best := c.best()
		var at time.Time
		var cause *history.Cause
		if best != nil && best.ID != "" {
			if place, met := places[best.ID]; !met {
				at, cause = t.origin(i)
			} else if first := &all[place]; first.cause != nil && first.cause.Tool == history.Restore { // which only put it back
				first.at, first.cause = t.origin(i)
			}
		}
		add(best, c.exact != nil, at, cause)
		if c.exact == nil && c.behind != nil {
			add(c.behind.value, false, time.Unix(0, c.from), nil)
		}
	}
	for _, v := range slices.Backward(t.vague) {
		add(v.value, true, time.Unix(0, v.at), nil)
	}
	if repo := t.repoOf(t.path); repo != nil {
		for i, kept := range repo.Copies[t.path] {
			if version := add(t.loadCommitted(t.path, kept.File, history.InGit), true, kept.At, nil); version != nil {
				version.git = &repo.Copies[t.path][i]
				if version.at.IsZero() || (version.cause == nil || version.cause.By == "") && kept.Commit != "" {
					version.at = kept.At
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b listed) int { return b.at.Compare(a.at) })
	return all
}

// origin is when and how the file came to hold what a cell has.
func (t *track) origin(at int) (time.Time, *history.Cause) {
	v := t.cells[at].best()
	for at > 0 && t.cells[at-1].best().same(v) {
		at--
	}
	if at == 0 {
		return time.Time{}, nil
	}
	if s := t.links[at-1].step; s != nil && !s.timed {
		return time.Unix(0, t.cells[at].from), s.cause
	}
	cause := new(t.cause(at - 1))
	if t.links[at-1].step == nil && t.cells[at-1].best() == nil && cause.Guessed {
		cause = nil // it may always have held that
	}
	if t.links[at-1].step == nil && v.same(t.present) && t.modified != dawn && t.modified < t.cells[at].from {
		return time.Unix(0, t.modified), cause
	}
	return time.Unix(0, t.cells[at].from), cause
}

// Versions lists every known content of a path, newest first. Where only some lines of one are known, those are listed.
func (h *History) Versions(name string) []history.Version {
	t := h.track(name)
	all, added := t.versions(), map[string]bool{}
	for i := range t.cells {
		for _, fragment := range t.fragments(i) {
			if _, listed := t.places[fragment.ID]; !listed && !added[fragment.ID] {
				all, added[fragment.ID] = append(all, fragment), true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b history.Version) int { return b.Time.Compare(a.Time) })
	return all
}

// Orphans are the blobs that git has without a name, as after `git add` and a reset, and that no path is known to have had.
func (h *History) Orphans() (orphans []history.Version) {
	for _, repo := range h.repos {
		for i, orphan := range repo.Orphans {
			v := h.load(history.File{Kind: checkpoint.File, Content: orphan.Content}, history.InGit)
			if v.ID != "" && len(h.holders()[v.ID]) == 0 {
				orphans = append(orphans, history.Version{Path: orphanPath(repo.Dir), File: v.File, Time: orphan.At, From: history.InGit, Git: &repo.Orphans[i], Orphan: true,
					Doubt: "git has these bytes, but not their file's name"})
			}
		}
	}
	return orphans
}

// orphanPath stands for the path of a repository's Orphans.
func orphanPath(repo string) string { return repo + "/(no name)" }
