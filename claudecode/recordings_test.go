package claudecode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
)

func open(t testing.TB, laid recording.Laid, process claudecode.Process) *claudecode.Session {
	t.Helper()
	session, err := claudecode.Open(t.Context(), claudecode.Options{Session: laid.Transcript, Home: claudecode.Home{Dir: laid.Claude}, Process: process})
	require.NoError(t, err)
	return session
}

// TestRecordings loads each recording from disk, as both kinds of process.
func TestRecordings(t *testing.T) {
	all := recording.All(t)
	scratch.Isolate(t)
	scratch.AsUser(t)
	for _, r := range all {
		t.Run(r.Title(), func(t *testing.T) {
			laid := r.Lay(t, false)
			checkRestores(t, r, laid, func(session *claudecode.Session) {
				assert.Empty(t, session.Warnings)
				assert.Empty(t, session.State.Doubts())
			})
		})
	}
}

func checkRestores(t *testing.T, r recording.Recording, laid recording.Laid, also func(*claudecode.Session)) {
	// These were recorded with no process left running.
	last := slices.DeleteFunc(slices.Clone(r.Events), func(e recording.Event) bool { return e.Do == "outside" })
	stopped := r.Scenario.Terminal || slices.Contains([]string{"restart", "backups"}, last[len(last)-1].Do)
	// Old versions leave no sign of a restart, short of the process's own file.
	unmarked := !strings.Contains(fmt.Sprint(r.Transcripts), `"cost-state"`) &&
		slices.ContainsFunc(r.Events, func(e recording.Event) bool { return e.Do == "restart" }) &&
		!slices.ContainsFunc(r.Restores, func(row recording.Restore) bool { return row.AfterResume != nil })
	for _, process := range []claudecode.Process{claudecode.Live, claudecode.Resumed} {
		if process == claudecode.Live && (stopped || unmarked || r.Name == "fork-unsaved-checkpoint") { // see TestForkWithUnsavedCheckpointIsDoubted
			continue
		}
		session := open(t, laid, process)
		also(session)
		for _, row := range r.Restores {
			if process == claudecode.Resumed && row.AfterResume != nil {
				row.Outcome = *row.AfterResume
			}
			plan, err := restore.NewPlan(session.State, row.UUID)
			if r.Name == "fork-then-branch" && row.Prompt == 2 {
				require.Error(t, err, "a fork has no abandoned prompts")
				continue
			}
			if r.Title() == "2.0.76/mid-turn-message" && row.Prompt == 3 {
				require.Error(t, err, "this version does not write down a mid-turn message")
				continue
			}
			require.NoError(t, err)
			if r.Name == "fork-missing-backup" && process == claudecode.Live && row.Prompt == 1 {
				assert.NotEmpty(t, plan.Doubts, "the process has a checkpoint that it never wrote down")
				continue
			}
			row.Check(t, session.State, plan, r.Files, laid.Home)
			if t.Failed() {
				t.Fatalf("prompt %d, %s", row.Prompt, process)
			}
		}
	}
}
