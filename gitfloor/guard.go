package gitfloor

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

// Command is a shell command that is about to run.
type Command struct {
	Text   string
	Folder string // absolute
	Home   string // for `~`; may be empty
	// Foreign marks a command that is not for bash, such as PowerShell's, and so opaque.
	Foreign bool
}

// Mode is what Guard does about a command that would lose work.
type Mode string

// The modes.
const (
	Save  Mode = "save"  // save the work, and let the command run
	Block Mode = "block" // report the work as Lost
)

// Decision is what Guard made of a command. With nothing in Lost or Unsaved, the
// command can run.
type Decision struct {
	// Lost is the uncommitted work that the command would destroy: paths, and
	// refs in words. It is only looked for when blocking.
	Lost []string
	// Unsaved is what the command could destroy, and could not be saved.
	Unsaved []Problem
	// Opaque is set if it could not be told what the command changes.
	Opaque bool
	// Named is set if the command names something that is Unsaved, and does not
	// merely run where it lies.
	Named bool
	// State is what was saved, if anything had to be.
	State *State
}

// Guard saves whatever a command could destroy that git cannot give back. With
// Block, it first looks for work that the command would lose, and saves nothing
// if it finds some. For a read-only command it touches neither git nor the disk.
//
// The label's Project may be any folder in it, and is by default the command's.
func (s Store) Guard(ctx context.Context, label Label, command Command, mode Mode) (decision Decision) {
	effects := shell.Effects{Opaque: []string{"another shell"}}
	if !command.Foreign {
		effects = shell.Analyze(command.Text, shell.Setting{Folder: command.Folder, Home: command.Home, Top: Project})
	}
	if effects.ReadOnly() {
		return decision
	}
	label.Project = Project(cmp.Or(label.Project, command.Folder))
	changes := concrete(effects.Changes)
	r := request{survey: s.newSurvey(), threats: threats(ctx, changes)}
	if mode == Block {
		if decision.Lost = s.losses(ctx, label.Project, changes, r.threats); len(decision.Lost) > 0 {
			return decision
		}
	}
	if decision.Opaque = len(effects.Opaque) > 0; decision.Opaque {
		r.scope, r.allRefs = append(r.scope, label.Project), true
		if here := Project(command.Folder); !host.Within(label.Project, here) {
			r.scope = append(r.scope, here)
		}
	}
	decision.Unsaved = r.cover(ctx, label.Project, changes)
	if len(r.scope)+len(r.searched)+len(r.threats) == 0 && !slices.ContainsFunc(r.files, exists) {
		return decision
	}
	state, err := s.save(ctx, label, r)
	if err != nil {
		at := slices.Concat(slices.DeleteFunc(r.files, func(name string) bool { return !exists(name) }), r.scope, r.searched, []string{label.Project})
		decision.Unsaved = append(decision.Unsaved, Problem{at[0], "saving failed: " + err.Error()})
		return decision
	}
	decision.Named = len(decision.Unsaved) > 0 || slices.ContainsFunc(state.Unsaved, func(p Problem) bool {
		return slices.ContainsFunc(changes, func(c shell.Change) bool { return c.Covers(p.Path) })
	})
	decision.State, decision.Unsaved = &state, append(decision.Unsaved, state.Unsaved...)
	return decision
}

func exists(name string) bool { return host.Lstat(name).Kind != checkpoint.Absent }

// askGitFrom is the size from which a named file is worth asking git about, and
// not just saved.
const askGitFrom = 4 << 20

