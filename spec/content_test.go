package spec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/spec"
)

func TestContentsThatAreNotOneLine(t *testing.T) {
	for line, want := range map[string]string{
		"file a x no-newline":      "x",
		"file a no-newline":        "no-newline\n",
		"file a x after 5000 dots": strings.Repeat(".", 5000) + "x\n",
		"hand echo -n x > a":       "x",
		`hand echo "-n" > a`:       "-n\n",
		`file a "\xff\x00\r\n"`:    "\xff\x00\r\n",
	} {
		scenario, err := spec.Parse("test", line)
		require.NoError(t, err)
		assert.Equal(t, line+"\n", scenario.String())
		played, err := spec.Run(scenario)
		require.NoError(t, err)
		place, err := played[0].After.State.Disk().Stat(spec.Absolute("a"))
		require.NoError(t, err)
		assert.Equal(t, want, played[0].After.Text(place.Node.Content), line)
	}
	_, err := spec.Parse("test", "file a x after 100001 dots")
	require.ErrorContains(t, err, "from 1 to 100000")
}
