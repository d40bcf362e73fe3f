package history

import (
	"time"

	"github.com/prewind/prewind/internal/oid"
)

// Version is one content that a path has had, or may have.
type Version struct {
	Path string
	File
	// Exact promises that the path once held exactly these bytes. If it is not set, Doubt says why.
	Exact bool
	Doubt string
	// Fragment is set if the bytes are only some of the file's lines.
	Fragment bool
	// Time is when the path last came to hold it, or was first seen to.
	Time time.Time
	// From is the safest source that has the bytes.
	From Source
	// Cause is what made it, if that is known.
	Cause Cause
	// Git is set if a repository has it at this path.
	Git *Copy
	// Orphan is set if git has the bytes without their file's name. Path is then no real one.
	Orphan bool
	// Detail, if set, gives the file with its mode, which takes longer to learn.
	Detail func() File
}

// Name is short, and stays the same from run to run. It is empty if the bytes are not known.
func (v Version) Name() string { return oid.Name(v.Path, v.ID) }

// Source is where a version's bytes come from.
type Source string

// The sources.
const (
	OnDisk       Source = "disk"
	InFloor      Source = "floor"
	InGit        Source = "git"
	InBackup     Source = "backup"
	InTranscript Source = "transcript"
)

// Copy is a file as git has it.
type Copy struct {
	File
	Keeper Keeper
	// Commit is the oldest that has it there, and is empty for the index and for an orphan.
	Commit string
	// At is when that commit was made, or the object written.
	At time.Time
}

// Keeper is what keeps a Copy from being collected.
type Keeper string

// The keepers, the safest first.
const (
	Branch Keeper = "branch" // or a tag, a remote's branch, or a detached HEAD
	Stash  Keeper = "stash"
	Index  Keeper = "index"
	// Nobody is for what only a reflog leads to, or nothing does.
	Nobody Keeper = "unreachable"
)
