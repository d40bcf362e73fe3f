package main

import (
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

var effectWords = map[restore.Effect]string{
	restore.Write: "overwritten", restore.Delete: "deleted", restore.Skip: "skipped",
	restore.Fail: "fails", restore.Miss: "silently missed", restore.Keep: "kept",
}

// printPlan puts a plan in words, the worst news first.
func (a *app) printPlan(plan restore.Plan, folder string) { a.printOffer(plan, offer{}, folder) }

// offer is what the /rewind menu makes of a plan.
type offer struct {
	// withheld says why the menu has no code action for a prompt that has a checkpoint. It is empty otherwise.
	withheld string
	// unlisted is set if the menu does not have the prompt at all.
	unlisted bool
	// forward is the number of a later prompt at which a restore would take this one back, or 0.
	forward int
}

func offerOf(state checkpoint.State, plan restore.Plan) offer {
	shown := state.Conversation()
	at := slices.IndexFunc(shown, func(p checkpoint.Prompt) bool { return p.ID == plan.Prompt.ID })
	switch {
	case plan.Status == restore.NoCheckpoint:
		return offer{unlisted: at < 0}
	case at < 0:
		return offer{unlisted: true, withheld: "this prompt has left the conversation, and with it the menu"}
	case !plan.Previewed():
		return offer{withheld: "its preview shows no change, so the menu has no code action here"}
	}
	after := plan.Apply()
	for _, later := range slices.Backward(shown[at+1:]) {
		if back, err := restore.NewPlan(after, later.ID); err == nil && back.Status != restore.NoCheckpoint {
			if takesBack(back, plan) {
				return offer{forward: later.Number}
			}
			break
		}
	}
	return offer{}
}

// takesBack reports whether the menu offers a restore that gives every file what it held before another.
func takesBack(back, plan restore.Plan) bool {
	changes := func(file restore.File) bool { return file.Effect == restore.Write || file.Effect == restore.Delete }
	given := map[string]checkpoint.Node{}
	for _, file := range back.Files {
		if changes(file) {
			given[file.Path] = file.Wanted
		}
	}
	return back.Previewed() && !slices.ContainsFunc(plan.Files, func(file restore.File) bool {
		node, ok := given[file.Path]
		return changes(file) && (!ok || node.Kind != file.Now.Kind || !node.Content.Equal(file.Now.Content))
	})
}

func (a *app) printOffer(plan restore.Plan, menu offer, folder string) {
	a.out.Line(term.Bold, `Restoring the code to before prompt %d, "%s"`, plan.Prompt.Number, promptText(plan.Prompt, 60))
	if menu.withheld != "" {
		a.out.Blank()
		a.out.Line(term.Warn, "/rewind does NOT offer this: %s.", menu.withheld)
		a.out.Line(term.Plain, "To put the files back all the same, run: prewind restore %d", plan.Prompt.Number)
		if len(plan.Files) > 0 {
			a.out.Line(term.Faint, "What follows is what the SDK's rewindFiles would do.")
		}
	}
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
		a.out.Line(term.Faint, "  Any edits of your own in those go too.")
	}
	if len(restored) > 0 && menu.forward > 0 {
		a.out.Line(term.Faint, "  If you keep the conversation, restoring the code at prompt %d brings back what they hold now.", menu.forward)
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
	if plan.PermissionMode != "" && plan.Status != restore.NoCheckpoint && !menu.unlisted {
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
