//go:build unix

package host

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func flush(native string) error {
	descriptor, err := unix.Open(native, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err == nil {
		err = errors.Join(unix.Fsync(descriptor), unix.Close(descriptor))
	}
	// Some file systems cannot flush a folder, and then there is nothing more to do.
	if err == nil || errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return &fs.PathError{Op: "flush", Path: native, Err: err}
}

// emptyDiskCache finishes the job on macOS, where fsync only hands data to the
// disk. Go's Sync makes the disk write out all that it holds, so once is enough.
func emptyDiskCache(native string) error {
	if runtime.GOOS != "darwin" {
		return nil
	}
	file, err := os.Open(native)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
