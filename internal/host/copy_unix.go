//go:build unix

package host

import (
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"
)

// CopyFile writes out a regular file's bytes. It follows no symlink at the path, and does not hang on
// a FIFO. It makes half the system calls of an os.File, which counts when thousands of small files are read.
func CopyFile(to io.Writer, name string) error {
	opened, err := unix.Open(name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		opened, err = unix.Open(name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return &fs.PathError{Op: "open", Path: name, Err: err}
	}
	defer unix.Close(opened) //nolint:errcheck // it was only read
	var stat unix.Stat_t
	if err := unix.Fstat(opened, &stat); err != nil {
		return err
	} else if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return errNotRegular
	}
	_, err = io.CopyN(to, descriptor(opened), stat.Size)
	return err
}

type descriptor int

func (d descriptor) Read(into []byte) (int, error) {
	read, err := unix.Read(int(d), into)
	switch {
	case errors.Is(err, unix.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case read == 0 && len(into) > 0:
		return 0, io.EOF
	}
	return read, nil
}
