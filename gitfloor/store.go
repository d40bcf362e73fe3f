package gitfloor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
)

// Limits bound what a store takes and keeps. One that is zero has its default.
type Limits struct {
	FileBytes  int64 // of one file
	StateBytes int64 // of all the files of one state
	StateFiles int   // in one state
	// SpareBytes and SpareFiles are one state's budget for the build output that a
	// command names, and for what it only mentions outside the project.
	SpareBytes int64
	SpareFiles int
	StoreBytes int64         // on disk, past which old versions and states go
	Age        time.Duration // after which a state goes
}

// DefaultLimits returns the limits that the command line uses.
func DefaultLimits() Limits { return Limits{}.orDefaults() }

func (l Limits) orDefaults() Limits {
	return Limits{
		FileBytes:  cmp.Or(max(l.FileBytes, 0), 256<<20),
		StateBytes: cmp.Or(max(l.StateBytes, 0), 1<<30),
		StateFiles: cmp.Or(max(l.StateFiles, 0), 20_000),
		SpareBytes: cmp.Or(max(l.SpareBytes, 0), 64<<20),
		SpareFiles: cmp.Or(max(l.SpareFiles, 0), 1000),
		StoreBytes: cmp.Or(max(l.StoreBytes, 0), 4<<30),
		Age:        cmp.Or(max(l.Age, 0), 30*24*time.Hour),
	}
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

// Size is how many bytes the store's files take.
func (s Store) Size() int64 { return s.open().db.Bytes() }

var errNoDir = errors.New("the store has no Dir")

// ErrFull is the error for a store whose disk has no room left.
var ErrFull = errors.New("the store's disk is full")

// explain says so if an error comes from a full disk.
func (o opened) explain(err error) error {
	if !host.IsFull(err) {
		return err
	}
	return fmt.Errorf("%w (%s)", ErrFull, pathname.Display(o.dir))
}

// opened is a store that is ready for use.
type opened struct {
	db *objects.DB
	// dir is Dir as the disk has it, or empty if there is none.
	dir    string
	limits Limits
}

func (s Store) open() opened {
	o := opened{limits: s.Limits.orDefaults()}
	if absolute, err := filepath.Abs(s.Dir); s.Dir != "" && err == nil {
		o.dir = host.Spelt(host.Real(pathname.From("", absolute)))
	}
	o.db = objects.Open(o.dir + "/" + format)
	return o
}

func (o opened) exists() bool { return o.dir != "" && o.db.Exists() }
