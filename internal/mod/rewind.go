package mod

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/recovery"
	"github.com/prewind/prewind/restore"
)

const (
	putBack = "Yes, put them back"
	leave   = "No, leave the files"
)

var (
	floorInternals    = gitfloor.Internal(sibling.Key{})
	recoveryInternals = recovery.Internal(sibling.Key{})
)

// opened saves the files that a rewind could overwrite.
func (c call) opened(ctx context.Context) (Reply, error) {
	if !c.home.HasSession(c.Session) { // it has had no prompt yet
		return Reply{}, nil
	}
	session, err := c.open(ctx, false)
	if err != nil {
		return Reply{}, err
	}
	return c.save(ctx, session)
}

func (c call) save(ctx context.Context, session *claudecode.Session) (reply Reply, err error) {
	var tracked []string
	if kept := session.State.Checkpoints(); len(kept) > 0 {
		for entry := range kept[len(kept)-1].Entries() {
			if place, _ := session.State.Disk().Lstat(entry.Path); place.Node.Kind != checkpoint.Folder {
				tracked = append(tracked, entry.Path)
			}
		}
	}
	if len(tracked) == 0 {
		return reply, nil
	}
	label := gitfloor.Label{Occasion: gitfloor.BeforeRewind, Project: session.Folder, Session: session.ID}
	state, err := c.home.Floor.Save(ctx, label, tracked...)
	for _, problem := range state.Unsaved {
		reply.Lines = append(reply.Lines, fmt.Sprintf("Could not save %s, which a rewind may overwrite: %s.", c.names([]string{problem.Path}), problem.Reason))
	}
	reply.State = state.ID
	return reply, err
}

// rewinding saves again, since the menu may have been open for long. Where that offers
// no code restore, it asks whether to put back what commands did.
func (c call) rewinding(ctx context.Context) (Reply, error) {
	session, err := c.open(ctx, true)
	if err != nil {
		return Reply{}, err
	}
	reply, err := c.save(ctx, session)
	if err != nil {
		return reply, err
	} else if earlier, err := c.home.Floor.Find(ctx, c.folder, c.State); c.State != "" && err == nil {
		_ = floorInternals.Drop(ctx, c.home.Floor, earlier) // else it grows old like any other
	}
	// What was chosen may be no prompt of the transcript, and then has no actions.
	prompt, _ := session.Prompt(c.Prompt)
	if actions, _ := restore.Actions(session.State, prompt.ID); prompt.ID == "" || slices.Contains(actions, restore.Code) {
		return reply, nil
	}
	turn, err := recoveryInternals.OpenRewound(ctx, session, prompt)
	if err != nil {
		return reply, err
	}
	plan := recoveryInternals.PlanRest(turn, nil)
	if paths := changedFiles(plan.Changes); len(paths) > 0 {
		reply.Question = fmt.Sprintf("Commands or subagents have changed %s since that prompt (%s). Put them back too?", term.Count(len(paths), "file"), c.names(paths))
		reply.Options = []string{putBack, leave}
	} else if line := c.leftBehind(turn, say.Paths(plan.Problems), plan.Contested); line != "" {
		reply.Lines = append(reply.Lines, strings.TrimSpace(line))
	}
	return reply, nil
}

// rewind is what Claude Code's own restore has done.
type rewind struct {
	// before is the zero State if there was nothing that it could overwrite.
	before gitfloor.State
	// back are the changes that would undo it.
	back []history.Change
}

func (c call) compare(ctx context.Context) (r rewind, err error) {
	if c.State == "" {
		return r, nil
	} else if r.before, err = c.home.Floor.Find(ctx, c.folder, c.State); err != nil {
		return r, err
	}
	r.back, err = floorInternals.Differences(c.home.Floor, r.before)
	return r, err
}

