package scan

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// repository is a working tree that a walk has entered.
type repository struct {
	git git.Repo
	// Of Repo, only Index can be used before asking is done.
	Repo
	asking   sync.WaitGroup
	failures [3]error

	entered []visit  // the paths at which the walk came in
	nested  []string // the tops of other repositories inside it
	// met has what was found at each record of the index.
	met []meeting
}

type meeting struct {
	found bool
	// clean is set if git takes the file for its staged version, and unusual if
	// its mode or owner is not what a checkout gives.
	clean, unusual bool
	size           int64
}

// openRepository reads the index, and asks git the rest while the walk goes on.
func openRepository(ctx context.Context, dir string) *repository {
	r := &repository{git: git.Repo{Dir: dir}}
	indexRead := make(chan struct{})
	r.asking.Go(func() {
		r.Config, r.failures[0] = r.git.ReadConfig(ctx)
		r.Branch, r.Operation = r.git.Branch(), r.git.Operation()
		var tree string
		r.Head, tree, r.failures[1] = r.git.Head(ctx)
		<-indexRead
		if r.failures[1] == nil && (tree == "" || tree != r.Index.Tree) {
			r.Staged, r.failures[1] = r.git.Staged(ctx, r.Head)
		}
	})
	r.Index, r.failures[2] = r.git.ReadIndex(ctx)
	close(indexRead)
	r.met = make([]meeting, len(r.Index.Records))
	return r
}

func (r *repository) enter(v visit) { r.entered = append(r.entered, v) }

// relative is a path as the index names it.
func (r *repository) relative(name string) string {
	return strings.TrimPrefix(name[len(r.git.Dir):], "/")
}

// classOf holds a path against the part of the index for the folder that name is
// from. It also reports whether the path is a clean file, which needs no more from
// the walk. Calls for different paths may run at once.
func (r *repository) classOf(part git.Part, name string, stat host.Stat, around host.Owner, memory *Memory) (class Class, clean bool) {
	if stat.IsFolder() && (name == "" || !part.Inside(name).Empty()) {
		return Tracked, false
	}
	if at, ok := part.Find(name); ok && stat.Exists && !stat.IsFolder() {
		return Tracked, r.meet(at, stat, around, memory)
	}
	return Untracked, false
}

// meet notes what was found at a record of the index, and reports whether it is clean.
func (r *repository) meet(at int, stat host.Stat, around host.Owner, memory *Memory) (clean bool) {
	record := &r.Index.Records[at]
	clean = r.isClean(record, stat, memory)
	otherBit := stat.Kind() == checkpoint.File && record.Mode&0o100 != uint32(stat.Mode&0o100)
	r.met[at] = meeting{found: true, clean: clean, unusual: clean && (otherBit || unusual(stat, around)), size: stat.Size}
	return clean
}

func (r *repository) isClean(record *git.Record, stat host.Stat, memory *Memory) bool {
	switch {
	case record.Conflicted || record.Intended:
		return false
	case record.Skipped: // no restore takes such a file from a commit, so it has to be saved
		return false
	case host.FileMode(record.Mode).Type() != stat.Mode.Type():
		return false
	case r.Index.Unchanged(record, stat):
		return true
	}
	id := record.Entry().ID
	return memory.hash(path.Join(r.git.Dir, record.Name), stat, id) == id
}

// finish adds what only git can tell, and returns the repositories where it could not be asked.
func (w *walk) finish(ctx context.Context) (failed []string) {
	for dir, r := range w.repos {
		r.asking.Wait()
		err := errors.Join(r.failures[:]...)
		if err == nil {
			err = w.addConverted(ctx, r)
		}
		if err != nil {
			failed = append(failed, dir)
			continue
		}
		w.addStaged(r)
		w.addAbsentAndUnusual(r)
		w.Repos[dir] = r.Repo
	}
	return failed
}

// takes reports whether the walk has, or would have, taken a tracked file.
func (w *walk) takes(r *repository, name string) bool {
	inside := func(folder string) bool { return pathname.Within(folder, name) }
	return !slices.ContainsFunc(r.nested, inside) && !w.excluded(name) && slices.ContainsFunc(r.entered, func(v visit) bool {
		if v.picky {
			return inside(v.path) && w.Names(name, Tracked) == All
		}
		return inside(v.path) && !w.skippedWithin(v.path, name)
	})
}

// addTracked adds a tracked path that the walk has passed over. It returns false if it is not taken.
func (w *walk) addTracked(r *repository, name string, file File) bool {
	if _, found := w.Files[name]; found || !w.takes(r, name) {
		return false
	}
	file.Repo, file.Class = r.git.Dir, Tracked
	w.Files[name] = file
	return true
}

// addStaged adds the files that are as the index has them, but not as the commit has.
func (w *walk) addStaged(r *repository) {
	for name, entry := range r.Staged {
		if entry.Mode == git.ModeSubmodule || !w.takes(r, name) {
			delete(r.Staged, name)
			continue
		}
		at, indexed := r.Index.Find(r.relative(name))
		switch stat, err := host.StatOf(name); {
		case err != nil || indexed && !r.met[at].clean: // the walk has dealt with it
		case stat.IsFolder() || !indexed && host.Spelt(name) != name:
			w.addTracked(r, name, File{})
		default:
			w.addTracked(r, name, File{Stat: stat, Staged: indexed})
		}
	}
}

func (w *walk) addAbsentAndUnusual(r *repository) {
	for _, entered := range r.entered {
		for at, record := range r.Index.Under(r.relative(entered.path)) {
			// Of the records of one conflict, only the first is met.
			repeated := at > 0 && r.Index.Records[at-1].Name == record.Name
			switch met := r.met[at]; {
			case entered.picky || repeated:
			case !met.found && !record.Skipped && !record.IsSubmodule():
				w.addTracked(r, path.Join(r.git.Dir, record.Name), File{})
			case met.unusual && !r.Config.NoModes:
				w.addMode(r, path.Join(r.git.Dir, record.Name))
			}
		}
	}
}

func (w *walk) addMode(r *repository, name string) {
	if _, found := w.Files[name]; found || !w.takes(r, name) {
		return
	}
	if stat, _ := host.StatOf(name); stat.Exists {
		w.Modes[name] = stat
	}
}
