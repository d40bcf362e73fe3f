package host

import (
	"io/fs"
	"os"
	"path/filepath"
)

// RemoveScratch deletes a temporary folder, read-only parts included.
func RemoveScratch(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what this leaves
		}
		return nil
	})
	return os.RemoveAll(dir)
}
