package live

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
)

// desk is a user's machine. a.txt and b.txt are committed, notes.txt is untracked, and prewind is installed.
type desk struct {
	*testing.T
	home, project string
}

func newDesk(t *testing.T, settings string) desk {
	needPrewind(t)
	t.Parallel()
	home := scratch.Dir(t)
	d := desk{t, home, prepareHome(t, home, settings)}
	require.NoError(t, os.MkdirAll(filepath.Join(home, "bin"), 0o755))
	require.NoError(t, os.Symlink(*claudePath, filepath.Join(home, "bin", "claude")))
	d.sh("mkdir sub; echo a0 > a.txt; echo b0 > b.txt; echo .claude/ > .gitignore; " + commitAll + "; echo notes > notes.txt; sleep 1")
	d.sh(`cp "$(command -v prewind)" ~/bin/; PATH=~/bin:$PATH prewind install`)
	return d
}

func (d desk) sh(script string) string {
	d.Helper()
	command := exec.CommandContext(d.Context(), "sh", "-ec", script)
	command.Dir, command.Env = d.project, append(scratch.Env(d.home), environment(d.home, "")...)
	output, err := command.CombinedOutput()
	require.NoError(d, err, "%s\n%s", script, output)
	return string(output)
}

// gone stands for the text of a file that is not there.
const gone = "(gone)"

// expectFiles takes names and texts in turn, less the last newline.
func (d desk) expectFiles(pairs ...string) {
	d.Helper()
	want, got := map[string]string{}, map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		data, err := os.ReadFile(filepath.Join(d.project, pair[0]))
		want[pair[0]], got[pair[0]] = pair[1], strings.TrimSuffix(string(data), "\n")
		if errors.Is(err, fs.ErrNotExist) {
			got[pair[0]] = gone
		}
	}
	if !assert.Equal(d, want, got) {
		d.Fatal(d.sh("prewind floor list; prewind log"))
	}
}

func (d desk) open(flags ...string) terminal {
	flags = append([]string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash,Agent,EnterWorktree"}, flags...)
	return startTerminal(d.T, d.home, flags...)
}

// move is what the model does next. It may return nil to do nothing yet.
type move func() *toolCall

func use(name string, input toolInput) []move {
	return []move{func() *toolCall { return newCall(name, input) }}
}

func bash(command string) []move { return use("Bash", toolInput{Command: command}) }

func (d desk) write(name, line string) []move {
	path := filepath.Join(d.project, name)
	return append(use("Read", toolInput{Path: path}), use("Write", toolInput{Path: path, Content: new(line + "\n")})...)
}

func meanwhile(work func()) []move {
	return []move{func() *toolCall { work(); return nil }}
}

func pause(seconds time.Duration) []move {
	return meanwhile(func() { time.Sleep(seconds * time.Second) })
}

// subagent has a subagent make some moves.
func subagent(moves ...[]move) []move {
	start := func() *toolCall { return startAgent(false) }
	return slices.Concat([]move{start}, slices.Concat(moves...), []move{nil})
}

// backgroundAgent starts a subagent that makes some moves while the turn goes on, or after it.
func (term terminal) backgroundAgent(moves ...[]move) []move {
	for _, next := range slices.Concat(moves...) {
		term.agentMoves <- next
	}
	return []move{func() *toolCall { return startAgent(true) }}
}

// await waits for a file to be there.
func (d desk) await(name string) {
	d.Helper()
	there := func() bool { _, err := os.Stat(filepath.Join(d.project, name)); return err == nil }
	require.Eventually(d, there, patience, 50*time.Millisecond, name)
}

func (term terminal) enter(text string) {
	term.tmux("send-keys", "C-u")
	term.tmux("send-keys", "-l", text)
	time.Sleep(300 * time.Millisecond)
	term.tmux("send-keys", "Enter")
}

// send types a prompt, for which the model makes some moves. The channel closes when it has.
func (term terminal) send(text string, moves ...[]move) <-chan struct{} {
	done := make(chan struct{})
	for _, next := range slices.Concat(slices.Concat(moves...), meanwhile(func() { close(done) }), []move{nil}) {
		term.moves <- next
	}
	term.enter(text)
	return done
}

func (term terminal) say(text string, moves ...[]move) {
	term.Helper()
	term.awaitTurn(term.send(text, moves...))
}

func (term terminal) awaitTurn(done <-chan struct{}) {
	term.Helper()
	select {
	case <-done:
		time.Sleep(1500 * time.Millisecond)
	case <-time.After(patience):
		term.Fatalf("the turn never ended:\n%s", term.screen())
	}
}

func (term terminal) exit() {
	term.enter("/exit")
	term.awaitExit()
}

func (term terminal) awaitExit() {
	dead := func() bool { return term.tmux("display-message", "-p", "#{pane_dead}") == "1\n" }
	require.Eventually(term, dead, patience, 100*time.Millisecond)
}

// rewind opens the menu by its command, and goes on as choose does.
func (term terminal) rewind(prompt string, action restore.Action) {
	term.enter("/rewind")
	term.choose(prompt, action)
}

func (term terminal) rewindByKeys(prompt string, action restore.Action) {
	for _, key := range []string{"C-u", "Escape", "Escape"} {
		term.tmux("send-keys", key)
		time.Sleep(150 * time.Millisecond)
	}
	term.choose(prompt, action)
}

// choose picks a prompt and an action in the menu. Any question gets its first answer.
func (term terminal) choose(prompt string, action restore.Action) {
	term.Helper()
	menu := func() string { return term.screen()[max(strings.LastIndex(term.screen(), "▔"), 0):] }
	term.expect("Rewind")
	for presses := 0; !strings.Contains(menu(), "❯ "+prompt); presses++ {
		require.Less(term, presses, 20, menu())
		term.press("Up")
	}
	term.press("Enter")
	number := regexp.MustCompile(`(?m)(\d)\. ` + string(action) + `\s*$`).FindStringSubmatch(menu())
	require.NotNil(term, number, menu())
	term.press(number[1])
	time.Sleep(2 * time.Second)
	if strings.Contains(term.screen(), "Type something") { // which every question offers
		term.press("Enter")
		time.Sleep(2 * time.Second)
	}
}
