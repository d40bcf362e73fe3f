package spec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/restore"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

// Moment is a scenario that has been played so far. It is an immutable value,
// and the zero Moment is before the first step.
type Moment struct {
	State checkpoint.State
	// Plan is the last code restore that was predicted or made, if any.
	Plan *restore.Plan
	// Input is what the last menu action left in the input box.
	Input string
	// Refusal is set if the gate refused the last shell command.
	Refusal *Refusal

	started bool
	options checkpoint.Options
	texts   texts
	git     repository
	gate    gate
	trail   *trail
}

// Text returns the bytes of a content that the scenario has written.
func (m Moment) Text(content checkpoint.Content) string { return m.texts.of(content) }

// trail is the steps of the model so far, newest first.
type trail struct {
	coverage.Step
	before *trail
}

// Timeline is the history of the scenario's files.
func (m Moment) Timeline() coverage.Timeline {
	var steps []coverage.Step
	for at := m.trail; at != nil; at = at.before {
		steps = append(steps, at.Step)
	}
	slices.Reverse(steps)
	copies := m.git.copies()
	for _, saved := range m.gate.saved.All() {
		copies = append(copies, saved)
	}
	return coverage.Simulate(Project, steps, copies...)
}

// Next plays one step. Its error is a *Failure if the step is an expectation
// that does not hold; any other means that the step cannot happen now.
func (m Moment) Next(step Step) (Moment, error) {
	next, err := m, step.check()
	switch {
	case err != nil:
	case step.Verb == Version || step.Verb == SDK || step.Verb == Cap:
		err = next.setUp(step)
	case !m.started:
		next.start()
		return next.Next(step)
	case step.Expectation():
		err = m.expect(step)
	default:
		err = next.play(step)
	}
	if err != nil {
		return m, err
	}
	return next, nil
}

func (m *Moment) setUp(step Step) (err error) {
	if m.started {
		return fmt.Errorf("%s belongs at the top of the scenario", step.Verb)
	}
	rules := checkpoint.New(m.options).Rules()
	switch step.Verb {
	case Version:
		if m.options.Rules != nil {
			return errors.New("version comes once, and before cap")
		}
		rules, err = checkpoint.RulesFor(step.Text)
		m.options.Rules = &rules
	case Cap:
		rules.Cap, m.options.Rules = step.Number, &rules
	default:
		m.options.Headless = true
	}
	m.State = checkpoint.New(m.options)
	return err
}

// start makes the project's folder, and switches checkpoints on for the SDK.
func (m *Moment) start() {
	m.started = true
	m.State, _ = m.State.Run( // neither can fail on a new state
		checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{checkpoint.Mkdir{Path: Project}}},
		checkpoint.Configure{Scope: checkpoint.Environment, Settings: checkpoint.Settings{SDKVariable: checkpoint.On}})
}

func (m *Moment) step(event checkpoint.Event) (err error) {
	m.State, err = m.State.Step(event)
	m.trail = &trail{coverage.Step{Event: event, After: m.State}, m.trail}
	return err
}

// arrive takes on a state that coverage needs no event for.
func (m *Moment) arrive(state checkpoint.State) {
	m.State, m.trail = state, &trail{coverage.Step{After: state}, m.trail}
}

func (m *Moment) play(step Step) error {
	if slices.Contains([]Verb{Prompt, Slash, Idle, End, Resume}, step.Verb) {
		m.saveProject()
	}
	prompt := strconv.Itoa(step.Number)
	switch step.Verb {
	case File:
		write := checkpoint.Write{Path: Absolute(step.Path), Content: m.texts.add(step.Content())}
		return m.step(checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{write}})
	case Prompt, Slash:
		return m.step(checkpoint.Send{Text: step.Text, Command: step.Verb == Slash})
	case Idle:
		for range step.Number {
			if err := m.step(checkpoint.Send{}); err != nil {
				return err
			}
		}
		return nil
	case Message:
		return m.step(checkpoint.Interject{Text: step.Text})
	case Edit, Sed:
		return m.edit(step)
	case Bash, Bang:
		return m.shell(step)
	case Commit:
		return m.commit(step.paths())
	case Gate:
		m.gate.on = step.Words[0] == "on"
		return nil
	case PreviousSession:
		if m.PreviousSession() == "" {
			return errors.New("the menu has no previous session: only a running terminal has one, after `clear`")
		}
		return m.step(checkpoint.Resume{Session: m.PreviousSession()})
	case Resume:
		return m.step(checkpoint.Resume{Session: strings.TrimPrefix(prompt, "0")})
	case Set, KeepDays:
		return m.step(configure(step))
	case Permission:
		return m.step(checkpoint.SetPermissionMode{Mode: step.Text})
	case Wait:
		unit := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute}[step.Words[0][0]]
		return m.step(checkpoint.Wait{For: time.Duration(step.Number) * unit})
	case LoseBackup, LinkBackup:
		return m.step(checkpoint.LoseBackup{Prompt: prompt, Path: Absolute(step.Path), Link: step.Verb == LinkBackup})
	case Predict:
		plan, err := restore.NewPlan(m.State, prompt)
		m.Plan = &plan
		return err
	case Rewind:
		err := m.rewind(prompt, step.Action())
		m.arrive(m.State)
		return err
	default:
		if event, ok := plainEvents[step.Verb]; ok {
			return m.step(event)
		}
		return fmt.Errorf("unknown step %q", step.Verb)
	}
}

