package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/scratch"
)

var kills = flag.Int("kills", 40, "how many hooks to kill at random moments")

// user has a home, and a repository with uncommitted work in it.
type user struct {
	*testing.T
	home, project string
}

func newUser(t *testing.T) user {
	u := user{T: t, home: scratch.Isolate(t)}
	u.project = u.home + "/project"
	scratch.Write(t, u.project+"/committed", "one\n")
	u.sh("git init -q; git add -A; git commit -qm one; echo mine > notes.txt; echo staged > committed; git add committed")
	return u
}

func (u user) sh(script string) string {
	return scratch.Shell(u, u.project, "export HOME="+u.home+"; "+script)
}

func (u user) payload(command string) string {
	quoted, _ := json.Marshal(command)
	return fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":%s}}`, u.project, quoted)
}

func (u user) hook(payload string, line ...string) *exec.Cmd {
	command := exec.CommandContext(u.Context(), line[0], line[1:]...)
	command.Dir, command.Env, command.Stdin = u.project, scratch.Env(u.home), strings.NewReader(payload)
	return command
}

// answer runs the hook, which has to exit 0.
func (u user) answer(payload string, flags ...string) string {
	output, err := u.hook(payload, append([]string{"prewind", "hook"}, flags...)...).Output()
	assert.NoError(u, err)
	assert.NotContains(u, string(output), "allow")
	return string(output)
}

func (u user) store() gitfloor.Store {
	return gitfloor.Store{Dir: u.home + "/.local/state/prewind/floor", Limits: gitfloor.DefaultLimits()}
}

func (u user) states() []gitfloor.State {
	states, _, err := u.store().States(u.Context(), u.project)
	require.NoError(u, err)
	return states
}

func (u user) repository() string {
	return u.sh("find .git -type f | sort | xargs git hash-object --no-filters")
}

// requireWhole checks that every object that a state names is there and sound.
func (u user) requireWhole() {
	u.sh("git --git-dir=" + u.store().GitDir() + " fsck --strict --no-dangling")
}

func TestHookAnswers(t *testing.T) {
	u := newUser(t)
	assert.Empty(t, u.answer(u.payload("cat notes.txt")))
	assert.Empty(t, u.answer(strings.Replace(u.payload("rm notes.txt"), "Bash", "Read", 1)))
	assert.Empty(t, u.states())
	assert.Empty(t, u.answer(u.payload("rm notes.txt")))
	assert.Empty(t, u.answer(strings.Replace(u.payload("Get-Content x"), "Bash", "PowerShell", 1), "--mode=block"))
	assert.Len(t, u.states(), 2)

	assert.Regexp(t, `"permissionDecision":"deny".*notes.txt.*git add -- notes.txt && git commit`, u.answer(u.payload("rm notes.txt"), "--mode", "block"))
	assert.Regexp(t, `"permissionDecision":"ask".*\.git \(it is the project's repository`, u.answer(u.payload("rm -rf .git")))

	for _, bad := range []string{"", "nonsense", "[]", "{}", `{"hook_event_name":"PreToolUse","cwd":"relative"}`, u.payload("x")[:40],
		strings.Replace(u.payload("x"), `"x"`, "7", 1), strings.Replace(u.payload("x"), `"command"`, `"other"`, 1)} {
		assert.Contains(t, u.answer(bad), `{"systemMessage":"prewind's floor is off: `, bad)
	}
	assert.Contains(t, u.answer(u.payload("ls"), "--mode", "blok"), "floor is off")
	assert.Contains(t, u.answer(u.payload("ls"), "--nonsense"), "floor is off")
}

func TestAnOversizedBystanderIsNeverAskedAbout(t *testing.T) {
	u := newUser(t)
	u.sh("dd if=/dev/null of=huge bs=1048576 seek=300 2>/dev/null")
	assert.Regexp(t, `^\{"systemMessage":"prewind could not save huge[^}]*\}\n$`, u.answer(u.payload("make")))
	assert.Empty(t, u.answer(u.payload("make")))
	for range 2 {
		assert.Contains(t, u.answer(u.payload("make; rm huge")), `"ask"`)
	}
}

func TestBlockNeverAdvisesCommittingAnIgnoredFile(t *testing.T) {
	u := newUser(t)
	u.sh("echo .env > .gitignore; echo key > .env")
	assert.Regexp(t, `git add -- notes.txt && git commit\). Copy .env somewhere`, u.answer(u.payload("rm .env notes.txt"), "--mode=block"))
	assert.NotContains(t, u.answer(u.payload("rm .env"), "--mode=block"), "commit")
}

func TestToolsThatAreNoShell(t *testing.T) {
	u := newUser(t)
	for i, call := range []string{`"mcp__fs__delete","tool_input":{"command":["x"],"file_path":7}`, `"ExitWorktree"`, `"Monitor","tool_input":{"command":"make"}`} {
		assert.Empty(t, u.answer(fmt.Sprintf(`{"cwd":%q,"hook_event_name":"PreToolUse","tool_name":%s}`, u.project, call)))
		assert.Len(t, u.states(), i+1)
	}
}

