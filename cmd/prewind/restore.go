package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

func (a *app) restore() *cobra.Command {
	var end bool
	command := a.withPlan(&cobra.Command{
		Use:   "restore PROMPT [PATH...]",
		Short: "Put every file back as it was at a prompt, whoever changed it",
		Long: `Put every file, or some, back as it was at a prompt, whether Claude, a command or you
changed it. It uses git, Claude Code's backups and transcripts, and any copies that
prewind has saved. Where those leave a doubt, it leaves the file alone and says so.
It shows the plan and asks first, and "prewind undo" takes it back.`,
		Example: "  prewind restore 3\n  prewind restore 3 --end\n  prewind restore 3 config/settings.json --yes",
		Args:    needs(1, -1),
	})
	flags := withSession(command)
	command.Flags().BoolVar(&end, "end", false, "go to the end of that prompt's turn, and not its start")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		ctx := command.Context()
		if err := flags.choose(ctx); err != nil {
			return err
		}
		p, turn, title, err := flags.openTurn(ctx, arguments[0])
		if err != nil {
			return err
		}
		moment, words := recovery.AtStart, "before"
		if end {
			moment, words = recovery.AtEnd, "the end of"
		}
		progress := term.StartProgress(os.Stderr, "Comparing with the present")
		plan, err := turn.PlanRestore(ctx, moment, p.absolute(arguments[1:]))
		if progress.Done(); err != nil {
			return err
		}
		a.out.Line(term.Plain, "Going back to %s %s", words, title)
		a.printChanges(plan.Plan, p.folder)
		a.printAuthors(plan, turn.Session, p.folder)
		return a.goAhead(ctx, p, plan.Plan, fmt.Sprintf("prompt %d", turn.Prompt))
	}
	return command
}

func (a *app) revert() *cobra.Command {
	var markers bool
	command := a.withPlan(&cobra.Command{
		Use:   "revert PROMPT [PATH...]",
		Short: "Undo one turn, and keep the later ones",
		Long: `Undo what one turn changed, by any tool, and keep all that came later. If later
changes touch the same lines, nothing is changed unless you add --markers. It
shows the plan and asks first, and "prewind undo" takes it back.`,
		Example: "  prewind revert 3\n  prewind revert 3 src/app.js --markers",
		Args:    needs(1, -1),
	})
	flags := withSession(command)
	command.Flags().BoolVar(&markers, "markers", false, "go ahead in spite of conflicts, and mark them in the files as git does")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		if err := flags.choose(command.Context()); err != nil {
			return err
		}
		p, turn, title, err := flags.openTurn(command.Context(), arguments[0])
		if err != nil {
			return err
		}
		choice := recovery.ChangeNothing
		if markers {
			choice = recovery.LeaveMarkers
		}
		plan := turn.PlanRevert(p.absolute(arguments[1:]), choice)
		a.out.Line(term.Plain, "Undoing only %s", title)
		if len(plan.Conflicts) > 0 && !markers {
			a.printProblems(term.Bad, "Nothing was changed, since later work conflicts:", plan.Conflicts, p.folder)
			a.out.Blank()
			a.out.Line(term.Plain, "Name only the other files, or add --markers to revert the rest and mark the lines that conflict.")
			return errReported
		}
		a.printChanges(plan.Plan, p.folder)
		a.printAuthors(plan, turn.Session, p.folder)
		a.printProblems(term.Bad, "These conflict, and are for you to settle:", plan.Conflicts, p.folder)
		err = a.goAhead(command.Context(), p, plan.Plan, fmt.Sprintf("prompt %d's changes", turn.Prompt))
		if err == nil && len(plan.Conflicts) > 0 {
			return errReported
		}
		return err
	}
	return command
}

// openTurn opens the session, and the history around one of its prompts. title names that prompt.
func (f *sessionFlags) openTurn(ctx context.Context, reference string) (p place, turn recovery.Turn, title string, err error) {
	if p, err = findPlace(); err != nil {
		return p, turn, "", err
	}
	f.History = true
	session, prompt, err := f.openAt(ctx, reference)
	if err != nil {
		return p, turn, "", err
	}
	progress := term.StartProgress(os.Stderr, "Looking at commands, files and git")
	turn, err = recovery.OpenTurn(ctx, session, prompt)
	if progress.Done(); err == nil {
		warn(turn.Past.Warnings...)
	}
	return p, turn, fmt.Sprintf(`prompt %d, "%s"`, prompt.Number, promptText(prompt, 60)), err
}

// printAuthors says whose changes a plan takes back, and names the files in which they are not this session's.
func (a *app) printAuthors(plan recovery.Plan, session, folder string) {
	var rows [][]string
	for _, author := range plan.Authors(session) {
		row := []string{author.Who, term.Count(len(author.Paths), "file")}
		if !author.Own {
			row[1] += ": " + someNames(author.Paths, folder)
		}
		rows = append(rows, row)
	}
	a.section(term.Plain, "It undoes changes that were made:", rows)
	if len(plan.Problems) > 0 {
		a.out.Blank()
		a.out.Line(term.Plain, "For a file that it does not put back, pick a version yourself: prewind log FILE")
	}
}
