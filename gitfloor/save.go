package gitfloor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/guard"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/internal/writer"
)

// Save saves all that git could not give back at and under some paths,
// or with none, in the label's project. Paths that cannot be saved are in the
// state's Unsaved; an error means that there is no state.
func (s Store) Save(ctx context.Context, label Label, paths ...string) (State, error) {
	label.Project = workplace.Project(label.Project)
	if len(paths) == 0 {
		paths = []string{label.Project}
	}
	r, wide := request{}, workplace.FindWide()
	var folders []string
	for _, path := range paths {
		switch path = host.Spelt(host.Absolute(path)); {
		case !host.IsFolder(path):
			r.roots = append(r.roots, scan.Root{Path: path, Committed: true})
		case wide.Has(path):
			return State{}, fmt.Errorf("%s is no project, and is never saved whole: name the files or folders to save", pathname.Display(path))
		case path == label.Project:
			r.addProject(path)
		default:
			r.roots, folders = append(r.roots, scan.Root{Path: path, Asked: true}), append(folders, path)
		}
	}
	r.names = func(path string, class scan.Class) scan.Reach {
		if class != scan.Worktree && within(folders, path) {
			return scan.All
		}
		return scan.Nothing
	}
	saved, err := s.open().save(ctx, label, r)
	state := saved.State
	for _, root := range r.roots {
		if skip := saved.tree.Skipped[root.Path]; skip.Kind != "" && label.Occasion == OnRequest {
			state.Unsaved = append(state.Unsaved, history.Problem{Path: root.Path, Reason: kindWords[skip.Kind]})
			state.Skipped = slices.DeleteFunc(state.Skipped, func(path string) bool { return path == root.Path })
		}
	}
	return state, err
}

// request is what a state is to hold.
type request struct {
	roots []scan.Root
	names func(string, scan.Class) scan.Reach
	// projects are the roots whose branches and stash are recorded too.
	projects []string
	// folders are recorded without what is in them.
	folders []string
	threats []guard.Threat
	// changes reports whether a command is seen to change a path. It is needed only with spare roots.
	changes func(string) bool
}

// addJournals adds those of each database that is named, without which its latest rows would be missing.
func (r *request) addJournals() {
	r.roots = slices.Clip(r.roots)
	for _, root := range r.roots {
		if !writer.IsDatabase(root.Path) {
			continue
		}
		for _, journal := range writer.Companions(root.Path) {
			r.roots = append(r.roots, scan.Root{Path: journal, Committed: true, Spare: root.Spare})
		}
	}
}

func (r *request) addProject(project string) {
	if !slices.Contains(r.projects, project) {
		r.roots, r.projects = append(r.roots, scan.Root{Path: project}), append(r.projects, project)
	}
}

// within reports whether a path is at or under one of some folders.
func within[T ~string](folders []T, path string) bool {
	return slices.ContainsFunc(folders, func(folder T) bool { return pathname.Within(string(folder), path) })
}

// saving is one state that is being saved.
type saving struct {
	opened
	batch *objects.Batch
	manifest
}

// add runs work that fills a manifest, and commits that as a state.
func (o opened) add(ctx context.Context, state *State, work func(*saving) error) error {
	if o.dir == "" {
		return errNoDir
	}
	err := o.db.Shared(ctx, func() error {
		s := &saving{opened: o, batch: o.db.NewBatch(), manifest: manifest{Saver: &saver{owner(host.Me()), host.Umask()}}}
		defer s.batch.Discard()
		if err := cmp.Or(work(s), ctx.Err()); err != nil {
			_ = s.batch.Flush() // so that the next save has that much less to do
			return err
		}
		state.Unsaved, state.Skipped = s.leftOut()
		err := o.commit(s.batch, state, s.manifest)
		o.noteGrowth(s.batch.Bytes)
		return err
	})
	return o.explain(err)
}

// outcome is a state that was saved, with all that went into it.
type outcome struct {
	State
	tree       scan.Tree
	candidates []candidate
}

func (o opened) save(ctx context.Context, label Label, r request) (outcome, error) {
	r.addJournals()
	var tree scan.Tree
	state := newState(label)
	scanner := o.scanner(label.Project)
	scanner.Names = r.names
	var files *fileSaver
	err := o.add(ctx, &state, func(s *saving) (err error) {
		refs := make([][]git.Ref, len(r.projects))
		var listing sync.WaitGroup
		for i, project := range r.projects {
			if git.IsTop(project) {
				// Where git fails, the scan takes every file.
				listing.Go(func() { refs[i], _ = git.Repo{Dir: project}.Refs(ctx, "refs/heads", git.StashRef) })
			}
		}
		tree, err = scanner.Scan(ctx, r.roots...)
		listing.Wait()
		if err != nil {
			return err
		}
		named := s.addScope(r, tree)
		files = s.addFiles(ctx, tree, named, scanner.Memory)
		s.addRest(r, tree)
		for _, dir := range slices.Sorted(maps.Keys(tree.Repos)) {
			s.addRepo(dir, tree.Repos[dir])
		}
		s.markMentioned(r, tree)
		for i, project := range r.projects {
			for _, each := range refs[i] {
				s.addRef(project, ref{Name: each.Name, Commit: each.Commit, Message: each.Message})
			}
		}
		for _, threat := range r.threats {
			s.addThreatened(ctx, threat)
		}
		return nil
	})
	if err != nil {
		return outcome{}, err
	}
	files.remember()
	scanner.Memory.Write(len(r.projects) > 0)
	return outcome{state, tree, files.candidates}, nil
}

