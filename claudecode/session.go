package claudecode

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// Options say which session to open, and how. The zero value is the session that
// this process runs in, or else the newest one of the current folder.
type Options struct {
	// Session is an id, the start of one, or the path of a transcript.
	Session string
	// Folder stands in for the current folder.
	Folder string
	// Home stands in for DefaultHome, if its Dir is set.
	Home    Home
	Process Process
	// Version stands in for the Claude Code version that the transcript names last.
	Version string
	// History says that the session's History or Timeline will be asked for, which then reads the transcript no second time.
	History bool
	// Progress, if set, is told from any goroutine what share of a long
	// transcript has been read.
	Progress func(share float64)
}

// Session is a real session as it was when it was opened.
type Session struct {
	ID     string
	Path   string // of the transcript
	Folder string // where Claude Code was launched, or last moved to, in the model's form of path
	// Moved is set if it has left the folder that it was launched in, for a worktree or by /cd.
	Moved bool
	// Process is Live or Resumed: the one whose checkpoints State has.
	Process Process
	State   checkpoint.State
	// BackupsGone reports that checkpoints name backups, but that the session
	// has no folder of them here: it expired, or is on another machine.
	BackupsGone bool
	// Warnings are about damaged records and broken settings, with file and line.
	Warnings []string

	backups string
	home    Home
	asked   string // the folder that it was opened from
	file    *transcript.File
	tree    *tree
}

// Open loads a session.
func Open(ctx context.Context, options Options) (_ *Session, err error) {
	if !slices.Contains([]Process{"", Auto, Live, Resumed}, options.Process) {
		return nil, fmt.Errorf("unknown process %q: choose live, resumed or auto", options.Process)
	}
	if options.Home.Dir == "" {
		if options.Home, err = DefaultHome(); err != nil {
			return nil, err
		}
	}
	if options.Session == "" && options.Folder == "" && options.Home.HasSession(options.Home.Current) {
		options.Session = options.Home.Current
	}
	path, err := options.Home.find(cmp.Or(options.Folder, "."), options.Session)
	if err != nil {
		return nil, err
	}
	open := transcript.Open
	if options.History {
		open = transcript.OpenWithActivity
	}
	file, err := open(ctx, path, options.Progress)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	session := &Session{Path: path, home: options.Home.holding(path), asked: cmp.Or(options.Folder, "."), file: file, tree: newTree(file.Lines)}
	l := loader{Session: session, options: options}
	if err := l.identify(); err != nil {
		return nil, err
	}
	l.readCheckpoints()
	l.readSettings()
	l.State = l.record.State()
	if err := l.readAuthors(ctx); err != nil {
		return nil, err
	}
	l.reportDamage()
	l.doubtUnsavedCheckpoints()
	l.State = l.record.State()
	return l.Session, ctx.Err()
}

// loader gathers a checkpoint.Record, step by step.
type loader struct {
	*Session
	options Options
	record  checkpoint.Record
	start   int // the line where the live process began
}

// identify reads off the end of the transcript what wrote it.
func (l *loader) identify() error {
	var last *transcript.Record
	for at := len(l.file.Lines); last == nil; {
		if at = l.tree.last(at, isMessage); at < 0 {
			if slices.ContainsFunc(l.file.Lines, func(line transcript.Line) bool { return line.Sidechain }) {
				return fmt.Errorf("%s is a subagent's transcript: open the session that it belongs to", l.Path)
			}
			return fmt.Errorf("%s is not a Claude Code transcript, or has no messages yet: transcripts are UTF-8 .jsonl files under %s",
				l.Path, filepath.Join(l.options.Home.Dir, "projects"))
		}
		if record, err := l.file.Read(l.file.Lines[at]); err == nil {
			last = record
		}
	}
	// Backups are filed under the transcript's name, which a copy may have lost.
	if l.ID = strings.TrimSuffix(filepath.Base(l.Path), ".jsonl"); !exists(l.home.backups(l.ID)) && plainName(last.Session) {
		l.ID = last.Session
	}
	l.backups, l.Folder = l.home.backups(l.ID), last.Cwd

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
	l.record.Session, l.record.Prompts, l.record.Branch = l.ID, l.tree.prompts, l.tree.branch(len(l.file.Lines))

	started, running := l.home.running()[l.ID]
	if l.Process = Resumed; l.options.Process == Live || running && l.options.Process != Resumed {
		l.Process, l.start = Live, l.tree.restart(started, l.record.Headless)
		found := l.tree.branch(l.start)
		l.record.Live = &checkpoint.Live{Branch: found, Shown: l.tree.shown(l.start, found)}
	}
	return nil
}

