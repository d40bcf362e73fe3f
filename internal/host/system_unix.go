//go:build unix

package host

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/prewind/prewind/checkpoint"
)

const nonBlocking = syscall.O_NONBLOCK

// hardLinks gives a number that all names of a file share, and how many there are.
func hardLinks(_ string, info fs.FileInfo) (inode uint64, links int) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino ^ uint64(stat.Dev)<<48, int(stat.Nlink) //nolint:unconvert // the types differ by system
}

func access(native string, _ checkpoint.Node, want checkpoint.Access) checkpoint.Access {
	if syscall.Access(native, uint32(want)) != nil {
		return checkpoint.Checked
	}
	return checkpoint.Checked | want
}

// Stamp is text that changes whenever a file does, or empty if there is none.
func Stamp(name string) string {
	var stat unix.Stat_t
	// A file that changed just now could change again within the clock's tick.
	if unix.Lstat(name, &stat) != nil || time.Since(time.Unix(stat.Ctim.Unix())) < 2*time.Second {
		return ""
	}
	return fmt.Sprint(stat.Ino, stat.Size, stat.Mtim, stat.Ctim)
}

// Alive reports whether some process has this id.
func Alive(pid int) bool {
	err := syscall.Kill(pid, 0)
	return pid > 0 && (err == nil || errors.Is(err, syscall.EPERM))
}
