package restore

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/prewind/prewind/checkpoint"
)

// Row is one prompt as the /rewind menu shows it.
type Row struct {
	Prompt checkpoint.Prompt
	// Shown is false for a prompt that has left the conversation, and with it
	// the menu. The SDK can still restore it while it has a checkpoint.
	Shown bool
	// Changed are the tracked paths that differ between this prompt and the next
	// row, or the present.
	Changed []string
	// Rule and Reason say why there is no code restore. They are empty if
	// there is one.
	Rule   Rule
	Reason string

	state *checkpoint.State
}

// Offered reports whether the menu has a code action for the prompt.
func (r Row) Offered() bool {
	if r.state == nil || !r.Shown || r.Rule != "" {
		return false
	}
	targets, _ := r.state.Targets(r.Prompt.ID)
	return !r.state.Rules().HidesIdleCodeActions || previewsAny(*r.state, targets)
}

// Label is the line under the prompt in the menu, less its line counts.
func (r Row) Label() string {
	counted, saysUnknown := r.Changed, true
	if r.state != nil {
		saysUnknown = r.state.Rules().LabelsUnknownChanges
		if edited, known := modelInternals.EditedIn(*r.state, r.Prompt.ID); known {
			counted = edited
		}
	}
	switch {
	case r.Rule != "":
		return "No code restore"
	case len(counted) == 1:
		return path.Base(counted[0])
	case len(counted) > 1:
		return files(len(counted)) + " changed"
	case r.Prompt.Untracked && saysUnknown:
		return "Code changes unknown"
	}
	return "No code changes"
}

// Menu returns a row for every prompt of the session, oldest first.
func Menu(state checkpoint.State) []Row {
	prompts := state.Prompts()
	rows := make([]Row, len(prompts))
	shown := map[int]bool{}
	for _, prompt := range state.Conversation() {
		shown[prompt.Number] = true
	}
	var nextShown, nextAny []checkpoint.Entry
	for i, prompt := range slices.Backward(prompts) {
		row := &rows[i]
		row.Prompt, row.Shown, row.state = prompt, shown[prompt.Number], &state
		targets, ok := state.Targets(prompt.ID)
		if !ok || !state.Checkpointing() {
			row.Rule, row.Reason = whyNone(state, prompt)
			continue
		}
		if row.Shown {
			row.Changed, nextShown = changed(state, targets, nextShown), targets
		} else {
			row.Changed = changed(state, targets, nextAny)
		}
		nextAny = targets
	}
	return rows
}

// changed lists the paths whose text differs between two checkpoints, or if
// later is nil, between one and the disk.
func changed(state checkpoint.State, earlier, later []checkpoint.Entry) []string {
	var paths []string
	if later == nil {
		files, _ := play(state, earlier)
		for _, file := range files {
			if file.Previewed {
				paths = append(paths, file.Path)
			}
		}
		return paths
	}
	backups := make(map[string]string, len(later))
	for _, entry := range later {
		backups[entry.Path] = entry.Backup
	}
	for _, entry := range earlier {
		next, ok := backups[entry.Path]
		if !ok || next == entry.Backup {
			continue
		}
		// Backups that are gone were made because the file had changed.
		was, is := state.Backup(entry.Backup), state.Backup(next)
		if !modelInternals.Readable(was) || !modelInternals.Readable(is) || !was.Content.Equal(is.Content) {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// Action is a choice in the menu, in Claude Code's words.
type Action string

// The actions, in the menu's order.
const (
	CodeAndConversation Action = "Restore code and conversation"
	Conversation        Action = "Restore conversation"
	Code                Action = "Restore code"
	SummarizeFrom       Action = "Summarize from here"
	SummarizeUpTo       Action = "Summarize up to here"
	NeverMind           Action = "Never mind"
)

// Actions are the choices that the menu offers for a prompt. There are none
// without a terminal, or for a prompt that it does not show. With checkpoints
// off there is no list either: picking the prompt restores the conversation.
func Actions(state checkpoint.State, promptID string) ([]Action, error) {
	plan, err := NewPlan(state, promptID)
	switch {
	case err != nil:
		return nil, err
	case state.Headless() || !state.Checkpointing() || !state.Shows(plan.Prompt.ID):
		return nil, nil
	}
	rules, actions := state.Rules(), []Action{Conversation}
	if plan.Previewed() || !rules.HidesIdleCodeActions && plan.Status != NoCheckpoint {
		actions = []Action{CodeAndConversation, Conversation, Code}
	}
	if rules.OffersSummarizeFrom {
		actions = append(actions, SummarizeFrom)
	}
	if rules.OffersSummarizeUpTo {
		actions = append(actions, SummarizeUpTo)
	}
	if rules.OffersNeverMind {
		actions = append(actions, NeverMind)
	}
	return actions, nil
}

// Outcome is what choosing an action leads to.
type Outcome struct {
	State checkpoint.State
	// Plan is the code restore that ran, if the action has one.
	Plan *Plan
	// Input is what the input box holds afterwards.
	Input string
	// Unsaved reports that the conversation went back only in memory. If the
	// process exits before the next prompt the messages return, while any
	// restored files stay restored.
	Unsaved bool
}

// ErrNotOffered is the error for choosing an action that the menu does not have.
var ErrNotOffered = errors.New("the menu does not offer")

// Choose picks a prompt in the menu, then an action. The conversation is
// restored even when the code restore that comes with it fails.
func Choose(state checkpoint.State, promptID string, action Action) (Outcome, error) {
	offered, err := Actions(state, promptID)
	if err != nil {
		return Outcome{}, err
	}
	direct := action == Conversation && !state.Headless() && !state.Checkpointing()
	if !state.Running() || !direct && !slices.Contains(offered, action) {
		why := "only a running terminal has a menu, and only of the prompts in its conversation"
		if state.Running() && len(offered) > 0 {
			why = "no tracked file would change"
		}
		return Outcome{}, fmt.Errorf("%w %q for prompt %s: %s", ErrNotOffered, action, promptID, why)
	}
	plan, err := NewPlan(state, promptID)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{State: state}
	if action == Code || action == CodeAndConversation {
		outcome.Plan, outcome.State = &plan, plan.Apply()
	}
	var event checkpoint.Event = checkpoint.EndTurn{}
	switch action {
	case CodeAndConversation, Conversation:
		event, outcome.Input, outcome.Unsaved = checkpoint.Branch{Prompt: promptID}, plan.Prompt.Text, true
	case SummarizeFrom:
		event, outcome.Input = checkpoint.Summarize{Prompt: promptID}, plan.Prompt.Text
	case SummarizeUpTo:
		event = checkpoint.Summarize{Prompt: promptID, UpTo: true}
	case Code, NeverMind:
	}
	if outcome.State, err = outcome.State.Step(event); err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}
