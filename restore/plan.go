package restore

import (
	"fmt"
	"slices"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/sibling"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

// Status is how a restore ends as a whole.
type Status string

// The statuses.
const (
	OK              Status = "ok"
	NothingRestored Status = "nothing_restored" // something failed, and nothing else was restored
	NoCheckpoint    Status = "no_checkpoint"
)

// Effect is what a restore does to one file.
type Effect string

// The effects.
const (
	Write  Effect = "write"
	Delete Effect = "delete"
	Skip   Effect = "skip" // left alone, and counted as skipped
	Fail   Effect = "fail"
	Miss   Effect = "miss" // wrongly taken for unchanged, in silence
	Keep   Effect = "keep" // due to be deleted, but kept since another file failed
)

// File is one tracked path's part in a restore.
type File struct {
	Path   string
	Effect Effect
	Rule   Rule
	Reason string // the rule as it applies here, in a few words

	// Now is what the path leads to before the restore, and Wanted what the
	// checkpoint has for it. Wanted is absent too when its backup is missing.
	Now, Wanted checkpoint.Node
	// Real is the file that a Write or Delete changes, with symlinks resolved.
	Real string
	// Previewed reports whether Claude Code's own preview lists the path.
	Previewed bool
	// Destroys reports that the restore replaces content which Claude's edit
	// tools did not write, and which no checkpoint or commit is known to hold.
	Destroys bool
}

// Changes reports whether the restore writes or deletes the file.
func (f File) Changes() bool { return f.Effect == Write || f.Effect == Delete }

// Plan is a prediction of restoring the code at one prompt.
type Plan struct {
	Prompt checkpoint.Prompt
	Status Status
	// Rule and Reason say why, when Status is NoCheckpoint.
	Rule   Rule
	Reason string
	// Files are in the order that Claude Code acts. Those that need nothing are
	// left out, unless its preview lists them.
	Files []File
	// PermissionMode is the mode that restoring the conversation too would
	// switch back to. It is empty if the mode would stay as it is.
	PermissionMode string
	// Doubts are reasons, as sentences, why the prediction may be wrong.
	Doubts []string

	state checkpoint.State
	ops   []checkpoint.Op
}

// NewPlan predicts a code restore at the prompt with this id or number. Bad
// news is a Plan like any other; the only error is checkpoint.ErrNoPrompt.
func NewPlan(state checkpoint.State, promptID string) (Plan, error) {
	prompt, err := state.Prompt(promptID)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Prompt: prompt, Status: OK, Doubts: state.Doubts(), state: state}
	if !state.Headless() && prompt.PermissionMode != state.PermissionMode() {
		plan.PermissionMode = prompt.PermissionMode
	}
	if rules := state.Rules(); rules.Unverified {
		plan.Doubts = append(plan.Doubts, fmt.Sprintf("Claude Code %s is newer than %s, the newest that prewind was checked against, and may behave differently.",
			rules.Version, checkpoint.Verified))
	}
	targets, ok := state.Targets(promptID)
	if !ok || !state.Checkpointing() {
		plan.Status = NoCheckpoint
		if plan.Rule, plan.Reason = whyNone(state, prompt); plan.Rule == EveryPrompt {
			plan.Doubts = append(plan.Doubts, "A client that writes no checkpoint records may keep checkpoints of its own, which prewind cannot see.")
		}
		return plan, nil
	}
	plan.Files, plan.ops = play(state, targets)
	markDestroyed(state, plan.Files)
	if state.Rules().ReportsFailures && plan.Count(Fail) > 0 && len(plan.ops) == 0 {
		plan.Status = NothingRestored
	}
	return plan, nil
}

// Apply returns the state after the restore. Its checkpoints are unchanged, so
// one can restore forward again.
func (p Plan) Apply() checkpoint.State {
	// These operations already succeeded on this very disk, in planning.
	next, _ := p.state.Step(checkpoint.Change{By: checkpoint.Hand, Ops: p.ops})
	return next
}

// Count is the number of files with an effect.
func (p Plan) Count(effect Effect) int {
	count := 0
	for _, file := range p.Files {
		if file.Effect == effect {
			count++
		}
	}
	return count
}

// Destroys reports whether the restore destroys work in any file.
func (p Plan) Destroys() bool {
	return slices.ContainsFunc(p.Files, func(f File) bool { return f.Destroys })
}

// Previewed reports whether Claude Code's own preview shows any change.
func (p Plan) Previewed() bool {
	return slices.ContainsFunc(p.Files, func(f File) bool { return f.Previewed })
}

// Offered reports whether the /rewind menu has a code action that carries the plan out. The SDK can restore any checkpoint.
func (p Plan) Offered() bool { return p.Previewed() && p.state.Shows(p.Prompt.ID) }

// whyNone explains a prompt that cannot be restored.
func whyNone(state checkpoint.State, prompt checkpoint.Prompt) (Rule, string) {
	switch rules := state.Rules(); {
	case rules.Cap < 1:
		return NoneBefore2, fmt.Sprintf("Claude Code %s has no checkpoints", rules.Version)
	case !state.Checkpointing():
		return SwitchedOff, "checkpoints are switched off"
	case prompt.Kind == checkpoint.MidTurn:
		return NotMidTurn, "it was typed mid-turn, and such messages get no checkpoint"
	case !modelInternals.Recorded(state, prompt.ID):
		return EveryPrompt, "the transcript records no checkpoint for it, so what a restore would do is unknown"
	case modelInternals.PastCap(state, prompt.ID):
		return Capped, fmt.Sprintf("only the newest %d checkpoints are kept", rules.Cap)
	default:
		return CurrentBranch, "a resumed process drops the checkpoints of compacted, summarized and abandoned prompts"
	}
}

// markDestroyed finds the files whose present content would be gone for good.
func markDestroyed(state checkpoint.State, files []File) {
	backedUp := sync.OnceValue(func() func(checkpoint.Content) bool { return modelInternals.BackedUp(state) })
	for i, file := range files {
		if content := file.Now.Content; file.Changes() && file.Now.Kind == checkpoint.File {
			files[i].Destroys = !modelInternals.Edited(state, content) && !modelInternals.Committed(state, content) && !backedUp()(content)
		}
	}
}
