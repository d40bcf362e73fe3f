package live

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/shellword"
)

var slow = flag.Bool("slow", false, "also wait for the retention sweep, which takes over ten minutes")

// terminal is Claude Code in a tmux server of its own. Its model makes the moves that
// it is given, and ends its turn at a nil one, or when it has none.
type terminal struct {
	*testing.T
	socket string
	env    []string
	// moves are for the main conversation and its subagents, and agentMoves for those in the background.
	moves, agentMoves chan move
}

// prepareHome returns the project's folder, which Claude Code trusts.
func prepareHome(t *testing.T, home, settings string) string {
	project := filepath.Join(home, "project")
	require.NoError(t, os.MkdirAll(project, 0o755))
	scratch.Write(t, filepath.Join(home, ".claude", "settings.json"), settings)
	scratch.Write(t, filepath.Join(home, ".claude.json"), fmt.Sprintf(
		`{"hasCompletedOnboarding":true,"theme":"dark","customApiKeyResponses":{"approved":["placeholder"]},"projects":{%q:{"hasTrustDialogAccepted":true}}}`, project))
	return project
}

func openTerminal(t *testing.T, home, settings string, flags ...string) terminal {
	prepareHome(t, home, settings)
	return startTerminal(t, home, flags...)
}

func startTerminal(t *testing.T, home string, flags ...string) terminal {
	model := newModel()
	t.Cleanup(model.Close)
	term := terminal{t, filepath.Join(home, "tmux-"+newUUID()[:8]), environment(home, model.URL), make(chan move, 100), make(chan move, 100)}
	go play(t.Context(), model.asked, term.moves)
	go play(t.Context(), model.askedInBackground, term.agentMoves)
	term.tmux("new-session", "-d", "-x", "160", "-y", "70", "-c", filepath.Join(home, "project"), shellword.Quote(*claudePath)+" "+strings.Join(flags, " "))
	term.tmux("set-option", "remain-on-exit", "on")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(term.screen())
		}
		term.tmux("kill-server")
		time.Sleep(2 * time.Second) // it writes to the home as it exits
	})
	term.expect("❯")
	time.Sleep(2 * time.Second)
	return term
}

func play(ctx context.Context, asked <-chan request, moves <-chan move) {
	for {
		select {
		case request := <-asked:
			request.answer <- nextCall(moves)
		case <-ctx.Done():
			return
		}
	}
}

func nextCall(moves <-chan move) *toolCall {
	for len(moves) > 0 {
		next := <-moves
		if next == nil {
			break
		} else if call := next(); call != nil {
			return call
		}
	}
	return nil
}

func (term terminal) tmux(arguments ...string) string {
	command := exec.CommandContext(context.Background(), "tmux", append([]string{"-S", term.socket}, arguments...)...)
	command.Env = term.env
	output, err := command.CombinedOutput()
	require.NoError(term, err, "%s", output)
	return string(output)
}

func (term terminal) screen() string { return term.tmux("capture-pane", "-p") }

func (term terminal) press(keys ...string) {
	for _, key := range keys {
		term.tmux("send-keys", key)
		time.Sleep(1500 * time.Millisecond)
	}
}

func (term terminal) expect(text string) {
	term.Helper()
	for start := time.Now(); !strings.Contains(term.screen(), text); time.Sleep(100 * time.Millisecond) {
		require.Less(term, time.Since(start), patience, "never saw %q:\n%s", text, term.screen())
	}
}

func TestLivePermissionMode(t *testing.T) {
	claudeVersion(t)
	const bypass = "bypass permissions on"
	term := openTerminal(t, scratch.Dir(t), `{"skipDangerousModePermissionPrompt":true}`, "--permission-mode", "bypassPermissions")
	term.press("first prompt", "Enter")
	term.expect("Done.")
	term.press("BTab", "BTab")
	require.NotContains(t, term.screen(), bypass)

	term.press("/rewind", "Enter", "Up", "Enter")
	term.expect("1. Restore conversation")
	term.press("1")
	term.expect(bypass)
}

func TestLiveSweep(t *testing.T) {
	if claudeVersion(t); !*slow {
		t.Skip("it takes over ten minutes: add -slow")
	}
	home := scratch.Dir(t)
	age := func(path string, days float64) {
		then := time.Now().Add(-time.Duration(days * 24 * float64(time.Hour)))
		require.NoError(t, os.Chtimes(path, then, then))
	}
	backups := func(folderDays, fileDays float64) string {
		folder := filepath.Join(home, ".claude", "file-history", newUUID())
		file := filepath.Join(folder, "0123456789abcdef@v1")
		scratch.Write(t, file, "saved\n")
		age(file, fileDays)
		age(folder, folderDays)
		return file
	}
	transcript := func(days float64) string {
		file := filepath.Join(home, ".claude", "projects", "-old", newUUID()+".jsonl")
		scratch.Write(t, file, "{}\n")
		age(file, days)
		return file
	}
	stay, goes := []string{backups(29.9, 90), transcript(29.9)}, []string{backups(30.1, 0), transcript(30.1)}

	openTerminal(t, home, `{"cleanupPeriodDays":30}`).press("a prompt", "Enter")
	start := time.Now()
	for _, path := range goes {
		require.Eventually(t, func() bool { _, err := os.Stat(path); return os.IsNotExist(err) }, 20*time.Minute, time.Second, path)
	}
	t.Logf("swept after %s", time.Since(start).Round(time.Second))
	time.Sleep(10 * time.Second)
	for _, path := range stay {
		assert.FileExists(t, path)
	}
}