// rewound puts back the rest, if the code was restored or the user said yes.
func (c call) rewound(ctx context.Context) (Reply, error) {
	r, err := c.compare(ctx)
	if err != nil || len(r.back) == 0 && !c.answered(putBack) {
		return Reply{}, errors.Join(err, c.drop(ctx, r))
	}
	session, err := c.open(ctx, true)
	if err != nil {
		return Reply{}, err
	}
	prompt, err := session.Prompt(c.Prompt)
	if err != nil {
		return c.finish(ctx, session, r, recovery.Turn{}, recovery.Plan{})
	} else if !c.answered(putBack) && !restoredTo(session, prompt) {
		return Reply{}, nil // something else has changed the files meanwhile
	}
	turn, err := recoveryInternals.OpenRewound(ctx, session, prompt)
	if err != nil {
		return Reply{}, err
	}
	return c.finish(ctx, session, r, turn, recoveryInternals.PlanRest(turn, changedFiles(r.back)))
}

func (c call) drop(ctx context.Context, r rewind) error {
	if r.before.ID == "" {
		return nil
	}
	return floorInternals.Drop(ctx, c.home.Floor, r.before)
}

// restoredTo reports whether the tracked files are as a prompt's checkpoint has them.
func restoredTo(session *claudecode.Session, prompt checkpoint.Prompt) bool {
	plan, err := restore.NewPlan(session.State, prompt.ID)
	return err == nil && plan.Status != restore.NoCheckpoint && !slices.ContainsFunc(plan.Files, restore.File.Changes)
}

// closed looks for a restore of the code alone. Claude Code does not say to which prompt, so that
// is told from the files. If several fit and it matters which, or if it may have been no rewind, it asks.
func (c call) closed(ctx context.Context) (Reply, error) {
	r, err := c.compare(ctx)
	if err != nil || len(r.back) == 0 {
		return Reply{}, errors.Join(err, c.drop(ctx, r))
	}
	session, err := c.open(ctx, true)
	if err != nil {
		return Reply{}, err
	}
	fitting := slices.DeleteFunc(session.State.Conversation(), func(p checkpoint.Prompt) bool { return !restoredTo(session, p) })
	if len(fitting) == 0 {
		return Reply{}, nil // it was no rewind, and the state keeps what was replaced
	}
	slices.Reverse(fitting)
	turn, err := recoveryInternals.OpenRewound(ctx, session, fitting[len(fitting)-1])
	if err != nil {
		return Reply{}, err
	}
	turnOf := func(prompt checkpoint.Prompt) recovery.Turn {
		other := turn
		other.Turn, _ = turn.Past.Turn(session.ID, prompt.Number)
		return other
	}
	sure := r.endedAt(c.At)
	if c.Answer != nil {
		chosen := slices.IndexFunc(fitting, func(p checkpoint.Prompt) bool { return c.answered(label(p)) || c.answered(strconv.Itoa(p.Number)) })
		if chosen < 0 && !sure {
			return Reply{}, nil
		} else if chosen < 0 {
			return c.finish(ctx, session, r, turnOf(fitting[0]), recovery.Plan{})
		}
		fitting, sure = fitting[chosen:chosen+1], true
	}
	rewound := changedFiles(r.back)
	earliest, latest := recoveryInternals.PlanRest(turnOf(fitting[len(fitting)-1]), rewound), recoveryInternals.PlanRest(turnOf(fitting[0]), rewound)
	if !sure && earliest.Empty() && latest.Empty() {
		return Reply{}, nil
	} else if sure && slices.EqualFunc(earliest.Changes, latest.Changes, func(a, b history.Change) bool { return a.Path == b.Path && a.To.SameContent(b.To) }) {
		return c.finish(ctx, session, r, turnOf(fitting[0]), latest)
	}
	reply := Reply{State: c.State, Question: "To put back what commands and subagents changed too: which prompt did you go back to (or type its number)?"}
	if !sure {
		reply.Question = c.names(rewound) + " changed while a dialog was open. If that was a rewind: to which prompt (or type its number)?"
	}
	for _, prompt := range fitting[:min(len(fitting), 3)] {
		reply.Options = append(reply.Options, label(prompt))
	}
	if sure {
		reply.Options = append(reply.Options, leave)
	} else {
		reply.Options = slices.Insert(reply.Options, 0, leave)
	}
	return reply, nil
}

// endedAt reports whether the files last changed just before some time, as they have when a restore closes
// the menu. A `git checkout` in another window can give them the same content.
func (r rewind) endedAt(at time.Time) bool {
	const moment = time.Second
	var last int64
	for _, change := range r.back {
		stat, _ := host.StatOf(change.Path) // then it has no date
		if !stat.Exists {
			stat, _ = host.StatOf(path.Dir(change.Path))
		}
		last = max(last, stat.Modified, stat.Changed)
	}
	return at.Sub(time.Unix(0, last)) < moment
}

