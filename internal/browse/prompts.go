package browse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

// prompt is one of some session's.
type prompt struct {
	checkpoint.Prompt
	session claudecode.Summary
}

func promptList() *list {
	return &list{
		title: "Prompts",
		empty: noSession,
		read:  func(ctx context.Context, p Project) ([]*row, error) { return p.promptRows(ctx) },
	}
}

// promptRows has the prompts of all of the folder's sessions, the latest first.
func (p Project) promptRows(ctx context.Context) (rows []*row, err error) {
	sessions, err := p.Home.Sessions(p.Folder)
	var prompts []prompt
	var warnings []string
	listed := map[string]bool{} // a fork repeats the prompts of the session that it came from
	for _, summary := range slices.Backward(sessions) {
		session, err := claudecode.Open(ctx, claudecode.Options{Home: p.Home, Folder: p.Folder, Session: summary.Path})
		if err != nil {
			warnings = append(warnings, err.Error())
			continue
		}
		for _, each := range session.State.Prompts() {
			if !listed[each.ID] {
				prompts, listed[each.ID] = append(prompts, prompt{each, summary}), true
			}
		}
	}
	slices.SortStableFunc(prompts, func(a, b prompt) int { return a.Time.Compare(b.Time) })
	for _, each := range slices.Backward(prompts) {
		rows = append(rows, p.promptRow(each))
	}
	return append(rows, warningRows(warnings)...), err
}

func (p Project) promptRow(sent prompt) *row {
	text := cmp.Or(sent.Text, "(no text)")
	if sent.Kind == checkpoint.Shell {
		text = "! " + text
	}
	r := &row{id: sent.ID, name: fmt.Sprint(sent.Number, " ", term.Brief(text, 1024)), actions: sent.actions("all")}
	r.opens, r.open = "its files", func() *list { return changeList(sent) }
	r.describe = func(out *page, _ comparison) {
		out.say(term.Bold, "%s", term.Brief(text, 200))
		out.say(term.Faint, "%s, prompt %d of session %.8s", when(sent.Time), sent.Number, sent.session.ID)
		patch := p.patch(sent)
		if len(patch.Files)+len(patch.Problems) == 0 {
			out.say(term.Plain, noChange)
		}
		for _, problem := range patch.Problems {
			out.say(term.Warn, "%s is not shown: %s.", p.name(problem.Path), problem.Reason)
		}
		for _, file := range patch.Files {
			out.blank()
			p.describeChange(out, file)
		}
	}
	return r
}

const noChange = "No file is known to have changed during this prompt."

func (p Project) patch(sent prompt) recovery.Patch {
	turn, ok := p.Past.Turn(sent.session.ID, sent.Number)
	if !ok { // it was sent after the history was read
		return recovery.Patch{}
	}
	return recovery.Turn{Turn: turn, Past: p.Past}.Diff(nil)
}

// actions are for some absolute paths, or with none for all files. what is the word for them.
func (sent prompt) actions(what string, paths ...string) []action {
	rest := []string{"--session", sent.session.Path, strconv.Itoa(sent.Number)}
	for _, path := range paths {
		rest = append(rest, pathname.Display(path))
	}
	return []action{
		{"r", "restore " + what + " to before", append([]string{"restore"}, rest...)},
		{"e", "restore " + what + " to after", append([]string{"restore", "--end"}, rest...)},
		{"v", "revert just this prompt", append([]string{"revert"}, rest...)},
	}
}

// changeList has the files that changed during a prompt.
func changeList(sent prompt) *list {
	read := func(_ context.Context, p Project) (rows []*row, _ error) {
		patch := p.patch(sent)
		add := func(path, note string, describe func(*page, comparison)) {
			r := &row{id: path, name: p.name(path), isPath: true, note: note, style: term.Faint, describe: describe}
			r.opens, r.open = "all versions", func() *list { return versionList(path, r.name) }
			r.actions = sent.actions("file", path)
			rows = append(rows, r)
		}
		for _, file := range patch.Files {
			add(file.Path, changeWord(file), func(out *page, _ comparison) { p.describeChange(out, file) })
		}
		for _, problem := range patch.Problems {
			add(problem.Path, "not shown", remark("", "This cannot be shown: "+problem.Reason+".").describe)
		}
		return rows, nil
	}
	return &list{title: fmt.Sprint("Prompt ", sent.Number), empty: noChange, read: read}
}

func changeWord(file recovery.FilePatch) string {
	switch {
	case !file.Before.HasContent():
		return "created"
	case !file.After.HasContent():
		return "deleted"
	}
	return "changed"
}

func (p Project) describeChange(out *page, file recovery.FilePatch) {
	out.say(term.Bold, "%s (%s)", p.name(file.Path), changeWord(file))
	if !file.Exact() {
		out.say(term.Warn, "This may not be exact: %s.", cmp.Or(file.Before.Doubt, file.After.Doubt))
	}
	out.diff(file.Before.File, file.After.File)
}
