package host

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"github.com/prewind/prewind/checkpoint"
)

// Stat is what the file system says of a path. The zero value is an absent one.
type Stat struct {
	Mode fs.FileMode
	Size int64
	// Modified and Changed are in nanoseconds since 1970. Changed also moves with
	// the mode or the name, and is zero where the system has no such time.
	Modified, Changed int64
	Inode             uint64
	Owner             Owner
	Exists            bool
}

// Owner is a user and a group, by number.
type Owner struct{ User, Group int }

// Entry is one name in a folder.
type Entry struct {
	Name string
	Stat
}

// ModeBits are the parts of a mode that chmod sets.
const ModeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Kind is the type of thing at the path.
func (s Stat) Kind() checkpoint.Kind {
	switch {
	case !s.Exists:
		return checkpoint.Absent
	case s.Mode.IsRegular():
		return checkpoint.File
	case s.Mode.IsDir():
		return checkpoint.Folder
	case s.Mode&fs.ModeSymlink != 0:
		return checkpoint.Symlink
	}
	return checkpoint.Special
}

// IsFolder reports whether the path is a folder, and not a link to one.
func (s Stat) IsFolder() bool { return s.Mode.IsDir() }

// Settled reports whether any further change to the file would show in its Stat.
// One that changed just now could change again within the same tick of the clock.
func (s Stat) Settled() bool {
	return s.Changed != 0 && time.Since(time.Unix(0, max(s.Changed, s.Modified))) > 2*time.Second
}

// StatOf looks at a path without following a link there. A path that is known
// to be absent is no error. One that cannot be looked at is.
func StatOf(name string) (Stat, error) {
	stat, err := lstat(Native(name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) {
		return Stat{}, nil
	}
	return stat, err
}

// Exists reports whether something is known to be at a path.
func Exists(name string) bool {
	stat, _ := StatOf(name)
	return stat.Exists
}

// IsFolder reports whether a path is known to be a folder, and not a link to one.
func IsFolder(name string) bool {
	stat, _ := StatOf(name)
	return stat.IsFolder()
}

// Reason is an error in words, without the path that the system puts before them.
func Reason(err error) string {
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return number.Error()
	}
	return err.Error()
}
