package claudecode

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/gitsource"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/transcript"
)

// gatherer wires the sources together.
type gatherer struct {
	Home
	Query
	project string
	// sessions are newest first. opened, if it is set, is the last of them.
	sessions []sessionFile
	opened   *Session
}

func (g gatherer) size() (total int64) {
	for _, file := range g.sessions {
		total += file.Size
	}
	return total
}

// since is when the project's first session began, or a month ago if it has had none.
func (g gatherer) since() time.Time {
	var first time.Time
	for _, file := range g.sessions {
		if !file.Started.IsZero() && (first.IsZero() || file.Started.Before(first)) {
			first = file.Started
		}
	}
	return cmp.Or(first, time.Now().AddDate(0, -1, 0)).Add(-time.Second)
}

func (g gatherer) gather(ctx context.Context) (*Past, error) {
	var formers, nested []string
	for _, file := range g.sessions {
		if file.FormerFolder != "" && !slices.Contains(formers, file.FormerFolder) {
			formers = append(formers, file.FormerFolder)
		}
	}
	present := newDisk(g.project, formers)
	evidence := replay.Evidence{Project: g.project, Home: host.Home(), Disk: present, Look: g.Look}
	var states []gitfloor.State
	var floorFailure, scanFailure error
	var others sync.WaitGroup
	others.Go(func() { states, floorFailure = g.states(ctx) })
	if !present.elsewhere {
		others.Go(func() { evidence.Repos = g.readRepos(ctx, []string{g.project}) })
	}
	if !present.elsewhere && !g.Narrow && !g.FromFloor {
		others.Go(func() {
			evidence.Changed, nested, scanFailure = floorInternals.Uncommitted(ctx, g.Floor, g.project, g.since())
		})
	}
	testimonies := g.testimonies(ctx)
	others.Wait()

	whole := &gathered.Past{Floor: g.Floor, ClaudeFolder: host.Real(host.Absolute(g.Dir)), IsLinked: linkedFinder()}
	past := &Past{Sessions: len(g.sessions), gathered: whole}
	if g.Floor.Dir != "" {
		whole.FloorFolder = host.Real(host.Absolute(g.Floor.Dir))
	}
	whole.Saved = tieStates(states, testimonies)
	for at, state := range whole.Saved {
		files := func(paths []string) map[string]history.File {
			return floorInternals.Files(context.WithoutCancel(ctx), g.Floor, state, paths)
		}
		evidence.Saved = append(evidence.Saved, replay.Saved{ID: state.ID, At: time.Unix(0, at), Files: files})
	}
	evidence.Sightings = floorInternals.Sightings(ctx, g.Floor, states)
	isWhole := func(state gitfloor.State) bool { return floorInternals.IsWhole(state) && state.Project == g.project }
	if newest := slices.IndexFunc(states, isWhole); g.FromFloor && newest >= 0 {
		evidence.Changed = slices.Collect(maps.Keys(floorInternals.Files(ctx, g.Floor, states[newest], nil)))
	}
	past.Warnings = g.join(&evidence, testimonies)
	if !present.elsewhere {
		evidence.Repos = append(evidence.Repos, g.readRepos(ctx, otherRepos(evidence, nested))...)
	}
	for _, repo := range evidence.Repos {
		if repo.Failure != nil {
			past.Warnings = append(past.Warnings, "could not ask git what it holds: "+repo.Failure.Error())
		}
	}
	if floorFailure != nil {
		past.Warnings = append(past.Warnings, "could not read the copies that prewind has saved: "+floorFailure.Error())
	}
	if err := cmp.Or(ctx.Err(), scanFailure); err != nil {
		return nil, err
	}
	evidence.Now = time.Now()
	whole.History = replay.New(evidence)
	return past, nil
}

func (g gatherer) testimonies(ctx context.Context) []*testimony {
	all, total := make([]*testimony, len(g.sessions)), float64(g.size())
	var mutex sync.Mutex
	done := 0.0
	parallel.Each(len(all), func(i int) {
		file, reported := g.sessions[i], 0.0
		report := func(share float64) {
			mutex.Lock()
			defer mutex.Unlock()
			done, reported = done+(share-reported)*float64(file.Size), share
			if g.Progress != nil && total > 0 {
				g.Progress(done / total)
			}
		}
		switch {
		case ctx.Err() != nil:
			all[i] = &testimony{}
		case g.opened != nil && i == len(all)-1:
			all[i] = testifyFrom(ctx, g.opened.shelf, file, g.opened.file, g.opened.tree, 0)
			g.opened.file.ForgetActivity()
		default:
			all[i] = g.testify(ctx, file, report)
		}
		report(1)
	})
	return all
}

