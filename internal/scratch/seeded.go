package scratch

import (
	"flag"
	"os"
	"testing"
)

// Seeded runs a package's tests, with the same cases for each property every time. flags are more
// defaults, such as "-rapid.checks=300". To search further: go test -rapid.seed=0 -rapid.checks=100000
func Seeded(m *testing.M, flags ...string) {
	// A flag that cannot be set ends the process. The command line is parsed later, and wins.
	_ = flag.CommandLine.Parse(append([]string{"-rapid.seed=1", "-rapid.nofailfile"}, flags...))
	flag.Parse()
	os.Exit(m.Run())
}
