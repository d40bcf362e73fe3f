package install

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/scratch"
)

func TestTheCommandInEachShell(t *testing.T) {
	dir := scratch.Dir(t) + "/Zoë O'Neil’s $HOME (x)"
	answers := map[string]string{"works": "hook --mode block payload", "crashes": didNotRun, "missing": didNotRun}
	for name, script := range map[string]string{"works": `read -r line; echo "$* $line"`, "crashes": "exit 2"} {
		scratch.Write(t, dir+"/"+name, "#!/bin/sh\n"+script+"\n")
		require.NoError(t, os.Chmod(dir+"/"+name, 0o755))
	}
	for _, shell := range []string{"sh", "bash", "zsh", "pwsh"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip("it is not installed")
			}
			for name, want := range answers {
				for _, portable := range []bool{true, shell == "pwsh"} {
					run := exec.CommandContext(t.Context(), shell, "-c", Command{dir + "/" + name, gitfloor.Block, portable}.String())
					run.Env, run.Stdin = scratch.Env(scratch.Dir(t)), strings.NewReader("payload\n")
					output, err := run.Output()
					require.NoError(t, err, name)
					assert.Equal(t, want+"\n", string(output), name)
				}
			}
		})
	}
}

func TestACommandIsReadBack(t *testing.T) {
	for _, program := range []string{"prewind", "C:/Program Files/prewind.exe", "/O'Neil/$x/*/a\nb"} {
		for _, portable := range []bool{false, true} {
			command := Command{program, gitfloor.Block, portable}
			read, ours := parseCommand(command.String())
			assert.True(t, ours)
			assert.Equal(t, command, read)
		}
	}
	adapted, ours := parseCommand("$HOME/bin/" + saving("prewind").String())
	assert.True(t, ours)
	assert.Empty(t, adapted.Program)
}
