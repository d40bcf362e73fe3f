package conform

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/spec"
)

// shrink makes a failing session simpler for as long as it still fails, and returns the last failure.
func (r run) shrink(ctx context.Context, scenario spec.Scenario, failure *Difference) *Difference {
	ctx, cancel := context.WithTimeout(ctx, r.ShrinkTime)
	defer cancel()
	tried := map[string]bool{scenario.String(): true}
	for progress := true; progress; {
		progress = false
		for steps := range simpler(scenario.Steps) {
			if ctx.Err() != nil {
				return failure
			}
			candidate, ok := r.Profile.adapt(scenario.Name, steps)
			if !ok || len(candidate.Steps) > len(scenario.Steps) || tried[candidate.String()] {
				continue
			}
			tried[candidate.String()] = true
			if difference, fails := errors.AsType[*Difference](r.play(candidate)); fails {
				scenario, failure, progress = candidate, difference, true
				break
			}
		}
	}
	return failure
}

// simpler yields sessions that are one change away from a given one, the largest changes first.
func simpler(steps []spec.Step) iter.Seq[[]spec.Step] {
	return func(yield func([]spec.Step) bool) {
		for size := len(steps) / 2; size > 0; size /= 2 {
			for end := len(steps); end >= size; end -= max(size/2, 1) {
				if !yield(replace(steps, end-size, end)) || !yield(slices.Concat(steps[:end-size], steps[end:])) {
					return
				}
			}
		}
		for i, step := range steps {
			if i > 0 && onlyPrompts(steps[i-1]) && onlyPrompts(step) {
				if !yield(replace(steps, i-1, i+1, spec.Step{Verb: spec.Idle, Number: prompts(steps[i-1 : i+1])})) {
					return
				}
			}
			for _, plainer := range plainerSteps(step, i) {
				if !yield(replace(steps, i, i+1, plainer)) {
					return
				}
			}
		}
		for i, name := range namesIn(steps) {
			if !isPlainName(name) && !yield(rename(steps, name, fmt.Sprintf("name%d", i))) {
				return
			}
		}
	}
}

func rename(steps []spec.Step, from, to string) []spec.Step {
	names := map[string]string{from: to}
	return mapSteps(steps, func(step spec.Step) spec.Step {
		step.Path, step.To = renamed(step.Path, names), renamed(step.To, names)
		return step
	})
}

// replace swaps a run of steps for others. Later steps still name the prompts that they did.
func replace(steps []spec.Step, from, to int, with ...spec.Step) []spec.Step {
	was, is := prompts(steps[:to]), prompts(steps[:from])+prompts(with)
	rest := mapSteps(steps[to:], func(step spec.Step) spec.Step {
		if slices.Contains([]spec.Verb{spec.Rewind, spec.LoseBackup, spec.LinkBackup}, step.Verb) {
			step.Number = max(min(step.Number, is)+max(step.Number-was, 0), 1)
		}
		return step
	})
	return slices.Concat(steps[:from], with, rest)
}

func onlyPrompts(step spec.Step) bool { return step.Verb == spec.Prompt || step.Verb == spec.Idle }

// prompts counts the prompts that some steps make.
func prompts(steps []spec.Step) (count int) {
	for _, step := range steps {
		if slices.Contains([]spec.Verb{spec.Prompt, spec.Idle, spec.Slash, spec.Message, spec.Bang}, step.Verb) {
			count += max(step.Number, 1)
		}
	}
	return count
}

// plainerSteps are the ways to make the step at a place in a session plainer.
func plainerSteps(step spec.Step, place int) (steps []spec.Step) {
	vary := func(change func(*spec.Step)) {
		varied := step
		change(&varied)
		steps = append(steps, varied)
	}
	if step.Verb == spec.Idle {
		for fewer := step.Number / 2; fewer > 0; fewer /= 2 {
			vary(func(s *spec.Step) { s.Number -= fewer })
		}
	}
	if onlyPrompts(step) {
		steps = append(steps, spec.Step{Verb: spec.Prompt})
	}
	if step.By != checkpoint.Main {
		vary(func(s *spec.Step) { s.By = checkpoint.Main })
	}
	if writes(step) && !isPlainText(step.Content()) {
		vary(func(s *spec.Step) { s.Text, s.Filler, s.NoNewline = fmt.Sprint("text", place), 0, false })
	}
	for i, command := range step.Commands {
		if len(step.Commands) > 1 {
			vary(func(s *spec.Step) { s.Commands = replace(s.Commands, i, i+1) })
		}
		for _, plainer := range plainerSteps(command, place) {
			vary(func(s *spec.Step) { s.Commands = replace(s.Commands, i, i+1, plainer) })
		}
	}
	return steps
}
