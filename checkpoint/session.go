package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/prewind/prewind/internal/frozen"
)

// session is what Claude Code keeps on disk: a transcript and a folder of
// backups.
type session struct {
	id string

	prompts     frozen.Map[int, *Prompt]
	numbers     frozen.Map[string, int] // of prompts, by id
	saved       *branch
	checkpoints frozen.Map[int, Checkpoint] // in the order made
	recorded    frozen.Map[string, int]     // places in checkpoints, by prompt id
	written     time.Time
	swept       bool

	backups     frozen.Map[string, *Node]
	backupsMade int
	backedUp    time.Time // the folder's modification time
}

// process is what a running Claude Code holds in memory.
type process struct {
	stopped     bool
	turn        int     // the number of the prompt being answered, or 0
	shown       *branch // the menu's rows, which a compaction leaves alone
	context     *branch // the part of shown that no summary has replaced
	checkpoints []Checkpoint
	// dropped are the tracked paths that the newest checkpoint lacks, each by its last entry.
	// They come from before a process that started with checkpoints off, and so loaded none.
	dropped []*Entry
	cleared string // the session before /clear
}

func (s session) name() string { return cmp.Or(s.id, "1") }

func (s session) prompt(number int) Prompt {
	if prompt, ok := s.prompts.Get(number); ok {
		return *prompt
	}
	return Prompt{}
}

func (s session) with(prompt Prompt) session {
	s.prompts, s.numbers = s.prompts.With(prompt.Number, &prompt), s.numbers.With(prompt.ID, prompt.Number)
	return s
}

// record writes a checkpoint to the transcript, over any with the same prompt.
func (s session) record(c Checkpoint) session {
	at, ok := s.recorded.Get(c.prompt)
	if !ok {
		at = s.checkpoints.Len()
		s.recorded = s.recorded.With(c.prompt, at)
	}
	s.checkpoints = s.checkpoints.With(at, c)
	return s
}

// Session is the id of the present session. A simulated first one is "1".
func (s State) Session() string { return s.session.name() }

// Running reports whether a process has the session open.
func (s State) Running() bool { return !s.process.stopped }

// Cleared is the session that this process left with /clear, which its menu
// offers to resume; or empty.
func (s State) Cleared() string {
	if !s.Rules().OffersClearedSession {
		return ""
	}
	return s.process.cleared
}

// BackupsExpire is the time after which a sweep deletes the session's backups.
// It returns false if there are none.
func (s State) BackupsExpire() (time.Time, bool) {
	return s.session.backedUp.Add(s.Settings().retention()), s.session.backups.Len() > 0
}

func (Exit) step(s State) (State, error) {
	s.process = process{}
	if !s.session.swept {
		s.process = s.session.reload(s.Rules())
	}
	s.process.stopped = true
	return s, nil
}

// ErrNoSession is the error for a session that cannot be found.
var ErrNoSession = errors.New("there is no session")

func (e Resume) step(s State) (State, error) {
	if id := cmp.Or(e.Session, s.Session()); id != s.Session() {
		other, ok := s.others.Get(id)
		if !ok {
			return s, fmt.Errorf("%w %q", ErrNoSession, id)
		}
		s.others, s.session = s.others.Without(id).With(s.Session(), s.session), other
	}
	if s.session.swept {
		return s, errors.New("the session's transcript has been swept away")
	}
	s.process = s.session.reload(s.Rules())
	if !s.Checkpointing() { // it loads none, even if they are switched on later
		s.process.checkpoints, s.process.dropped = nil, nil
	}
	return s, nil
}

// leave sets the present session aside for a new one.
func (s State) leave(next session) (State, error) {
	s.others = s.others.With(s.Session(), s.session)
	if next.id = cmp.Or(next.id, strconv.Itoa(s.others.Len()+1)); s.others.Has(next.id) {
		return s, fmt.Errorf("there already is a session %q", next.id)
	}
	s.session = next
	return s, nil
}

func (e Fork) step(s State) (State, error) {
	s, err := Resume{}.step(s)
	if err != nil {
		return s, err
	}
	// The copy has what the new process loaded, less any checkpoint with a
	// backup that could not be copied.
	fork := session{id: e.Session, prompts: s.session.prompts, numbers: s.session.numbers, saved: s.session.saved,
		written: s.now, backups: s.session.backups, backupsMade: s.session.backupsMade, backedUp: s.now}
	for name, backup := range s.session.backups.All() {
		if backup.Kind == Symlink && s.Rules().SkipsLinks {
			fork.backups = fork.backups.Without(name)
		}
	}
	lost := func(e *Entry) bool { return e.Backup != "" && !fork.backups.Has(e.Backup) }
	for _, c := range s.process.checkpoints {
		if !slices.ContainsFunc(c.entries, lost) {
			fork = fork.record(c)
		}
	}
	return s.leave(fork)
}

func (e Clear) step(s State) (State, error) {
	if s.process.stopped {
		return s, errStopped
	}
	s.process = process{cleared: s.Session()}
	s, err := s.leave(session{id: e.Session, written: s.now})
	if err != nil || s.headless {
		return s, err
	}
	return s.say("", Command, "/clear")
}

func (Sweep) step(s State) (State, error) {
	cutoff := s.now.Add(-s.Settings().retention())
	s.session = s.session.sweep(cutoff)
	for id, other := range s.others.All() {
		s.others = s.others.With(id, other.sweep(cutoff))
	}
	if s.process.stopped {
		return Exit{}.step(s)
	}
	return s, nil
}

func (s session) sweep(cutoff time.Time) session {
	if s.backedUp.Before(cutoff) {
		s.backups = frozen.Map[string, *Node]{}
	}
	if s.prompts.Len() > 0 && s.written.Before(cutoff) {
		s.swept, s.saved = true, nil
		s.checkpoints, s.recorded = frozen.Map[int, Checkpoint]{}, frozen.Map[string, int]{}
	}
	return s
}
