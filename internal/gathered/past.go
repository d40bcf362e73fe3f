// Package gathered is a project's history as package claudecode hands it to package recovery.
package gathered

import (
	"strings"
	"time"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
)

// Past is a project's history, and what a plan has to know of the machine that it was read on.
type Past struct {
	*replay.History
	// Sealed is set if the paths are not this machine's, so that nothing can be planned for them.
	Sealed bool

	Floor gitfloor.Store
	// Saved has the states that the floor saved as turns began and ended, by those times.
	Saved map[int64]gitfloor.State
	// ClaudeFolder and FloorFolder are real paths, or empty.
	ClaudeFolder, FloorFolder string
	// IsLinked reports whether a working tree is a linked one.
	IsLinked func(dir string) bool
}

// Owns reports whether a path is in the project's own working tree: not in another worktree,
// nor among git's, Claude Code's or prewind's files.
func (p *Past) Owns(name string) bool {
	rest, inside := strings.CutPrefix(name, strings.TrimSuffix(p.Project(), "/")+"/")
	if repo := p.Repo(name); !inside || p.IsPrivate(name) || repo != nil && repo.Dir != p.Project() && p.IsLinked(repo.Dir) {
		return false
	}
	return !strings.HasPrefix(rest, ".claude/worktrees/")
}

// IsPrivate reports whether a path is among git's, Claude Code's or prewind's own files.
func (p *Past) IsPrivate(name string) bool {
	inClaude := p.ClaudeFolder != "" && pathname.Within(p.ClaudeFolder, name) && !pathname.Within(p.ClaudeFolder, p.Project())
	inFloor := p.FloorFolder != "" && pathname.Within(p.FloorFolder, name)
	return inClaude || inFloor || strings.Contains(strings.ToLower(name)+"/", "/.git/")
}

// State is the one that the floor saved at the start or the end of a turn, if it did.
func (p *Past) State(at time.Time) (gitfloor.State, bool) {
	state, ok := p.Saved[at.UnixNano()]
	return state, ok
}
