package guard

import (
	"context"
	"io/fs"
	"path"
	"sync"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/shell"
)

// takeRepos deals with the repositories that a removal takes whole. One inside
// the project is saved as files. The project's own is not, nor is the store.
func (s *Stakes) takeRepos(ctx context.Context, c shell.Change) {
	pattern := onDisk(c.Path, false)
	if isSure(c) && takes(c.Files, scan.Ignored, false) && (pattern.Covers(s.Store, c.Tree) || pathname.Within(s.Store, pattern.Root())) {
		s.Beyond = append(s.Beyond, history.Problem{Path: s.Store, Reason: "it is where prewind keeps what it has saved"})
	}
	if s.TooWide(pattern.Root()) && host.IsFolder(pattern.Root()) {
		return
	}
	for _, dotGit := range removedRepos(ctx, c) {
		repo := git.Repo{Dir: path.Dir(dotGit)}
		if pathname.Within(repo.Dir, s.Project) && !repo.IsLinked() || s.TooWide(repo.Dir) {
			if isSure(c) {
				s.Beyond = append(s.Beyond, history.Problem{Path: dotGit, Reason: "it is the project's repository, with all of its history"})
			}
			continue
		}
		s.Roots = append(s.Roots, scan.Root{Path: dotGit, Committed: true}, scan.Root{Path: repo.Dir, Committed: true})
		if repo.IsLinked() { // its index and HEAD are elsewhere, and git removes them with it
			s.Roots = append(s.Roots, scan.Root{Path: host.Real(repo.GitDir())})
		}
	}
}

// removedRepos finds the .git folders and files that a removal destroys.
func removedRepos(ctx context.Context, c shell.Change) (found []string) {
	if c.Careful || c.Guess || !takes(c.Files, scan.Worktree, true) {
		return nil
	}
	pattern := onDisk(c.Path, false)
	root := pattern.Root()
	for inside := root; inside != "/"; inside = path.Dir(inside) {
		vital := root == inside || pathname.Within(inside+"/objects", root) || pathname.Within(inside+"/refs", root)
		if path.Base(inside) == ".git" && vital && git.IsTop(path.Dir(inside)) {
			return []string{inside}
		}
	}
	if !host.IsFolder(root) || ignore.IsCache(root) || !c.Tree && !pattern.Covers(root+"/.git/HEAD", false) {
		return nil
	}
	own, _ := git.Containing(root) // which git's own removals spare
	var mutex sync.Mutex
	// A folder that cannot be read cannot be removed either.
	_ = host.Walk(ctx, root, func(name string, entry fs.DirEntry) bool {
		if entry.Name() == ".git" && pattern.Covers(name, true) && (c.Files == 0 || path.Dir(name) != own.Dir) {
			mutex.Lock()
			found = append(found, name)
			mutex.Unlock()
		}
		return entry.Name() != ".git" && !ignore.IsCache(name)
	})
	return found
}
