package gitfloor

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/host"
)

// maxWatched is how many of a project's most recently edited files are watched.
const maxWatched = 1000

// WatchList is the file that lists a project's watched paths. Claude Code lets
// only some hooks say what to watch, and the one after an edit is not among
// them. So the list is itself watched: adding to it calls a hook that may.
func (s Store) WatchList(project string) string { return s.path("notes", "watch-"+key(project)) }

// Watch adds a path, if there is one, to a project's list.
func (s Store) Watch(project, path string) error {
	if err := s.create(); err != nil {
		return err
	}
	list, err := os.OpenFile(s.WatchList(project), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if path != "" && !slices.Contains(s.Watched(project), path) {
		_, err = list.WriteString(path + "\x00")
	}
	return errors.Join(err, list.Close())
}

// Watched lists a project's watched paths.
func (s Store) Watched(project string) []string {
	list, _ := os.ReadFile(s.WatchList(project)) // no list, no paths
	paths := strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
	return paths[max(len(paths)-maxWatched, 0):]
}

// FirstTime reports whether this is the first call with some text, as far as the
// store can remember.
func (s Store) FirstTime(text string) bool {
	note, err := os.OpenFile(s.path("notes", "seen-"+key(text)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return !errors.Is(err, os.ErrExist)
	}
	return note.Close() == nil
}

// Holds reports whether the store has what a file holds now.
func (s Store) Holds(path string) bool {
	if !s.exists() {
		return false
	}
	data, err := host.ReadFile(host.Native(path), s.Limits.FileBytes)
	return err == nil && s.hasObject(objectID("blob", data))
}
