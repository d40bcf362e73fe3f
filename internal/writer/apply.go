package writer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
)

// Writer applies changes. Only one may be at work with the same Notes.
type Writer struct {
	// Notes remember the staging folders, so that those of a killed run can be removed.
	// They may be nil.
	Notes scan.Notes
	// SaveUndo, if set, is called once, before the first change. It saves what the changes
	// replace, for good, and returns those that it could not save.
	SaveUndo func([]history.Change) ([]history.Problem, error)
	// Step, if set, is called before each step on the disk, which fails with its error.
	Step func(step, name string) error
}

// Apply carries out some changes as Prepare gave them, and then reads each path
// again. The problems are the paths that are not as planned. With an error,
// nothing was changed.
//
// It first writes, checks and flushes every new file, out of the way, and can be
// cancelled until then. After that it only renames and removes, and runs to the end.
func (w Writer) Apply(ctx context.Context, changes []history.Change) ([]history.Problem, error) {
	if w.Notes == nil {
		w.Notes = passingNotes{}
	}
	Clean(w.Notes)
	r := &run{Writer: w, staged: map[string]staged{}, failures: map[string]string{}, opened: map[string]fs.FileMode{}, touched: map[string]bool{}}
	err := r.stageAll(ctx, changes)
	if err == nil {
		r.holdBackRemovals(changes)
		err = r.saveUndo(r.unfailed(changes))
	}
	if err = cmp.Or(ctx.Err(), err); err == nil {
		r.swap(r.unfailed(changes))
	}
	Clean(w.Notes)
	r.closeFolders()
	if err != nil {
		return nil, err
	}
	r.finishFolders(r.unfailed(changes))
	r.verify(r.unfailed(changes))
	var problems []history.Problem
	for _, name := range slices.Sorted(maps.Keys(r.failures)) {
		problems = append(problems, history.Problem{Path: name, Reason: r.failures[name]})
	}
	return problems, nil
}

// run is one call of Apply.
type run struct {
	Writer
	mutex    sync.Mutex
	staged   map[string]staged // by the path that each is for
	failures map[string]string
	// opened are the read-only folders that were made writable, with their modes.
	opened map[string]fs.FileMode
	// touched are the folders whose names have changed.
	touched map[string]bool
}

// do takes one step on the disk.
func (r *run) do(step, name string, work func() error) error {
	if r.Step != nil {
		if err := r.Step(step, name); err != nil {
			return err
		}
	}
	return work()
}

func (r *run) fail(name string, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err != nil && r.failures[name] == "" {
		r.failures[name] = host.Reason(err)
	}
}

func (r *run) unfailed(changes []history.Change) []history.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c history.Change) bool { return r.failures[c.Path] != "" })
}

// holdBackRemovals keeps the files that would be removed, if another cannot be put
// back. One of them may be that very file, under the name that it was moved to.
func (r *run) holdBackRemovals(changes []history.Change) {
	if len(r.failures) == 0 {
		return
	}
	for _, c := range changes {
		if c.To.Kind == checkpoint.Absent {
			r.fail(c.Path, errors.New("it is kept, since another file could not be put back"))
		}
	}
}

func (r *run) saveUndo(changes []history.Change) error {
	if r.SaveUndo == nil {
		return nil
	}
	return r.do("save", "", func() error {
		unsaved, err := r.SaveUndo(changes)
		for _, problem := range unsaved {
			r.fail(problem.Path, errors.New("what is there now could not be saved first: "+problem.Reason))
		}
		return err
	})
}

// swap puts new files in place before it removes any, so that a file which goes
// back to an earlier name is never missing under both.
func (r *run) swap(changes []history.Change) {
	var waiting []history.Change // for a folder that is in their way to go
	for _, c := range changes {
		switch {
		case c.To.Kind == checkpoint.Absent:
		case c.From.Kind == checkpoint.Folder && c.To.Kind != checkpoint.Folder:
			waiting = append(waiting, c)
		default:
			r.fail(c.Path, r.put(c))
		}
	}
	r.flushFolders()
	r.holdBackRemovals(changes)
	for _, c := range slices.Backward(r.unfailed(changes)) {
		if c.To.Kind == checkpoint.Absent {
			r.fail(c.Path, r.remove(c))
		}
	}
	for _, c := range waiting {
		r.fail(c.Path, r.put(c))
	}
	r.flushFolders()
}

