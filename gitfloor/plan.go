package gitfloor

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// Plan is what putting a state back would do. Making one changes nothing.
type Plan struct {
	Project string
	Files   []FileChange // by path
	// Staged are the paths whose staged version goes back, and Refs the branches
	// and stash entries that do, in words.
	Staged, Refs []string
	// Problems are what cannot be put back.
	Problems []Problem

	folders []file
	repos   []repoChange
}

// FileChange is one path that a restore writes or deletes.
type FileChange struct {
	Path string
	// Now is what is there, unread.
	Now checkpoint.Node
	// Delete is set if the path was absent.
	Delete bool

	wanted file
	// from is the repository whose commit has the content, or copy a file that
	// has. With neither, the store has it.
	from, copy string
}

// Mode is the permission bits that the file gets.
func (c FileChange) Mode() fs.FileMode { return c.wanted.permissions() }

type repoChange struct {
	dir    string
	refs   []ref
	staged []file
	// reset is a commit that the index goes back to first, since its branch does.
	reset string
}

// Empty reports whether the plan has nothing to do.
func (p Plan) Empty() bool { return len(p.Files)+len(p.Staged)+len(p.Refs) == 0 }

// Options narrow a restore.
type Options struct {
	// Paths are the only ones restored, with all that is under them, if there are any.
	Paths []string
	// FilesOnly leaves the index and refs alone.
	FilesOnly bool
}

// Plan compares a state with the present.
func (s Store) Plan(ctx context.Context, state State, options Options) (Plan, error) {
	options.Paths = slices.Clone(options.Paths)
	for i, name := range options.Paths {
		options.Paths[i] = host.Own(name)
	}
	p := planner{Store: s, Options: options, manifest: state.manifest, plan: Plan{Project: state.Project}, wanted: map[string]FileChange{}}
	for _, problem := range state.Unsaved {
		if p.selects(problem.Path) {
			p.plan.Problems = append(p.plan.Problems, Problem{problem.Path, "it was not saved: " + problem.Reason})
		}
	}
	if err := p.wantScope(ctx); err != nil {
		return Plan{}, err
	}
	for _, f := range p.Files {
		if f.isFolder() && p.selects(string(f.Path)) && host.Lstat(string(f.Path)).Kind != checkpoint.Folder {
			p.plan.folders = append(p.plan.folders, f)
		}
		if p.selects(string(f.Path)) {
			p.wanted[string(f.Path)] = FileChange{Path: string(f.Path), wanted: f}
		}
	}
	p.plan.Files = differing(slices.Collect(maps.Values(p.wanted)))
	if !options.FilesOnly {
		p.planRepos(ctx)
	}
	return p.plan, ctx.Err()
}

type planner struct {
	Store
	Options
	manifest
	plan   Plan
	wanted map[string]FileChange
	today  map[string]*git.Status // of the repositories in scope
}

func (p *planner) selects(name string) bool { return len(p.Paths) == 0 || within(p.Paths, name) }

// repoOf is the state's innermost repository around a path.
func (m manifest) repoOf(name string) (found repo) {
	for _, r := range m.Repos {
		if len(r.Dir) > len(found.Dir) && host.Within(string(r.Dir), name) {
			found = r
		}
	}
	return found
}

// accounts reports whether the state says what a path held, if only by leaving it out.
func (m manifest) accounts(name string) bool {
	return within(m.Scope, name) && !slices.ContainsFunc(m.Outside, func(o outside) bool { return host.Within(string(o.Path), name) })
}

// wantScope finds what the state implies for the paths that it does not list:
// those that differ from a commit now, or between its commit and today's.
func (p *planner) wantScope(ctx context.Context) error {
	var roots, names []string
	for _, folder := range p.Scope {
		for _, selected := range append(slices.Clone(p.Paths), string(folder)) {
			if host.Within(string(folder), selected) && p.selects(selected) {
				roots = append(roots, selected)
			}
		}
	}
	present := p.newSurvey()
	p.today = present.repos
	present.look(ctx, roots)
	for name, found := range present.found {
		// The files of a repository that came later are that repository's business.
		if found.repo == "" || string(p.repoOf(name).Dir) == found.repo || p.repoOf(name).Dir == "" && !p.encloses(found.repo) {
			names = append(names, name)
		}
	}
	for dir := range present.repos {
		if string(p.repoOf(dir).Dir) != dir && p.accounts(dir) && p.encloses(dir) && !slices.ContainsFunc(p.Files, func(f file) bool { return host.Within(dir+"/.git", string(f.Path)) }) {
			p.plan.Problems = append(p.plan.Problems, Problem{dir, "it is a repository that came later, and is left as it is"})
		}
	}
	for path, reason := range present.outside {
		if reason != "" {
			p.plan.Problems = append(p.plan.Problems, Problem{path, "what is new in it stays, since " + reason})
		}
	}
	byRepo := map[name][]string{}
	for _, path := range names {
		byRepo[p.repoOf(path).Dir] = append(byRepo[p.repoOf(path).Dir], path)
	}
	for _, r := range append(slices.Clone(p.Repos), repo{}) {
		committed, err := p.committed(ctx, r, present.repos[string(r.Dir)], byRepo[r.Dir], roots)
		if err != nil {
			p.plan.Problems = append(p.plan.Problems, Problem{string(r.Dir),
				fmt.Sprintf("git no longer has commit %.12s there, so only the files that were uncommitted then can be put back", r.Head)})
			continue
		}
		for path, entry := range committed {
			if p.accounts(path) && p.selects(path) && p.repoOf(path).Dir == r.Dir && entry.Mode != git.ModeSubmodule {
				p.wanted[path] = FileChange{Path: path, wanted: file{name(path), entry.Mode, entry.ID}, from: string(r.Dir)}
			}
		}
	}
	return ctx.Err()
}

