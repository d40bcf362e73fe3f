package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// PromptKind is how a prompt reached Claude.
type PromptKind uint8

// The kinds of prompt.
const (
	Typed   PromptKind = iota // an ordinary prompt
	Command                   // a slash command
	Shell                     // `!` input
	MidTurn                   // typed while a turn ran
	Summary                   // written by a compaction, which old versions give a checkpoint
)

// Prompt is a point that the conversation can go back to.
type Prompt struct {
	ID     string     `json:"uuid"`
	Number int        `json:"number"` // from 1, in the order sent, on whichever branch
	Parent int        `json:"-"`      // the number of the prompt before it on its branch, or 0
	Kind   PromptKind `json:"kind"`
	Text   string     `json:"text"`
	Time   time.Time  `json:"time,omitzero"`
	// PermissionMode is the mode that it was sent in, if known.
	PermissionMode string `json:"-"`
	// Untracked marks a turn in which a shell command or a subagent ran.
	Untracked bool `json:"-"`
}

// branch is a line of the conversation, from its newest prompt back to its
// first. Nil is the empty conversation.
type branch struct {
	number int
	before *branch
}

func (b *branch) then(numbers ...int) *branch {
	for _, number := range numbers {
		b = &branch{number, b}
	}
	return b
}

func (b *branch) numbers() []int {
	var numbers []int
	for ; b != nil; b = b.before {
		numbers = append(numbers, b.number)
	}
	slices.Reverse(numbers)
	return numbers
}

// cut splits a branch just before a prompt, which need not be on it.
func (b *branch) cut(number int) (before *branch, from []int) {
	for ; b != nil && b.number >= number; b = b.before {
		from = append(from, b.number)
	}
	slices.Reverse(from)
	return b, from
}

// Prompts are all of the session's prompts, abandoned and summarized ones too.
func (s State) Prompts() []Prompt {
	prompts := make([]Prompt, 0, s.session.prompts.Len())
	for _, prompt := range s.session.prompts.All() {
		prompts = append(prompts, *prompt)
	}
	return prompts
}

// LatestPrompt is the last prompt that was sent, if there is one.
func (s State) LatestPrompt() (Prompt, bool) {
	if s.session.prompts.Len() == 0 {
		return Prompt{}, false
	}
	return s.session.prompt(s.session.prompts.Len()), true
}

// ErrNoPrompt is the error for an id or a number that no prompt of the session has.
var ErrNoPrompt = errors.New("the session has no prompt")

// Prompt finds a prompt by its id, or else by its number, such as "3". All that takes a prompt's id takes either.
func (s State) Prompt(id string) (Prompt, error) {
	number, ok := s.session.numbers.Get(id)
	if !ok {
		number, _ = strconv.Atoi(id) // no prompt has the number 0
	}
	if !s.session.prompts.Has(number) {
		return Prompt{}, fmt.Errorf("%w %q", ErrNoPrompt, id)
	}
	return s.session.prompt(number), nil
}

func (s State) idOf(reference string) string {
	prompt, _ := s.Prompt(reference) // a checkpoint may have no prompt
	return cmp.Or(prompt.ID, reference)
}

// Conversation is the prompts that the process shows, oldest first.
func (s State) Conversation() []Prompt {
	var prompts []Prompt
	for _, number := range s.process.shown.numbers() {
		prompts = append(prompts, s.session.prompt(number))
	}
	return prompts
}

// Shows reports whether a prompt is in the Conversation.
func (s State) Shows(id string) bool {
	prompt, err := s.Prompt(id)
	b := s.process.shown
	for b != nil && b.number != prompt.Number {
		b = b.before
	}
	return err == nil && b != nil
}

var errStopped = errors.New("no process is running: resume the session first")

