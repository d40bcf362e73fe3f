// Package gitsource tells the history what a working tree's repository holds.
//
// It only reads. It takes no lock, fetches nothing, and runs the user's filters
// only when the bytes of a converted file are asked for.
package gitsource

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
)

// ErrNoRepository is the Failure for a folder that is in no working tree.
var ErrNoRepository = errors.New("it is not in a git repository")

// Query says which part of a repository is of interest.
//
// Unless Only is set, Copies also has the staged versions, and both sides of each
// change by a commit that was made since Since, or that no branch leads to.
type Query struct {
	// Since is when Heads start.
	Since time.Time
	// Paths are absolute files or folders, for which Copies has every content in the whole history.
	Paths []string
	// Only leaves all other paths out of Copies, and leaves out Orphans.
	Only bool
	// Match, if it is set, selects more paths. It costs a look at every change ever committed.
	Match func(path string) bool
}

// Read asks git about the working tree that a folder lies in.
func Read(ctx context.Context, dir string, q Query) replay.Repo {
	repo, ok := git.Containing(dir)
	if !ok {
		return replay.Repo{Dir: dir, Failure: ErrNoRepository}
	}
	result, err := read(ctx, repo, q.within(repo.Dir))
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return replay.Repo{Dir: repo.Dir, Failure: err}
	}
	return result
}

// within narrows the paths to a working tree.
func (q Query) within(top string) Query {
	var paths []string
	for _, name := range q.Paths {
		if pathname.Within(top, name) {
			paths = append(paths, name)
		} else if pathname.Within(name, top) {
			paths = append(paths, top)
		}
	}
	slices.Sort(paths)
	q.Paths = slices.Compact(paths)
	return q
}

// source is a repository, with what every question about it needs.
type source struct {
	git.Repo
	head   string // empty before the first commit
	index  git.Index
	config git.Config
}

func open(ctx context.Context, repo git.Repo) (source, error) {
	s := source{Repo: repo}
	err := together(
		func() (err error) { s.head, _, err = repo.Head(ctx); return err },
		func() (err error) { s.index, err = repo.ReadIndex(ctx); return err },
		func() (err error) { s.config, err = repo.ReadConfig(ctx); return err },
	)
	return s, err
}

func read(ctx context.Context, repo git.Repo, q Query) (replay.Repo, error) {
	s, err := open(ctx, repo)
	if err != nil {
		return replay.Repo{}, err
	}
	lasting := context.WithoutCancel(ctx) // for what is asked after Read has returned
	checkout, ignores := newCheckout(lasting, s), newIgnores(lasting, s)
	result := replay.Repo{Dir: repo.Dir, Ignored: ignores.ignored, Expect: ignores.fetch, Blob: checkout.reader.Blob}
	var trees *trees
	var copies *copies
	err = together(
		func() (err error) { copies, err = s.findCopies(ctx, q); return err },
		func() (err error) { result.Converts, err = checkout.converts(ctx); return err },
		func() (err error) {
			result.Heads, err = s.heads(ctx, q.Since)
			if err == nil {
				trees, err = s.readTrees(ctx, result.Heads)
			}
			return err
		},
		func() error { ignores.fetch(q.Paths); return nil },
	)
	if err != nil {
		return replay.Repo{}, err
	}
	result.Moved = slices.Sorted(maps.Keys(trees.edits))
	if err := checkout.learn(ctx, append(copies.paths(), result.Moved...)); err != nil {
		return replay.Repo{}, err
	}
	result.Copies, result.Orphans = copies.byPath(checkout), copies.orphans(checkout.reader)
	result.Committed = func(head int, name string) history.File { return checkout.file(name, trees.entry(head, name)) }
	result.Under = trees.under
	return result, nil
}

// together runs some jobs at once, and returns the error of the first in the list that failed.
func together(jobs ...func() error) error {
	failures := make([]error, len(jobs))
	var running sync.WaitGroup
	for i, job := range jobs {
		running.Go(func() { failures[i] = job() })
	}
	running.Wait()
	return cmp.Or(failures...)
}