// edit plays an Edit step, or a Sed step, which is a command to the gate.
func (m *Moment) edit(step Step) error {
	if step.Verb == Sed {
		if err := m.guard(step.By, []Step{{Verb: Overwrite, Path: step.Path}}); err != nil {
			return err
		}
		if m.Refusal != nil {
			return m.refuse(step.By)
		}
	}
	m.save(Absolute(step.Path))
	return m.step(checkpoint.Edit{By: step.By, Path: Absolute(step.Path), Content: m.texts.add(step.Content()), Sed: step.Verb == Sed})
}

// PreviousSession is the one that the menu offers to resume, or empty.
func (m Moment) PreviousSession() string {
	if m.State.Headless() {
		return ""
	}
	return m.State.Cleared()
}

var plainEvents = map[Verb]checkpoint.Event{
	End: checkpoint.EndTurn{}, Compact: checkpoint.Compact{}, Exit: checkpoint.Exit{},
	Fork: checkpoint.Fork{}, Clear: checkpoint.Clear{}, Sweep: checkpoint.Sweep{},
}

// menuActions are in the order of actionWords.
var menuActions = []restore.Action{
	restore.CodeAndConversation, restore.Conversation, restore.Code, restore.SummarizeFrom, restore.SummarizeUpTo, restore.NeverMind,
}

// Action is the menu action of a Rewind step.
func (s Step) Action() restore.Action {
	if s.Verb != Rewind || len(s.Words) == 0 {
		return ""
	}
	if at := slices.Index(strings.Split(actionWords, "|"), s.Words[0]); at >= 0 {
		return menuActions[at]
	}
	return ""
}

// actionWord is a scenario's word for a menu action.
func actionWord(action restore.Action) string {
	if at := slices.Index(menuActions, action); at >= 0 {
		return strings.Split(actionWords, "|")[at]
	}
	return string(action)
}

func (m *Moment) rewind(prompt string, action restore.Action) error {
	switch {
	case !m.State.Headless():
		outcome, err := restore.Choose(m.State, prompt, action)
		if m.State, m.Input = outcome.State, outcome.Input; outcome.Plan != nil {
			m.Plan = outcome.Plan
		}
		return err
	case !m.State.Running():
		return errors.New("no process is running: resume the session first")
	case action == restore.Code:
		plan, err := restore.NewPlan(m.State, prompt)
		if err != nil {
			return err
		}
		m.Plan = &plan
		m.State, err = plan.Apply().Step(checkpoint.EndTurn{})
		return err
	case action == restore.Conversation: // a new process, with --resume-session-at
		return errors.Join(m.step(checkpoint.Resume{}), m.step(checkpoint.Branch{Prompt: prompt}))
	}
	return errors.New("the SDK has no menu: it can restore only the code or the conversation")
}

func configure(step Step) (event checkpoint.Configure) {
	event.Scope = checkpoint.Scope(slices.Index(strings.Split(scopeWords, "|"), step.Words[0]))
	if step.Verb == KeepDays {
		event.Settings.CleanupPeriodDays = step.Number
		return event
	}
	position := map[string]checkpoint.Switch{"on": checkpoint.On, "off": checkpoint.Off}[step.Words[2]]
	switch step.Words[1] {
	case "checkpointing":
		event.Settings.Checkpointing = position
	case "disable-variable":
		event.Settings.DisableVariable = position
	default:
		event.Settings.SDKVariable = position
	}
	return event
}

// commit gives git some paths, or else the whole project.
func (m *Moment) commit(paths []string) error {
	if len(paths) == 0 {
		paths = []string{Project}
	}
	m.git = m.git.commit(m.worktree(), paths)
	next, err := m.State.Step(checkpoint.Commit{Paths: m.git.head().added})
	m.arrive(next)
	return err
}
