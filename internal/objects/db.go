// Package objects keeps git objects and refs in a bare repository, each in a file
// of its own. It reads and writes them itself, since a git process for each would
// take longer than all the rest of a hook, and one damaged object stops git altogether.
package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/gofrs/flock"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// DB is one repository. Any number of processes may use it at once.
type DB struct {
	Dir string // in the model's form
	// packed reads the objects that someone has packed, by running git here.
	packed *git.Reader
}

// Open returns the repository in a folder, which need not exist yet.
func Open(dir string) *DB { return &DB{Dir: dir, packed: git.Repo{Dir: dir, Bare: true}.Reader()} }

// Path is the native path of one of the repository's files.
func (db *DB) Path(parts ...string) string {
	return host.Native(path.Join(db.Dir, path.Join(parts...)))
}

func (db *DB) objectPath(id string) string { return db.Path("objects", id[:2], id[2:]) }

// Exists reports whether the repository has been made.
func (db *DB) Exists() bool { return host.Exists(db.Dir + "/HEAD") }

// create makes the repository. HEAD comes last, and marks it as whole.
func (db *DB) create() error {
	if db.Exists() {
		return nil
	}
	for _, folder := range []string{"objects", refFolder, "notes"} {
		if err := host.MakeFolders(db.Dir+"/"+folder, private); err != nil {
			return err
		}
	}
	for _, file := range [][2]string{
		{".gitignore", "*\n"}, // the home may itself be a repository, from which nothing here must be pushed
		{"config", "[core]\n\trepositoryformatversion = 0\n\tbare = true\n\tsharedRepository = 0600\n[gc]\n\tauto = 0\n"},
		{"HEAD", "ref: refs/heads/unused\n"},
	} {
		err := db.writeFlushed(file[0], file[1])
		if errors.Is(err, fs.ErrNotExist) && db.Exists() {
			break // another process has made it meanwhile, and has swept this one's temporary file away
		} else if err != nil {
			return err
		}
	}
	return host.Flush(path.Dir(db.Dir), path.Dir(path.Dir(db.Dir)), db.Dir+"/refs")
}

// private is the mode of the repository's folders.
const private = 0o700

// temporary writes a new file that nothing names yet, and returns its native path.
func (db *DB) temporary(fill func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp(db.Path("objects"), "tmp_")
	if err != nil {
		return "", err
	}
	host.Inherit(file.Name(), db.Dir)
	if err := errors.Join(fill(file), file.Close()); err != nil {
		_ = os.Remove(file.Name()) // or else the next sweep does
		return "", err
	}
	return file.Name(), nil
}

func (db *DB) rename(temporary, native string) error {
	err := os.Rename(temporary, native)
	if errors.Is(err, fs.ErrNotExist) && host.MakeFolders(path.Dir(pathname.From("", native)), private) == nil {
		err = os.Rename(temporary, native)
	}
	return err
}

func writeText(text string) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return err
	}
}

// writeFlushed replaces a small file, so that even after a power cut it is whole.
func (db *DB) writeFlushed(name, text string) error {
	temporary, err := db.temporary(writeText(text))
	if err != nil {
		return err
	}
	if err := host.Flush(pathname.From("", temporary)); err != nil {
		return err
	}
	if err := db.rename(temporary, db.Path(name)); err != nil {
		return err
	}
	return host.Flush(path.Dir(path.Join(db.Dir, name)))
}

// WriteNote replaces a file in the folder of notes, whose loss costs nothing but time.
func (db *DB) WriteNote(name string, data []byte) error {
	temporary, err := db.temporary(writeText(string(data)))
	if err != nil {
		return err
	}
	return db.rename(temporary, db.Path("notes", name))
}

// AppendNote adds to a note, and loses nothing to another process that does the same.
// It reports whether the note is new.
func (db *DB) AppendNote(name string, data []byte) (isNew bool, err error) {
	if err := host.MakeFolders(db.Dir+"/notes", private); err != nil {
		return true, err
	}
	isNew = !host.Exists(db.Dir + "/notes/" + name)
	file, err := os.OpenFile(db.Path("notes", name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return isNew, err
	}
	host.Inherit(file.Name(), db.Dir)
	_, err = file.Write(data)
	return isNew, errors.Join(err, file.Close())
}

// Note is what a note holds, or nothing if there is none.
func (db *DB) Note(name string) []byte {
	data, _ := os.ReadFile(db.Path("notes", name))
	return data
}

// patience is how long a lock is waited for.
const patience = 20 * time.Second

// Shared runs work that adds objects, or relies on some staying. It makes the
// repository if need be.
func (db *DB) Shared(ctx context.Context, work func() error) error {
	return db.locked(ctx, "lock", (*flock.Flock).TryRLockContext, work)
}

// Alone runs work that deletes objects, when no Shared work is under way.
func (db *DB) Alone(ctx context.Context, work func() error) error {
	return db.locked(ctx, "lock", (*flock.Flock).TryLockContext, work)
}

// InTurn runs work of which only one may be under way, beside any Shared work.
func (db *DB) InTurn(ctx context.Context, work func() error) error {
	return db.locked(ctx, "turn", (*flock.Flock).TryLockContext, work)
}

type tryLock func(*flock.Flock, context.Context, time.Duration) (bool, error)

func (db *DB) locked(ctx context.Context, name string, try tryLock, work func() error) error {
	if err := db.create(); err != nil {
		return err
	}
	lock := flock.New(db.Path(name))
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	if _, err := try(lock, waiting, 10*time.Millisecond); ctx.Err() != nil {
		return errors.Join(ctx.Err(), lock.Unlock())
	} else if err != nil {
		return fmt.Errorf("the store in %s is busy: %w", pathname.Display(db.Dir), err)
	}
	host.Inherit(lock.Path(), db.Dir)
	return errors.Join(work(), lock.Unlock())
}
