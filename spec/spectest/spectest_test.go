package spectest_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

func TestMain(m *testing.M) { scratch.Seeded(m, "-rapid.checks=1000") }

var profiles = map[string]spectest.Profile{
	"terminal": {Terminal: true, SmallCap: true, CountsBackups: true},
	"sdk":      {SmallCap: true, CountsBackups: true},
	"real-cap": {Terminal: true, CountsBackups: true},
}

func TestNaiveModelAgrees(t *testing.T) {
	for name, profile := range profiles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spectest.Check(t, profile, func() (spectest.Subject, error) { return newNaive(""), nil })
		})
	}
}

func TestOldVersionsKeepTheLaws(t *testing.T) {
	for _, version := range []string{"2.1.199", "2.1.250"} {
		spectest.Check(t, spectest.Profile{Version: version, SmallCap: true}, func() (spectest.Subject, error) { return spectest.Model(), nil })
	}
}

// oldRules no longer hold, so their fault is to act as the first version without them.
var oldRules = map[restore.Rule]struct{ last, next string }{
	restore.NoneBefore2:        {"1.0.128", "2.0.0"},
	restore.WritesThroughLinks: {"2.1.215", "2.1.216"},
	"tracking.approved-sed":    {"2.1.308", "2.1.309"},
}

type otherVersion struct {
	spectest.Subject
	version string
}

func (o otherVersion) Do(step spec.Step) (spectest.Seen, error) {
	if step.Verb == spec.Version {
		step.Text = o.version
	}
	return o.Subject.Do(step)
}

// TestEveryPlantedFaultIsCaught breaks each rule in turn. Generated sessions
// can tell only if they reach the rule, so this also shows that they reach all.
func TestEveryPlantedFaultIsCaught(t *testing.T) {
	const sessions = 4000
	for _, rule := range spec.Rules() {
		t.Run(string(rule.ID), func(t *testing.T) {
			t.Parallel()
			for seed := range sessions {
				profile, subject := profiles[[]string{"terminal", "sdk", "real-cap"}[seed%3]], spectest.Subject(newNaive(rule.ID))
				if versions, ok := oldRules[rule.ID]; ok {
					profile, subject = spectest.Profile{Version: versions.last}, otherVersion{spectest.Model(), versions.next}
				}
				scenario := spectest.Sessions(profile).Example(seed)
				err := spectest.Verify(scenario, profile, subject)
				if difference, caught := errors.AsType[*spectest.Difference](err); caught {
					t.Logf("caught in session %d: %s", seed+1, difference.Problem)
					if _, old := oldRules[rule.ID]; !old {
						require.NoError(t, spectest.Verify(scenario, profile, newNaive("")), "the session fails without the fault too")
					}
					requireRuns(t, difference.Scenario.String())
					return
				}
				require.NoError(t, err)
			}
			t.Fatalf("not caught in %d sessions", sessions)
		})
	}
}

// requireRuns holds a printed failure to the promise that it can be pasted into a file.
func requireRuns(t *testing.T, text string) {
	scenario, err := spec.Parse("printed", text)
	require.NoError(t, err, text)
	played, err := spec.Run(scenario)
	require.NoError(t, err, text)
	for _, p := range played {
		require.Nil(t, p.Failure, "%s in\n%s", p.Step, text)
	}
}

func TestEachLawCanFail(t *testing.T) {
	file, other := spectest.File{Text: "a\n", Mode: 0o644}, spectest.File{Text: "b\n", Mode: 0o644}
	edit, code := spec.Step{Verb: spec.Edit, Path: "a"}, spec.Step{Verb: spec.Rewind, Number: 1, Words: []string{"code"}}
	history := func(first spec.Step, was spectest.File, last spec.Step, status restore.Status) []spectest.Observation {
		return []spectest.Observation{
			{Step: first, Seen: spectest.Seen{Tree: spectest.Tree{"a": was}}},
			{Step: last, Seen: spectest.Seen{Tree: spectest.Tree{"a": other}, Status: status}},
		}
	}
	breaches := [][]spectest.Observation{
		history(edit, file, spec.Step{Verb: spec.Rewind, Number: 1, Words: []string{"conversation"}}, ""),
		history(spec.Step{Verb: spec.File, Path: "a"}, file, code, restore.OK),
		history(edit, spectest.File{Text: "a\n", HardLinked: true}, code, restore.OK),
		history(edit, spectest.File{Folder: true}, code, restore.OK),
		history(edit, file, code, restore.NoCheckpoint),
	}
	require.Len(t, breaches, len(spectest.Laws()))
	for i, law := range spectest.Laws() {
		require.Error(t, law.Check(breaches[i]), law.Sentence)
		assert.NoError(t, law.Check(history(edit, file, code, restore.OK)), law.Sentence)
	}
}

func TestPrintAndParseRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scenario := spectest.Sessions(profiles["terminal"]).Draw(t, "session")
		scenario.Steps = append(scenario.Steps, spec.Step{Verb: spec.Prompt, Text: rapid.String().Draw(t, "text")})
		parsed, err := spec.Parse(scenario.Name, scenario.String())
		require.NoError(t, err)
		require.Empty(t, cmp.Diff(scenario, parsed, cmpopts.IgnoreFields(spec.Step{}, "Line")))
	})
}

// BenchmarkSession generates a session, and checks one implementation on it
// against the model and the laws.
func BenchmarkSession(b *testing.B) {
	sessions, seed, steps := spectest.Sessions(profiles["terminal"]), 0, 0
	for b.Loop() {
		scenario := sessions.Example(seed)
		require.NoError(b, spectest.Verify(scenario, profiles["terminal"], newNaive("")))
		seed, steps = seed+1, steps+len(scenario.Steps)
	}
	b.ReportMetric(float64(steps)/float64(seed), "steps/session")
	b.ReportMetric(b.Elapsed().Seconds()*10_000/float64(seed), "s/10000-sessions")
}
