package live

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

// pastSession is a session that edited one file, and has ended.
type pastSession struct{ id, transcript, backups, file string }

func playPastSession(t *testing.T, home, name string) pastSession {
	id, file := newUUID(), filepath.Join(home, "project", name)
	scratch.Write(t, file, "start\n")
	term := startTerminal(t, home, "--session-id", id, "--permission-mode", "acceptEdits")
	term.moves <- func() *toolCall { return newCall("Read", toolInput{Path: file}) }
	term.moves <- func() *toolCall { return newCall("Write", toolInput{Path: file, Content: new("edited\n")}) }
	term.press("edit it", "Enter")
	term.expect("Done.")
	term.press("/exit", "Enter")
	term.expect("Pane is dead")

	transcripts, err := filepath.Glob(filepath.Join(home, ".claude", "projects", "*", id+".jsonl"))
	require.NoError(t, err)
	require.Len(t, transcripts, 1)
	return pastSession{id, transcripts[0], filepath.Join(home, ".claude", "file-history", id), file}
}

// TestLiveResumeAfterSweep has one session outlive its backups, and another's backups outlive it.
func TestLiveResumeAfterSweep(t *testing.T) {
	if claudeVersion(t); !*slow {
		t.Skip("it takes over ten minutes: add -slow")
	}
	home := scratch.Dir(t)
	prepareHome(t, home, `{}`)
	oldBackups, oldTranscript := playPastSession(t, home, "a.txt"), playPastSession(t, home, "b.txt")
	expired, then := []string{oldBackups.backups, oldTranscript.transcript}, time.Now().AddDate(0, 0, -31)
	for _, path := range expired {
		require.NoError(t, os.Chtimes(path, then, then))
	}

	start := time.Now()
	startTerminal(t, home).press("a prompt", "Enter")
	for _, path := range expired {
		require.Eventually(t, func() bool { _, err := os.Stat(path); return os.IsNotExist(err) }, 20*time.Minute, time.Second, path)
		t.Logf("%s was swept after %s", strings.TrimPrefix(path, home), time.Since(start).Round(time.Second))
		assert.Greater(t, time.Since(start), 5*time.Minute, "the sweep ran at start-up")
	}
	time.Sleep(10 * time.Second)
	assert.FileExists(t, oldBackups.transcript)
	assert.DirExists(t, oldTranscript.backups)

	term := startTerminal(t, home, "--resume", oldBackups.id)
	term.press("/rewind", "Enter", "Up", "Enter")
	term.expect("3. Restore code")
	term.press("3")
	term.expect("No files were restored")
	assert.Equal(t, "edited\n", scratch.Read(t, oldBackups.file))
}
