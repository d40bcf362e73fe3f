package recovery

import (
	"context"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
)

// OpenRewound is OpenTurn for PlanRest alone. The user is waiting, so where the floor has
// saved the prompt and the end of the session's last turn, and no command has run on since, it looks no further.
func (internals) OpenRewound(ctx context.Context, session *claudecode.Session, prompt checkpoint.Prompt) (Turn, error) {
	turn, err := openTurn(ctx, session, prompt, claudecode.Query{FromFloor: true})
	if err != nil {
		return turn, err
	}
	last, _ := turn.past().Turn(session.ID, len(session.State.Prompts()))
	if turn.past().SavedAt(turn.Start) == "" || turn.past().SavedAt(last.End) == "" || turn.past().RunsAfter(session.ID, last.End) {
		return OpenTurn(ctx, session, prompt)
	}
	return turn, nil
}

// PlanRest plans what a rewind to the turn's prompt leaves undone: taking back what the session's own shell
// commands and subagents have changed since. The user's changes, and other sessions', stay. rewound
// are the paths that Claude Code itself has just restored.
func (internals) PlanRest(t Turn, rewound []string) Plan {
	if err := t.checkFolder(); err != nil {
		return refused(err)
	}
	d := newDraft(t.past(), nil)
	var contested []string
	for _, each := range t.past().Between(t.Start, time.Time{}) {
		causes := slices.DeleteFunc(slices.Clone(each.Causes), isTakingBack)
		if slices.Contains(rewound, each.Path) {
			// Its backup may be from its first edit, and then has what commands did before that.
			causes = causes[:max(slices.IndexFunc(causes, history.Cause.ByEditTool), 0)]
		}
		switch {
		case each.Before.Same(each.After) || !t.mayChange(each):
		case len(each.Causes) == 0 && !slices.Contains(rewound, each.Path):
			d.refuse(each.Path, "it is not known what changed it")
		case slices.ContainsFunc(causes, func(c history.Cause) bool { return c.Contested && c.Session == t.Session }):
			contested = append(contested, each.Path)
		case !slices.ContainsFunc(causes, t.made):
		case t.cameWithCommit(each):
			d.refuse(each.Path, "git has moved to another commit since")
		case !slices.ContainsFunc(causes, func(c history.Cause) bool { return !t.made(c) }):
			d.putBack(each)
		case t.mayBeOthers(causes):
			d.refuse(each.Path, "someone else has changed it too, and it is not known which changes were a command's")
		default:
			t.takeOut(d, each, causes)
		}
		d.undoes[each.Path] = causes
	}
	d.dropLaterFolders(t.Start)
	plan := d.plan()
	plan.Contested = contested
	return plan
}

// OverwroteOthers reports whether a rewind to the prompt, at some time, took anyone's change out of a file but Claude's in the session.
func (internals) OverwroteOthers(t Turn, path string, until time.Time) bool {
	causes := t.past().Causes(path, t.Start, until)
	if !t.past().At(path, t.Start).Same(t.past().At(path, time.Time{})) { // it went back only to its first edit
		causes = causes[max(slices.IndexFunc(causes, history.Cause.ByEditTool), 0):]
	}
	return slices.ContainsFunc(causes, func(c history.Cause) bool { return !t.made(c) && !isTakingBack(c) })
}

// made reports whether a change was Claude's, or a subagent's, in the turn's session.
func (t Turn) made(cause history.Cause) bool {
	return cause.Session == t.Session && (cause.By == history.Claude || cause.By == history.Subagent)
}

// mayBeOthers reports whether a change is put down to a command only by its time, in a file that someone else works on.
// A file keeps only its last date, so their earlier saves during the turn look just the same.
func (t Turn) mayBeOthers(causes []history.Cause) bool {
	return slices.ContainsFunc(causes, func(c history.Cause) bool { return t.made(c) && c.Guessed }) &&
		slices.ContainsFunc(causes, func(c history.Cause) bool { return !t.made(c) })
}

func isTakingBack(cause history.Cause) bool {
	return cause.Tool == history.Rewind || cause.Tool == history.Restore
}

func (t Turn) mayChange(each history.Difference) bool {
	return t.past().Owns(each.Path) || !t.past().IsPrivate(each.Path) && each.Before.HasContent() && t.vouchedFor(each)
}

// cameWithCommit reports whether a file is as it is because git has since switched branch, or brought in commits.
func (t Turn) cameWithCommit(each history.Difference) bool {
	repo := t.past().Repo(each.Path)
	if repo == nil || repo.Failure != nil || !repo.Committed(len(repo.Heads)-1, each.Path).SameContent(each.After.File) {
		return false
	}
	for i := 1; i < len(repo.Heads); i++ {
		head := repo.Heads[i]
		ownWork := head.Verb() == "commit" || head.Verb() == "reset"
		if !ownWork && !head.At.Before(t.Start.Truncate(time.Second)) && !repo.Committed(i, each.Path).SameContent(repo.Committed(i-1, each.Path)) {
			return true
		}
	}
	return false
}

// takeOut reverts the session's turns in one file, the last first, and keeps what others did between them.
func (t Turn) takeOut(d *draft, whole history.Difference, causes []history.Cause) {
	now, done := whole.After, map[int]bool{}
	for _, cause := range slices.Backward(causes) {
		turn, ok := t.past().Turn(t.Session, cause.Prompt)
		if !ok || !t.made(cause) || done[cause.Prompt] || turn.End.Before(t.Start) {
			continue
		}
		done[cause.Prompt] = true
		change := t.past().Compare(whole.Path, turn.Start, turn.End)
		problem := ""
		switch {
		case change.Before.Same(change.After) || now.Same(change.Before):
		case !change.Before.Known || !change.After.Known || change.Before.Presumed:
			problem = "what it held before is not known"
		case slices.ContainsFunc(change.Causes, func(c history.Cause) bool { return !t.made(c) && !c.Guessed && !isTakingBack(c) }):
			problem = "someone else changed it at the same time"
		case now.Same(change.After):
			now = change.Before
		case t.merge(d, change, now) == "":
			now = history.Estimate{Version: history.Version{Path: whole.Path, File: d.wanted[whole.Path], Exact: true}, Known: true}
		default:
			problem = "someone else has changed it too"
		}
		delete(d.wanted, whole.Path)
		if problem != "" {
			d.refuse(whole.Path, problem)
			return
		}
	}
	if !now.Same(whole.After) {
		d.want(whole.Path, now.Version)
	}
}
