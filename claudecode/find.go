package claudecode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/transcript"
)

// Summary is what can be said of a session without loading it.
type Summary struct {
	ID       string
	Path     string // of the transcript
	Folder   string // where Claude Code was launched
	Opening  string // the first prompt
	Modified time.Time
	Running  bool
	// BackupsExpire is when a sweep may delete the backups. It is zero if the
	// session has none.
	BackupsExpire time.Time
}

// Sessions lists the sessions of a folder, or else of its nearest parent that
// has any, newest first.
func (h Home) Sessions(folder string) ([]Summary, error) {
	for candidates, err := range h.projects(folder) {
		if err != nil {
			return nil, err
		}
		host.Each(len(candidates), func(i int) { candidates[i] = candidates[i].opened() })
		sessions := slices.DeleteFunc(candidates, func(s Summary) bool { return s.ID == "" })
		if len(sessions) == 0 {
			continue
		}
		settings, _ := h.settings(sessions[0].Folder) // Open reports a broken file
		running := h.running()
		for i := range sessions {
			_, sessions[i].Running = running[sessions[i].ID]
			if info, err := os.Stat(h.backups(sessions[i].ID)); err == nil {
				sessions[i].BackupsExpire = info.ModTime().Add(settings.Retention())
			}
		}
		return sessions, nil
	}
	return nil, nil
}

// projects yields the transcripts filed under a folder, then under each of its
// parents, newest first and still unopened.
func (h Home) projects(folder string) iter.Seq2[[]Summary, error] {
	return func(yield func([]Summary, error) bool) {
		real, err := filepath.Abs(folder)
		if err == nil {
			real, err = filepath.EvalSymlinks(real) // Claude Code files sessions under the real path
		}
		if err != nil {
			yield(nil, err)
			return
		}
		for last := ""; real != last; last, real = real, filepath.Dir(real) {
			var found []Summary
			for _, dir := range h.projectDirs(real) {
				some, err := transcripts(dir, real, "")
				if err != nil && !yield(nil, err) {
					return
				}
				found = append(found, some...)
			}
			slices.SortFunc(found, func(a, b Summary) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(a.ID, b.ID)) })
			if !yield(found, nil) {
				return
			}
		}
	}
}

// longestSlug is where Claude Code cuts a folder's name and adds a hash.
const longestSlug = 200

func slug(folder string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(folder)) {
		if letter := unit | 0x20; (letter < 'a' || letter > 'z') && (unit < '0' || unit > '9') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return string(name[:min(len(name), longestSlug)])
}

// projectDirs are the folders that may hold the transcripts for a folder; with
// no folder, all of them.
func (h Home) projectDirs(folder string) []string {
	projects, name := filepath.Join(h.Dir, "projects"), slug(folder)
	if folder != "" && len(name) < longestSlug {
		return []string{filepath.Join(projects, name)}
	}
	var dirs []string
	entries, _ := os.ReadDir(projects) // no folder, no sessions
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name) && !entry.Type().IsRegular() {
			dirs = append(dirs, filepath.Join(projects, entry.Name()))
		}
	}
	return dirs
}

// transcripts lists the sessions in dir whose id starts with a prefix.
func transcripts(dir, folder, prefix string) ([]Summary, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found []Summary
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".jsonl")
		if !ok || !strings.HasPrefix(id, prefix) || strings.HasPrefix(id, "agent-") || strings.Contains(id, ".orphaned-") {
			continue
		}
		if info, err := entry.Info(); err == nil {
			found = append(found, Summary{ID: id, Path: filepath.Join(dir, entry.Name()), Folder: folder, Modified: info.ModTime()})
		}
	}
	return found, err
}

// opened adds the first prompt. It returns the zero Summary for a file with no
// prompt, and for one from another folder whose slug is the same.
func (s Summary) opened() Summary {
	records, _ := transcript.Opening(s.Path, func(r *transcript.Record) bool { return isPrompt(r) && promptOf(r).Text != "/clear" })
	records = slices.DeleteFunc(records, func(r *transcript.Record) bool { return !isPrompt(r) })
	if len(records) == 0 {
		return Summary{}
	}
	if cwd := records[0].Cwd; slug(cwd) == slug(s.Folder) && !host.SameFolder(cwd, s.Folder) {
		return Summary{}
	}
	s.Opening = promptOf(records[len(records)-1]).Text
	return s
}

// find returns the transcript that a reference names: a path, an id or the
// start of one, or with no reference, the newest session of the folder.
func (h Home) find(folder, reference string) (string, error) {
	if reference == "" {
		for candidates, err := range h.projects(folder) {
			if err != nil {
				return "", err
			}
			if at := slices.IndexFunc(candidates, func(s Summary) bool { return s.opened().ID != "" }); at >= 0 {
				return candidates[at].Path, nil
			}
		}
		return "", fmt.Errorf("no Claude Code session in %s is for this folder or a parent: run this where Claude Code ran, name a session, or set CLAUDE_CONFIG_DIR", h.Dir)
	}
	path := reference
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Abs(path)
	} else if strings.ContainsAny(reference, `/\.`) {
		return "", fmt.Errorf("there is no transcript file at %s: give the path of a session's .jsonl file, or its id", reference)
	}
	var found []Summary
	for _, dir := range h.projectDirs("") {
		some, _ := transcripts(dir, "", strings.ToLower(reference)) // one unreadable project should not hide the others
		found = append(found, some...)
	}
	slices.SortFunc(found, func(a, b Summary) int { return b.Modified.Compare(a.Modified) })
	if len(found) == 0 {
		return "", fmt.Errorf("no session in %s has an id that starts with %q: `prewind sessions` lists this folder's", h.Dir, reference)
	}
	if other := slices.IndexFunc(found, func(s Summary) bool { return s.ID != found[0].ID }); other >= 0 {
		return "", fmt.Errorf("%q starts several session ids, such as %s and %s: give more of it", reference, found[0].ID, found[other].ID)
	}
	return found[0].Path, nil
}
