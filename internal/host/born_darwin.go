package host

import (
	"syscall"
	"time"
)

// Born is when a file was created, if the file system records that.
func Born(name string) (time.Time, bool) {
	var stat syscall.Stat_t
	err := syscall.Lstat(name, &stat)
	return time.Unix(stat.Birthtimespec.Unix()), err == nil && stat.Birthtimespec.Sec > 0
}
