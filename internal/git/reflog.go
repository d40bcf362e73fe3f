package git

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
)

// Move is one entry of HEAD's reflog. An empty id stands for no commit.
type Move struct {
	From, To string
	At       time.Time
	Action   string
}

const maxReflog = 256 << 20

// Reflog lists the moves of this working tree's HEAD, oldest first. It reads git's
// file if there is one, since only that says where the oldest move started.
func (r Repo) Reflog(ctx context.Context) (moves []Move) {
	data, err := host.ReadFile(host.Native(r.GitDir()+"/logs/HEAD"), maxReflog)
	if err != nil {
		return r.listReflog(ctx)
	}
	for line := range strings.Lines(string(data)) {
		details, action, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		fields := strings.Fields(details) // two ids, who it was, a time and its zone
		if len(fields) < 5 || !oid.Valid(fields[0]) || !oid.Valid(fields[1]) {
			continue
		}
		from, to := entry("", fields[0]).ID, entry("", fields[1]).ID
		moves = append(moves, Move{from, to, unixTime(fields[len(fields)-2]), action})
	}
	return moves
}

// listReflog asks git for the moves, for a repository that keeps its refs in a table.
func (r Repo) listReflog(ctx context.Context) (moves []Move) {
	// It fails before the first commit.
	output, _ := r.Run(ctx, "log", "--walk-reflogs", "-z", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	from := ""
	for _, record := range slices.Backward(Fields(output)) {
		to, rest, _ := strings.Cut(record, " HEAD@{")
		seconds, action, _ := strings.Cut(rest, "} ")
		moves = append(moves, Move{from, to, unixTime(seconds), action})
		from = to
	}
	return moves
}
