package claudecode_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
)

// Straight after /cd, only the record of the move shows where a key leads.
func TestAfterAMoveKeysStartFromTheNewFolder(t *testing.T) {
	home := scratch.Isolate(t)
	scratch.Write(t, home+"/here/a", "made by Claude")
	scratch.Write(t, home+"/there/a", "another file")
	scratch.Write(t, home+"/s.jsonl", strings.ReplaceAll(`
{"type":"user","uuid":"p","cwd":"~/here","version":"2.1.358","message":{"content":"make a"}}
{"type":"file-history-snapshot","snapshot":{"messageId":"p","trackedFileBackups":{"a":{"backupFileName":null,"version":1,"realParentDir":"~/here"}}}}
{"type":"relocated","relocatedCwd":"~/there"}
`, "~", home))
	session, err := claudecode.Open(t.Context(), claudecode.Options{Session: home + "/s.jsonl", Home: claudecode.Home{Dir: home + "/.claude"}})
	require.NoError(t, err)
	plan, err := restore.NewPlan(session.State, "p")
	require.NoError(t, err)
	require.Len(t, plan.Files, 1)
	assert.Equal(t, home+"/there/a", plan.Files[0].Path)
	assert.Equal(t, restore.Skip, plan.Files[0].Effect)
}
