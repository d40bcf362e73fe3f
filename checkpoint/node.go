package checkpoint

import (
	"io/fs"
	"time"
)

// Kind is the type of thing at a path.
type Kind uint8

// The kinds of node.
const (
	Absent Kind = iota
	File
	Folder
	Symlink
	Special // a FIFO, socket or device
)

// Access is what the user may do with a node. The zero value leaves that to the
// owner's bits of the mode.
type Access uint8

// Access bits. Checked marks an answer from the operating system, which also
// knows about other owners, root and read-only file systems.
const (
	CanSearch Access = 1 << iota
	CanWrite
	CanRead
	Checked
)

// Node is what one path holds. The zero value is an absent path.
type Node struct {
	Kind    Kind        `json:"kind"`
	Content Content     `json:"content,omitzero"` // of a File
	Target  string      `json:"target,omitzero"`  // of a Symlink
	Mode    fs.FileMode `json:"mode,omitzero"`    // permission bits only
	ModTime time.Time   `json:"mod_time,omitzero"`
	Access  Access      `json:"access,omitzero"`

	// A file with several names has their number in Links, and an Inode that
	// is the same for all of them. Both are zero for other nodes.
	Links int    `json:"links,omitzero"`
	Inode uint64 `json:"inode,omitzero"`

	// partial marks a folder that may have more in it than the Disk knows, or a file that is only a guess.
	partial bool
}

// can reports whether the user has all of the wanted access.
func (n Node) can(want Access) bool {
	have := n.Access
	if have&Checked == 0 {
		have = Access(n.Mode >> 6)
	}
	return have&want == want
}

// readable reports whether the node is a file that the user can read.
func (n Node) readable() bool { return n.Kind == File && n.can(CanRead) }

// Holds reports whether two nodes are known to hold the same bytes or link
// target, or to be the same kind of thing that has neither. Modes and times
// do not count.
func (n Node) Holds(other Node) bool {
	return n.Kind == other.Kind && n.Target == other.Target && (n.Kind != File || n.Content.Equal(other.Content))
}
