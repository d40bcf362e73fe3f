package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/pathname"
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
		withheld := withheldRows(session.State, rows)
		if a.json {
			return printJSON(listDocument(session, rows, withheld))
		}
		a.printSession(session)
		if !session.BackupsGone && session.State.Backups() == 0 {
			a.out.Line(term.Faint, "It has no backups here.")
		}
		a.out.Blank()
		a.printMenu(rows)
		a.printWithheld(withheld)
		a.printDoubts(session.State.Doubts())
		return nil
	}
	return command
}

// withheldRows lists, by number, the prompts that are in the menu with a checkpoint, and yet have no code action there.
func withheldRows(state checkpoint.State, rows []restore.Row) (withheld []int) {
	for _, row := range rows {
		if !row.Shown || row.Rule != "" {
			continue
		}
		if plan, err := restore.NewPlan(state, row.Prompt.ID); err == nil && !plan.Previewed() {
			withheld = append(withheld, row.Prompt.Number)
		}
	}
	return withheld
}

func (a *app) printWithheld(numbers []int) {
	if len(numbers) == 0 {
		return
	}
	var names []string
	for _, number := range numbers {
		names = append(names, strconv.Itoa(number))
	}
	a.out.Blank()
	a.out.Line(term.Warn, "The menu offers no code restore at %s, since its preview shows no change there (menu.code-actions).", strings.Join(names, ", "))
	a.out.Line(term.Plain, "`prewind restore %d` also takes back what commands did.", numbers[0])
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

type promptJSON struct {
	Number int       `json:"number"`
	UUID   string    `json:"uuid"`
	Kind   string    `json:"kind"`
	Text   string    `json:"text"`
	Time   time.Time `json:"time,omitzero"`
}

func describePrompt(p checkpoint.Prompt) promptJSON {
	kinds := [...]string{"typed", "command", "shell", "mid_turn", "summary"}
	return promptJSON{p.Number, p.ID, kinds[p.Kind], p.Text, p.Time}
}

type rowJSON struct {
	promptJSON
	InMenu     bool         `json:"in_menu"`
	Restorable bool         `json:"restorable"`
	Offered    bool         `json:"offered"`
	Label      string       `json:"label"`
	Changed    []string     `json:"changed"`
	Rule       restore.Rule `json:"rule,omitempty"`
	Reason     string       `json:"reason,omitempty"`
}

type listJSON struct {
	Session sessionJSON `json:"session"`
	Prompts []rowJSON   `json:"prompts"`
	Doubts  []string    `json:"doubts"`
}

func listDocument(session *claudecode.Session, rows []restore.Row, withheld []int) listJSON {
	document := listJSON{Session: describeSession(session), Doubts: session.State.Doubts()}
	for _, row := range rows {
		for i, name := range row.Changed {
			row.Changed[i] = pathname.Display(name)
		}
		restorable := row.Rule == ""
		document.Prompts = append(document.Prompts, rowJSON{
			promptJSON: describePrompt(row.Prompt), InMenu: row.Shown, Restorable: restorable,
			Offered: row.Shown && restorable && !slices.Contains(withheld, row.Prompt.Number),
			Label:   row.Label(), Changed: row.Changed, Rule: row.Rule, Reason: row.Reason,
		})
	}
	return document
}
