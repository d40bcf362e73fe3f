package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
)

// Content stands for a file's bytes by their digest. The zero value is unknown
// content, which equals nothing, not even itself.
type Content struct {
	_     [0]func() // forbids ==, which would call two unknowns equal
	sum   [sha256.Size]byte
	size  int64
	known bool
	// named is set if sum stands for bytes that nobody has seen.
	named bool
}

// Text is the content of a file that holds exactly this string.
func Text(text string) Content {
	return digest(sha256.Sum256([]byte(text)), int64(len(text)))
}

// digest is the content with this SHA-256 and length.
func digest(sum [sha256.Size]byte, size int64) Content {
	return Content{sum: sum, size: size, known: true}
}

// Unread is unknown content of a known length.
func (internals) Unread(size int64) Content { return Content{size: size} }

// unseen is unknown content that has a name, such as that of its backup. It equals only the content of that name.
func unseen(name string) Content {
	return Content{sum: sha256.Sum256([]byte("\x00unseen\x00" + name)), named: true}
}

// Known reports whether the bytes were read.
func (c Content) Known() bool { return c.known }

// Size is the length in bytes.
func (c Content) Size() int64 { return c.size }

// Equal reports whether two contents are known to be the same.
func (c Content) Equal(other Content) bool {
	return c.comparable() && other.comparable() && c.sum == other.sum
}

func (c Content) comparable() bool { return c.known || c.named }

// String is the SHA-256 in hexadecimal, or "unknown".
func (c Content) String() string {
	if !c.known {
		return "unknown"
	}
	return hex.EncodeToString(c.sum[:])
}

func (c Content) key() string { return string(c.sum[:]) }
