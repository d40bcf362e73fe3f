package claudecode

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/release"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/transcript"
)

// testimony is what one session says of files. Paths are as it recorded them, in the model's form.
type testimony struct {
	sessionFile
	prompts []sentPrompt
	// turns has an entry for each of prompts.
	turns []history.Turn
	acts  []replay.Act
	// calls has the id of each of acts, or zero.
	calls     []transcript.Key
	sightings []replay.Sighting
	// backups has one for each of sightings.
	backups  []namedBackup
	glimpses []replay.Glimpse
	statuses []replay.Status
	warnings []string
	// converts is set for a release whose Write gives a text the line ends of the file, or of its folder.
	converts bool
	// process is when the one that has the session open started, if one has.
	process time.Time
}

// testify reads a session with its subagents. What cannot be read costs only itself, and a warning.
func (h Home) testify(ctx context.Context, session sessionFile, progress func(float64)) *testimony {
	file, err := transcript.OpenPrompts(ctx, session.Path, progress)
	if err != nil {
		return &testimony{sessionFile: session, warnings: []string{"could not read a session: " + err.Error()}}
	}
	defer file.Close()
	t := testifyFrom(ctx, h.holding(session.Path), session, file, newTree(file.Lines), 0)
	if damaged := slices.IndexFunc(file.Lines, func(l transcript.Line) bool { return l.Kind == transcript.Lost }); damaged >= 0 {
		t.warnings = append(t.warnings, skipped(file.Path, file.Lines[damaged].Number, file.Lines[damaged].Oversized))
	}
	return t
}

// testifyFrom takes a transcript that is open, from one of its lines on.
func testifyFrom(ctx context.Context, shelf shelf, session sessionFile, file *transcript.File, conversation *tree, from int) *testimony {
	t := &testimony{sessionFile: session, prompts: conversation.sent()}
	if len(t.prompts) > 0 {
		t.converts = release.Before(conversation.version(0), "2.1.77")
	}
	t.addTurns()
	main, err := file.Activity(ctx, from)
	if err != nil {
		t.warnings = append(t.warnings, "could not read a session: "+err.Error())
		return t
	}
	if slices.ContainsFunc(main.Uses, func(use transcript.Use) bool { return use.Background }) {
		t.process = shelf.running()[session.ID]
	}
	var since time.Time
	if from > 0 {
		since = file.Lines[from].Record.Time()
	}
	all, failures := shelf.subagents(ctx, session, since)
	t.addActivity(main, true, main.Last)
	for i, activity := range all {
		if failures[i] != nil {
			t.warnings = append(t.warnings, "could not read a subagent: "+failures[i].Error())
		} else {
			t.addActivity(activity, false, main.Last)
		}
	}
	t.addBackups(shelf, main, conversation.backupPaths(session.Path, main.Backups))
	return t
}

func (t *testimony) addTurns() {
	previous := t.Started
	for _, prompt := range t.prompts {
		if prompt.Time.IsZero() && len(t.warnings) == 0 {
			t.warnings = []string{t.Path + ": some prompts have no RFC 3339 timestamp, so changes may be put down to the wrong prompt"}
		}
		turn := history.Turn{Session: t.ID, Prompt: prompt.Number, Start: cmp.Or(prompt.Time, previous, time.Unix(1, 0))}
		turn.End = turn.Start
		if prompt.Kind == checkpoint.Shell {
			turn.End = cmp.Or(prompt.Answered, turn.Start).Add(time.Millisecond)
			cause := history.Cause{Session: t.ID, Prompt: prompt.Number, By: history.User, Tool: "Bash", Command: prompt.Text, Time: turn.Start}
			// The transcript does not say whether it succeeded, so it is treated like one that ran in the background.
			t.add(0, replay.Act{Cause: cause, End: turn.End, Until: turn.End, Folder: cmp.Or(prompt.Cwd, t.Folder)})
		}
		t.turns, previous = append(t.turns, turn), turn.Start
	}
}

func (t *testimony) add(call transcript.Key, act replay.Act) {
	t.calls, t.acts = append(t.calls, call), append(t.acts, act)
}

// reach makes the turn in which something began last until it ended, and returns the number of its prompt, or 0.
func (t *testimony) reach(start, end time.Time) int {
	at := sort.Search(len(t.turns), func(i int) bool { return t.turns[i].Start.After(start) }) - 1
	for ; at >= 0; at-- {
		if turn := &t.turns[at]; end.After(turn.End) {
			turn.End = end
		}
		if t.prompts[at].Kind != checkpoint.MidTurn {
			break
		}
	}
	return at + 1
}

