package conform

import (
	"fmt"
	"maps"
	"slices"

	"github.com/prewind/prewind/spec"
)

// Difference is a step after which a subject broke a law or left the model.
type Difference struct {
	// Scenario ends with that step, and with expectations of what the model did.
	Scenario spec.Scenario
	Problem  string
}

func (d *Difference) Error() string {
	return fmt.Sprintf("%s\n\n# Save this, and run `prewind simulate` on it.\n%s", d.Problem, d.Scenario)
}

// Verify plays one scenario through a subject, leaving out its expectations and
// predictions. If the subject is at fault, the error is a *Difference.
func Verify(scenario spec.Scenario, profile Profile, subject Subject) error {
	reference, laws := Model(), Laws()
	history := make([]Observation, 0, len(scenario.Steps))
	for i, step := range scenario.Steps {
		if step.Expectation() || step.Verb == spec.Predict {
			continue
		}
		want, err := reference.Do(step)
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		got, err := subject.Do(step)
		if err != nil {
			got = want // there is nothing to expect but that the step works
		}
		history = append(history, Observation{step, got})
		for _, law := range laws {
			if err == nil {
				if err = law.Check(history); err != nil {
					err = fmt.Errorf("it breaks the law that %s: %w", law.Sentence, err)
				}
			}
		}
		if err == nil {
			err = compare(want, got, profile)
		}
		if err != nil {
			steps := slices.Concat(scenario.Steps[:i+1], expectations(want, got))
			return &Difference{spec.Scenario{Name: scenario.Name, Steps: steps}, fmt.Sprintf("after `%s`, %v", step, err)}
		}
	}
	return nil
}

// differing lists the paths at which two trees differ.
func differing(a, b Tree) (names []string) {
	if maps.Equal(a, b) {
		return nil
	}
	for _, tree := range []Tree{a, b} {
		for name := range tree {
			if a[name] != b[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f File) String() string {
	switch {
	case f == File{}:
		return "absent"
	case f.Folder:
		return fmt.Sprintf("a folder of mode %o", f.Mode)
	case f.Target != "":
		return "a symlink to " + f.Target
	case f.HardLinked:
		return fmt.Sprintf("%q with mode %o, hard-linked", f.Text, f.Mode)
	}
	return fmt.Sprintf("%q with mode %o", f.Text, f.Mode)
}

func compare(want, got Seen, profile Profile) error {
	if names := differing(want.Tree, got.Tree); len(names) > 0 {
		return fmt.Errorf("%s is %s, but should be %s", names[0], got.Tree[names[0]], want.Tree[names[0]])
	}
	switch {
	case want.Status != got.Status || want.Skipped != got.Skipped:
		return fmt.Errorf("the restore is %q with %d skipped, but should be %q with %d", got.Status, got.Skipped, want.Status, want.Skipped)
	case profile.CountsBackups && want.Backups != got.Backups:
		return fmt.Errorf("there are %d backups, but should be %d", got.Backups, want.Backups)
	case !profile.Terminal:
		return nil
	case !slices.Equal(want.Rows, got.Rows) || !slices.Equal(want.Actions, got.Actions):
		return fmt.Errorf("the menu had %q and %q, but should have had %q and %q", got.Rows, got.Actions, want.Rows, want.Actions)
	case want.Input != got.Input || want.PermissionMode != got.PermissionMode:
		return fmt.Errorf("the input is %q in mode %q, but should be %q in %q", got.Input, got.PermissionMode, want.Input, want.PermissionMode)
	}
	return nil
}

// expectations write down what the model did, where the subject did otherwise.
func expectations(want, got Seen) (steps []spec.Step) {
	if want.Status != got.Status && want.Status != "" {
		steps = append(steps, spec.Step{Verb: spec.ExpectStatus, Words: []string{string(want.Status)}})
	}
	for _, name := range differing(want.Tree, got.Tree) {
		switch file := want.Tree[name]; {
		case file == File{}:
			steps = append(steps, spec.Step{Verb: spec.ExpectAbsent, Path: name})
		case file.Text != got.Tree[name].Text && file.Target == "" && !file.Folder:
			steps = append(steps, spec.Step{Verb: spec.ExpectFile, Path: name, Text: file.Text})
		case file.Target == "":
			steps = append(steps, spec.Step{Verb: spec.ExpectMode, Path: name, Mode: file.Mode})
		}
	}
	return steps
}
