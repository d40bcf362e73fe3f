package live

import (
	"errors"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

// sdkProfile is what can be driven through the SDK, in real time.
func sdkProfile(version string) spectest.Profile {
	return spectest.Profile{
		Version:  version,
		Without:  []spec.Verb{spec.Sed, spec.KeepDays, spec.Wait, spec.Sweep},
		Favoured: []spec.Verb{spec.Set, spec.Set, spec.Set, spec.Set, spec.Clear, spec.Edit, spec.Edit},

		PlainText: true, PlainNames: true,
	}
}

// tally counts the steps of each kind that were carried out.
type tally map[string]int

func (t tally) add(step spec.Step) {
	switch {
	case step.Action() == restore.Code:
		t["restores"]++
	case step.Verb == spec.Clear:
		t["/clear"]++
	case step.Verb == spec.Set:
		t["settings"]++
	case step.Verb == spec.LoseBackup || step.Verb == spec.LinkBackup:
		t["lost backups"]++
	case step.By == checkpoint.BackgroundAgent:
		t["background agents"]++
	case step.By == checkpoint.OtherSession:
		t["edits by a second session"]++
	}
}

// TestLiveSessions compares every step of the boundaries, the rules' scenarios and generated sessions with the model.
func TestLiveSessions(t *testing.T) {
	version := claudeVersion(t)
	var played []tally
	spectest.Check(t, sdkProfile(version), func() (spectest.Subject, error) {
		subject, err := newSubject()
		if err == nil {
			played = append(played, subject.tally)
		}
		return subject, err
	})
	generated := flag.Lookup("rapid.checks").Value.(flag.Getter).Get().(int)
	if testing.Short() {
		generated /= 5
	}
	steps, sessions := tally{}, tally{}
	for _, session := range played[len(played)-generated:] {
		for kind, count := range session {
			steps[kind] += count
			sessions[kind]++
		}
	}
	t.Logf("Claude Code %s, %d generated sessions:", version, generated)
	for _, kind := range slices.Sorted(maps.Keys(steps)) {
		t.Logf("%s: %d, in %d sessions", kind, steps[kind], sessions[kind])
	}
}

var scenarioFiles = flag.String("scenarios", "", "a glob of scenario files to play as well")

// TestLiveScenarios plays given scenarios, such as one that TestLiveSessions printed.
func TestLiveScenarios(t *testing.T) {
	version := claudeVersion(t)
	paths, err := filepath.Glob(*scenarioFiles)
	require.NoError(t, err)
	if len(paths) == 0 {
		t.Skip("-scenarios names no file")
	}
	for _, path := range paths {
		scenario, err := spec.Parse(path, scratch.Read(t, path))
		require.NoError(t, err)
		subject, err := newSubject()
		require.NoError(t, err)
		assert.NoError(t, errors.Join(spectest.Verify(scenario, sdkProfile(version), subject), subject.Close()), path)
	}
}
