package gitfloor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/internal/writer"
)

// Plan is what a restore of any kind would do. Making one changes nothing.
type Plan struct {
	Project string `json:"project"`
	// Origin is the project from which it was asked for, if that is another. An undo works from both.
	Origin string `json:"origin,omitempty"`
	// Changes are to files and folders, in order of path.
	Changes []history.Change `json:"changes"`
	// Staged are the paths whose staged version goes back, and Refs the branches
	// and stash entries that do, in words.
	Staged []string `json:"staged"`
	Refs   []string `json:"refs"`
	// Problems are what cannot be put back.
	Problems []history.Problem `json:"problems"`
	// Warnings are what the user should know or do, although the plan can be carried out.
	Warnings []history.Problem `json:"warnings"`
	// Skipped are the paths that were left out of the state by choice, and are still there.
	Skipped []string `json:"skipped"`
	// Err is set if nothing could be planned at all. It is also the one Problem, and Apply returns it.
	Err error `json:"-"`

	repos []repoChange
	// again makes the plan anew, to see what is left once it has been carried out.
	again func(context.Context) (Plan, error)
	// undoes is the state from before the restore that this plan undoes, if it does.
	undoes *State
	// undoesRewind is set if it undoes one of which there is no state.
	undoesRewind bool
	// blocked is set if some of the Problems lie in the present, and could pass.
	blocked bool
	// lacking is set if something that the state left out has changed or gone since.
	lacking bool
	// unsaved are the paths that the state left out, at, above or under the named ones.
	unsaved []string
}

// Empty reports whether the plan has nothing to do.
func (p Plan) Empty() bool { return len(p.Changes)+len(p.Staged)+len(p.Refs) == 0 }

// newPlan plans giving some paths of a project what they should hold. A file that a
// program is using is left alone, unless it is among the named ones.
func newPlan(project string, wanted map[string]history.File, named []string) Plan {
	changes, problems := writer.Prepare(wanted, named)
	plan := Plan{Project: project, Changes: changes, Problems: problems, blocked: len(problems) > 0}
	plan.Warnings = writer.Risks(changes, named)
	return plan
}

// Options narrow a restore.
type Options struct {
	// Paths are the only ones restored, with all that is under them, if there are any.
	Paths []string
	// FilesOnly leaves the index and refs alone.
	FilesOnly bool
	// Also is what some paths should hold, of which the state says nothing.
	Also map[string]history.File
	// Except are files that are left as they are.
	Except []string

	// unsaved are the paths that a newer state left out. Nothing there is deleted.
	unsaved []string
}

// Plan compares a state with the present.
func (s Store) Plan(ctx context.Context, state State, options Options) (Plan, error) {
	o := s.open()
	m, err := o.load(state)
	if err != nil {
		return Plan{}, err
	}
	return o.plan(ctx, state, m, options, map[string]scan.Tree{})
}

