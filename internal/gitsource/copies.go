package gitsource

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
)

// maxOrphans is how many are listed, the newest first.
const maxOrphans = 1_000

// copies has, for each blob at each path, the best thing that keeps it.
type copies struct {
	kept map[place]kept
	// keepers are those of the commits that no branch leads to.
	keepers map[string]history.Keeper
	stored  survey
	// orphaned are the surveyed blobs that no commit has.
	orphaned map[string]bool
}

type place struct{ path, blob string }

type kept struct {
	entry  git.Entry
	keeper history.Keeper
	commit string
	// at is zero for the index, and until the end for a commit that is known only as a parent.
	at time.Time
}

// beats reports whether a keeper is safer than another, or else whether its commit is as old.
// Commits are read newest first, so of two from the same second, the later one read wins.
func (k kept) beats(other kept) bool {
	if k.keeper != other.keeper {
		safest := []history.Keeper{history.Branch, history.Stash, history.Index, history.Nobody}
		return slices.Index(safest, k.keeper) < slices.Index(safest, other.keeper)
	}
	return other.at.IsZero() || !k.at.IsZero() && !k.at.After(other.at)
}

func (c *copies) add(name string, k kept) {
	at := place{name, k.entry.ID}
	rival, contested := c.kept[at]
	if k.entry.Blob() && (!contested || k.beats(rival)) {
		c.kept[at] = k
	}
}

// sides are what an edit's parent and its commit keep.
func (c *copies) sides(edit git.Edit) [2]kept {
	commit, parent := edit.Commit.ID, firstParent(edit.Commit)
	return [2]kept{
		{entry: edit.Old, keeper: cmp.Or(c.keepers[parent], history.Branch), commit: parent},
		{entry: edit.New, keeper: cmp.Or(c.keepers[commit], history.Branch), commit: commit, at: edit.Commit.At},
	}
}

func (c *copies) addEdit(edit git.Edit) {
	for _, side := range c.sides(edit) {
		c.add(edit.Path, side)
	}
}

// confirm is like addEdit, but only finds better keepers for the copies that are known.
func (c *copies) confirm(edit git.Edit) {
	for _, side := range c.sides(edit) {
		if _, known := c.kept[place{edit.Path, side.entry.ID}]; known {
			c.add(edit.Path, side)
		}
	}
}

// paths lists the path of each copy.
func (c *copies) paths() (names []string) {
	for place := range c.kept {
		names = append(names, place.path)
	}
	return names
}

// byPath gives each path's copies, oldest first, and then a staged one.
func (c *copies) byPath(checkout *checkout) map[string][]history.Copy {
	order := func(k kept) int64 {
		if k.commit == "" {
			return 1 << 62
		}
		return k.at.Unix()
	}
	versions := map[string][]kept{}
	for place, k := range c.kept {
		versions[place.path] = append(versions[place.path], k)
	}
	byPath := make(map[string][]history.Copy, len(versions))
	for name, list := range versions {
		slices.SortFunc(list, func(a, b kept) int {
			return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a.entry.ID, b.entry.ID))
		})
		for _, k := range list {
			file := checkout.file(name, k.entry)
			byPath[name] = append(byPath[name], history.Copy{File: file, Keeper: k.keeper, Commit: k.commit, At: k.at})
		}
	}
	return byPath
}

// orphans gives the blobs' own bytes, since how they were converted depends on a path.
func (c *copies) orphans(reader *git.Reader) (orphans []history.Copy) {
	written := c.stored.written
	ids := slices.SortedFunc(maps.Keys(c.orphaned), func(a, b string) int {
		return cmp.Or(written[b].Compare(written[a]), cmp.Compare(a, b))
	})
	for _, id := range ids[:min(len(ids), maxOrphans)] {
		file := reader.File("", git.Entry{Mode: git.ModeFile, ID: id}, git.Verbatim)
		file.KnownMode = 0
		orphans = append(orphans, history.Copy{File: file, Keeper: history.Nobody, At: written[id]})
	}
	return orphans
}
