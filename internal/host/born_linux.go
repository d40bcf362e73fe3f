package host

import (
	"time"

	"golang.org/x/sys/unix"
)

// Born is when a file was created, if the file system records that.
func Born(name string) (time.Time, bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat)
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)), err == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec > 0
}