func TestInTheHomeOnlyEditedFilesAreSaved(t *testing.T) {
	u := newUser(t)
	u.project = u.home
	u.sh("echo key > .key; echo mine > .zshrc")
	send := func(event string) {
		assert.Empty(t, u.answer(fmt.Sprintf(`{"cwd":%q,"hook_event_name":%q,"tool_name":"Edit","tool_input":{"file_path":"%[1]s/.zshrc"}}`, u.home, event)))
	}
	send("UserPromptSubmit")
	assert.Empty(t, u.states())
	for _, event := range []string{"PreToolUse", "PostToolUse", "Stop"} {
		send(event)
		u.sh("echo more >> .zshrc")
	}
	assert.Equal(t, strings.Repeat("files"+u.home+"/.zshrc\n", 2), u.sh("git --git-dir="+u.store().GitDir()+" log --all --name-only --format= -- files"))
}

// TestARestoreThatIsStopped sends the signals of Ctrl-C and of kill -9 to the whole group, as soon as a file is being written.
func TestARestoreThatIsStopped(t *testing.T) {
	for _, signal := range []string{"INT", "KILL"} {
		u := newUser(t)
		saved := u.sh("echo '*.db' > .gitignore; head -c 40000000 /dev/urandom > app.db; prewind floor save >/dev/null; cksum app.db")
		present, status := u.sh("echo newer > app.db; cksum app.db"), u.sh("git status --short -uall")
		restore := u.hook("", "prewind", "floor", "restore", "latest", "--yes")
		host.Detach(restore)
		require.NoError(t, restore.Start())
		u.sh(fmt.Sprintf("until ls .prewind-*/.git/* 2>/dev/null || [ $(wc -c < app.db) -gt 6 ]; do :; done; kill -s %s -- -%d || true", signal, restore.Process.Pid))
		_ = restore.Wait() // it may have finished
		assert.Contains(t, []string{saved, present}, u.sh("cksum app.db"), signal)
		assert.Equal(t, status, u.sh("git status --short -uall"), signal)
		assert.NotContains(t, u.sh("prewind floor prune; ls -A"), ".prewind")
	}
}

func TestInstalledHooksSurviveAMissingProgram(t *testing.T) {
	u := newUser(t)
	u.sh("prewind install --scope project")
	settings := scratch.Read(t, u.project+"/.claude/settings.json")
	var parsed struct {
		Hooks map[string][]struct {
			Hooks []map[string]string `json:"hooks"`
		} `json:"hooks"`
	}
	require.NoError(t, json.Unmarshal([]byte(settings), &parsed))
	output := u.sh("exec 2>/dev/null; PATH=/nowhere; " + parsed.Hooks["PreToolUse"][0].Hooks[0]["command"])
	assert.JSONEq(t, `{"systemMessage":"prewind's floor is off: its hook did not run"}`, output)
}

func TestHooksAtOnce(t *testing.T) {
	u := newUser(t)
	before := u.repository()
	var hooks sync.WaitGroup
	for i := range 16 {
		scratch.Write(t, fmt.Sprint(u.project, "/file", i), fmt.Sprint(i))
		hooks.Go(func() { assert.Empty(t, u.answer(u.payload("make"))) })
		if i%4 == 3 {
			hooks.Go(func() { assert.NoError(t, u.hook("", "prewind", "floor", "prune").Run()) })
		}
	}
	hooks.Wait()
	assert.Len(t, u.states(), 16)
	u.requireWhole()
	assert.Equal(t, before, u.repository())
	assert.Equal(t, "15", u.sh("rm file*; prewind floor restore latest --yes >/dev/null 2>&1; cat file15"))
}

func TestKilledHooksLoseNothing(t *testing.T) {
	u, random := newUser(t), rand.New(rand.NewPCG(1, 2))
	before, start := u.repository(), time.Now()
	require.Empty(t, u.answer(u.payload("make")))
	first, span, cut := u.states()[0], 2*time.Since(start), 0
	for i := range *kills {
		for file := range 20 {
			scratch.Write(t, fmt.Sprint(u.project, "/work/", file), strings.Repeat(fmt.Sprint(i, file), 500))
		}
		command := u.hook(u.payload("make"), "prewind", "hook")
		if i%10 == 9 {
			command = u.hook("", "prewind", "floor", "prune")
		}
		require.NoError(t, command.Start())
		time.Sleep(time.Duration(random.Int64N(int64(span))) * time.Duration(i%3) / 2)
		_ = command.Process.Kill() // it may have finished
		if command.Wait() != nil {
			cut++
		}
	}
	t.Logf("%d of %d were cut short, and %d states were saved", cut, *kills, len(u.states()))
	require.Positive(t, cut)
	require.Empty(t, u.answer(u.payload("make")), "the store still takes states")
	u.sh("prewind floor prune")
	u.requireWhole()
	assert.Equal(t, before, u.repository())
	assert.Equal(t, "mine\n", u.sh("rm notes.txt; prewind floor restore "+first.ID+" notes.txt --yes >/dev/null; cat notes.txt"))
}

// A limit on the size of files fails writes as a full disk does.
func TestAFullDiskIsAskedAbout(t *testing.T) {
	u := newUser(t)
	require.Empty(t, u.answer(u.payload("make")))
	u.sh("head -c 200000 /dev/urandom > notes.txt")
	before := u.repository() + u.sh("git hash-object notes.txt")
	limited := func(command string) []string { return []string{"sh", "-c", "ulimit -f 8; exec prewind " + command} }

	output, err := u.hook(u.payload("rm notes.txt"), limited("hook")...).Output()
	require.NoError(t, err)
	assert.Regexp(t, `"ask".*notes.txt \(file too large`, string(output))
	output, err = u.hook("", limited("floor restore "+u.states()[1].ID+" --yes")...).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "nothing was changed")

	u.requireWhole()
	assert.Equal(t, before, u.repository()+u.sh("git hash-object notes.txt"))
}
