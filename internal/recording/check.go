package recording

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
)

// Describe puts a node in words, less its times and links.
func Describe(node checkpoint.Node) string {
	switch node.Kind {
	case checkpoint.File:
		return fmt.Sprintf("%.8s %o", node.Content, node.Mode)
	case checkpoint.Symlink:
		return "symlink"
	case checkpoint.Absent:
		return "absent"
	default:
		return "folder"
	}
}

// Check compares a plan for a state with what Claude Code did to a tree. The
// state's paths start with home, and it need only have the tracked ones.
func (o Outcome) Check(t testing.TB, state checkpoint.State, plan restore.Plan, tree Tree, home string) {
	t.Helper()
	if o.Reply != nil {
		o.Reply.Check(t, plan)
	} else {
		actions, err := restore.Actions(state, plan.Prompt.ID)
		assert.NoError(t, err)
		assert.Equal(t, fmt.Sprint(o.Actions), fmt.Sprint(actions), "the menu's actions")
	}
	if o.Preview != nil {
		var previewed []string
		for _, file := range plan.Files {
			if file.Previewed {
				previewed = append(previewed, Home+strings.TrimPrefix(file.Path, home))
			}
		}
		assert.ElementsMatch(t, o.Preview.Files, previewed, "the preview")
	}

	before, after, want := state.Disk(), plan.Apply().Disk(), tree.With(o.Changes)
	names := map[string]bool{}
	for name := range o.Changes {
		known, _ := before.Lstat(home + "/" + name)
		names[name] = tree[name] == nil || tree[name].Link == "" || known.Node.Kind != checkpoint.Absent // not an unseen name of a hard link
	}
	for _, disk := range []checkpoint.Disk{before, after} {
		for path := range disk.Under("/") {
			if name, ok := strings.CutPrefix(path, home+"/"); ok && strings.Contains(name, "/") {
				names[name] = true
			}
		}
	}
	for name, seen := range names {
		got, _ := after.Lstat(home + "/" + name)
		if was, _ := before.Lstat(home + "/" + name); !seen || got.Node.Kind == checkpoint.File && !got.Node.Content.Known() && o.Changes[name] == nil && !was.Node.Content.Known() {
			continue // unreadable, and untouched
		}
		if got.Real != home+"/"+name {
			got.Node = checkpoint.Node{}
		}
		assert.Equal(t, Describe(want[name].Model()), Describe(got.Node), name)
	}
}

// Check compares a plan with Claude Code's reply.
func (r Reply) Check(t testing.TB, plan restore.Plan) {
	t.Helper()
	if plan.Rule != restore.EveryPrompt { // else the plan does not know why there is no checkpoint
		// Some versions put words of their own before an error.
		// Some end with the prompt's id, which a replay does not share.
		words := strings.TrimSuffix(plan.Reply().Error, plan.Prompt.ID)
		assert.Regexp(t, regexp.QuoteMeta(words)+`([0-9a-f-]{36})?$`, r.Error)
	}
	assert.Equal(t, r.Skipped, plan.Reply().SkippedLinks, "skipped")
	if r.Error == "" {
		assert.Equal(t, restore.OK, plan.Status)
		return
	}
	if strings.Contains(r.Error, "No files were restored") {
		assert.Equal(t, restore.NothingRestored, plan.Status)
		// Versions differ in what they put before and after this.
		core, _, _ := strings.Cut(plan.Message(), ", and")
		assert.Contains(t, r.Error, core)
		return
	}
	assert.Equal(t, restore.NoCheckpoint, plan.Status, r.Error)
}
