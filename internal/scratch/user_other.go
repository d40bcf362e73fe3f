//go:build !linux

package scratch

import (
	"os"
	"testing"
)

// AsUser skips a test that needs permissions to bind, which they do not for root.
func AsUser(t testing.TB) {
	if os.Geteuid() == 0 {
		t.Skip("this test needs an ordinary user")
	}
}
