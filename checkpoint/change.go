package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
)

var errNoTurn = errors.New("no turn is running: send a prompt first")

// act checks that an actor can act now, and notes on the turn what the menu
// cannot see into.
func (s State) act(by Actor, shell bool) (State, error) {
	switch {
	case by > OtherSession:
		return s, fmt.Errorf("unknown actor %d", by)
	case by == Hand || by == OtherSession:
		return s, nil
	case s.process.stopped:
		return s, errStopped
	case s.process.turn == 0 && (by == BackgroundAgent || by == BackgroundSkill && !s.headless):
		return s, nil
	case s.process.turn == 0:
		return s, errNoTurn
	}
	if prompt := s.session.prompt(s.process.turn); !prompt.Untracked && (shell || !s.tracks(by)) {
		prompt.Untracked = true
		s.session = s.session.with(prompt)
	}
	return s, nil
}

func (s State) tracks(by Actor) bool {
	return by == Main || s.Rules().TracksSkillEdits && (by == Skill || by == BackgroundSkill && s.headless)
}

func (s State) do(ops []Op) (State, error) {
	for _, op := range ops {
		var err error
		if s.disk, err = s.disk.do(op, s.now); err != nil {
			return s, err
		}
		s = s.tick()
	}
	return s, nil
}

func (e Change) step(s State) (State, error) {
	s, err := s.act(e.By, true)
	if err != nil {
		return s, err
	}
	return s.do(e.Ops)
}

// Refusal is why Claude Code did not make an Edit.
type Refusal string

// The refusals.
const (
	IsSymlink  Refusal = "symlink"    // the path is one, or lies behind one that leads nowhere
	Unreadable Refusal = "unreadable" // it is no plain file, or may not be read
	Unwritable Refusal = "unwritable"
)

// Refused says why the last step, if that was an Edit, changed no file. It is empty otherwise.
func (s State) Refused() Refusal { return s.refused }

func (e Edit) step(s State) (State, error) {
	if e.By == Hand {
		return s, errors.New("a change by hand is a Change, not an Edit")
	}
	if e.Sed && !s.Rules().TracksApprovedSed {
		return Change{By: e.By, Ops: []Op{Write{Path: e.Path, Content: e.Content}}}.step(s)
	}
	s, err := s.act(e.By, false)
	if err != nil {
		return s, err
	}
	s.disk = s.disk.assume(e.Path, File)
	own, err := s.disk.Lstat(e.Path)
	if errors.Is(err, errPath) {
		return s, err
	}
	// Claude reads a file before it may write it, so these stop the tool early.
	if seen, err := s.disk.Stat(e.Path); err != nil || seen.Node.Kind != Absent && !seen.Node.readable() {
		s.refused = Unreadable
		return s, nil //nolint:nilerr // a refused edit is an outcome
	}
	link, rules := own.Node.Kind == Symlink, s.Rules()
	tracked := s.tracks(e.By) && (!link || rules.TracksRefusedEdits) && (!own.Dangling || rules.TracksUnderDanglingLinks)
	late := rules.BacksUpLate && !s.headless && own.Node.Kind == File
	if tracked && !late {
		s = s.track(e.Path, e.By != Main).tick()
	}
	if link && rules.EditsThroughSymlinks {
		// A link that leads nowhere is itself replaced.
		if target, _ := s.disk.Stat(e.Path); target.Node.Kind == File {
			own = target
		} else {
			own.Node = Node{}
		}
	} else if link || own.Dangling {
		s.refused = IsSymlink
		return s, nil
	}
	newMode := fs.FileMode(0o644)
	if rules.CreatesPrivateFiles {
		newMode = 0o600
	}
	disk, err := s.disk.do(Mkdir{path.Dir(e.Path)}, s.now)
	if err == nil {
		disk, err = disk.replace(own.Real, Node{Kind: File, Content: e.Content, Mode: cmp.Or(own.Node.Mode, newMode), ModTime: s.now})
	}
	if err != nil && (own.Node.Links <= 1 || rules.EditsHardLinksInPlace) {
		disk, err = s.disk.do(Write{Path: e.Path, Content: e.Content}, s.now)
	}
	if err != nil {
		s.refused = Unwritable
	} else {
		s.disk, s.edited = disk, s.edited.With(e.Content.key(), struct{}{})
	}
	if tracked && err == nil && !e.Sed {
		s = s.noteEdit(e.Path)
	}
	if tracked && late {
		s = s.tick().track(e.Path, e.By != Main)
	}
	return s, nil
}

func (e Commit) step(s State) (State, error) {
	for _, name := range e.Paths {
		s.disk = s.disk.assume(name, File)
		place, err := s.disk.Lstat(name)
		if err != nil {
			return s, err
		}
		if place.Node.Kind == File {
			s.committed = s.committed.With(place.Node.Content.key(), struct{}{})
		}
	}
	return s, nil
}
