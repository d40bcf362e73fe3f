package gitfloor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shellword"
)

// repoChange is what goes back inside one repository.
type repoChange struct {
	repo   git.Repo
	refs   []refChange
	staged []file
	index  git.Index // as it is now
}

type refChange struct {
	ref
	// now is the commit that the ref has, or empty.
	now string
}

// planRepo adds what goes back inside a repository, and warns of what does not.
func (p *planner) planRepo(ctx context.Context, r repo, filesOnly bool) {
	change := repoChange{repo: git.Repo{Dir: string(r.Dir)}}
	if !git.IsTop(change.repo.Dir) || !p.concerns(r) && len(r.Staged)+len(r.Refs) == 0 {
		return
	}
	today, scanned := p.present.Repos[change.repo.Dir]
	if !scanned {
		today.Operation, today.Branch = change.repo.Operation(), change.repo.Branch()
		today.Index, _ = change.repo.ReadIndex(ctx) // then no staged version is found to match
	}
	change.index = today.Index
	conflicted := slices.ContainsFunc(today.Index.Records, func(r git.Record) bool { return r.Conflicted })
	halfway := today.Operation != "" || conflicted
	head := today.Head // once the plan is carried out
	if !filesOnly && len(p.named) == 0 {
		p.planRefs(ctx, r, &change, halfway)
		for _, moved := range change.refs {
			if moved.Name == today.Branch {
				head = moved.Commit
			}
		}
	}
	if !filesOnly && !halfway {
		p.planIndex(ctx, r, &change, scanned && head == r.Head)
	}
	if len(change.refs)+len(change.staged) > 0 {
		p.plan.repos = append(p.plan.repos, change)
	}
	switch {
	case !scanned || len(p.named) > 0 && !halfway:
	case halfway && (today.Operation != r.Operation || r.Operation == ""):
		p.warn(change.repo.Dir, halfwayAdvice(today.Operation))
	case halfway:
		p.warn(change.repo.Dir, "a "+r.Operation+" is in progress, as it was then. The files go back, but not which of them are marked as resolved")
	case r.Operation != "":
		p.warn(change.repo.Dir, fmt.Sprintf("a %s was in progress then, and is not now. To finish it, start it again first, and then restore", r.Operation))
	case head != r.Head || today.Branch != r.Branch && p.thorough:
		p.warn(change.repo.Dir, movedAdvice(r, today.Branch, head))
	}
}

func halfwayAdvice(operation string) string {
	switch operation {
	case "":
		return "git's index has unresolved conflicts, which stay. Afterwards, `git reset` clears them and keeps the files"
	case "merge":
		return "a merge is in progress, and a commit would record it without its changes. Afterwards, `git reset` ends it and keeps the files"
	}
	return fmt.Sprintf("a %s is in progress, and stays so. Run `git %[1]s --abort` first, and then restore", operation)
}

func movedAdvice(then repo, branch, head string) string {
	place := func(branch, commit string) string {
		at := "commit " + commit[:min(len(commit), 8)]
		if commit == "" {
			at = "no commit"
		}
		if branch == "" {
			return at
		}
		return fmt.Sprintf("branch %s (%s)", strings.TrimPrefix(branch, "refs/heads/"), at)
	}
	advice := fmt.Sprintf("HEAD has moved from %s to %s, and stays there, so git will show the difference as uncommitted.",
		place(then.Branch, then.Head), place(branch, head))
	switch {
	case then.Branch != branch && then.Branch != "":
		return advice + " To go back to that branch, run `git switch " + shellword.Quote(strings.TrimPrefix(then.Branch, "refs/heads/")) + "` first"
	case then.Head != "":
		return advice + fmt.Sprintf(" To take the later commits back too, run `git reset %.12s` afterwards", then.Head)
	}
	return strings.TrimSuffix(advice, ".")
}

