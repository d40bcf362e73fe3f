package hook_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/internal/transcript"
)

var floorInternals = gitfloor.Internal(sibling.Key{})

// session sends payloads as Claude Code would, from a repository with one commit.
type session struct {
	*testing.T
	hook.Hook
	cwd, filed string
}

func newSession(t *testing.T) *session {
	home := scratch.Isolate(t)
	s := &session{T: t, cwd: home + "/project"}
	s.Hook = hook.Hook{Store: gitfloor.Store{Dir: home + "/floor", Limits: gitfloor.DefaultLimits()}, Home: home, Project: s.cwd}
	scratch.Write(t, s.cwd+"/a", "committed")
	s.sh("git init -q; printf '.claude\nnode_modules\n' > .gitignore; git add -A; git commit -qm one")
	return s
}

func (s *session) sh(script string) string { return scratch.Shell(s, s.cwd, script) }

func (s *session) send(event, more string) hook.Answer {
	path := s.Home + "/.claude/projects/" + transcript.Slug(cmp.Or(s.filed, s.Project)) + "/s.jsonl"
	payload := fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q,"transcript_path":%q%s}`, event, s.cwd, path, more)
	answer := s.Handle(s.Context(), strings.NewReader(payload))
	require.Empty(s, answer.Message)
	return answer
}

func (s *session) edit(file string) {
	require.Zero(s, s.send("PostToolUse", fmt.Sprintf(`,"tool_input":{"file_path":%q}`, file)))
}

func (s *session) changed(path string) hook.Answer {
	return s.send("FileChanged", fmt.Sprintf(`,"file_path":%q`, path))
}

// link is the one link in the one folder that a session starts by watching.
func (s *session) link(start hook.Answer) string {
	require.Len(s, start.Specific.Watch, 1)
	links, _ := filepath.Glob(start.Specific.Watch[0] + "/*")
	require.Len(s, links, 1)
	return links[0]
}

func (s *session) states() []gitfloor.State {
	states, _, err := s.Store.States(s.Context(), "")
	require.NoError(s, err)
	return states
}

func TestEditedFilesAreWatchedWithoutANewList(t *testing.T) {
	s := newSession(t)
	start := s.send("SessionStart", "")
	s.edit(s.cwd + "/a")
	s.sh("echo by hand > a")
	require.False(t, floorInternals.Holds(s.Store, s.cwd+"/a"))
	assert.Zero(t, s.changed(s.link(start)))
	assert.True(t, floorInternals.Holds(s.Store, s.cwd+"/a"))
	assert.Equal(t, start.Specific.Watch, s.send("CwdChanged", "").Specific.Watch)
}

func TestADeletedFileGetsANewListOnlyIfNoOtherHookWatches(t *testing.T) {
	s := newSession(t)
	start := s.send("SessionStart", "")
	s.edit(s.cwd + "/a")
	s.sh("rm a")
	settings := `{"hooks":{"FileChanged":[{"hooks":[{"command":%q}]}]}}`
	scratch.Write(t, s.Home+"/.claude/settings.json", fmt.Sprintf(settings, "prewind hook"))
	assert.Subset(t, s.changed(s.link(start)).Specific.Watch, []string{s.cwd + "/a", start.Specific.Watch[0]})
	for _, file := range []string{"project/.claude/settings.local.json", ".claude/plugins/cache/m/p/1/hooks/hooks.json"} {
		scratch.Write(t, s.Home+"/"+file, fmt.Sprintf(settings, "direnv reload"))
		assert.Zero(t, s.changed(s.link(start)), file)
		require.NoError(t, os.Remove(s.Home+"/"+file))
	}
}

func TestWithoutLinksTheFilesAreListed(t *testing.T) {
	s := newSession(t)
	links := s.send("SessionStart", "").Specific.Watch[0]
	s.sh("rmdir " + links + "; touch " + links)
	list := s.send("SessionStart", "").Specific.Watch[0]
	s.edit(s.cwd + "/a")
	assert.Subset(t, s.changed(list).Specific.Watch, []string{s.cwd + "/a", list})
}

func TestASessionStartsBySavingWhatChangedMeanwhile(t *testing.T) {
	s := newSession(t)
	files := []string{s.cwd + "/a", s.cwd + "/node_modules/patched.js", s.Home + "/.zshrc"}
	for _, file := range files {
		s.edit(file)
		scratch.Write(t, file, "by hand in "+file)
	}
	assert.Zero(t, hook.LastRun(s.Store, hook.Hooks, s.cwd))
	s.send("SessionStart", "")
	for _, file := range files {
		assert.True(t, floorInternals.Holds(s.Store, file), file)
	}
	assert.NotZero(t, hook.LastRun(s.Store, hook.Hooks, s.cwd))
	s.send("SessionStart", "")
	assert.Len(t, s.states(), 4, "single files are saved once")
}

func TestEveryEndOfATurnAndEveryToolSaves(t *testing.T) {
	s := newSession(t)
	for i, call := range [][2]string{
		{"Stop"}, {"StopFailure"}, {"Interrupt", `,"source":"user"`},
		{"PreToolUse", `,"tool_name":"Skill"`},
		{"PreSkillShellCommand", `,"tool_name":"Bash","tool_input":{"command":"rm a"}`},
	} {
		scratch.Write(t, s.cwd+"/a", fmt.Sprint(i))
		assert.Zero(t, s.send(call[0], call[1]))
		assert.True(t, floorInternals.Holds(s.Store, s.cwd+"/a"), call)
		assert.Equal(t, i < 3, s.states()[0].Occasion == gitfloor.AtTurnEnd, call)
	}
}

func TestARemovedWorktreeIsSavedWithItsCommits(t *testing.T) {
	s := newSession(t)
	s.sh("git worktree add -qb worktree-w .claude/worktrees/w")
	s.cwd += "/.claude/worktrees/w"
	s.sh("git commit -q --allow-empty -m two; echo work > n")
	assert.Zero(t, s.send("PreToolUse", `,"tool_name":"ExitWorktree","tool_input":{"action":"remove"}`))
	assert.True(t, floorInternals.Holds(s.Store, s.cwd+"/n"))
	assert.Contains(t, s.sh("git --git-dir="+s.Store.GitDir()+" log --all --name-only"), "packs/")
}

func TestASessionIsFollowedToItsNewFolder(t *testing.T) {
	s := newSession(t)
	s.Project, s.filed, s.cwd = s.Home, s.Home+"/plain", s.Home+"/plain/sub"
	scratch.Write(t, s.cwd+"/b", "work")
	s.send("UserPromptSubmit", "")
	require.Len(t, s.states(), 1)
	assert.Equal(t, s.filed, s.states()[0].Project)
}

// FuzzHandle varies the command and the rest of the payload, but not the folder.
// Nothing that it names is run, and a store with no room saves nothing.
func FuzzHandle(f *testing.F) {
	f.Add("PreToolUse", `"tool_name":"Bash"`, "cd a; rm -rf b/* && git stash drop; tar xf a/c; patch < a/c")
	f.Add("Stop", `"prompt_id":7`, "")
	f.Add("FileChanged", `"file_path":"a"`, "")
	home := scratch.Isolate(f)
	scratch.Write(f, home+"/1/2/project/a/c", "--- a\n")
	f.Fuzz(func(t *testing.T, event, more, command string) {
		if all := more + command; strings.Contains(all, "cwd") || strings.Contains(all, "..") || strings.ContainsAny(all, `\$`) ||
			strings.Contains(strings.NewReplacer("a/", "", "b/", "").Replace(all), "/") {
			t.Skip("it could lead out of the scratch folder")
		}
		quoted, _ := json.Marshal(command, jsontext.AllowInvalidUTF8(true))
		h := hook.Hook{Store: gitfloor.Store{Dir: home + "/floor"}, Mode: gitfloor.Block, Home: home}
		answer := h.Handle(t.Context(), strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q,%s,"tool_input":{"command":%s}}`, event, home+"/1/2/project", more, quoted)))
		require.True(t, answer.Specific == nil || answer.Specific.Decision != "allow")
	})
}
