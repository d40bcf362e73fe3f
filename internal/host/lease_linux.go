package host

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// localDisks refuse a lease only because of a writer. Network disks have other reasons too.
var localDisks = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
	unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
}

// HasWriter reports whether any process, of any user or in any container, has a file open
// for writing. The kernel refuses a read lease on such a file, but tells only its owner and root.
// This process's own output does not count.
func HasWriter(name string) (has, known bool) {
	file, info, err := Open(name)
	if err != nil {
		return false, false
	}
	defer file.Close() // which gives the lease up
	for _, output := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := output.Stat(); err == nil && os.SameFile(own, info) {
			return false, false
		}
	}
	var disk unix.Statfs_t
	err = unix.Fstatfs(int(file.Fd()), &disk)
	if err != nil || !slices.Contains(localDisks, uint32(disk.Type)) {
		return false, false
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	has = errors.Is(err, unix.EAGAIN)
	return has, has || err == nil
}
