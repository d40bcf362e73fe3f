package replay_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
)

const (
	project = "/p"
	bom     = "\ufeff"
	// longText is the size past which an edit's record leaves out the text that it began with.
	longText = 60
)

// tree has the bytes of each file, by its name in the project.
type tree map[string]string

func abs(name string) string { return project + "/" + name }
func rel(name string) string { return strings.TrimPrefix(name, project+"/") }

func fileOf(text string) history.File {
	return history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(text))}
}

func (t tree) file(name string) history.File {
	if text, ok := t[name]; ok {
		return fileOf(text)
	}
	return history.File{}
}

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

// day plays a session on a disk in memory. It keeps the evidence that Claude Code
// and git would leave, and beside that, what really happened.
type day struct {
	replay.Evidence
	files          tree
	modified, born map[string]time.Time
	// unreachable is what the disk answers, if the project is on another machine.
	unreachable error

	// backups has the place in Sightings of each tracked file's last backup.
	backups     map[string]int
	checkpoints []tree
	// commits has the tree of each of the repository's Heads.
	commits []tree

	// held has every content that each file has had, and moments the whole tree as turns began and ended.
	held    map[string]map[string]bool
	moments []moment
	log     []string
}

type moment struct {
	at    time.Time
	files tree
}

func newDay(files tree) *day {
	d := &day{files: tree{}, modified: map[string]time.Time{}, born: map[string]time.Time{}}
	d.backups, d.held = map[string]int{}, map[string]map[string]bool{}
	d.Project, d.Disk, d.Now = project, d, time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)
	for _, name := range files.names() {
		d.put(name, files[name])
	}
	d.wait(time.Hour)
	return d
}

func (d *day) wait(time time.Duration) { d.Now = d.Now.Add(time) }

func (d *day) note(format string, args ...any) {
	d.log = append(d.log, d.Now.Format("15:04:05.0 ")+fmt.Sprintf(format, args...))
}

// put writes into a file, and replace puts a new file in its place.
func (d *day) put(name, text string) {
	if _, exists := d.files[name]; !exists {
		d.born[name] = d.Now
	}
	if d.held[name] == nil {
		d.held[name] = map[string]bool{}
	}
	d.files[name], d.modified[name], d.held[name][text] = text, d.Now, true
	d.note("    %s = %q", name, text)
}

func (d *day) replace(name, text string) {
	d.put(name, text)
	d.born[name] = d.Now
}

func (d *day) remove(name string) {
	delete(d.files, name)
	d.note("    %s is gone", name)
}

func (d *day) move(from, to string) {
	d.put(to, d.files[from])
	d.modified[to], d.born[to] = d.modified[from], d.born[from]
	d.remove(from)
}

func (d *day) Locate(name string) string { return name }

func (d *day) Stat(name string) (replay.Stat, error) {
	if text, ok := d.files[rel(name)]; ok {
		return replay.Stat{Kind: checkpoint.File, Size: int64(len(text)), Modified: d.modified[rel(name)], Born: d.born[rel(name)]}, d.unreachable
	}
	for other := range d.held {
		if strings.HasPrefix(abs(other), name+"/") {
			return replay.Stat{Kind: checkpoint.Folder}, d.unreachable
		}
	}
	return replay.Stat{}, d.unreachable
}

func (d *day) Open(name string) history.File {
	file := d.files.file(rel(name))
	file.ID = ""
	return file
}

// prompt starts a turn, with a checkpoint of the tracked files, and returns its time.
func (d *day) prompt() time.Time {
	d.wait(time.Minute)
	d.Turns = append(d.Turns, history.Turn{Session: "s", Prompt: len(d.Turns) + 1, Start: d.Now, End: d.Now})
	d.note("prompt %d", len(d.Turns))
	d.moments = append(d.moments, moment{d.Now, maps.Clone(d.files)})
	d.checkpoints = append(d.checkpoints, maps.Clone(d.files))
	for _, name := range slices.Sorted(maps.Keys(d.backups)) {
		if last := &d.Sightings[d.backups[name]]; last.File.SameContent(d.files.file(name)) {
			last.Again = append(last.Again, d.Now)
		} else {
			d.backUp(name)
		}
	}
	return d.Now
}

func (d *day) backUp(name string) {
	d.backups[name] = len(d.Sightings)
	d.Sightings = append(d.Sightings, replay.Sighting{Path: abs(name), At: d.Now, File: d.files.file(name), Source: history.InBackup, Follows: true})
}

// outside does something between two turns.
func (d *day) outside(what string, change func()) {
	d.wait(time.Minute)
	d.note("outside: %s", what)
	change()
}

func (d *day) byHand(name, text string) { d.outside("hand edit", func() { d.put(name, text) }) }

// rewind puts the tracked files back as they were at a prompt.
func (d *day) rewind(prompt int) {
	d.outside(fmt.Sprint("rewind to ", prompt), func() { d.checkOut(d.checkpoints[prompt-1], slices.Sorted(maps.Keys(d.backups))) })
}

