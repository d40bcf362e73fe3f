package spectest

import (
	"cmp"
	"context"
	"flag"
	"math/rand/v2"
	"time"

	"pgregory.net/rapid"

	"github.com/prewind/prewind/internal/conform"
	"github.com/prewind/prewind/spec"
)

// Check plays the boundaries, the scenario of each rule and then generated
// sessions, each through a new subject. It stops at the first failure, shrinks
// it and prints it. The flags -rapid.checks and -rapid.seed say how many
// sessions to generate and which, and -rapid.shrinktime how long to shrink.
func Check(t rapid.TB, profile Profile, newSubject func() (Subject, error)) {
	t.Helper()
	suite := conform.Suite{
		Profile:    profile,
		Generated:  flagValue[int]("rapid.checks"),
		Seed:       cmp.Or(flagValue[uint64]("rapid.seed"), rand.Uint64()),
		ShrinkTime: flagValue[time.Duration]("rapid.shrinktime"),
	}
	if flagValue[bool]("test.short") {
		suite.Generated /= 5
	}
	tally, err := suite.Run(context.Background(), newSubject)
	if err != nil {
		t.Fatal(err)
		return
	}
	t.Logf("passed %s, with -rapid.seed=%d", tally, suite.Seed)
}

// flagValue is the value of a flag that another package defines, or zero if none does.
func flagValue[T any](name string) (value T) {
	if defined := flag.Lookup(name); defined != nil {
		value = defined.Value.(flag.Getter).Get().(T)
	}
	return value
}

// Sessions generates scenarios for properties of your own. See [conform.Generate].
func Sessions(profile Profile) *rapid.Generator[spec.Scenario] {
	numbers := rapid.Uint32()
	return rapid.Custom(func(t *rapid.T) spec.Scenario {
		return conform.Generate(profile, func(n int) int {
			// rapid favours small numbers. This spreads them evenly, and still shrinks to 0.
			const scramble = 2654435761
			return int(numbers.Draw(t, "choice")*scramble>>12) % n
		})
	})
}
