package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/scan"
)

// candidate is a file that a scan found.
type candidate struct {
	path string
	scan.File
	rank rank
	// top is its outermost folder that holds nothing tracked, or else its own path.
	top string

	saved file
	// leftOut is set if it was not saved.
	leftOut *outside
	// fresh is set if it was read, and what was read is worth remembering.
	fresh bool
}

// rank orders files by how likely they are to be someone's only copy. At a limit, the last ones are left out.
type rank uint8

const (
	askedFor rank = iota
	smallTracked
	smallOther
	largeTracked
	largeOther
	// crowded files have very many of their kind beside them, and so were not made by hand.
	crowded
	converted
	spare
)

const (
	largeFile = 1 << 20
	crowd     = 500
)

// fileSaver stores the contents of one state's files.
type fileSaver struct {
	*saving
	memory     *scan.Memory
	candidates []candidate
}

// addFiles saves as many of the files that were found as the limits allow, and records the rest.
func (s *saving) addFiles(ctx context.Context, tree scan.Tree, named map[string]bool, memory *scan.Memory) *fileSaver {
	f := &fileSaver{saving: s, memory: memory, candidates: ranked(tree, named, s.Scope)}
	f.applyLimits()
	parallel.Each(len(f.candidates), func(i int) {
		if c := &f.candidates[i]; c.leftOut == nil && ctx.Err() == nil {
			if err := f.store(c); err != nil {
				c.leftOut = &outside{Reason: host.Reason(err)}
			}
		}
	})
	// Many files that are left out for one reason are recorded as their folder.
	const fold = 20
	type group struct {
		top string
		why outside
	}
	counts := map[group]int{}
	for _, c := range f.candidates {
		if c.leftOut != nil {
			counts[group{c.top, *c.leftOut}]++
		}
	}
	for _, c := range f.candidates {
		if c.leftOut == nil {
			s.Files = append(s.Files, c.saved)
		} else if counts[group{c.top, *c.leftOut}] <= fold {
			s.Outside = append(s.Outside, outside{name(c.path), c.leftOut.Reason, c.leftOut.Kind, stampOf(c.Stat)})
		}
	}
	for g, count := range counts {
		if count > fold && g.why.Reason != "" {
			g.why.Reason = fmt.Sprintf("%d files in it, since for each %s", count, g.why.Reason)
		}
		if count > fold {
			s.Outside = append(s.Outside, outside{Path: name(g.top), Reason: g.why.Reason, Kind: g.why.Kind})
		}
	}
	return f
}

// ranked lists the files of a scan, the most precious first.
func ranked(tree scan.Tree, named map[string]bool, scope []name) []candidate {
	type kind struct{ folder, extension string }
	kindOf := func(c candidate) kind {
		if c.top == c.path {
			return kind{path.Dir(c.path), path.Ext(c.path)}
		}
		return kind{c.top, path.Ext(c.path)}
	}
	candidates, counts, tops := make([]candidate, 0, len(tree.Files)), map[kind]int{}, map[string]string{}
	// What a state leaves out must be recorded inside the part of its scope that has it.
	for _, root := range scope {
		if untrackedTop(tree, string(root), map[string]string{}) != "" {
			tops[string(root)] = string(root)
		}
	}
	for name, found := range tree.Files {
		c := candidate{path: name, File: found, top: cmp.Or(untrackedTop(tree, path.Dir(name), tops), name)}
		candidates = append(candidates, c)
		counts[kindOf(c)]++
	}
	for i, c := range candidates {
		large, r := c.Size >= largeFile, smallOther
		switch {
		case named[c.path]:
			r = askedFor
		case c.Spare:
			r = spare
		case c.Converted:
			r = converted
		case c.Class == scan.Tracked && large:
			r = largeTracked
		case c.Class == scan.Tracked:
			r = smallTracked
		case counts[kindOf(c)] > crowd:
			r = crowded
		case large:
			r = largeOther
		}
		candidates[i].rank = r
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Size, b.Size), cmp.Compare(a.path, b.path))
	})
	return candidates
}

