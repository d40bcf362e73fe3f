package host

import (
	"io/fs"
	"os"
)

func lstat(native string) (Stat, error) {
	info, err := os.Lstat(native)
	if err != nil {
		return Stat{}, err
	}
	return statFrom(native, info), nil
}

// statFrom gives the modes that git takes for granted here, where only the
// read-only attribute exists.
func statFrom(native string, info fs.FileInfo) Stat {
	mode := info.Mode() &^ Umask()
	if mode&fs.ModeIrregular != 0 { // a junction, or a file that a cloud drive manages
		mode &^= fs.ModeIrregular
		if _, err := os.Readlink(native); err == nil {
			mode = mode&^fs.ModeDir | fs.ModeSymlink
		}
	}
	return Stat{Mode: mode, Size: info.Size(), Modified: info.ModTime().UnixNano(), Owner: Me(), Exists: true}
}

// ReadFolder lists a folder with each entry's Stat.
func ReadFolder(folder string) ([]Entry, error) {
	names, err := os.ReadDir(Native(folder))
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(names))
	for i, name := range names {
		info, err := name.Info()
		if err != nil {
			return nil, err
		}
		entries[i] = Entry{name.Name(), statFrom(Native(folder+"/"+name.Name()), info)}
	}
	return entries, nil
}

// Umask is the permissions that new files are taken to lack.
func Umask() fs.FileMode { return 0o022 }

// Writable is true: only trying would tell.
func Writable(string) bool { return true }

// CopyAttributes does nothing: there are no extended attributes here.
func CopyAttributes(_, _ string) {}

// Rename gives a path another name, in one step, even if a read-only file has that.
func Rename(from, to string) error {
	if stat, _ := StatOf(to); stat.Exists && stat.Mode&0o200 == 0 {
		_ = os.Chmod(Native(to), 0o666) // or else the rename reports it
	}
	return os.Rename(Native(from), Native(to))
}
