package writer

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/scan"
)

// New files are staged beside their place, since only then can one rename put them
// there. They lie in a folder named .git, inside the staging folder: git adds
// nothing under that name, whatever a kill leaves behind.
const (
	stagingInside = "/.git"
	stagingNote   = "staging"
)

// staged is a new file that waits to take its place.
type staged struct {
	path string
	// mode is the one that the disk gave it, which on some disks is not the one asked for.
	mode fs.FileMode
}

// passingNotes last only as long as the process.
type passingNotes map[string][]byte

func (n passingNotes) Note(name string) []byte { return n[name] }

func (n passingNotes) WriteNote(name string, data []byte) error {
	n[name] = data
	return nil
}

// Clean removes the staging folders that the notes name.
func Clean(notes scan.Notes) {
	listed := string(notes.Note(stagingNote))
	for folder := range strings.SplitSeq(listed, "\x00") {
		if strings.HasPrefix(path.Base(folder), scan.StagingPrefix) {
			_ = os.RemoveAll(host.Native(folder)) // what stays is private, and in nobody's way
		}
	}
	if listed != "" {
		_ = notes.WriteNote(stagingNote, nil)
	}
}

// stageAll stages every new file. One that cannot be is a failure of its own.
func (r *run) stageAll(ctx context.Context, changes []history.Change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c history.Change) bool { return !c.To.HasContent() })
	name := scan.StagingPrefix + strings.ToLower(rand.Text()[:8])
	nearest, folders := map[string]string{}, map[string]error{}
	for _, c := range changes {
		if folder := path.Dir(c.Path); nearest[folder] == "" {
			nearest[folder] = path.Join(nearestFolder(folder), name)
			folders[nearest[folder]] = nil
		}
	}
	if len(folders) == 0 {
		return nil
	}
	err := r.do("note", "", func() error {
		return r.Notes.WriteNote(stagingNote, []byte(strings.Join(slices.Collect(maps.Keys(folders)), "\x00")))
	})
	if err != nil {
		return err
	}
	for folder := range folders {
		r.open(path.Dir(folder))
		folders[folder] = r.do("mkdir", folder, func() error { return os.MkdirAll(host.Native(folder+stagingInside), 0o700) })
	}
	parallel.Each(len(changes), func(i int) {
		c, folder := changes[i], nearest[path.Dir(changes[i].Path)]
		err := errors.Join(ctx.Err(), folders[folder])
		if err == nil {
			err = r.stage(ctx, c, folder+stagingInside+"/"+strconv.Itoa(i))
		}
		r.fail(c.Path, err)
	})
	var files []string
	for _, c := range r.unfailed(changes) {
		if c.To.Kind == checkpoint.File {
			files = append(files, r.staged[c.Path].path)
		}
	}
	if err := r.do("flush", "", func() error { return host.Flush(files...) }); err != nil {
		return err
	}
	for _, c := range r.unfailed(changes) {
		r.fail(c.Path, r.do("chmod", c.Path, func() error { return r.finish(c) }))
	}
	return nil
}

// nearestFolder is the deepest real folder on the way to one that may not exist yet.
func nearestFolder(folder string) string {
	for folder != "/" && (!host.IsFolder(folder) || host.BehindLink(folder)) {
		folder = path.Dir(folder)
	}
	return folder
}

// stage writes a change's new content, which is checked against its hash on the way.
func (r *run) stage(ctx context.Context, c history.Change, name string) error {
	r.mutex.Lock()
	r.staged[c.Path] = staged{path: name}
	r.mutex.Unlock()
	return r.do("write", c.Path, func() error {
		if c.To.Kind == checkpoint.Symlink {
			target, err := c.To.Read()
			if err != nil {
				return err
			}
			return os.Symlink(string(target), host.Native(name))
		}
		file, err := os.OpenFile(host.Native(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return errors.Join(c.To.Copy(cancellable{ctx, file}), file.Close())
	})
}

type cancellable struct {
	ctx context.Context
	io.Writer
}

func (c cancellable) Write(data []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Writer.Write(data)
}

// finish gives a staged file its owner and mode, and the attributes of the file that it replaces.
func (r *run) finish(c history.Change) error {
	name, owner := r.staged[c.Path].path, c.To.Owner
	if owner == nil && c.From.HasContent() {
		owner = c.From.Owner
	}
	if owner == nil {
		host.Inherit(host.Native(name), nearestFolder(path.Dir(c.Path)))
	} else if stat, _ := host.StatOf(name); stat.Owner != host.Owner(*owner) {
		_ = os.Lchown(host.Native(name), owner.User, owner.Group) // whether that mattered is seen below
	}
	if c.To.Kind == checkpoint.File {
		if c.From.Kind == checkpoint.File {
			host.CopyAttributes(c.Path, name)
		}
		if err := chmod(name, Mode(c)); err != nil {
			return err
		}
	}
	stat, err := host.StatOf(name)
	if c.From.HasContent() && c.From.Owner.User == owner.User && stat.Owner.User != owner.User {
		return errors.New("it belongs to another user, and would become yours: remove it first, or restore as that user")
	}
	r.staged[c.Path] = staged{name, stat.Mode & host.ModeBits}
	return err
}
