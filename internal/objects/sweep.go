package objects

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// All ranges over the objects that have a file of their own, with its size.
func (db *DB) All() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		db.files()(func(id string, stat host.Stat) bool { return yield(id, stat.Size) })
	}
}

func (db *DB) files() iter.Seq2[string, host.Stat] {
	return func(yield func(string, host.Stat) bool) {
		for fan := range 256 {
			prefix := fmt.Sprintf("%02x", fan)
			entries, _ := host.ReadFolder(db.Dir + "/objects/" + prefix) // most are missing in a small store
			for _, entry := range entries {
				if !yield(prefix+entry.Name, entry.Stat) {
					return
				}
			}
		}
	}
}

// Sweep deletes every object but the needed ones, and what killed processes have
// left. The caller is Alone.
func (db *DB) Sweep(needed map[string]bool) error {
	if err := db.unpack(needed); err != nil {
		return err
	}
	var failures error
	for id := range db.All() {
		if !needed[id] {
			failures = errors.Join(failures, os.Remove(db.objectPath(id)))
		}
	}
	entries, _ := os.ReadDir(db.Path("objects"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "tmp_") {
			failures = errors.Join(failures, os.RemoveAll(db.Path("objects", entry.Name())))
		}
	}
	return failures
}

// Delete removes an object's own file, whatever needs it. The caller is Alone.
func (db *DB) Delete(id string) error {
	if db.Stored(id) == 0 {
		return nil
	}
	return os.Remove(db.objectPath(id))
}

// unpack gives each needed object a file of its own, so that the packs can go.
func (db *DB) unpack(needed map[string]bool) error {
	packs := db.packs()
	if len(packs) == 0 {
		return nil
	}
	batch := db.NewBatch()
	defer batch.Discard()
	for id := range needed {
		if db.Stored(id) > 0 {
			continue
		}
		err := db.packed.Read(id, func(kind string, size int64, data io.Reader) error {
			_, err := batch.Stream(kind, size, data)
			return err
		})
		if err != nil && !errors.Is(err, git.ErrMissing) {
			return err
		}
	}
	if err := batch.Flush(); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(db.Path("objects", "pack")), os.RemoveAll(db.Path("objects", "info")))
}

// ExpireNotes deletes the notes that have not been written for some time.
func (db *DB) ExpireNotes(age time.Duration) {
	entries, _ := host.ReadFolder(db.Dir + "/notes")
	for _, entry := range entries {
		if time.Since(time.Unix(0, entry.Modified)) > age {
			_ = os.Remove(db.Path("notes", entry.Name)) // the next call tries again
		}
	}
}

// Bytes is how much all of the repository's files take.
func (db *DB) Bytes() (total int64) {
	_ = filepath.WalkDir(db.Path(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil // a file that has just gone takes nothing
	})
	return total
}
