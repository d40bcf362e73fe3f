package coverage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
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
	// UndoesHandEdit is set if the rewind takes back a change from outside Claude Code, and does not destroy it: some copy stays.
	UndoesHandEdit bool `json:"undoes_hand_edit,omitzero"`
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

// Summary answers in one sentence, with no full stop, what a rewind to the prompt will and will not do.
func (r Report) Summary() string {
	prompt, unknown := fmt.Sprint("prompt ", r.Plan.Prompt.Number), r.Count(Unknown)
	left := len(r.Verdicts) - r.Count(Rewind) - unknown
	var news []string
	if destroyed := len(slices.DeleteFunc(slices.Clone(r.Plan.Files), func(f restore.File) bool { return !f.Destroys })); destroyed > 0 && r.Plan.Offered() {
		news = append(news, "will DESTROY newer work in "+files(destroyed))
	}
	if byHand := len(slices.DeleteFunc(slices.Clone(r.Verdicts), func(v Verdict) bool { return !v.UndoesHandEdit })); byHand > 0 && r.Plan.Offered() {
		news = append(news, "will take back your own edits in "+files(byHand))
	}
	switch {
	case left > 0 && unknown > 0:
		news = append(news, fmt.Sprintf("will NOT undo the changes to %s, and perhaps %d more", files(left), unknown))
	case left > 0:
		news = append(news, "will NOT undo the changes to "+files(left))
	case unknown > 0:
		news = append(news, "may not undo the changes to "+files(unknown))
	}
	switch {
	case r.Plan.Status == restore.NoCheckpoint && r.Plan.Rule == restore.EveryPrompt:
		return "What /rewind does at " + prompt + " is not known, since the transcript has no checkpoint for it"
	case !r.Plan.Offered() && len(news) > 0:
		return "/rewind offers no code restore at " + prompt + ", so it " + news[0]
	case len(news) > 0:
		return "/rewind to " + prompt + " " + strings.Join(news, ", and ")
	case len(r.Verdicts) == 0:
		return "No file was found to have changed since " + prompt
	case !r.Plan.Offered():
		return "/rewind offers no code restore at " + prompt + ", although it has a checkpoint"
	}
	return "/rewind to " + prompt + " will undo every change that was found, in " + files(len(r.Verdicts))
}

func files(count int) string {
	if count == 1 {
		return "1 file"
	}
	return fmt.Sprint(count, " files")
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

// Differences gives what each file that has changed since a prompt held then, and holds now, in order of path.
func (t Timeline) Differences(prompt checkpoint.Prompt) []history.Difference {
	if t.past == nil {
		return nil
	}
	return t.past.since(prompt, nil)
}
