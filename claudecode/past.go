package claudecode

import (
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/replay"
)

// Past is a project's history, from every source on this machine. Its paths are absolute.
// A file is worked out when it is first asked about, and any goroutine may ask.
type Past struct {
	// Sessions is how many were read.
	Sessions int
	// Warnings name evidence that could not be had.
	Warnings []string

	gathered *gathered.Past
}

// whole lets a Past that was never gathered answer as one with no evidence.
func (p *Past) whole() *gathered.Past {
	if p == nil || p.gathered == nil {
		return &gathered.Past{History: replay.New(replay.Evidence{}), Sealed: true}
	}
	return p.gathered
}

// Paths lists every path of which there is any evidence, in order.
func (p *Past) Paths() []string { return p.whole().Paths() }

// Versions lists every known content of a path, newest first. Where only some lines of one are known, those are listed.
func (p *Past) Versions(path string) []history.Version { return p.whole().Versions(path) }

// At says what a path held at some time. A zero time is the present.
func (p *Past) At(path string, at time.Time) history.Estimate { return p.whole().At(path, at) }

// Present is what a path holds now. It fails if that cannot be told.
func (p *Past) Present(path string) (history.File, error) { return p.whole().Present(path) }

// Between lists the files at or under some paths, or with none all files, that differ from one time to another.
// A zero time is the present.
func (p *Past) Between(from, to time.Time, paths ...string) []history.Difference {
	return p.whole().Between(from, to, paths...)
}

// Turn finds a session's turn by the number of its prompt.
func (p *Past) Turn(session string, prompt int) (history.Turn, bool) {
	return p.whole().Turn(session, prompt)
}

// Owns reports whether a path is in the project's own working tree: not in another worktree,
// nor among git's, Claude Code's or prewind's files.
func (p *Past) Owns(path string) bool { return p.whole().Owns(path) }
