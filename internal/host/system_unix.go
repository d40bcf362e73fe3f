//go:build unix

package host

import (
	"errors"
	"io/fs"
	"os/exec"
	"syscall"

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

// Detach keeps the Ctrl-C of a terminal from reaching a program that is yet to start.
func Detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// Alive reports whether some process has this id.
func Alive(pid int) bool {
	err := syscall.Kill(pid, 0)
	return pid > 0 && (err == nil || errors.Is(err, syscall.EPERM))
}
