//go:build unix

package host

import (
	"io"

	"golang.org/x/sys/unix"
)

// Busy returns those of some files that another process has open for writing, or
// has locked. A lock shows even if the process is another user's, or in a container.
func Busy(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	busy := openForWriting(names)
	for _, name := range names {
		if locked(name) {
			busy = append(busy, name)
		}
	}
	return busy
}

func locked(name string) bool {
	file, _, err := Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Whence: io.SeekStart}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
}
