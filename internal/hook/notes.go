package hook

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
)

// notes are where the hook remembers things between calls. The store deletes those that have grown old.
func (h Hook) notes() *objects.DB { return objects.Open(pathname.From("", h.Store.GitDir())) }

func noteName(kind, about string) string {
	return fmt.Sprintf("%s-%.8x", kind, sha256.Sum256([]byte(about)))
}

// watchList is the file that lists a project's watched paths. Claude Code lets
// only some hooks say what to watch, and the one after an edit is not among
// them. So the list is itself watched: adding to it calls a hook that may.
func (h Hook) watchList(project string) string {
	return h.notes().Path("notes", noteName("watch", project))
}

// watch makes a project's list if need be, and adds a path to it, if there is one.
func (h Hook) watch(project, path string) error {
	var entry []byte
	if path != "" && !slices.Contains(h.watched(project), path) {
		entry = []byte(path + "\x00")
	}
	_, err := h.notes().AppendNote(noteName("watch", project), entry)
	return err
}

// maxWatched is how many of a project's most recently edited files are watched.
const maxWatched = 1000

func (h Hook) watched(project string) []string {
	paths := strings.FieldsFunc(string(h.notes().Note(noteName("watch", project))), func(r rune) bool { return r == 0 })
	return paths[max(len(paths)-maxWatched, 0):]
}

// firstTime reports whether this is the first call with some text, as far as can be remembered.
func (h Hook) firstTime(text string) bool {
	isNew, _ := h.notes().AppendNote(noteName("seen", text), nil)
	return isNew
}
