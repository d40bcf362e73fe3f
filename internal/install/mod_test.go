package install

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

func TestTheModIsUpgradedAndRemoved(t *testing.T) {
	dir := scratch.Dir(t)
	for i, program := range []string{"/old", "/new", "/new"} {
		changed, err := openMod(modIn(dir)).lay(User, program)
		require.NoError(t, err)
		assert.Equal(t, i < 2, changed)
	}
	assert.Contains(t, scratch.Read(t, modIn(dir)+"/hooks/mod.ts"), `"/new"`)
	scratch.Write(t, modIn(dir)+"/.claude-plugin/types/api/index.d.ts", "generated")
	_, err := openMod(modIn(dir)).remove()
	require.NoError(t, err)
	assert.Empty(t, scratch.Shell(t, dir, "ls -A"))
}

func TestTheUsersFilesInTheModStay(t *testing.T) {
	dir := scratch.Dir(t)
	_, err := openMod(modIn(dir)).lay(User, "prewind")
	require.NoError(t, err)
	scratch.Shell(t, modIn(dir), "echo edited >> hooks/mod.ts; echo added > notes; mkdir ../../types; echo kept > ../../types/a;"+
		"ln -s ../../../types .claude-plugin/types")
	_, err = openMod(modIn(dir)).lay(User, "other")
	require.ErrorContains(t, err, "mod.ts has changed")
	_, err = openMod(modIn(dir)).remove()
	require.NoError(t, err)
	assert.Equal(t, "./skills/prewind/hooks/mod.ts\n./skills/prewind/notes\n./types/a\n", scratch.Shell(t, dir, "find . -type f | sort"))
}

func TestALinkInTheModsPlaceIsNotFollowed(t *testing.T) {
	dir := scratch.Dir(t)
	_, err := openMod(modIn(dir+"/other")).lay(User, "prewind")
	require.NoError(t, err)
	scratch.Shell(t, dir, "mkdir skills; ln -s ../other/skills/prewind skills/prewind")
	_, err = openMod(modIn(dir)).lay(User, "other")
	require.ErrorContains(t, err, "was not made by")
	removed, err := openMod(modIn(dir)).remove()
	require.NoError(t, err)
	assert.False(t, removed)
}
