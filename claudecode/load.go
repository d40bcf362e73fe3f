package claudecode

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// loader gathers a checkpoint.Record, step by step.
type loader struct {
	*Session
	record checkpoint.Record
	start  int // the line where the live process began
	// started is when it began, if that is known.
	started time.Time
}

// load works out all that a session says from its transcript, whose lines are in its tree.
func load(ctx context.Context, session Session) (*Session, error) {
	defer session.file.Close()
	session.Warnings, session.assumed = nil, nil
	l := loader{Session: &session}
	if err := l.identify(); err != nil {
		return nil, err
	}
	tracked := l.readCheckpoints()
	l.reportDamage()
	l.doubtUnsavedCheckpoints()
	// Unless a file sets it, the SDK's switch belongs to the program that calls it, and shows only in the checkpoints that it led to.
	l.record.Settings.SDKVariable = checkpoint.On
	l.BackupsGone = len(tracked.backups) > 0 && !l.shelf.hasBackups(l.ID)
	if l.isSealed() || l.isStray() {
		l.assume(ctx, tracked)
	} else if err := l.readMachine(ctx, tracked); err != nil {
		return nil, err
	}
	l.State = modelInternals.Load(l.record)
	l.loaded = l.State
	return l.Session, ctx.Err()
}

// identify reads off the end of the transcript what wrote it.
func (l *loader) identify() error {
	var last *transcript.Record
	for at := len(l.file.Lines); last == nil; {
		if at = l.tree.last(at, isMessage); at < 0 {
			if slices.ContainsFunc(l.file.Lines, func(line transcript.Line) bool { return line.Sidechain }) {
				return fmt.Errorf("%s %w, but a subagent's: open the session that it belongs to", l.Path, ErrNotTranscript)
			}
			return fmt.Errorf("%s %w, or has no messages yet: those are UTF-8 .jsonl files, in the projects of a Claude folder", l.Path, ErrNotTranscript)
		}
		if record, err := l.file.Read(l.file.Lines[at]); err == nil {
			last = record
		}
	}
	// Backups are filed under the transcript's name, which a copy may have lost.
	l.ID = strings.TrimSuffix(filepath.Base(l.Path), ".jsonl")
	if !l.shelf.hasBackups(l.ID) && plainName(last.Session) {
		l.ID = last.Session
	}
	l.Folder = last.Cwd

	version := last.Version
	for i := len(l.tree.prompts) - 1; version == "" && i >= 0; i-- {
		version = l.tree.version(i)
	}
	rules, err := checkpoint.RulesFor(cmp.Or(l.options.Version, version))
	if err != nil && l.options.Version != "" {
		return err
	} else if err != nil {
		rules = checkpoint.State{}.Rules()
		l.doubt("The transcript does not say which Claude Code wrote it, so the rules of %s are assumed.", rules.Version)
	}
	l.record.Options = checkpoint.Options{Rules: &rules, Headless: strings.HasPrefix(last.Entrypoint, "sdk"), Now: time.Now()}
	l.record.Session, l.record.Prompts, l.record.Branch = l.ID, slices.Clone(l.tree.prompts), l.tree.branch(len(l.file.Lines))

	started, running := l.shelf.running()[l.ID]
	l.Process = Resumed
	if l.options.Process == Live || running && l.options.Process != Resumed {
		l.started = started
		l.Process, l.start = Live, l.tree.restart(started, l.record.Headless)
		found := l.tree.branch(l.start)
		l.record.Live = &checkpoint.Live{Branch: found, Shown: l.tree.shown(l.start, found)}
	}
	return nil
}

