package scratch

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// AsUser makes the whole process an ordinary user until the test ends, if it is
// root, whom permissions do not bind. No other test may run meanwhile.
func AsUser(t testing.TB) {
	const nobody = 65534
	if os.Geteuid() == 0 {
		require.NoError(t, syscall.Setresuid(nobody, nobody, 0))
		t.Cleanup(func() { require.NoError(t, syscall.Setresuid(0, 0, 0)) })
	}
}
