package gitfloor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/git"
)

// planRepos adds to the plan what goes back inside git: refs, and staged versions.
func (p *planner) planRepos(ctx context.Context) {
	for _, r := range p.Repos {
		dir, change := git.Repo{Dir: string(r.Dir)}, repoChange{dir: string(r.Dir)}
		if !git.IsTop(dir.Dir) {
			continue
		}
		if len(p.Paths) == 0 && len(r.Refs) > 0 {
			p.planRefs(ctx, r, &change)
		}
		var index git.Entries
		if len(r.Staged) > 0 {
			index, _ = dir.Index(ctx) // with none, all of them differ
		}
		for _, f := range append(p.stagedSince(ctx, r), r.Staged...) {
			if path := string(f.Path); p.selects(path) && (index == nil || index[path] != git.Entry{Mode: f.Mode, ID: f.Blob} || change.reset != "") {
				change.staged, p.plan.Staged = append(change.staged, f), append(p.plan.Staged, path)
			}
		}
		if len(change.refs)+len(change.staged) > 0 {
			p.plan.repos = append(p.plan.repos, change)
		}
	}
}

// stagedSince is the commit's own entries for the paths that have been staged since
// a state was saved, if that commit is still checked out.
func (p *planner) stagedSince(ctx context.Context, r repo) (entries []file) {
	today := p.today[string(r.Dir)]
	if today == nil || today.Head != r.Head {
		return nil
	}
	saved := map[string]bool{}
	for _, f := range r.Staged {
		saved[string(f.Path)] = true
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(today.Changed)), func(path string) bool { return !today.Staged[path] || saved[path] || !p.accounts(path) })
	var tree git.Entries
	if len(paths) > 0 && r.Head != "" {
		var err error
		if tree, err = (git.Repo{Dir: string(r.Dir)}).Tree(ctx, r.Head, paths...); err != nil {
			return nil
		}
	}
	for _, path := range paths {
		entries = append(entries, file{name(path), tree[path].Mode, tree[path].ID})
	}
	return entries
}

// planRefs brings back the refs that are gone, and moves back those that the
// state's own command moved. One that has moved on since comes back under a new name.
func (p *planner) planRefs(ctx context.Context, r repo, change *repoChange) {
	dir := git.Repo{Dir: string(r.Dir)}
	stash := listStash(ctx, dir)
	listing, _ := dir.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname)")
	current, _ := dir.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	commits := map[string]string{}
	for line := range strings.Lines(listing) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits[name] = commit
	}
	for _, saved := range slices.Backward(r.Refs) {
		if saved.Name == "HEAD" {
			saved.Name = "refs/heads/prewind-" + saved.Commit[:8] // it was on no branch
		}
		switch now := commits[saved.Name]; {
		case saved.Name == stashRef && slices.ContainsFunc(stash, func(entry ref) bool { return entry.Commit == saved.Commit }):
			continue
		case saved.Name != stashRef && (now == saved.Commit || now != "" && !saved.Threatened):
			continue
		case saved.Name != stashRef && now != "" && !strings.HasPrefix(saved.Name, "refs/tags/"):
			if before, _ := dir.Run(ctx, "rev-parse", "--quiet", "--verify", saved.Name+"@{1}"); strings.TrimSpace(before) == saved.Commit {
				break
			}
			saved.Name += "-prewind-" + saved.Commit[:8]
			if _, err := dir.Run(ctx, "merge-base", "--is-ancestor", saved.Commit, now); err == nil || commits[saved.Name] != "" {
				continue
			}
		}
		words := fmt.Sprintf("%s, at %.12s", saved.Name, saved.Commit)
		if saved.Name == stashRef {
			words = fmt.Sprintf("the stash %q", saved.Message)
		}
		if _, err := dir.Run(ctx, "cat-file", "-e", saved.Commit); err != nil && saved.Pack == "" {
			p.plan.Problems = append(p.plan.Problems, Problem{dir.Dir, "git no longer has " + words})
			continue
		}
		if change.refs, p.plan.Refs = append(change.refs, saved), append(p.plan.Refs, words); saved.Name == strings.TrimSpace(current) && slices.Contains(p.Scope, r.Dir) {
			change.reset = saved.Commit
		}
	}
}
