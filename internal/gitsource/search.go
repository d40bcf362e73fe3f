package gitsource

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
)

// Limits on commits. The newest are taken.
const (
	maxCommits = 5_000   // made since the time asked about, and again of those that nothing keeps
	maxHistory = 200_000 // searched for a path
)

// branches selects, for rev-list, every ref but the stash, and the HEAD of every working tree.
func branches() []string { return []string{"--exclude=" + git.StashRef, "--all"} }

// search fills in the copies. A commit that cannot be read, as in a partial clone,
// costs only its own copies, so its passes drop the errors of Edits.
type search struct {
	source
	query Query
	*copies
}

func (s source) findCopies(ctx context.Context, q Query) (*copies, error) {
	f := search{s, q, &copies{kept: map[place]kept{}, keepers: map[string]history.Keeper{}}}
	var stashes []git.Ref
	var recent []git.Commit
	var staged git.Entries
	err := together(
		func() error {
			f.stored, _ = s.survey(ctx) // a damaged object hides some that nothing leads to, and no others
			return nil
		},
		func() (err error) { stashes, err = s.Refs(ctx, git.StashRef); return err },
		func() (err error) { staged, err = s.Staged(ctx, s.head); return err },
		func() (err error) {
			if !q.Only {
				recent, err = s.Commits(ctx, nil, append(branches(), madeSince(q.Since), atMost(maxCommits))...)
			}
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	offBranch, err := f.offBranch(ctx, stashes)
	if err != nil {
		return nil, err
	}
	for name, entry := range staged {
		if !q.Only || q.wants(name) {
			f.add(name, kept{entry: entry, keeper: history.Index})
		}
	}
	if q.Only {
		f.readWanted(ctx, offBranch)
	} else {
		f.readAll(ctx, append(offBranch, idsOf(recent)...))
	}
	if err := f.readHistory(ctx); err != nil {
		return nil, err
	}
	return f.copies, f.dateParents(ctx)
}

// wants reports whether a path is of interest.
func (q Query) wants(name string) bool {
	for at, last := name, ""; at != last && len(q.Paths) > 0; at, last = path.Dir(at), at {
		if _, found := slices.BinarySearch(q.Paths, at); found {
			return true
		}
	}
	return q.Match != nil && q.Match(name)
}

// limit is some paths that git may keep to, given those of interest and some more. With none, it takes all.
func (q Query) limit(more []string) []string {
	if q.Match != nil {
		return nil
	}
	return slices.Concat(q.Paths, more)
}

func (q Query) hasPaths() bool { return len(q.Paths) > 0 || q.Match != nil }

// offBranch notes the keepers of the commits that no branch leads to, and lists those to read.
func (f search) offBranch(ctx context.Context, stashes []git.Ref) (ids []string, err error) {
	var stashed []string
	for _, stash := range stashes {
		stashed = append(stashed, stash.Commit)
	}
	options := append([]string{"--reflog", "--not"}, branches()...)
	commits, err := f.Commits(ctx, slices.Concat(stashed, f.stored.commits, f.stored.tips), options...)
	if err != nil { // the parent of a commit that nothing leads to may have been collected
		f.stored = survey{}
		commits, err = f.Commits(ctx, stashed, options...)
	}
	parents := map[string][]string{}
	for _, commit := range commits {
		parents[commit.ID], f.keepers[commit.ID] = commit.Parents, history.Nobody
	}
	for i := 0; i < len(stashed); i++ {
		if id := stashed[i]; f.keepers[id] == history.Nobody {
			f.keepers[id] = history.Stash
			stashed = append(stashed, parents[id]...)
		}
	}
	for i, commit := range commits {
		if i < maxCommits || f.keepers[commit.ID] == history.Stash {
			ids = append(ids, commit.ID)
		}
	}
	return ids, err
}

// readWanted takes what some commits changed at the paths of interest.
func (f search) readWanted(ctx context.Context, commits []string) {
	if !f.query.hasPaths() {
		return
	}
	_ = f.Edits(ctx, commits, f.query.limit(nil), func(edit git.Edit) {
		if f.query.wants(edit.Path) {
			f.addEdit(edit)
		}
	})
}

// readAll takes all that some commits changed. It then reads the surveyed commits,
// to learn which copies are on a branch after all, and which blobs are orphans.
func (f search) readAll(ctx context.Context, commits []string) {
	f.orphaned = setOf(f.stored.blobs)
	steps := commits
	if len(f.orphaned) > 0 || len(f.keepers) > 0 || len(f.kept) > 0 {
		listed := setOf(commits)
		others := slices.DeleteFunc(slices.Clone(f.stored.commits), func(id string) bool { return listed[id] })
		steps = slices.Concat(commits, others)
	}
	_ = f.Edits(ctx, steps, nil, func(edit git.Edit) {
		delete(f.orphaned, edit.Old.ID)
		delete(f.orphaned, edit.New.ID)
		if edit.Step < len(commits) {
			f.addEdit(edit)
		} else {
			f.confirm(edit)
		}
	})
}

// readHistory searches the branches for the paths of interest, and for the copies
// that seem to be on none, unless the survey has settled that.
func (f search) readHistory(ctx context.Context) error {
	var doubtful []string
	for place, kept := range f.kept {
		if kept.keeper != history.Branch && !f.stored.has(place.blob) && !f.query.wants(place.path) {
			doubtful = append(doubtful, place.path)
		}
	}
	if len(doubtful) == 0 && !f.query.hasPaths() {
		return nil
	}
	slices.Sort(doubtful)
	commits, err := f.Commits(ctx, nil, append(branches(), atMost(maxHistory))...)
	_ = f.Edits(ctx, idsOf(commits), f.query.limit(slices.Compact(doubtful)), func(edit git.Edit) {
		if f.query.wants(edit.Path) {
			f.addEdit(edit)
		} else {
			f.confirm(edit)
		}
	})
	return err
}

// dateParents gives their times to the copies that were seen only as the old side of an edit.
func (f search) dateParents(ctx context.Context) error {
	times := map[string]time.Time{}
	var undated []string
	for _, kept := range f.kept {
		if kept.commit != "" && kept.at.IsZero() {
			undated = append(undated, kept.commit)
		}
	}
	if len(undated) == 0 {
		return nil
	}
	commits, err := f.Commits(ctx, undated, "--no-walk")
	for _, commit := range commits {
		times[commit.ID] = commit.At
	}
	for place, kept := range f.kept {
		if kept.at.IsZero() {
			kept.at = times[kept.commit]
			f.kept[place] = kept
		}
	}
	return err
}

func idsOf(commits []git.Commit) []string {
	ids := make([]string, len(commits))
	for i, commit := range commits {
		ids[i] = commit.ID
	}
	return ids
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
