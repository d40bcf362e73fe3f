package spec

import (
	"errors"
	"fmt"
)

// maxPrompts bounds what `idle` can ask for.
const maxPrompts = 200_000

// Played is one step of a scenario that has run.
type Played struct {
	Step  Step
	After Moment
	// Failure is set for an expectation that did not hold.
	Failure *Failure
}

// Run plays a scenario through the model. A failed expectation is part of the
// result. A step that cannot happen ends the run with an *Error.
func Run(scenario Scenario) ([]Played, error) {
	var moment Moment
	played, prompts := make([]Played, 0, len(scenario.Steps)), 0
	for _, step := range scenario.Steps {
		if step.Verb == Idle {
			prompts += step.Number
		}
		if prompts > maxPrompts {
			return played, &Error{scenario.Name, step.Line, 1, fmt.Sprintf("more idle prompts than the limit of %d", maxPrompts)}
		}
		next, err := moment.Next(step)
		failure, failed := errors.AsType[*Failure](err)
		if err != nil && !failed {
			return played, &Error{scenario.Name, step.Line, 1, err.Error()}
		}
		moment, played = next, append(played, Played{step, next, failure})
	}
	return played, nil
}