// cover adds to a request all that some changes could destroy. It returns what
// is beyond saving.
func (r *request) cover(ctx context.Context, project string, changes []shell.Change) (beyond []Problem) {
	var patterns []shell.Change
	take := func(c shell.Change, pattern shell.Pattern) {
		name, exact := pattern.Literal()
		if !exact {
			c.Path, c.From = realPattern(pattern), ""
			patterns, r.searched = append(patterns, c), append(r.searched, c.Path.Root())
			return
		}
		for _, name := range slices.Compact([]string{host.Own(name), host.Real(name)}) {
			switch node := host.Lstat(name); {
			case node.Kind == checkpoint.Folder && !c.Tree:
			case node.Links > 1 && (c.Kind == shell.Write || c.Kind == shell.Copy || c.Kind == shell.Edit): // its other names change too
				r.files, r.scope = append(r.files, name), append(r.scope, project)
			case node.Content.Size() >= askGitFrom:
				patterns, r.searched = append(patterns, shell.Change{Path: shell.Exactly(name)}), append(r.searched, name)
			case c.Kind == shell.Unstage && node.Kind != checkpoint.Folder, c.Files == shell.Tracked && node.Kind != checkpoint.Folder:
				r.files, r.scope = append(r.files, name), append(r.scope, name) // for its staged version
			default:
				r.add(name)
			}
			if c.Kind == shell.Remove && !c.Tree || c.Kind == shell.Move {
				break // it does not follow a link
			}
		}
	}
	for i, c := range changes {
		switch c.Kind {
		case shell.Touch, shell.Append, shell.Preserve, shell.DropRef:
			continue
		case shell.Move:
			take(c, c.From)
			if slices.ContainsFunc(changes[i:], func(later shell.Change) bool { return later.Kind == shell.Remove && later.Covers(c.Path.Root()) }) {
				beyond = append(beyond, r.coverRepos(ctx, project, shell.Change{Kind: shell.Remove, Path: c.From, Tree: true})...)
			}
		case shell.Remove:
			beyond = append(beyond, r.coverRepos(ctx, project, c)...)
		default:
		}
		take(c, c.Path)
	}
	r.keep = func(name string) bool {
		return slices.ContainsFunc(patterns, func(c shell.Change) bool { return c.Path.Covers(name, c.Tree) })
	}
	return beyond
}

// realPattern resolves the symlinks before a pattern's first wildcard.
func realPattern(pattern shell.Pattern) shell.Pattern {
	root := shell.Exactly(pattern.Root())
	if real := host.Real(pattern.Root()); real != pattern.Root() && len(root) <= len(pattern) && pattern[:len(root)] == root {
		return shell.Exactly(real) + pattern[len(root):]
	}
	return pattern
}

// coverRepos deals with the repositories that a removal takes whole. One inside
// the project is saved as files. The project's own is not, nor is the store.
func (r *request) coverRepos(ctx context.Context, project string, c shell.Change) (beyond []Problem) {
	if store := host.Real(host.Path("", r.store.Dir)); (c.Files == 0 || c.Files&shell.Ignored != 0) && (c.Path.Covers(store, c.Tree) || host.Within(store, c.Path.Root())) {
		beyond = append(beyond, Problem{store, "it is where prewind keeps what it has saved"})
	}
	for _, dir := range removedRepos(ctx, c) {
		if host.Within(path.Dir(dir), project) {
			beyond = append(beyond, Problem{dir, "it is the project's repository, with all of its history"})
			continue
		}
		r.add(dir)
		r.whole = append(r.whole, path.Dir(dir))
		// A linked worktree's index and HEAD are elsewhere, and git removes them with it.
		if pointer, err := host.ReadFile(host.Native(dir), 1<<12); err == nil {
			if own := host.Path(path.Dir(dir), strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:"))); path.Base(path.Dir(own)) == "worktrees" {
				r.add(own)
			}
		}
	}
	return beyond
}

// removedRepos finds the .git folders and files that a removal destroys.
func removedRepos(ctx context.Context, c shell.Change) (found []string) {
	if c.Careful || c.Files != 0 && c.Files&shell.Nested == 0 {
		return nil
	}
	root := host.Own(c.Path.Root())
	pattern := realPattern(c.Path)
	if _, exact := c.Path.Literal(); exact {
		pattern = shell.Exactly(root)
	}
	for inside := root; inside != "/"; inside = path.Dir(inside) {
		if path.Base(inside) == ".git" && git.IsTop(path.Dir(inside)) && (root == inside || host.Within(inside+"/objects", root) || host.Within(inside+"/refs", root)) {
			return []string{inside}
		}
	}
	if host.Lstat(root).Kind != checkpoint.Folder || !c.Tree && !pattern.Covers(root+"/.git/HEAD", false) {
		return nil
	}
	var mutex sync.Mutex
	// A folder that cannot be read cannot be removed either.
	_ = host.Walk(ctx, root, func(name string, entry fs.DirEntry) bool {
		if entry.Name() == ".git" && pattern.Covers(name, true) && (c.Files == 0 || path.Dir(name) != Project(root)) {
			mutex.Lock()
			found = append(found, name)
			mutex.Unlock()
		}
		return entry.Name() != ".git" && !isCache(name)
	})
	return found
}
