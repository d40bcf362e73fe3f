package main

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) list() *cobra.Command {
	command := a.withJSON(&cobra.Command{
		Use:     "list",
		Short:   "Number a session's prompts, as the /rewind menu shows them",
		Example: "  prewind list\n  prewind list --session 6de16418",
		Args:    needs(0, 0),
	})
	flags := withSession(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		session, err := flags.open(command.Context())
		if err != nil {
			return err
		}
		rows := restore.Menu(session.State)
		if a.json {
			return printJSON(listJSON{session.JSON(), rows, session.State.Doubts()})
		}
		a.out.Line(term.Bold, "This session has %s. Beside each is what the /rewind menu says that it changed.", term.Count(len(rows), "prompt"))
		if len(rows) > 0 {
			a.out.Line(term.Plain, "To see what going back to one would do: prewind predict NUMBER")
			a.out.Blank()
			a.printMenu(rows, false)
		}
		a.printWithheld(rows, flags.Session)
		a.printDoubts(session.State.Doubts())
		a.out.Blank()
		a.printSession(session)
		return nil
	}
	return command
}

// printWithheld names the prompts that are in the menu with a checkpoint, and yet have no code action there.
func (a *app) printWithheld(rows []restore.Row, session string) {
	var names []string
	first := 0
	for _, row := range rows {
		if row.Shown && row.Rule == "" && !row.Offered() {
			names, first = append(names, strconv.Itoa(row.Prompt.Number)), cmp.Or(first, row.Prompt.Number)
		}
	}
	if len(names) > 0 {
		a.out.Blank()
		a.out.Line(term.Warn, "/rewind offers no code restore at %s, since no file that it tracks has changed since.", term.Some(names, 10))
		a.out.Line(term.Plain, "To undo what commands did all the same: %s", say.Restore(first, session))
	}
}

// printMenu gives each reason for a missing code restore once, under the rows.
func (a *app) printMenu(rows []restore.Row, citing bool) {
	var table, notes [][]string
	marks := map[string]string{}
	for _, row := range rows {
		label := row.Label()
		if row.Reason != "" {
			if marks[row.Reason] == "" {
				marks[row.Reason] = "[" + strconv.Itoa(len(marks)+1) + "]"
				notes = append(notes, []string{marks[row.Reason], row.Reason + cite(row.Rule, citing)})
			}
			label += " " + marks[row.Reason]
		}
		if !row.Shown {
			label += ", not in the menu"
		}
		table = append(table, []string{strconv.Itoa(row.Prompt.Number), promptText(row.Prompt, 48), label})
	}
	if len(table) == 0 {
		a.out.Line(term.Plain, "There are no prompts.")
	}
	if a.out.Table(term.Plain, table); len(notes) > 0 {
		a.out.Blank()
		a.out.Table(term.Warn, notes)
	}
}

func promptText(prompt checkpoint.Prompt, limit int) string {
	switch {
	case prompt.Kind == checkpoint.Shell:
		return term.Brief("! "+prompt.Text, limit)
	case prompt.Text == "":
		return "(no text)"
	}
	return term.Brief(prompt.Text, limit)
}
