package gitsource

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prewind/prewind/internal/git"
)

// Limits on the survey.
const (
	maxLoose  = 20_000 // objects, the newest first
	maxCruft  = 50_000 // objects, in the cruft packs that are read whole
	maxPacked = 10_000 // objects, in the other packs that are read whole
	// packStart is how much of any other pack is searched for commits, in bytes.
	// Git puts them first, the newest foremost, and about a thousand fit.
	packStart = 256 << 10
)

// survey is a look at the stored objects among which lost work may be: the loose
// ones, and those in cruft packs and small packs.
//
// It spares a walk of all history. Git stores a new blob with the commit that
// brings it in, so if any commit leads to a surveyed blob, a surveyed commit does.
type survey struct {
	// written has all the surveyed objects. The time is zero for loose ones that are in an index.
	written map[string]time.Time
	// commits are the surveyed ones, and tips those at the start of the other packs.
	commits, tips []string
	// blobs are the surveyed ones that are in no index.
	blobs []string
}

func (s source) survey(ctx context.Context) (survey, error) {
	indexed := s.indexed(ctx)
	v := survey{written: map[string]time.Time{}}
	v.addLoose(s.Repo, indexed)
	starts := v.addPacks(s.Packs())
	ids := slices.Concat(slices.Collect(maps.Keys(v.written)), starts)
	ids = slices.DeleteFunc(ids, func(id string) bool { return indexed[id] })
	slices.Sort(ids)
	ids = slices.Compact(ids)
	kinds, err := s.Kinds(ctx, ids)
	for _, id := range ids {
		switch kind := kinds[id]; {
		case kind == "commit" && v.has(id):
			v.commits = append(v.commits, id)
		case kind == "commit":
			v.tips = append(v.tips, id)
		case kind == "blob" && v.has(id):
			v.blobs = append(v.blobs, id)
		}
	}
	return v, err
}

func (v survey) has(id string) bool {
	_, found := v.written[id]
	return found
}

// indexed is the blobs in the index of any of the repository's working trees.
func (s source) indexed(ctx context.Context) map[string]bool {
	ids := make(map[string]bool, len(s.index.Records))
	add := func(index git.Index) {
		for i := range index.Records {
			ids[index.Records[i].Entry().ID] = true
		}
	}
	add(s.index)
	for _, top := range s.Worktrees() {
		if top != s.Dir {
			index, _ := git.Repo{Dir: top}.ReadIndex(ctx) // without it, what is staged there passes for orphans
			add(index)
		}
	}
	return ids
}

func (v survey) addLoose(repo git.Repo, indexed map[string]bool) {
	var ids []string
	for _, id := range repo.Loose() {
		if indexed[id] {
			v.written[id] = time.Time{}
		} else {
			ids = append(ids, id)
		}
	}
	times := repo.Written(ids)
	var oldest time.Time
	if len(ids) > maxLoose {
		oldest = slices.SortedFunc(slices.Values(times), time.Time.Compare)[len(ids)-maxLoose]
	}
	for i, id := range ids {
		if !times[i].Before(oldest) {
			v.written[id] = times[i]
		}
	}
}

// addPacks adds the newest packs that fit the limits, and returns the objects at the start of the rest.
func (v survey) addPacks(packs []git.Pack) (starts []string) {
	slices.SortFunc(packs, func(a, b git.Pack) int { return b.Written.Compare(a.Written) })
	cruftRoom, otherRoom := maxCruft, maxPacked
	for _, pack := range packs {
		room := &otherRoom
		if pack.Cruft {
			room = &cruftRoom
		}
		if pack.Count > *room {
			for _, object := range pack.Objects(packStart) {
				starts = append(starts, object.ID)
			}
			continue
		}
		*room -= pack.Count
		for _, object := range pack.Objects(math.MaxUint32) {
			if !v.has(object.ID) {
				v.written[object.ID] = object.Written
			}
		}
	}
	return starts
}
