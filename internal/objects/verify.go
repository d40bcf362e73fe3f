package objects

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/parallel"
)

// verifiedNote has the time up to which objects have been read through, and then the ids of the damaged ones.
const verifiedNote = "verified"

// Verify reads through the objects whose files have been written since it last did, the oldest
// first, until about budget bytes are spent. It returns all that are known to be damaged.
func (db *DB) Verify(ctx context.Context, budget int64) (damaged []string) {
	const perObject = 16 << 10 // what opening one costs, in bytes read
	first, rest, _ := strings.Cut(string(db.Note(verifiedNote)), " ")
	since, _ := strconv.ParseInt(first, 10, 64)
	// A disk's clock may be coarser than this one.
	until := time.Now().Add(-2 * time.Second).UnixNano()
	if since > time.Now().UnixNano() {
		since = 0
	}
	ids := strings.Fields(rest)
	for _, object := range db.writtenSince(since) {
		if budget <= 0 {
			until = min(until, object.at)
			break
		}
		ids, budget = append(ids, object.id), budget-object.size-perObject
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	failures := make([]error, len(ids))
	parallel.Each(len(ids), func(i int) {
		if ctx.Err() == nil && db.Stored(ids[i]) > 0 {
			failures[i] = db.Copy(io.Discard, ids[i])
		}
	})
	for i, id := range ids {
		if errors.Is(failures[i], ErrDamaged) {
			damaged = append(damaged, id)
		}
	}
	if ctx.Err() == nil {
		note := strconv.FormatInt(until, 10) + " " + strings.Join(damaged, " ")
		_ = db.WriteNote(verifiedNote, []byte(note)) // without it, they are read again
	}
	return damaged
}

type written struct {
	id       string
	at, size int64
}

// writtenSince lists the objects whose files have changed since some time, the oldest first.
func (db *DB) writtenSince(since int64) (found []written) {
	for id, stat := range db.files() {
		if at := cmp.Or(stat.Changed, stat.Modified); at >= since {
			found = append(found, written{id, at, stat.Size})
		}
	}
	slices.SortFunc(found, func(a, b written) int { return cmp.Compare(a.at, b.at) })
	return found
}
