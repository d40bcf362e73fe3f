package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
)

const checkout = "../.."

// blocks are the manual's fenced blocks of one language.
func blocks(t *testing.T, language string) (found []string) {
	pages, _ := filepath.Glob(checkout + "/docs/*.md")
	pages = slices.DeleteFunc(pages, func(page string) bool { return filepath.Base(page) == "recipes.md" }) // which have a test of their own
	for _, page := range append(pages, checkout+"/README.md") {
		for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(scratch.Read(t, page), -1) {
			found = append(found, match[1])
		}
	}
	require.NotEmpty(t, found)
	return found
}

// withHistory is a user whose session ran with the hooks on.
func withHistory(t *testing.T) user {
	u := newUser(t)
	u.sh("echo secret > .env")
	session := fake.New(t, u.home, "session")
	for _, text := range []string{"first", "second"} {
		u.answer(fmt.Sprintf(`{"hook_event_name":"UserPromptSubmit","session_id":"session","prompt_id":%q,"cwd":%q}`, session.Prompt(text), u.project))
		session.Write("app.js", text)
		session.Bash("echo " + text + " >> notes.txt")
	}
	session.Flush()
	return u
}

// agreeing answers the question that a command asks, as a reader would.
const agreeing = `prewind() { case "$*" in *restore*|undo*|recover*|revert*) command prewind "$@" --yes;; *) command prewind "$@";; esac; }; `

func TestTheManualsCommandsRun(t *testing.T) {
	for _, block := range blocks(t, "sh") {
		if !strings.HasPrefix(block, "go ") {
			t.Run(block[:20], func(t *testing.T) {
				output := withHistory(t).sh(agreeing + block)
				if strings.Contains(block, "git --git-dir") {
					assert.Contains(t, output, "\nmine\n")
				}
			})
			continue
		}
		for line := range strings.Lines(block) {
			if !strings.HasPrefix(line, "go test") { // which is running
				command := exec.CommandContext(t.Context(), "sh", "-c", line)
				command.Dir, command.Env = checkout, append(os.Environ(), "GOBIN="+t.TempDir())
				output, err := command.CombinedOutput()
				require.NoError(t, err, "%s%s", line, output)
			}
		}
	}
}

func TestTheManualsGoIsCompiled(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var source strings.Builder
	require.NoError(t, filepath.WalkDir(checkout, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			source.WriteString(squeeze(scratch.Read(t, path)))
		}
		return err
	}))
	for _, block := range blocks(t, "go") {
		assert.True(t, strings.Contains(source.String(), squeeze(block)), "no Go file has\n%s", block)
	}
}

func TestTheExamplesRun(t *testing.T) {
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "./examples/real", "./examples/simulated", "./examples/statusline", "./examples/viewer")
	build.Dir = checkout
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	u := withHistory(t)
	assert.Equal(t, fmt.Sprintf("delete %q, destroys work: false\n", u.project+"/app.js"), u.sh(bin+"/real"))
	assert.Equal(t, "write /app/main.go (restore.first-backup), destroys work: true\n", u.sh(bin+"/simulated"))

	const transcript = "$(echo ~/.claude/projects/*/session.jsonl)"
	status := `printf '{"transcript_path": "%s"}' "` + transcript + `"`
	assert.Equal(t, "rewind: 1 file\nrewind: 1 file, DESTROYS your work\n",
		u.sh("mkfifo ~/seen; { "+status+"; cat ~/seen; echo by hand > app.js; "+status+"; } | "+bin+`/statusline | { read -r line; echo "$line"; : > ~/seen; cat; }`))
	assert.Equal(t, `1. "first"
   "app.js" changed by Write
   "notes.txt" changed by Bash
   a restore would delete "app.js"
2. "second"
   "app.js" changed by Write
   "notes.txt" changed by Bash
   a restore would write "app.js"
`, u.sh("rm -r "+u.project+"/*; "+bin+"/viewer < "+transcript+" 2> /dev/null"))
}

func TestTheReferenceHasEveryCommand(t *testing.T) {
	reference := scratch.Read(t, checkout+"/docs/cli.md")
	for _, command := range new(app).root().Commands() {
		if command.Hidden {
			continue
		}
		assert.NotEmpty(t, command.Example, command.Name())
		for _, each := range append(command.Commands(), command) {
			assert.Contains(t, reference, "`"+each.CommandPath())
		}
	}
}
