package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/prewind/prewind/internal/git"
)

// restoreRepo puts refs and staged versions back.
func (o opened) restoreRepo(ctx context.Context, change repoChange) error {
	change.repo.Config, change.repo.Detached = []string{"user.name=prewind", "user.email=prewind"}, true
	var failures error
	for _, moved := range change.refs {
		failures = errors.Join(failures, o.restoreRef(ctx, change.repo, moved))
	}
	if len(change.staged) == 0 || failures != nil {
		return failures
	}
	return o.restoreIndex(ctx, change)
}

// feed runs a git command with one of the store's blobs as its input.
func (o opened) feed(ctx context.Context, repo git.Repo, blob string, arguments ...string) (string, error) {
	if err := o.db.Copy(io.Discard, blob); err != nil {
		return "", err
	}
	input, pipe := io.Pipe()
	defer input.Close()
	go func() { pipe.CloseWithError(o.db.Copy(pipe, blob)) }()
	return repo.Pipe(ctx, input, arguments...)
}

func (o opened) restoreRef(ctx context.Context, repo git.Repo, moved refChange) (err error) {
	if moved.Pack != "" {
		_, err = o.feed(ctx, repo, moved.Pack, "unpack-objects", "-q")
	}
	// Naming the old value makes git refuse if the ref has moved since the plan was made.
	arguments := []string{"update-ref", "-m", "prewind restore", moved.Name, moved.Commit, moved.now}
	if moved.Name == git.StashRef {
		arguments = []string{"stash", "store", "--quiet", "--message", moved.Message, moved.Commit}
	}
	if _, failure := repo.Run(ctx, arguments...); failure != nil { // git may still have the commits, whatever became of the pack
		return cmp.Or(err, failure)
	}
	return nil
}

// restoreIndex changes all of the entries in one step, and keeps their skip-worktree and assume-unchanged bits.
func (o opened) restoreIndex(ctx context.Context, change repoChange) error {
	repo := change.repo
	index, err := repo.ReadIndex(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, f := range change.staged {
		if now := (repoChange{repo: repo, index: index}); now.entry(string(f.Path)) != change.entry(string(f.Path)) {
			return fmt.Errorf("%s has been staged since the plan was made, so the index is left as it is", repo.Relative(string(f.Path)))
		}
		ids = append(ids, cmp.Or(f.Object, f.Blob, change.entry(string(f.Path)).ID))
	}
	present, err := repo.Sizes(ctx, ids)
	if err != nil {
		return err
	}
	var entries, skipped, assumed strings.Builder
	for i, f := range change.staged {
		relative := repo.Relative(string(f.Path))
		if _, ok := present[ids[i]]; !ok && f.Mode != "" {
			if _, err := o.feed(ctx, repo, f.Blob, "hash-object", "-w", "--no-filters", "--stdin"); err != nil {
				return fmt.Errorf("the staged version of %s: %w", relative, err)
			}
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", cmp.Or(f.Mode, "0"), ids[i], relative) // mode 0 removes it
		at, ok := change.index.Find(relative)
		if f.Mode != "" && change.index.LeavesOut(relative) {
			skipped.WriteString(relative + "\x00")
		}
		if f.Mode != "" && ok && change.index.Records[at].Assumed {
			assumed.WriteString(relative + "\x00")
		}
	}
	_, err = repo.Feed(ctx, entries.String(), "update-index", "-z", "--add", "--replace", "--index-info")
	for option, names := range map[string]string{"--skip-worktree": skipped.String(), "--assume-unchanged": assumed.String()} {
		if names != "" && err == nil {
			_, err = repo.Feed(ctx, names, "update-index", "-z", option, "--stdin")
		}
	}
	return err
}
