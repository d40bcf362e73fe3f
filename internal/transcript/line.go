package transcript

import "hash/maphash"

// Kind is the part that a record plays.
type Kind uint8

// The kinds of record. Those from User on are messages, with a place in the
// conversation's tree.
const (
	Ignored  Kind = iota
	Lost          // damage, which may have been any of the others
	Harmless      // damage to a record that does not matter
	Snapshot
	Delta
	Exit // written as a process leaves the session
	Move // the session went on in another folder
	User // a user record that is no tool result, or a mid-turn message
	Boundary
	Assistant
	ToolResult
	Other
)

// Key stands for a uuid. Zero is none.
type Key uint64

var seed = maphash.MakeSeed()

// KeyOf is a uuid's key.
func KeyOf(uuid string) Key {
	if uuid == "" {
		return 0
	}
	return Key(maphash.String(seed, uuid) | 1)
}

func keyOf(uuid []byte) Key {
	if len(uuid) == 0 {
		return 0
	}
	return Key(maphash.Bytes(seed, uuid) | 1)
}

// Line locates one record. It is all that is kept of most.
type Line struct {
	// Record is set for the kinds User, Boundary, Delta and Move. A User's text is
	// cut to its first MaxText bytes.
	Record *Record
	// ID is a message's uuid or a snapshot's prompt, and Parent a message's parent.
	ID, Parent Key
	offset     int64
	length     int32
	Number     int32 // in the file, from 1
	Kind       Kind
	Sidechain  bool
	// Untracked marks an answer that starts with a call of a shell or a subagent.
	Untracked bool
	// Oversized marks a line that is Lost since it is past a limit.
	Oversized bool
}

func (l Line) span() span { return span{l.offset, l.length} }

func untracked(tool string) bool {
	return tool == "Bash" || tool == "PowerShell" || tool == "Agent" || tool == "Task"
}

// matters tells the record types that play a part.
func matters(recordType string) bool {
	switch recordType {
	case "user", "assistant", "system", "attachment", "progress":
		return true
	case "cost-state", "file-history-snapshot", "file-history-delta", "relocated":
		return true
	}
	return false
}
