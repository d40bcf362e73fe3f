// Package workplace says which project a folder belongs to, and which folders are never one.
package workplace

import (
	"os"
	"path"
	"slices"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// Project is the folder whose states a folder shares: the top of its working
// tree, or else itself. A repository in the home folder, or above it, does not count.
func Project(folder string) string {
	folder = host.OnDisk(folder)
	if repo, ok := git.Containing(folder); ok && !TooWide(repo.Dir) {
		return repo.Dir
	}
	return folder
}

// Projects lists the projects that a command could change, given where Claude Code was
// launched and where the command runs. The first is the one that its state is listed under.
func Projects(launched, folder string) []string {
	first, here := Project(launched), Project(folder)
	switch {
	case git.Repo{Dir: here}.IsLinked():
		return []string{here}
	case TooWide(first) && git.IsTop(here):
		return []string{here}
	case pathname.Within(first, here):
		return []string{first}
	}
	return []string{first, here}
}

// TooWide reports whether a folder holds much that is not the user's work, and so
// is never saved or restored whole: the home and all above it, the folders of
// temporary files, and Claude Code's own.
func TooWide(folder string) bool { return FindWide().Has(folder) }

// Wide are the folders that are too wide, for a caller with many to ask about.
type Wide struct {
	home   string // and all above it
	others []string
}

// FindWide looks up where they are on this machine.
func FindWide() Wide {
	claude := host.OnDisk(host.ClaudeFolder())
	others := append(temporaryFolders(), "/", "/home", "/Users")
	return Wide{host.OnDisk(host.Home()), append(others, claude, claude+"/projects", claude+"/file-history")}
}

// Has reports whether a folder is one of them.
func (w Wide) Has(folder string) bool {
	return pathname.Within(folder, w.home) || slices.Contains(w.others, folder)
}

// IsTemporary reports whether a path lies in a folder of temporary files, and not in the home.
func IsTemporary(name string) bool {
	home := host.OnDisk(host.Home())
	temporary := slices.ContainsFunc(append(temporaryFolders(), "/var/tmp", "/dev"), func(folder string) bool { return pathname.Within(folder, name) })
	return temporary && (home == "" || !pathname.Within(home, name))
}

func temporaryFolders() []string {
	return []string{"/tmp", "/private/tmp", host.OnDisk(os.TempDir())}
}

// IgnoreFile is the name of the file at a project's top that says what to leave out or take in.
const IgnoreFile = ".prewindignore"

// IgnoreFiles are the paths of the files of patterns for a project. The last one wins.
func IgnoreFiles(project string) []string {
	return []string{path.Join(host.ConfigFolder(), "prewind", "ignore"), path.Join(project, IgnoreFile)}
}
