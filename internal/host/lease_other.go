//go:build !linux

package host

// HasWriter reports whether any process has a file open for writing, which only Linux tells.
func HasWriter(string) (has, known bool) { return false, false }
