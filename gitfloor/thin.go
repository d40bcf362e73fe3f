package gitfloor

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/objects"
)

// Of each large file, this many versions are kept, or more if they fit in this many bytes.
const (
	keptVersions = 8
	keptBytes    = 128 << 20
)

// census knows what the store's objects take, and where its large files are.
type census struct {
	opened
	stored map[string]int64
	// large has the size of each blob that is a large file's.
	large map[string]int64
	// inTree has the large files under each tree that has been read, by their path from it.
	inTree map[string][]largeVersion
}

// largeVersion is one content of a large file.
type largeVersion struct{ path, blob string }

func (o opened) newCensus() *census {
	const smallest = 8 << 10 // what compresses to less is not worth thinning
	c := &census{o, map[string]int64{}, map[string]int64{}, map[string][]largeVersion{}}
	for id, stored := range o.db.All() {
		c.stored[id] = stored
		if stored < smallest {
			continue
		}
		if size, _ := o.db.Size(id); size >= largeFile {
			c.large[id] = size
		}
	}
	return c
}

// weights gives what the first one, two and more of some states take together.
func (c *census) weights(states []State) (totals []int64) {
	var total int64
	counted := map[string]bool{}
	var count func(id string, isTree bool)
	count = func(id string, isTree bool) {
		if counted[id] {
			return
		}
		if _, known := c.stored[id]; !known {
			c.stored[id] = c.db.Stored(id)
		}
		counted[id], total = true, total+c.stored[id]
		if isTree {
			entries, _ := c.db.Entries(id) // the sweep reports any damage
			for _, entry := range entries {
				count(entry.ID, entry.Mode == objects.TreeMode)
			}
		}
	}
	for _, state := range states {
		count(state.commit, false)
		count(state.tree, true)
		totals = append(totals, total)
	}
	return totals
}

func (c *census) weight(states []State) int64 { return slices.Max(append(c.weights(states), 0)) }

func (c *census) largeIn(tree string) []largeVersion {
	found, done := c.inTree[tree]
	if done || len(c.large) == 0 {
		return found
	}
	entries, _ := c.db.Entries(tree) // the sweep reports any damage
	for name, entry := range entries {
		if entry.Mode != objects.TreeMode && c.large[entry.ID] > 0 {
			found = append(found, largeVersion{"/" + name, entry.ID})
		} else if entry.Mode == objects.TreeMode {
			for _, inner := range c.largeIn(entry.ID) {
				found = append(found, largeVersion{"/" + name + inner.path, inner.blob})
			}
		}
	}
	c.inTree[tree] = found
	return found
}

// largeFilesOf lists a state's large files and staged versions, by their own paths.
func (c *census) largeFilesOf(state State) (found []largeVersion) {
	for _, v := range c.largeIn(state.tree) {
		for _, top := range []string{"/files/", "/staged/"} {
			if strings.HasPrefix(v.path, top) {
				found = append(found, largeVersion{v.path[len(top)-1:], v.blob})
			}
		}
	}
	return found
}

// sighting is the last time that a large file's version was saved.
type sighting struct {
	blob string
	at   time.Time
	// precious versions go last: those that the user saved or a restore replaced,
	// and those after which most of the file was lost.
	precious bool
}

// thin takes old versions of large files out of one project's states, until each file
// has no more than some number, or they fit in some bytes.
func (p *pruning) thin(ctx context.Context, states []State, versions int, bytes int64) {
	byPath, places := map[string][]sighting{}, map[largeVersion]int{}
	for _, state := range states {
		for _, v := range p.largeFilesOf(state) {
			newer := byPath[v.path]
			if _, seen := places[v]; !seen {
				shrank := len(newer) > 0 && 2*p.large[newer[len(newer)-1].blob] < p.large[v.blob]
				places[v], byPath[v.path] = len(newer), append(newer, sighting{v.blob, state.Time, shrank})
			}
			if slices.Contains([]Occasion{OnRequest, BeforeRestore, BeforeUndo}, state.Occasion) {
				byPath[v.path][places[v]].precious = true
			}
		}
	}
	gone := map[largeVersion]bool{}
	for path, sightings := range byPath {
		var total int64
		for _, s := range sightings {
			total += p.stored[s.blob]
		}
		for len(sightings) > versions && total > bytes {
			at := leastMissed(sightings)
			gone[largeVersion{path, sightings[at].blob}], total = true, total-p.stored[sightings[at].blob]
			sightings = slices.Delete(sightings, at, at+1)
		}
	}
	p.thinned += len(gone)
	for i := range states {
		if ctx.Err() != nil || !slices.ContainsFunc(p.largeFilesOf(states[i]), func(v largeVersion) bool { return gone[v] }) {
			continue
		}
		err := p.rewrite(&states[i], func(m *manifest) bool {
			return m.erase(thinnedReason, func(f file) bool { return gone[largeVersion{string(f.Path), f.Blob}] })
		})
		if err != nil && !errors.Is(err, objects.ErrDamaged) {
			p.failure = err
		}
	}
}

// leastMissed picks, of some versions from the newest on, the one whose going leaves
// the smallest gap for its age. So recent ones stay close together, and old ones far apart.
func leastMissed(sightings []sighting) (least int) {
	const recent = 3 // versions, which go only when nothing else is left
	lowest := math.Inf(1)
	for i := 1; i < len(sightings); i++ {
		older := sightings[min(i+1, len(sightings)-1)]
		cost := float64(sightings[i-1].at.Sub(older.at)) / float64(sightings[0].at.Sub(older.at)+1) // from 0 to 1
		if i == len(sightings)-1 {
			cost = 1
		}
		if i < recent {
			cost = float64(2 + recent - i)
		}
		if sightings[i].precious {
			cost += 1.5
		}
		if cost <= lowest {
			least, lowest = i, cost
		}
	}
	return least
}
