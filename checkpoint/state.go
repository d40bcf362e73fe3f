package checkpoint

import (
	"errors"
	"fmt"
	"time"

	"github.com/prewind/prewind/internal/frozen"
)

// State is one moment of a Claude Code session and of the disk around it.
//
// Nothing that a State refers to is ever written after the step that made it,
// so every copy stays valid.
type State struct {
	rules      *Rules // nil means the newest
	headless   bool
	settings   [scopes]Settings
	now        time.Time
	permission string

	disk      Disk
	edited    frozen.Map[string, struct{}] // contents that edit tools wrote
	committed frozen.Map[string, struct{}] // contents that are safe outside Claude Code

	session session
	others  frozen.Map[string, session]
	process process
	doubts  []string
	refused Refusal
}

// Options say how a session starts.
type Options struct {
	Rules    *Rules    // nil means the newest
	Headless bool      // `claude -p` or the SDK, and not the terminal
	Now      time.Time // the clock before the first event
}

// New returns a session with no prompts, on an empty disk.
func New(options Options) State {
	s := State{headless: options.Headless, now: options.Now}
	if options.Rules != nil {
		s.rules = new(options.Rules.filledIn())
	}
	return s
}

// Step returns the state after an event. An event that cannot happen, such as
// an edit outside a turn, returns an error and the state as it was.
func (s State) Step(event Event) (State, error) {
	if event == nil {
		return s, errors.New("no event")
	}
	next := s.tick()
	next.refused = ""
	next, err := event.step(next)
	if err != nil {
		return s, err
	}
	return next, nil
}

// Run takes several steps, and stops at the first error.
func (s State) Run(events ...Event) (State, error) {
	for i, event := range events {
		next, err := s.Step(event)
		if err != nil {
			return s, fmt.Errorf("event %d: %w", i+1, err)
		}
		s = next
	}
	return s, nil
}

// tick keeps consecutive writes apart, since their order decides what looks
// unchanged.
func (s State) tick() State {
	s.now = s.now.Add(time.Nanosecond)
	return s
}

// Rules are the behaviours of the Claude Code version that is modelled.
func (s State) Rules() Rules {
	if s.rules == nil {
		return newest
	}
	return *s.rules
}

// Headless reports whether the session runs under `claude -p` or the SDK,
// which have no menu.
func (s State) Headless() bool { return s.headless }

// Now is the model's clock. Every step moves it on by at least a nanosecond.
func (s State) Now() time.Time { return s.now }

// Disk is what the files really hold. A loaded session has only the paths that
// a restore would look at: any other is unknown, and a step that needs it adds one of the Doubts.
func (s State) Disk() Disk { return s.disk }

// Edited reports whether Claude's edit tools are known to have written this
// content.
func (internals) Edited(s State, content Content) bool {
	return content.comparable() && s.edited.Has(content.key())
}

// Committed reports whether this content is known to be safe in git or in
// another place outside Claude Code.
func (internals) Committed(s State, content Content) bool {
	return content.comparable() && s.committed.Has(content.key())
}

func (e Wait) step(s State) (State, error) {
	if e.For < 0 {
		return s, errors.New("time cannot run backwards")
	}
	s.now = s.now.Add(e.For)
	return s, nil
}
