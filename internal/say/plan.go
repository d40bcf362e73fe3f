package say

import (
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/restore"
)

// NotOffered says why /rewind has no code action at a plan's prompt, without a full stop. It is empty if it has one, or needs none.
func NotOffered(state checkpoint.State, plan restore.Plan) string {
	switch {
	case plan.Status == restore.NoCheckpoint:
		return "It has no checkpoint: " + plan.Reason
	case !state.Shows(plan.Prompt.ID):
		return "It has left the conversation, and with it the menu"
	case !plan.Previewed() && len(plan.Files) > 0:
		return "The menu has no code action there, since its preview shows no change"
	}
	return ""
}

// File is the name of one of a plan's files, and what the rewind does to it.
func File(file restore.File, folder string) (name, effect string) {
	name = pathname.Relative(folder, file.Path)
	if file.Rule == restore.WritesThroughLinks && file.Real != file.Path {
		name += " -> " + pathname.Relative(folder, file.Real)
	}
	effect = map[restore.Effect]string{
		restore.Write: "overwritten", restore.Delete: "deleted", restore.Skip: "skipped",
		restore.Fail: "fails", restore.Miss: "silently missed", restore.Keep: "kept",
	}[file.Effect]
	if file.Effect == restore.Write && file.Now.Kind == checkpoint.Absent {
		effect = "made again"
	}
	return name, effect + ": " + file.Reason
}

// Save is the step that keeps the work which a plan destroys.
func Save(plan restore.Plan) Step {
	if !plan.Destroys() {
		return Step{}
	}
	words := []string{"prewind floor save"}
	for _, file := range plan.Files {
		if file.Destroys {
			words = append(words, shellword.Path(pathname.Display(file.Real)))
		}
	}
	return Step{"If you use /rewind all the same, first save a copy:", strings.Join(words, " ")}
}
