package transcript

import (
	"slices"
	"strings"
	"time"
)

// CheckpointMark is a checkpoint that the transcript has or had, on any branch.
type CheckpointMark struct {
	Prompt string    // the prompt's uuid
	At     time.Time // of its first edit, if its snapshot was lost
}

// BackupRun is one entry of a tracked path, over the consecutive checkpoints
// that repeat it unchanged.
type BackupRun struct {
	Key        string
	Name       string // empty if the file was absent
	RealParent string // the folder that the file really lay in, if recorded
	// MovedTo is where the session had moved to by then, or empty. From a move on,
	// a relative key starts there, so the same key then names another file.
	MovedTo string
	Version int
	At      time.Time // when the backup was made
	// From and To are the first and the last of Activity.Checkpoints to list it.
	From, To int
	Failed   bool
	// First marks a backup that was made at the file's first edit, during the
	// turn of checkpoint From and not at its start.
	First bool
}

// listing is a snapshot, a delta, or a move of the session. A snapshot is kept as
// its differences from the snapshot before it.
type listing struct {
	prompt, time string
	movedTo      string
	delta        *Tracked
	update       bool
	length       int
	changes      []change
}

// change puts an entry at a place in a snapshot.
type change struct {
	place int
	entry *Tracked
}

// listings are those of one part of a transcript.
type listings struct {
	all      []listing
	previous []*Tracked
	changes  int // in all of them
}

func (l *listings) addSnapshot(record SnapshotRecord) {
	added := listing{prompt: record.ID, time: record.Time, update: record.Update, length: len(record.Entries)}
	for i, entry := range record.Entries {
		if i >= len(l.previous) || l.previous[i] != entry {
			added.changes = append(added.changes, change{i, entry})
		}
	}
	l.changes += len(added.changes)
	l.all, l.previous = append(l.all, added), append(l.previous[:0], record.Entries...)
}

func (l *listings) addDelta(record *Record) {
	entry := &Tracked{Key: record.DeltaPath, Backup: record.Backup.Value}
	l.all = append(l.all, listing{prompt: record.DeltaOf, time: record.Timestamp, delta: entry})
}

func (l *listings) addMove(folder string) { l.all = append(l.all, listing{movedTo: folder}) }

// backupRuns turns listings into runs.
type backupRuns struct {
	runs        []BackupRun
	checkpoints []CheckpointMark
	movedTo     string
	places      map[string]int // of the checkpoints, by prompt
	entries     map[Tracked]*entryRuns
}

// entryRuns is the places of one entry's runs. There are several if a checkpoint
// between them lists another entry for the path, as after a rewind.
type entryRuns struct {
	entry  *Tracked
	places []int
}

func newBackupRuns(parts []*gatherer) *backupRuns {
	changes := 0
	for _, part := range parts {
		changes += part.listings.changes
	}
	return &backupRuns{
		runs:    make([]BackupRun, 0, changes),
		places:  map[string]int{},
		entries: make(map[Tracked]*entryRuns, changes),
	}
}

func (b *backupRuns) add(listings []listing) {
	var snapshot []*entryRuns
	for _, listed := range listings {
		if listed.movedTo != "" {
			b.movedTo = listed.movedTo
			continue
		}
		checkpoint := b.mark(listed)
		if listed.delta != nil {
			b.extend(b.runsOf(listed.delta), checkpoint).First = true
			continue
		}
		snapshot = slices.Grow(snapshot, max(listed.length-len(snapshot), 0))[:listed.length]
		for _, changed := range listed.changes {
			snapshot[changed.place] = b.runsOf(changed.entry)
		}
		for _, runs := range snapshot {
			if b.isLeftBehind(runs) {
				continue
			}
			// An update can precede its snapshot, so not all that is new in it is a first edit.
			first := listed.update && len(runs.places) == 0 && runs.entry.Version <= 1
			run := b.extend(runs, checkpoint)
			run.First = run.First || first
		}
	}
}

// isLeftBehind reports whether an entry is from before a move, since when its key has named another file.
// A checkpoint that repeats it says nothing of either.
func (b *backupRuns) isLeftBehind(runs *entryRuns) bool {
	return len(runs.places) > 0 && b.runs[runs.places[0]].MovedTo != b.movedTo && !isAbsolute(runs.entry.Key)
}

// isAbsolute judges a path of any system.
func isAbsolute(key string) bool {
	return strings.HasPrefix(key, "/") || strings.HasPrefix(key, `\`) || len(key) > 2 && key[1] == ':'
}

// mark returns the place of a listing's checkpoint, which it adds if it is new.
func (b *backupRuns) mark(listed listing) int {
	place, ok := b.places[listed.prompt]
	if !ok {
		place, b.places[listed.prompt] = len(b.checkpoints), len(b.checkpoints)
		b.checkpoints = append(b.checkpoints, CheckpointMark{Prompt: listed.prompt})
	}
	at, mark := parseTime(listed.time), &b.checkpoints[place]
	if mark.At.IsZero() || !at.IsZero() && at.Before(mark.At) {
		mark.At = at
	}
	return place
}

func (b *backupRuns) runsOf(entry *Tracked) *entryRuns {
	runs := b.entries[*entry]
	if runs == nil {
		runs = &entryRuns{entry: entry}
		b.entries[*entry] = runs
	}
	return runs
}

// extend returns the entry's run that covers a checkpoint, making one do so if need be.
func (b *backupRuns) extend(runs *entryRuns, checkpoint int) *BackupRun {
	for _, place := range slices.Backward(runs.places) {
		if run := &b.runs[place]; run.From <= checkpoint+1 && checkpoint <= run.To+1 {
			run.From, run.To = min(run.From, checkpoint), max(run.To, checkpoint)
			return run
		}
	}
	entry := runs.entry
	runs.places = append(runs.places, len(b.runs))
	b.runs = append(b.runs, BackupRun{
		Key: entry.Key, Name: entry.Name, RealParent: entry.RealParent, MovedTo: b.movedTo, Version: entry.Version,
		At: parseTime(entry.Time), From: checkpoint, To: checkpoint, Failed: entry.Failed,
	})
	return &b.runs[len(b.runs)-1]
}
