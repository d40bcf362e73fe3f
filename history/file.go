package history

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/oid"
)

// MaxText is the size of the largest file that is held in memory whole, in bytes.
const MaxText = 16 << 20

// Content stands for some bytes, which are read only when they are asked for.
type Content struct {
	// ID is the one that git would give the bytes. It is empty if they have not been read.
	ID string `json:"id"`
	// Size is -1 if it takes reading them to learn it.
	Size int64 `json:"size"`
	// Source writes the bytes out. Use Copy, which checks them.
	Source func(io.Writer) error `json:"-"`
}

// Bytes is the content that some bytes in memory make.
func Bytes(data []byte) Content {
	return Content{ID: oid.Blob(data), Size: int64(len(data)), Source: func(to io.Writer) error {
		_, err := to.Write(data)
		return err
	}}
}

// Copy writes the bytes out, and fails unless they were exactly the ones that ID stands for.
func (c Content) Copy(to io.Writer) error {
	if c.Source == nil {
		return errUnknown
	} else if c.Size < 0 || c.ID == "" {
		measured, err := c.Measured()
		if err != nil {
			return err
		}
		c = measured
	}
	hash := oid.New("blob", c.Size)
	if err := c.Source(io.MultiWriter(to, hash)); err != nil {
		return err
	}
	if hash.ID() != c.ID {
		return oid.ErrMismatch
	}
	return nil
}

var (
	errUnknown  = errors.New("its bytes are not known")
	errTooLarge = fmt.Errorf("it is larger than %d MiB", MaxText>>20)
)

// Read returns the bytes, if there are at most MaxText of them.
func (c Content) Read() ([]byte, error) {
	if c.Source == nil {
		return nil, errUnknown
	} else if c.Size > MaxText {
		return nil, errTooLarge
	}
	buffer := limitedBuffer{expected: int(max(c.Size, 0)), stop: true}
	err := c.Source(&buffer)
	switch {
	case buffer.size > MaxText:
		err = errTooLarge
	case err == nil && c.ID != "" && oid.Blob(buffer.data) != c.ID:
		return nil, oid.ErrMismatch
	}
	return buffer.data, err
}

// Measured returns the content with its ID and Size, and reads it if it lacks either.
func (c Content) Measured() (Content, error) {
	if c.Source == nil {
		return c, errUnknown
	} else if c.ID != "" && c.Size >= 0 {
		return c, nil
	}
	measured, err := measure(c.Source)
	if err == nil && c.ID != "" && measured.ID != c.ID {
		err = oid.ErrMismatch
	}
	return measured, err
}

// File is what one path holds. The zero value is an absent path.
type File struct {
	Kind checkpoint.Kind
	// Content is a file's bytes, or a symlink's target.
	Content
	// Mode has the permissions, of which only the bits in KnownMode are known: git
	// knows whether a file may be run, and a transcript knows nothing.
	Mode, KnownMode fs.FileMode
	// Owner is nil if it is not known.
	Owner *Owner
}

// The usual values of KnownMode.
const (
	WholeMode     = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	ExecutableBit = fs.FileMode(0o100)
)

// Owner is a user and a group, by number.
type Owner struct{ User, Group int }

// SameContent reports whether two paths are known to hold the same bytes or link
// target, or are both absent or both folders.
func (f File) SameContent(other File) bool {
	return f.Kind == other.Kind && f.ID == other.ID && (f.ID != "" || !f.HasContent())
}

// HasContent reports whether the path is a file or a symlink.
func (f File) HasContent() bool { return f.Kind == checkpoint.File || f.Kind == checkpoint.Symlink }

// Change takes one path from what it holds to something else.
type Change struct {
	Path string `json:"path"`
	From File   `json:"from"`
	To   File   `json:"to"`
	// Spelt is set if the disk ignores letter case, and has the path under this
	// other spelling. The change renames it.
	Spelt string `json:"spelt,omitempty"`
}

// Problem is something that cannot be done to a path, or that its owner should know.
type Problem struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// measure reads some bytes through to learn their id, and does not keep them.
func measure(source func(io.Writer) error) (Content, error) {
	var start limitedBuffer
	if err := source(&start); err != nil {
		return Content{}, err
	}
	hash := oid.New("blob", start.size)
	if start.size <= MaxText {
		hash.Write(start.data)
	} else if err := source(hash); err != nil { // the id starts with the size, which took one pass to learn
		return Content{}, err
	}
	return Content{ID: hash.ID(), Size: start.size, Source: source}, nil
}

// limitedBuffer counts what is written to it, and keeps that unless it passes MaxText.
type limitedBuffer struct {
	data []byte
	size int64
	// expected is the room to make at the first write. Until then the source may be reading others.
	expected int
	stop     bool // with an error, once it does
}

// ReadFrom spares io.CopyN a buffer of its own.
func (b *limitedBuffer) ReadFrom(from io.Reader) (int64, error) {
	limited, ok := from.(*io.LimitedReader)
	if !ok || b.size+limited.N > MaxText {
		return io.Copy(struct{ io.Writer }{b}, from)
	}
	b.data = slices.Grow(b.data, max(int(limited.N), b.expected-len(b.data)))
	read, err := io.ReadFull(from, b.data[len(b.data):][:limited.N])
	b.data, b.size = b.data[:len(b.data)+read], b.size+int64(read)
	return int64(read), err
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	b.size += int64(len(data))
	if b.size <= MaxText {
		b.data = append(slices.Grow(b.data, max(b.expected-len(b.data), 0)), data...)
	} else if b.stop {
		return 0, errTooLarge
	}
	return len(data), nil
}
