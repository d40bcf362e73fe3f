package claudecode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/transcript"
)

// filing is a scratch home with a repository in "project", and sessions around it.
type filing struct {
	t    testing.TB
	user string
	Home
}

func newFiling(t testing.TB) filing {
	user := host.Native(realFolder(scratch.Isolate(t)))
	scratch.Shell(t, user, "mkdir -p project/sub; cd project; git init -qb main; git commit -q --allow-empty -m base")
	return filing{t, user, Home{Dir: filepath.Join(user, ".claude")}}
}

func (f filing) at(folder string) string { return filepath.Join(f.user, folder) }

func (f filing) record(folder, kind, fields string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":"u","sessionId":"s","cwd":%q,"timestamp":%q,%s}`+"\n",
		kind, f.at(folder), time.Now().Format(time.RFC3339Nano), fields)
}

func (f filing) prompt(folder string) string {
	return f.record(folder, "user", `"promptId":"hook","message":{"content":"go on"}`)
}

func (f filing) write(folder, name, text string) string {
	input := fmt.Sprintf(`{"file_path":%q,"content":%q}`, f.at(folder+"/"+name), text)
	call := `"message":{"content":[{"type":"tool_use","id":"1","name":"Write","input":` + input + `}]}`
	result := `"message":{"content":[{"type":"tool_result","tool_use_id":"1"}]}`
	return f.record(folder, "assistant", call) + f.record(folder, "user", result)
}

func (f filing) status(folder, branch string) string {
	moves := readHeadLog(pathname.From("", f.at("project")))
	report := "Current branch: " + branch + "\n\nRecent commits:\n" + moves[0].commit[:7] + " base"
	attachment := fmt.Sprintf(`"attachment":{"type":"session_context","context":{"gitStatus":%q}}`, report)
	return f.record(folder, "attachment", attachment)
}

// file writes a transcript under the slug of a folder.
func (f filing) file(folder, name string, records ...string) string {
	path := filepath.Join(f.Dir, "projects", slug(f.at(folder)), name+".jsonl")
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(strings.Join(records, "")), 0o600))
	return path
}

func (f filing) listed(folder string) (names []string) {
	for _, file := range f.projectSessions(f.at(folder)) {
		name := file.ID
		if file.Outer {
			name += " outer"
		}
		if file.FormerFolder != "" {
			name += " from " + filepath.Base(file.FormerFolder)
		}
		names = append(names, name)
	}
	return names
}

func TestSessionsOfAProject(t *testing.T) {
	f := newFiling(t)
	scratch.Shell(t, f.at("project"), "git worktree add -q ../linked; mkdir ../other ../project-sub")
	const removed = "project/.claude/worktrees/removed"
	f.file("project", "top", f.prompt("project"))
	f.file("project", "top.orphaned-1", f.prompt("project"))
	f.file("project", "agent-1", f.prompt("project"))
	f.file("project/sub", "below", f.prompt("project/sub"))
	f.file("linked", "linked", f.prompt("linked"))
	f.file(removed, "removed", f.prompt(removed))
	f.file("other", "left", f.prompt("project"), f.prompt("other"))
	f.file("project", "came", f.prompt("other"), f.prompt("project"))
	f.file("", "home", f.prompt(""))
	f.file("other", "foreign", f.prompt("other"))
	f.file("project-sub", "same-slug", f.prompt("project-sub"))

	want := []string{"top", "top", "below", "linked", "removed", "left", "came", "home outer"}
	assert.ElementsMatch(t, want, f.listed("project/sub"))
	assert.ElementsMatch(t, want, f.listed("linked"))
	assert.Len(t, f.allSessions(), 10)

	require.NoError(t, os.RemoveAll(f.at("project")))
	want = []string{"top", "top", "below", "removed", "left", "came", "home outer"}
	assert.ElementsMatch(t, want, f.listed("project"))
}

