package gitfloor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// Limits bound what a store takes and keeps.
type Limits struct {
	FileBytes  int64         // of one file
	StateBytes int64         // of all the files of one state
	StateFiles int           // in one state
	StoreBytes int64         // on disk, past which the oldest states go
	Age        time.Duration // after which a state goes
}

// DefaultLimits returns the limits that the command line uses.
func DefaultLimits() Limits {
	return Limits{FileBytes: 256 << 20, StateBytes: 1 << 30, StateFiles: 20_000, StoreBytes: 4 << 30, Age: 30 * 24 * time.Hour}
}

// Store is the saved states of all of a user's projects. Any number of
// processes may use one at once.
type Store struct {
	// Dir is the folder that holds the store. It is made at the first save.
	Dir    string
	Limits Limits
}

// DefaultStore is the user's own: in $PREWIND_FLOOR, or else in prewind/floor
// under $XDG_STATE_HOME or ~/.local/state.
func DefaultStore() (Store, error) {
	dir := os.Getenv("PREWIND_FLOOR")
	if dir == "" {
		state := os.Getenv("XDG_STATE_HOME")
		if !filepath.IsAbs(state) {
			home, err := os.UserHomeDir()
			if err != nil {
				return Store{}, fmt.Errorf("no place for saved states (%w): set PREWIND_FLOOR", err)
			}
			state = filepath.Join(home, ".local", "state")
		}
		dir = filepath.Join(state, "prewind", "floor")
	}
	if !filepath.IsAbs(dir) {
		return Store{}, fmt.Errorf("the place for saved states, %s, is not an absolute path", dir)
	}
	return Store{Dir: dir, Limits: DefaultLimits()}, nil
}

// format is the version of the store's layout, and the name of its folder.
const format = "v1"

// GitDir is the bare repository that holds the saved states.
func (s Store) GitDir() string { return filepath.Join(s.Dir, format) }

func (s Store) path(parts ...string) string {
	return filepath.Join(append([]string{s.GitDir()}, parts...)...)
}

func (s Store) repo() git.Repo { return git.Repo{Dir: host.Path("", s.GitDir()), Bare: true} }

func (s Store) exists() bool {
	_, err := os.Stat(s.path("HEAD"))
	return s.Dir != "" && err == nil
}

// create makes the repository. HEAD comes last, and marks it as whole.
func (s Store) create() error {
	if s.exists() {
		return nil
	}
	for _, dir := range []string{"objects", "refs/floor", "notes"} {
		if err := os.MkdirAll(s.path(dir), 0o700); err != nil {
			return err
		}
	}
	// The home may itself be a repository, from which nothing here must be pushed.
	if err := s.writeFile([]byte("*\n"), ".gitignore"); err != nil {
		return err
	}
	if err := s.writeFile([]byte("[core]\n\trepositoryformatversion = 0\n\tbare = true\n\tsharedRepository = 0600\n[gc]\n\tauto = 0\n"), "config"); err != nil {
		return err
	}
	return s.writeFile([]byte("ref: refs/heads/unused\n"), "HEAD")
}

// place writes a file of the store so that it appears whole or not at all. fill
// returns the file's path, or none to drop it.
func (s Store) place(fill func(*os.File) (string, error)) error {
	temporary, err := os.CreateTemp(s.path("objects"), "tmp_")
	if err != nil {
		return err
	}
	name, err := fill(temporary)
	if err = errors.Join(err, temporary.Close()); err == nil && name != "" {
		if err = os.Rename(temporary.Name(), name); errors.Is(err, fs.ErrNotExist) {
			err = cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.Rename(temporary.Name(), name))
		}
	}
	if err != nil || name == "" {
		_ = os.Remove(temporary.Name()) // or else the next prune does
	}
	return err
}

func (s Store) writeFile(data []byte, parts ...string) error {
	return s.place(func(file *os.File) (string, error) {
		_, err := file.Write(data)
		return s.path(parts...), err
	})
}

// lockPatience is how long a save waits for a prune, or a prune for saves.
const lockPatience = 20 * time.Second

// locked runs some work. Saves and restores share the lock. Pruning needs it
// alone, since it deletes the objects that no state names yet.
func (s Store) locked(ctx context.Context, alone bool, work func() error) error {
	if err := s.create(); err != nil {
		return err
	}
	lock := flock.New(s.path("lock"))
	try := lock.TryRLockContext
	if alone {
		try = lock.TryLockContext
	}
	waiting, stop := context.WithTimeout(ctx, lockPatience)
	defer stop()
	if _, err := try(waiting, 10*time.Millisecond); err != nil {
		return fmt.Errorf("the store in %s is busy: %w", s.Dir, err)
	}
	return errors.Join(work(), lock.Unlock())
}

// Project is the folder whose states a folder shares: the top of its working
// tree, or else itself.
func Project(folder string) string {
	folder = host.Real(folder)
	if repo, ok := git.Containing(folder); ok {
		return repo.Dir
	}
	return folder
}

// key is a short file name that stands for some text.
func key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
