package claudecode

import (
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
	"github.com/prewind/prewind/internal/workplace"
)

// Summary is what can be said of a session without loading it.
type Summary struct {
	ID       string    `json:"id"`
	Path     string    `json:"path"`         // of the transcript
	Folder   string    `json:"folder"`       // where Claude Code was launched
	Opening  string    `json:"first_prompt"` // the first prompt
	Modified time.Time `json:"modified"`
	Running  bool      `json:"running"`
	// BackupsExpire is when a sweep may delete the backups. It is zero if the
	// session has none.
	BackupsExpire time.Time `json:"backups_expire,omitzero"`
}

// Sessions lists the sessions of a folder, or else of its nearest parent that
// has any, newest first. Those that moved elsewhere are among them, and those
// from before the project was renamed.
func (h Home) Sessions(folder string) ([]Summary, error) {
	folder = realFolder(folder)
	for candidates, err := range h.candidates(folder, h.projectSessions(folder)) {
		if err != nil {
			return nil, err
		}
		sessions := make([]Summary, len(candidates))
		parallel.Each(len(candidates), func(i int) { sessions[i] = candidates[i].summary() })
		sessions = slices.DeleteFunc(sessions, func(s Summary) bool { return s.ID == "" })
		if len(sessions) == 0 {
			continue
		}
		settings, _ := h.settings().Merged(sessions[0].Folder, "") // Open reports a broken file
		running := h.running()
		for i := range sessions {
			_, sessions[i].Running = running[sessions[i].ID]
			if info, err := os.Stat(h.backups(sessions[i].ID)); err == nil {
				sessions[i].BackupsExpire = info.ModTime().Add(modelInternals.Retention(settings))
			}
		}
		return sessions, nil
	}
	return nil, nil
}

// candidates yields the sessions of a folder, then of each of its parents, newest
// first: those of the located ones that were launched there, and all that are
// filed there, which are still unopened.
func (h Home) candidates(folder string, located []sessionFile) iter.Seq2[[]sessionFile, error] {
	project := workplace.Project(folder)
	return func(yield func([]sessionFile, error) bool) {
		for last, folder := "", folder; folder != last; last, folder = folder, path.Dir(folder) {
			var found []sessionFile
			listed := map[string]bool{}
			for _, file := range located {
				if file.launchedIn(project) == folder {
					found, listed[file.Path] = append(found, file), true
				}
			}
			for _, dir := range h.projectDirs(host.Native(folder)) {
				filed, err := transcripts(dir, "")
				if err != nil && !yield(nil, err) {
					return
				}
				for _, file := range filed {
					file.Folder = folder
					if !listed[file.Path] {
						found = append(found, file)
					}
				}
			}
			found = slices.DeleteFunc(found, func(f sessionFile) bool { return f.Orphaned })
			slices.SortFunc(found, newestFirst)
			if !yield(found, nil) {
				return
			}
		}
	}
}

// launchedIn is the present path of the folder that a project's session was launched in.
func (f sessionFile) launchedIn(project string) string {
	if f.FormerFolder != "" {
		return moved(f.Folder, f.FormerFolder, project)
	}
	return f.Folder
}

const longestSlug = transcript.LongestSlug

func slug(folder string) string { return transcript.Slug(folder) }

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

// worktreeDirs are the folders that hold the transcripts for a project's other
// working trees, and for those that Claude Code made and removed.
func (h Home) worktreeDirs(project string) (dirs []string) {
	var slugs []string
	for _, top := range worktrees(project) {
		if top != project {
			slugs = append(slugs, slug(host.Native(top)))
		}
	}
	made := slug(host.Native(project + "/.claude/worktrees"))
	for _, dir := range h.projectDirs("") {
		name := filepath.Base(dir)
		if strings.HasPrefix(name, made) || slices.Contains(slugs, name[:min(len(name), longestSlug)]) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// summary reads the first prompt. It returns the zero Summary for a file with no
// prompt, and for one from another folder whose slug is the same.
func (f sessionFile) summary() Summary {
	records, _ := transcript.Opening(f.Path, func(r *transcript.Record) bool {
		return isPrompt(r) && promptOf(r).Text != "/clear"
	})
	records = slices.DeleteFunc(records, func(r *transcript.Record) bool { return !isPrompt(r) })
	if len(records) == 0 {
		return Summary{}
	}
	cwd, folder := records[0].Cwd, host.Native(f.Folder)
	if slug(cwd) == slug(folder) && pathname.From("", cwd) != f.Folder && !host.SameFolder(cwd, folder) {
		return Summary{}
	}
	opening := promptOf(records[len(records)-1]).Text
	return Summary{ID: f.ID, Path: f.Path, Folder: folder, Opening: opening, Modified: f.Modified}
}

// newest returns the newest of the first candidates to have a session. It is zero if none has.
func (h Home) newest(folder string, located []sessionFile) (sessionFile, error) {
	for candidates, err := range h.candidates(folder, located) {
		if err != nil {
			return sessionFile{}, err
		}
		for _, file := range candidates {
			if file.summary().ID != "" {
				return file, nil
			}
		}
	}
	return sessionFile{}, nil
}

// findNewest returns the transcript of a folder's newest session. It looks among
// other projects' transcripts only if this project has none filed under it.
func (h Home) findNewest(folder string) (string, error) {
	folder = realFolder(folder)
	project := workplace.Project(folder)
	file, err := h.newest(folder, sessionsIn(h.worktreeDirs(project)))
	if err == nil && !pathname.Within(project, file.Folder) {
		file, err = h.newest(folder, h.projectSessions(folder))
	}
	if err == nil && file.Path == "" {
		err = fmt.Errorf("%w in %s for this folder or a parent", ErrNoSession, h.Dir)
	}
	return file.Path, err
}

// find returns the transcript that a reference names: a path, an id or the
// start of one, or with no reference, the newest session of the folder.
func (h Home) find(folder, reference string) (string, error) {
	if reference == "" {
		return h.findNewest(folder)
	}
	name := reference
	if !filepath.IsAbs(name) {
		name = filepath.Join(folder, name)
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return filepath.Abs(name)
	}
	if strings.ContainsAny(reference, `/\.`) {
		return "", fmt.Errorf("%w at %s: no transcript file is there", ErrNoSession, reference)
	}
	return h.findByID(reference)
}

func (h Home) findByID(start string) (string, error) {
	var found []sessionFile
	for _, dir := range h.projectDirs("") {
		some, _ := transcripts(dir, strings.ToLower(start)) // one unreadable project should not hide the others
		found = append(found, some...)
	}
	found = slices.DeleteFunc(found, func(f sessionFile) bool { return f.Orphaned })
	slices.SortFunc(found, newestFirst)
	if len(found) == 0 {
		return "", fmt.Errorf("%w in %s whose id starts with %q", ErrNoSession, h.Dir, start)
	}
	if other := slices.IndexFunc(found, func(f sessionFile) bool { return f.ID != found[0].ID }); other >= 0 {
		return "", fmt.Errorf("%q %w: it starts the ids of the sessions %s and %s", start, ErrAmbiguous, found[0].ID, found[other].ID)
	}
	return found[0].Path, nil
}
