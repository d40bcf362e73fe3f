package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/oid"
)

// Version is one content that a path has had, or may have.
type Version struct {
	Path string
	File
	// Exact promises that the path once held exactly these bytes. If it is not set, Doubt says why.
	Exact bool
	Doubt string
	// Fragment is set if the bytes are only some of the file's lines.
	Fragment bool
	// Time is when the path last came to hold it, or was first seen to.
	Time time.Time
	// From is the safest source that has the bytes.
	From Source
	// Cause is what made it, if that is known.
	Cause Cause
	// Git is set if a repository has it at this path.
	Git *Copy

	detail func() File
}

const (
	pathKeyLength = 4
	nameLength    = 12
)

// Name is short, and stays the same from run to run. Its start comes from the path, and the rest from the bytes.
func (v Version) Name() string {
	if v.ID == "" {
		return ""
	}
	return pathKey(v.Path) + v.ID[:nameLength-pathKeyLength]
}

func pathKey(name string) string { return oid.Blob([]byte(name))[:pathKeyLength] }

// CouldName reports whether a text has the form of a version's name, or of most of one.
func CouldName(text string) bool {
	return 8 <= len(text) && len(text) <= nameLength && strings.Trim(text, "0123456789abcdef") == ""
}

// MayHave reports whether a path could have a version with some name.
func MayHave(path, name string) bool { return strings.HasPrefix(name, pathKey(path)) }

// Named lists the versions whose names start with some text.
func (h *History) Named(start string) (found []Version) {
	h = h.made()
	look := func(paths []string) {
		for _, name := range paths {
			if MayHave(name, start) {
				found = append(found, h.Versions(name)...)
			}
		}
		found = slices.DeleteFunc(found, func(v Version) bool { return !strings.HasPrefix(v.Name(), start) })
	}
	// Most are at a path that some act names, which spares reading what commands printed.
	if look(slices.Collect(maps.Keys(h.events))); len(found) == 0 {
		look(h.Paths())
	}
	if slices.ContainsFunc(h.repos, func(r *repository) bool { return MayHave(orphanPath(r.Dir), start) }) {
		found = append(found, h.Orphans()...)
		look(nil)
	}
	return found
}

// Detached is the version without the way to its bytes, which keeps its whole history in memory.
func (v Version) Detached() Version {
	v.Source, v.detail = nil, nil
	if v.Git != nil {
		v.Git = &Copy{Keeper: v.Git.Keeper, Commit: v.Git.Commit, At: v.Git.At}
	}
	return v
}

// ForWriting gives a version's file with its size, and as much of its mode as any evidence has.
func (h *History) ForWriting(v Version) (File, error) {
	h = h.made()
	if !v.HasContent() {
		return v.File, nil
	}
	file, known := v.File, v.File
	if v.detail != nil {
		known = v.detail()
	} else if now, _ := h.Present(v.Path); now.Kind != v.Kind && v.KnownMode != WholeMode {
		// With no file to take it from, the mode is the last one that was seen.
		for _, other := range h.track(v.Path).versions() {
			if other.detail != nil && other.Kind == v.Kind && known.KnownMode != WholeMode {
				known = other.detail()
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
	Copy
	Repo string
}

// InGit finds a version in git, at its own path.
func (h *History) InGit(v Version) (Kept, bool) {
	h = h.made()
	repo := h.repoOf(v.Path)
	if repo == nil || repo.Failure != nil || v.ID == "" {
		return Kept{}, false
	} else if v.Git != nil {
		return Kept{*v.Git, repo.Dir}, true
	}
	// Copies lacks only what has stayed the same throughout.
	file := h.loadCommitted(v.Path, repo.Committed(0, v.Path), InGit).File
	return Kept{Copy{File: file, Keeper: Branch, Commit: repo.Heads[0].Commit}, repo.Dir}, file.SameContent(v.File)
}

func (t *track) version(v *value) Version {
	return Version{Path: t.path, File: v.File, Doubt: v.doubt, From: v.source, detail: v.detail}
}

const doubtUnconfirmed = "it is rebuilt from recorded edits, and an unrecorded change may have come between"

// safety orders the sources by how likely each is to keep its bytes.
var safety = []Source{InTranscript, OnDisk, InBackup, InFloor, InGit}

// listed is a Version as a track keeps it, in a quarter of the room.
type listed struct {
	// safest is the value with the safest source.
	safest *value
	detail func() File
	doubt  string // empty if it is exact
	at     time.Time
	cause  *Cause // nil if it is not known
	git    *Copy
}

func (t *track) spellOut(l listed) Version {
	v := Version{Path: t.path, File: l.safest.File, Exact: l.doubt == "", Doubt: l.doubt, Time: l.at, From: l.safest.source, Git: l.git, detail: l.detail}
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
func (t *track) versions() []Version {
	t.list()
	all := slices.Grow([]Version(nil), len(t.listed))
	for _, l := range t.listed {
		all = append(all, t.spellOut(l))
	}
	return all
}

// listedAs finds a content among the versions.
func (t *track) listedAs(file File) (Version, bool) {
	t.list()
	if at, ok := t.places[file.ID]; ok && t.listed[at].safest.Kind == file.Kind {
		return t.spellOut(t.listed[at]), true
	}
	return Version{}, false
}

func (t *track) listVersions() []listed {
	var all []listed
	places := map[string]int{}
	// add keeps the time and cause that come first, and the best of the rest.
	add := func(v *value, exact bool, at time.Time, cause *Cause) *listed {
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
		var cause *Cause
		if best != nil && best.ID != "" {
			if place, met := places[best.ID]; !met {
				at, cause = t.origin(i)
			} else if first := &all[place]; first.cause != nil && first.cause.Tool == Restore { // which only put it back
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
			if version := add(t.loadCommitted(t.path, kept.File, InGit), true, kept.At, nil); version != nil {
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
func (t *track) origin(at int) (time.Time, *Cause) {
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
func (h *History) Versions(name string) []Version {
	h = h.made()
	t := h.track(name)
	all, added := t.versions(), map[string]bool{}
	for i := range t.cells {
		for _, fragment := range t.fragments(i) {
			if _, listed := t.places[fragment.ID]; !listed && !added[fragment.ID] {
				all, added[fragment.ID] = append(all, fragment), true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Version) int { return b.Time.Compare(a.Time) })
	return all
}

// Orphans are the blobs that git has without a name, as after `git add` and a reset, and that no path is known to have had.
func (h *History) Orphans() (orphans []Version) {
	h = h.made()
	for _, repo := range h.repos {
		for i, orphan := range repo.Orphans {
			v := h.load(File{Kind: checkpoint.File, Content: orphan.Content}, InGit)
			if v.ID != "" && len(h.holders()[v.ID]) == 0 {
				orphans = append(orphans, Version{Path: orphanPath(repo.Dir), File: v.File, Time: orphan.At, From: InGit, Git: &repo.Orphans[i],
					Doubt: "git has these bytes, but not their file's name"})
			}
		}
	}
	return orphans
}

const noName = "/(no name)"

// orphanPath stands for the path of a repository's Orphans.
func orphanPath(repo string) string { return repo + noName }

// IsOrphan reports whether the version is one of Orphans, and so has no real path.
func (v Version) IsOrphan() bool { return strings.HasSuffix(v.Path, noName) }