// encloses reports whether a folder lies strictly inside the state's scope.
func (m manifest) encloses(dir string) bool { return within(m.Scope, path.Dir(dir)) }

// committed gives what a state's commit has at some paths, and wherever today's
// commit differs from it.
func (p *planner) committed(ctx context.Context, r repo, today *git.Status, names, roots []string) (git.Entries, error) {
	entries, dir := git.Entries{}, git.Repo{Dir: string(r.Dir)}
	for _, name := range names {
		entries[name] = git.Entry{}
	}
	if r.Dir == "" || !slices.ContainsFunc(roots, func(root string) bool { return host.Within(dir.Dir, root) || host.Within(root, dir.Dir) }) {
		return entries, nil
	}
	if !git.IsTop(dir.Dir) && r.Head != "" {
		return nil, errors.New("the repository is gone")
	}
	if today != nil && today.Head != "" && today.Head != r.Head {
		changed, err := dir.Diff(ctx, r.Head, today.Head)
		if err != nil {
			return nil, err
		}
		for name := range changed {
			entries[name] = git.Entry{}
		}
	}
	if len(entries) == 0 || r.Head == "" {
		return entries, nil
	}
	tree, err := dir.Tree(ctx, r.Head, slices.Collect(maps.Keys(entries))...)
	for name := range entries {
		entries[name] = tree[name]
	}
	return entries, err
}

// differing keeps the changes that would change something, in order.
func differing(changes []FileChange) []FileChange {
	needed := make([]bool, len(changes))
	host.Each(len(changes), func(i int) {
		c := &changes[i]
		if host.Own(c.Path) == c.Path { // what lies behind a link is another path
			c.Now = host.Lstat(c.Path)
		}
		c.Delete = c.wanted.Mode == "" || c.wanted.isFolder()
		switch now := c.Now; {
		case c.Delete:
			needed[i] = now.Kind == checkpoint.File || now.Kind == checkpoint.Symlink
			return
		case c.from != "" && now.Kind == checkpoint.File && c.wanted.Mode != linkMode && now.Mode&0o100 == c.wanted.permissions()&0o100:
			c.wanted.Mode = modeOf(fileKind, now.Mode) // git knows only whether it may be run
		}
		needed[i] = !holds(c.Path, c.Now, c.wanted)
	})
	var kept []FileChange
	for i, c := range changes {
		if needed[i] {
			kept = append(kept, c)
		}
	}
	slices.SortFunc(kept, func(a, b FileChange) int { return cmp.Compare(a.Path, b.Path) })
	return kept
}

// holds reports whether a path is as a file record has it.
func holds(path string, now checkpoint.Node, f file) bool {
	if now.Kind == checkpoint.Symlink {
		return f.Mode == linkMode && f.Blob == objectID("blob", []byte(now.Target))
	} else if now.Kind != checkpoint.File || f.Mode != modeOf(fileKind, now.Mode) {
		return false
	}
	source, info, err := host.Open(host.Native(path))
	if err != nil {
		return false
	}
	defer source.Close()
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", info.Size())
	_, err = io.Copy(hash, source)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == f.Blob
}

// Latest returns the newest state of a folder's project that differs from the
// present, and the plan to put it back.
func (s Store) Latest(ctx context.Context, folder string, options Options) (State, Plan, error) {
	states, err := s.States(ctx, folder)
	tried := map[string]bool{}
	for _, state := range states {
		if content := key(fmt.Sprint(state.manifest)); !tried[content] {
			tried[content] = true
			if plan, err := s.Plan(ctx, state, options); err != nil || !plan.Empty() {
				return state, plan, err
			}
		}
	}
	return State{}, Plan{}, cmp.Or(err, fmt.Errorf("no saved state of %s differs from the present: `prewind floor list` shows them",
		cmp.Or(strings.Join(options.Paths, " or "), host.Display(Project(folder)))))
}

// Find returns the state with an id, or the start of one, in any project.
func (s Store) Find(ctx context.Context, id string) (State, error) {
	states, err := s.States(ctx, "")
	states = slices.DeleteFunc(states, func(s State) bool { return id == "" || !strings.HasPrefix(s.ID, id) })
	if len(states) == 1 {
		return states[0], nil
	} else if len(states) > 1 {
		return State{}, fmt.Errorf("%q starts the ids of several saved states: give more of it", id)
	}
	return State{}, cmp.Or(err, fmt.Errorf("there is no saved state %q: `prewind floor list` shows them", id))
}

// WithCopy adds to a plan that a path gets the content and mode of another file,
// or with no source, is deleted.
func (p Plan) WithCopy(path, source string) Plan {
	change := FileChange{Path: host.Own(path), Delete: source == "", copy: source}
	change.Now, change.wanted = host.Lstat(change.Path), file{Path: name(change.Path)}
	if source != "" {
		change.wanted.Mode = modeOf(fileKind, host.Lstat(source).Mode)
	}
	p.Files = append(slices.Clip(p.Files), change)
	return p
}
