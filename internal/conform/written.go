package conform

import (
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// catalogue is the scenario of each rule, under the rule's id.
func catalogue() (scenarios []spec.Scenario, err error) {
	for _, rule := range spec.Rules() {
		scenario, err := spec.Parse(string(rule.ID), rule.Scenario())
		if err != nil {
			return nil, err
		}
		scenarios = append(scenarios, scenario)
	}
	return scenarios, nil
}

// forReal turns a scenario's predictions into restores, and drops its
// expectations. A prediction changes nothing and a restore does, so each one
// ends a session of its own.
func forReal(scenario spec.Scenario) (sessions [][]spec.Step) {
	var steps []spec.Step
	played := true // whether a session has all the steps so far
	for _, step := range scenario.Steps {
		switch {
		case slices.Contains([]spec.Verb{spec.Predict, expectRow, expectActions, expectCoverage}, step.Verb):
			sessions, played = append(sessions, append(slices.Clone(steps), restoreTo(step.Number))), true
		case !step.Expectation():
			steps, played = append(steps, step), false
		}
	}
	if !played {
		sessions = append(sessions, steps)
	}
	return sessions
}

// adapt sets a written session up as the profile's are. It returns false if
// the session has a step that the profile has not.
func (p Profile) adapt(name string, steps []spec.Step) (spec.Scenario, bool) {
	limit := checkpoint.New(checkpoint.Options{}).Rules().Cap
	if at := slices.IndexFunc(steps, func(step spec.Step) bool { return step.Verb == spec.Cap }); at >= 0 {
		limit = steps[at].Number
	}
	steps = p.offered(append(p.setUp(limit), slices.DeleteFunc(slices.Clone(steps), setsUp)...))
	if p.IgnoresCase && needsCase(steps) {
		return spec.Scenario{}, false
	}
	scenario := generator{Profile: p}.fit(steps)
	scenario.Name = name
	for _, step := range scenario.Steps { // fitting may have added some
		if len(steps) > 0 && step.String() == steps[0].String() {
			steps = steps[1:]
		}
	}
	return scenario, len(steps) == 0 && (!p.PlainFiles || restoresPlainly(scenario))
}

// offered looks at the menu, instead of restoring, where the menu has no code restore.
func (p Profile) offered(steps []spec.Step) (kept []spec.Step) {
	if !p.Terminal {
		return steps
	}
	var moment spec.Moment
	for _, step := range steps {
		next, err := moment.Next(step)
		if err != nil && step.Action() == restore.Code {
			step.Words = []string{"never-mind"}
			if !p.has(step) {
				continue
			}
			next, _ = moment.Next(step) // fit refuses what cannot happen
		}
		moment, kept = next, append(kept, step)
	}
	return kept
}

// restoresPlainly reports whether a scenario's restores only write and delete.
func restoresPlainly(scenario spec.Scenario) bool {
	played, _ := spec.Run(scenario) // every step of it can happen
	return !slices.ContainsFunc(played, func(p spec.Played) bool {
		plan := p.After.Plan
		return plan != nil && plan.Count(restore.Write)+plan.Count(restore.Delete) < len(plan.Files)
	})
}
