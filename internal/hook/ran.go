package hook

import (
	"os"
	"time"

	"github.com/prewind/prewind/gitfloor"
)

// Part is something of prewind's that Claude Code runs.
type Part string

// The parts.
const (
	Hooks Part = "hooks"
	Mod   Part = "mod"
)

// NoteRun records that Claude Code has just run a part in a project.
func NoteRun(store gitfloor.Store, part Part, project string) {
	for _, about := range []string{"", project} {
		_ = Hook{Store: store}.notes().WriteNote(noteName("ran-"+string(part), about), nil) // it is only for `prewind status`
	}
}

// LastRun is when Claude Code last ran a part in a project, or with none, anywhere. It is zero if that is not known.
func LastRun(store gitfloor.Store, part Part, project string) time.Time {
	info, err := os.Stat(Hook{Store: store}.notes().Path("notes", noteName("ran-"+string(part), project)))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