// readCheckpoints returns the paths and the backups that they name.
func (l *loader) readCheckpoints() *converter {
	// The model says which checkpoints the process has from their ids alone.
	// Only those, and any between them, are worth decoding.
	all, places := findCheckpoints(l.tree), map[string]int{}
	for i, c := range all {
		l.record.Checkpoints, places[c.id] = append(l.record.Checkpoints, modelInternals.UnloadedCheckpoint(c.id)), i
		if c.snapshots[0] < l.start {
			l.record.Live.Since++
		}
	}
	first := len(all)
	if kept := modelInternals.Load(l.record).Checkpoints(); len(kept) > 0 {
		first = places[kept[0].Prompt()]
	}
	l.memory.decodeCheckpoints(l.file, all[first:])

	var latest []*transcript.Tracked
	for _, c := range all[first:] {
		if c.ID != "" {
			latest = c.Entries
		}
	}
	l.Moved = l.tree.movedTo() != ""
	l.Folder = pathname.From("", cmp.Or(l.tree.movedTo(), launchFolder(l.tree, latest, l.Path), l.Folder))
	entries := newConverter(l.Folder)
	for _, c := range all[:first] {
		for _, delta := range c.deltas {
			entries.rank(delta.Key)
		}
	}
	untracked := map[string]bool{}
	for i, c := range all[first:] {
		if l.record.Checkpoints[first+i] = entries.convert(c); c.Untracked {
			untracked[c.id] = true
		}
	}
	// Where Claude Code marks turns itself, it knows better which commands only read.
	for i, prompt := range l.record.Prompts {
		l.record.Prompts[i].Untracked = untracked[prompt.ID] || prompt.Untracked && len(untracked) == 0
	}
	tracked := map[string]bool{}
	for _, entry := range latest {
		tracked[entry.Key] = true
	}
	keepsPaths := l.Process == Live && !l.record.Rules.OmitsFailedBackups
	for i, c := range slices.Backward(all[first:]) {
		if c.lost(keepsPaths && c.snapshots[0] >= l.start, tracked) {
			l.record.Checkpoints = slices.Delete(l.record.Checkpoints, first+i, first+i+1)
			if l.Process == Live && c.snapshots[0] < l.start {
				l.record.Live.Since--
			}
		}
	}

	delete(entries.backups, "")
	for _, name := range l.options.Paths {
		entries.rank(name)
	}
	return entries
}

// maxWarnings keeps a file that is damaged throughout from burying the answer.
const maxWarnings = 10

func (l *loader) reportDamage() {
	var lost []int32
	for _, c := range l.memory.decoded {
		lost = append(lost, c.damaged...)
	}
	damaged, oversized := slices.Clone(lost), map[int32]bool{}
	for _, line := range l.file.Lines {
		if line.Kind == transcript.Lost {
			lost, oversized[line.Number] = append(lost, line.Number), line.Oversized
		}
		if line.Kind == transcript.Lost || line.Kind == transcript.Harmless {
			damaged = append(damaged, line.Number)
		}
	}
	slices.Sort(damaged)
	damaged = slices.Compact(damaged)
	for _, number := range damaged[:min(len(damaged), maxWarnings)] {
		l.Warnings = append(l.Warnings, skipped(l.Path, number, oversized[number]))
	}
	if more := len(damaged) - maxWarnings; more > 0 {
		l.Warnings = append(l.Warnings, fmt.Sprintf("%s: skipped damage on %d more lines", l.Path, more))
	}
	if len(lost) > 0 {
		l.doubt("The transcript is damaged at line %d, and a prompt or checkpoint that was lost there could change this answer.", slices.Max(lost))
	}
}

// skipped is the warning about a line that could not be read.
func skipped(path string, line int32, oversized bool) string {
	if oversized {
		return fmt.Sprintf("%s:%d: skipped a record that is too large: it is over %d MiB, or too much is in it", path, line, transcript.MaxLine>>20)
	}
	return fmt.Sprintf("%s:%d: skipped a damaged record", path, line)
}

// doubtUnsavedCheckpoints looks for a gap in what a fork has copied. Its first process has the
// checkpoints that name a missing backup, and their first backups, but never writes them down.
func (l *loader) doubtUnsavedCheckpoints() {
	exited := func(line transcript.Line) bool { return line.Kind == transcript.Exit }
	if l.Process != Live || l.tree.last(l.start, exited) >= 0 {
		return
	}
	afterCheckpoint, recorded := false, map[string]bool{}
	for _, c := range l.record.Checkpoints {
		recorded[c.Prompt()] = true
	}
	for _, number := range l.record.Live.Branch {
		prompt := l.record.Prompts[number-1]
		if recorded[prompt.ID] {
			afterCheckpoint = true
		} else if afterCheckpoint && prompt.Kind == checkpoint.Typed {
			l.doubt("The transcript has no checkpoint for prompt %d. If this session is a fork, the running process may have one, and restore more files.", number)
			return
		}
	}
}

func (l *loader) doubt(format string, arguments ...any) {
	l.record.Doubts = append(l.record.Doubts, fmt.Sprintf(format, arguments...))
}
