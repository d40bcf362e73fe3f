package recovery

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/workplace"
)

// Turn is one prompt and all that was done for it, in its project's history.
type Turn struct {
	history.Turn
	Past *claudecode.Past `json:"-"`

	// running are the other sessions that are open now.
	running []string
}

// OpenTurn gathers the history around one of a session's prompts.
func OpenTurn(ctx context.Context, session *claudecode.Session, prompt checkpoint.Prompt) (Turn, error) {
	return openTurn(ctx, session, prompt, claudecode.Query{})
}

func openTurn(ctx context.Context, session *claudecode.Session, prompt checkpoint.Prompt, query claudecode.Query) (Turn, error) {
	past, err := session.History(ctx, query)
	if err != nil {
		return Turn{}, err
	}
	turn, ok := past.Turn(session.ID, prompt.Number)
	if !ok {
		return Turn{}, fmt.Errorf("%w %d", checkpoint.ErrNoPrompt, prompt.Number)
	}
	return Turn{turn, past, claudeInternals.OthersRunning(session)}, nil
}

func (t Turn) past() *gathered.Past { return claudeInternals.Gathered(t.Past) }

// ErrElsewhere is the error for planning to change the files of a project that this machine does not have.
var ErrElsewhere = errors.New("is not on this machine")

// checkHere comes before any plan, which would look at this machine's files.
func checkHere(past *gathered.Past) error {
	if past.Project() == "" {
		return fmt.Errorf("a project with no history %w", ErrElsewhere)
	} else if past.Sealed {
		return fmt.Errorf("the session is a copy, and %s %w", pathname.Display(past.Project()), ErrElsewhere)
	}
	return nil
}

// checkFolder also refuses a project whose folder is gone, since only some of it could be put back.
func (t Turn) checkFolder() error {
	if err := checkHere(t.past()); err != nil || host.IsFolder(t.past().Project()) {
		return err
	}
	return fmt.Errorf("the session ran in %s, which %w: make that folder first if you mean to restore into it", pathname.Display(t.past().Project()), ErrElsewhere)
}

// refused is the plan that an error leaves.
func refused(err error) Plan {
	return Plan{Plan: gitfloor.Plan{Err: err, Problems: []history.Problem{{Path: "/", Reason: err.Error()}}}}
}

// Moment is a time in a turn.
type Moment string

// The moments.
const (
	AtStart Moment = "start" // when the prompt was sent
	AtEnd   Moment = "end"
)

// PlanRestore plans putting the working tree, or some absolute paths, back as they were at a moment
// of the turn, whoever has changed them. What it is unsure of it leaves alone, as one of the Problems.
func (t Turn) PlanRestore(ctx context.Context, moment Moment, paths []string) (Plan, error) {
	if err := t.checkFolder(); err != nil {
		return Plan{}, err
	} else if moment != AtStart && moment != AtEnd {
		return Plan{}, fmt.Errorf("a turn has no moment %q, only %q and %q", moment, AtStart, AtEnd)
	}
	at, d := t.Start, newDraft(t.past(), spelt(t.past(), paths))
	if moment == AtEnd {
		at = t.End
	}
	var theirs []string
	for _, difference := range t.differences(d, at, time.Time{}) {
		d.undoes[difference.Path] = difference.Causes
		if t.isInUse(difference) && !slices.Contains(d.named, difference.Path) {
			theirs = append(theirs, difference.Path)
		} else {
			d.putBack(difference)
		}
	}
	state, saved := t.past().State(at)
	if !saved {
		d.dropLaterFolders(at)
		d.refuseUnknown()
		return d.plan().leaving(theirs), ctx.Err()
	}
	// The state knows better than any other evidence what it has, and says itself what it lacks.
	plan, err := t.past().Floor.Plan(ctx, state, gitfloor.Options{Paths: d.named, FilesOnly: true, Also: d.wanted, Except: theirs})
	d.problems = slices.DeleteFunc(d.problems, func(p history.Problem) bool { return pathname.Within(state.Project, p.Path) })
	plan.Problems = slices.DeleteFunc(plan.Problems, func(p history.Problem) bool {
		return slices.ContainsFunc(plan.Changes, func(c history.Change) bool { return c.Path == p.Path })
	})
	whole := d.onto(plan)
	whole.State = state.ID
	return whole.leaving(theirs), err
}

