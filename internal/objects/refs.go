package objects

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/prewind/prewind/internal/host"
)

const refFolder = "refs/floor"

// Refs gives each ref's commit, by the ref's short name. That of a damaged ref may be any text.
func (db *DB) Refs() (map[string]string, error) {
	refs := db.packedRefs()
	entries, err := os.ReadDir(db.Path(refFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return refs, nil
	}
	for _, entry := range entries {
		if strings.ContainsAny(entry.Name(), ".") { // such as git's lock files, and Finder's
			continue
		}
		text, err := os.ReadFile(db.Path(refFolder, entry.Name()))
		if err == nil {
			refs[entry.Name()] = strings.TrimSpace(string(text))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return refs, err
}

// packedRefs are those that git has gathered into one file, if someone has run it here.
func (db *DB) packedRefs() map[string]string {
	refs := map[string]string{}
	text, _ := os.ReadFile(db.Path("packed-refs"))
	for line := range strings.Lines(string(text)) {
		if commit, name, ok := strings.Cut(strings.TrimSpace(line), " "+refFolder+"/"); ok {
			refs[name] = commit
		}
	}
	return refs
}

// SetRef makes a ref name a commit whose objects have been flushed.
func (db *DB) SetRef(name, commit string) error {
	return db.writeFlushed(refFolder+"/"+name, commit+"\n")
}

// DeleteRefs deletes some refs. Their objects stay until the next Sweep.
func (db *DB) DeleteRefs(names ...string) error {
	if len(names) == 0 {
		return nil
	}
	if err := db.unpackRefs(); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Remove(db.Path(refFolder, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return host.Flush(db.Dir + "/" + refFolder)
}

func (db *DB) unpackRefs() error {
	packed := db.packedRefs()
	for name, commit := range packed {
		if host.Exists(db.Dir + "/" + refFolder + "/" + name) {
			continue
		}
		if err := db.SetRef(name, commit); err != nil {
			return err
		}
	}
	if len(packed) == 0 {
		return nil
	}
	return os.Remove(db.Path("packed-refs"))
}
