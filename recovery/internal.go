package recovery

import (
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/sibling"
)

var (
	claudeInternals = claudecode.Internal(sibling.Key{})
	floorInternals  = gitfloor.Internal(sibling.Key{})
)

// Internal is for prewind's own packages, and is no part of the library's API.
func Internal(sibling.Key) internals { return internals{} }

// internals has what the mod needs to finish a rewind. Its methods are in rest.go.
type internals struct{}
