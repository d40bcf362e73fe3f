package host

import (
	"errors"
	"os"
)

// flush passes over a folder, whose names the file system's own log keeps.
func flush(native string) error {
	if info, err := os.Stat(native); err != nil || info.IsDir() {
		return err
	}
	file, err := os.OpenFile(native, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func emptyDiskCache(string) error { return nil }
