package host

import (
	"io/fs"
	"os"
	"sync"
)

// The kinds of file in a POSIX mode, which git uses too.
const (
	kindBits    = 0o170000
	fileKind    = 0o100000
	folderKind  = 0o040000
	symlinkKind = 0o120000
)

var specialBits = [...]struct {
	posix uint32
	mode  fs.FileMode
}{{0o4000, fs.ModeSetuid}, {0o2000, fs.ModeSetgid}, {0o1000, fs.ModeSticky}}

// FileMode converts a POSIX mode.
func FileMode(posix uint32) fs.FileMode {
	mode := fs.FileMode(posix).Perm()
	switch posix & kindBits {
	case fileKind:
	case folderKind:
		mode |= fs.ModeDir
	case symlinkKind:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	for _, bit := range specialBits {
		if posix&bit.posix != 0 {
			mode |= bit.mode
		}
	}
	return mode
}

// PosixMode converts the mode of a file, a folder or a symlink, which has no permissions.
func PosixMode(mode fs.FileMode) uint32 {
	posix := fileKind | uint32(mode.Perm())
	switch {
	case mode&fs.ModeSymlink != 0:
		return symlinkKind
	case mode.IsDir():
		posix = folderKind | uint32(mode.Perm())
	}
	for _, bit := range specialBits {
		if mode&bit.mode != 0 {
			posix |= bit.posix
		}
	}
	return posix
}

// UsualMode reports whether a file or folder has a mode that a checkout could
// have given it, under some umask or one of the two common ones.
func UsualMode(mode, umask fs.FileMode) bool {
	full := fs.FileMode(0o666)
	if mode&0o100 != 0 {
		full = 0o777
	}
	if mode.IsDir() {
		mode &^= fs.ModeSetgid // which a new folder takes from the one around it
	}
	mode &= ModeBits
	return mode == full&^0o022 || mode == full&^0o002 || mode == full&^umask
}

// Me is the owner of the files that this process makes.
var Me = sync.OnceValue(func() Owner { return Owner{os.Geteuid(), os.Getegid()} })
