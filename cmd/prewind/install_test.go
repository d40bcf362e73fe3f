package main

import (
	"cmp"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/scratch"
)

// fakeClaude answers `claude --version`.
func fakeClaude() {
	fmt.Println(cmp.Or(os.Getenv("FAKE_CLAUDE"), checkpoint.Verified), "(Claude Code)")
}

func TestFloorListNamesPrompts(t *testing.T) {
	u := withHistory(t)
	assert.Regexp(t, `2 second +at a prompt +app.js, notes.txt, .env, and 1 more\n.* 1 first +at a prompt`, u.sh("prewind floor list"))
	assert.NotContains(t, u.sh("prewind floor list app.js"), "first")
	assert.Contains(t, u.sh("prewind floor list --json"), `"prompt_text": "second"`)
	assert.NotContains(t, u.sh("rm -r $HOME/.claude/projects; prewind floor list"), "second")
}

func TestStatusWritesNothing(t *testing.T) {
	u := withHistory(t)
	u.sh("prewind install")
	scratch.Write(t, u.project+"/new", "unsaved")
	const listing = `find "$HOME" -newer "$HOME/mark"`
	u.sh(`touch "$HOME/mark"; sleep 0.1`)
	before := u.sh(listing)
	assert.Regexp(t, `Claude Code's backups +1 session's, which expire at 2`, u.sh("prewind status"))
	assert.Equal(t, before, u.sh(listing))
}
