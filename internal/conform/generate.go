package conform

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// Generate makes a scenario, with no expectations, in which every step can
// happen. It uses a few paths, so that the rules meet each other. All that is
// random comes from choose, which returns a number from 0 to n-1.
func Generate(profile Profile, choose func(n int) int) spec.Scenario {
	g := generator{Profile: profile.implied(), choose: choose}
	// Steps are drawn blind and then fitted to the session.
	steps := g.opening()
	for range 1 + choose(10) {
		steps = append(steps, g.prompt())
		for range choose(5) {
			steps = append(steps, g.inTurn())
		}
		for range choose(4) {
			steps = append(steps, g.between())
		}
	}
	for range 1 + choose(4) {
		steps = append(steps, g.rewind("code"))
	}
	return g.fit(g.roughen(steps))
}

type generator struct {
	Profile
	choose func(n int) int
}

func pick[T any](g generator, choices ...T) T { return choices[g.choose(len(choices))] }

func (g generator) path() string {
	return pick(g, "a.txt", "a.txt", "a.txt", "b.txt", "b.txt", "c.txt", "d/e.txt", "d/e.txt", "l/e.txt", "d/f.txt", "../elsewhere/x.txt")
}

// text is most often of one length, since size decides what looks unchanged.
func (g generator) text() string {
	return pick(g, "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "longer", "longest")
}

func (g generator) opening() (steps []spec.Step) {
	steps = g.setUp(pick(g, 4, 4, 4, 3, 2, 1))
	for _, name := range []string{"a.txt", "b.txt", "d/e.txt"} {
		steps = append(steps, spec.Step{Verb: spec.File, Path: name, Text: path.Base(name)[:1] + "0"})
	}
	if !g.PlainFiles && pick(g, false, true) {
		steps = append(steps, spec.Step{Verb: spec.Bash, By: checkpoint.Hand, Commands: []spec.Step{{Verb: spec.Symlink, Path: "d", To: "l"}}})
	}
	return steps
}

func (g generator) prompt() spec.Step {
	if !g.SmallCap && g.choose(400) == 77 {
		return spec.Step{Verb: spec.Idle, Number: pick(g, 97, 98, 99, 100)}
	}
	return spec.Step{Verb: spec.Prompt, Text: pick(g, "go", "fix", "test")}
}

func (g generator) inTurn() spec.Step {
	by := pick(g, checkpoint.Main, checkpoint.Main, checkpoint.Main, checkpoint.Main, checkpoint.Main, checkpoint.Main, checkpoint.Main, checkpoint.Main,
		checkpoint.Agent, checkpoint.Skill, checkpoint.BackgroundAgent, checkpoint.BackgroundSkill)
	switch verb := pick(g, slices.Concat(slices.Repeat([]spec.Verb{spec.Edit, spec.Edit, spec.Bash}, 7), []spec.Verb{spec.Message, spec.Sed})...); verb {
	case spec.Bash:
		return spec.Step{Verb: verb, By: by, Commands: g.commands()}
	case spec.Message:
		return spec.Step{Verb: verb, Text: "also"}
	default:
		return spec.Step{Verb: verb, By: by, Path: g.path(), Text: g.text()}
	}
}

func (g generator) between() spec.Step {
	verbs := []spec.Verb{spec.Bash, spec.Bash, spec.Bash, spec.Bash, spec.Bash, spec.Bash, spec.Rewind, spec.Rewind, spec.Rewind, spec.Rewind, spec.Rewind,
		spec.Resume, spec.Resume, spec.Exit, spec.Fork, spec.Compact, spec.Clear, spec.Bang, spec.Slash, spec.Edit, spec.End, spec.Commit,
		spec.Set, spec.KeepDays, spec.Permission, spec.Wait, spec.Wait, spec.Sweep, spec.Sweep, spec.LoseBackup, spec.LinkBackup}
	step := spec.Step{Verb: pick(g, append(verbs, g.Favoured...)...)}
	scope := func() string { return pick(g, "user", "project", "local", "managed", "flag", "environment") }
	switch step.Verb {
	case spec.Bash:
		step.By, step.Commands = checkpoint.Hand, g.commands()
	case spec.Bang:
		step.Commands = g.commands()
	case spec.Edit:
		step.By, step.Path, step.Text = checkpoint.OtherSession, g.path(), g.text()
	case spec.Rewind:
		if g.CodeOnly {
			return g.rewind("code")
		}
		return g.rewind(pick(g, "code", "code", "conversation", "conversation", "both", "both", "summarize-from", "summarize-up-to", "never-mind"))
	case spec.Slash:
		step.Text = "/review"
	case spec.Set:
		step.Words = []string{scope(), pick(g, "checkpointing", "checkpointing", "disable-variable", "sdk-variable"), pick(g, "on", "off")}
	case spec.KeepDays:
		step.Words, step.Number = []string{scope()}, pick(g, 1, 25, 45)
	case spec.Permission:
		step.Text = pick(g, "default", "acceptEdits", "bypassPermissions")
	case spec.Wait:
		step.Words, step.Number = []string{"days"}, pick(g, 2, 16, 16, 31)
	case spec.LoseBackup, spec.LinkBackup:
		step.Number, step.Path = 1+g.choose(10), g.path()
	default:
	}
	return step
}

func (g generator) rewind(action string) spec.Step {
	return spec.Step{Verb: spec.Rewind, Number: pick(g, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), Words: []string{action}}
}

func (g generator) commands() []spec.Step {
	p, q, line := g.path(), g.path(), g.text()
	write, remove := spec.Step{Verb: spec.Overwrite, Path: p, Text: line}, spec.Step{Verb: spec.Remove, Path: p}
	choices := [][]spec.Step{
		{write}, {write}, {write}, {remove}, {remove},
		{{Verb: spec.Append, Path: p, Text: line}},
		{{Verb: spec.Copy, Path: p, To: q}},
		{{Verb: spec.Touch, Path: p}},
		{{Verb: spec.Chmod, Path: p, Mode: 0o755}},
		{{Verb: spec.Remove, Path: "d"}},
	}
	if !g.PlainFiles {
		move := spec.Step{Verb: spec.Move, Path: p, To: q}
		choices = append(choices, [][]spec.Step{
			{move}, {move}, {move}, {remove, write},
			{{Verb: spec.CopyTimes, Path: p, To: q}},
			{{Verb: spec.HardLink, Path: p, To: q}},
			{{Verb: spec.Symlink, Path: relative(p, q), To: q}},
			{remove, {Verb: spec.Mkdir, Path: p}},
			{{Verb: spec.Chmod, Path: p, Mode: 0o444}},
			{{Verb: spec.Chmod, Path: "d", Mode: 0o555}},
			{{Verb: spec.Move, Path: "d", To: "g"}, {Verb: spec.Symlink, Path: "g", To: "d"}},
		}...)
	}
	return pick(g, choices...)
}

// relative is the way to a target from the folder of a link.
func relative(target, link string) string {
	if strings.HasPrefix(link, "../") {
		return path.Join("../project", target)
	}
	return path.Join(strings.Repeat("../", strings.Count(link, "/")), target)
}

// fit keeps the steps that the profile has and that can happen.
func (g generator) fit(steps []spec.Step) spec.Scenario {
	scenario := spec.Scenario{Name: "generated"}
	var moment spec.Moment
	try := func(step spec.Step) {
		if next, err := moment.Next(step); err == nil && g.plausible(moment, step, next) && (g.Terminal || !leavesNewFork(scenario.Steps, step)) {
			moment, scenario.Steps = next, append(scenario.Steps, step)
		}
	}
	for _, step := range steps {
		if !g.has(step) {
			continue
		}
		if !moment.State.Running() && (step.Verb == spec.Prompt || step.Verb == spec.Rewind) {
			try(spec.Step{Verb: spec.Resume})
		}
		if step.Verb == spec.Rewind || step.Verb == spec.LoseBackup || step.Verb == spec.LinkBackup {
			step.Number = (step.Number-1)%max(len(moment.State.Prompts()), 1) + 1
		}
		if step.Verb == spec.LoseBackup || step.Verb == spec.LinkBackup {
			step.Path = backedUp(moment.State, step)
		}
		if givenAtStart(step) && !slices.Contains(g.Without, spec.Exit) {
			try(spec.Step{Verb: spec.Exit})
		}
		try(step)
	}
	return scenario
}

// backedUp is a path that has a backup at a step's prompt: the step's own, if it has one.
func backedUp(state checkpoint.State, step spec.Step) string {
	name := step.Path
	targets, _ := state.Targets(strconv.Itoa(step.Number))
	for _, target := range targets {
		if target.Backup == "" {
			continue
		}
		if name = spec.Relative(target.Path); name == step.Path {
			break
		}
	}
	return name
}

// givenAtStart reports a setting that a running process cannot be given.
func givenAtStart(step spec.Step) bool {
	return step.Verb == spec.Set && (step.Words[0] == "environment" || step.Words[0] == "flag")
}

// leavesNewFork reports a step that needs the transcript of a fork that has had no message. The SDK has written none yet.
func leavesNewFork(before []spec.Step, step spec.Step) bool {
	needs := []spec.Verb{spec.Exit, spec.Resume, spec.Fork, spec.LoseBackup, spec.LinkBackup}
	if !slices.Contains(needs, step.Verb) && step.Action() != restore.Conversation && !givenAtStart(step) {
		return false
	}
	for _, earlier := range slices.Backward(before) {
		if slices.Contains([]spec.Verb{spec.Fork, spec.Prompt, spec.Idle, spec.Clear}, earlier.Verb) {
			return earlier.Verb == spec.Fork
		}
	}
	return false
}

// plausible refuses what the model allows but no subject could be asked to do.
func (g generator) plausible(before spec.Moment, step spec.Step, after spec.Moment) bool {
	for _, command := range step.Commands {
		place, _ := before.State.Disk().Stat(spec.Absolute(command.Path))
		if command.Verb == spec.Chmod && place.Node.Kind == checkpoint.Folder && command.Mode&0o100 == 0 {
			return false // a folder that nobody can look into
		}
	}
	switch {
	case step.Verb == spec.Permission:
		return g.Terminal
	case g.Terminal:
		return true
	case step.Verb == spec.Compact:
		return len(before.State.Conversation()) > 0
	case step.Action() == restore.Conversation: // the SDK goes back to an answer, so there has to be one
		prompt, _ := before.State.Prompt(strconv.Itoa(step.Number))
		return prompt.Kind == checkpoint.Typed && len(after.State.Conversation()) > 0
	}
	return true
}
