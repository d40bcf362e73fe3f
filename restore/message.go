package restore

import (
	"fmt"
	"strings"
)

// Message is how Claude Code reports the outcome: the opening words of each
// notice in the terminal, or the SDK's error. It is empty when Claude Code
// reports plain success, which the SDK also does for a partial failure.
func (p Plan) Message() string {
	failed, kept, skipped := p.Count(Fail), p.Count(Keep), p.Count(Skip)
	early := p.state.Rules().HasEarlyErrors
	switch {
	case early && p.Rule == SwitchedOff && p.state.Headless():
		return "File rewinding is not enabled for the SDK."
	case early && p.Status == NoCheckpoint:
		return "No file checkpoint found for message " + p.Prompt.ID
	case p.Rule == SwitchedOff && p.state.Headless():
		return "File rewinding is not enabled."
	case p.Status == NoCheckpoint:
		return "No file checkpoint found for this message."
	case p.Status == NothingRestored:
		message := "No files were restored: " + files(failed) + " failed (backup missing, or the file could not be updated)"
		switch {
		case skipped == 1:
			message += ", and 1 path was skipped for link safety or after a failed backup"
		case skipped > 1:
			message += fmt.Sprintf(", and %d paths were skipped for link safety or after a failed backup", skipped)
		}
		return message
	case p.state.Headless():
		return ""
	}
	var notices []string
	if failed > 0 && p.state.Rules().ReportsFailures {
		notices = append(notices, "Couldn't restore "+files(failed))
	}
	if kept > 0 {
		notices = append(notices, "Kept "+files(kept)+" created since then")
	}
	if skipped > 0 {
		notices = append(notices, "Restored the code, but skipped "+files(skipped))
	}
	return strings.Join(notices, ". ")
}

func files(count int) string {
	if count == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", count)
}
