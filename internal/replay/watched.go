package replay

import (
	"path"
	"slices"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// addDiff adds what Claude Code itself saw a command do.
func (r *replay) addDiff(c *command) {
	c.patched = sync.OnceValue(func() map[string]bool {
		patched := map[string]bool{}
		for name, hunks := range c.result().Hunks {
			patched[name] = len(hunks) > 0
		}
		return patched
	})
	// The list is git's view, in which a file comes and goes when the patterns that ignore it change.
	trusted := !slices.ContainsFunc(c.Diff.Changed, func(name string) bool { return path.Base(name) == ".gitignore" })
	created, deleted := setOf(c.Diff.Created), setOf(c.Diff.Deleted)
	for _, name := range c.Diff.Changed {
		one := step{cause: &c.Cause, act: c.Act, listed: true, sure: true, changed: true, created: created[name], deleted: deleted[name]}
		if !trusted && (one.created || one.deleted) {
			one.sure, one.changed = false, false
		}
		one.hunks = func() []Hunk {
			if !c.patched()[name] {
				return nil
			}
			return c.result().Hunks[name]
		}
		r.addStep(r.resolve(name, false), one)
	}
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func (a *Act) result() Result { return resultOf(a.Record) }

// resultOf is the zero Result if the record is lost.
func resultOf(record Record) (result Result) {
	if record != nil {
		result, _ = record.Result()
	}
	return result
}

// withDiffs holds the steps that a command's text suggests against what Claude Code saw it do.
func (r *replay) withDiffs(name string, events []event) []event {
	merged := make([]event, 0, len(events))
	for len(events) > 0 {
		first := events[0]
		if first.step == nil || first.step.act == nil || first.step.act.Diff == nil {
			merged, events = append(merged, first), events[1:]
			continue
		}
		length := 1
		for i := 1; i < len(events) && events[i].at == first.at; i++ {
			if events[i].step != nil && events[i].step.act == first.step.act {
				length = i + 1
			}
		}
		merged, events = append(merged, r.withDiff(name, events[:length])...), events[length:]
	}
	return merged
}

// withDiff takes the events from one command's first step to its last.
func (r *replay) withDiff(name string, events []event) []event {
	last := events[len(events)-1]
	c := r.commandOf[last.step.act]
	steps := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.step == nil || e.step.listed })
	at := func(e event) event {
		e.at, e.order = last.at, last.order
		return e
	}
	if !last.step.listed && !r.watches(c, name) {
		return events
	} else if !last.step.listed {
		// It ended as it began. So if git put its own version there, it held that all along.
		if last.step.kind == setStep && last.step.sure && len(steps) == 1 && !c.opaque() {
			return []event{at(event{sighting: &Sighting{File: last.step.file, Source: last.step.source()}})}
		}
		return nil
	}
	one := *last.step
	var merged []event
	if len(steps) == 1 && !c.opaque() && one.sure {
		// The one thing that could have changed it did.
		told := *steps[0].step
		told.sure, told.doubtful, told.changed = true, false, true
		told.hunks, told.created, told.deleted = one.hunks, one.created, one.deleted
		one = told
	} else {
		one.timed = len(steps) == 0
		for _, e := range steps {
			one.byGit, one.moved = one.byGit || e.step.byGit, one.moved || e.step.moved
			if s := e.step; s.kind == setStep && s.sure && s.file.HasContent() {
				merged = append(merged, at(event{sighting: &Sighting{File: s.file, Source: s.source(), Vague: true}}))
			}
		}
	}
	if one.deleted && one.sure {
		one.kind, one.file = setStep, history.File{}
	}
	if one.created && one.sure {
		merged = append(merged, at(event{sighting: &Sighting{Source: history.InTranscript}}))
	} else if one.sure {
		merged = append(merged, at(event{clue: &clue{kind: existsClue}}))
	}
	if one.kind == setStep && one.file.Kind == checkpoint.Symlink {
		one.hunks = nil
	}
	one.makes = !one.deleted
	return append(merged, at(event{step: &one}))
}
