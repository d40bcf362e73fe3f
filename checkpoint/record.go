package checkpoint

import (
	"cmp"
	"slices"
	"time"

	"github.com/prewind/prewind/internal/frozen"
)

// Record is what package claudecode reads off a real session, whose history was
// observed and not played as events. Only prewind's own packages can load one.
type Record struct {
	Options
	Settings Settings
	Managed  Settings // the part of Settings that the administrator set
	Session  string

	Prompts     []Prompt     // numbered from 1, in order
	Checkpoints []Checkpoint // all that the transcript has, one to a prompt, in the order made
	Branch      []int        // the numbers of the prompts that a resume would find
	Live        *Live        // nil if the restore would run in a resumed process

	Backups  map[string]Node
	BackedUp time.Time // the modification time of the backups' folder
	Disk     Disk

	Edited    []Content // known to have been written by edit tools
	Committed []Content // known to be safe outside Claude Code

	// Doubts are reasons, as sentences, to distrust any answer about the session.
	Doubts []string
}

// Live describes the process that wrote the end of a transcript.
type Live struct {
	Branch []int // the numbers of the prompts that it found when it started
	Since  int   // how many checkpoints had been made by then
	Shown  []int // the numbers of the prompts that it shows now
}

// Load returns the state that a record describes.
func (internals) Load(r Record) State {
	s := New(r.Options)
	s.settings[User], s.disk, s.doubts = r.Settings, r.Disk, slices.Clone(r.Doubts)
	s.settings[Managed] = r.Managed
	s.edited, s.committed = contentSet(r.Edited), contentSet(r.Committed)

	prompts, numbers := make(map[int]*Prompt, len(r.Prompts)), make(map[string]int, len(r.Prompts))
	for _, prompt := range r.Prompts {
		prompts[prompt.Number], numbers[prompt.ID] = &prompt, prompt.Number
		s.permission = cmp.Or(prompt.PermissionMode, s.permission)
	}
	backups := make(map[string]*Node, len(r.Backups))
	for name, node := range r.Backups {
		backups[name] = &node
	}
	s.session = session{id: r.Session, prompts: frozen.Of(prompts), numbers: frozen.Of(numbers), written: r.Now,
		backups: frozen.Of(backups), backedUp: r.BackedUp}
	branchOf := func(numbers []int) *branch {
		return (*branch)(nil).then(slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return prompts[n] == nil })...)
	}

	live := Live{Branch: r.Branch, Since: len(r.Checkpoints), Shown: r.Branch}
	if r.Live != nil {
		live = *r.Live
		live.Since = min(max(live.Since, 0), len(r.Checkpoints))
	}
	checkpoints, recorded := make(map[int]Checkpoint, len(r.Checkpoints)), make(map[string]int, len(r.Checkpoints))
	for i, c := range r.Checkpoints {
		checkpoints[i], recorded[c.prompt] = c, i
	}
	s.session.checkpoints, s.session.recorded, s.session.saved = frozen.Of(checkpoints), frozen.Of(recorded), branchOf(live.Branch)
	kept := s.session.reloadFirst(live.Since, s.Rules()).checkpoints
	if made := r.Checkpoints[live.Since:]; len(made) > 0 {
		if len(kept) > 0 && !made[0].follows(kept[len(kept)-1]) && !s.Rules().OmitsFailedBackups {
			kept = nil // the process started with checkpoints off
		}
		kept = slices.Concat(kept, made)
		kept = kept[max(len(kept)-max(s.Rules().Cap, 0), 0):]
	}
	s.session.saved = branchOf(r.Branch)
	s.process = process{shown: branchOf(live.Shown), context: s.session.saved, checkpoints: kept, dropped: droppedFrom(kept)}
	return s
}

// follows reports whether a checkpoint has every path of an earlier one.
func (c Checkpoint) follows(earlier Checkpoint) bool {
	return len(droppedFrom([]Checkpoint{earlier, c})) == 0
}

func contentSet(contents []Content) frozen.Map[string, struct{}] {
	set := map[string]struct{}{}
	for _, content := range contents {
		set[content.key()] = struct{}{}
	}
	return frozen.Of(set)
}
