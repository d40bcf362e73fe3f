package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) list() *cobra.Command {
	command := a.withJSON(&cobra.Command{
		Use:     "list",
		Short:   "Show a session's /rewind menu, and why a prompt has no code restore",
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
		a.printSession(session)
		if !session.BackupsGone && session.State.Backups() == 0 {
			a.out.Line(term.Faint, "It has no backups here.")
		}
		a.out.Blank()
		a.printMenu(rows)
		a.printWithheld(rows)
		a.printDoubts(session.State.Doubts())
		return nil
	}
	return command
}

// printWithheld names the prompts that are in the menu with a checkpoint, and yet have no code action there.
func (a *app) printWithheld(rows []restore.Row) {
	var names []string
	for _, row := range rows {
		if row.Shown && row.Rule == "" && !row.Offered() {
			names = append(names, strconv.Itoa(row.Prompt.Number))
		}
	}
	if len(names) == 0 {
		return
	}
	a.out.Blank()
	a.out.Line(term.Warn, "The menu offers no code restore at %s, since its preview shows no change there (menu.code-actions).", strings.Join(names, ", "))
	a.out.Line(term.Plain, "`prewind restore %s` also takes back what commands did.", names[0])
}

// printMenu gives each reason for a missing code restore once, under the rows.
func (a *app) printMenu(rows []restore.Row) {
	var table, notes [][]string
	marks := map[string]string{}
	for _, row := range rows {
		label := row.Label()
		if row.Reason != "" {
			if marks[row.Reason] == "" {
				marks[row.Reason] = "[" + strconv.Itoa(len(marks)+1) + "]"
				notes = append(notes, []string{marks[row.Reason], row.Reason + " (" + string(row.Rule) + ")"})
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