// planIndex brings back the staged versions. With onHead, the commit that they were
// staged on is checked out, and whatever has been staged since goes back to that.
func (p *planner) planIndex(ctx context.Context, r repo, change *repoChange, onHead bool) {
	wanted := map[string]file{}
	if onHead {
		since, err := change.repo.Staged(ctx, r.Head)
		paths := slices.DeleteFunc(slices.Collect(maps.Keys(since)), func(path string) bool {
			return !p.implies(path) || since[path].Mode == git.ModeSubmodule
		})
		committed := git.Entries{}
		if err == nil && len(paths) > 0 && r.Head != "" {
			committed, err = change.repo.Tree(ctx, r.Head, paths...)
		}
		for _, path := range paths {
			if entry := committed[path]; err == nil && entry.Mode != git.ModeSubmodule {
				wanted[path] = file{Path: name(path), Mode: entry.Mode, Object: entry.ID}
			}
		}
	}
	for _, f := range r.Staged {
		wanted[string(f.Path)] = f
	}
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		f := wanted[path]
		if p.selects(path) && change.entry(path) != (git.Entry{Mode: f.Mode, ID: cmp.Or(f.Object, f.Blob)}) {
			change.staged, p.plan.Staged = append(change.staged, f), append(p.plan.Staged, path)
		}
	}
}

// entry is what the index has at a path now.
func (c repoChange) entry(path string) git.Entry {
	if at, ok := c.index.Find(c.repo.Relative(path)); ok {
		return c.index.Records[at].Entry()
	}
	return git.Entry{}
}

// planRefs brings back the refs that are gone, and moves back those that the
// state's own command moved. One that cannot safely be moved comes back under a new name.
func (p *planner) planRefs(ctx context.Context, r repo, change *repoChange, halfway bool) {
	if len(r.Refs) == 0 {
		return
	}
	dir := change.repo
	refs, err := dir.Refs(ctx)
	if err != nil {
		p.problem(dir.Dir, "its branches cannot be read: "+err.Error())
		return
	}
	commits, stashed := map[string]string{}, map[string]bool{}
	for _, each := range refs {
		if each.Name == git.StashRef {
			stashed[each.Commit] = true
		} else {
			commits[each.Name] = each.Commit
		}
	}
	for _, saved := range slices.Backward(r.Refs) {
		if saved.Name == "HEAD" {
			saved.Name = "refs/heads/prewind-" + saved.Commit[:8] // it was on no branch
		}
		now := commits[saved.Name]
		switch {
		case stashed[saved.Commit] && saved.Name == git.StashRef, now == saved.Commit:
			continue
		case now != "" && !saved.Threatened: // someone has gone on working there
			continue
		case now != "" && (halfway || !canMoveBack(ctx, dir, saved)):
			saved.Name += "-prewind-" + saved.Commit[:8]
			if _, err := dir.Run(ctx, "merge-base", "--is-ancestor", saved.Commit, now); err == nil || commits[saved.Name] != "" {
				continue
			}
		}
		words := fmt.Sprintf("%s, at %.12s", saved.Name, saved.Commit)
		if saved.Name == git.StashRef {
			words = fmt.Sprintf("the stash %q", saved.Message)
		}
		if _, err := dir.Run(ctx, "cat-file", "-e", saved.Commit); err != nil && saved.Pack == "" {
			p.problem(dir.Dir, "git no longer has "+words)
			continue
		}
		change.refs, p.plan.Refs = append(change.refs, refChange{saved, commits[saved.Name]}), append(p.plan.Refs, words)
	}
}

// canMoveBack reports whether a ref has moved just once since it was saved, other than
// by a new commit, and no other worktree is on it.
func canMoveBack(ctx context.Context, dir git.Repo, saved ref) bool {
	for _, other := range dir.Worktrees() {
		if host.OnDisk(other) != dir.Dir && (git.Repo{Dir: other}).Branch() == saved.Name {
			return false
		}
	}
	before, _ := dir.Resolve(ctx, saved.Name+"@{1}")
	how, _ := dir.Run(ctx, "log", "--walk-reflogs", "--max-count=1", "--format=%gs", saved.Name, "--")
	return before == saved.Commit && !strings.HasPrefix(how, "commit:") || strings.HasPrefix(saved.Name, "refs/tags/")
}
