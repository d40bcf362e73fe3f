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
	// 1 file changed. What brings it back: git
	// by Bash `rm notes`, in prompt 1
	// git -C /app --literal-pathspecs restore --source=HEAD -- notes
}

func files(disk checkpoint.Disk) map[string]checkpoint.Node {
	found := map[string]checkpoint.Node{}
	for name, node := range disk.All() {
		if node.Kind != checkpoint.Folder {
			found[name] = node
		}
	}
	return found
}

// TestVerdictsOfSimulatedSessions checks each verdict against the disk as it
// really was: above all, that "rewind" means exactly that applying the plan
// gives the earlier content.
func TestVerdictsOfSimulatedSessions(t *testing.T) {
	sessions, reached := spectest.Sessions(spectest.Profile{Terminal: true, SmallCap: true, Without: []spec.Verb{spec.Clear}}), map[coverage.Means]bool{}
	for seed := range 400 {
		scenario := sessions.Example(seed)
		played, err := spec.Run(scenario)
		require.NoError(t, err)
		var sent []map[string]checkpoint.Node
		for _, p := range played {
			if len(p.After.State.Prompts()) > len(sent) {
				sent = append(sent, files(p.After.State.Disk()))
			}
		}
		end := played[len(played)-1].After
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
