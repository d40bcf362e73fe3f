package checkpoint

import (
	"maps"
	"slices"
	"time"

	"github.com/prewind/prewind/internal/wire"
)

// MarshalJSON describes the session: its prompts, and the checkpoints that the process has. It cannot be read back.
func (s State) MarshalJSON() ([]byte, error) {
	return wire.Marshal(struct {
		Session      string       `json:"session"`
		Version      string       `json:"version"`
		Running      bool         `json:"running"`
		Headless     bool         `json:"headless"`
		Now          time.Time    `json:"now,omitzero"`
		Settings     Settings     `json:"settings"`
		Prompts      []Prompt     `json:"prompts"`
		Conversation []int        `json:"conversation"`
		Checkpoints  []Checkpoint `json:"checkpoints"`
		Disk         Disk         `json:"disk"`
		Refused      Refusal      `json:"refused,omitempty"`
		Doubts       []string     `json:"doubts"`
	}{
		s.Session(), s.Rules().Version, s.Running(), s.headless, s.now, s.Settings(),
		s.Prompts(), s.process.shown.numbers(), s.process.checkpoints, s.disk, s.refused, s.Doubts(),
	})
}

// MarshalJSON gives the prompt's id and the entries.
func (c Checkpoint) MarshalJSON() ([]byte, error) {
	return wire.Marshal(struct {
		Prompt  string  `json:"prompt"`
		Entries []Entry `json:"entries"`
	}{c.prompt, slices.Collect(c.Entries())})
}

// MarshalJSON gives the nodes by their real paths.
func (d Disk) MarshalJSON() ([]byte, error) { return wire.Marshal(maps.Collect(d.Under("/"))) }

// MarshalJSON writes the mode in octal.
func (n Node) MarshalJSON() ([]byte, error) {
	type fields Node
	return wire.Marshal(fields(n))
}

// MarshalJSON gives the digest and the size, or only says that they are not known.
func (c Content) MarshalJSON() ([]byte, error) {
	if !c.known {
		return []byte(`{"known":false}`), nil
	}
	return wire.Marshal(struct {
		Known  bool   `json:"known"`
		SHA256 string `json:"sha256"`
		Size   int64  `json:"size"`
	}{true, c.String(), c.size})
}

// Events and operations marshal as their fields, after a "type". The local type drops the method, which would call itself.

func (e Wait) MarshalJSON() ([]byte, error) {
	return wire.Tagged("wait", struct {
		Seconds float64 `json:"seconds"`
	}{e.For.Seconds()})
}

func (e Send) MarshalJSON() ([]byte, error) {
	type fields Send
	return wire.Tagged("send", fields(e))
}

func (e Interject) MarshalJSON() ([]byte, error) {
	type fields Interject
	return wire.Tagged("interject", fields(e))
}

func (e Bang) MarshalJSON() ([]byte, error) {
	type fields Bang
	return wire.Tagged("bang", fields(e))
}

func (e EndTurn) MarshalJSON() ([]byte, error) {
	type fields EndTurn
	return wire.Tagged("end_turn", fields(e))
}

func (e Compact) MarshalJSON() ([]byte, error) {
	type fields Compact
	return wire.Tagged("compact", fields(e))
}

func (e Branch) MarshalJSON() ([]byte, error) {
	type fields Branch
	return wire.Tagged("branch", fields(e))
}

func (e Summarize) MarshalJSON() ([]byte, error) {
	type fields Summarize
	return wire.Tagged("summarize", fields(e))
}

func (e Edit) MarshalJSON() ([]byte, error) {
	type fields Edit
	return wire.Tagged("edit", fields(e))
}

func (e Change) MarshalJSON() ([]byte, error) {
	type fields Change
	return wire.Tagged("change", fields(e))
}

func (e Commit) MarshalJSON() ([]byte, error) {
	type fields Commit
	return wire.Tagged("commit", fields(e))
}

func (e LoseBackup) MarshalJSON() ([]byte, error) {
	type fields LoseBackup
	return wire.Tagged("lose_backup", fields(e))
}

func (e Exit) MarshalJSON() ([]byte, error) {
	type fields Exit
	return wire.Tagged("exit", fields(e))
}

func (e Resume) MarshalJSON() ([]byte, error) {
	type fields Resume
	return wire.Tagged("resume", fields(e))
}

func (e Fork) MarshalJSON() ([]byte, error) {
	type fields Fork
	return wire.Tagged("fork", fields(e))
}

func (e Clear) MarshalJSON() ([]byte, error) {
	type fields Clear
	return wire.Tagged("clear", fields(e))
}

func (e Configure) MarshalJSON() ([]byte, error) {
	type fields Configure
	return wire.Tagged("configure", fields(e))
}

func (e SetPermissionMode) MarshalJSON() ([]byte, error) {
	type fields SetPermissionMode
	return wire.Tagged("set_permission_mode", fields(e))
}

func (e Sweep) MarshalJSON() ([]byte, error) {
	type fields Sweep
	return wire.Tagged("sweep", fields(e))
}

func (op Write) MarshalJSON() ([]byte, error) {
	type fields Write
	return wire.Tagged("write", fields(op))
}

func (op Remove) MarshalJSON() ([]byte, error) {
	type fields Remove
	return wire.Tagged("remove", fields(op))
}

func (op Move) MarshalJSON() ([]byte, error) {
	type fields Move
	return wire.Tagged("move", fields(op))
}

func (op Copy) MarshalJSON() ([]byte, error) {
	type fields Copy
	return wire.Tagged("copy", fields(op))
}

func (op Link) MarshalJSON() ([]byte, error) {
	type fields Link
	return wire.Tagged("link", fields(op))
}

func (op Chmod) MarshalJSON() ([]byte, error) {
	type fields Chmod
	return wire.Tagged("chmod", fields(op))
}

func (op Touch) MarshalJSON() ([]byte, error) {
	type fields Touch
	return wire.Tagged("touch", fields(op))
}

func (op Mkdir) MarshalJSON() ([]byte, error) {
	type fields Mkdir
	return wire.Tagged("mkdir", fields(op))
}

func (op Put) MarshalJSON() ([]byte, error) {
	type fields Put
	return wire.Tagged("put", fields(op))
}
