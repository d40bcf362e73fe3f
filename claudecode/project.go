package claudecode

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
	"github.com/prewind/prewind/internal/workplace"
)

// sessionFile is a session's transcript, with what its two ends say of where it
// ran. Folders are in the model's form.
type sessionFile struct {
	ID       string
	Path     string // of the transcript
	Folder   string // where Claude Code was launched
	Started  time.Time
	Modified time.Time
	Size     int64
	// Orphaned marks a copy that Claude Code set aside. It has its session's ID.
	Orphaned bool
	// MovedTo is where the session went on, if it is no longer filed under Folder.
	MovedTo string

	// FormerFolder is the path that the project had then, if it has moved since.
	FormerFolder string
	// Outer marks a session that was launched above the project, or in the home.
	// Only some of its work, if any, is the project's.
	Outer bool

	// beside, if set, gives the subagents in its folder by their session. The sessions of a folder share it.
	beside func() map[string][]string
}

func (f sessionFile) ends() transcript.Ends { return transcript.Ends{Path: f.Path, Size: f.Size} }

// filedUnder is the slug of the folder that the transcript lies in.
func (f sessionFile) filedUnder() string {
	name := filepath.Base(filepath.Dir(f.Path))
	return name[:min(len(name), longestSlug)]
}

func newestFirst(a, b sessionFile) int {
	return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Path, b.Path))
}

// allSessions lists every session's transcript, newest first.
func (h Home) allSessions() []sessionFile { return sessionsIn(h.projectDirs("")) }

// sessionsIn lists the transcripts in some folders that say where they ran, newest first.
func sessionsIn(dirs []string) []sessionFile {
	listed := make([][]sessionFile, len(dirs))
	// One unreadable project should not hide the others.
	parallel.Each(len(dirs), func(i int) { listed[i], _ = transcripts(dirs[i], "") })
	files := slices.Concat(listed...)
	parallel.Each(len(files), func(i int) { files[i].locate() })
	files = slices.DeleteFunc(files, func(f sessionFile) bool { return f.Folder == "" })
	slices.SortFunc(files, newestFirst)
	return files
}

// transcripts lists the sessions in dir whose id starts with a prefix, without opening them.
func transcripts(dir, prefix string) ([]sessionFile, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var found []sessionFile
	beside := sync.OnceValue(func() map[string][]string { return subagentsIn(dir) })
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".jsonl")
		if !ok || !strings.HasPrefix(name, prefix) || isSubagent(entry.Name()) {
			continue
		}
		file := sessionFile{Path: filepath.Join(dir, entry.Name()), beside: beside}
		file.ID, _, file.Orphaned = strings.Cut(name, ".orphaned-")
		if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() {
			file.Modified, file.Size = info.ModTime(), info.Size()
			found = append(found, file)
		}
	}
	return found, err
}

// locate reads where the session was launched, and where it moved to.
func (f *sessionFile) locate() {
	cwd, started := f.ends().First()
	if cwd == "" {
		return
	}
	f.Folder, f.Started = pathname.From("", cwd), started
	// After /clear, a session starts wherever the shell was left.
	if launched := folderWithSlug(f.Folder, f.filedUnder()); launched != "" {
		f.Folder = launched
		return
	}
	last := pathname.From("", cmp.Or(f.ends().LastFolder(), cwd))
	f.MovedTo = cmp.Or(folderWithSlug(last, f.filedUnder()), last)
}

// folderWithSlug returns the folder, or the one above it, that has a slug. It is empty if none has.
func folderWithSlug(folder, wanted string) string {
	for last := ""; folder != last; last, folder = folder, path.Dir(folder) {
		if slug(pathname.Display(folder)) == wanted {
			return folder
		}
	}
	return ""
}

// projectSessions lists every transcript that may hold work on a folder's
// project, newest first. The folder need not exist, and may be in either form.
func (h Home) projectSessions(folder string) []sessionFile {
	project := workplace.Project(realFolder(folder))
	tops, home := worktrees(project), host.Real(host.Home())
	var own, others []sessionFile
	for _, file := range h.allSessions() {
		if slices.ContainsFunc(tops, file.ranIn) {
			own = append(own, file)
		} else {
			others = append(others, file)
		}
	}
	formers := h.formerFolders(project, tops, own, others)
	for i := range own {
		own[i].FormerFolder = holder(formers, own[i].Folder)
	}
	for _, file := range others {
		file.FormerFolder = holder(formers, file.Folder)
		above := pathname.Within(file.Folder, project) || file.MovedTo != "" && pathname.Within(file.MovedTo, project)
		file.Outer = file.FormerFolder == "" && (above || file.Folder == home)
		if file.FormerFolder != "" || file.Outer {
			own = append(own, file)
		}
	}
	slices.SortFunc(own, newestFirst)
	return own
}

// realFolder is the path that Claude Code files a folder's sessions under, in the model's form.
func realFolder(folder string) string {
	return host.Real(host.Absolute(folder))
}

// worktrees are the tops of a project's working trees, its own first. Those that
// Claude Code makes lie inside one of them, and so count even once removed.
func worktrees(project string) []string {
	if !git.IsTop(project) {
		return []string{project}
	}
	return append([]string{project}, git.Repo{Dir: project}.Worktrees()...)
}

// ranIn reports whether a session was launched in a folder or below, or moved there.
func (f sessionFile) ranIn(folder string) bool {
	if pathname.Within(folder, f.Folder) || f.MovedTo != "" && pathname.Within(folder, f.MovedTo) {
		return true
	}
	if f.filedUnder() != slug(pathname.Display(folder)) {
		return strings.EqualFold(folder, f.Folder) && host.SameFolder(host.Native(folder), host.Native(f.Folder))
	}
	// Slugs collide, so one counts only if no other folder of the session accounts for it.
	filed := cmp.Or(f.MovedTo, f.Folder)
	return slug(pathname.Display(filed)) != f.filedUnder() || host.SameFolder(host.Native(folder), host.Native(filed))
}

// holder returns the first of some folders that holds a path, or empty.
func holder(folders []string, name string) string {
	for _, folder := range folders {
		if pathname.Within(folder, name) {
			return folder
		}
	}
	return ""
}