// join adds the sessions to the evidence, the oldest first, since a fork repeats the calls of the session that it came from.
func (g gatherer) join(evidence *replay.Evidence, testimonies []*testimony) (warnings []string) {
	repeated, count := map[transcript.Key]bool{}, 0
	for _, t := range testimonies {
		count += len(t.acts)
	}
	if len(testimonies) == 1 {
		evidence.Acts = testimonies[0].acts[:0] // which spares a long session's being held twice
	}
	evidence.Acts = slices.Grow(evidence.Acts, count)
	for _, t := range slices.Backward(testimonies) {
		if t.Outer && !t.narrowTo(g.project) {
			continue
		}
		for i, act := range t.acts {
			if t.calls[i] == 0 || !repeated[t.calls[i]] {
				evidence.Acts, repeated[t.calls[i]] = append(evidence.Acts, act), true
			}
		}
		t.acts = nil
		evidence.Turns = append(evidence.Turns, t.turns...)
		evidence.Sightings = append(evidence.Sightings, t.sightings...)
		evidence.Glimpses = append(evidence.Glimpses, t.glimpses...)
		evidence.Statuses = append(evidence.Statuses, t.statuses...)
		warnings = append(warnings, t.warnings...)
	}
	return warnings[:min(len(warnings), maxWarnings)]
}

// narrowTo drops what a session did outside a project, and reports whether anything is left.
func (t *testimony) narrowTo(project string) bool {
	kept := 0
	for i, act := range t.acts {
		if pathname.Within(project, cmp.Or(act.Path, act.Folder)) || strings.Contains(act.Command, path.Base(project)) {
			t.acts[kept], t.calls[kept] = act, t.calls[i]
			kept++
		}
	}
	t.acts = t.acts[:kept]
	t.sightings = slices.DeleteFunc(t.sightings, func(s replay.Sighting) bool { return !pathname.Within(project, s.Path) })
	t.glimpses = slices.DeleteFunc(t.glimpses, func(s replay.Glimpse) bool { return !pathname.Within(project, s.Path) })
	t.statuses = nil
	return kept+len(t.sightings) > 0
}

// readRepos asks git about the working trees around some folders, less those that are in none.
func (g gatherer) readRepos(ctx context.Context, folders []string) []replay.Repo {
	repos := make([]replay.Repo, len(folders))
	parallel.Each(len(folders), func(i int) {
		repos[i] = gitsource.Read(ctx, folders[i], gitsource.Query{Since: g.since(), Paths: g.Paths, Match: g.Match, Only: g.FromFloor})
	})
	return slices.DeleteFunc(repos, func(r replay.Repo) bool { return errors.Is(r.Failure, gitsource.ErrNoRepository) })
}

// maxRepos bounds the working trees that are read besides the project's own.
const maxRepos = 32

// otherRepos lists the working trees that are not in the evidence yet, and in which some file was edited or has changed.
func otherRepos(evidence replay.Evidence, nested []string) (dirs []string) {
	folders := map[string]bool{}
	for i := range evidence.Acts {
		if act := &evidence.Acts[i]; act.ByEditTool() {
			folders[path.Dir(act.Path)] = true
		} else if act.Path == "" {
			folders[act.Folder] = true
		}
	}
	for folder := range folders {
		if repo, ok := git.Containing(evidence.Disk.Locate(folder)); ok {
			dirs = append(dirs, repo.Dir)
		}
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	for _, dir := range nested {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		return slices.ContainsFunc(evidence.Repos, func(r replay.Repo) bool { return r.Dir == dir })
	})
	return dirs[:min(len(dirs), maxRepos)]
}

// linkedFinder remembers which working trees are linked ones.
func linkedFinder() func(dir string) bool {
	var known sync.Map
	return func(dir string) bool {
		linked, ok := known.Load(dir)
		if !ok {
			linked = git.Repo{Dir: dir}.IsLinked()
			known.Store(dir, linked)
		}
		return linked == true
	}
}
