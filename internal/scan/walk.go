package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
)

// walk is one scan under way. It goes level by level, so that at a limit it is the
// deepest folders that are left out.
type walk struct {
	Scanner
	Tree
	repos map[string]*repository
	// unusable are the repositories that are scanned as plain folders.
	unusable map[string]bool
	whole    []string // the roots so far that are not picky
	// These count the entries so far that are not tracked.
	met, metSpare, metSearched atomic.Int64
}

// visit is a path, with what it inherits from the folders above it.
type visit struct {
	path string
	host.Stat
	around host.Owner // of its folder
	repo   *repository
	class  Class
	// part is that of the repository's index for a tracked folder.
	part git.Part

	picky, spare bool
	// wanted is set where the user has said that names do not matter.
	wanted bool
	// searched is set in build output that is looked through for included files.
	searched bool
	// root is set for a root itself.
	root bool
}

func newWalk(s Scanner, unusable map[string]bool) *walk {
	if s.Names == nil {
		s.Names = func(string, Class) Reach { return Nothing }
	}
	return &walk{Scanner: s, repos: map[string]*repository{}, unusable: unusable, Tree: Tree{
		Files: map[string]File{}, Folders: map[string]host.Stat{}, Modes: map[string]host.Stat{},
		Repos: map[string]Repo{}, Skipped: map[string]Skip{},
	}}
}

func inGitFolder(name string) bool { return strings.Contains(name+"/", "/.git/") }

func (w *walk) start(ctx context.Context, root Root) {
	covered := slices.ContainsFunc(w.whole, func(outer string) bool {
		return pathname.Within(outer, root.Path) && inGitFolder(outer) == inGitFolder(root.Path)
	})
	if covered && !w.IsSkipped(root.Path) {
		return
	}
	stat, err := host.StatOf(root.Path)
	if err != nil {
		w.fail(visit{path: root.Path}, err)
		return
	}
	parent, _ := host.StatOf(path.Dir(root.Path))
	v := visit{path: root.Path, Stat: stat, around: parent.Owner, class: Untracked, picky: root.Picky, spare: root.Spare, root: true}
	if !root.Committed {
		v.repo = w.repoAround(ctx, root.Path)
	}
	if !root.Picky {
		w.whole = append(w.whole, root.Path)
		delete(w.Skipped, root.Path)
	}
	if v.repo != nil {
		v.repo.enter(v)
		var clean bool
		v.class, clean = v.repo.classOf(v.repo.Index.Whole(), v.repo.relative(v.path), stat, v.around, w.Memory)
		if clean {
			return
		}
		v.part = v.repo.Index.Whole().Inside(v.repo.relative(v.path))
	}
	v.wanted = root.Asked && !git.IsTop(root.Path) && root.Path != w.Project && (w.underOutput(v) || w.kindByName(v) == Cache)
	w.run(ctx, []visit{v})
}

// repoAround opens the repository that a root lies in, if there is one that counts.
func (w *walk) repoAround(ctx context.Context, root string) *repository {
	around, ok := git.Containing(root)
	if !ok || inGitFolder(root) || around.Dir != root && w.Home != "" && pathname.Within(around.Dir, w.Home) {
		return nil
	}
	return w.open(ctx, around.Dir)
}

func (w *walk) open(ctx context.Context, dir string) *repository {
	if w.repos[dir] == nil && !w.unusable[dir] {
		w.repos[dir] = openRepository(ctx, dir)
	}
	return w.repos[dir]
}

// run takes the tracked folders first, so that git is asked about the rest in few calls.
func (w *walk) run(ctx context.Context, waiting []visit) {
	for len(waiting) > 0 && ctx.Err() == nil {
		var level, later, folders []visit
		for _, v := range waiting {
			if v.class == Tracked {
				level = append(level, v)
			} else {
				later = append(later, v)
			}
		}
		if len(level) == 0 {
			level, later = later, nil
			markIgnored(ctx, level)
		}
		for _, v := range level {
			switch taken := w.judge(&v); {
			case taken && v.IsFolder():
				folders = append(folders, v)
			case taken:
				w.addFile(v)
			}
		}
		waiting = slices.Concat(later, w.read(ctx, folders))
	}
}

