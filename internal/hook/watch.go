package hook

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
)

// watch is the files that Claude has edited in a project, which Claude Code is asked to watch.
//
// Claude Code has one list of paths for all hooks. Their answers at a session's start and at a change
// of folder are merged, but any later answer replaces the others' entries. So prewind names one folder
// then, and adds a symlink to it for each file: a change to the file is reported as one to its link.
//
// Without symlinks, the note that lists the files is watched, and adding to it calls a hook that
// may give a new list. That is done only if no other hook is seen to watch anything.
type watch struct {
	db *objects.DB
	// note lists the files, and list is its path. links is the folder. Paths here are native.
	note, list, links string
}

const linksSuffix = ".links"

func (h Hook) watchOf(project string) watch {
	db, note := h.notes(), noteName("watch", project)
	return watch{db: db, note: note, list: db.Path("notes", note), links: db.Path("notes", note+linksSuffix)}
}

// maxWatched is how many of a project's most recently edited files are watched.
const maxWatched = 1000

func (w watch) files() []string {
	paths := strings.FieldsFunc(string(w.db.Note(w.note)), func(r rune) bool { return r == 0 })
	return paths[max(len(paths)-maxWatched, 0):]
}

func (w watch) linkTo(file string) string { return filepath.Join(w.links, noteName("file", file)) }

// add has a file watched from now on.
func (w watch) add(file string) error {
	var entry []byte
	if !slices.Contains(w.files(), file) {
		entry = []byte(file + "\x00")
	}
	if _, err := w.db.AppendNote(w.note, entry); err != nil {
		return err
	}
	if errors.Is(os.Symlink(file, w.linkTo(file)), fs.ErrExist) {
		w.stir()
	}
	return nil
}

// stir has the watcher read the folder again, and reports whether links can be made there.
// It drops the link of a file that is deleted, and finds that the file is back only by reading the folder.
func (w watch) stir() bool {
	link := filepath.Join(w.links, rand.Text())
	if os.Symlink(link+"-nowhere", link) != nil {
		return false
	}
	_ = os.Remove(link) // relink clears it away otherwise
	return true
}

// relink makes the folder have a link for each file and no other, and reports whether links can be made.
func (w watch) relink() bool {
	_ = host.MakeFolders(pathname.From("", w.links), 0o700) // if it cannot be made, nor can a link
	entries, _ := os.ReadDir(w.links)
	stale := map[string]bool{}
	for _, entry := range entries {
		stale[filepath.Join(w.links, entry.Name())] = true
	}
	for _, file := range w.files() {
		link := w.linkTo(file)
		if !stale[link] {
			_ = os.Symlink(file, link) // another hook may just have made it
		}
		delete(stale, link)
	}
	for link := range stale {
		_ = os.Remove(link) // the next call tries again
	}
	return w.stir()
}

// paths are those for Claude Code to watch.
func (w watch) paths() ([]string, error) {
	_, err := w.db.AppendNote(w.note, nil)
	if !w.relink() {
		return append(w.files(), w.list), err
	}
	// A link to a file that is gone does not show when it comes back.
	gone := slices.DeleteFunc(w.files(), func(file string) bool { return host.Exists(pathname.From("", file)) })
	return append(gone, w.links), err
}

// fileOf is the file that a reported path stands for, or empty if it stands for none.
func (w watch) fileOf(reported string) string {
	switch {
	case !filepath.IsAbs(reported) || reported == w.list || reported == w.links:
		return ""
	case filepath.Dir(reported) != w.links:
		return reported
	}
	file, _ := os.Readlink(reported)
	if w.linkTo(file) != reported {
		return ""
	}
	return file
}

// dropExpired removes the links of every project whose list the store has deleted for its age.
func (w watch) dropExpired() {
	notes := filepath.Dir(w.list)
	entries, _ := os.ReadDir(notes)
	for _, entry := range entries {
		folder := filepath.Join(notes, entry.Name())
		if list, ok := strings.CutSuffix(folder, linksSuffix); ok && !host.Exists(pathname.From("", list)) {
			_ = os.RemoveAll(folder) // it follows no link, and the next session tries again
		}
	}
}

// othersWatch reports whether a settings file or a plugin has a FileChanged hook that is not prewind's.
func othersWatch(folders ...string) bool {
	claude := host.Native(host.ClaudeFolder())
	files := []string{filepath.Join(claude, "settings.json")}
	for _, folder := range folders {
		dir := filepath.Join(host.Native(folder), ".claude")
		files = append(files, filepath.Join(dir, "settings.json"), filepath.Join(dir, "settings.local.json"))
	}
	for _, plugins := range []string{"plugins/cache/*/*/*", "skills/*"} {
		found, _ := fs.Glob(os.DirFS(claude), plugins+"/hooks/hooks.json")
		for _, name := range found {
			files = append(files, filepath.Join(claude, name))
		}
	}
	return slices.ContainsFunc(files, hasOtherWatcher)
}

func hasOtherWatcher(file string) bool {
	var settings struct {
		Hooks struct {
			Groups []struct {
				Hooks []struct {
					Command string `json:"command"`
				} `json:"hooks"`
			} `json:"FileChanged"`
		} `json:"hooks"`
	}
	_ = jsonfile.Read(file, &settings) // Claude Code runs no hook from a file that is broken
	for _, group := range settings.Hooks.Groups {
		for _, hook := range group.Hooks {
			if !strings.Contains(hook.Command, "prewind") {
				return true
			}
		}
	}
	return false
}