func label(prompt checkpoint.Prompt) string {
	return fmt.Sprintf("Prompt %d: %s", prompt.Number, term.Brief(prompt.Text, 50))
}

// finish carries out the rest of a rewind, makes one undo of the two, and says what happened.
func (c call) finish(ctx context.Context, session *claudecode.Session, r rewind, turn recovery.Turn, plan recovery.Plan) (Reply, error) {
	note := history.Rewind
	if turn.Prompt > 0 {
		note += fmt.Sprint(" to prompt ", turn.Prompt)
	}
	var undo gitfloor.State
	var problems []history.Problem
	var err error
	if !plan.Empty() {
		undo, problems, err = c.home.Floor.Apply(ctx, plan.Plan, note)
	}
	if len(r.back) > 0 {
		err = errors.Join(err, floorInternals.JoinRewind(ctx, c.home.Floor, r.before, changedFiles(r.back), undo, note))
	} else {
		err = errors.Join(err, c.drop(ctx, r))
	}
	if err != nil {
		return Reply{}, err
	}
	return Reply{Lines: []string{c.summary(r, turn, plan, problems) + whereToUndo(session, c.folder)}}, nil
}

// summary says in one line what was put back, what was overwritten and how to undo it.
func (c call) summary(r rewind, turn recovery.Turn, plan recovery.Plan, failed []history.Problem) (line string) {
	var back, removed []string
	left := say.Paths(slices.Concat(plan.Problems, failed))
	for _, change := range plan.Changes {
		switch {
		case slices.Contains(left, change.Path):
		case change.To.HasContent():
			back = append(back, change.Path)
		case change.From.HasContent():
			removed = append(removed, change.Path)
		}
	}
	say := func(format string, paths []string) {
		if len(paths) > 0 {
			line += fmt.Sprintf(format, c.names(paths)) + " "
		}
	}
	own, deleted, others := r.overwritten(turn)
	own = slices.DeleteFunc(own, func(name string) bool { return slices.Contains(back, name) || slices.Contains(removed, name) })
	say("Also put back %s.", back)
	say("Removed %s, which came later.", removed)
	say("The rewind overwrote %s.", own)
	say("The rewind deleted %s.", deleted)
	say("It overwrote changes that were NOT Claude's in %s.", others)
	return line + c.leftBehind(turn, left, plan.Contested) + "To undo it all: prewind undo"
}

// leftBehind names the files that commands may have changed and that stay as they are, and says how to put one back.
func (c call) leftBehind(turn recovery.Turn, left, contested []string) (line string) {
	if len(left) > 0 {
		line += "NOT put back: " + c.names(left) + ". "
	}
	if len(contested) > 0 {
		line += "Left " + c.names(contested) + ": that may be your own work, done while a command ran. "
	}
	if line != "" {
		line += fmt.Sprintf("To see them all, or undo one: prewind restore %d [FILE]. ", turn.Prompt)
	}
	return line
}

// whereToUndo names the working tree if the session has moved to it. The user's shell is likely to be in the first one.
func whereToUndo(session *claudecode.Session, folder string) string {
	if project := workplace.Project(folder); session.Moved || strings.Contains(project, "/.claude/worktrees/") {
		return ", in " + pathname.Display(project)
	}
	return ""
}

// overwritten lists the files that Claude Code replaced or deleted. Those that anyone but the session had changed are others.
func (r rewind) overwritten(turn recovery.Turn) (own, deleted, others []string) {
	for _, change := range r.back {
		switch {
		case !change.From.HasContent() && !change.To.HasContent():
		case recoveryInternals.OverwroteOthers(turn, change.Path, r.before.Time):
			others = append(others, change.Path)
		case change.From.HasContent():
			own = append(own, change.Path)
		default:
			deleted = append(deleted, change.Path)
		}
	}
	return own, deleted, others
}

func changedFiles(changes []history.Change) (paths []string) {
	for _, change := range changes {
		if change.From.HasContent() || change.To.HasContent() {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