// isInUse reports whether another session, that is still running, has changed a file.
func (t Turn) isInUse(difference history.Difference) bool {
	return slices.ContainsFunc(difference.Causes, func(c history.Cause) bool {
		return c.By != history.Outside && slices.Contains(t.running, c.Session)
	})
}

// leaving says of some files that they are another session's.
func (p Plan) leaving(theirs []string) Plan {
	for _, name := range theirs {
		p.Warnings = append(p.Warnings, history.Problem{Path: name, Reason: "another session that is running has changed it, so it is left as it is: name it to put it back"})
	}
	return p
}

// differences lists the changed files that a plan may touch. One outside the project has to be named,
// unless this session changed it and this machine has its own copy: a transcript alone may be someone else's.
func (t Turn) differences(d *draft, from, to time.Time) []history.Difference {
	return slices.DeleteFunc(t.past().Between(from, to, d.named...), func(each history.Difference) bool {
		switch {
		case t.past().Owns(each.Path) || d.names(each.Path):
			return false
		case !replay.MadeIn(each, t.Session) || each.Before.Same(each.After):
		case !t.past().IsPrivate(each.Path) && t.vouchedFor(each):
			return false
		case each.Before.Known && !workplace.IsTemporary(each.Path):
			d.refuse(each.Path, "it is outside the project's working tree: name it to have it changed")
		}
		return true
	})
}

// vouchedFor reports whether Claude Code or the floor has, on this machine, what a file held before or after.
func (t Turn) vouchedFor(d history.Difference) bool {
	if !d.Before.HasContent() { // then an edit tool made it, and nothing else has touched it
		return d.After.Cause.ByEditTool() && d.After.Cause.Session == t.Session
	}
	return d.Before.From == history.InBackup || d.Before.From == history.InFloor || d.Before.From == history.InGit
}

// putBack has a file go back to what it held, unless that is too unsure.
func (d *draft) putBack(difference history.Difference) {
	name, then, now := difference.Path, difference.Before, difference.After
	other := then
	if then.Earlier != nil && then.Same(now) {
		other = *then.Earlier
	}
	switch {
	case !now.Known:
		d.refuse(name, "what is there now cannot be read")
	case then.Earlier != nil && (then.Same(now) || then.Earlier.Same(now)):
		d.refuse(name, "nothing recorded whether it changed before or after that"+offer(other))
	case then.Same(now):
	case !then.Known && then.HasContent():
		d.refuse(name, "no whole copy was found of what it held then")
	case !then.Known:
		d.refuse(name, "nothing shows what it held then, if anything")
	case then.Presumed:
		d.refuse(name, "git did not have it then, but nothing shows that it did not exist")
	default:
		if then.Earlier != nil {
			d.warn(name, "it changed at about that time, unrecorded, and this is what it held afterwards"+offer(*then.Earlier))
		}
		d.want(name, then.Version)
	}
}

func offer(other history.Estimate) string {
	if !other.Known || !other.HasContent() {
		return ""
	}
	return "; `prewind recover " + other.Name() + "` gives the other version"
}

// dropLaterFolders has the folders that were made since some time removed, if they end up empty.
func (d *draft) dropLaterFolders(since time.Time) {
	var folders []string
	for name, file := range d.wanted {
		for folder := path.Dir(name); !file.HasContent() && d.Owns(folder); folder = path.Dir(folder) {
			if born, ok := host.Born(folder); !ok || born.Before(since) {
				break
			}
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		if _, decided := d.wanted[folder]; !decided {
			d.wanted[folder] = history.File{}
		}
	}
}

// refuseUnknown reports the named paths of which neither the history nor the disk has anything to say.
func (d *draft) refuseUnknown() {
	for _, name := range d.named {
		_, wanted := d.wanted[name]
		if !wanted && (d.Sealed || !host.Exists(name)) && len(d.Under(name)) == 0 {
			d.refuse(name, d.noTrace(name))
		}
	}
}
