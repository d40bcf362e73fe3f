package conform

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/spec"
)

func TestTheBoundariesExpectationsHold(t *testing.T) {
	scenarios, err := boundaries()
	require.NoError(t, err)
	assert.Equal(t, "cap-at-100", scenarios[0].Name)
	for _, scenario := range scenarios {
		scenario.Steps = slices.Insert(scenario.Steps, 0, spec.Step{Verb: spec.SDK})
		played, err := spec.Run(scenario)
		require.NoError(t, err)
		for _, p := range played {
			assert.Nil(t, p.Failure, "%s: %s", scenario.Name, p.Step)
		}
	}
}

func TestEachPredictionBecomesARestore(t *testing.T) {
	scenario, err := spec.Parse("", "prompt\npredict 1\nexpect status ok\nprompt\npredict 2\nend")
	require.NoError(t, err)
	var sessions []string
	for _, steps := range forReal(scenario) {
		sessions = append(sessions, spec.Scenario{Steps: steps}.String())
	}
	assert.Equal(t, []string{"prompt\nrewind 1 code\n", "prompt\nprompt\nrewind 2 code\n", "prompt\nprompt\nend\n"}, sessions)
}

// A rule whose steps every subject knows must be played through the SDK or through the menu.
func TestNoRuleIsLeftOutOfEveryProfile(t *testing.T) {
	scenarios, err := catalogue()
	require.NoError(t, err)
	for _, scenario := range scenarios {
		var verbs []spec.Verb
		mapSteps(scenario.Steps, func(step spec.Step) spec.Step {
			verbs = append(verbs, step.Verb)
			return step
		})
		for _, steps := range forReal(scenario) {
			_, sdk := Profile{With: verbs, SmallCap: true}.adapt("", steps)
			_, terminal := Profile{With: verbs, SmallCap: true, Terminal: true}.adapt("", steps)
			assert.True(t, sdk || terminal, "%s:\n%s", scenario.Name, spec.Scenario{Steps: steps})
		}
	}
}

// recorder is the model, which writes down the steps that it is given.
type recorder struct {
	model
	lines *strings.Builder
}

func (r *recorder) Do(step spec.Step) (Seen, error) {
	r.lines.WriteString(step.String() + "\n")
	return r.model.Do(step)
}

func TestAProfileLeavesOutWhatItSays(t *testing.T) {
	played := func(change func(*Profile)) string {
		suite := Suite{Profile: Basic(), Generated: 60, Seed: 1}
		change(&suite.Profile)
		var lines strings.Builder
		_, err := suite.Run(t.Context(), func() (Subject, error) { return &recorder{lines: &lines}, nil })
		require.NoError(t, err)
		return lines.String()
	}
	everything := played(func(*Profile) {})
	for _, c := range []struct {
		change func(*Profile)
		signs  []string
	}{
		{func(p *Profile) { p.PlainText = true }, []string{`\r\n`, `\xe9`, `\x00`, "no-newline", "echo -n", " dots", ` ""`}},
		{func(p *Profile) { p.PlainNames = true }, []string{"two words", "данные", ".env", "ReadMe", `"-rf"`}},
		{func(p *Profile) { p.IgnoresModes = true }, []string{"chmod"}},
		{func(p *Profile) { p.ProjectOnly = true }, []string{"../"}},
		{func(p *Profile) { p.Without = append(p.Without, spec.Idle) }, []string{"idle"}},
	} {
		less := played(c.change)
		for _, sign := range c.signs {
			assert.True(t, strings.Contains(everything, sign), "%s is never played", sign)
			assert.False(t, strings.Contains(less, sign), "%s is still played", sign)
		}
	}
	assert.False(t, strings.Contains(played(func(p *Profile) { p.IgnoresCase = true }), "A.txt"))
}

func TestAwkwardStepsPrintParseAndRunInAShell(t *testing.T) {
	profile, err := Basic().onThisDisk()
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		text := Generate(profile, random.IntN).String()
		parsed, err := spec.Parse("", text)
		require.NoError(t, err, text)
		require.Equal(t, text, parsed.String())
	}
	w, err := NewWorkspace()
	require.NoError(t, err)
	defer func() { require.NoError(t, w.Close()) }()
	for i, contents := range awkwardContents() {
		name := awkwardNames()[i%len(awkwardNames())]
		for _, content := range []string{contents.one, contents.other} {
			parsed, err := spec.Parse("", withContent(spec.File, name, content).String())
			require.NoError(t, err)
			require.NoError(t, w.Run(parsed.Steps[0]))
			tree, err := w.Tree()
			require.NoError(t, err)
			assert.Equal(t, content, tree[name].Text, contents.name)
		}
	}
}
