package gitsource

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/replay"
)

// heads lists the commits that have been checked out since some time. The last is the current one.
func (s source) heads(ctx context.Context, since time.Time) ([]replay.Head, error) {
	since = since.Truncate(time.Second) // a move in that very second may have come after
	moves := s.Reflog(ctx)
	if len(moves) == 0 {
		return s.firstParents(ctx, since)
	}
	heads := []replay.Head{{Commit: moves[0].From}}
	for i, move := range moves {
		switch {
		case len(heads) == 1 && move.At.Before(since):
			heads[0].Commit = move.To
			continue
		case len(heads) == 1 && i > 0 && move.From != "": // the entries in between may have expired
			heads[0].Commit = move.From
		}
		heads = append(heads, replay.Head{Commit: move.To, At: move.At, Action: move.Action})
	}
	heads, err := s.withoutCollected(ctx, heads)
	if err != nil || heads[len(heads)-1].Commit == s.head {
		return heads, err
	}
	return s.withUnlogged(ctx, heads, since)
}

// withoutCollected drops the heads whose commits git no longer has.
func (s source) withoutCollected(ctx context.Context, heads []replay.Head) ([]replay.Head, error) {
	var ids []string
	for _, head := range heads {
		if head.Commit != "" && head.Commit != s.head {
			ids = append(ids, head.Commit)
		}
	}
	kinds, err := s.Kinds(ctx, ids)
	collected := func(head replay.Head) bool {
		return head.Commit != "" && head.Commit != s.head && kinds[head.Commit] != "commit"
	}
	if collected(heads[0]) {
		heads[0].Commit = ""
	}
	return slices.DeleteFunc(heads, collected), err
}

// withUnlogged adds the current commit, to which HEAD came with no entry in the reflog.
func (s source) withUnlogged(ctx context.Context, heads []replay.Head, since time.Time) ([]replay.Head, error) {
	if len(heads) == 1 {
		return s.firstParents(ctx, since)
	}
	current := replay.Head{Commit: s.head, At: heads[len(heads)-1].At}
	if s.head == "" {
		return append(heads, current), nil
	}
	commits, err := s.Commits(ctx, []string{s.head}, "--no-walk")
	if len(commits) == 1 && commits[0].At.After(current.At) {
		current.At = commits[0].At
	}
	return append(heads, current), err
}

// firstParents stands in for a reflog. It takes each commit to have been checked out when it was made.
func (s source) firstParents(ctx context.Context, since time.Time) ([]replay.Head, error) {
	heads := []replay.Head{{Commit: s.head}}
	if s.head == "" {
		return heads, nil
	}
	commits, err := s.Commits(ctx, []string{s.head}, "--first-parent", madeSince(since), atMost(maxCommits))
	for i, commit := range slices.Backward(commits) {
		if i == len(commits)-1 {
			heads[0].Commit = firstParent(commit)
		}
		heads = append(heads, replay.Head{Commit: commit.ID, At: commit.At, Action: "commit"})
	}
	return heads, err
}

func firstParent(commit git.Commit) string {
	if len(commit.Parents) == 0 {
		return ""
	}
	return commit.Parents[0]
}

func madeSince(since time.Time) string {
	return "--max-age=" + strconv.FormatInt(max(since.Unix(), 0), 10)
}

func atMost(commits int) string { return "--max-count=" + strconv.Itoa(commits) }