func markIgnored(ctx context.Context, level []visit) {
	asked := map[*repository][]string{}
	for _, v := range level {
		if v.repo != nil && v.class == Untracked {
			asked[v.repo] = append(asked[v.repo], v.repo.relative(v.path))
		}
	}
	for repo, names := range asked {
		ignored, _ := repo.git.Ignored(ctx, names) // what is not known to be ignored is taken
		for i, v := range level {
			if v.repo == repo && ignored[repo.relative(v.path)] {
				level[i].class = Ignored
			}
		}
	}
}

// judge decides whether a path is taken, and how.
func (w *walk) judge(v *visit) (taken bool) {
	relative := w.fromProject(v.path)
	verdict := w.Patterns.Match(relative, v.IsFolder())
	if v.root {
		verdict = w.Patterns.Inherited(relative, v.IsFolder())
	}
	switch {
	case !v.Exists || v.Kind() == checkpoint.Special: // a socket or a FIFO holds nothing
		return false
	case slices.Contains(w.Closed, v.path) || strings.HasPrefix(path.Base(v.path), StagingPrefix):
		return w.skip(*v, Closed)
	case verdict == ignore.Exclude && v.path != w.Project:
		return w.skip(*v, Excluded)
	case verdict == ignore.Include:
		v.wanted, v.picky, v.spare, v.searched = true, false, false, false
	}
	leadsToIncluded := v.IsFolder() && w.Patterns.IncludesInside(relative)
	switch kind := w.kindByName(*v); {
	case kind == Cache && !leadsToIncluded:
		return w.skip(*v, Cache)
	case kind == Cache:
		w.skip(*v, Cache)
		v.picky, v.spare, v.searched = true, true, false
	case kind == Output && v.root:
		v.spare = true
	case kind == Output && w.Names(v.path, Ignored) == All:
		v.spare = true
	case kind == Output:
		w.skip(*v, Output)
		v.searched = w.SearchOutput && !v.picky
		v.picky, v.spare = true, true
	}
	if !v.picky {
		return true
	}
	reach := w.Names(v.path, v.class)
	return reach == All || v.IsFolder() && (reach == Inside || leadsToIncluded || v.searched)
}

// kindByName is the kind that a path's name suggests, if any.
func (w *walk) kindByName(v visit) Kind {
	switch {
	case v.class == Tracked || v.wanted || inGitFolder(v.path) || v.path == w.Project:
		return ""
	case v.IsFolder() && (ignore.IsCache(v.path) || host.Exists(v.path+"/CACHEDIR.TAG")):
		return Cache
	case v.spare:
		return ""
	case v.class == Ignored && ignore.LooksLikeOutput(v.path, v.IsFolder()), v.root && v.class == Ignored && w.underOutput(v):
		return Output
	}
	return ""
}

// underOutput reports whether a path, or a folder between it and its project, is named as output.
func (w *walk) underOutput(v visit) bool {
	for name := v.path; name != "/" && name != w.Project && !git.IsTop(name); name = path.Dir(name) {
		if ignore.LooksLikeOutput(name, name != v.path || v.IsFolder()) {
			return true
		}
	}
	return false
}

// skip records a path that is left out by choice. It returns false, for "not taken".
func (w *walk) skip(v visit, kind Kind) bool {
	if !v.picky || v.root { // else it was never to be accounted for
		w.Skipped[v.path] = Skip{Stat: v.Stat, Kind: kind}
	}
	return false
}

var errTooMany = errors.New("too many files")

func (w *walk) fail(v visit, err error) {
	switch {
	case v.spare:
		w.skip(v, Output)
	case errors.Is(err, errTooMany):
		w.Skipped[v.path] = Skip{Failure: fmt.Sprintf("it lies past the first %d files", w.MaxFiles)}
	case !errors.Is(err, fs.ErrNotExist):
		w.Skipped[v.path] = Skip{Failure: "it cannot be read: " + host.Reason(err)}
	}
}

func (w *walk) addFile(v visit) {
	if _, found := w.Files[v.path]; found && v.spare {
		return
	}
	file := File{Stat: v.Stat, Class: v.class, Spare: v.spare}
	if v.repo != nil {
		file.Repo = v.repo.git.Dir
	}
	w.Files[v.path] = file
}

// listing is the outcome of reading one folder.
type listing struct {
	visits []visit
	// nested is set if the folder turned out to be the top of another repository.
	nested bool
	err    error
}