// reach makes sure that a path can be changed, and still holds what was planned for and saved.
func (r *run) reach(c history.Change) error {
	if host.BehindLink(c.Path) {
		return errors.New("a folder on the way to it is a symlink now")
	}
	if now, err := Read(cmp.Or(c.Spelt, c.Path)); err != nil || !now.SameContent(c.From) {
		return cmp.Or(err, errors.New("it has changed since the plan was made"))
	}
	r.open(path.Dir(c.Path))
	r.touched[path.Dir(c.Path)] = true
	return nil
}

func (r *run) remove(c history.Change) error {
	return r.do("remove", c.Path, func() error {
		if err := r.reach(c); err != nil {
			return err
		}
		return os.Remove(host.Native(c.Path))
	})
}

// put replaces a path in one step, and so never writes into a link. Only where a
// folder and a file change places is the one removed first.
func (r *run) put(c history.Change) error {
	wasFolder, isFolder := c.From.Kind == checkpoint.Folder, c.To.Kind == checkpoint.Folder
	if wasFolder != isFolder && c.From.Kind != checkpoint.Absent {
		if err := r.remove(c); err != nil {
			return err
		}
		c.From = history.File{}
	}
	return r.do("put", c.Path, func() error {
		err := r.reach(c)
		switch {
		case err != nil || wasFolder && isFolder:
		case isFolder:
			err = os.Mkdir(host.Native(c.Path), Mode(c).Perm()|0o700)
			host.Inherit(host.Native(c.Path), path.Dir(c.Path))
		default:
			err = host.Rename(r.staged[c.Path].path, cmp.Or(c.Spelt, c.Path))
		}
		if err != nil || c.Spelt == "" {
			return err
		}
		return rename(host.Spelt(c.Spelt), c.Path)
	})
}

// rename changes the letter case of a path, and of the folders on the way to it.
func rename(from, to string) error {
	if from == to {
		return nil
	}
	if err := rename(path.Dir(from), path.Dir(to)); err != nil || path.Base(from) == path.Base(to) {
		return err
	}
	return host.Rename(path.Join(path.Dir(to), path.Base(from)), to)
}

func (r *run) flushFolders() {
	folders := slices.DeleteFunc(slices.Sorted(maps.Keys(r.touched)), func(folder string) bool { return !host.IsFolder(folder) })
	clear(r.touched)
	if len(folders) > 0 {
		r.fail(folders[0], r.do("flush", folders[0], func() error { return host.Flush(folders...) }))
	}
}

// open makes a read-only folder of this user's writable, until closeFolders.
func (r *run) open(folder string) {
	if host.Writable(folder) {
		return
	}
	stat, _ := host.StatOf(folder)
	if os.Chmod(host.Native(folder), stat.Mode|0o700) == nil { // else the change itself reports it
		r.opened[folder] = stat.Mode
	}
}

func (r *run) closeFolders() {
	for folder, mode := range r.opened {
		if host.IsFolder(folder) {
			r.fail(folder, os.Chmod(host.Native(folder), mode))
		}
	}
}

// finishFolders gives folders their modes and owners, last since those may close them.
func (r *run) finishFolders(changes []history.Change) {
	for _, c := range slices.Backward(changes) {
		if c.To.Kind != checkpoint.Folder || c.To.KnownMode == 0 {
			continue
		}
		r.fail(c.Path, r.do("chmod", c.Path, func() error {
			if owner := c.To.Owner; owner != nil {
				_ = os.Lchown(host.Native(c.Path), owner.User, owner.Group) // only root may give a folder away
			}
			return chmod(c.Path, c.To.Mode)
		}))
	}
}

// chmod passes over a disk that has no modes.
func chmod(name string, mode fs.FileMode) error {
	if err := os.Chmod(host.Native(name), mode); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// verify reads each changed path again.
func (r *run) verify(changes []history.Change) {
	var speller host.Speller
	parallel.Each(len(changes), func(i int) {
		c := changes[i]
		r.fail(c.Path, r.do("verify", c.Path, func() error {
			now, err := Read(c.Path)
			if host.BehindLink(c.Path) { // a link has taken its folder's place
				now = history.File{}
			}
			switch want := r.staged[c.Path]; {
			case err != nil:
				return fmt.Errorf("it cannot be read back: %s", host.Reason(err))
			case !now.SameContent(c.To):
				return errors.New("it is not as planned: something else has changed it")
			case now.Kind == checkpoint.File && now.Mode != want.mode:
				return fmt.Errorf("its mode is %o, and not %o", now.Mode, want.mode)
			case c.Spelt != "" && speller.Spell(c.Path) != c.Path:
				return errors.New("the disk still spells it " + pathname.Display(c.Spelt))
			}
			return nil
		}))
	})
}
