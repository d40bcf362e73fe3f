package coverage

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/restore"
)

// Means is what brings back the content that a file had at a prompt.
type Means string

// The means, worst first.
const (
	Nothing Means = "nothing" // not the rewind, git or the floor
	Unknown Means = "unknown" // the evidence does not say
	Floor   Means = "floor"
	GitCopy Means = "git"
	Delete  Means = "delete" // the file did not exist then
	Rewind  Means = "rewind"
)

// AllMeans returns the means, worst first.
func AllMeans() []Means { return []Means{Nothing, Unknown, Floor, GitCopy, Delete, Rewind} }

// Verdict is about one file that differs, or after the restore will differ, from
// what it held at the prompt.
type Verdict struct {
	Path string
	By   Means
	// Certain is set only if the evidence settles what the file held.
	Certain bool
	// Reason is the verdict's grounds, in a few words.
	Reason string
	// Rule is the one that decides what the restore does with the file.
	Rule restore.Rule
	// Cause is the first known change to the file since the prompt.
	Cause Cause
	// Command brings the content back, in a POSIX shell, over whatever is there.
	// With Nothing it may still be set, to copy from a backup or another file.
	Command string
	// Replaces is set if Command would replace content that only the file has.
	Replaces bool
}

// Report is the coverage of one restore.
type Report struct {
	Plan     restore.Plan
	Verdicts []Verdict // worst first, then by path
	Notes    []Note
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
	words := map[Means]string{Floor: "the floor", Delete: "deleting", Rewind: "the rewind"}
	for _, by := range AllMeans() {
		if count := r.Count(by); count > 0 {
			counts = append(counts, fmt.Sprint(cmp.Or(words[by], string(by)), " ", count))
		}
	}
	switch len(r.Verdicts) {
	case 0:
		return "no changed file was found"
	case 1:
		return "1 file changed. What brings it back: " + strings.TrimSuffix(counts[0], " 1")
	}
	return fmt.Sprintf("%d files changed. What brings them back: %s", len(r.Verdicts), strings.Join(counts, ", "))
}

// AtRisk reports whether some content is beyond recovery, or may be, or whether
// the restore would destroy work.
func (r Report) AtRisk() bool { return r.Count(Nothing)+r.Count(Unknown) > 0 || r.Plan.Destroys() }

// Report judges restoring the code at the prompt with this id.
func (t Timeline) Report(promptID string) (Report, error) {
	plan, err := restore.NewPlan(t.state, promptID)
	if err != nil {
		return Report{}, err
	}
	report, j := Report{Plan: plan}, judge{Timeline: t, plan: plan, after: plan.Apply().Disk(), files: map[string]restore.File{}}
	for _, file := range plan.Files {
		j.files[file.Path] = file
		if file.Effect == restore.Write || file.Effect == restore.Delete {
			j.files[file.Real] = file
		}
	}
	for _, name := range t.paths {
		if verdict, changed := j.verdict(name); changed {
			report.Verdicts = append(report.Verdicts, verdict)
		}
	}
	order := AllMeans()
	slices.SortStableFunc(report.Verdicts, func(a, b Verdict) int { return slices.Index(order, a.By) - slices.Index(order, b.By) })
	for _, name := range j.unlikely {
		report.Notes = append(report.Notes, Note{Cause{By: Outside, Guessed: true}, name + " changed unseen, most likely before this prompt"})
	}
	for _, note := range t.notes {
		if note.Cause.Time.Before(plan.Prompt.Time) {
			continue
		} else if note.Text == "" {
			report.Opaque++
		} else {
			report.Notes = append(report.Notes, note)
		}
	}
	return report, nil
}

type judge struct {
	Timeline
	plan  restore.Plan
	after checkpoint.Disk         // of the tracked paths only, in a real session
	files map[string]restore.File // of the plan, by tracked and real path
	// elsewhere is a present file for each content.
	elsewhere map[string]string
	unlikely  []string
}

func (j *judge) estimate(name string) estimate {
	prompt := j.plan.Prompt
	if saved, ok := j.git.Floors[prompt.ID].Files[name]; ok {
		return estimate{node: saved, certain: true}
	}
	believed := held(j.sent[prompt.ID], name)
	if j.belief == nil {
		return estimate{node: believed, certain: true}
	}
	return j.belief.estimate(name, believed, prompt, j.causes[name])
}

