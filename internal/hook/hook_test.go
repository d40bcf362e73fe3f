package hook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/scratch"
)

func TestEditedFilesAreWatched(t *testing.T) {
	home := scratch.Isolate(t)
	project, h := home+"/project", hook.Hook{Store: gitfloor.Store{Dir: home + "/floor", Limits: gitfloor.DefaultLimits()}}
	scratch.Write(t, project+"/a", "by hand")
	send := func(event, more string) string {
		answer, err := json.Marshal(h.Handle(t.Context(), strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q%s}`, event, project, more))))
		require.NoError(t, err)
		return string(answer)
	}
	list := strings.Split(strings.SplitAfter(send("SessionStart", ""), `"watchPaths":["`)[1], `"`)[0]
	require.FileExists(t, list)
	assert.Equal(t, "{}", send("PostToolUse", `,"tool_input":{"file_path":"`+project+`/a"}`))
	assert.Contains(t, send("FileChanged", `,"file_path":"`+list+`"`), `"watchPaths":["`+project+`/a","`+list+`"]`)
	require.False(t, h.Store.Holds(project+"/a"))
	send("FileChanged", `,"file_path":"`+project+`/a"`)
	assert.True(t, h.Store.Holds(project+"/a"))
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
