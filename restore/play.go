package restore

import (
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
)

// run is a restore under way. It works on a disk of its own, one file after
// another, since two tracked paths may be names for one file.
type run struct {
	state checkpoint.State
	rules checkpoint.Rules
	disk  checkpoint.Disk
	// incomplete is set when the checkpoint has a path that it failed to back up.
	incomplete bool
	// failed is set once a write has failed.
	failed bool

	files []File
	ops   []checkpoint.Op
}

// verdict is the part of a File that a rule decides. The zero value means that
// the file needs nothing.
type verdict struct {
	effect Effect
	rule   Rule
	reason string
}

func play(state checkpoint.State, targets []checkpoint.Entry) ([]File, []checkpoint.Op) {
	r := playUntil(state, targets, func(File) bool { return false })
	return r.files, r.ops
}

// previewsAny reports whether the dry run lists any file.
func previewsAny(state checkpoint.State, targets []checkpoint.Entry) bool {
	previewed := func(file File) bool { return file.Previewed }
	return slices.ContainsFunc(playUntil(state, targets, previewed).files, previewed)
}

// playUntil may stop once some file is enough.
func playUntil(state checkpoint.State, targets []checkpoint.Entry, enough func(File) bool) run {
	r := run{state: state, rules: state.Rules(), disk: state.Disk()}
	r.incomplete = slices.ContainsFunc(targets, func(t checkpoint.Entry) bool { return t.Failed })
	var last []checkpoint.Entry
	for _, target := range targets {
		if len(r.files) > 0 && enough(r.files[len(r.files)-1]) {
			return r
		}
		if r.rules.DeletesLast && target.Backup == "" && !target.Failed {
			last = append(last, target)
			continue
		}
		r.visit(target)
	}
	failed := r.failed // one failed deletion does not hold back the next
	for _, target := range last {
		r.failed = failed
		r.visit(target)
	}
	return r
}

func (r *run) visit(target checkpoint.Entry) {
	before, _ := r.state.Disk().Stat(target.Path) // where there is no way to the path, nothing is there
	file := File{Path: target.Path, Now: before.Node, Real: before.Real, Wanted: r.state.Backup(target.Backup)}
	file.Previewed = r.previews(target, file)

	v := r.guard(target)
	switch {
	case v != verdict{}:
	case target.Backup == "":
		v = r.remove(&file)
	default:
		v = r.write(target, file)
	}
	if v != (verdict{}) {
		file.Effect, file.Rule, file.Reason = v.effect, v.rule, v.reason
		r.files = append(r.files, file)
		r.failed = r.failed || v.effect == Fail
	}
}

// previews is Claude Code's dry run, which compares text and nothing else, and
// takes whatever it cannot read for empty.
func (r *run) previews(target checkpoint.Entry, file File) bool {
	switch {
	case target.Failed:
		return false
	case target.Backup == "":
		return !r.incomplete && file.Now.Kind != checkpoint.Absent
	}
	wanted := file.Wanted
	if !r.rules.SkipsLinks && wanted.Kind == checkpoint.Symlink {
		wanted.Kind = checkpoint.File
	}
	return !text(file.Now).Equal(text(wanted))
}

var empty = checkpoint.Text("")

func text(node checkpoint.Node) checkpoint.Content {
	if modelInternals.Readable(node) {
		return node.Content
	}
	return empty
}

// guard refuses a path that is not, or may not be, the plain file it was.
func (r *run) guard(target checkpoint.Entry) verdict {
	if target.Failed {
		return verdict{Skip, SkipsFailedBackup, "it could not be backed up at that prompt"}
	}
	if !r.rules.SkipsLinks {
		return verdict{}
	}
	own, err := r.disk.Lstat(target.Path)
	folder, _ := r.disk.Stat(path.Dir(target.Path)) // it fails only where the path does
	switch node := own.Node; {
	case err != nil || folder.Dangling:
		return verdict{Skip, SkipsMovedFolder, "the way to its folder is broken"}
	case node.Kind == checkpoint.Symlink:
		return verdict{Skip, SkipsLinks, "it is a symlink"}
	case node.Kind == checkpoint.File && node.Links > 1:
		return verdict{Skip, SkipsLinks, "it is a hard link"}
	case node.Kind != checkpoint.File && node.Kind != checkpoint.Absent:
		return verdict{Skip, SkipsLinks, "it is not a regular file"}
	case target.RealParent != "" && folder.Real != target.RealParent:
		return verdict{Skip, SkipsMovedFolder, "its folder leads somewhere else than it did"}
	}
	return verdict{}
}

func (r *run) remove(file *File) verdict {
	deleted := verdict{Delete, DeletesCreated, "it did not exist then"}
	own, err := r.disk.Lstat(file.Path)
	switch {
	case err == nil && own.Node.Kind == checkpoint.Absent && file.Previewed:
		return deleted // under another of its names
	case err == nil && own.Node.Kind == checkpoint.Absent:
		return verdict{}
	case r.incomplete:
		return verdict{Skip, KeepsCreated, "new files are kept when another could not be backed up"}
	case r.failed && r.rules.DeletesLast:
		return verdict{Keep, KeepsCreated, "new files are kept when another cannot be restored"}
	case own.Node.Kind == checkpoint.Folder || !r.do(checkpoint.Remove{Path: file.Path}):
		return verdict{Fail, FailsUnwritable, "it cannot be deleted"}
	}
	if file.Real = own.Real; own.Node.Kind == checkpoint.Symlink {
		file.Now = own.Node
	}
	return deleted
}

func (r *run) write(target checkpoint.Entry, file File) verdict {
	written := verdict{Write, RevertsTracked, "it goes back to what it held at that prompt"}
	if target.Version == 1 {
		written = verdict{Write, UsesFirstBackup, "it goes back to what it held just before Claude first edited it"}
	}
	backup := file.Wanted
	linked := backup.Kind == checkpoint.Symlink && r.rules.SkipsLinks
	if backup.Kind == checkpoint.Symlink && !linked {
		backup.Kind = checkpoint.File
	}
	present, _ := r.disk.Stat(target.Path)
	if modelInternals.LooksUnchanged(present.Node, backup) {
		switch {
		case !present.Node.Content.Equal(backup.Content) || linked:
			return verdict{Miss, MissesOlder, "it has the backup's size and an older date, so Claude Code takes it for unchanged"}
		case file.Previewed:
			return written // under another of its names
		}
		return verdict{}
	}
	own, _ := r.disk.Lstat(target.Path)
	switch {
	case linked:
		return verdict{Skip, SkipsLinkedBackup, "its backup is a symlink"}
	case backup.Kind == checkpoint.Absent:
		return verdict{Fail, FailsMissingBackup, "its backup is gone"}
	case !modelInternals.Readable(backup):
		return verdict{Fail, FailsMissingBackup, "its backup cannot be read"}
	case !r.do(checkpoint.Write{Path: target.Path, Content: backup.Content, Mode: backup.Mode}):
		return verdict{Fail, FailsUnwritable, "it cannot be written"}
	case own.Node.Kind == checkpoint.Symlink || own.Node.Links > 1:
		return verdict{Write, WritesThroughLinks, "it is a link, and this version writes through it into the other file"}
	}
	return written
}

// do tries an operation, and keeps it for Apply if it succeeds.
func (r *run) do(op checkpoint.Op) bool {
	disk, err := modelInternals.Do(r.disk, op, r.state.Now().Add(time.Nanosecond))
	if err == nil {
		r.disk, r.ops = disk, append(r.ops, op)
	}
	return err == nil
}
