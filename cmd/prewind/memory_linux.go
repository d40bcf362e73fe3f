package main

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// spareAddressSpace makes do with little, if `ulimit -v` is set: of a cap of 2 GB, Go's runtime reserves over half.
func spareAddressSpace() {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur == unix.RLIM_INFINITY {
		return
	}
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), 2)) // each core may hold a large file several times
	// Unless it is told so at the start, glibc reserves 64 MiB for each thread, and never uses it.
	if self, err := os.Executable(); err == nil && os.Getenv("MALLOC_ARENA_MAX") == "" {
		_ = unix.Exec(self, os.Args, append([]string{"MALLOC_ARENA_MAX=1"}, os.Environ()...)) // if it fails, this process goes on
	}
}
