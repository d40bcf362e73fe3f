package conform

import (
	"path"
	"slices"
	"strconv"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// blame finds the rule by which the model did what it did in a step. A shrunk
// session has only what the failure needs, so what is in it points to the cause.
type blame struct {
	step          spec.Step
	before, after spec.Moment
	earlier       []Observation
}

// plan is the code restore that the step made. If it made none, or had no checkpoint, the rule is the one to blame.
func (b blame) plan() (restore.Plan, restore.Rule) {
	switch plan := b.after.Plan; {
	case plan == b.before.Plan:
		return restore.Plan{}, b.verb()
	case plan.Status == restore.NoCheckpoint:
		return *plan, plan.Rule
	default:
		return *plan, ""
	}
}

// verb is the rule that says the most about a kind of step.
func (b blame) verb() restore.Rule {
	switch b.step.Verb {
	case spec.Prompt, spec.Idle, spec.Slash:
		if slices.ContainsFunc(b.earlier, func(o Observation) bool { return o.Step.Verb == spec.Edit }) {
			return "tracking.by-path"
		}
		return restore.EveryPrompt
	case spec.Message:
		return restore.NotMidTurn
	case spec.Bang:
		return "checkpoint.after-bang"
	case spec.Edit:
		return "tracking.first-edit"
	case spec.Sed:
		return "tracking.approved-sed"
	case spec.Rewind:
		return "conversation.returns-prompt"
	case spec.Compact, spec.Exit, spec.Resume:
		return restore.CurrentBranch
	case spec.Fork:
		return "session.fork-copies"
	case spec.Clear:
		return "session.clear-forgets"
	case spec.Set:
		return restore.SwitchedOff
	case spec.KeepDays, spec.Wait, spec.Sweep:
		return "retention.sweeps-backups"
	default:
		return restore.IgnoresUntracked
	}
}

// failure is the rule for a step that gave an error.
func (b blame) failure() restore.Rule {
	plan, rule := b.plan()
	switch {
	case rule != "":
		return rule
	case len(plan.Files) == 0:
		return restore.RevertsTracked
	}
	file := plan.Files[0]
	if folder, _ := b.before.State.Disk().Stat(path.Dir(file.Path)); folder.Node.Kind == checkpoint.Absent {
		return "restore.makes-folders"
	}
	return file.Rule
}

func (b blame) status(got restore.Status) restore.Rule {
	_, rule := b.plan()
	switch {
	case rule != "":
		return rule
	case got != restore.NoCheckpoint:
		return "restore.reports-nothing-restored"
	case slices.ContainsFunc(b.earlier, func(o Observation) bool { return restoresCode(o.Step) }):
		return "restore.goes-forward"
	case b.step.Number < len(b.before.State.Prompts()):
		return restore.Capped
	}
	return restore.EveryPrompt
}

func (b blame) path(name string, want, got File) restore.Rule {
	plan, rule := b.plan()
	if rule != "" {
		return rule
	}
	full := spec.Absolute(name)
	was, _ := b.before.State.Disk().Lstat(full) // no way there means nothing there
	planned := slices.IndexFunc(plan.Files, func(file restore.File) bool { return file.Path == full || file.Real == full })
	targets, _ := b.before.State.Targets(strconv.Itoa(b.step.Number))
	switch {
	case want.Folder && was.Node.Kind == checkpoint.Absent:
		return "restore.makes-folders"
	case want.Folder && planned < 0:
		return restore.DeletesCreated
	case want.isFile() && got.isFile() && want.Text == got.Text && want.Mode != got.Mode:
		return "tracking.by-path"
	case planned >= 0:
		return plan.Files[planned].Rule
	case !slices.ContainsFunc(targets, func(target checkpoint.Entry) bool { return target.Path == full }):
		return restore.IgnoresUntracked
	case want == File{}:
		return restore.DeletesCreated
	}
	return restore.RevertsTracked
}

func (b blame) skipped() restore.Rule {
	plan, _ := b.plan()
	for _, file := range plan.Files {
		if file.Effect == restore.Skip {
			return file.Rule
		}
	}
	return restore.SkipsLinks
}

func (b blame) backups() restore.Rule {
	switch {
	case b.step.Verb != spec.Prompt && b.step.Verb != spec.Idle:
		return b.verb()
	case len(b.after.State.Prompts()) > b.after.State.Rules().Cap:
		return "cap.collects-backups"
	}
	return "backup.reuses-unchanged"
}
