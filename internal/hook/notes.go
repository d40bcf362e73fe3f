package hook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// maxWatched is how many of a project's most recently edited files are watched.
const maxWatched = 1000

// note names a file in which the hook remembers something between calls. The
// store deletes those that have grown old.
func (h Hook) note(kind, about string) string {
	return filepath.Join(h.Store.GitDir(), "notes", fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(about))))
}

func openNote(path string, flag int) (*os.File, error) {
	folder := pathname.From("", filepath.Dir(path))
	if _, err := host.MakeFolders(folder, 0o700); err != nil {
		return nil, err
	}
	defer host.Inherit(path, folder)
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
}

// watchList is the file that lists a project's watched paths. Claude Code lets
// only some hooks say what to watch, and the one after an edit is not among
// them. So the list is itself watched: adding to it calls a hook that may.
func (h Hook) watchList(project string) string { return h.note("watch", project) }

// watch adds a path, if there is one, to a list.
func watch(list, path string) error {
	file, err := openNote(list, os.O_APPEND)
	if err != nil {
		return err
	}
	if path != "" && !slices.Contains(watched(list), path) {
		_, err = file.WriteString(path + "\x00")
	}
	return errors.Join(err, file.Close())
}

func watched(list string) []string {
	text, _ := os.ReadFile(list) // no list, no paths
	paths := strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
	return paths[max(len(paths)-maxWatched, 0):]
}

// firstTime reports whether this is the first call with some text, as far as can
// be remembered.
func (h Hook) firstTime(text string) bool {
	file, err := openNote(h.note("seen", text), os.O_EXCL)
	if err != nil {
		return !errors.Is(err, os.ErrExist)
	}
	return file.Close() == nil
}
