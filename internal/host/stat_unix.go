//go:build unix

package host

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

func lstat(native string) (Stat, error) { return statAt(unix.AT_FDCWD, native) }

func statAt(folder int, name string) (Stat, error) {
	var raw unix.Stat_t
	err := unix.Fstatat(folder, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(folder, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Stat{}, err
	}
	return Stat{
		Mode:     FileMode(uint32(raw.Mode)), //nolint:unconvert // the types differ by system
		Size:     raw.Size,
		Modified: raw.Mtim.Nano(),
		Changed:  raw.Ctim.Nano(),
		Inode:    raw.Ino,
		Owner:    Owner{int(raw.Uid), int(raw.Gid)},
		Exists:   true,
	}, nil
}

// ReadFolder lists a folder with each entry's Stat, in no order. Asking by the
// open folder spares the system from looking up the whole path for each name.
func ReadFolder(folder string) ([]Entry, error) {
	descriptor, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(descriptor) //nolint:errcheck // it was only read
	names, err := readNames(descriptor)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		stat, err := statAt(descriptor, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		entries = append(entries, Entry{name, stat})
	}
	return entries, nil
}

func readNames(folder int) (names []string, err error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		switch read, err := unix.ReadDirent(folder, buffer[:]); {
		case errors.Is(err, unix.EINTR):
		case err != nil || read <= 0:
			return names, err
		default:
			_, _, names = unix.ParseDirent(buffer[:read], -1, names)
		}
	}
}

// Umask is the permissions that this process leaves out of new files. Reading it
// means setting it for a moment, and what is made just then comes out private.
var Umask = sync.OnceValue(func() fs.FileMode {
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return fs.FileMode(mask)
})

// Writable reports whether this user may change a file, or the names in a folder.
func Writable(name string) bool { return unix.Access(name, unix.W_OK) == nil }

// CopyAttributes gives a file those extended attributes of another that it will take.
func CopyAttributes(from, to string) {
	size, err := unix.Llistxattr(from, nil)
	if err != nil || size == 0 {
		return
	}
	list := make([]byte, size)
	size, _ = unix.Llistxattr(from, list)
	for name := range strings.SplitSeq(string(list[:max(size, 0)]), "\x00") {
		// These two describe the old bytes, and must not pass to new ones.
		if name == "" || name == "security.capability" || name == "com.apple.decmpfs" {
			continue
		}
		value := make([]byte, 64<<10)
		if size, err := unix.Lgetxattr(from, name, value); err == nil {
			_ = unix.Lsetxattr(to, name, value[:size], 0) // some belong to the system
		}
	}
}

// Rename gives a path another name, in one step. Unlike os.Rename, it can change the letter case of a folder's.
func Rename(from, to string) error { return unix.Rename(from, to) }
