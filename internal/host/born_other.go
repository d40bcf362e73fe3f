//go:build !linux && !darwin

package host

import "time"

// Born is when a file was created, if that can be trusted. Windows hands a
// deleted file's date on to the next with its name.
func Born(string) (time.Time, bool) { return time.Time{}, false }
