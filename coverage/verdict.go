package coverage

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/restore"
)

// judge holds a plan against the past.
type judge struct {
	past
	plan  restore.Plan
	files map[string]restore.File // of the plan, by tracked and real path
	// restored is what the plan leaves at the real paths that it changes.
	restored map[string]checkpoint.Node
}

func newJudge(t Timeline, plan restore.Plan) judge {
	j := judge{past: t.past, plan: plan, files: map[string]restore.File{}, restored: map[string]checkpoint.Node{}}
	for _, file := range plan.Files {
		j.files[file.Path] = file
		if file.Changes() {
			j.files[file.Real] = file
		}
	}
	after := plan.Apply().Disk()
	for _, name := range differences(t.state.Disk(), after) {
		if node := held(after, name); node.Kind != checkpoint.File || node.Content.Known() {
			j.restored[name] = node
		}
	}
	return j
}

// leaves reports whether a path is as some estimate has it once the plan has been carried out.
func (j judge) leaves(d history.Difference, e history.Estimate) bool {
	node, changes := j.restored[d.Path]
	switch {
	case !changes:
		return e.Same(d.After)
	case !e.Known || e.Kind != node.Kind:
		return false
	case e.Kind == checkpoint.File:
		return (e.Size < 0 || e.Size == node.Content.Size()) && j.digest(e.File) == node.Content.String()
	}
	return e.Kind != checkpoint.Symlink || e.ID == history.Bytes([]byte(node.Target)).ID
}

func (j judge) verdict(d history.Difference) (v Verdict, changed bool) {
	then, doubt := d.Before, ""
	if earlier := then.Earlier; earlier != nil {
		// Of two things that it may have held, speak of one that needs recovering.
		doubt = "; nothing recorded when it changed, so it may have held another version then"
		if j.leaves(d, then) && (!j.leaves(d, *earlier) || then.Same(d.After)) {
			then = *earlier
		}
	}
	if then.Same(d.After) && j.leaves(d, then) {
		return v, false
	}
	v = Verdict{Path: d.Path, Certain: then.Certain && d.After.Known && len(j.plan.Doubts) == 0, Cause: firstCause(d.Causes)}
	v.Rule = cmp.Or(j.plan.Rule, j.files[d.Path].Rule, restore.IgnoresUntracked)
	if _, changes := j.restored[d.Path]; changes && !j.files[d.Path].Destroys {
		v.UndoesHandEdit = undoesHandEdit(d, j.leaves(d, then))
	}
	if j.leaves(d, then) && d.After.Known {
		v.By, v.Reason = Rewind, "/rewind undoes its changes"
		return v, true
	}
	v.By, v.Reason, v.Command = j.means(then, d.After)
	if d.Before.HasContent() && j.leaves(d, d.Before) {
		v.Command = "" // the restore may leave it just as it was, which no command should replace
	}
	if _, changes := j.restored[d.Path]; v.Command != "" && !changes && d.After.Kind == checkpoint.File {
		v.Replaces = j.keeper(j.plan.Prompt, d.After.Version).git == nil
	}
	v.Reason = j.whyLeft(d.Path, then) + v.Reason + doubt
	return v, true
}

// undoesHandEdit looks among a file's changes. Unless it goes back wholly, those before its first edit are in its backup, and stay.
func undoesHandEdit(d history.Difference, wholly bool) bool {
	causes := d.Causes
	if !wholly {
		causes = causes[max(slices.IndexFunc(causes, history.Cause.ByEditTool), 0):]
	}
	return slices.ContainsFunc(causes, func(c history.Cause) bool { return c.By == history.Outside && c.Tool == "" })
}

// firstCause prefers a change that is known to have happened to one that is inferred.
func firstCause(causes []history.Cause) history.Cause {
	for _, cause := range causes {
		if !cause.Guessed {
			return cause
		}
	}
	return append(causes, history.Cause{By: history.Outside, Guessed: true})[0]
}

