package gitfloor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/writer"
)

func (p *planner) problem(name, reason string) {
	p.plan.Problems = append(p.plan.Problems, history.Problem{Path: name, Reason: reason})
}

func (p *planner) warn(name, reason string) {
	p.plan.Warnings = append(p.plan.Warnings, history.Problem{Path: name, Reason: reason})
}

var kindWords = map[scan.Kind]string{
	scan.Cache:         "it is a cache or installed dependencies",
	scan.Output:        "git ignores it, and it is named like build output",
	scan.Excluded:      "your patterns exclude it",
	scan.OtherWorktree: "it is another worktree",
	scan.Closed:        "it is Claude Code's or prewind's own folder",
	overBudget:         "it was past the budget for build output",
	"":                 "it is named like build output",
}

// reportOutside says what the state left out, unless that is a file which has not changed since.
func (p *planner) reportOutside() {
	for _, o := range p.Outside {
		name := string(o.Path)
		namedInside := slices.ContainsFunc(p.named, func(n string) bool {
			_, listed := p.listed[n]
			return pathname.Within(name, n) && (!listed || n == name)
		})
		now, err := host.StatOf(name)
		changed := !now.Exists && err == nil || stampOf(now) != o.Stamp
		switch {
		case !p.selects(name) && !namedInside:
			continue
		case o.Reason != "" && (changed || o.Stamp == ""):
			p.problem(name, o.words())
			p.plan.lacking = p.plan.lacking || o.Stamp != "" || !now.Exists
		case namedInside:
			p.problem(name, o.words())
		case !now.Exists && (o.Kind == scan.Cache || o.Kind == scan.Closed):
			p.warn(name, p.goneWords(o))
			p.plan.lacking = p.plan.lacking || slices.Contains(p.Scope, o.Path)
		case !now.Exists:
			p.problem(name, p.goneWords(o))
			p.plan.lacking = true
		case o.Kind != scan.Closed:
			p.plan.Skipped = append(p.plan.Skipped, name)
		}
		if len(p.named) > 0 {
			p.plan.unsaved = append(p.plan.unsaved, name)
		}
	}
}

// reportUnknown finds the named paths of which neither the state nor the disk has anything to say.
func (p *planner) reportUnknown() {
	for _, name := range p.named {
		known := p.implies(name) && host.Exists(name)
		for other := range p.wanted {
			known = known || pathname.Within(name, other)
		}
		reported := slices.ContainsFunc(p.plan.Problems, func(problem history.Problem) bool {
			return pathname.Within(problem.Path, name) || pathname.Within(name, problem.Path)
		})
		if !known && !reported {
			p.problem(name, "it is not there now, and the saved files do not have it: check its spelling")
		}
	}
}

// warnOfChanges names the files that are put back from a doubtful copy, or over newer work.
func (p *planner) warnOfChanges() {
	for _, c := range p.plan.Changes {
		switch f := p.listed[c.Path]; {
		case f.Torn:
			p.warn(c.Path, "a program was writing to it while it was saved, so the copy may be inconsistent")
		case f.After != "" && c.From.HasContent() && c.From.ID != f.After:
			p.warn(c.Path, "it has changed again since that restore, and those changes go too")
		}
	}
}

// words say why a state does not have a path.
func (o outside) words() string {
	if o.Reason == forgottenReason || o.Reason == thinnedReason {
		return "it is no longer saved: " + o.Reason
	}
	return "it was not saved: " + cmp.Or(o.Reason, kindWords[o.Kind])
}

func (p *planner) goneWords(o outside) string {
	isInside := func(f file) bool { return f.Blob != "" && pathname.Within(string(o.Path), string(f.Path)) }
	if slices.ContainsFunc(p.Files, isInside) {
		return "it is gone, and only a part of it was saved: " + kindWords[o.Kind]
	}
	return "it is gone, and was not saved: " + kindWords[o.Kind]
}

// reportExcluded names a committed file that has changed, and that the user's patterns keep a restore from.
func (p *planner) reportExcluded(name string, r repo) {
	word := shellword.Path(git.Repo{Dir: string(r.Dir)}.Relative(name))
	p.problem(name, fmt.Sprintf("your patterns exclude it, but git has it: git restore --source=%.12s %s", r.Head, word))
	p.plan.lacking = true
}

// warnOfMentioned names a file that a command only mentioned, if it has changed since.
func (p *planner) warnOfMentioned(name string) {
	if now, _ := writer.Read(name); now.ID != p.listed[name].Blob {
		p.warn(name, "it has changed, but is not this project's, and the command only mentioned it: name it to put it back")
		p.plan.lacking = true
	}
}
