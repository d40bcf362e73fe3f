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
	notes, now := Hook{Store: store}.notes(), time.Now()
	for _, about := range []string{"", project} {
		// No file's safety rests on it, and so it may fail.
		name := noteName("ran-"+string(part), about)
		_, _ = notes.AppendNote(name, nil)
		_ = os.Chtimes(notes.Path("notes", name), now, now)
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
