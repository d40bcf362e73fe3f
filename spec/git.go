package spec

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/frozen"
	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/pathname"
)

// repository is the project's git repository, as an immutable value. The zero value has no commit.
type repository struct {
	branch   string // empty means the first
	branches frozen.Map[string, *commit]
	index    tree
	newest   *commit // on any branch, or on none
}

// tree is files and symlinks, by real path.
type tree = frozen.Map[string, checkpoint.Node]

type commit struct {
	tree tree
	// added are the paths that were given to it.
	added  []string
	parent *commit
	// earlier is the commit that was made before it, on whichever branch.
	earlier *commit
}

func (r repository) current() string { return cmp.Or(r.branch, "main") }

func (r repository) head() *commit {
	head, _ := r.branches.Get(r.current())
	return head
}

// resolve finds a commit by a name such as main, HEAD~2 or HEAD^.
func (r repository) resolve(revision string) (*commit, error) {
	if r.head() == nil {
		return nil, errors.New("git has no commit yet: put `commit` before this")
	}
	start := strings.TrimRight(revision, "^")
	back := len(revision) - len(start)
	start, count, counted := strings.Cut(start, "~")
	found, _ := r.branches.Get(start)
	if start == "HEAD" {
		found = r.head()
	}
	if counted {
		number, err := strconv.ParseUint(cmp.Or(count, "1"), 10, 30)
		if back += int(number); err != nil {
			found = nil
		}
	}
	for ; found != nil && back > 0; back-- {
		found = found.parent
	}
	if found == nil {
		return nil, fmt.Errorf("git has no commit %s", revision)
	}
	return found, nil
}

// commit adds all that is at or under some paths, and commits. It takes an ignored path only if that is named.
func (r repository) commit(w worktree, paths []string) repository {
	next, tracked := &commit{parent: r.head(), earlier: r.newest}, r.index
	for name := range tracked.All() {
		if isUnder(paths, name) {
			r.index = r.index.Without(name)
		}
	}
	ignored := w.ignored()
	forced := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !ignored(name) })
	for name, node := range w.disk.Under("/") {
		if node.Kind != checkpoint.Folder && isUnder(paths, name) && (tracked.Has(name) || isUnder(forced, name) || !ignored(name)) {
			r.index, next.added = put(r.index, name, node), append(next.added, name)
		}
	}
	next.tree = r.index
	r.branches, r.newest = r.branches.With(r.current(), next), next
	return r
}

// put adds a file to a tree, in place of any that is where it needs a folder, or inside its path.
func put(t tree, name string, node checkpoint.Node) tree {
	for folder := path.Dir(name); folder != "/"; folder = path.Dir(folder) {
		t = t.Without(folder)
	}
	for inside := range t.From(name + "/") {
		if !pathname.Within(name, inside) {
			break
		}
		t = t.Without(inside)
	}
	return t.With(name, node)
}

func isUnder(paths []string, name string) bool {
	return slices.ContainsFunc(paths, func(top string) bool { return pathname.Within(top, name) })
}

// sameToGit reports whether git sees no difference. Of a mode it keeps only whether the owner can run the file.
func sameToGit(a, b checkpoint.Node) bool { return a.Holds(b) && a.Mode&0o100 == b.Mode&0o100 }

// revisions names each commit that a branch leads to, from HEAD if it can.
func (r repository) revisions() map[*commit]string {
	names := map[*commit]string{}
	follow := func(name string, tip *commit) {
		for back := 0; tip != nil && names[tip] == ""; back, tip = back+1, tip.parent {
			names[tip] = name + strings.Repeat("^", back)
		}
	}
	follow("HEAD", r.head())
	for name, tip := range r.branches.All() {
		follow(name, tip)
	}
	return names
}

// copies lists what the commits hold, the newest first.
func (r repository) copies() (copies []coverage.Copy) {
	revisions := r.revisions()
	for c := r.newest; c != nil; c = c.earlier {
		keeper := history.Branch
		if revisions[c] == "" {
			keeper = history.Nobody
		}
		for _, name := range c.added {
			node, _ := c.tree.Get(name)
			copies = append(copies, coverage.Copy{Path: name, Node: node, Keeper: keeper, Commit: revisions[c]})
		}
	}
	return copies
}

// ignored says which paths the project's .gitignore files exclude, as those are now.
func (w worktree) ignored() func(name string) bool {
	patterns := map[string]ignore.Patterns{}
	for name, node := range w.disk.Under(Project) {
		if path.Base(name) == ".gitignore" && node.Kind == checkpoint.File {
			patterns[path.Dir(name)] = ignore.Parse(w.texts.of(node.Content))
		}
	}
	excluded := func(name string) bool {
		for folder := path.Dir(name); pathname.Within(Project, folder); folder = path.Dir(folder) {
			if verdict := patterns[folder].Match(name[len(folder)+1:], w.at(name).Kind == checkpoint.Folder); verdict != ignore.Silent {
				return verdict == ignore.Exclude
			}
		}
		return false
	}
	return func(name string) bool {
		for ; len(patterns) > 0 && pathname.Within(Project, name); name = path.Dir(name) {
			if excluded(name) {
				return true
			}
		}
		return false
	}
}
