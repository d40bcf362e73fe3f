package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/restore"
)

// Means is what brings back the content that a file had at a prompt.
type Means string

// The means, worst first.
const (
	Nothing Means = "nothing" // no source has it
	Unknown Means = "unknown" // the evidence does not say
	History Means = "history" // only a transcript, a backup, another file, or a git object that no ref leads to
	Floor   Means = "floor"
	GitCopy Means = "git"
	Delete  Means = "delete" // the file did not exist then
	Rewind  Means = "rewind"
)

// AllMeans returns the means, worst first.
func AllMeans() []Means { return []Means{Nothing, Unknown, History, Floor, GitCopy, Delete, Rewind} }

// Verdict is about one file that differs, or after the restore will differ, from
// what it held at the prompt.
type Verdict struct {
	Path string `json:"path"`
	By   Means  `json:"by"`
	// Certain is set only if the evidence settles what the file held.
	Certain bool `json:"certain"`
	// Reason is the verdict's grounds, in a few words.
	Reason string `json:"reason"`
	// Rule is the one that decides what the restore does with the file.
	Rule restore.Rule `json:"rule"`
	// Cause is the first known change to the file since the prompt.
	Cause history.Cause `json:"cause"`
	// Command brings the content back, in a POSIX shell, over whatever is there.
	Command string `json:"command,omitempty"`
	// Replaces is set if Command would replace content that only the file has.
	Replaces bool `json:"replaces"`
}

// Report is the coverage of one restore.
type Report struct {
	Plan     restore.Plan
	Verdicts []Verdict // worst first, then by path
	Notes    []history.Note
	// Opaque is how many commands since the prompt could not be analysed. What
	// they changed shows only in git, backups and file dates.
	Opaque int
}

// Count is the number of verdicts with some means.
func (r Report) Count(by Means) (count int) {
	for _, verdict := range r.Verdicts {
		if verdict.By == by {
			count++
		}
	}
	return count
}

// Summary counts the verdicts in words, worst first.
func (r Report) Summary() string {
	var counts []string
	words := map[Means]string{History: "the history", Floor: "the floor", Delete: "deleting", Rewind: "the rewind"}
	for _, by := range AllMeans() {
		if count := r.Count(by); count > 0 {
			counts = append(counts, fmt.Sprint(cmp.Or(words[by], string(by)), " ", count))
		}
	}
	switch len(r.Verdicts) {
	case 0:
		return "no changed file was found"
	case 1:
		return "1 file changed. What brings it back: " + strings.TrimSuffix(strings.Join(counts, ""), " 1")
	}
	return fmt.Sprintf("%d files changed. What brings them back: %s", len(r.Verdicts), strings.Join(counts, ", "))
}

// AtRisk reports whether some content is beyond the rewind, git and the floor, or may be,
// or whether the restore would destroy work.
func (r Report) AtRisk() bool {
	return r.Count(Nothing)+r.Count(Unknown)+r.Count(History) > 0 || r.Plan.Destroys()
}

// Report judges restoring the code at the prompt with this id.
func (t Timeline) Report(promptID string) (Report, error) {
	plan, err := restore.NewPlan(t.state, promptID)
	if err != nil || t.past == nil {
		return Report{}, err
	}
	report, j := Report{Plan: plan}, newJudge(t, plan)
	for _, difference := range t.past.since(plan.Prompt, slices.Collect(maps.Keys(j.restored))) {
		if verdict, changed := j.verdict(difference); changed {
			report.Verdicts = append(report.Verdicts, verdict)
		}
	}
	order := AllMeans()
	slices.SortStableFunc(report.Verdicts, func(a, b Verdict) int { return slices.Index(order, a.By) - slices.Index(order, b.By) })
	for _, note := range t.past.notes(plan.Prompt) {
		if note.Text == "" {
			report.Opaque++
		} else {
			report.Notes = append(report.Notes, note)
		}
	}
	return report, nil
}