func TestASessionThatMovedIsFoundWhereItBegan(t *testing.T) {
	for _, to := range []string{"project/.claude/worktrees/side", "elsewhere"} {
		f := newFiling(t)
		relocated := fmt.Sprintf(`{"type":"relocated","relocatedCwd":%q}`, f.at(to))
		path := f.file(to, "moved", f.prompt("project"), relocated)
		assert.Equal(t, pathname.From("", f.at(to)), f.allSessions()[0].MovedTo)
		found, err := f.find(f.at("project/sub"), "")
		require.NoError(t, err)
		assert.Equal(t, path, found)
		sessions, err := f.Sessions(f.at("project"))
		require.NoError(t, err)
		require.Len(t, sessions, 1)
	}
}

func TestARenamedProject(t *testing.T) {
	const work = "some lines that no other project would have"
	for name, test := range map[string]struct {
		setUp func(f filing)
		want  []string
	}{
		"its commit": {func(f filing) {
			f.file("old", "a", f.prompt("old"), f.status("old", "main"))
			f.file("old/sub", "b", f.prompt("old/sub"))
		}, []string{"a from old", "b from old"}},
		"its files, from a subfolder": {func(f filing) {
			f.file("old/sub", "a", f.prompt("old/sub"), f.write("old/sub", "work", work))
		}, []string{"a from old"}},
		"another branch": {func(f filing) { f.file("old", "a", f.prompt("old"), f.status("old", "side")) }, nil},
		"other files":    {func(f filing) { f.file("old", "a", f.write("old", "sub/work", work+".")) }, nil},
		"a stock file":   {func(f filing) { f.file("old", "a", f.write("old", "stock", "*.o")) }, nil},
		"a copy that is still there": {func(f filing) {
			scratch.Shell(f.t, f.user, "mkdir old")
			f.file("old", "a", f.prompt("old"), f.status("old", "main"))
		}, nil},
		"a clone that was used beside it": {func(f filing) {
			f.file("project", "own", f.prompt("project"))
			time.Sleep(20 * time.Millisecond)
			f.file("old", "a", f.prompt("old"), f.status("old", "main"))
		}, []string{"own"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFiling(t)
			scratch.Shell(t, f.at("project"), "printf '"+work+"' > sub/work; printf '*.o' > stock")
			test.setUp(f)
			assert.ElementsMatch(t, test.want, f.listed("project"))
			_, err := f.find(f.at("project/sub"), "")
			assert.Equal(t, test.want != nil, err == nil, err)
		})
	}
}

func TestSubagentFiles(t *testing.T) {
	f := newFiling(t)
	session := sessionFile{ID: "s", Path: f.file("project", "s", f.prompt("project"))}
	f.file("project", "agent-other", strings.Replace(f.prompt("project"), `"s"`, `"other"`, 1))
	want := []string{
		f.file("project", "agent-beside", f.prompt("project")),
		f.file("project", "s/subagents/agent-1"),
		f.file("project", "s/subagents/workflow/agent-2"),
	}
	assert.Equal(t, want, subagentFiles(session))
}

func TestPromptsAndKeyFolder(t *testing.T) {
	f := newFiling(t)
	path := f.file("project", "s", f.prompt("project/sub"), f.prompt("project"))
	file, err := transcript.Open(t.Context(), path, nil)
	require.NoError(t, err)
	conversation, sub := newTree(file.Lines), pathname.From("", f.at("project/sub"))
	assert.Equal(t, []sentPrompt{{Prompt: conversation.prompts[0], HookID: "hook", Cwd: sub}}, conversation.sent())
	assert.Equal(t, pathname.From("", f.at("project")), conversation.keyFolder(path, nil))
	assert.Equal(t, sub, conversation.keyFolder(path, []transcript.BackupRun{{Key: "a", RealParent: sub}}))
	moved := []transcript.BackupRun{{Key: "a", RealParent: sub}, {Key: "a", MovedTo: "/side"}}
	assert.Equal(t, []string{sub + "/a", "/side/a"}, conversation.backupPaths(path, moved))
}

func BenchmarkProjectSessions(b *testing.B) {
	f := newFiling(b)
	for i := range 2000 {
		gone := fmt.Sprint("gone", i%200)
		f.file(gone, fmt.Sprint(i), f.prompt(gone), strings.Repeat(f.write(gone, "a", strings.Repeat("x", 4000)), 16))
	}
	for b.Loop() {
		require.Empty(b, f.listed("project"))
	}
}