func (d *day) checkOut(from tree, names []string) {
	for _, name := range names {
		if text, ok := from[name]; !ok {
			d.remove(name)
		} else if !d.files.file(name).SameContent(from.file(name)) {
			d.replace(name, text)
		}
	}
}

// record is the two halves of a call.
type record struct {
	input  replay.Input
	result replay.Result
}

func (r *record) Input() (replay.Input, error)   { return r.input, nil }
func (r *record) Result() (replay.Result, error) { return r.result, nil }

// call records one use of a tool. What it returns is good until the next.
func (d *day) call(tool, name string, work func(*replay.Act, *record)) *replay.Act {
	d.wait(1100 * time.Millisecond)
	turn, r := &d.Turns[len(d.Turns)-1], new(record)
	act := replay.Act{Folder: project, Record: r}
	act.Cause = history.Cause{Session: turn.Session, Prompt: turn.Prompt, By: history.Claude, Tool: tool, Time: d.Now}
	if name != "" {
		act.Path = abs(name)
		d.note("%d: %s %s", len(d.Acts), tool, name)
	}
	d.wait(100 * time.Millisecond)
	work(&act, r)
	d.wait(100 * time.Millisecond)
	act.End, turn.End = d.Now, d.Now
	d.Acts = append(d.Acts, act)
	return &d.Acts[len(d.Acts)-1]
}

// asRecorded is a text without what the edit tools and Read hide.
func asRecorded(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(strings.TrimPrefix(text, bom), "\r\n", "\n"), "\ufffd")
}

func hunksOf(before, after string) (hunks []replay.Hunk) {
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 3)
	shift := 0
	for _, from := range diff.Hunks {
		h := replay.Hunk{OldStart: from.FromLine, NewStart: from.FromLine + shift}
		for _, line := range from.Lines {
			text, ended := strings.CutSuffix(strings.ToValidUTF8(line.Content, "\ufffd"), "\n")
			h.Lines = append(h.Lines, map[udiff.OpKind]string{udiff.Equal: " ", udiff.Delete: "-", udiff.Insert: "+"}[line.Kind]+text)
			if !ended {
				h.Lines = append(h.Lines, `\ No newline at end of file`)
			}
			if line.Kind != udiff.Insert {
				h.OldLines++
			}
			if line.Kind != udiff.Delete {
				h.NewLines++
			}
		}
		hunks, shift = append(hunks, h), shift+h.NewLines-h.OldLines
	}
	return hunks
}

// save is what Write and Edit have in common.
func (d *day) save(act *replay.Act, r *record, name, text string) {
	if _, tracked := d.backups[name]; !tracked {
		d.backUp(name)
	}
	before, existed := d.files[name]
	act.Created = !existed
	if shown := asRecorded(before); existed {
		spaced := strings.NewReplacer("\t", "  ")
		r.result.Patch = hunksOf(spaced.Replace(shown), spaced.Replace(asRecorded(text)))
		if len(shown) <= longText {
			if strings.HasPrefix(before, bom) {
				shown = bom + shown
			}
			r.result.Before = &shown
		}
	}
	d.replace(name, text)
}

func (d *day) write(name, text string) *replay.Act {
	return d.call("Write", name, func(act *replay.Act, r *record) {
		r.input.Content = &text
		written := text
		if strings.HasPrefix(d.files[name], bom) && !strings.HasPrefix(text, bom) {
			written = bom + text
		}
		d.save(act, r, name, written)
	})
}

// edit fails where Edit would. Like Edit, it gives mixed line ends the commoner style, and spoils what is not UTF-8.
func (d *day) edit(name string, edit replay.Replacement) *replay.Act {
	return d.call("Edit", name, func(act *replay.Act, r *record) {
		r.input.Edits = []replay.Replacement{edit}
		before := d.files[name]
		text := asRecorded(before)
		if count := strings.Count(text, edit.Old); count == 0 || count > 1 && !edit.All {
			act.Failed = true
			return
		}
		if edit.New == "" && !strings.HasSuffix(edit.Old, "\n") && strings.Contains(text, edit.Old+"\n") {
			edit.Old += "\n"
		}
		text = strings.ReplaceAll(text, edit.Old, edit.New)
		if 2*strings.Count(before, "\r\n") > strings.Count(before, "\n") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if strings.HasPrefix(before, bom) {
			text = bom + text
		}
		d.save(act, r, name, text)
	})
}

func (d *day) change(name, old, text string) *replay.Act {
	return d.edit(name, replay.Replacement{Old: old, New: text})
}

// reject is a call of an edit tool that the user did not allow.
func (d *day) reject(tool, name string, input replay.Input) *replay.Act {
	return d.call(tool, name, func(act *replay.Act, r *record) { act.Failed, r.input = true, input })
}

func (d *day) read(name string) *replay.Act {
	return d.call("Read", name, func(act *replay.Act, r *record) {
		text, exists := d.files[name]
		act.Failed, r.result = !exists, replay.Result{Text: asRecorded(text), FirstLine: 1, Whole: exists}
	})
}

// bash records a command. Its effect is what it really does, and reports whether it succeeded.
func (d *day) bash(command string, effect func() bool) *replay.Act {
	return d.call("Bash", "", func(act *replay.Act, _ *record) {
		d.note("%d: $ %s", len(d.Acts), command)
		act.Command, act.Failed = command, !effect()
	})
}

