package gitfloor

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/git"
)

// Paths are those whose content, or absence, a saved state spells out.
func (s Store) Paths(state State) (paths []string, err error) {
	m, err := s.open().load(state)
	for _, f := range m.Files {
		if !f.mode().IsDir() {
			paths = append(paths, string(f.Path))
		}
	}
	return paths, err
}

// Describe says what each of some states had at some paths, under the same keys.
// A path that a state does not account for is left out of it.
func (s Store) Describe(ctx context.Context, states map[string]State, paths []string) (map[string]coverage.SavedState, error) {
	type commit struct{ dir, id string }
	trees := map[commit]git.Entries{}
	entries := map[string]map[string]git.Entry{}
	bySource := map[string]map[git.Entry]bool{} // by repository; the store is ""
	for key, state := range states {
		m, err := s.open().load(state)
		if err != nil {
			continue
		}
		account := m.account()
		listed := account.listed
		entries[key] = map[string]git.Entry{}
		for _, path := range paths {
			source, entry := "", git.Entry{}
			if f, ok := listed[path]; ok && f.Blob != "" {
				entry = f.entry()
			} else if !ok && !account.implies(path) {
				continue
			} else if r := m.repoOf(path); !ok && r.Head != "" {
				at := commit{string(r.Dir), r.Head}
				if _, done := trees[at]; !done {
					tree, err := git.Repo{Dir: at.dir}.Tree(ctx, at.id, slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return m.repoOf(p).Dir != r.Dir })...)
					if trees[at] = tree; err != nil {
						trees[at] = nil // git has dropped the commit
					}
				}
				if trees[at] == nil {
					continue
				}
				source, entry = at.dir, trees[at][path]
			}
			if entries[key][path] = entry; entry.Blob() {
				if bySource[source] == nil {
					bySource[source] = map[git.Entry]bool{}
				}
				bySource[source][entry] = true
			}
		}
	}
	nodes := map[git.Entry]checkpoint.Node{{}: {}}
	var failures error
	for source, blobs := range bySource {
		from := git.Repo{Dir: source}
		if source == "" {
			from = git.Repo{Dir: s.open().db.Dir, Bare: true}
		}
		failures = errors.Join(failures, readNodes(ctx, from, slices.Collect(maps.Keys(blobs)), nodes))
	}
	described := map[string]coverage.SavedState{}
	for key, state := range states {
		described[key] = coverage.SavedState{ID: state.ID, Files: map[string]checkpoint.Node{}}
		for path, entry := range entries[key] {
			if node, ok := nodes[entry]; ok {
				described[key].Files[path] = node
			}
		}
	}
	return described, failures
}

// readNodes adds to nodes the entries that a repository has, and that it lacks.
func readNodes(ctx context.Context, r git.Repo, entries []git.Entry, nodes map[git.Entry]checkpoint.Node) error {
	var files, links []string
	for _, entry := range entries {
		if _, done := nodes[entry]; done {
			continue
		} else if entry.Mode == git.ModeSymlink {
			links = append(links, entry.ID)
		} else {
			files = append(files, entry.ID)
		}
	}
	slices.Sort(files)
	contents, err := r.Contents(ctx, slices.Compact(files))
	for _, entry := range entries {
		if content, ok := contents[entry.ID]; ok && entry.Mode != git.ModeSymlink && nodes[entry].Kind == checkpoint.Absent {
			nodes[entry] = checkpoint.Node{Kind: checkpoint.File, Content: content, Mode: 0o644}
		}
	}
	return errors.Join(err, r.Objects(ctx, links, func(id string, _ int64, data io.Reader) error {
		target, err := io.ReadAll(data)
		nodes[git.Entry{Mode: git.ModeSymlink, ID: id}] = checkpoint.Node{Kind: checkpoint.Symlink, Target: string(target)}
		return err
	}))
}
