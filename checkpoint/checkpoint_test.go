package checkpoint_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/sibling"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

func hand(ops ...checkpoint.Op) checkpoint.Event {
	return checkpoint.Change{By: checkpoint.Hand, Ops: ops}
}

func TestUnknownContentEqualsNothing(t *testing.T) {
	var unknown checkpoint.Content
	assert.False(t, unknown.Equal(modelInternals.Unread(0)))
	assert.False(t, unknown.Equal(checkpoint.Text("")))
	file := checkpoint.Node{Kind: checkpoint.File}
	assert.False(t, file.Holds(file))
	state, err := checkpoint.State{}.Run(checkpoint.Send{}, checkpoint.Edit{Path: "/a"}, checkpoint.Commit{Paths: []string{"/a"}})
	require.NoError(t, err)
	assert.False(t, modelInternals.Edited(state, unknown) || modelInternals.Committed(state, unknown) || modelInternals.BackedUp(state)(unknown))
}

func TestImpossibleEventsAreErrors(t *testing.T) {
	send := checkpoint.Send{}
	for want, events := range map[string][]checkpoint.Event{
		"no event":                      {nil},
		"no turn is running":            {send, checkpoint.EndTurn{}, checkpoint.Edit{Path: "/a"}},
		"send a prompt first":           {checkpoint.Interject{}},
		"no process is running":         {checkpoint.Exit{}, send},
		"not a clean, absolute path":    {send, checkpoint.Edit{Path: "a"}},
		"already has a prompt":          {checkpoint.Send{ID: "x"}, checkpoint.Send{ID: "x"}},
		"has no prompt":                 {checkpoint.Branch{Prompt: "1"}},
		"no longer in the conversation": {send, send, checkpoint.Branch{Prompt: "1"}, checkpoint.Branch{Prompt: "2"}},
		"nothing to summarize":          {send, checkpoint.Summarize{Prompt: "1", UpTo: true}},
		"cannot run backwards":          {checkpoint.Wait{For: -1}},
		"must be at least 1":            {checkpoint.Configure{Settings: checkpoint.Settings{CleanupPeriodDays: -1}}},
		"there is no session":           {checkpoint.Resume{Session: "9"}},
		"swept away":                    {send, checkpoint.Wait{For: 31 * 24 * time.Hour}, checkpoint.Sweep{}, checkpoint.Resume{}},
		"does not exist":                {hand(checkpoint.Remove{Path: "/a"})},
		"too many levels":               {hand(checkpoint.Link{Target: "a", Path: "/a", Symbolic: true}, checkpoint.Touch{Path: "/a"})},
		"has no backup":                 {send, checkpoint.LoseBackup{Prompt: "1", Path: "/a"}},
	} {
		_, err := checkpoint.State{}.Run(events...)
		assert.ErrorContains(t, err, want)
	}
}

func TestClearOffersThePreviousSessionUntilExit(t *testing.T) {
	state, err := checkpoint.State{}.Run(checkpoint.Send{}, checkpoint.Edit{Path: "/a"}, checkpoint.Clear{})
	require.NoError(t, err)
	assert.Equal(t, "1", state.Cleared())

	back, err := state.Step(checkpoint.Resume{Session: state.Cleared()})
	require.NoError(t, err)
	targets, _ := back.Targets("1")
	assert.Len(t, targets, 1)
	assert.Empty(t, back.Cleared())
}

func TestRulesFor(t *testing.T) {
	for _, bad := range []string{"", "2.1", "two", "2.1.x", "2.1.-3", "2.1.3.4"} {
		_, err := checkpoint.RulesFor(bad)
		require.Error(t, err, bad)
	}
	verified, err := checkpoint.RulesFor(checkpoint.Verified)
	require.NoError(t, err)
	assert.Equal(t, checkpoint.State{}.Rules(), verified)
	assert.False(t, verified.Unverified)

	future, err := checkpoint.RulesFor("3.0.0-beta.1")
	require.NoError(t, err)
	verified.Version, verified.Unverified = future.Version, true
	assert.Equal(t, verified, future)
}

// BenchmarkStep times a prompt and an edit, with 20 tracked files, in sessions
// and trees of growing size.
func BenchmarkStep(b *testing.B) {
	for _, size := range []struct{ prompts, files int }{{200, 1000}, {2000, 1000}, {20000, 1000}, {200, 10000}, {200, 100000}} {
		b.Run(fmt.Sprintf("prompts=%d/files=%d", size.prompts, size.files), func(b *testing.B) {
			name := func(i int) string { return fmt.Sprintf("/p/%d/%d", i%100, i) }
			turn := func(i int) []checkpoint.Event {
				return []checkpoint.Event{checkpoint.Send{}, checkpoint.Edit{Path: name(i % 20), Content: checkpoint.Text(name(i))}}
			}
			var events []checkpoint.Event
			for i := range size.files {
				events = append(events, hand(checkpoint.Touch{Path: name(i)}))
			}
			for i := range size.prompts {
				events = append(events, turn(i)...)
			}
			state, err := checkpoint.State{}.Run(events...)
			require.NoError(b, err)
			for next := turn(1); b.Loop(); {
				_, err = state.Run(next...)
			}
			require.NoError(b, err)
		})
	}
}

func TestALiteralOfRulesChangesOnlyWhatItNames(t *testing.T) {
	small := checkpoint.New(checkpoint.Options{Rules: &checkpoint.Rules{Cap: 3}}).Rules()
	want := checkpoint.State{}.Rules()
	want.Cap = 3
	assert.Equal(t, want, small)

	old, err := checkpoint.RulesFor("2.1.199")
	require.NoError(t, err)
	assert.Equal(t, old, checkpoint.New(checkpoint.Options{Rules: &checkpoint.Rules{Version: "2.1.199"}}).Rules())
}

func TestEventsMarshalFlatAndInWords(t *testing.T) {
	text, err := json.Marshal([]checkpoint.Event{
		checkpoint.Send{Text: "hi"}, checkpoint.EndTurn{}, checkpoint.Wait{For: time.Minute},
		checkpoint.Change{By: checkpoint.BackgroundAgent, Ops: []checkpoint.Op{checkpoint.Write{Path: "/a", Mode: 0o755}}},
	})
	require.NoError(t, err)
	assert.JSONEq(t, `[{"type": "send", "text": "hi"}, {"type": "end_turn"}, {"type": "wait", "seconds": 60},
		{"type": "change", "by": "background_agent", "ops": [{"type": "write", "path": "/a", "content": {"known": false}, "mode": "755"}]}]`, string(text))
}

func TestARefusedEditSaysWhy(t *testing.T) {
	state, err := checkpoint.State{}.Run(checkpoint.Send{},
		checkpoint.Change{Ops: []checkpoint.Op{checkpoint.Touch{Path: "/d/a"}, checkpoint.Link{Target: "a", Path: "/d/link", Symbolic: true}}})
	require.NoError(t, err)
	for name, want := range map[string]checkpoint.Refusal{"/d/link": checkpoint.IsSymlink, "/d": checkpoint.Unreadable, "/d/a": ""} {
		after, err := state.Step(checkpoint.Edit{Path: name, Content: checkpoint.Text("x")})
		require.NoError(t, err)
		assert.Equal(t, want, after.Refused(), name)
		after, _ = after.Step(checkpoint.EndTurn{})
		assert.Empty(t, after.Refused())
	}
}
