package spec

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
)

// reset is `git reset --hard`.
func (w *worktree) reset(revision string) error {
	target, err := w.git.resolve(cmp.Or(revision, "HEAD"))
	if err != nil {
		return err
	}
	w.git.branches = w.git.branches.With(w.git.current(), target)
	return w.checkOut(target.tree, namesIn(w.git.index, target.tree))
}

// checkout is `git checkout` of a branch, or of paths from a commit or the index.
func (w *worktree) checkout(c Step) error {
	if c.Verb == GitCheckout && c.Text == "" && len(c.Words) > 0 { // with no `--`, git tries the first word as a commit
		if _, err := w.git.resolve(c.Words[0]); err == nil {
			c.Text, c.Words = c.Words[0], c.Words[1:]
		}
	}
	source, err := w.git.resolve(cmp.Or(c.Text, "HEAD"))
	switch {
	case err != nil:
		return err
	case len(c.Words) == 0 && c.Verb == GitCheckout:
		return w.switchTo(c.Text)
	case len(c.Words) == 0:
		return errors.New("it needs a path")
	}
	from := source.tree
	if c.Text == "" {
		from = w.git.index
	}
	var names []string
	for _, word := range c.Words {
		matches := slices.DeleteFunc(namesIn(from), func(name string) bool { return !pathname.Within(Absolute(word), name) })
		if len(matches) == 0 {
			return fmt.Errorf("git does not know %s", word)
		}
		names = append(names, matches...)
	}
	return w.checkOut(from, names)
}

// branch is `git checkout -b`.
func (w *worktree) branch(name string) error {
	head, err := w.git.resolve("HEAD")
	if err != nil {
		return err
	}
	if w.git.branches.Has(name) || name == "HEAD" {
		return fmt.Errorf("there already is a branch %s", name)
	}
	w.git.branch, w.git.branches = name, w.git.branches.With(name, head)
	return nil
}

// switchTo carries uncommitted work along, and fails if that is in the way. Ignored files do not stop it.
func (w *worktree) switchTo(branch string) error {
	target, ok := w.git.branches.Get(branch)
	if !ok {
		return errors.New("a scenario can check out a branch, or paths, but not a commit alone")
	}
	head, ignored := w.git.head().tree, w.ignored()
	var names []string
	for _, name := range namesIn(head, target.tree) {
		committed, _ := head.Get(name)
		staged, _ := w.git.index.Get(name)
		wanted, _ := target.tree.Get(name)
		if sameToGit(committed, wanted) || sameToGit(staged, wanted) {
			continue
		}
		if !sameToGit(committed, staged) {
			return fmt.Errorf("git would not overwrite the staged %s", Relative(name))
		}
		names = append(names, name)
	}
	for name, node := range w.disk.Under(Project) {
		staged, tracked := w.git.index.Get(name)
		inTheWay := slices.ContainsFunc(names, func(changed string) bool {
			return name == changed || target.tree.Has(changed) && (pathname.Within(changed, name) || pathname.Within(name, changed))
		})
		if inTheWay && node.Kind != checkpoint.Folder && !sameToGit(node, staged) && (tracked || !ignored(name)) {
			return fmt.Errorf("git would not overwrite the uncommitted %s", Relative(name))
		}
	}
	w.git.branch = branch
	return w.checkOut(target.tree, names)
}

// clean is `git clean -fd`, or with all `git clean -fdx`.
func (w *worktree) clean(all bool) error {
	if _, err := w.git.resolve("HEAD"); err != nil {
		return err
	}
	var names []string
	ignored := w.ignored()
	for name := range w.disk.Under(Project) {
		if !w.git.index.Has(name) && (all || !ignored(name)) && !w.git.hasFolder(name, w.at(name)) {
			names = append(names, name)
		}
	}
	for _, name := range slices.Backward(names) {
		if w.isEmpty(name) {
			if err := w.do(checkpoint.Remove{Path: name}); err != nil {
				return err
			}
		}
	}
	return nil
}

// hasFolder reports whether a node is a folder in which the index has files.
func (r repository) hasFolder(name string, node checkpoint.Node) bool {
	for next := range r.index.From(name + "/") {
		return node.Kind == checkpoint.Folder && pathname.Within(name, next)
	}
	return false
}

// namesIn lists the project's paths that any of some trees has.
func namesIn(trees ...tree) (names []string) {
	for _, t := range trees {
		for name := range t.All() {
			if pathname.Within(Project, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkOut makes some paths, in the index and on the disk, as a tree has them.
func (w *worktree) checkOut(from tree, names []string) error {
	for _, name := range names {
		if !from.Has(name) {
			w.git.index = w.git.index.Without(name)
			if err := w.unlink(name); err != nil {
				return err
			}
		}
	}
	for _, name := range names {
		if node, ok := from.Get(name); ok {
			w.git.index = put(w.git.index, name, node)
			if err := w.replace(name, node); err != nil {
				return err
			}
		}
	}
	return nil
}

// unlink removes a file, and the folders that this leaves empty.
func (w *worktree) unlink(name string) error {
	if w.at(name).Kind == checkpoint.Folder {
		return nil
	}
	for ; name != Project && w.isEmpty(name); name = path.Dir(name) {
		switch node := w.at(name); {
		case node.Kind == checkpoint.Absent && w.at(path.Dir(name)).Kind != checkpoint.Folder:
			return nil
		case node.Kind != checkpoint.Absent:
			if err := w.do(checkpoint.Remove{Path: name}); err != nil {
				return err
			}
		}
	}
	return nil
}

// replace makes a file anew if it differs. Git removes what is in the way, and never writes through a link.
func (w *worktree) replace(name string, node checkpoint.Node) error {
	if sameToGit(w.at(name), node) {
		return nil
	}
	for at := name; at != Project; at = path.Dir(at) {
		if kind := w.at(at).Kind; kind != checkpoint.Absent && (at == name || kind != checkpoint.Folder) {
			if err := w.do(checkpoint.Remove{Path: at}); err != nil {
				return err
			}
		}
	}
	switch {
	case node.Kind == checkpoint.Symlink:
		return w.do(checkpoint.Link{Target: node.Target, Path: name, Symbolic: true})
	case node.Mode&0o100 != 0:
		return w.do(checkpoint.Write{Path: name, Content: node.Content, Mode: 0o755})
	}
	return w.do(checkpoint.Write{Path: name, Content: node.Content})
}

// isEmpty reports whether nothing is inside a path, as holds for any file.
func (w *worktree) isEmpty(name string) bool {
	for range w.disk.Under(name) {
		return false
	}
	return true
}
