package history

import "time"

// Repo is what one working tree's repository holds. Its functions may be called
// from any goroutine.
//
// Its files have an ID, but a Size of -1, unless a checkout converts them or the
// repository uses SHA-256. Then they have only a Source, which gives what a checkout would write.
type Repo struct {
	Dir string
	// Failure is set if git could not be asked. Then nothing else is.
	Failure error
	// Converts is set if git changes the line ends or the content of any file here.
	Converts bool

	// Heads are the commits that have been checked out, oldest first. The first is the
	// one from the start of the time that was asked about. There is always one.
	Heads []Head
	// Committed is what the commit of one of the Heads has at a path.
	Committed func(head int, path string) File
	// Under lists the paths that any of the Heads has at or under one, in order.
	Under func(path string) []string
	// Moved are the paths at which any two of the Heads differ.
	Moved []string
	// Ignored reports whether a path is untracked, and matches git's patterns.
	Ignored func(path string) bool
	// Expect, if set, is told of many paths that Ignored may be asked about, so that git is asked once.
	Expect func(paths []string)

	// Copies are all the contents that git has for each path.
	Copies map[string][]Copy
	// Orphans are the blobs that nothing leads to, as after `git add` and a reset.
	Orphans []Copy
	// Blob finds a blob by the start of its id, as `git diff` prints it.
	Blob func(prefix string) (Content, bool)
}

// Head is a commit that became the current one.
type Head struct {
	// Commit is empty before the first one.
	Commit string
	// At is to the second, and zero for the first of the Heads.
	At time.Time
	// Action is what the reflog says, such as "commit: fix the parser" or "reset: moving to HEAD~1".
	Action string
}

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
