package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
)

func (a *app) coverage() *cobra.Command {
	var check bool
	command := a.withJSON(&cobra.Command{
		Use:   "coverage [PROMPT]",
		Short: "List every file changed since a prompt, and what can undo each change",
		Long: `List every file changed since a prompt, by default the oldest that /rewind can reach.
Say for each whether /rewind undoes the change, whether prewind can, or whether what
it held is gone. Nothing is changed.`,
		Example: "  prewind coverage\n  prewind coverage 3 --check\n  prewind coverage --html coverage.html",
		Args:    needs(0, 1),
	})
	flags := withSession(a.withAll(command))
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
			f := flags.forecast(session, report)
			a.printOpening(f)
			a.printDestroyed(f)
			a.printVerdicts(f, true)
			a.out.Blank()
			a.out.Line(term.Faint, say.Unlisted)
			a.printSession(session)
			a.repeatAnswer(f)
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