// addScope records what the state accounts for, and returns the files that were asked for by name.
func (s *saving) addScope(r request, tree scan.Tree) (named map[string]bool) {
	named = map[string]bool{}
	scope := slices.Clone(tree.Worktrees)
	for _, root := range r.roots {
		stat, err := host.StatOf(root.Path)
		if root.Picky || err != nil {
			continue
		}
		if stat.IsFolder() || !root.Committed {
			scope = append(scope, root.Path)
		}
		if _, found := tree.Files[root.Path]; !stat.Exists && !found && !named[root.Path] {
			s.Files = append(s.Files, file{Path: name(root.Path)})
		}
		named[root.Path] = true
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(scope))) {
		s.Scope = append(s.Scope, name(path))
	}
	return named
}

// addRest records the folders, the unusual modes and what was skipped.
func (s *saving) addRest(r request, tree scan.Tree) {
	folders := maps.Clone(tree.Folders)
	for _, path := range r.folders {
		if stat, _ := host.StatOf(path); stat.IsFolder() {
			folders[path] = stat
		}
	}
	for path, stat := range folders {
		s.Files = append(s.Files, describe(path, stat.Mode, stat.Owner))
	}
	for path, stat := range tree.Modes {
		s.Modes = append(s.Modes, describe(path, stat.Mode, stat.Owner))
	}
	for path, skip := range tree.Skipped {
		s.Outside = append(s.Outside, outside{name(path), skip.Failure, skip.Kind, stampOf(skip.Stat)})
	}
	byPath := func(a, b file) int { return cmp.Compare(a.Path, b.Path) }
	slices.SortFunc(s.Files, byPath)
	slices.SortFunc(s.Modes, byPath)
	slices.SortFunc(s.Outside, func(a, b outside) int { return cmp.Compare(a.Path, b.Path) })
}

// markMentioned marks the files that are not the project's, and that a command only mentions.
// Their staged versions are not recorded.
func (s *saving) markMentioned(r request, tree scan.Tree) {
	if !slices.ContainsFunc(r.roots, func(root scan.Root) bool { return root.Spare }) {
		return
	}
	whole := map[string]bool{}
	for _, root := range r.roots {
		whole[root.Path] = whole[root.Path] || !root.Picky && !root.Spare
	}
	mentioned := func(f file) bool {
		for at := string(f.Path); at != "/"; at = path.Dir(at) {
			if whole[at] {
				return false
			}
			if kind := tree.Skipped[at].Kind; kind == scan.OtherWorktree || kind == scan.Closed {
				break
			}
		}
		return !r.changes(string(f.Path))
	}
	for i, f := range s.Files {
		s.Files[i].Mentioned = mentioned(f)
	}
	for i := range s.Repos {
		s.Repos[i].Staged = slices.DeleteFunc(s.Repos[i].Staged, mentioned)
	}
	s.Modes = slices.DeleteFunc(s.Modes, mentioned)
}

// repo returns the manifest's entry for a repository, which it adds if need be.
func (s *saving) repo(dir string) *repo {
	at := slices.IndexFunc(s.Repos, func(r repo) bool { return string(r.Dir) == dir })
	if at < 0 {
		at, s.Repos = len(s.Repos), append(s.Repos, repo{Dir: name(dir)})
	}
	return &s.Repos[at]
}

func (s *saving) addRepo(dir string, found scan.Repo) {
	r := s.repo(dir)
	r.Head, r.Branch, r.Operation, r.Checkout = found.Head, found.Branch, found.Operation, found.Checkout
	maps.DeleteFunc(found.Staged, func(path string, _ git.Entry) bool { return !within(s.Scope, path) })
	s.addStaged(dir, found.Staged)
}

// addStaged copies some of an index's entries into the store.
func (s *saving) addStaged(dir string, entries git.Entries) {
	r, reader := s.repo(dir), git.Repo{Dir: dir}.Reader()
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[path]
		f := file{Path: name(path), Mode: entry.Mode, Blob: entry.ID}
		if entry.ID != "" && s.db.Stored(entry.ID) == 0 && !s.batch.Has(entry.ID) {
			err := reader.Read(entry.ID, func(kind string, size int64, data io.Reader) (err error) {
				f.Blob = ""
				if size <= s.limits.FileBytes {
					f.Blob, err = s.batch.Stream(kind, size, data)
				}
				return err
			})
			if err != nil {
				f.Blob = "" // git itself keeps it for two weeks
			}
		}
		if f.Blob != entry.ID {
			f.Object = entry.ID
		}
		r.Staged = append(r.Staged, f)
	}
}

func (s *saving) addRef(dir string, added ref) {
	r := s.repo(dir)
	at := slices.IndexFunc(r.Refs, func(other ref) bool {
		return other.Name == added.Name && other.Commit == added.Commit
	})
	if at < 0 {
		r.Refs = append(r.Refs, added)
	} else if added.Threatened {
		r.Refs[at] = added
	}
}

// addThreatened records a ref, with a pack of what only it leads to.
func (s *saving) addThreatened(ctx context.Context, t guard.Threat) {
	threatened := ref{Name: t.Name, Commit: t.Commit, Message: t.Message, Threatened: !t.Guess}
	if t.Alone {
		pack, err := t.Pack(ctx, s.limits.FileBytes)
		if err == nil {
			threatened.Pack, err = s.batch.Write("blob", pack)
		}
		if err != nil {
			s.Outside = append(s.Outside, outside{Path: name(refPath(t)), Reason: host.Reason(err)})
		}
	}
	s.addRef(t.Repo.Dir, threatened)
}

// refPath stands for a ref among paths.
func refPath(t guard.Threat) string { return t.Repo.Dir + "/.git/" + t.Name }
