package host_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/host"
)

func TestHasWriter(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/db")
	require.NoError(t, err)
	has, known := host.HasWriter(file.Name())
	require.NoError(t, file.Close())
	if !known {
		t.Skip("this disk gives no leases")
	}
	assert.True(t, has)
	has, _ = host.HasWriter(file.Name())
	assert.False(t, has)
}
