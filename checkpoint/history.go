package checkpoint

import (
	"fmt"
	"iter"
	"path"
	"slices"
)

// Entry is what a checkpoint says about one tracked path.
type Entry struct {
	Path string `json:"path"`
	// Backup names the saved copy. It is empty when the path was absent.
	Backup string `json:"backup,omitzero"`
	// Version counts the path's backups; 1 is the one made at its first edit.
	Version int `json:"version"`
	// RealParent is where the path's folder led then, if that was recorded.
	RealParent string `json:"real_parent,omitzero"`
	// Failed marks a path that could not be backed up. The other fields then
	// repeat the entry before.
	Failed bool `json:"failed,omitzero"`
}

// Checkpoint is the record that a prompt makes of every tracked path.
type Checkpoint struct {
	prompt   string
	entries  []*Entry // in tracking order; checkpoints share the entries that did not change
	bySkill  []string // the paths that a forked skill was first to edit in this turn
	edited   []string // the paths that the edit tools changed in this turn, or nil if that was not followed
	unloaded bool
}

// newCheckpoint makes a checkpoint from entries in the order that their paths
// became tracked. It takes over the slice and the entries, which several
// checkpoints may share and nothing may change afterwards. It leaves out any that are nil.
// bySkill are the paths that a forked skill was first to edit in the checkpoint's turn.
func newCheckpoint(prompt string, entries []*Entry, bySkill ...string) Checkpoint {
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil })
	return Checkpoint{prompt: prompt, entries: slices.Clip(entries), bySkill: slices.Clip(bySkill)}
}

// UnloadedCheckpoint stands for one that a transcript has, and whose entries were not read.
func (internals) UnloadedCheckpoint(prompt string) Checkpoint {
	return Checkpoint{prompt: prompt, unloaded: true}
}

// Prompt is the id of the prompt that made the checkpoint.
func (c Checkpoint) Prompt() string { return c.prompt }

// Entries ranges over the paths tracked at the prompt, then those first edited
// in its turn.
func (c Checkpoint) Entries() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, entry := range c.entries {
			if !yield(*entry) {
				return
			}
		}
	}
}

func (c Checkpoint) tracks(name string) bool {
	return slices.ContainsFunc(c.entries, func(e *Entry) bool { return e.Path == name })
}

// firstBackup is a path's earliest entry of version 1, or nil.
func firstBackup(checkpoints []Checkpoint, name string) *Entry {
	for _, c := range checkpoints {
		if at := slices.IndexFunc(c.entries, func(e *Entry) bool { return e.Path == name && e.Version == 1 }); at >= 0 {
			return c.entries[at]
		}
	}
	return nil
}

// Checkpoints are those that the process can restore, oldest first. After an
// Exit they are those that the next process will have.
func (s State) Checkpoints() []Checkpoint { return slices.Clone(s.process.checkpoints) }

// Recorded reports whether the transcript has a checkpoint for a prompt, even
// one that the process no longer has.
func (internals) Recorded(s State, prompt string) bool { return s.session.recorded.Has(s.idOf(prompt)) }

// PastCap reports whether a prompt's checkpoint is older than all of a full set
// of kept ones.
func (internals) PastCap(s State, prompt string) bool {
	made, ok := s.session.recorded.Get(s.idOf(prompt))
	return ok && len(s.process.checkpoints) >= s.Rules().Cap && !slices.ContainsFunc(s.process.checkpoints, func(c Checkpoint) bool {
		at, ok := s.session.recorded.Get(c.prompt)
		return ok && at <= made
	})
}

// BackedUp returns a test of whether a content is in some backup that one of
// the process's checkpoints names.
func (internals) BackedUp(s State) func(Content) bool {
	held := map[string]bool{}
	var before []*Entry
	for _, c := range s.process.checkpoints {
		for i, entry := range c.entries {
			if i < len(before) && before[i] == entry {
				continue
			}
			if backup := s.Backup(entry.Backup); backup.Kind == File && backup.Content.comparable() {
				held[backup.Content.key()] = true
			}
		}
		before = c.entries
	}
	return func(content Content) bool { return content.comparable() && held[content.key()] }
}

