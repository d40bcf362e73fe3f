package conform

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/prewind/prewind/spec"
)

// Suite is all the sessions that a subject is held to, in order: the
// boundaries, the scenario of each rule, and then generated ones.
type Suite struct {
	Profile Profile
	// Generated is how many sessions to generate, and Seed says which.
	Generated int
	Seed      uint64
	// ShrinkTime is how long to go on making a failing session smaller.
	ShrinkTime time.Duration
}

// Tally is how many scenarios a subject passed.
type Tally struct {
	Boundaries, Rules, Generated int
	// LeftOut names the boundaries and rules that are not part of the profile.
	LeftOut []string
}

func (t Tally) String() string {
	return fmt.Sprintf("%d boundaries, the scenarios of %d rules and %d generated sessions (%d scenarios are outside the profile)",
		t.Boundaries, t.Rules, t.Generated, len(t.LeftOut))
}

// Run plays each session through a new subject, and stops at the first that
// fails. If the subject is at fault, the error is a shrunk *Difference.
func (s Suite) Run(ctx context.Context, newSubject func() (Subject, error)) (tally Tally, err error) {
	if newSubject == nil {
		return tally, errors.New("there is no way to make a subject")
	}
	if s.Profile, err = s.Profile.implied().onThisDisk(); err != nil {
		return tally, err
	}
	r := run{s, newSubject}
	if err := r.written(ctx, "the boundary", boundaries, &tally.Boundaries, &tally.LeftOut); err != nil {
		return tally, err
	}
	if err := r.written(ctx, "the scenario of", catalogue, &tally.Rules, &tally.LeftOut); err != nil {
		return tally, err
	}
	random := rand.New(rand.NewPCG(s.Seed, 0))
	for ; tally.Generated < s.Generated; tally.Generated++ {
		scenario := Generate(s.Profile, random.IntN)
		scenario.Name = fmt.Sprintf("generated session %d of seed %d", tally.Generated+1, s.Seed)
		if err := r.check(ctx, scenario); err != nil {
			return tally, err
		}
	}
	return tally, nil
}

// run is a suite and the implementation that it tests.
type run struct {
	Suite
	newSubject func() (Subject, error)
}

// written checks those of some written scenarios that the profile has.
func (r run) written(ctx context.Context, kind string, list func() ([]spec.Scenario, error), passed *int, leftOut *[]string) error {
	scenarios, err := list()
	if err != nil {
		return err
	}
	for _, scenario := range scenarios {
		played := false
		for _, steps := range forReal(scenario) {
			if session, ok := r.Profile.adapt(kind+" "+scenario.Name, steps); ok {
				if err := r.check(ctx, session); err != nil {
					return err
				}
				played = true
			}
		}
		if played {
			*passed++
		} else {
			*leftOut = append(*leftOut, scenario.Name)
		}
	}
	return nil
}

// check plays a session, and shrinks it if it fails.
func (r run) check(ctx context.Context, scenario spec.Scenario) error {
	err := r.play(scenario)
	if difference, ok := errors.AsType[*Difference](err); ok {
		err = r.shrink(ctx, scenario, difference)
	}
	if ctx.Err() != nil {
		return ctx.Err() // which may be all that was wrong with the subject
	}
	return err
}

func (r run) play(scenario spec.Scenario) (err error) {
	subject, err := r.newSubject()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, subject.Close()) }()
	return Verify(scenario, r.Profile, subject)
}
