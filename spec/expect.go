package spec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
)

// Failure is an expectation that did not hold. Both sides are lines of text.
type Failure struct {
	Want string `json:"expected"`
	Got  string `json:"got"`
}

func (f *Failure) Error() string { return fmt.Sprintf("expected %q, but got %q", f.Want, f.Got) }

const (
	absent  = "(absent)"
	allowed = "allowed"
)

func (m Moment) expect(step Step) error {
	want, got, err := m.compare(step)
	if err == nil && want != got {
		return &Failure{want, got}
	}
	return err
}

func (m Moment) compare(step Step) (want, got string, err error) {
	place, _ := m.State.Disk().Stat(Absolute(step.Path)) // no way there means nothing there
	prompt, words := strconv.Itoa(step.Number), strings.Join(step.Words, " ")
	switch step.Verb {
	case expectFile:
		return step.Content(), m.describe(place.Node), nil
	case expectAbsent:
		return absent, m.describe(place.Node), nil
	case expectMode:
		return fmt.Sprintf("%o", step.Mode), fmt.Sprintf("%o", place.Node.Mode), nil
	case expectInput:
		return step.Text, m.Input, nil
	case expectPermission:
		return step.Text, m.State.PermissionMode(), nil
	case expectBackups:
		return prompt, strconv.Itoa(modelInternals.Backups(m.State)), nil
	case expectMenu:
		return words, joined(m.State.Conversation(), func(p checkpoint.Prompt) string { return p.ID }), nil
	case expectActions:
		actions, err := restore.Actions(m.State, prompt)
		return words, joined(actions, actionWord), err
	case expectRow:
		found, err := m.State.Prompt(prompt)
		if err != nil {
			return "", "", err
		}
		return step.Text, restore.Menu(m.State)[found.Number-1].Label(), nil
	case expectPrevious:
		return cmp.Or(strings.TrimPrefix(prompt, "0"), "none"), cmp.Or(m.PreviousSession(), "none"), nil
	case expectAllowed:
		return allowed, m.Refusal.describe(), nil
	case expectRefused:
		if len(step.Words) == 0 && m.Refusal != nil {
			return "", "", nil
		}
		return (&Refusal{Files: step.paths()}).describe(), m.Refusal.describe(), nil
	case expectCoverage:
		report, err := m.Timeline().Report(prompt)
		for _, verdict := range report.Verdicts {
			if verdict.Path == Absolute(step.Path) {
				return words, string(verdict.By), nil
			}
		}
		return words, "unchanged", err
	default:
		if m.Plan == nil {
			return "", "", errors.New("nothing has been predicted or restored yet: put `predict N` before this")
		}
		if (step.Verb == expectSkipped || step.Verb == expectError) && !m.State.Headless() {
			return "", "", errors.New("only the SDK has a reply: put `sdk` at the top, or use `expect message`")
		}
		want, got = comparePlan(step, *m.Plan)
		return want, got, nil
	}
}

func comparePlan(step Step, plan restore.Plan) (want, got string) {
	want = strings.Join(step.Words, " ")
	// A rule's id is compared only where the step gives one.
	cite := func(outcome string, rule restore.Rule) (string, string) {
		if step.Text == "" {
			return want, outcome
		}
		return want + " " + step.Text, outcome + " " + string(rule)
	}
	switch step.Verb {
	case expectStatus:
		return cite(string(plan.Status), plan.Rule)
	case expectMessage:
		return step.Text, plan.Message()
	case expectSkipped:
		return describeReply(restore.Reply{SkippedLinks: step.Number}), describeReply(plan.Reply())
	case expectError:
		return "error: " + step.Text, describeReply(plan.Reply())
	case expectDestroys:
		var destroyed []string
		for _, file := range plan.Files {
			if file.Destroys {
				destroyed = append(destroyed, file.Path)
			}
		}
		return listed(step.paths()), listed(destroyed)
	case expectUntouched:
		want = "untouched"
	default:
	}
	for _, file := range plan.Files {
		if file.Path == Absolute(step.Path) {
			return cite(string(file.Effect), file.Rule)
		}
	}
	return cite("untouched", restore.IgnoresUntracked)
}

// paths are the step's words as paths of the model.
func (s Step) paths() (paths []string) {
	for _, name := range s.Words {
		paths = append(paths, Absolute(name))
	}
	return paths
}

// listed is paths of the model as a scenario writes them, in order, one on each line.
func listed(paths []string) string {
	names := make([]string, len(paths))
	for i, name := range paths {
		names[i] = Relative(name)
	}
	slices.Sort(names)
	return strings.Join(names, "\n")
}

func (r *Refusal) describe() string {
	if r == nil {
		return allowed
	}
	return strings.TrimSpace("refused\n" + listed(r.Files))
}

func describeReply(reply restore.Reply) string {
	if reply.Error != "" {
		return "error: " + reply.Error
	}
	return "skippedLinks: " + strconv.Itoa(reply.SkippedLinks)
}

func (m Moment) describe(node checkpoint.Node) string {
	switch node.Kind {
	case checkpoint.File:
		return m.Text(node.Content)
	case checkpoint.Absent:
		return absent
	default:
		return "(a folder)"
	}
}

func joined[T any](items []T, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return strings.Join(words, " ")
}
