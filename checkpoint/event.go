package checkpoint

import "time"

// Event is something that happens to a session or to its disk. The set is
// closed: it is the types of this package that State.Step accepts.
type Event interface {
	step(State) (State, error)
}

// Actor is who changes a file.
type Actor uint8

// The actors. Only the edit tools of Main and Skill make a path tracked.
const (
	Main            Actor = iota // the main conversation
	Skill                        // a forked skill in the foreground
	BackgroundSkill              // a forked skill in the background; without a terminal it is a Skill
	Agent                        // a subagent in the foreground
	BackgroundAgent              // a subagent in the background
	Hand                         // the user, or any program outside Claude Code
	OtherSession                 // another Claude Code session
)

// Events of the conversation.
type (
	// Send starts a turn with a prompt, or with a slash command if Command is
	// set, and ends the turn before. An empty ID becomes the prompt's number.
	Send struct {
		ID      string `json:"id,omitzero"`
		Text    string `json:"text,omitzero"`
		Command bool   `json:"command,omitzero"`
	}
	// Interject is a message typed while a turn runs.
	Interject struct {
		ID   string `json:"id,omitzero"`
		Text string `json:"text,omitzero"`
	}
	// Bang is `!` input at the terminal: Ops are what its command does.
	Bang struct {
		ID      string `json:"id,omitzero"`
		Command string `json:"command,omitzero"`
		Ops     []Op   `json:"ops"`
	}
	// EndTurn is Claude finishing its answer.
	EndTurn struct{}
	// Compact replaces the conversation with a summary, as /compact does.
	Compact struct{}
	// Branch takes the conversation back to just before a prompt. In the
	// terminal, that prompt's permission mode comes back too.
	Branch struct {
		Prompt string `json:"prompt,omitzero"`
	}
	// Summarize replaces the conversation from a prompt on with a summary, or
	// with UpTo, the conversation before that prompt.
	Summarize struct {
		Prompt string `json:"prompt,omitzero"`
		UpTo   bool   `json:"up_to,omitzero"`
	}
)

// Events of the disk.
type (
	// Edit is one call of Write, Edit or NotebookEdit that would leave Content
	// at Path. Claude Code may refuse it, which is no error: State.Refused says why.
	Edit struct {
		By      Actor   `json:"by"`
		Path    string  `json:"path"`
		Content Content `json:"content"`
		// Sed marks the edit as a `sed -i` approved at the permission prompt,
		// which only some versions take for an edit.
		Sed bool `json:"sed,omitzero"`
	}
	// Change is anything but an edit tool changing files: a shell command that
	// By ran, or a change by Hand. Command is only a description of Ops.
	Change struct {
		By      Actor  `json:"by"`
		Command string `json:"command,omitzero"`
		Ops     []Op   `json:"ops"`
	}
	// Commit puts what these files hold now into git, or another safe place.
	Commit struct {
		Paths []string `json:"paths"`
	}
	// LoseBackup deletes the backup that restoring Path at Prompt would use,
	// or with Link, leaves a symlink to it in its place.
	LoseBackup struct {
		Prompt string `json:"prompt,omitzero"`
		Path   string `json:"path"`
		Link   bool   `json:"link,omitzero"`
	}
)

// Events of the process and its surroundings.
type (
	// Exit ends the process.
	Exit struct{}
	// Resume starts a new process on a session: the present one if Session is
	// empty. It ends a running process first.
	Resume struct {
		Session string `json:"session,omitzero"`
	}
	// Fork copies the session and goes on in the copy. An empty Session, here
	// and in Clear, becomes the session's number.
	Fork struct {
		Session string `json:"session,omitzero"`
	}
	// Clear starts a new session in the same process, as /clear does.
	Clear struct {
		Session string `json:"session,omitzero"`
	}
	// Configure sets the options that Settings sets, in one scope.
	Configure struct {
		Scope    Scope    `json:"scope"`
		Settings Settings `json:"settings,omitzero"`
	}
	// SetPermissionMode changes the mode, such as to "bypassPermissions".
	SetPermissionMode struct {
		Mode string `json:"mode,omitzero"`
	}
	// Wait lets time pass.
	Wait struct{ For time.Duration }
	// Sweep is Claude Code's clean-up of old transcripts and backups.
	Sweep struct{}
)
