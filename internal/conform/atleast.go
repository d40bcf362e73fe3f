package conform

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// Under Profile.AtLeast the model keeps every checkpoint, so that it can judge
// a restore from past the cap. Whatever else the subject rightly restores, the
// model is told of as a change by hand, and the two go on from the same files.

// noCap is the largest cap that a scenario can have.
const noCap = 100_000

// more is how far a subject has gone beyond Claude Code.
type more struct {
	cap      int // the real one, once the model has none
	diverged bool
}

func (t *trial) liftCap() {
	if t.more.cap == 0 {
		t.more.cap = t.model.State.Rules().Cap
		t.model.Moment, _ = t.model.Next(spec.Step{Verb: spec.Cap, Number: noCap}) // nothing has happened yet
	}
}

// withCap is the steps that the model played, with its lifted cap where that matters.
func (t *trial) withCap() []spec.Step {
	if t.more.cap == 0 || len(t.model.State.Prompts()) <= t.more.cap {
		return t.played
	}
	start := slices.IndexFunc(t.played, func(step spec.Step) bool { return !setsUp(step) })
	return slices.Insert(t.played, start, spec.Step{Verb: spec.Cap, Number: noCap})
}

// allow is what the model saw after a restore, with all of the subject's differences that are allowed.
func (t *trial) allow(before spec.Moment, want, got Seen) Seen {
	prompt := t.history[len(t.history)-1].Step.Number
	if got.Status == restore.NoCheckpoint && t.pastCap(before.State, prompt) {
		return Seen{Tree: t.comparable(treeOf(before)), Status: got.Status}
	}
	if got.Status == restore.OK {
		want.Status = restore.OK
	}
	then, tree := atPrompt(t.history, prompt), maps.Clone(want.Tree)
	for _, name := range differing(want.Tree, got.Tree) {
		file := got.Tree[name]
		if onlyFolder := !file.isFile() && !tree[name].isFile(); onlyFolder || file == then[name] {
			tree[name] = file
		}
	}
	maps.DeleteFunc(tree, func(_ string, file File) bool { return file == File{} })
	want.Tree = tree
	return want
}

func (t *trial) pastCap(state checkpoint.State, prompt int) bool {
	kept := state.Checkpoints()
	at := slices.IndexFunc(kept, func(c checkpoint.Checkpoint) bool { return c.Prompt() == strconv.Itoa(prompt) })
	return at >= 0 && len(kept)-at > t.more.cap
}

// allowedAt says what a path may be after the last step.
func (t *trial) allowedAt(name string, want File) string {
	step := t.history[len(t.history)-1].Step
	if !t.AtLeast || !restoresCode(step) {
		return want.String()
	}
	if then := atPrompt(t.history, step.Number)[name]; then != want {
		return want.String() + ", or as at the prompt, " + then.String()
	}
	return want.String()
}

// follow changes the model's files to the subject's.
func (t *trial) follow(tree Tree) (err error) {
	byHand := func(command spec.Step) {
		step := command
		if command.Verb != spec.File {
			step = spec.Step{Verb: spec.Bash, By: checkpoint.Hand, Commands: []spec.Step{command}}
		}
		next, refused := t.model.Next(step)
		t.model.Moment, t.played, err = next, append(t.played, step), errors.Join(err, refused)
		t.more.diverged = true
	}
	now := func() Tree { return t.comparable(treeOf(t.model.Moment)) }
	for _, name := range differing(now(), tree) { // a folder comes before what is in it
		was, is := now()[name], tree[name]
		if was != (File{}) && (was.Folder || !is.isFile()) {
			byHand(spec.Step{Verb: spec.Remove, Path: name})
		}
		if is.Folder {
			byHand(spec.Step{Verb: spec.Mkdir, Path: name})
		} else if is.isFile() {
			byHand(withContent(spec.File, name, is.Text))
		}
		if now()[name].Mode != is.Mode {
			byHand(spec.Step{Verb: spec.Chmod, Path: name, Mode: is.Mode})
		}
	}
	return err
}
