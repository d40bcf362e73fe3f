package spectest

import (
	"errors"

	"pgregory.net/rapid"

	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/conform"
)

// Check runs generated sessions against new subjects. rapid's flags, such as
// -rapid.checks and -rapid.seed, say how many and which.
func Check(t rapid.TB, profile Profile, newSubject func() (Subject, error)) {
	t.Helper()
	sessions := Sessions(profile)
	rapid.Check(t, func(t *rapid.T) {
		scenario := sessions.Draw(t, "session")
		subject, err := newSubject()
		if err == nil {
			err = errors.Join(Verify(scenario, profile, subject), subject.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
	})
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
