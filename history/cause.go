package history

import (
	"fmt"
	"slices"
	"time"
)

// Actor is who changed a file.
type Actor string

// The actors.
const (
	Claude   Actor = "claude"
	Subagent Actor = "subagent" // or a forked skill
	User     Actor = "user"     // through `!` input
	// Outside is a hand edit, a rewind or another program.
	Outside Actor = "outside"
)

// Cause is one change's author.
type Cause struct {
	Session string `json:"session,omitempty"`
	// Prompt is the number, in that session, of the turn that it happened in or after; 0 if unknown.
	Prompt int   `json:"prompt,omitzero"`
	By     Actor `json:"by"`
	// Tool is such as "Edit" or "Bash". From outside it is empty, or one of Rewind, Restore and Git.
	Tool    string    `json:"tool,omitempty"`
	Command string    `json:"command,omitempty"` // of a shell tool
	Agent   string    `json:"agent,omitempty"`   // the subagent's id
	Time    time.Time `json:"time,omitzero"`
	// Guessed marks a cause that only fits the time of a change.
	Guessed bool `json:"guessed"`
	// Contested marks a change that came while Command was running, and that a person may as well have made.
	Contested bool `json:"contested,omitzero"`
}

// What is known to change files from outside.
const (
	Rewind  = "/rewind"
	Restore = "prewind"
	Git     = "git"
)

// String is the cause in words, to follow "changed".
func (c Cause) String() string {
	text, when := "outside Claude Code", "after"
	if c.By != Outside {
		when = "in"
	}
	if c.Tool != "" {
		text = "by " + map[Actor]string{Subagent: "a subagent's ", User: "your "}[c.By] + c.Tool
		if c.Command != "" {
			text += " `" + c.Command + "`"
		}
		if c.Guessed {
			text = "probably " + text
		}
	}
	if c.Prompt == 0 {
		return text
	}
	return fmt.Sprintf("%s, %s prompt %d", text, when, c.Prompt)
}

var editTools = []string{"Write", "Edit", "MultiEdit", "NotebookEdit"}

// ByEditTool reports whether the cause is one of the tools whose changes Claude Code tracks: Write, Edit, MultiEdit and NotebookEdit.
func (c Cause) ByEditTool() bool { return slices.Contains(editTools, c.Tool) }

// Turn is the time from a prompt to the end of the last thing that was done for it.
type Turn struct {
	Session string    `json:"session"`
	Prompt  int       `json:"prompt"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
}
