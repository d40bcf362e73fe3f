//go:build cgo

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// spareAddressSpace starts the program again with one C heap, if `ulimit -v` is set. Otherwise glibc
// reserves 64 MiB for each thread, and never uses it. Under a cap of 2 GB that leaves Go almost none.
func spareAddressSpace() {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur == unix.RLIM_INFINITY || os.Getenv("MALLOC_ARENA_MAX") != "" {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = unix.Exec(self, os.Args, append([]string{"MALLOC_ARENA_MAX=1"}, os.Environ()...)) // if it fails, this process goes on
	}
}
