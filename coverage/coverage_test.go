package coverage_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

func ExampleSimulate() {
	var state checkpoint.State
	var steps []coverage.Step
	for _, event := range []checkpoint.Event{
		checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{checkpoint.Write{Path: "/app/notes", Content: checkpoint.Text("mine")}}},
		checkpoint.Commit{Paths: []string{"/app/notes"}},
		checkpoint.Send{Text: "tidy up"},
		checkpoint.Change{Command: "rm notes", Ops: []checkpoint.Op{checkpoint.Remove{Path: "/app/notes"}}},
	} {
		state, _ = state.Step(event)
		steps = append(steps, coverage.Step{Event: event, After: state})
	}
	report, _ := coverage.Simulate("/app", steps).Report("1")
	fmt.Println(report.Summary())
	fmt.Println(report.Verdicts[0].Cause)
	fmt.Println(report.Verdicts[0].Command)
	// Output:
	// /rewind offers no code restore at prompt 1, so it will NOT undo the changes to 1 file
	// by Bash `rm notes`, in prompt 1
	// git -C /app --literal-pathspecs restore --source=HEAD -- notes
}

func files(disk checkpoint.Disk) map[string]checkpoint.Node {
	found := map[string]checkpoint.Node{}
	for name, node := range disk.Under("/") {
		if node.Kind != checkpoint.Folder {
			found[name] = node
		}
	}
	return found
}

// asSent is the files as each prompt of the last session found them.
func asSent(played []spec.Played) []map[string]checkpoint.Node {
	bySession, last := map[string][]map[string]checkpoint.Node{}, "1"
	for _, p := range played {
		session := p.After.State.Session()
		if p.Step.Verb == spec.Fork {
			bySession[session] = slices.Clone(bySession[last])
		}
		for len(p.After.State.Prompts()) > len(bySession[session]) {
			bySession[session] = append(bySession[session], files(p.After.State.Disk()))
		}
		last = session
	}
	return bySession[last]
}

func TestVerdictsAcrossSessionsAndStores(t *testing.T) {
	const two = "file a start\nfile b mine\nprompt\nedit a one\n"
	for _, c := range []struct{ steps, path, want string }{
		{two + "clear\nprompt\nbash rm b\nresume session 1", "b", "nothing: outside Claude Code, after prompt 1"},
		{two + "bash rm b\nclear\nprompt\nresume session 1", "b", "nothing: by Bash `rm b`, in prompt 1"},
		{two + "bash rm b\nfork\nprompt", "b", "nothing: by Bash `rm b`, in prompt 1"},
		{two + "fork\nprompt\nprompt\nbash rm b\nresume session 1", "b", "nothing: outside Claude Code, after prompt 1"},
		{two + "fork\nprompt\nresume session 1\nprompt\nprompt\nbash rm b\nresume session 2", "b", "nothing: outside Claude Code, after prompt 2"},
		{two + "clear\nprompt\nbash rm a", "a", "history: by Bash `rm a`, in prompt 2"},
		{two + "wait 31 days\nclear\nsweep\nprompt\nbash rm a", "a", "nothing: by Bash `rm a`, in prompt 2"},
		{two + "rewind 1 code\nclear\n! rm a", "a", "history: by your Bash `rm a`, in prompt 2"},
		{"commit\nfile a x\ncommit\nprompt\nbash git reset --hard HEAD~1", "a", "history: by Bash `git reset --hard HEAD~1`, in prompt 1"},
		{"gate on\nfile a x\nprompt\nbash \"make\" does rm a", "a", "floor: by Bash `make`, in prompt 1"},
		{"gate on\nfile .venv/a x\nprompt\nbash rm -rf .venv", ".venv/a", "nothing: by Bash `rm -rf .venv`, in prompt 1"},
	} {
		result := spec.Check("", c.steps)[0]
		require.Nil(t, result.Error)
		report, err := result.Played[len(result.Played)-1].After.Timeline().Report("1")
		require.NoError(t, err)
		at := slices.IndexFunc(report.Verdicts, func(v coverage.Verdict) bool { return v.Path == spec.Absolute(c.path) })
		require.GreaterOrEqual(t, at, 0, c.steps)
		assert.Equal(t, c.want, fmt.Sprint(report.Verdicts[at].By, ": ", report.Verdicts[at].Cause), c.steps)
	}
}

// TestVerdictsOfSimulatedSessions checks each verdict against the disk as it
// really was: above all, that "rewind" means exactly that applying the plan
// gives the earlier content.
func TestVerdictsOfSimulatedSessions(t *testing.T) {
	sessions, reached := spectest.Sessions(spectest.Profile{Terminal: true, SmallCap: true}), map[coverage.Means]bool{}
	for seed := range 400 {
		scenario := sessions.Example(seed)
		if seed%2 == 0 {
			scenario.Steps = append(scenario.Steps, spec.Step{Verb: spec.Resume, Number: 1})
		}
		played, _ := spec.Run(scenario) // a sweep may have taken the first session
		end, sent := played[len(played)-1].After, asSent(played)
		timeline, now := end.Timeline(), files(end.State.Disk())
		for i, then := range sent {
			report, err := timeline.Report(fmt.Sprint(i + 1))
			require.NoError(t, err)
			after := files(report.Plan.Apply().Disk())
			for _, tree := range []map[string]checkpoint.Node{then, now, after} {
				for name := range tree {
					at := slices.IndexFunc(report.Verdicts, func(v coverage.Verdict) bool { return v.Path == name })
					where := fmt.Sprintf("%s at prompt %d of\n%s", name, i+1, scenario)
					require.Equal(t, !then[name].Holds(now[name]) || !then[name].Holds(after[name]), at >= 0, where)
					if at < 0 {
						continue
					}
					v := report.Verdicts[at]
					reached[v.By] = true
					require.Equal(t, then[name].Holds(after[name]), v.By == coverage.Rewind, where)
					require.True(t, v.Certain || len(report.Plan.Doubts) > 0, where)
					require.False(t, v.By == coverage.Delete && then[name].Kind != checkpoint.Absent, where)
				}
			}
		}
	}
	assert.Equal(t, map[coverage.Means]bool{coverage.Rewind: true, coverage.GitCopy: true, coverage.Delete: true, coverage.History: true, coverage.Nothing: true}, reached)
}
