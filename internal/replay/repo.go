package replay

import (
	"time"

	"github.com/prewind/prewind/history"
)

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
	Committed func(head int, path string) history.File
	// Under lists the paths that any of the Heads has at or under one, in order.
	Under func(path string) []string
	// Moved are the paths at which any two of the Heads differ.
	Moved []string
	// Ignored reports whether a path is untracked, and matches git's patterns.
	Ignored func(path string) bool
	// Expect, if set, is told of many paths that Ignored may be asked about, so that git is asked once.
	Expect func(paths []string)

	// Copies are all the contents that git has for each path.
	Copies map[string][]history.Copy
	// Orphans are the blobs that nothing leads to, as after `git add` and a reset.
	Orphans []history.Copy
	// Blob finds a blob by the start of its id, as `git diff` prints it.
	Blob func(prefix string) (history.Content, bool)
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
