package recovery

import (
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
)

// Plan is what a recover, a restore or a revert would do. gitfloor.Store.Apply carries it out.
type Plan struct {
	gitfloor.Plan
	// Undoes has, by path, the changes that it takes back, as far as they are known.
	Undoes map[string][]history.Cause `json:"undoes"`
	// State is the id of the floor's state that it comes from, if it does.
	State string `json:"state,omitempty"`
	// Conflicts are the files in which later changes stand in the way of a revert.
	Conflicts []history.Problem `json:"conflicts"`
	// Contested are the files that finishing a rewind leaves, since a person may have changed them while a command ran.
	Contested []string `json:"contested"`
}

// Author is someone whose changes a plan takes back.
type Author struct {
	// Who is in words, to follow "made".
	Who string
	// Own is set for Claude in the session itself.
	Own   bool
	Paths []string
}

// Authors says whose changes the plan takes back, from the side of some session.
func (p Plan) Authors(session string) []Author {
	const (
		hand = iota
		rewind
		prewind
		user
		others
		own
	)
	authors := []Author{
		hand:    {Who: "by hand, or by another program"},
		rewind:  {Who: "by /rewind"},
		prewind: {Who: "by prewind"},
		user:    {Who: "by your `!` commands"},
		others:  {Who: "in other sessions"},
		own:     {Who: "by Claude in this session", Own: true},
	}
	place := func(cause history.Cause) int {
		switch {
		case cause.Tool == history.Rewind && !cause.Guessed:
			return rewind
		case cause.Tool == history.Restore:
			return prewind
		case cause.By == history.Outside:
			return hand
		case cause.By == history.User:
			return user
		case cause.Session != session:
			return others
		}
		return own
	}
	for _, change := range p.Changes {
		for _, cause := range p.Undoes[change.Path] {
			if paths := &authors[place(cause)].Paths; len(*paths) == 0 || (*paths)[len(*paths)-1] != change.Path {
				*paths = append(*paths, change.Path)
			}
		}
	}
	return slices.DeleteFunc(authors, func(a Author) bool { return len(a.Paths) == 0 })
}

// draft gathers what some paths should hold.
type draft struct {
	*gathered.Past
	named    []string
	wanted   map[string]history.File
	problems []history.Problem
	warnings []history.Problem
	undoes   map[string][]history.Cause
}

func newDraft(past *gathered.Past, named []string) *draft {
	return &draft{Past: past, named: named, wanted: map[string]history.File{}, undoes: map[string][]history.Cause{}}
}

func (d *draft) refuse(path, reason string) {
	d.problems = append(d.problems, history.Problem{Path: path, Reason: reason})
}

func (d *draft) warn(path, reason string) {
	d.warnings = append(d.warnings, history.Problem{Path: path, Reason: reason})
}

// want gives a path a version's bytes.
func (d *draft) want(path string, v history.Version) {
	file, err := d.ForWriting(v)
	switch {
	case err != nil:
		d.refuse(path, "its bytes cannot be read: "+host.Reason(err))
		return
	case v.HasContent() && !v.Exact:
		d.warn(path, "this may not be exact: "+v.Doubt)
	}
	d.wanted[path] = file
}

// names reports whether the user named a path, or a folder around it that is not also around the project.
func (d *draft) names(path string) bool {
	return slices.ContainsFunc(d.named, func(name string) bool {
		return name == path || pathname.Within(name, path) && !pathname.Within(name, d.Project())
	})
}

// outside warns of a path that the project does not own.
func (d *draft) outside(path string) string {
	if d.IsPrivate(path) {
		return "it is one of git's, Claude Code's or prewind's OWN files"
	}
	if main, _, left := strings.Cut(d.Project(), "/.claude/worktrees/"); left && pathname.Within(main, path) {
		return "it is outside the worktree that the session has moved to"
	}
	return "it is OUTSIDE the project"
}

// noTrace is what to say of a path that nothing is known of.
func (d *draft) noTrace(name string) string {
	if others := slices.DeleteFunc(namedLike(d.Past, path.Base(name)), func(other string) bool { return other == name }); len(others) > 0 {
		return "nothing is known of it: did you mean " + term.Some(pathname.RelativeAll(d.Project(), others), 3) + "?"
	}
	return "nothing is known of it: check its spelling, or search with `prewind log -S TEXT`"
}

func (d *draft) plan() Plan { return d.onto(floorInternals.NewPlan(d.Project(), d.wanted, d.named)) }

// onto adds to a plan what the draft has to say.
func (d *draft) onto(plan gitfloor.Plan) Plan {
	changed := map[string]bool{}
	for _, change := range plan.Changes {
		changed[change.Path] = true
		if !d.Owns(change.Path) && !d.names(change.Path) && (change.From.HasContent() || change.To.HasContent()) {
			d.warn(change.Path, d.outside(change.Path))
		}
	}
	plan.Problems = append(plan.Problems, d.problems...)
	plan.Warnings = append(plan.Warnings, slices.DeleteFunc(d.warnings, func(w history.Problem) bool { return !changed[w.Path] })...)
	byPath := func(a, b history.Problem) int { return strings.Compare(a.Path, b.Path) }
	slices.SortStableFunc(plan.Problems, byPath)
	slices.SortStableFunc(plan.Warnings, byPath)
	return Plan{Plan: plan, Undoes: d.undoes}
}

// spelt gives some absolute paths the spelling that the disk has, or for one that is gone, the history.
func spelt(past *gathered.Past, paths []string) (names []string) {
	if past.Sealed {
		return paths
	}
	for _, name := range paths {
		name = host.Spelt(host.Absolute(name))
		if !host.Exists(name) && host.IgnoresCase(name) && len(past.Under(name)) == 0 {
			for _, other := range past.Paths() {
				if start := other[:min(len(name), len(other))]; strings.EqualFold(start, name) && pathname.Within(start, other) {
					name = start
				}
			}
		}
		names = append(names, name)
	}
	return names
}
