package replay

import (
	"maps"
	"math"
	"path"
	"slices"
	"sort"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
)

// replay turns acts and sightings into the events of each real path. It goes through
// them in order of time, since links and folders come and go.
type replay struct {
	*Evidence
	repos []*repository
	links

	events map[string][]event
	// sweeps are by the folder that they reach all under.
	sweeps map[string][]sweep
	// transfers are the pairs of paths between which a file was copied or moved.
	transfers [][2]string
	// commands are those that may have changed files, by End. blind are those of them that may have changed any.
	commands, blind []*command
	background      []*command
	// detached are Claude's commands that started a job with `&`. Nothing records when that ends.
	detached  []*command
	commandOf map[*Act]*command
	notes     []note
	// busy are the times in which some turn was under way, in order.
	busy []span

	// known has the paths that are heard of at any time, sorted, for commands that take a whole folder.
	known []string
	order int
}

type span struct{ from, to int64 }

func newReplay(evidence *Evidence) *replay {
	r := &replay{Evidence: evidence, events: map[string][]event{}, sweeps: map[string][]sweep{}}
	for i := range evidence.Repos {
		r.repos = append(r.repos, &repository{Repo: &evidence.Repos[i]})
	}
	r.links = newLinks(r)
	r.findBusy()
	r.findKnown()
	// Each act gets memory of its own, so that the many which leave no trace can be freed.
	acts := make([]*Act, len(r.Acts))
	for i, act := range r.Acts {
		acts[i] = new(act)
	}
	r.Acts = nil
	slices.SortStableFunc(acts, func(a, b *Act) int { return a.End.Compare(b.End) })
	slices.SortStableFunc(r.Sightings, func(a, b Sighting) int { return a.At.Compare(b.At) })
	r.commandOf = r.analyze(acts)
	r.matchHeads()

	seen := 0
	seeUntil := func(end int64) {
		for ; seen < len(r.Sightings) && r.Sightings[seen].At.UnixNano() <= end; seen++ {
			s := &r.Sightings[seen]
			r.now = s.At.UnixNano()
			s.Vague = s.Vague && r.busyAround(r.now)
			r.add(r.resolve(s.Path, s.Follows), event{at: r.now, sighting: s})
		}
	}
	for _, act := range acts {
		seeUntil(act.End.UnixNano())
		r.now = act.End.UnixNano()
		if act.Path != "" {
			r.useFile(act)
		} else if c := r.commandOf[act]; c != nil {
			r.run(c)
		}
	}
	seeUntil(math.MaxInt64)
	r.addRest()
	return r
}

func (r *replay) findBusy() {
	for _, turn := range r.Turns {
		s := span{turn.Start.UnixNano(), max(turn.Start.UnixNano(), turn.End.UnixNano())}
		if last := len(r.busy) - 1; last >= 0 && s.from < r.busy[last].to {
			r.busy[last].to = max(r.busy[last].to, s.to)
		} else {
			r.busy = append(r.busy, s)
		}
	}
}

func (r *replay) findKnown() {
	known := map[string]bool{}
	for _, name := range r.Changed {
		known[name] = true
	}
	for i := range r.Sightings {
		known[r.locate(r.Sightings[i].Path)] = true
	}
	for i := range r.Acts {
		if act := &r.Acts[i]; act.Path != "" {
			known[r.locate(act.Path)] = true
		} else if act.Diff != nil {
			for _, name := range act.Diff.Changed {
				known[r.locate(name)] = true
			}
		}
	}
	r.known = slices.Sorted(maps.Keys(known))
}

