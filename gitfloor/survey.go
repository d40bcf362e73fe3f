package gitfloor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

// survey finds, in some folders, what git could not give back.
type survey struct {
	store Store
	own   string // the store's real path, which is never surveyed

	mutex   sync.Mutex
	found   map[string]finding
	folders []string // that were walked, and so are in no commit
	repos   map[string]*git.Status
	outside map[string]string // with the reason, if leaving it out is a loss
}

// finding is a path whose state no commit has.
type finding struct {
	repo  string // empty outside any
	class shell.Files
	// indexed is set if the file is just as it is staged.
	indexed bool
}

const maxRepos = 200

func (s Store) newSurvey() *survey {
	return &survey{store: s, own: host.Real(host.Path("", s.GitDir())), found: map[string]finding{}, repos: map[string]*git.Status{}, outside: map[string]string{}}
}

// look surveys some real paths, and all that is under them.
func (v *survey) look(ctx context.Context, roots []string) {
	byRepo := map[string][]string{}
	for _, root := range roots {
		repo, ok := git.Containing(root)
		if ok && !host.Within(repo.Dir+"/.git", root) {
			byRepo[repo.Dir] = append(byRepo[repo.Dir], root)
		} else {
			v.walk(ctx, root, finding{class: shell.Untracked})
		}
	}
	for dir, roots := range byRepo {
		v.ask(ctx, dir, roots)
	}
}

func (v *survey) ask(ctx context.Context, dir string, roots []string) {
	if len(v.repos) >= maxRepos {
		v.outside[dir] = fmt.Sprintf("there are more than %d repositories", maxRepos)
		return
	}
	status, err := git.Repo{Dir: dir}.Status(ctx, roots...)
	if err != nil { // then every file has to be saved
		for _, root := range roots {
			v.walk(ctx, root, finding{repo: dir, class: shell.Tracked | shell.Untracked})
		}
		return
	}
	wanted := func(name string) bool { return within(roots, name) }
	maps.DeleteFunc(status.Changed, func(name string, _ git.Entry) bool { return !wanted(name) })
	if earlier := v.repos[dir]; earlier != nil {
		maps.Copy(status.Changed, earlier.Changed)
		maps.Copy(status.Staged, earlier.Staged)
	}
	v.repos[dir] = &status
	for name := range status.Changed {
		if _, done := v.found[name]; !done && !slices.Contains(status.Submodules, name) {
			v.found[name] = finding{dir, shell.Tracked, !status.Unstaged[name]}
		}
	}
	for class, names := range map[shell.Files][]string{shell.Untracked: status.Untracked, shell.Ignored: status.Ignored, shell.Tracked: status.Submodules} {
		for _, name := range names {
			name, isFolder := strings.CutSuffix(name, "/")
			switch here := (finding{repo: dir, class: class}); {
			case host.Within(v.own, name):
				v.outside[v.own] = ""
			case class == shell.Ignored && Regenerable(name, isFolder):
				v.outside[name] = ""
			case !wanted(name): // a root may lie inside an ignored folder
				for _, root := range roots {
					if host.Within(name, root) {
						v.walk(ctx, root, here)
					}
				}
			case class == shell.Tracked && !git.IsTop(name): // a submodule that is not checked out
			case isFolder || class == shell.Tracked:
				v.walk(ctx, name, here)
			default:
				v.found[name] = here
			}
		}
	}
}

// walk lists all that is under a path which git knows nothing of.
func (v *survey) walk(ctx context.Context, root string, as finding) {
	var nested []string
	var files, folders []string
	visit := func(name string, isFolder bool) bool {
		isRepo := isFolder && name != as.repo && git.IsTop(name)
		v.mutex.Lock()
		defer v.mutex.Unlock()
		switch {
		case len(files)+len(v.found) > v.store.Limits.StateFiles:
		case isRepo:
			nested = append(nested, name)
		case name != root && path.Base(name) == ".git":
		case host.Within(v.own, name) || name != root && !strings.Contains(name, "/.git/") &&
			(isFolder && isCache(name) || as.class == shell.Ignored && Regenerable(name, isFolder)):
			v.outside[name] = ""
		case isFolder:
			folders = append(folders, name)
			return true
		default:
			files = append(files, name)
		}
		return false
	}
	var err error
	if visit(root, host.Lstat(root).Kind == checkpoint.Folder) {
		err = host.Walk(ctx, root, func(name string, entry fs.DirEntry) bool { return visit(name, entry.IsDir()) })
	}
	if len(files)+len(v.found) > v.store.Limits.StateFiles {
		v.outside[root] = fmt.Sprintf("it has more than the limit of %d files", v.store.Limits.StateFiles)
		return
	}
	if unreadable, ok := errorPath(err); ok {
		v.outside[unreadable] = "it cannot be read"
	}
	for _, name := range files {
		v.found[name] = as
	}
	v.folders = append(v.folders, folders...)
	for _, dir := range nested {
		v.ask(ctx, dir, []string{dir})
	}
}

func errorPath(err error) (string, bool) {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return host.Path("", failure.Path), true
	}
	return "", false
}

// within reports whether a path is at or under one of some folders.
func within[T ~string](folders []T, name string) bool {
	return slices.ContainsFunc(folders, func(folder T) bool { return host.Within(string(folder), name) })
}
