package claudecode

import (
	"maps"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/sibling"
)

var (
	modelInternals = checkpoint.Internal(sibling.Key{})
	floorInternals = gitfloor.Internal(sibling.Key{})
)

// Internal is for prewind's own packages, and is no part of the library's API.
func Internal(sibling.Key) internals { return internals{} }

// internals has one more method in query.go.
type internals struct{}

// Gathered is all that a Past knows.
func (internals) Gathered(past *Past) *gathered.Past { return past.whole() }

// OthersRunning lists the ids of the other sessions, of any project, that a process has open.
func (internals) OthersRunning(s *Session) []string {
	running := s.shelf.running()
	delete(running, s.ID)
	return slices.Sorted(maps.Keys(running))
}
