// Package host is the bridge between the model's view of files and this
// machine's: it has the system calls, and hides how they differ by system.
package host

import (
	"io/fs"
	"path"
	"path/filepath"
	"runtime"

	"github.com/prewind/prewind/internal/pathname"
)

// Native converts a path to the form that this machine's files are opened by.
func Native(name string) string {
	if runtime.GOOS == "windows" {
		return pathname.Display(name)
	}
	return name
}

// Absolute gives the model's form of a path in either form, which is taken from the current folder if it is relative.
func Absolute(name string) string {
	if path.IsAbs(name) || pathname.Windows(pathname.From("", name)) {
		return pathname.From("", name)
	}
	absolute, _ := filepath.Abs(name) // with no current folder, it is the root
	return pathname.From("", absolute)
}

// OnDisk is a folder's real path, as the disk spells it. No folder gives none.
func OnDisk(folder string) string {
	if folder == "" {
		return ""
	}
	return Spelt(Real(Absolute(folder)))
}

// Real resolves the symlinks in a path, as far as the path exists.
func Real(name string) string {
	if real, err := filepath.EvalSymlinks(Native(name)); err == nil {
		return pathname.From("", real)
	} else if name == path.Dir(name) {
		return name
	}
	return path.Join(Real(path.Dir(name)), path.Base(name))
}

// Own is like Real, but leaves a symlink that is the path's last part.
func Own(name string) string { return path.Join(Real(path.Dir(name)), path.Base(name)) }

// BehindLink reports whether any folder on the way to a path is a symlink.
func BehindLink(name string) bool {
	for folder := path.Dir(name); len(folder) > 1; folder = path.Dir(folder) {
		if stat, _ := StatOf(folder); stat.Mode&fs.ModeSymlink != 0 {
			return true
		}
	}
	return false
}
