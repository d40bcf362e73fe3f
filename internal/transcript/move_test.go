package transcript

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openLines(t *testing.T, lines ...string) (*File, *Activity) {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	file, err := Open(t.Context(), path, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	activity, err := file.Activity(t.Context(), 0)
	require.NoError(t, err)
	return file, activity
}

func TestAnEntryFromBeforeAMoveEndsThere(t *testing.T) {
	snapshot := func(id string) string {
		return `{"type":"file-history-snapshot","snapshot":{"messageId":"` + id + `","trackedFileBackups":{` +
			`"a":{"backupFileName":"a@v1","version":1},"/b":{"backupFileName":"b@v1","version":1}}}}`
	}
	file, activity := openLines(t, snapshot("1"), `{"type":"relocated","relocatedCwd":"/there"}`, snapshot("2"))
	require.Equal(t, Move, file.Lines[1].Kind)
	assert.Equal(t, "/there", file.Lines[1].Record.MovedTo)
	require.Len(t, activity.Backups, 2)
	assert.Equal(t, []int{0, 1}, []int{activity.Backups[0].To, activity.Backups[1].To})
}

func TestASkillIsOneUseWhoeverAsksForIt(t *testing.T) {
	const text = `{"type":"user","timestamp":"2026-01-01T00:00:00Z","isMeta":true,"message":{"content":"text"},`
	_, activity := openLines(t,
		`{"type":"assistant","uuid":"1","message":{"content":[{"type":"tool_use","id":"c","name":"Skill","input":{}}]}}`,
		text+`"uuid":"2","sourceToolUseID":"c","commandAuthors":[{"author":"other"}]}`,
		text+`"uuid":"3","commandAuthors":[{"author":"other"}]}`,
		text+`"uuid":"4"}`)
	require.Len(t, activity.Uses, 2)
	assert.Equal(t, []string{"Skill", "Skill"}, []string{activity.Uses[0].Tool, activity.Uses[1].Tool})
	assert.False(t, activity.Uses[1].End.IsZero())
}