// run is bash for a command that succeeds, and leaves some files with new contents.
func (d *day) run(command string, writes tree) *replay.Act {
	return d.bash(command, func() bool {
		for _, name := range writes.names() {
			d.put(name, writes[name])
		}
		return true
	})
}

func (d *day) rm(name string) *replay.Act {
	return d.bash("rm "+name, func() bool { d.remove(name); return true })
}

// watch adds Claude Code's own diff to the command that it runs.
func (d *day) watch(run func() *replay.Act) {
	before := maps.Clone(d.files)
	act := run()
	act.Diff = new(replay.CommandDiff)
	hunks, both := map[string][]replay.Hunk{}, maps.Clone(before)
	maps.Copy(both, d.files)
	for _, name := range both.names() {
		was, now := before.file(name), d.files.file(name)
		if was.SameContent(now) {
			continue
		}
		act.Diff.Changed, hunks[abs(name)] = append(act.Diff.Changed, abs(name)), hunksOf(before[name], d.files[name])
		if !was.HasContent() {
			act.Diff.Created = append(act.Diff.Created, abs(name))
		} else if !now.HasContent() {
			act.Diff.Deleted = append(act.Diff.Deleted, abs(name))
		}
	}
	act.Record.(*record).result.Hunks = hunks
	d.note("    with a diff")
}

// initGit makes a repository whose one commit has the files as they are.
func (d *day) initGit() *day {
	repo := replay.Repo{Dir: project, Copies: map[string][]history.Copy{}, Ignored: func(string) bool { return false }}
	repo.Committed = func(head int, name string) history.File { return d.commits[head].file(rel(name)) }
	repo.Blob = func(string) (history.Content, bool) { return history.Content{}, false }
	repo.Under = func(folder string) (names []string) {
		for _, commit := range d.commits {
			for name := range commit {
				if strings.HasPrefix(abs(name)+"/", folder+"/") {
					names = append(names, abs(name))
				}
			}
		}
		slices.Sort(names)
		return slices.Compact(names)
	}
	d.Repos = []replay.Repo{repo}
	d.moveHead("", d.files)
	d.Repos[0].Heads[0].At = time.Time{}
	d.note("git init")
	return d
}

func (d *day) head() tree { return d.commits[len(d.commits)-1] }

func (d *day) moveHead(action string, to tree) {
	repo := &d.Repos[0]
	head := replay.Head{Commit: fmt.Sprintf("%040d", len(repo.Heads)), At: d.Now.Truncate(time.Second), Action: action}
	repo.Heads, d.commits = append(repo.Heads, head), append(d.commits, maps.Clone(to))
	for _, name := range to.names() {
		kept := history.Copy{File: to.file(name), Keeper: history.Branch, Commit: head.Commit, At: head.At}
		if !slices.ContainsFunc(repo.Copies[abs(name)], func(c history.Copy) bool { return c.ID == kept.ID }) {
			repo.Copies[abs(name)] = append(repo.Copies[abs(name)], kept)
		}
	}
	repo.Moved = slices.DeleteFunc(repo.Under(project), func(name string) bool {
		return !slices.ContainsFunc(d.commits, func(t tree) bool { return !t.file(rel(name)).SameContent(to.file(rel(name))) })
	})
}

func (d *day) commit() *replay.Act {
	return d.bash("git add -A && git commit -m work", func() bool {
		if maps.Equal(d.files, d.head()) {
			return false
		}
		d.moveHead("commit: work", d.files)
		return true
	})
}

func (d *day) reset() *replay.Act {
	return d.bash("git reset --hard", func() bool {
		d.checkOut(d.head(), d.head().names())
		d.moveHead("reset: moving to HEAD", d.head())
		return true
	})
}

var errGone = errors.New("it is gone")

// loseBackup deletes the file of one backup. The transcript still names it.
func (d *day) loseBackup(i int) {
	if s := &d.Sightings[i]; s.File.HasContent() {
		s.File.Content = history.Content{Size: -1, Source: func(io.Writer) error { return errGone }}
		d.note("lost the backup of %s from %s", s.Path, s.At.Format("15:04:05.0"))
	}
}

func (d *day) loseBackups() {
	for i := range d.Sightings {
		d.loseBackup(i)
	}
}

// solve ends the day.
func (d *day) solve() *replay.History {
	d.wait(time.Minute)
	for _, name := range d.files.names() {
		d.Changed = append(d.Changed, abs(name))
	}
	return replay.New(d.Evidence)
}

func textOf(t testing.TB, v history.Version) string {
	t.Helper()
	data, err := v.Read()
	require.NoError(t, err, path.Base(v.Path))
	return string(data)
}

// exactTexts are a file's exact versions.
func exactTexts(t testing.TB, h *replay.History, name string) (texts []string) {
	t.Helper()
	for _, v := range h.Versions(abs(name)) {
		if v.Exact {
			texts = append(texts, textOf(t, v))
		}
	}
	return texts
}
