package spec_test

import (
	"io/fs"
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// anyStep fills in the fields of a step with no regard for its verb.
func anyStep(verbs []spec.Verb, depth int) *rapid.Generator[spec.Step] {
	word := rapid.SampledFrom([]string{"", "a", "d/b", "d", ".", "..", "../..", "/", "\x00", "\xff", "on", "user", "checkpointing", "days", "code",
		"conversation", "-rf", "-fdx", "ok", "write", "git", "HEAD", "HEAD~1", "~", "^", "main", "2.1.199"})
	return rapid.Custom(func(t *rapid.T) spec.Step {
		step := spec.Step{
			Verb: rapid.SampledFrom(verbs).Draw(t, "verb"), By: rapid.SampledFrom([]checkpoint.Actor{0, 0, checkpoint.Hand, checkpoint.Agent, 99}).Draw(t, "by"),
			Path: word.Draw(t, "path"), To: word.Draw(t, "to"), Text: word.Draw(t, "text"), Words: rapid.SliceOfN(word, 0, 3).Draw(t, "words"),
			Number: rapid.SampledFrom([]int{0, 1, 1, 2, -1, math.MaxInt, math.MinInt}).Draw(t, "number"), Mode: fs.FileMode(rapid.Uint32().Draw(t, "mode")),
		}
		step.Filler = rapid.SampledFrom([]int{0, 0, 0, 1, -1, math.MaxInt}).Draw(t, "filler")
		if depth > 0 {
			step.Commands = rapid.SliceOfN(anyStep(verbs, depth-1), 0, 2).Draw(t, "commands")
		}
		return step
	})
}

func TestNoStepPanics(t *testing.T) {
	verbs := []spec.Verb{"", "unknown"}
	for _, match := range regexp.MustCompile(`Verb = "(.*)"`).FindAllStringSubmatch(scratch.Read(t, "scenario.go"), -1) {
		verbs = append(verbs, spec.Verb(match[1]))
	}
	require.Contains(t, verbs, spec.Wait)
	played := requireHolds(t, "", "gate on\nfile a x\ncommit\nprompt\nedit a y\nfile d/b z\npredict 1\nexpect status ok")
	oddID, err := checkpoint.State{}.Step(checkpoint.Send{ID: "2"})
	require.NoError(t, err)
	starts := []spec.Moment{{}, played[len(played)-1].After, {State: oddID, Plan: &restore.Plan{}, Refusal: &spec.Refusal{}}}
	scripts := rapid.SliceOfN(anyStep(verbs, 2), 10, 20)
	for seed := range 600 {
		steps, moment := scripts.Example(seed), starts[seed%len(starts)]
		for _, step := range steps {
			for _, each := range append([]spec.Step{step}, step.Commands...) {
				moment, _ = moment.Next(each)
				moment, _ = moment.Next(spec.Step{Verb: spec.Bash, By: step.By, Commands: []spec.Step{each}})
			}
			_, _ = step.Action(), step.Content()
		}
		report, _ := moment.Timeline().Report("1")
		_, _ = report.Summary(), spec.Scenario{Steps: steps}.String()
		_, _ = spec.Run(spec.Scenario{Steps: steps})
	}
}

func TestAStepThatLacksAPartIsAnError(t *testing.T) {
	for _, step := range []spec.Step{
		{}, {Verb: spec.Wait, Number: 1}, {Verb: spec.Wait, Number: 1, Words: []string{"weeks"}}, {Verb: spec.Set}, {Verb: spec.KeepDays, Number: 1},
		{Verb: spec.Set, Words: []string{"user", "checkpointing"}}, {Verb: spec.Gate}, {Verb: spec.Idle, Number: math.MaxInt},
	} {
		_, err := spec.Moment{}.Next(step)
		require.Error(t, err, step)
	}
}

func TestZeroValuesDoNotPanic(t *testing.T) {
	prompted, err := checkpoint.State{}.Step(checkpoint.Send{})
	require.NoError(t, err)
	for _, timeline := range []coverage.Timeline{
		{}, spec.Moment{}.Timeline(), coverage.Simulate("", nil), coverage.New(prompted, "", nil, nil),
		coverage.Simulate("", []coverage.Step{{}, {Event: &checkpoint.Commit{}}, {Event: checkpoint.Commit{Paths: []string{""}}, After: prompted}}, coverage.Copy{}),
	} {
		report, _ := timeline.Report("1")
		require.Empty(t, report.Verdicts)
	}
	require.NotEmpty(t, coverage.Report{Verdicts: []coverage.Verdict{{}}}.Summary())
	require.Empty(t, spec.Rule{}.Scenario())
	require.Empty(t, spec.Moment{}.Text(checkpoint.Content{}))
}
