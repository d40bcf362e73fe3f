package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
)

// form is one way to write a verb. Both the parser and the printer go by it.
//
// Upper-case words are slots for a Step's fields, a|b is a choice, and a slot
// with "..." takes the rest of the line. A verb is printed in the first of its
// forms that has a slot for every field that is set.
type form struct {
	verb    Verb
	pattern string
}

// dropsNewline reports whether the form is for a text that gets no newline.
func (f form) dropsNewline() bool {
	return strings.HasSuffix(f.pattern, " no-newline") || strings.HasPrefix(f.pattern, "echo -n ")
}

const (
	scopeWords  = "environment|user|project|local|flag|managed"
	actionWords = "both|conversation|code|summarize-from|summarize-up-to|never-mind"
)

var stepForms = []form{
	{Version, "version TEXT"},
	{SDK, "sdk"},
	{Cap, "cap N"},

	{File, "file PATH TEXT"},
	{File, "file PATH TEXT no-newline"},
	{File, "file PATH TEXT after FILLER dots"},
	{Prompt, "prompt"},
	{Prompt, "prompt TEXT"},
	{Idle, "idle N prompts"},
	{Slash, "slash TEXT"},
	{Message, "message TEXT"},
	{Edit, "edit PATH TEXT"},
	{Edit, "edit PATH TEXT no-newline"},
	{Edit, "edit PATH TEXT after FILLER dots"},
	{Sed, "sed PATH TEXT"},
	{Bash, "bash COMMANDS"},
	{Bang, "! COMMANDS"},
	{End, "end"},
	{Commit, "commit"},
	{Commit, "commit PATHS..."},
	{Compact, "compact"},
	{Exit, "exit"},
	{Resume, "resume"},
	{Resume, "resume session N"},
	{Fork, "fork"},
	{Clear, "clear"},
	{Set, "set " + scopeWords + " checkpointing|disable-variable|sdk-variable on|off"},
	{KeepDays, "set " + scopeWords + " keep-days N"},
	{Permission, "permission TEXT"},
	{Wait, "wait N days|day|hours|hour|minutes|minute"},
	{Sweep, "sweep"},
	{LoseBackup, "lose-backup N PATH"},
	{LinkBackup, "link-backup N PATH"},
	{Rewind, "rewind N " + actionWords},
	{PreviousSession, "rewind previous-session"},
	{Predict, "predict N"},
	{Gate, "gate on|off"},

	{expectFile, "expect file PATH TEXT"},
	{expectFile, "expect file PATH TEXT no-newline"},
	{expectFile, "expect file PATH TEXT after FILLER dots"},
	{expectAbsent, "expect absent PATH"},
	{expectMode, "expect mode PATH MODE"},
	{expectStatus, "expect status ok|nothing_restored|no_checkpoint"},
	{expectStatus, "expect status ok|nothing_restored|no_checkpoint TEXT"},
	{expectPlan, "expect plan PATH write|delete|skip|fail|miss|keep"},
	{expectPlan, "expect plan PATH write|delete|skip|fail|miss|keep TEXT"},
	{expectUntouched, "expect untouched PATH"},
	{expectDestroys, "expect destroys PATHS..."},
	{expectMessage, "expect message TEXT"},
	{expectInput, "expect input TEXT"},
	{expectPermission, "expect permission TEXT"},
	{expectMenu, "expect menu WORDS..."},
	{expectRow, "expect row N TEXT"},
	{expectActions, "expect actions N WORDS..."},
	{expectBackups, "expect backups COUNT"},
	{expectCoverage, "expect coverage N PATH rewind|git|floor|history|delete|nothing|unchanged"},
	{expectRefused, "expect refused PATHS..."},
	{expectAllowed, "expect allowed"},
	{expectSkipped, "expect reply skipped-links COUNT"},
	{expectError, "expect reply error TEXT"},
	{expectPrevious, "expect previous-session none"},
	{expectPrevious, "expect previous-session N"},
}

var commandForms = []form{
	{Overwrite, "echo TEXT > PATH"},
	{Overwrite, "echo -n TEXT > PATH"},
	{Append, "echo TEXT >> PATH"},
	{Remove, "rm PATH"},
	{Remove, "rm -rf|-fr|-r|-f PATH"},
	{Move, "mv PATH TO"},
	{CopyTimes, "cp -p PATH TO"},
	{Copy, "cp PATH TO"},
	{Symlink, "ln -sf TARGET TO"},
	{Symlink, "ln -s TARGET TO"},
	{HardLink, "ln -f PATH TO"},
	{HardLink, "ln PATH TO"},
	{Chmod, "chmod MODE PATH"},
	{Touch, "touch PATH"},
	{Mkdir, "mkdir -p PATH"},
	{Mkdir, "mkdir PATH"},
	{GitReset, "git reset --hard"},
	{GitReset, "git reset --hard REVISION"},
	{GitBranch, "git checkout -b REVISION"},
	{GitCheckout, "git checkout PATHSPECS..."},
	{GitRestore, "git checkout -- PATHSPECS..."},
	{GitRestore, "git checkout REVISION -- PATHSPECS..."},
	{GitRestore, "git restore PATHSPECS..."},
	{GitClean, "git clean -fd|-df|-fdx|-dfx|-xdf|-xfd"},
}

var opaqueForms = []form{
	{Opaque, "TEXT does nothing"},
	{Opaque, "TEXT does COMMANDS"},
}

// actorWords go before edit, sed and bash. A hand's commands follow at once.
var actorWords = map[checkpoint.Actor]string{
	checkpoint.Skill:           "skill",
	checkpoint.BackgroundSkill: "background-skill",
	checkpoint.Agent:           "agent",
	checkpoint.BackgroundAgent: "background-agent",
	checkpoint.Hand:            "hand",
	checkpoint.OtherSession:    "other-session",
}

// check makes sure that a step which was built by hand has the choices and the number that its verb needs.
func (s Step) check() error {
	var problem error
	for _, forms := range [][]form{stepForms, commandForms, opaqueForms} {
		for _, f := range forms {
			switch {
			case f.verb != s.Verb:
			case f.isFilledBy(s):
				for _, command := range s.Commands {
					if err := command.check(); err != nil {
						return err
					}
				}
				return nil
			default:
				problem = fmt.Errorf("the step lacks some part of `%s`", f.pattern)
			}
		}
	}
	return cmp.Or(problem, fmt.Errorf("unknown step %q", s.Verb))
}

func (f form) isFilledBy(s Step) bool {
	choices := s.Words
	for slot := range strings.FieldsSeq(f.pattern) {
		switch {
		case slot == "N" && (s.Number < 1 || s.Number > maxNumber):
			return false
		case strings.Contains(slot, "|"):
			if len(choices) == 0 || !slices.Contains(strings.Split(slot, "|"), choices[0]) {
				return false
			}
			choices = choices[1:]
		}
	}
	return true
}
