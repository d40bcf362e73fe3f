package main

import (
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

// forecast is what /rewind would do at one prompt, and what it would leave.
type forecast struct {
	coverage.Report
	state  checkpoint.State
	folder string
	// session is what a command has to name, if it is not the default one.
	session string
	// simulated is set for a scenario. Its reader has no command to run, and wants the rules by their ids.
	simulated bool
}

func (f forecast) name(path string) string { return pathname.Relative(f.folder, path) }

// printAnswer is one sentence, and then one command.
func (a *app) printAnswer(f forecast) {
	style := term.Good
	if f.Count(coverage.Nothing) > 0 || f.Plan.Destroys() {
		style = term.Bad
	} else if f.Count(coverage.Rewind) < len(f.Verdicts) {
		style = term.Warn
	}
	a.out.Line(style, "%s", say.Answer(f.Report))
	if next := say.Next(f.Report, f.folder, f.session); next.Command != "" && !f.simulated {
		a.out.Line(term.Bold, "%s %s", next.Purpose, next.Command)
	}
}

// repeatAnswer gives it again, if it has left the screen.
func (a *app) repeatAnswer(f forecast) {
	if a.out.Scrolled() {
		a.out.Blank()
		a.printAnswer(f)
	}
}

// printOpening leads with the answer, and says which prompt it is about.
func (a *app) printOpening(f forecast) {
	a.printAnswer(f)
	a.out.Blank()
	a.out.Line(term.Faint, `Prompt %d is "%s".`, f.Plan.Prompt.Number, promptText(f.Plan.Prompt, 60))
	if why := say.NotOffered(f.state, f.Plan); why != "" {
		a.out.Line(term.Warn, "%s%s.", why, cite(f.Plan.Rule, f.simulated))
	}
}

// cite names a rule by its id, if that is wanted.
func cite(rule restore.Rule, wanted bool) string {
	if !wanted || rule == "" {
		return ""
	}
	return " (" + string(rule) + ")"
}

func (f forecast) row(file restore.File) []string {
	name, effect := say.File(file, f.folder)
	return []string{name, effect + cite(file.Rule, f.simulated)}
}

// printDestroyed names the work that the rewind would destroy, and how to keep it.
func (a *app) printDestroyed(f forecast) {
	var rows [][]string
	for _, file := range f.Plan.Files {
		if file.Destroys {
			rows = append(rows, f.row(file))
		}
	}
	a.files(term.Bad, say.Destroyed(len(rows)), rows)
	if save := say.Save(f.Plan); save.Command != "" && !f.simulated {
		a.out.Line(term.Plain, "  %s %s", save.Purpose, save.Command)
	}
}

// printPlan says what the rewind itself does, file by file.
func (a *app) printPlan(f forecast) {
	plan := f.Plan
	if !plan.Offered() && len(plan.Files) > 0 {
		a.out.Line(term.Faint, "What follows is what the SDK's rewindFiles would do.")
	}
	a.printDestroyed(f)
	var left, yours, changed [][]string
	byHand := map[string]bool{}
	for _, v := range f.Verdicts {
		byHand[v.Path] = v.UndoesHandEdit
	}
	for _, file := range plan.Files {
		switch {
		case file.Destroys:
		case byHand[file.Real]:
			yours = append(yours, f.row(file))
		case file.Changes():
			changed = append(changed, f.row(file))
		default:
			left = append(left, f.row(file))
		}
	}
	a.files(term.Warn, "/rewind takes back your own edits in "+term.Count(len(yours), "file")+". A copy stays, which `prewind log` finds:", yours)
	a.files(term.Warn, "/rewind should restore "+term.Count(len(left), "file")+", and does NOT:", left)
	a.files(term.Plain, "/rewind changes "+term.Count(len(changed), "file")+":", changed)
	if later := f.wayForward(); len(changed)+len(yours) > 0 && later > 0 {
		a.out.Line(term.Faint, "  If you keep the conversation, /rewind to prompt %d returns to what is there now.", later)
	}
	var remarks []string
	switch {
	case plan.Status == restore.NoCheckpoint:
	case plan.Message() != "":
		remarks = append(remarks, `Claude Code will say: "`+plan.Message()+`"`)
	case len(left) > 0:
		remarks = append(remarks, "Claude Code will report success all the same.")
	}
	if plan.PermissionMode != "" && plan.Status != restore.NoCheckpoint && f.state.Shows(plan.Prompt.ID) {
		remarks = append(remarks, "Restoring the conversation too switches the permission mode back to "+plan.PermissionMode+".")
	}
	for _, remark := range remarks {
		a.out.Blank()
		a.out.Line(term.Warn, "%s", remark)
	}
}

// wayForward is the number of a later prompt at which a rewind would take this one back, or 0.
func (f forecast) wayForward() int {
	if !f.Plan.Offered() {
		return 0
	}
	after := f.Plan.Apply()
	for _, later := range slices.Backward(f.state.Conversation()) {
		if later.Number <= f.Plan.Prompt.Number {
			break
		}
		if back, err := restore.NewPlan(after, later.ID); err == nil && back.Status != restore.NoCheckpoint {
			if takesBack(back, f.Plan) {
				return later.Number
			}
			break
		}
	}
	return 0
}

// takesBack reports whether the menu offers a restore that gives every file what it held before another.
func takesBack(back, plan restore.Plan) bool {
	given := map[string]checkpoint.Node{}
	for _, file := range back.Files {
		if file.Changes() {
			given[file.Path] = file.Wanted
		}
	}
	return back.Previewed() && !slices.ContainsFunc(plan.Files, func(file restore.File) bool {
		node, ok := given[file.Path]
		return file.Changes() && (!ok || node.Kind != file.Now.Kind || !node.Content.Equal(file.Now.Content))
	})
}

var meansStyles = [...]term.Style{term.Bad, term.Warn, term.Warn, term.Warn, term.Warn, term.Plain, term.Good} // as coverage.AllMeans

// printVerdicts groups the changed files by what can undo each, the worst first.
func (a *app) printVerdicts(f forecast, withRewound bool) {
	inferred := false
	for i, means := range coverage.AllMeans() {
		var rows [][]string
		for _, v := range say.Under(means, f.Report) {
			if means == coverage.Rewind && !withRewound {
				continue
			}
			row := []string{f.name(v.Path), "changed " + say.Cause(v.Cause)}
			if means != coverage.Rewind {
				row = append(row, v.Reason)
			}
			if !v.Certain && means != coverage.Unknown {
				row[len(row)-1] += " [likely]"
				inferred = true
			}
			rows = append(rows, row)
		}
		a.files(meansStyles[i], say.Heading(means, len(rows)), rows)
	}
	if inferred && !f.simulated {
		a.out.Blank()
		a.out.Line(term.Faint, say.Likely)
	}
	var notes [][]string
	for _, note := range say.Notes(f.Report) {
		notes = append(notes, []string{note})
	}
	a.section(term.Warn, "Also:", a.some(notes))
	a.printDoubts(f.Plan.Doubts)
}