// addActivity takes one transcript's calls. last is when the session ended.
func (t *testimony) addActivity(activity *transcript.Activity, main bool, last time.Time) {
	t.acts, t.calls = slices.Grow(t.acts, len(activity.Uses)), slices.Grow(t.calls, len(activity.Uses))
	for i := range activity.Uses {
		use := &activity.Uses[i]
		if !use.Start.IsZero() || !use.End.IsZero() {
			t.add(use.ID, t.actOf(use, last))
		}
	}
	for i := range activity.Notices {
		notice := &activity.Notices[i]
		t.glimpses = append(t.glimpses, replay.Glimpse{Path: pathname.From(t.Folder, notice.Path), At: notice.At, Text: notice.Snippet})
	}
	for i := range activity.Statuses {
		status := &activity.Statuses[i]
		t.statuses = append(t.statuses, replay.Status{Folder: t.folderOf(status.Cwd), At: status.At, Early: main, Text: func() (string, bool) {
			text, cut, err := status.Text()
			return text, !cut && err == nil
		}})
	}
}

func (t *testimony) folderOf(cwd string) string {
	if cwd == "" {
		return t.Folder
	}
	return pathname.From("", cwd)
}

func (t *testimony) actOf(use *transcript.Use, last time.Time) replay.Act {
	act := replay.Act{End: cmp.Or(use.End, use.Start), Failed: use.Failed || use.End.IsZero(), Folder: t.folderOf(use.Cwd), Created: use.Created}
	act.Cause = history.Cause{Session: t.ID, By: history.Claude, Tool: use.Tool, Command: use.Command, Agent: use.Agent, Time: cmp.Or(use.Start, use.End)}
	act.Prompt, act.Converts = t.reach(act.Time, act.End), t.converts
	if use.Agent != "" {
		act.By = history.Subagent
	}
	if use.Path != "" {
		act.Path = pathname.From(act.Folder, use.Path)
	}
	if use.Background {
		act.Until = slices.MaxFunc([]time.Time{t.endOf(use, last), act.End}, time.Time.Compare)
		act.Finished = !use.Finished.IsZero()
	}
	// With no result, an edit may or may not have been made.
	if !use.Damaged && !use.End.IsZero() {
		act.Record = recordOf(use)
	}
	if diff := use.Diff; diff != nil {
		from := func(names []string) (paths []string) {
			for _, name := range names {
				paths = append(paths, pathname.From(act.Folder, name))
			}
			return paths
		}
		act.Diff = &replay.CommandDiff{Changed: from(diff.Changed), Created: from(diff.Created), Deleted: from(diff.Deleted)}
	}
	return act
}

// endOf is how long a command in the background may have run. last is the time of the session's last record.
func (t *testimony) endOf(use *transcript.Use, last time.Time) time.Time {
	switch {
	case !use.Finished.IsZero():
		return use.Finished
	case t.process.IsZero():
		return last
	case t.process.After(use.Start): // it ended with an earlier process
		return t.process
	}
	return time.Now()
}

func recordOf(use *transcript.Use) replay.Record {
	if use.Path == "" {
		return commandRecord{fileRecord{use.Texts()}, use.Cwd}
	}
	return fileRecord{use.Texts()}
}

// fileRecord is the texts of a call that names a file, as the history reads them.
type fileRecord struct{ texts transcript.Texts }

func (r fileRecord) Input() (replay.Input, error) {
	input, err := r.texts.Input()
	return replay.Input{Content: input.Content, Edits: input.Edits}, err
}

func (r fileRecord) Result() (replay.Result, error) {
	got, err := r.texts.Result()
	result := replay.Result{Before: got.Original, Patch: got.Patch, Altered: got.Modified, Text: got.Text, FirstLine: got.FirstLine, Whole: got.Whole}
	result.Input = replay.Input{Content: cmp.Or(got.Updated, got.Content), Edits: got.Edits}
	return result, err
}

// commandRecord is the texts of any other call, which ran in some folder.
type commandRecord struct {
	fileRecord
	cwd string
}

func (r commandRecord) Result() (replay.Result, error) {
	got, err := r.texts.Result()
	result := replay.Result{Text: got.Output, Whole: !got.Cut && err == nil}
	for name, hunks := range got.Hunks {
		if result.Hunks == nil {
			result.Hunks = map[string][]replay.Hunk{}
		}
		result.Hunks[pathname.From(pathname.From("", r.cwd), name)] = hunks
	}
	return result, err
}