// say adds a prompt to the conversation, and saves the branch that it is on.
func (s State) say(id string, kind PromptKind, text string) (State, error) {
	if s.process.stopped {
		return s, errStopped
	}
	number := s.session.prompts.Len() + 1
	prompt := Prompt{ID: cmp.Or(id, strconv.Itoa(number)), Number: number, Kind: kind, Text: text, Time: s.now, PermissionMode: s.permission}
	if s.session.numbers.Has(prompt.ID) {
		return s, fmt.Errorf("the session already has a prompt %q", prompt.ID)
	}
	if s.process.shown != nil {
		prompt.Parent = s.process.shown.number
	}
	s.session = s.session.with(prompt)
	s.process.shown = s.process.shown.then(number)
	s = s.save(s.process.context.then(number))
	if kind == MidTurn {
		return s, nil
	}
	s.process.turn = 0
	if kind == Typed {
		s.process.turn = number
	}
	return s.takeCheckpoint(prompt.ID), nil
}

// save makes a branch the one that Claude sees and that a resume finds.
func (s State) save(context *branch) State {
	s.process.context, s.session.saved = context, context
	s.session.written, s.session.swept = s.now, false
	return s
}

func (e Send) step(s State) (State, error) {
	if !e.Command {
		return s.say(e.ID, Typed, e.Text)
	}
	if s.headless {
		return s, errors.New("slash commands are prompts only in the terminal")
	}
	s, err := s.say(e.ID, Command, e.Text)
	s.process.turn = s.session.prompts.Len()
	return s, err
}

func (e Interject) step(s State) (State, error) {
	if s.process.turn == 0 {
		return s, errNoTurn
	}
	return s.say(e.ID, MidTurn, e.Text)
}

func (e Bang) step(s State) (State, error) {
	if s.headless {
		return s, errors.New("`!` input exists only in the terminal")
	}
	s, err := s.do(e.Ops)
	if err != nil {
		return s, err
	}
	return s.say(e.ID, Shell, e.Command)
}

func (EndTurn) step(s State) (State, error) {
	s.process.turn = 0
	return s, nil
}

func (Compact) step(s State) (State, error) {
	if s.process.stopped {
		return s, errStopped
	}
	s = s.save(nil)
	s.process.turn = 0
	if s.headless {
		return s, nil
	}
	return s.say("", Command, "/compact")
}

// choose is what the conversation events share: they end the turn, and need a
// prompt that the process shows.
func (s State) choose(id string) (State, Prompt, error) {
	prompt, err := s.Prompt(id)
	switch {
	case err != nil:
	case s.process.stopped:
		err = errStopped
	default:
		if _, from := s.process.shown.cut(prompt.Number); len(from) == 0 || from[0] != prompt.Number {
			err = fmt.Errorf("prompt %d is no longer in the conversation", prompt.Number)
		}
	}
	s.process.turn = 0
	return s, prompt, err
}

// A Branch changes only the process: the transcript learns of it from the next
// prompt's parent.
func (e Branch) step(s State) (State, error) {
	s, prompt, err := s.choose(e.Prompt)
	s.process.shown, _ = s.process.shown.cut(prompt.Number)
	s.process.context, _ = s.process.context.cut(prompt.Number)
	if !s.headless {
		s.permission = cmp.Or(prompt.PermissionMode, s.permission)
	}
	return s, err
}

// PermissionMode is the mode that the next prompt would be sent in, or empty if
// none was ever set.
func (s State) PermissionMode() string { return s.permission }

func (e SetPermissionMode) step(s State) (State, error) {
	s.permission = e.Mode
	return s, nil
}

func (e Summarize) step(s State) (State, error) {
	s, prompt, err := s.choose(e.Prompt)
	if err != nil {
		return s, err
	}
	shown, _ := s.process.shown.cut(prompt.Number)
	context, from := s.process.context.cut(prompt.Number)
	if e.UpTo {
		if shown == nil {
			return s, errors.New("nothing to summarize before the first prompt")
		}
		context = (*branch)(nil).then(from...)
		shown = context
	}
	s.process.shown = shown
	return s.save(context), nil
}
