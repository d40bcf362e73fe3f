package conform

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// Verify plays one scenario through a subject, leaving out its expectations and
// predictions. If the subject is at fault, the error is a *Difference.
func Verify(scenario spec.Scenario, profile Profile, subject Subject) error {
	t := trial{Profile: profile.implied(), subject: subject}
	for _, step := range scenario.Steps {
		if step.Expectation() || step.Verb == spec.Predict {
			continue
		}
		difference, err := t.do(step)
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		if difference != nil {
			difference.Scenario.Name = scenario.Name
			difference.Problem = fmt.Sprintf("after `%s`, %s", step, difference.Problem)
			return difference
		}
	}
	return nil
}

// trial is a session that the model and a subject play side by side.
type trial struct {
	Profile
	subject Subject
	history []Observation

	model  model
	played []spec.Step // by the model
	more   more
}

// do plays a step. Its error says that the step cannot happen.
func (t *trial) do(step spec.Step) (*Difference, error) {
	if t.AtLeast && !setsUp(step) {
		t.liftCap()
	}
	before := t.model.Moment
	want, err := t.model.Do(step)
	if err != nil && t.more.diverged {
		return nil, nil // it needs a file that the subject has rightly taken away
	} else if err != nil {
		return nil, err
	}
	t.played = append(t.played, step)
	got, err := t.observe(step)
	b := blame{step, before, t.model.Moment, t.history}
	if err != nil {
		return t.failed(&Difference{Rule: b.failure(), Problem: "the step", Expected: "no error", Got: err.Error()}, nil), nil
	}
	want.Tree, got.Tree = t.comparable(want.Tree), t.comparable(got.Tree)
	t.history = append(t.history, Observation{step, got, len(t.model.State.Prompts())})
	allowed := want
	if t.AtLeast && restoresCode(step) {
		allowed = t.allow(before, want, got)
	}
	if difference := t.compare(b, allowed, got); difference != nil {
		return t.failed(difference, expectations(allowed, got)), nil
	}
	for _, law := range t.Laws {
		if law.Check == nil {
			continue
		}
		if err := law.Check(t.history); err != nil {
			return t.failed(&Difference{Law: law.Name, Problem: "a law is broken", Expected: law.Sentence, Got: err.Error()}, nil), nil
		}
	}
	if t.AtLeast && restoresCode(step) {
		return nil, t.follow(got.Tree)
	}
	return nil, nil
}

// observe has the subject play a step. A panic is its failure, like any other.
func (t *trial) observe(step spec.Step) (seen Seen, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v%s", value, panicSite())
		}
	}()
	return t.subject.Do(step)
}

// comparable gives the usual mode to whatever has one that the profile does not compare.
func (p Profile) comparable(tree Tree) Tree {
	if !p.IgnoresModes && !p.AtLeast {
		return tree
	}
	tree = maps.Clone(tree)
	for name, file := range tree {
		if file.Folder {
			file.Mode = folderMode
		} else if p.IgnoresModes && file.Target == "" {
			file.Mode = fileMode
		}
		tree[name] = file
	}
	return tree
}

func (t *trial) compare(b blame, want, got Seen) *Difference {
	differ := func(rule restore.Rule, problem, expected, got string) *Difference {
		return &Difference{Rule: rule, Problem: problem, Expected: expected, Got: got}
	}
	names := differing(want.Tree, got.Tree)
	switch {
	case want.Status != got.Status:
		return differ(b.status(got.Status), "the status", string(want.Status), string(got.Status))
	case len(names) > 0:
		name := names[0]
		return differ(b.path(name, want.Tree[name], got.Tree[name]), name, t.allowedAt(name, want.Tree[name]), got.Tree[name].String())
	case want.Skipped != got.Skipped:
		return differ(b.skipped(), "the number of skipped files", strconv.Itoa(want.Skipped), strconv.Itoa(got.Skipped))
	case t.CountsBackups && want.Backups != got.Backups:
		return differ(b.backups(), "the number of backups", strconv.Itoa(want.Backups), strconv.Itoa(got.Backups))
	case !t.Terminal:
		return nil
	case !slices.Equal(want.Rows, got.Rows):
		return differ("menu.rows", "the menu's rows", fmt.Sprintf("%q", want.Rows), fmt.Sprintf("%q", got.Rows))
	case !slices.Equal(want.Actions, got.Actions):
		return differ("menu.code-actions", "the menu's actions", fmt.Sprintf("%q", want.Actions), fmt.Sprintf("%q", got.Actions))
	case want.Input != got.Input:
		return differ("conversation.returns-prompt", "the input box", strconv.Quote(want.Input), strconv.Quote(got.Input))
	case want.PermissionMode != got.PermissionMode:
		return differ("conversation.restores-permission-mode", "the permission mode", strconv.Quote(want.PermissionMode), strconv.Quote(got.PermissionMode))
	}
	return nil
}

// failed gives a difference the session so far.
func (t *trial) failed(difference *Difference, expectations []spec.Step) *Difference {
	difference.Scenario.Steps = slices.Concat(t.withCap(), expectations)
	return difference
}