// Targets says what a restore at a prompt aims for, in tracking order: the
// checkpoint's own entries, and the first backups of paths tracked since. For
// a path that it lacks although it comes after the first backup, another entry stands in. It
// returns false when the process has no checkpoint for the prompt.
func (s State) Targets(prompt string) ([]Entry, bool) {
	prompt = s.idOf(prompt)
	kept := s.process.checkpoints
	at := slices.IndexFunc(kept, func(c Checkpoint) bool { return c.prompt == prompt })
	if at < 0 {
		return nil, false
	}
	tracked := slices.Concat(s.process.dropped, kept[len(kept)-1].entries)
	found := make(map[string]*Entry, len(tracked))
	for _, entry := range kept[at].entries {
		found[entry.Path] = entry
	}
	gaps := map[string]bool{}
	for _, entry := range droppedFrom(kept[:at+1]) {
		first := firstBackup(kept[:at], entry.Path)
		if first != nil && (first.Backup == "" || !s.Rules().FillsGapsFromLater) {
			found[entry.Path] = first
		}
		gaps[entry.Path] = first != nil
	}
	for _, later := range kept[at+1:] {
		if len(found) >= len(tracked) {
			break
		}
		for _, entry := range later.entries {
			if (entry.Version == 1 || gaps[entry.Path]) && found[entry.Path] == nil {
				found[entry.Path] = entry
			}
		}
	}
	targets := make([]Entry, 0, len(tracked))
	for _, entry := range tracked {
		if target := found[entry.Path]; target != nil {
			targets = append(targets, *target)
		}
	}
	return targets, true
}

// Backup is the saved copy with this name, or an absent node. A backup that is
// a symlink has Kind Symlink and the other fields of the file it leads to.
func (s State) Backup(name string) Node {
	if node, ok := s.session.backups.Get(name); ok {
		return *node
	}
	return Node{}
}

// Backups is how many backups the session has. Of a loaded session's, only those
// that its checkpoints name are counted.
func (internals) Backups(s State) int { return s.session.backups.Len() }

// looksUnchanged is Claude Code's test of a file against a backup. It reads
// neither when size and mode agree and the file is the older of the two.
func looksUnchanged(file, backup Node) bool {
	switch {
	case file.Kind != File || backup.Kind == Absent:
		return false
	case file.Mode != backup.Mode || file.Content.size != backup.Content.size:
		return false
	case file.ModTime.Before(backup.ModTime):
		return true
	}
	return file.readable() && backup.readable() && file.Content.Equal(backup.Content)
}

func (s State) takeCheckpoint(prompt string) State {
	if !s.Checkpointing() {
		return s
	}
	kept, next := s.process.checkpoints, Checkpoint{prompt: prompt}
	if s.Rules().LabelsEditsOnly {
		next.edited = []string{}
	}
	if len(kept) > 0 {
		next.entries = slices.Clone(kept[len(kept)-1].entries)
	}
	for i, entry := range next.entries {
		next.entries[i] = s.backUp(entry)
	}
	next.entries = s.omitFailed(append(s.backUpDropped(), next.entries...))
	kept = append(slices.Clip(kept), next)
	for ; len(kept) > s.Rules().Cap; kept = kept[1:] {
		s.collect(kept[0], kept[1:])
	}
	s.process.checkpoints, s.session = kept, s.session.record(next)
	return s
}

// omitFailed drops the paths that could not be backed up, in the versions that do so.
func (s *State) omitFailed(entries []*Entry) []*Entry {
	if !s.Rules().OmitsFailedBackups {
		return entries
	}
	return slices.DeleteFunc(entries, func(e *Entry) bool {
		if e.Failed {
			s.process.dropped = append(s.process.dropped, e)
		}
		return e.Failed
	})
}

// backUpDropped gives new backups to the dropped paths. One that cannot be backed up stays dropped.
func (s *State) backUpDropped() (entries []*Entry) {
	dropped := s.process.dropped
	s.process.dropped = nil
	for _, last := range dropped {
		blank := Entry{Path: last.Path, Version: last.Version}
		if s.Rules().OmitsFailedBackups {
			blank.Version = 0
		}
		if entry := s.backUp(&blank); entry.Version > blank.Version {
			entries = append(entries, entry)
		} else {
			s.process.dropped = append(s.process.dropped, last)
		}
	}
	return entries
}

