//go:build unix

package main

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
)

// desk is `prewind browse` in a real terminal, in a project that has lost notes.txt.
type desk struct {
	t             *testing.T
	home, project string
}

const lostNotes = "remember the milk\n\x1b]2;taken\a\x1b[2J日本語\n"

// browsing notes its process id, and says afterwards whether the terminal's settings are as they were.
const browsing = `before=$(stty -g); trap : INT; sh -c 'echo $$ > ~/pid; exec prewind browse'; code=$?
[ "$before" = "$(stty -g)" ] && echo "terminal restored, code $code"; read -r line`

func newDesk(t *testing.T, variables string) desk {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("needs tmux")
	}
	s := fake.New(t, scratch.Dir(t), "session")
	scratch.Shell(t, s.Project, "echo base > app.js; git init -q; git add -A; git commit -qm base")
	s.Prompt("take notes")
	s.Write("notes.txt", lostNotes)
	s.Write("app.js", "changed\n")
	s.Prompt("tidy up")
	s.Bash("rm notes.txt")
	s.Flush()
	d := desk{t, s.Home, s.Project}
	d.tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", s.Project, "sh", "-c", variables+browsing)
	t.Cleanup(func() { d.tmux("kill-server") })
	d.sees("+ remember the milk")
	return d
}

func (d desk) tmux(arguments ...string) string {
	command := exec.Command("tmux", append([]string{"-u", "-f", "/dev/null", "-S", d.home + "/tmux"}, arguments...)...)
	command.Env = append(scratch.Env(d.home), "LC_ALL=C.UTF-8")
	output, err := command.CombinedOutput()
	require.NoError(d.t, err, "%s", output)
	return string(output)
}

// atEnd follows the last text on the screen.
const atEnd = "<end>"

// sees waits until the screen has some text, and returns the screen.
func (d desk) sees(text string) (screen string) {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
		if screen = strings.TrimRight(d.tmux("capture-pane", "-p"), "\n") + atEnd; strings.Contains(screen, text) {
			return screen
		}
	}
	require.FailNow(d.t, "the screen never had "+text, screen)
	return screen
}

func (d desk) press(keys ...string) { d.tmux(append([]string{"send-keys"}, keys...)...) }

// answer replies to the question of the command that a key starts, and goes back to the list.
func (d desk) answer(key, reply string) (screen string) {
	d.t.Helper()
	d.press(key)
	screen = d.sees("[y/N]" + atEnd)
	d.press(reply, "Enter")
	d.sees("to the list." + atEnd)
	d.press("Enter")
	d.sees("q quit")
	return screen
}

func (d desk) isRestored(code string) {
	d.t.Helper()
	d.sees("terminal restored, code " + code)
	assert.Equal(d.t, "0 1 1\n", d.tmux("display-message", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}"))
}

func TestBrowsingToRecoverUndoAndRevert(t *testing.T) {
	d := newDesk(t, "")
	d.sees(`+ \x1b]2;taken\a\x1b[2J日本語`)
	assert.NotContains(t, d.tmux("display-message", "-p", "#{pane_title}"), "taken")
	assert.Contains(t, d.tmux("capture-pane", "-p", "-e"), "\x1b[32m+ remember")

	plan := scratch.Shell(t, d.project, "HOME="+d.home+" prewind recover 2> /dev/null || true")
	require.Contains(t, plan, "notes.txt")
	assert.Contains(t, d.answer("r", "n"), strings.TrimSpace(plan))
	assert.NoFileExists(t, d.project+"/notes.txt")

	d.sees("r put it back")
	d.answer("r", "y")
	assert.Equal(t, lostNotes, scratch.Read(t, d.project+"/notes.txt"))
	d.sees("No lost work was found")
	d.answer("u", "y")
	assert.NoFileExists(t, d.project+"/notes.txt")

	d.press("BTab")
	d.sees("> 2 tidy up")
	d.press("Down", "Enter")
	d.sees("> app.js")
	d.answer("v", "y")
	assert.Equal(t, "base\n", scratch.Read(t, d.project+"/app.js"))
	d.sees("> app.js")
	d.press("q")
	d.isRestored("0")
}

func TestBrowsingWithNoColourAndOnResize(t *testing.T) {
	d := newDesk(t, "export NO_COLOR=1; ")
	assert.NotRegexp(t, `\x1b\[[0-9;]*3[0-8]m`, d.tmux("capture-pane", "-p", "-e"))
	d.tmux("resize-window", "-x", "40", "-y", "20")
	screen := d.sees("\n+ remember the milk")
	assert.Contains(t, screen, "> notes.txt")
	assert.Contains(t, screen, "q quit")
	d.press("C-c")
	d.isRestored("0")
}

func TestBrowsingGivesTheTerminalBackOnASignal(t *testing.T) {
	for signal, code := range map[syscall.Signal]string{syscall.SIGINT: "130", syscall.SIGTERM: "130", syscall.SIGHUP: "130", syscall.SIGQUIT: "1"} {
		t.Run(signal.String(), func(t *testing.T) {
			d := newDesk(t, "")
			pid, err := strconv.Atoi(strings.TrimSpace(scratch.Read(t, d.home+"/pid")))
			require.NoError(t, err)
			require.NoError(t, syscall.Kill(pid, signal))
			d.isRestored(code)
		})
	}
}

func TestInterruptingTheQuestionChangesNothing(t *testing.T) {
	d := newDesk(t, "")
	d.press("r")
	d.sees("[y/N]")
	d.press("C-c")
	d.isRestored("130")
	assert.NoFileExists(t, d.project+"/notes.txt")
}

func TestBrowsingWithNoTerminalSaysWhatToRun(t *testing.T) {
	assert.Regexp(t, "needs a terminal.*`prewind lost`.*\n1\n", scratch.Shell(t, scratch.Dir(t), "prewind browse || echo $?"))
}
