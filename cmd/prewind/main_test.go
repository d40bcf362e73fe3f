package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/recording"
)

// TestMain puts this program on the PATH as prewind, and hides any real Claude Code behind a fake one.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"prewind": main, "claude": fakeClaude})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Values[sessionKey{}] = new(*fake.Session)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			return os.Mkdir(filepath.Join(env.WorkDir, ".claude"), 0o755)
		},
		Cmds: withSessionCommands(t, scriptCommands{
			// lay NAME makes a recording the home, and its project the current folder.
			"lay": func(script *testscript.TestScript, _ bool, arguments []string) {
				laid := recording.Named(t, arguments[0]).Lay(t, true)
				script.Setenv("HOME", laid.Home)
				script.Setenv("TRANSCRIPT", laid.Transcript)
				script.Check(script.Chdir(laid.Project))
			},
		}),
	})
}
