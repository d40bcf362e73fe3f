package host

import (
	"errors"

	"golang.org/x/sys/windows"
)

// Busy returns those of some files that another process has open for writing.
func Busy(names []string) (busy []string) {
	for _, name := range names {
		wide, err := windows.UTF16PtrFromString(Native(name))
		if err != nil {
			continue
		}
		// Opening a file without letting others write fails if one already may.
		handle, err := windows.CreateFile(wide, windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, 0, 0)
		if err == nil {
			_ = windows.CloseHandle(handle) // it was only opened
		} else if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			busy = append(busy, name)
		}
	}
	return busy
}