// read lists some folders, on every core, and returns what in them is still to be judged.
func (w *walk) read(ctx context.Context, folders []visit) (found []visit) {
	listings := make([]listing, len(folders))
	parallel.Each(len(folders), func(i int) {
		if ctx.Err() == nil {
			listings[i] = w.list(folders[i])
		}
	})
	var nested []visit
	for i, v := range folders {
		switch l := listings[i]; {
		case l.err != nil:
			w.fail(v, l.err)
		case l.nested && w.enterRepo(ctx, &v):
			nested = append(nested, v)
		case !l.nested:
			found = append(found, l.visits...)
			w.addFolder(v)
		}
	}
	if len(nested) > 0 {
		found = append(found, w.read(ctx, nested)...)
	}
	return found
}

func (w *walk) addFolder(v visit) {
	switch {
	case v.picky:
	case v.class != Tracked || v.repo.git.Dir == v.path:
		w.Folders[v.path] = v.Stat
	case unusual(v.Stat, v.around):
		w.Modes[v.path] = v.Stat
	}
}

// unusual reports whether a checkout would give a path another mode or owner.
func unusual(stat host.Stat, around host.Owner) bool {
	return stat.Owner != around || stat.Kind() != checkpoint.Symlink && !host.UsualMode(stat.Mode, host.Umask())
}

func (w *walk) list(folder visit) (l listing) {
	met, limit := &w.met, w.MaxFiles
	if folder.searched {
		met, limit = &w.metSearched, w.MaxSpare
	} else if folder.spare {
		met, limit = &w.metSpare, w.MaxSpare
	}
	if folder.class != Tracked && met.Load() > int64(limit) {
		return listing{err: errTooMany}
	}
	entries, err := host.ReadFolder(folder.path)
	if err != nil {
		return listing{err: err}
	}
	if w.isNested(folder, entries) {
		return listing{nested: true}
	}
	prefix := strings.TrimSuffix(folder.path, "/") + "/"
	for _, entry := range entries {
		class, clean := folder.class, false
		if folder.class == Tracked {
			class, clean = folder.repo.classOf(folder.part, entry.Name, entry.Stat, folder.Owner, w.Memory)
		}
		if clean || entry.Name == ".git" {
			continue
		}
		v := folder
		v.path, v.Stat, v.around, v.class, v.root = prefix+entry.Name, entry.Stat, folder.Owner, class, false
		if v.class == Tracked {
			v.part = folder.part.Inside(entry.Name)
		} else {
			met.Add(1)
		}
		l.visits = append(l.visits, v)
	}
	return l
}

func (w *walk) isNested(folder visit, entries []host.Entry) bool {
	if folder.repo != nil && folder.repo.git.Dir == folder.path || folder.repo == nil && w.unusable[folder.path] {
		return false
	}
	return slices.ContainsFunc(entries, func(e host.Entry) bool { return e.Name == ".git" }) && git.IsTop(folder.path)
}

// maxRepos is how many repositories one scan asks git about.
const maxRepos = 200

// enterRepo moves a folder's visit into the repository whose top it is, unless that is skipped.
func (w *walk) enterRepo(ctx context.Context, v *visit) bool {
	if v.repo != nil {
		v.repo.nested = append(v.repo.nested, v.path)
	}
	if len(w.repos) >= maxRepos {
		w.Skipped[v.path] = Skip{Failure: fmt.Sprintf("it lies past the first %d repositories", maxRepos)}
		return false
	}
	if (git.Repo{Dir: v.path}).IsLinked() {
		switch reach := w.Names(v.path, Worktree); {
		case reach == Nothing:
			return w.skip(*v, OtherWorktree)
		case reach == Inside:
			w.skip(*v, OtherWorktree)
			v.picky = true
		case !v.picky:
			w.Worktrees = append(w.Worktrees, v.path)
		}
	}
	v.class, v.repo = Untracked, w.open(ctx, v.path)
	if v.repo != nil {
		v.class, v.part = Tracked, v.repo.Index.Whole()
		v.repo.enter(*v)
	}
	return true
}

// fromProject is a path as the user's patterns name it. Outside the project it is from the root.
func (w *walk) fromProject(name string) string {
	if pathname.Within(w.Project, name) {
		name = name[len(w.Project):]
	}
	return strings.TrimPrefix(name, "/")
}

// excluded reports whether the user's patterns exclude a file, and records it if so.
func (w *walk) excluded(name string) bool {
	if w.Patterns.Inherited(w.fromProject(name), false) != ignore.Exclude {
		return false
	}
	if !w.IsSkipped(name) {
		w.Skipped[name] = Skip{Kind: Excluded}
	}
	return true
}