// Latest returns the newest state of a folder's project that differs from the
// present, and the plan to put it back. A path in a project that is gone selects its states too.
//
// Past a state that left a named path out, it looks only for a content to put back, and deletes
// nothing there. If it finds none, the plan is that state's, and says that the path was not saved.
func (s Store) Latest(ctx context.Context, folder string, options Options) (State, Plan, error) {
	all, damaged, err := s.States(ctx, "")
	if err != nil {
		return State{}, Plan{}, err
	}
	states := slices.Concat(OfProject(all, folder), ofGoneProjects(all, options.Paths...))
	slices.SortStableFunc(states, func(a, b State) int { return b.Time.Compare(a.Time) })
	var leftOutBy State
	var leftOut Plan
	o, tried, scans := s.open(), map[string]bool{}, map[string]scan.Tree{}
	known := len(options.Paths) == 0
	for _, state := range states {
		m, err := o.load(state)
		if errors.Is(err, objects.ErrDamaged) {
			damaged = append(damaged, state.ID)
			continue
		} else if err != nil {
			return State{}, Plan{}, err
		}
		summary := m.summary(o.withTargets(m, spell(options.Paths)))
		if tried[summary] || isAnotherProjects(ctx, state, m) {
			continue
		}
		tried[summary] = true
		plan, err := o.plan(ctx, state, m, options, scans)
		if err != nil || !plan.Empty() || plan.blocked || plan.lacking {
			plan.warnOfDamage(o.dir, damaged)
			return state, plan, err
		}
		known = known || len(plan.Problems) < len(options.Paths)
		options.unsaved = slices.Compact(slices.Sorted(slices.Values(append(plan.unsaved, options.unsaved...))))
		if leftOutBy.ID == "" && len(plan.unsaved) > 0 && len(plan.Problems) > 0 {
			leftOutBy, leftOut = state, plan
		}
	}
	if leftOutBy.ID != "" {
		leftOut.warnOfDamage(o.dir, damaged)
		return leftOutBy, leftOut, nil
	}
	var names []string
	for _, path := range options.Paths {
		names = append(names, pathname.Display(path))
	}
	if !known {
		return State{}, Plan{}, fmt.Errorf("no saved state of this project knows %s: check its spelling", strings.Join(names, " or "))
	} else if len(names) == 0 {
		names = []string{pathname.Display(workplace.Project(folder))}
	}
	return State{}, Plan{}, fmt.Errorf("%w of %s that differs from the present", ErrNoState, strings.Join(names, " or "))
}

func (p *Plan) warnOfDamage(store string, damaged []string) {
	for _, id := range damaged {
		p.Warnings = append(p.Warnings, history.Problem{Path: store, Reason: "the saved state " + id + " is damaged, and may have been a newer one"})
	}
}

// isAnotherProjects reports whether a state is of an earlier folder with the same
// path as the one there now, which has other files and none of its history.
func isAnotherProjects(ctx context.Context, state State, m manifest) bool {
	now := markOf(state.Project)
	if state.movedFrom != "" || state.mark.Folder == "" || now.Folder == "" || now.Folder == state.mark.Folder {
		return false
	}
	if entries, _ := host.ReadFolder(state.Project); len(entries) == 0 {
		return false
	}
	if now.Clone != "" && now.Clone == state.mark.Clone {
		return false
	}
	head := m.repoOf(state.Project).Head
	found, _ := git.Repo{Dir: state.Project}.Resolve(ctx, head+"^{commit}")
	return head == "" || found == ""
}

// summary is the same for two manifests that say the same of some paths, or with none, of all.
func (m manifest) summary(paths []string) string {
	matters := func(path name) bool {
		return len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool {
			return strings.HasPrefix(host.Fold(string(path)), host.Fold(p)) || pathname.Within(string(path), p)
		})
	}
	irrelevant := func(f file) bool { return !matters(f.Path) }
	m.Files, m.Modes = slices.DeleteFunc(slices.Clone(m.Files), irrelevant), slices.DeleteFunc(slices.Clone(m.Modes), irrelevant)
	for i := range m.Files {
		m.Files[i].Modified = 0
	}
	m.Scope = slices.DeleteFunc(slices.Clone(m.Scope), func(path name) bool { return !matters(path) })
	m.Outside = slices.DeleteFunc(slices.Clone(m.Outside), func(o outside) bool { return !matters(o.Path) })
	m.Repos = slices.Clone(m.Repos)
	for i, r := range m.Repos {
		m.Repos[i].Staged = slices.DeleteFunc(slices.Clone(r.Staged), irrelevant)
		if len(paths) > 0 {
			m.Repos[i].Refs = nil
		}
	}
	return m.digest()
}

// withTargets adds to some paths what those that are symlinks lead to.
func (o opened) withTargets(m manifest, paths []string) []string {
	for _, path := range paths {
		if target := o.leadsTo(m, path); target != "" {
			paths = append(paths, target)
		}
	}
	return paths
}

func spell(paths []string) (spelt []string) {
	for _, path := range paths {
		spelt = append(spelt, host.Spelt(host.Absolute(path)))
	}
	return spelt
}
