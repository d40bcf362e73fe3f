package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) coverage() *cobra.Command {
	var check bool
	command := a.withJSON(&cobra.Command{
		Use:   "coverage [PROMPT]",
		Short: "List everything changed since a prompt, and what can bring each file back",
		Long: `List everything changed since a prompt, by default the oldest with a checkpoint,
and say for each file whether the rewind, git, prewind's floor, the history or
nothing brings it back, and with which command.`,
		Example: "  prewind coverage\n  prewind coverage 3 --check\n  prewind coverage --html coverage.html",
		Args:    needs(0, 1),
	})
	flags := withSession(command)
	command.Flags().BoolVar(&check, "check", false, "exit 3 if any work is, or may be, beyond recovery")
	html := withPage(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		flags.History = true
		session, err := flags.open(command.Context())
		if err != nil {
			return err
		}
		prompt, err := promptOrOldest(session, arguments)
		if err != nil {
			return err
		}
		timeline, err := timelineOf(command.Context(), session)
		if err != nil {
			return err
		}
		report, err := timeline.Report(prompt.ID)
		if err == nil && html.path != "" {
			err = html.write(session, timeline, prompt)
		}
		switch {
		case err != nil:
			return err
		case a.json:
			err = printJSON(coverageJSON{report.JSON(), session.JSON()})
		default:
			a.printCoverage(report, session.Folder)
			a.printDoubts(report.Plan.Doubts)
			a.out.Blank()
			a.out.Line(term.Faint, "For work that was made and lost since then, or in another session, run `prewind lost`.")
			a.printSession(session)
		}
		if err == nil && check && report.AtRisk() {
			return errAtRisk
		}
		return err
	}
	return command
}

func promptOrOldest(session *claudecode.Session, arguments []string) (checkpoint.Prompt, error) {
	if len(arguments) > 0 {
		return session.Prompt(arguments[0])
	}
	for _, c := range session.State.Checkpoints() {
		if prompt, err := session.State.Prompt(c.Prompt()); err == nil {
			return prompt, nil
		}
	}
	if prompts := session.State.Prompts(); len(prompts) > 0 {
		return prompts[0], nil
	}
	return checkpoint.Prompt{}, errors.New("the session has no prompts yet")
}

func timelineOf(ctx context.Context, session *claudecode.Session) (coverage.Timeline, error) {
	progress := term.StartProgress(os.Stderr, "Looking at commands, files and git")
	timeline, warnings, err := session.Timeline(ctx)
	progress.Done()
	warn(warnings...)
	return timeline, err
}

var meansHeadings = map[coverage.Means]struct {
	style term.Style
	text  string
}{
	coverage.Nothing: {term.Bad, "NOTHING brings back %s:"},
	coverage.History: {term.Warn, "Neither the rewind nor git, but prewind can bring back %s:"},
	coverage.Unknown: {term.Warn, "It is unknown what brings back %s:"},
	coverage.Floor:   {term.Warn, "Only prewind's floor brings back %s:"},
	coverage.GitCopy: {term.Warn, "Only git brings back %s:"},
	coverage.Delete:  {term.Plain, "The rewind leaves %s that came later:"},
	coverage.Rewind:  {term.Good, "The rewind undoes the changes to %s:"},
}

func (a *app) printCoverage(report coverage.Report, folder string) {
	prompt := report.Plan.Prompt
	a.out.Line(term.Bold, `Since prompt %d, "%s": %s`, prompt.Number, promptText(prompt, 60), report.Summary())
	if report.Plan.Status == restore.NoCheckpoint {
		a.out.Line(term.Warn, "This prompt has no code restore: %s.", report.Plan.Reason)
	} else if report.Plan.Destroys() {
		a.out.Line(term.Bad, "The rewind also DESTROYS newer work: see `prewind predict %d`.", prompt.Number)
	}
	a.printVerdicts(report, folder, coverage.AllMeans())
}

func (a *app) printVerdicts(report coverage.Report, folder string, shown []coverage.Means) {
	var commands [][]string
	var replaced []string
	for _, means := range shown {
		var rows [][]string
		for _, v := range report.Verdicts {
			if v.By != means {
				continue
			}
			row := []string{pathname.Relative(folder, v.Path), "changed " + causeText(v.Cause)}
			if !v.Certain && v.By != coverage.Unknown {
				row[0] += " (likely)"
			}
			if rows = append(rows, row); means != coverage.Rewind {
				rows = append(rows, []string{"", v.Reason})
			}
			if v.Command != "" {
				commands = append(commands, []string{v.Command})
			}
			if v.Replaces {
				replaced = append(replaced, v.Path)
			}
		}
		a.section(meansHeadings[means].style, fmt.Sprintf(meansHeadings[means].text, term.Count(report.Count(means), "file")), rows)
	}
	var notes [][]string
	for _, note := range report.Notes {
		if note.Cause.Command != "" {
			note.Text = fmt.Sprintf("prompt %d, `%s`: %s", note.Cause.Prompt, term.Brief(note.Cause.Command, 50), note.Text)
		}
		notes = append(notes, []string{note.Text})
	}
	if report.Opaque > 0 {
		notes = append(notes, []string{term.Count(report.Opaque, "command") + " could not be analysed. A file that one deleted is missed here, unless git tracked it."})
	}
	a.section(term.Warn, "Also:", notes)
	heading := "To put those as they were (if you also rewind, do that first):"
	if len(replaced) > 0 {
		heading = "To put those as they were, run ALL of this: the first line keeps the newer work that the rest replaces. If you also rewind, do that first."
		commands = slices.Insert(commands, 0, []string{saveCommand(replaced)})
	}
	a.section(term.Bold, heading, commands)
}

func saveCommand(paths []string) string {
	words := []string{"prewind floor save"}
	for _, path := range paths {
		words = append(words, shellword.Path(pathname.Display(path)))
	}
	return strings.Join(words, " ")
}

func causeText(cause history.Cause) string {
	cause.Command = term.Brief(cause.Command, 60)
	return cause.String()
}
