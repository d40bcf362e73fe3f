package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

// runConform runs the command in an empty folder, and returns all that it printed and its exit code.
func runConform(t *testing.T, arguments ...string) (string, int) {
	command := exec.CommandContext(t.Context(), "prewind", append([]string{"conform"}, arguments...)...)
	command.Dir = scratch.Dir(t)
	output, err := command.CombinedOutput()
	require.NotNil(t, command.ProcessState, err)
	return string(output), command.ProcessState.ExitCode()
}

func TestConformTestsThePythonExample(t *testing.T) {
	if err := exec.CommandContext(t.Context(), "python3", "--version").Run(); err != nil {
		t.Skip("this needs python3")
	}
	source := scratch.Read(t, checkout+"/examples/pystore/store.py")
	for name, c := range map[string]struct {
		old, bug, flag string
		code           int
		says           []string
	}{
		"as it is":            {says: []string{"Passed ", " 10 generated sessions", "--seed 7."}},
		"a larger cap":        {old: "KEEP = 100", bug: "KEEP = 101", code: 1, says: []string{"rule cap.newest-100:", "idle 101 prompts\nrewind 1 code\n", "expected: no_checkpoint"}},
		"which at least is":   {old: "KEEP = 100", bug: "KEEP = 101", flag: "--at-least", says: []string{"Passed "}},
		"but not whole":       {flag: "--laws=whole-tree", code: 1, says: []string{"law whole-tree"}},
		"a crash on bad text": {old: "shutil.copy(copy, path)", bug: "shutil.copy(copy, path); open(path, encoding='utf-8').read()", code: 1, says: []string{`caf\xe`, "exit status 1", "UnicodeDecodeError"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := scratch.Dir(t) + "/store.py"
			scratch.Write(t, program, strings.Replace(source, c.old, c.bug, 1))
			output, code := runConform(t, append(strings.Fields("--sessions 10 --seed 7 "+c.flag), "--", "python3", program)...)
			assert.Equal(t, c.code, code, output)
			assert.Equal(t, c.code, strings.Count(output, "# From"), "a failure prints once")
			for _, text := range c.says {
				assert.Contains(t, output, text)
			}
		})
	}
}

func TestConformSaysWhatIsWrongWithAProgram(t *testing.T) {
	for script, says := range map[string]string{
		`echo no module >&2; exit 3`:                                            `(exit status 3) with no reply to "start" no module`,
		`echo starting up; cat >/dev/null`:                                      `it wrote "starting up", which is no reply`,
		`exec sleep 60`:                                                         `no reply to "start" in 2s`,
		`yes | tr -d '\n'`:                                                      `longer than`,
		`while read -r _; do echo '{}'; done`:                                   `has no "found"`,
		`while read -r _; do printf '{"found":false}\r\n'; done`:                "expected: ok",
		`read -r _; echo '{}'; read -r _; printf %s\\n '{"error":"\u001b[2J"}'`: "[2J",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			output, code := runConform(t, "--timeout=2s", "sh", "-c", script)
			assert.Equal(t, exitError, code)
			assert.Contains(t, output, says)
			assert.NotContains(t, output, "\x1b")
		})
	}
}

func TestConformRefusesBadArguments(t *testing.T) {
	for arguments, says := range map[string]string{
		"":                       "usage: prewind conform",
		"-- ./missing":           "no such file",
		"--laws gravity -- true": `there is no law "gravity"`,
		"--sessions -1 -- true":  "--sessions cannot",
	} {
		output, code := runConform(t, strings.Fields(arguments)...)
		assert.Equal(t, exitError, code)
		assert.Contains(t, output, says)
	}
}

// These register flags or work as the program starts, which is before every shell command of a session.
func TestTheProgramLinksNoTestLibrary(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	packages := strings.Fields(string(output))
	require.Contains(t, packages, "github.com/prewind/prewind/internal/conform")
	assert.NotContains(t, packages, "testing")
	assert.NotContains(t, packages, "pgregory.net/rapid")
}
