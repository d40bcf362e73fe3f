package main

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
)

type scriptCommands = map[string]func(*testscript.TestScript, bool, []string)

// withSessionCommands adds the commands with which a script plays a session:
//
//	session          starts one in a new home, and makes its project the current folder
//	prompt TEXT
//	write NAME FILE  has the Write tool give NAME the text of one of the script's files
//	bash COMMAND
//
// The project has src/app.js in a commit, and secret.txt in none.
func withSessionCommands(t *testing.T, commands scriptCommands) scriptCommands {
	current := func(script *testscript.TestScript) **fake.Session { return script.Value(sessionKey{}).(**fake.Session) }
	step := func(do func(*testscript.TestScript, *fake.Session, []string)) func(*testscript.TestScript, bool, []string) {
		return func(script *testscript.TestScript, _ bool, arguments []string) {
			s := *current(script)
			do(script, s, arguments)
			s.Flush()
		}
	}
	maps.Copy(commands, scriptCommands{
		"session": func(script *testscript.TestScript, _ bool, _ []string) {
			s := fake.New(t, scratch.Dir(t), "session")
			scratch.Shell(t, s.Project, "mkdir src; echo base > src/app.js; git init -q; git add -A; git commit -qm base")
			scratch.Shell(t, s.Project, "echo secret > secret.txt")
			*current(script) = s
			script.Setenv("HOME", s.Home)
			script.Check(script.Chdir(s.Project))
		},
		"prompt": step(func(_ *testscript.TestScript, s *fake.Session, arguments []string) { s.Prompt(arguments[0]) }),
		"bash":   step(func(_ *testscript.TestScript, s *fake.Session, arguments []string) { s.Bash(arguments[0]) }),
		"write": step(func(script *testscript.TestScript, s *fake.Session, arguments []string) {
			s.Write(arguments[0], script.ReadFile(filepath.Join(script.Getenv("WORK"), arguments[1])))
		}),
	})
	return commands
}

// sessionKey leads to where a script keeps its session.
type sessionKey struct{}