// whyLeft says what the rewind does with a file that it tracks and still gets wrong. It is empty for any other.
func (j judge) whyLeft(name string, then history.Estimate) string {
	file, planned := j.files[name]
	restored, changes := j.restored[name]
	switch {
	case changes && restored.Kind == checkpoint.Absent && then.HasContent():
		return "/rewind deletes it, although it existed then; "
	case changes && planned && then.Known && !then.HasContent():
		return "/rewind writes it, instead of removing it; "
	case changes && planned:
		return "/rewind gives it content from another time; "
	case file.Changes():
		return "/rewind changes it; "
	case planned:
		return "/rewind leaves it, since " + file.Reason + "; "
	}
	return ""
}

func (j judge) means(then, now history.Estimate) (by Means, reason, command string) {
	target, k := shellword.Path(then.Path), j.keeper(j.plan.Prompt, then.Version)
	switch {
	case !now.Known:
		return Unknown, "what is there now cannot be seen from here", ""
	case then.Kind == checkpoint.Absent && then.Certain:
		return Delete, "it did not exist then", "rm -f " + target
	case then.Kind == checkpoint.Absent && then.Known: // with no command, since it may have been there
		return Delete, "it is not proven that it came later, so look before you delete it", ""
	case then.Kind == checkpoint.Absent:
		return Unknown, "nothing shows whether it existed then", ""
	case k.git != nil && k.git.Keeper != history.Nobody:
		reason, command = fromGit(then.Path, *k.git)
		if !then.Certain {
			reason += ", less any changes that were uncommitted then"
		}
		return GitCopy, reason, command
	case then.Known && then.Certain && k.state != "":
		return Floor, "prewind saved it at the prompt", "prewind floor restore " + k.state + " " + target
	}
	by, reason, command = j.beyondGit(then, k)
	if by == Nothing && k.gitFailed {
		return Unknown, "git could not be asked whether it has it", ""
	}
	return by, reason, command
}

var sourceWords = map[history.Source]string{
	history.InFloor:      "prewind saved it",
	history.InGit:        "git still has it, though on no branch",
	history.InBackup:     "one of Claude Code's backups has it",
	history.InTranscript: "the transcript has it",
}

// beyondGit looks for a content that no branch, stash or index has.
func (j judge) beyondGit(then history.Estimate, k keeper) (by Means, reason, command string) {
	reason = sourceWords[then.From]
	switch {
	case !then.Known:
		return Nothing, "no commit, backup or transcript has all that it held then", ""
	case reason == "" && k.holder == then.Path:
		return Nothing, "it has that content now, and nothing else does: copy it before you rewind", ""
	case reason == "" && k.holder != "":
		reason = path.Base(k.holder) + " holds the same now"
	case reason == "" && then.Kind == checkpoint.Symlink:
		target, _ := then.Read()
		return Nothing, "it was a symlink, which you can make again", fmt.Sprintf("ln -sfn -- %s %s", shellword.Quote(string(target)), shellword.Path(then.Path))
	case reason == "":
		return Nothing, "no commit, backup or transcript has what it held then", ""
	}
	if then.Doubt != "" {
		reason += ", but " + then.Doubt
	}
	command = fmt.Sprint("prewind recover ", then.Name())
	if then.From == history.InFloor {
		return Floor, reason, command
	}
	return History, reason, command
}

func fromGit(name string, kept replay.Kept) (reason, command string) {
	command = "git -C " + shellword.Path(kept.Repo) + " --literal-pathspecs restore"
	relative := " -- " + shellword.Quote(strings.TrimPrefix(name, kept.Repo+"/"))
	if kept.Commit == "" {
		return "git has it staged", command + relative
	}
	commit := kept.Commit
	if isID := strings.Trim(commit, "0123456789abcdef") == ""; isID {
		commit = commit[:min(len(commit), 12)]
	}
	command += " --source=" + shellword.Quote(commit) + relative
	if kept.Keeper == history.Stash {
		return "a stash has it", command
	}
	return "commit " + commit + " has it", command
}