// track adds a path's first backup to the newest checkpoint.
func (s State) track(name string, bySkill bool) State {
	kept := s.process.checkpoints
	if !s.Checkpointing() || len(kept) == 0 || kept[len(kept)-1].tracks(name) {
		return s
	}
	kept = slices.Clone(kept)
	latest := &kept[len(kept)-1]
	latest.entries = append(slices.Clip(latest.entries), s.backUp(&Entry{Path: name}))
	if bySkill {
		latest.bySkill = append(slices.Clip(latest.bySkill), name)
	}
	s.process.checkpoints, s.session = kept, s.session.record(*latest)
	return s
}

// noteEdit adds a path to those edited in the newest checkpoint's turn, if they are followed.
func (s State) noteEdit(name string) State {
	kept := s.process.checkpoints
	if len(kept) == 0 {
		return s
	}
	latest := kept[len(kept)-1]
	if latest.edited == nil || slices.Contains(latest.edited, name) {
		return s
	}
	latest.edited = append(slices.Clip(latest.edited), name)
	s.process.checkpoints, s.session = append(slices.Clone(kept[:len(kept)-1]), latest), s.session.record(latest)
	return s
}

// EditedIn lists the paths that the edit tools changed in a prompt's turn. It is
// known only for a simulated turn of a version with Rules.LabelsEditsOnly.
func (internals) EditedIn(s State, prompt string) (paths []string, known bool) {
	for _, c := range s.process.checkpoints {
		if c.prompt == prompt {
			return slices.Clone(c.edited), c.edited != nil
		}
	}
	return nil, false
}

// backUp returns a path's entry for a new checkpoint, given the one before.
func (s *State) backUp(last *Entry) *Entry {
	next := *last
	place, err := s.disk.Stat(last.Path)
	folder, _ := s.disk.Stat(path.Dir(last.Path)) // it fails only where the path does
	switch file := place.Node; {
	case err == nil && looksUnchanged(file, s.Backup(last.Backup)):
		next.Failed = false
	case err != nil || file.Kind != Absent && !file.readable() || folder.Dangling && s.Rules().MarksFailedBackups:
		next.Failed = s.Rules().MarksFailedBackups || s.Rules().OmitsFailedBackups
	default:
		next = Entry{Path: last.Path, Version: last.Version + 1}
		if s.Rules().SkipsLinks {
			next.RealParent = folder.Real
		}
		if file.Kind == File {
			next.Backup = s.backupName(next)
			s.session.backups = s.session.backups.With(next.Backup, &Node{Kind: File, Content: file.Content, Mode: file.Mode, ModTime: s.now})
			s.session.backupsMade++
			s.session.backedUp = s.now
		}
	}
	if next == *last {
		return last
	}
	return &next
}

// backupName names a new backup. Where a path's count can start again, that may be an earlier backup's name.
func (s *State) backupName(next Entry) string {
	if s.Rules().OmitsFailedBackups {
		for _, c := range s.process.checkpoints {
			for _, earlier := range c.entries {
				if earlier.Path == next.Path && earlier.Version == next.Version && earlier.Backup != "" {
					return earlier.Backup
				}
			}
		}
	}
	return fmt.Sprintf("%d@v%d", s.session.backupsMade, next.Version)
}

// collect deletes the backups that only a dropped checkpoint named, except
// first ones. A backup is only ever reused by the very next checkpoint.
func (s *State) collect(dropped Checkpoint, kept []Checkpoint) {
	if !s.Rules().CollectsBackups {
		return
	}
	named := map[string]bool{}
	for _, entry := range kept[0].entries {
		named[entry.Backup] = true
	}
	for _, entry := range dropped.entries {
		if entry.Version > 1 && !named[entry.Backup] {
			s.session.backups = s.session.backups.Without(entry.Backup)
		}
	}
}

func (e LoseBackup) step(s State) (State, error) {
	targets, _ := s.Targets(e.Prompt)
	at := slices.IndexFunc(targets, func(t Entry) bool { return t.Path == e.Path })
	if at < 0 || s.Backup(targets[at].Backup).Kind == Absent {
		return s, fmt.Errorf("prompt %q has no backup of %s", e.Prompt, e.Path)
	}
	name := targets[at].Backup
	if !e.Link {
		s.session.backups = s.session.backups.Without(name)
		return s, nil
	}
	link := s.Backup(name)
	link.Kind = Symlink
	s.session.backups = s.session.backups.With(name, &link)
	return s, nil
}