func (j *judge) verdict(name string) (v Verdict, changed bool) {
	now := held(j.present, name)
	after := now
	if restored := held(j.after, name); !restored.Holds(held(j.state.Disk(), name)) && (restored.Kind != checkpoint.File || restored.Content.Known()) {
		after = restored
	}
	// A file that was not read is the same only as itself.
	same := func(a, b checkpoint.Node) bool {
		return a.Holds(b) || a.Kind == checkpoint.File && b.Kind == a.Kind && !a.Content.Known() && !b.Content.Known() && a.ModTime.Equal(b.ModTime)
	}
	then := j.estimate(name)
	stays := func(node checkpoint.Node) bool { return same(node, now) && same(node, after) }
	doubt, odds := "", then.odds
	if then.rival != nil {
		// Of two things that it may have held, speak of one that needs recovering.
		doubt = "; it changed unseen, at a time that is not known"
		if same(then.node, after) || !same(*then.rival, after) && odds < 0.5 {
			then.node, then.rival, then.open, odds = *then.rival, new(then.node), false, 1-odds
		}
		if odds < minOdds && stays(*then.rival) {
			j.unlikely = append(j.unlikely, name)
			return v, false
		}
	}
	if stays(then.node) {
		return v, false
	}
	v = Verdict{Path: name, Certain: then.certain && len(j.plan.Doubts) == 0, Rule: cmp.Or(j.plan.Rule, j.files[name].Rule, restore.IgnoresUntracked), Cause: Cause{By: Outside, Guessed: true}}
	// A change that is known to have happened says more than one that is inferred.
	for _, cause := range j.causes[name] {
		if cause.Time.After(j.plan.Prompt.Time) && (v.Cause.Time.IsZero() || v.Cause.Guessed && !cause.Guessed) {
			v.Cause = cause
		}
	}
	if same(then.node, after) {
		v.By, v.Reason = Rewind, "the restore brings it back"
		return v, true
	}
	v.By, v.Reason, v.Command = j.means(name, then)
	if then.open && same(*then.rival, after) && now.Kind != checkpoint.Absent {
		// Most likely it is work from before the session, which no command should replace.
		v.By, v.Reason, v.Command, doubt = Unknown, "it differed from git when first seen, and may have since before this prompt", "", ""
	}
	v.Replaces = v.Command != "" && after.Kind == checkpoint.File && after.Holds(now) && !slices.ContainsFunc(j.git.Versions[name], func(v Version) bool { return v.Holds(now) })
	v.Reason = j.whyLeft(name, now, after) + "; " + v.Reason + doubt
	return v, true
}

// minOdds are the least odds, of a change having come after the prompt, that earn
// a verdict. A less likely one gets a note.
const minOdds = 0.3

// whyLeft says why the restore does not bring a file back.
func (j *judge) whyLeft(name string, now, after checkpoint.Node) string {
	file, planned := j.files[name]
	switch {
	case j.plan.Status == restore.NoCheckpoint:
		return "there is no checkpoint"
	case !after.Holds(now) && after.Kind == checkpoint.Absent:
		return "the restore deletes it, although it existed then"
	case !after.Holds(now) && planned:
		return "the restore writes content that it did not have then"
	case planned:
		return "the restore leaves it: " + file.Reason
	}
	return "the restore does not touch it"
}

func (j *judge) means(name string, then estimate) (by Means, reason, command string) {
	target := shellword.Path(name)
	if then.node.Kind == checkpoint.Absent {
		switch {
		case then.certain:
			return Delete, "it did not exist then", "rm -f " + target
		case !j.git.inRepo(name) || j.git.Ignored[name]:
			return Unknown, "git does not track it, and nothing shows whether it existed then", ""
		}
		return Delete, "it seems not to have existed then", "rm -i " + target
	}
	versions := j.git.Versions[name]
	if at := slices.IndexFunc(versions, func(v Version) bool { return v.Holds(then.node) }); at >= 0 {
		reason, command = fromGit(name, versions[at])
		if !then.certain {
			reason += ", though not any changes that were uncommitted then"
		}
		return GitCopy, reason, command
	}
	if saved, ok := j.git.Floors[j.plan.Prompt.ID]; ok && saved.Files[name].Kind != checkpoint.Absent {
		return Floor, "prewind saved it at the prompt", "prewind floor restore " + saved.ID + " " + target
	}
	copyFrom := func(source string) string {
		return fmt.Sprintf("mkdir -p %s && rm -f %s && cp -p %s %s", shellword.Path(path.Dir(name)), target, shellword.Path(source), target)
	}
	if then.node.Kind == checkpoint.Symlink {
		return Nothing, "it was a symlink, which you can make again", "ln -sfn -- " + shellword.Quote(then.node.Target) + " " + target
	}
	if j.belief != nil && j.belief.copies[then.node.Content.String()] != "" {
		return Nothing, "git never had it, but you can copy it out of Claude Code's backups", copyFrom(path.Join(j.backups, j.belief.copies[then.node.Content.String()]))
	}
	if other := j.holder(then.node); other != "" && other != name {
		return Nothing, "git never had it, but " + path.Base(other) + " holds the same now", copyFrom(other)
	} else if other == name {
		return Nothing, "it has that content now, and nothing else does: copy it before you restore", ""
	}
	if j.belief != nil && j.belief.quoted[then.node.Content.String()] {
		return Nothing, "no commit, stash or backup has what it held then, but the session's transcript quotes the lines that were replaced", ""
	}
	return Nothing, "no commit, stash or backup has what it held then", ""
}

// holder is a file that has some content now, or empty.
func (j *judge) holder(node checkpoint.Node) string {
	if j.elsewhere == nil {
		j.elsewhere = map[string]string{}
		for name, present := range j.present.All() {
			if present.Kind == checkpoint.File && present.Content.Known() {
				j.elsewhere[present.Content.String()] = name
			}
		}
	}
	return j.elsewhere[node.Content.String()]
}

func fromGit(name string, version Version) (reason, command string) {
	command = "git -C " + shellword.Path(version.Repo) + " --literal-pathspecs restore"
	relative := " -- " + shellword.Quote(strings.TrimPrefix(name, version.Repo+"/"))
	if version.Commit == "" {
		return "git has it staged", command + relative
	}
	commit := version.Commit
	if !strings.HasPrefix(commit, "HEAD") {
		commit = commit[:min(len(commit), 12)]
	}
	command += " --source=" + shellword.Quote(commit) + relative
	if version.Stash {
		return "a stash has it", command
	}
	return "commit " + commit + " has it", command
}
