package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/prewind/prewind/internal/host"
)

// Pruned is what Prune did, and found.
type Pruned struct {
	// States is how many were deleted, and Versions how many old versions of large files.
	States, Versions int
	// Damaged are the ids of the states that cannot be read, or that have lost a file.
	Damaged []string
	// Full is set if the store's disk still has no room.
	Full bool
}

// keptStates is how many of a project's newest states are never deleted for size.
const keptStates = 3

// Prune deletes the states that are past the age limit, and thins the old versions
// of large files. If the store is still past its size, the projects that take more
// than their share lose more such versions, and then their oldest states.
// It also reads through each object that is new since the last time, to find damage.
func (s Store) Prune(ctx context.Context) (Pruned, error) { return s.open().prune(ctx, math.MaxInt64) }

// prune verifies up to some bytes of objects.
func (o opened) prune(ctx context.Context, verified int64) (pruned Pruned, err error) {
	if !o.exists() {
		return pruned, nil
	}
	err = o.db.Alone(ctx, func() (err error) {
		pruned, err = o.shrink(ctx)
		if host.IsFull(err) { // thinning has to write, and the sweep may have made room for that
			dropped := pruned.States
			pruned, err = o.shrink(ctx)
			pruned.States += dropped
		}
		if err != nil {
			return err
		}
		if unsound := o.db.Verify(ctx, verified); len(unsound) > 0 {
			pruned.Damaged, err = o.sweep(ctx, nil, unsound...)
		}
		o.db.ExpireNotes(o.limits.Age)
		noting := errors.Join(o.db.WriteNote(grownNote, nil), o.db.WriteNote(prunedNote, []byte(prunedMark)))
		pruned.Full = host.IsFull(noting)
		if pruned.Full {
			return err
		}
		return errors.Join(err, noting)
	})
	return pruned, o.explain(err)
}

// shrink thins and deletes what is past the limits. The caller is Alone.
func (o opened) shrink(ctx context.Context) (Pruned, error) {
	states, _, err := o.list(ctx)
	if err != nil {
		return Pruned{}, err
	}
	p := pruning{census: o.newCensus(), projects: map[string][]State{}}
	for _, state := range states {
		if time.Since(state.Time) > o.limits.Age {
			p.dropped = append(p.dropped, state.ref)
		} else {
			p.projects[state.Project] = append(p.projects[state.Project], state)
		}
	}
	crowdedOut := p.fit(ctx)
	// What was not thinned as planned would make too many states seem to be in the way.
	if p.failure == nil && ctx.Err() == nil {
		p.dropped = append(p.dropped, crowdedOut...)
	}
	damaged, err := o.sweep(ctx, p.dropped)
	return Pruned{States: len(p.dropped), Versions: p.thinned, Damaged: damaged}, errors.Join(p.failure, err)
}

// pruning is one call of Prune.
type pruning struct {
	*census
	projects map[string][]State // newest first
	dropped  []string
	thinned  int
	failure  error
}

// fit thins large files, and returns the states that have to go too, so that the store is within its size.
func (p *pruning) fit(ctx context.Context) (dropped []string) {
	var all []State
	for _, states := range p.projects {
		p.thin(ctx, states, keptVersions, keptBytes)
		all = append(all, states...)
	}
	if p.weight(all) <= p.limits.StoreBytes {
		return nil
	}
	sizes := map[string]int64{}
	for project, states := range p.projects {
		sizes[project] = p.weight(states)
	}
	// What the smaller projects leave of their shares goes to the larger ones.
	left := p.limits.StoreBytes
	for i, project := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) }) {
		share, states := left/int64(len(sizes)-i), p.projects[project]
		for versions := keptVersions / 2; versions > 0 && sizes[project] > share; versions /= 2 {
			p.thin(ctx, states, versions, 0)
			sizes[project] = p.weight(states)
		}
		if sizes[project] > share {
			dropped = append(dropped, p.crowdedOut(states, share)...)
		}
		left -= min(sizes[project], share)
	}
	return dropped
}

// crowdedOut lists a project's oldest states, for which its share has no room. The
// newest ones always stay, and so does the newest of each occasion.
func (p *pruning) crowdedOut(states []State, share int64) (dropped []string) {
	var kept, rest []State
	occasions := map[Occasion]bool{}
	for i, state := range states {
		if i < keptStates || !occasions[state.Occasion] {
			kept = append(kept, state)
		} else {
			rest = append(rest, state)
		}
		occasions[state.Occasion] = true
	}
	totals := p.weights(slices.Concat(kept, rest))
	// If those are past the share by themselves, states that add little to them stay too.
	room := max(share, totals[len(kept)-1]+share/10)
	for i, state := range rest {
		if totals[len(kept)+i] > room {
			dropped = append(dropped, state.ref)
		}
	}
	return dropped
}

const (
	prunedNote = "pruned"
	// prunedMark tells this release's prunes, which scrub notes, from the first one's.
	prunedMark = "scrubbed\n"
	// grownNote has a byte for each MiB that has been added since the last prune.
	grownNote = "grown"
)

func (o opened) noteGrowth(bytes int64) {
	if mebibytes := (bytes + 1<<19) >> 20; mebibytes > 0 {
		_, _ = o.db.AppendNote(grownNote, make([]byte, mebibytes)) // without it, the hourly prune still comes
	}
}

// grown is about how many bytes have been added since the last prune.
func (s Store) grown() int64 { return int64(len(s.open().db.Note(grownNote))) << 20 }

// PruneIfDue prunes, unless that was done within the last hour and little has been added since.
// To stay quick, it leaves some of the search for damage to the next time.
func (s Store) PruneIfDue(ctx context.Context) (Pruned, error) {
	const every, growth, verified = time.Hour, 64 << 20, 128 << 20
	db := s.open().db
	info, err := os.Stat(db.Path("notes", prunedNote))
	// A time in the future comes from a clock that was wrong.
	recent := err == nil && time.Since(info.ModTime()) < every && time.Until(info.ModTime()) < time.Minute
	if recent && s.grown() < growth && string(db.Note(prunedNote)) == prunedMark {
		return Pruned{}, nil
	}
	return s.open().prune(ctx, verified)
}
