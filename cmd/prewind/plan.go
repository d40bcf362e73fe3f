package main

import (
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

var effectWords = map[restore.Effect]string{
	restore.Write: "overwritten", restore.Delete: "deleted", restore.Skip: "skipped",
	restore.Fail: "fails", restore.Miss: "silently missed", restore.Keep: "kept",
}

// printPlan puts a plan in words, the worst news first.
func (a *app) printPlan(plan restore.Plan, folder string) {
	a.out.Line(term.Bold, `Restoring the code to before prompt %d, "%s"`, plan.Prompt.Number, promptText(plan.Prompt, 60))
	var destroyed, left, restored [][]string
	for _, file := range plan.Files {
		name, effect := pathname.Relative(folder, file.Path), effectWords[file.Effect]
		if file.Rule == restore.WritesThroughLinks && file.Real != file.Path {
			name += " -> " + pathname.Relative(folder, file.Real)
		}
		row := []string{name, effect + ": " + file.Reason + " (" + string(file.Rule) + ")"}
		switch {
		case file.Destroys:
			destroyed = append(destroyed, row)
		case file.Effect == restore.Write:
			restored = append(restored, []string{name, file.Reason + " (" + string(file.Rule) + ")"})
		case file.Effect == restore.Delete:
			restored = append(restored, row)
		default:
			left = append(left, row)
		}
	}
	a.section(term.Bad, "DESTROYS work in "+term.Count(len(destroyed), "file")+". Claude did not write what is there now, and no checkpoint, commit or saved state has it:", destroyed)
	a.section(term.Warn, "Does NOT restore "+term.Count(len(left), "file")+":", left)
	a.section(term.Good, "Undoes the changes to "+term.Count(len(restored), "file")+":", restored)
	if len(restored) > 0 {
		a.out.Line(term.Faint, "  Any edits of your own in those go too. Restoring a later prompt brings back what they held at it.")
	}
	switch {
	case plan.Status == restore.NoCheckpoint:
		a.out.Blank()
		a.out.Line(term.Warn, "No code restore for this prompt: %s (%s).", plan.Reason, plan.Rule)
	case len(plan.Files) == 0:
		a.out.Blank()
		a.out.Line(term.Plain, "Changes nothing: no file that Claude Code tracks differs from the checkpoint.")
	case plan.Message() != "":
		a.out.Blank()
		a.out.Line(term.Plain, `Claude Code will say: "%s"`, plan.Message())
	case len(left) > 0:
		a.out.Blank()
		a.out.Line(term.Plain, "Claude Code will report success all the same.")
	}
	if plan.PermissionMode != "" && plan.Status != restore.NoCheckpoint {
		a.out.Blank()
		a.out.Line(term.Warn, "Restoring the conversation too switches the permission mode back to %s.", plan.PermissionMode)
	}
	a.printDoubts(plan.Doubts)
}

// section is a heading and its rows, or nothing if there are none.
func (a *app) section(style term.Style, heading string, rows [][]string) {
	if len(rows) > 0 {
		a.out.Blank()
		a.out.Line(style, "%s", heading)
		a.out.Table(term.Plain, rows)
	}
}