// inside lists the files at or under a real path that are heard of at any time, or that git has.
func (r *replay) inside(folder string) []string {
	names := under(r.known, folder)
	if repo := r.repoOf(folder); repo != nil && repo.Failure == nil {
		names = append(names, repo.Under(folder)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *replay) add(name string, e event) {
	if _, met := r.events[name]; !met {
		if at, found := slices.BinarySearch(r.known, name); !found {
			r.known = slices.Insert(r.known, at, name)
		}
	}
	r.order++
	e.order = r.order
	r.events[name] = append(r.events[name], e)
}

func (r *replay) addStep(name string, s step) {
	for folder := path.Dir(name); s.makes && len(r.gone) > 0 && len(folder) > 1; folder = path.Dir(folder) {
		delete(r.gone, folder)
	}
	r.add(name, event{at: r.now, step: &s})
}

func (r *replay) addClue(name string, c clue) { r.add(name, event{at: r.now, clue: &c}) }

func (r *replay) addAbsence(name string) {
	r.add(name, event{at: r.now, sighting: &Sighting{Source: history.InTranscript}})
}

// useFile replays an edit tool or Read. One that failed changed nothing, and shows nothing.
func (r *replay) useFile(act *Act) {
	if act.Failed && act.Record != nil {
		return
	}
	name := r.resolve(act.Path, true)
	switch {
	case act.Tool == "Read" && act.Record != nil:
		r.addClue(name, clue{kind: readClue, record: act.Record})
	case act.Tool == "Read":
	case act.Record == nil:
		r.addStep(name, step{kind: unknownStep, cause: &act.Cause, act: act, makes: true})
	default:
		if !act.Created {
			r.addClue(name, clue{kind: beforeClue, act: act, record: act.Record})
		} else if !r.mayBeEmpty(name, act) {
			r.addAbsence(name)
		}
		r.addStep(name, step{kind: toolStep, cause: &act.Cause, act: act, sure: true, makes: true})
		r.unlink(name) // the tools put a new file in its place
	}
}

// addRest adds the evidence that has no act, and gives each path that is only listed an empty history.
func (r *replay) addRest() {
	for i := range r.Glimpses {
		glimpse := &r.Glimpses[i]
		r.add(r.locate(glimpse.Path), event{at: glimpse.At.UnixNano(), clue: &clue{kind: glimpseClue, glimpse: glimpse}})
	}
	listed := slices.Clone(r.Changed)
	for _, repo := range r.repos {
		listed = slices.AppendSeq(append(listed, repo.Moved...), maps.Keys(repo.Copies))
	}
	for _, name := range listed {
		if _, met := r.events[name]; !met {
			r.events[name] = nil
		}
	}
	r.addStatuses()
}

// eventsOf gathers a path's events in order.
func (r *replay) eventsOf(name string) []event {
	events := slices.Clone(r.events[name])
	for folder := name; len(r.sweeps) > 0; folder = path.Dir(folder) {
		for _, s := range r.sweeps[folder] {
			events = append(events, r.swept(s, name)...)
		}
		if folder == path.Dir(folder) {
			break
		}
	}
	if repo := r.repoOf(name); repo != nil && repo.Failure == nil {
		events = append(events, r.gitEvents(repo, name)...)
	}
	slices.SortStableFunc(events, inOrder)
	shareClues(events)
	return r.withDiffs(name, events)
}

// shareClues lets the clues that say the same, as those of one `git status` after another do, be the same one.
func shareClues(events []event) {
	exists, differs := &clue{kind: existsClue}, (*clue)(nil)
	for i, e := range events {
		switch c := e.clue; {
		case c == nil:
		case c.kind == existsClue:
			events[i].clue = exists
		case c.kind == differsClue && differs != nil && differs.file.SameContent(c.file):
			events[i].clue = differs
		case c.kind == differsClue:
			differs = c
		}
	}
}

// longestQuiet is how long a file is taken to be left alone within a turn. A longer
// wait is usually for the user, who may edit it meanwhile.
const longestQuiet = int64(5 * time.Minute)

// quiet reports whether nothing unseen could have changed a path between two times.
func (r *replay) quiet(name string, from, to int64) bool {
	if from >= to {
		return true
	}
	at := sort.Search(len(r.busy), func(i int) bool { return r.busy[i].to >= to })
	return at < len(r.busy) && r.busy[at].from <= from && to-from <= longestQuiet && r.blindBetween(name, from, to) == nil
}

// busyAround reports whether some turn was under way at a time, or in the moments that it takes to read a file after it.
func (r *replay) busyAround(at int64) bool {
	next := sort.Search(len(r.busy), func(i int) bool { return r.busy[i].to >= at })
	return next < len(r.busy) && r.busy[next].from <= at+int64(time.Second)
}

// blindBetween is the last command that could have changed a path, unseen, between two times.
func (r *replay) blindBetween(name string, from, to int64) *command {
	// A command's own steps are at its End, and what it did unseen may come before or after them.
	end := sort.Search(len(r.blind), func(i int) bool { return r.blind[i].End.UnixNano() > to })
	for i := end - 1; i >= 0 && r.blind[i].End.UnixNano() >= from; i-- {
		if c := r.blind[i]; !r.watches(c, name) {
			return c
		}
	}
	for _, c := range r.background {
		if c.Time.UnixNano() < to && c.Until.UnixNano() > from {
			return c
		}
	}
	return nil
}

// watches reports whether Claude Code would have listed a path, had a command changed it.
func (r *replay) watches(c *command, name string) bool {
	repo := r.repoOf(name)
	return c.Diff != nil && repo != nil && repo == c.repo && repo.Failure == nil && !repo.Ignored(name)
}

// clockLag is how far the times of files may be behind those of a transcript.
const clockLag = int64(5 * time.Millisecond)

// during reports whether a file's time falls within an act.
func during(act *Act, at int64) bool {
	return act.Time.UnixNano()-clockLag <= at && at < act.End.UnixNano()+int64(time.Millisecond)
}

// commandAt is the command that could have been changing files at some time, or nil.
func (r *replay) commandAt(at int64) *command {
	next := sort.Search(len(r.commands), func(i int) bool { return r.commands[i].End.UnixNano()+int64(time.Millisecond) > at })
	if next < len(r.commands) && during(r.commands[next].Act, at) {
		return r.commands[next]
	}
	return nil
}

// repoOf is the innermost repository around a path, or nil.
func (r *replay) repoOf(name string) (found *repository) {
	for _, repo := range r.repos {
		if pathname.Within(repo.Dir, name) && (found == nil || len(repo.Dir) > len(found.Dir)) {
			found = repo
		}
	}
	return found
}

// isFolder reports whether a real path is a folder at some time.
func (r *replay) isFolder(name string) bool {
	return r.made[name] || r.stat(name).Kind == checkpoint.Folder && len(r.events[name]) == 0 ||
		slices.ContainsFunc(r.inside(name), func(inner string) bool { return inner != name })
}