// untrackedTop is the outermost folder, at or above one, that holds nothing tracked and is
// not a whole project. tops has the answers so far.
func untrackedTop(tree scan.Tree, folder string, tops map[string]string) string {
	top, seen := tops[folder]
	if seen {
		return top
	}
	_, untracked := tree.Folders[folder]
	_, isRepo := tree.Repos[folder]
	_, parentKnown := tree.Folders[path.Dir(folder)]
	if untracked && !isRepo && (parentKnown || len(tree.Repos) > 0) {
		top = cmp.Or(untrackedTop(tree, path.Dir(folder), tops), folder)
	}
	tops[folder] = top
	return top
}

// budget is what is left of a limit.
type budget struct {
	bytes int64
	files int
}

func (b *budget) spend(size int64) bool {
	if b.files == 0 || size > b.bytes {
		return false
	}
	b.files, b.bytes = b.files-1, b.bytes-size
	return true
}

func (f *fileSaver) applyLimits() {
	limits := f.limits
	ordinary, spares := budget{limits.StateBytes, limits.StateFiles}, budget{limits.SpareBytes, limits.SpareFiles}
	tooLarge := &outside{Reason: fmt.Sprintf("it is larger than the limit of %d MiB", limits.FileBytes>>20)}
	tooMany := &outside{Reason: fmt.Sprintf("it is past the limit of %d MiB and %d files for one state", limits.StateBytes>>20, limits.StateFiles)}
	for i := range f.candidates {
		switch c := &f.candidates[i]; {
		case !c.Exists: // which costs nothing to record
		case c.rank == spare:
			if c.Size > limits.FileBytes || !spares.spend(c.Size) {
				c.leftOut = &outside{Kind: overBudget}
			}
		case c.Size > limits.FileBytes:
			c.leftOut = tooLarge
		case !ordinary.spend(c.Size):
			c.leftOut = tooMany
		}
	}
}

// overBudget is the kind of a spare file for which there was no room.
const overBudget scan.Kind = "budget"

// recent is how long a file's date is worth its room in a state: an earlier state has nearly every older one.
const recent = time.Hour

// store saves one file. If that changes while it is read, it tries again.
func (f *fileSaver) store(c *candidate) error {
	const tries = 3
	for try := 1; ; try++ {
		if !c.Exists {
			c.saved = file{Path: name(c.path)}
			return nil
		}
		c.saved = describe(c.path, c.Mode, c.Owner)
		if time.Since(time.Unix(0, c.Modified)) < recent {
			c.saved.Modified = c.Modified
		}
		if known := f.memory.Recall(c.path, c.Stat); known.Stored > 0 && f.db.Stored(known.ID) == known.Stored {
			c.saved.Blob = known.ID
			return nil
		}
		settled := c.Settled()
		blob, err := f.write(c.path, c.Stat)
		after, _ := host.StatOf(c.path)
		switch {
		case after == c.Stat || try == tries:
			c.saved.Blob, c.saved.Torn, c.fresh = blob, after != c.Stat, settled && after == c.Stat
			return err
		case after.Size > f.limits.FileBytes || after.IsFolder():
			return errors.New("it changed while it was being saved")
		}
		c.Stat = after
	}
}

// write adds a file's bytes, or a symlink's target, unless the store has them.
func (s *saving) write(path string, stat host.Stat) (id string, err error) {
	if stat.Size >= largeFile { // hashing is several times as fast as compressing
		if id, err := scan.Hash(path, stat, ""); err != nil || s.batch.Has(id) {
			return id, err
		}
	}
	source, size, err := scan.Open(path, stat)
	if err != nil {
		return "", err
	}
	defer source.Close()
	if size >= largeFile {
		return s.batch.Stream("blob", size, source)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(source, data); err != nil {
		return "", err
	}
	return s.batch.Write("blob", data)
}

// remember notes the files that were read, once their objects are in place.
func (f *fileSaver) remember() {
	for _, c := range f.candidates {
		if c.fresh && c.leftOut == nil {
			f.memory.Remember(c.path, c.Stat, scan.Hashed{ID: c.saved.Blob, Stored: f.db.Stored(c.saved.Blob)})
		}
	}
}
