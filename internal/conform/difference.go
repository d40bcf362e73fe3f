package conform

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"

	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// The verbs of the expectations that a suite reads or writes.
const (
	expectFile     spec.Verb = "expect file"
	expectAbsent   spec.Verb = "expect absent"
	expectMode     spec.Verb = "expect mode"
	expectStatus   spec.Verb = "expect status"
	expectRow      spec.Verb = "expect row"
	expectActions  spec.Verb = "expect actions"
	expectCoverage spec.Verb = "expect coverage"
)

// Difference is a step after which a subject broke a law or left the model.
type Difference struct {
	// Scenario ends with that step, and with expectations of what the model did.
	// Its name says where the session came from.
	Scenario spec.Scenario
	// Problem names the step and what was wrong after it.
	Problem       string
	Expected, Got string
	// Rule is the one by which the model did otherwise. If it is a law that
	// was broken, Rule is empty and Law has its name.
	Rule restore.Rule
	Law  string
}

func (d *Difference) Error() string {
	heading := "law " + cmp.Or(d.Law, "with no name")
	if rule, ok := spec.Lookup(d.Rule); ok {
		heading = fmt.Sprintf("rule %s: %s", rule.ID, rule.Sentence)
	}
	got := strings.ReplaceAll(d.Got, "\n", "\n            ")
	return fmt.Sprintf("%s\n\n# From %s. Save this, and run `prewind simulate` on it.\n%s\n%s:\n  expected: %s\n  got:      %s",
		heading, cmp.Or(d.Scenario.Name, "a scenario"), d.Scenario, d.Problem, d.Expected, got)
}

// expectations write down what the model did, where the subject did otherwise.
func expectations(want, got Seen) (steps []spec.Step) {
	if want.Status != got.Status && want.Status != "" {
		return []spec.Step{{Verb: expectStatus, Words: []string{string(want.Status)}}}
	}
	for _, name := range differing(want.Tree, got.Tree) {
		switch file, other := want.Tree[name], got.Tree[name]; {
		case file == File{}:
			steps = append(steps, spec.Step{Verb: expectAbsent, Path: name})
		case file.Target != "":
		case !file.Folder && (file.Text != other.Text || !other.isFile()):
			steps = append(steps, withContent(expectFile, name, file.Text))
		default:
			steps = append(steps, spec.Step{Verb: expectMode, Path: name, Mode: file.Mode})
		}
	}
	return steps
}

// panicSite is where the panic happened that its caller is recovering from.
func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, "internal/runtime/") {
			return fmt.Sprintf(", at %s:%d", frame.File, frame.Line)
		}
	}
	return ""
}
