package browse

import (
	"context"
	"fmt"
	"slices"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

const noSession = "No Claude Code session was found here. Run prewind in the folder where Claude Code ran."

func lostList() *list {
	return &list{
		title: "Lost work",
		empty: "No lost work was found. Ordinary edits are not listed here: " +
			"press Tab for every version of every file, or s to search for a line that you remember.",
		read: func(_ context.Context, p Project) ([]*row, error) { return p.lostRows(), nil },
	}
}

func (p Project) lostRows() (rows []*row) {
	losses := recovery.Lost(p.Past, nil)
	for _, loss := range losses.Files {
		r := p.lossRow(loss, losses.GitFailed)
		if losses.Ready > 1 {
			r.actions = append(r.actions, action{"a", fmt.Sprintf("put back all %d", losses.Ready), []string{"recover"}})
		}
		rows = append(rows, r)
	}
	for _, orphan := range losses.Orphans {
		rows = append(rows, p.versionRow(recovery.Entry{Version: orphan}, nil))
	}
	var removals []string
	for _, note := range losses.Removals {
		removals = append(removals, fmt.Sprintf("%s, %s: %s.", when(note.Cause.Time), say.Cause(note.Cause), note.Text))
	}
	if len(removals) > 0 {
		if len(losses.Files) == 0 {
			removals = slices.Insert(removals, 0, say.NoneNamed+" Press Tab for every version of every file.")
		}
		rows = append(rows, remark("(more may be lost)", removals...))
	}
	if p.Past.Sessions == 0 {
		rows = append(rows, remark("(no session here)", noSession))
	}
	return append(rows, warningRows(losses.Warnings)...)
}

func (p Project) lossRow(loss history.Loss, gitFailed bool) *row {
	r := &row{id: loss.Path + loss.ID, name: p.name(loss.Path), isPath: true, note: string(loss.How), style: term.Warn}
	r.opens, r.open = "all versions", func() *list { return versionList(loss.Path, r.name) }
	r.actions = versionActions(loss.Version)
	if loss.Gone && !gitFailed {
		r.note, r.style = "GONE", term.Bad
	}
	r.describe = func(out *page, _ comparison) {
		out.say(term.Bold, "%s", r.name)
		out.say(term.Warn, "%s", lossText(loss))
		switch {
		case loss.Gone && gitFailed:
			out.say(term.Bad, "Git could not be asked, and nothing else has all that it last held.")
		case loss.Gone && loss.ID == "":
			out.say(term.Bad, "No copy of it was found, so prewind cannot bring it back.")
		case loss.Gone && !loss.Fragment:
			out.say(term.Bad, "Its last change is gone. This is from before that.")
		case !loss.Gone && !loss.Certain:
			out.say(term.Plain, "This is its last recorded content. An edit that nothing recorded may have come after it.")
		}
		if loss.Newer && loss.ID != "" && !loss.Fragment {
			out.say(term.Bad, "It has been worked on since, and putting this back replaces that work.")
		}
		if loss.ID != "" {
			p.describeVersion(out, loss.Version, nil, withNow)
		}
	}
	return r
}

func lossText(loss history.Loss) string {
	text := when(loss.At) + ": " + say.Loss(loss) + "."
	if loss.By.By == history.Outside && loss.By.Guessed { // that is only when it was first seen to be gone
		return "Before " + text
	}
	return text
}

// remark is a row that only has something to say.
func remark(name string, texts ...string) *row {
	return &row{id: name, name: name, describe: func(out *page, _ comparison) {
		for _, text := range texts {
			out.say(term.Warn, "%s", text)
		}
	}}
}

func warningRows(warnings []string) []*row {
	if len(warnings) == 0 {
		return nil
	}
	return []*row{remark("(not all could be read)", append([]string{"This list may lack something:"}, warnings...)...)}
}
