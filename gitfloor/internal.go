package gitfloor

import (
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/sibling"
)

// Internal is for prewind's own packages, and is no part of the library's API.
func Internal(sibling.Key) internals { return internals{} }

// internals has more methods in history.go and rewind.go.
type internals struct{}

func (internals) IsWhole(state State) bool { return state.Occasion.isWhole() }

func (internals) IsBeforeRewind(state State) bool { return state.isBeforeRewind() }

func (internals) NewPlan(project string, wanted map[string]history.File, named []string) Plan {
	return newPlan(project, wanted, named)
}
