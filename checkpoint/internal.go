package checkpoint

import (
	"crypto/sha256"
	"time"

	"github.com/prewind/prewind/internal/sibling"
)

// Internal is for prewind's own packages, and is no part of the library's API.
func Internal(sibling.Key) internals { return internals{} }

// internals has what it takes to load a real session, and the facts that package restore decides by.
// Its other methods stand beside what they are about.
type internals struct{}

func (internals) NewCheckpoint(prompt string, entries []*Entry, bySkill ...string) Checkpoint {
	return newCheckpoint(prompt, entries, bySkill...)
}

func (internals) Digest(sum [sha256.Size]byte, size int64) Content { return digest(sum, size) }

func (internals) Unseen(name string) Content { return unseen(name) }

func (internals) Do(disk Disk, op Op, now time.Time) (Disk, error) { return disk.do(op, now) }

func (internals) Readable(node Node) bool { return node.readable() }

func (internals) LooksUnchanged(file, backup Node) bool { return looksUnchanged(file, backup) }

func (internals) Over(stronger, weaker Settings) Settings { return stronger.over(weaker) }

func (internals) Retention(settings Settings) time.Duration { return settings.retention() }
