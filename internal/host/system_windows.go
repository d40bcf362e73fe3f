package host

import (
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"github.com/prewind/prewind/checkpoint"
)

const nonBlocking = 0

// hardLinks gives a number that all names of a file share, and how many there are.
func hardLinks(native string, _ fs.FileInfo) (inode uint64, links int) {
	file, err := os.Open(native)
	if err != nil {
		return 0, 1
	}
	defer file.Close()
	var info syscall.ByHandleFileInformation
	if syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info) != nil {
		return 0, 1
	}
	return uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), int(info.NumberOfLinks)
}

// access knows only the read-only attribute, which does not bind folders.
func access(_ string, node checkpoint.Node, want checkpoint.Access) checkpoint.Access {
	if node.Kind == checkpoint.File && node.Mode&0o200 == 0 && want == checkpoint.CanWrite {
		return checkpoint.Checked
	}
	return checkpoint.Checked | want
}

// Detach keeps the Ctrl-C of a terminal from reaching a program that is yet to start.
func Detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Alive reports whether some process has this id.
func Alive(pid int) bool {
	process, err := os.FindProcess(pid)
	return err == nil && process.Release() == nil
}
