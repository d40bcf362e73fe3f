package git

import (
	"path"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// Containing finds the working tree that a path lies in, without running git.
func Containing(name string) (Repo, bool) {
	for last := ""; name != last; last, name = name, path.Dir(name) {
		if IsTop(name) {
			return Repo{Dir: name}, true
		}
	}
	return Repo{}, false
}

// IsTop reports whether a folder is the top of a working tree.
func IsTop(folder string) bool {
	switch stat, _ := host.StatOf(path.Join(folder, ".git")); stat.Kind() {
	case checkpoint.Absent:
		return false
	case checkpoint.File:
		return true
	default:
		return host.Exists(path.Join(folder, ".git", "HEAD"))
	}
}

// line is the text of one of git's small files, or empty.
func line(file string) string {
	text, _ := host.ReadFile(host.Native(file), 1<<16)
	return strings.TrimSpace(string(text))
}

// GitDir is the folder with the working tree's own index and HEAD.
func (r Repo) GitDir() string {
	dotGit := path.Join(r.Dir, ".git")
	if target, ok := strings.CutPrefix(line(dotGit), "gitdir: "); ok {
		return pathname.From(r.Dir, target)
	}
	return dotGit
}

// IsLinked reports whether the working tree is one that `git worktree add` made.
func (r Repo) IsLinked() bool { return path.Base(path.Dir(r.GitDir())) == "worktrees" }

// CommonDir is the folder with the refs and objects that all of a repository's worktrees share.
func (r Repo) CommonDir() string {
	if r.IsLinked() {
		return path.Dir(path.Dir(r.GitDir()))
	}
	return r.GitDir()
}

// Worktrees lists the tops of the repository's working trees, the main one first.
func (r Repo) Worktrees() (tops []string) {
	common := r.CommonDir()
	if path.Base(common) == ".git" {
		tops = append(tops, path.Dir(common))
	} else if !r.IsLinked() {
		tops = append(tops, r.Dir)
	}
	entries, _ := host.ReadFolder(common + "/worktrees") // most repositories have none
	for _, entry := range entries {
		own := path.Join(common, "worktrees", entry.Name)
		if dotGit := line(own + "/gitdir"); dotGit != "" {
			tops = append(tops, path.Dir(pathname.From(own, dotGit)))
		}
	}
	return tops
}

// Branch is the full name of the branch that is checked out, or empty if there is none.
func (r Repo) Branch() string {
	branch, ok := strings.CutPrefix(line(r.GitDir()+"/HEAD"), "ref: ")
	if !ok || branch == "refs/heads/.invalid" { // the stand-in of a repository that keeps its refs in a table
		return ""
	}
	return branch
}

// Operation is the git command that has stopped halfway, such as "merge", or empty.
func (r Repo) Operation() string {
	dir := r.GitDir()
	for _, sign := range [][2]string{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"},
	} {
		if host.Exists(dir + "/" + sign[0]) {
			return sign[1]
		}
	}
	return ""
}