func (l *loader) readCheckpoints() {
	// The model says which checkpoints the process has from their ids alone.
	// Only those, and any between them, are worth decoding.
	all, places := findCheckpoints(l.tree), map[string]int{}
	for i, c := range all {
		l.record.Checkpoints, places[c.id] = append(l.record.Checkpoints, checkpoint.NewCheckpoint(c.id, nil)), i
		if c.snapshots[0] < l.start {
			l.record.Live.Since++
		}
	}
	first := len(all)
	if kept := l.record.State().Checkpoints(); len(kept) > 0 {
		first = places[kept[0].Prompt()]
	}
	decodeCheckpoints(l.file, all[first:])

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
	for i, c := range slices.Backward(all[first:]) {
		if c.lost(l.Process == Live && c.snapshots[0] >= l.start, tracked) {
			l.record.Checkpoints = slices.Delete(l.record.Checkpoints, first+i, first+i+1)
			if l.Process == Live && c.snapshots[0] < l.start {
				l.record.Live.Since--
			}
		}
	}

	delete(entries.backups, "")
	l.record.Disk, l.record.Backups = host.Disk(entries.paths), readBackups(l.backups, entries.backups)
	entries.respell(l.record.Disk)
	if info, err := os.Stat(l.backups); err == nil {
		l.record.BackedUp = info.ModTime()
	} else {
		l.BackupsGone = len(entries.backups) > 0
	}
	if !exists(host.Native(l.Folder)) {
		l.doubt("The session ran in %s, which is not on this machine, so its files and backups may be elsewhere.", pathname.Display(l.Folder))
	}
}

func (l *loader) readSettings() {
	settings, broken := l.home.settingsFor(host.Native(l.Folder), l.record.Rules.Version)
	for _, err := range broken {
		l.Warnings = append(l.Warnings, err.Error())
	}
	if len(broken) > 0 {
		l.doubt("A settings file is broken, so checkpoints are assumed not to be switched off in it.")
	}
	// Unless a file sets it, the SDK's switch belongs to the program that calls
	// it, and shows only in the checkpoints that it led to.
	settings.SDKVariable = cmp.Or(settings.SDKVariable, checkpoint.On)
	if l.Process == Resumed {
		settings = settings.Over(l.home.Environment)
	}
	l.record.Settings = settings
}

// maxWarnings keeps a file that is damaged throughout from burying the answer.
const maxWarnings = 10

func (l *loader) reportDamage() {
	var damaged, lost []int32
	for _, line := range l.file.Lines {
		if line.Kind == transcript.Lost {
			lost = append(lost, line.Number)
		}
		if line.Kind == transcript.Lost || line.Kind == transcript.Harmless {
			damaged = append(damaged, line.Number)
		}
	}
	damaged = slices.Compact(damaged)
	for _, number := range damaged[:min(len(damaged), maxWarnings)] {
		l.Warnings = append(l.Warnings, fmt.Sprintf("%s:%d: skipped a damaged record", l.Path, number))
	}
	if more := len(damaged) - maxWarnings; more > 0 {
		l.Warnings = append(l.Warnings, fmt.Sprintf("%s: skipped damage on %d more lines", l.Path, more))
	}
	if len(lost) > 0 {
		l.doubt("The transcript is damaged at line %d, and a prompt or checkpoint that was lost there could change this answer.", lost[len(lost)-1])
	}
}

// doubtUnsavedCheckpoints looks for a gap in what a fork has copied. Its first process has the
// checkpoints that name a missing backup, and their first backups, but never writes them down.
func (l *loader) doubtUnsavedCheckpoints() {
	exited := func(line transcript.Line) bool { return line.Kind == transcript.Exit }
	if l.Process != Live || l.tree.last(l.start, exited) >= 0 {
		return
	}
	afterCheckpoint := false
	for _, number := range l.record.Live.Branch {
		prompt := l.record.Prompts[number-1]
		if l.State.Recorded(prompt.ID) {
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

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Backup is one that a checkpoint names. Its bytes are read when they are asked for.
func (s *Session) Backup(name string) history.File {
	if !plainName(name) {
		return history.File{Kind: checkpoint.File}
	}
	return regularFile(pathname.From(pathname.From("", s.backups), name))
}

// Floor is the store that the session's history is read with.
func (s *Session) Floor() gitfloor.Store { return s.home.Floor }
