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
	return statFrom(info), nil
}

// statFrom gives the modes that git takes for granted here, where only the
// read-only attribute exists.
func statFrom(info fs.FileInfo) Stat {
	return Stat{Mode: info.Mode() &^ Umask(), Size: info.Size(), Modified: info.ModTime().UnixNano(), Owner: Me(), Exists: true}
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
		entries[i] = Entry{name.Name(), statFrom(info)}
	}
	return entries, nil
}

// Umask is the permissions that new files are taken to lack.
func Umask() fs.FileMode { return 0o022 }

// Writable is true: only trying would tell.
func Writable(string) bool { return true }

// CopyAttributes does nothing: there are no extended attributes here.
func CopyAttributes(_, _ string) {}

// Rename changes only the letter case of a name.
func Rename(from, to string) error { return os.Rename(Native(from), Native(to)) }
