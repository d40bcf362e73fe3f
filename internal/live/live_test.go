package live

import (
	"errors"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/conform"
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

// TestLiveRules plays the boundaries and the scenario of each rule.
func TestLiveRules(t *testing.T) {
	suite := conform.Suite{Profile: sdkProfile(claudeVersion(t)), ShrinkTime: time.Minute}
	passed, err := suite.Run(t.Context(), func() (conform.Subject, error) { return newSubject() })
	require.NoError(t, err)
	t.Log(passed)
}

// TestLiveSessions compares every step of generated sessions with the model.
func TestLiveSessions(t *testing.T) {
	profile := sdkProfile(claudeVersion(t))
	played, steps, sessions := 0, tally{}, tally{}
	rapid.Check(t, func(t *rapid.T) {
		scenario := spectest.Sessions(profile).Draw(t, "session")
		subject, err := newSubject()
		require.NoError(t, err)
		if err := errors.Join(spectest.Verify(scenario, profile, subject), subject.Close()); err != nil {
			t.Fatal(err)
		}
		played++
		for kind, count := range subject.tally {
			steps[kind] += count
			sessions[kind]++
		}
	})
	t.Logf("Claude Code %s: %d sessions", profile.Version, played)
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
