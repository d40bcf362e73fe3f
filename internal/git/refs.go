package git

import (
	"context"
	"errors"
	"os/exec"
	"strings"

	"github.com/prewind/prewind/internal/oid"
)

// StashRef is the name that all entries of the stash go by.
const StashRef = "refs/stash"

// Ref is a branch, a tag, or one entry of the stash.
type Ref struct {
	Name, Commit string
	Message      string // of a stash entry
}

// Head is the commit that is checked out, and its tree. Both are empty before the first commit.
func (r Repo) Head(ctx context.Context) (commit, tree string, err error) {
	output, err := r.Feed(ctx, "HEAD\nHEAD^{tree}\n", "cat-file", "--batch-check=%(objectname)")
	commit, tree, _ = strings.Cut(strings.TrimSpace(output), "\n")
	if err == nil && !oid.Valid(commit) {
		commit, err = r.Resolve(ctx, "HEAD") // which tells no commit from a missing one
	}
	if !oid.Valid(tree) {
		tree = ""
	}
	return commit, tree, err
}

// Resolve is the id that a revision stands for, or empty if there is none.
func (r Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if foundNothing(err) {
		return "", nil
	}
	return strings.TrimSpace(id), err
}

// foundNothing tells exit code 1, which for some commands is an answer, from a failure.
func foundNothing(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Refs lists the refs under some prefixes, or with none, all of them. The stash
// comes entry by entry, newest first.
func (r Repo) Refs(ctx context.Context, prefixes ...string) (refs []Ref, err error) {
	listing, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, prefixes...)...)
	for line := range strings.Lines(listing) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name != StashRef {
			refs = append(refs, Ref{Name: name, Commit: commit})
			continue
		}
		log, err := r.Run(ctx, "log", "--walk-reflogs", "--format=%H %gs", StashRef, "--")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(log) {
			commit, message, _ := strings.Cut(strings.TrimSpace(line), " ")
			refs = append(refs, Ref{StashRef, commit, message})
		}
	}
	return refs, err
}
