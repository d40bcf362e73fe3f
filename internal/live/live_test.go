package live

import (
	"errors"
	"flag"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

// sdkProfile is what can be driven through the SDK, in real time.
func sdkProfile(version string) spectest.Profile {
	return spectest.Profile{
		Version:       version,
		Without:       []spec.Verb{spec.Sed, spec.Clear, spec.Set, spec.KeepDays, spec.Wait, spec.Sweep, spec.LoseBackup, spec.LinkBackup},
		WithoutActors: []checkpoint.Actor{checkpoint.BackgroundAgent, checkpoint.OtherSession},
	}
}

// counted tallies the restores that a subject makes.
type counted struct {
	spectest.Subject
	restores *int
}

func (c counted) Do(step spec.Step) (spectest.Seen, error) {
	seen, err := c.Subject.Do(step)
	if seen.Status != "" {
		*c.restores++
	}
	return seen, err
}

// TestLiveSessions compares every step of generated sessions with the model.
func TestLiveSessions(t *testing.T) {
	version, sessions, restores := claudeVersion(t), 0, 0
	spectest.Check(t, sdkProfile(version), func() (spectest.Subject, error) {
		sessions++
		subject, err := newSubject()
		return counted{subject, &restores}, err
	})
	t.Logf("Claude Code %s: %d sessions, %d restores", version, sessions, restores)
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
