package claudecode

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// How much is read to judge a folder that is gone.
const (
	sampledSessions = 3
	sampledHead     = 96 << 10
	sampledTail     = 256 << 10
)

// formerFolders finds the paths that a project had before it was renamed or
// moved, outermost first. Such a path is gone, its sessions began before any
// that was launched here, and they show this project's commits or files.
func (h Home) formerFolders(project string, tops []string, own, others []sessionFile) []string {
	if !host.IsFolder(project) {
		return nil
	}
	var arrived time.Time // by when the project was here
	byFolder := map[string][]sessionFile{}
	for _, file := range slices.Concat(own, others) {
		switch {
		case holder(tops, file.Folder) == "":
			byFolder[file.Folder] = append(byFolder[file.Folder], file)
		case pathname.Within(project, file.Folder) && (arrived.IsZero() || file.Started.Before(arrived)):
			arrived = file.Started
		}
	}
	var gone [][]sessionFile
	for folder, files := range byFolder {
		overlaps := slices.ContainsFunc(files, func(f sessionFile) bool { return f.Started.After(arrived) })
		if (arrived.IsZero() || !overlaps) && !host.Exists(folder) {
			gone = append(gone, files)
		}
	}
	if len(gone) == 0 {
		return nil
	}
	moves, formers := readHeadLog(project), make([]string, len(gone))
	parallel.Each(len(gone), func(i int) { formers[i] = h.formerFolder(project, moves, gone[i]) })
	slices.Sort(formers)
	return slices.DeleteFunc(slices.Compact(formers), func(former string) bool { return former == "" })
}

// formerFolder returns the path that a project had for some sessions of one
// folder, or empty if nothing shows that they were the project's.
func (h Home) formerFolder(project string, moves headLog, sessions []sessionFile) string {
	for _, session := range sessions[:min(len(sessions), sampledSessions)] {
		files := h.leftBy(session)
		former := formerTop(project, session.Folder, files)
		if mostlyHere(files, former, project) || moves.explains(session) {
			return former
		}
	}
	return ""
}

// leftFile says how many of a text's bytes are seen to be a session's last work on a file.
type leftFile func(text []byte) int

// leftBy is the files that the end of a session wrote, by path.
func (h Home) leftBy(session sessionFile) map[string]leftFile {
	files, activity := map[string]leftFile{}, session.ends().Tail(sampledTail)
	for _, backup := range activity.Backups {
		// A first backup is from before the session's work, and any clone may match it.
		if backup.Version > 1 && plainName(backup.Name) {
			files[pathname.From(session.Folder, backup.Key)] = func(text []byte) int {
				saved, _ := host.ReadFile(filepath.Join(h.backups(session.ID), backup.Name), history.MaxText)
				return lengthIf(bytes.Equal(saved, text), len(text))
			}
		}
	}
	for _, use := range activity.Uses {
		if use.Path != "" && use.Tool != "Read" && !use.Failed && !use.End.IsZero() {
			name := pathname.From(pathname.From("", use.Cwd), use.Path)
			files[name] = func(text []byte) int { return written(&use, text) }
		}
	}
	return files
}

// written is how many of a text's bytes a call is seen to have put there.
func written(use *transcript.Use, text []byte) int {
	input, _ := use.Texts().Input() // a damaged call shows nothing
	if input.Content != nil {
		return lengthIf(*input.Content == string(text), len(text))
	}
	if len(input.Edits) == 0 {
		return 0
	}
	edit := input.Edits[len(input.Edits)-1]
	return lengthIf(bytes.Contains(text, []byte(edit.New)) && !strings.Contains(edit.Old, edit.New), len(edit.New))
}

func lengthIf(matches bool, length int) int {
	if matches {
		return length
	}
	return 0
}

// formerTop guesses the top of the project that a session was launched in: of
// its folder and the gone ones above, the one that puts most of its files here.
func formerTop(project, launched string, files map[string]leftFile) string {
	best, most := launched, 0
	for top := launched; !host.Exists(top) && top != "/"; top = path.Dir(top) {
		count := 0
		for name := range files {
			if pathname.Within(top, name) && host.Exists(moved(name, top, project)) {
				count++
			}
		}
		if count > most {
			best, most = top, count
		}
	}
	return best
}

// moved is where a path is now that the folder which held it has moved.
func moved(name, from, to string) string { return path.Join(to, strings.TrimPrefix(name, from)) }

// minMatched is how many bytes must match, so that a few empty or stock files prove nothing.
const minMatched = 32

// mostlyHere reports whether at least half of the files that a session left in a folder are in the project.
func mostlyHere(files map[string]leftFile, former, project string) bool {
	var count, found, matched int
	for name, match := range files {
		if !pathname.Within(former, name) {
			continue
		}
		count++
		if text, err := host.ReadFile(host.Native(moved(name, former, project)), history.MaxText); err == nil {
			length := match(text)
			found, matched = found+min(length, 1), matched+length
		}
	}
	return 2*found >= count && matched >= minMatched
}

// headLog is the moves of a repository's HEAD, oldest first.
type headLog []headMove

type headMove struct {
	commit string
	at     time.Time // to the second
	// left is the branch that a checkout left. The last move, which stands for the
	// present and has no commit, leaves the branch that is checked out now.
	left string
}

// readHeadLog is empty if the project is no repository, or keeps no such file.
func readHeadLog(project string) (moves headLog) {
	repo := git.Repo{Dir: project}
	log, err := host.ReadFile(host.Native(repo.GitDir()+"/logs/HEAD"), history.MaxText)
	if err != nil {
		return nil
	}
	for line := range strings.Lines(string(log)) {
		// OLD NEW NAME <ADDRESS> SECONDS ZONE, then a tab and a message.
		entry, message, _ := strings.Cut(line, "\t")
		fields := strings.Fields(entry)
		if len(fields) < 4 {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
		move := headMove{commit: fields[1], at: time.Unix(seconds, 0)}
		if branches, ok := strings.CutPrefix(message, "checkout: moving from "); ok {
			move.left, _, _ = strings.Cut(branches, " ")
		}
		moves = append(moves, move)
	}
	return append(moves, headMove{at: time.Now(), left: strings.TrimPrefix(repo.Branch(), "refs/heads/")})
}

// explains reports whether HEAD was on the commit and the branch that a session
// saw, when it saw them. A clone that was made later has the commit, but not then.
func (l headLog) explains(session sessionFile) bool {
	if len(l) == 0 {
		return false
	}
	for _, status := range session.ends().Head(sampledHead).Statuses {
		branch, commit, _ := status.Head() // a damaged record names no commit
		for i, move := range l[:len(l)-1] {
			then := !status.At.Before(move.at) && status.At.Before(l[i+1].at.Add(statusDelay))
			if then && commit != "" && strings.HasPrefix(move.commit, commit) && l.branchAfter(i) == branch {
				return true
			}
		}
	}
	return false
}

// statusDelay is how long after git was asked a status may be dated.
const statusDelay = time.Minute

// branchAfter is the branch that was checked out after a move: the next to be left.
func (l headLog) branchAfter(move int) string {
	for _, later := range l[move+1:] {
		if later.left != "" {
			return later.left
		}
	}
	return "HEAD"
}
