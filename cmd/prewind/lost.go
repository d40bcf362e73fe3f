package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

func findHome() (place, claudecode.Home, error) {
	p, err := findPlace()
	if err != nil {
		return p, claudecode.Home{}, err
	}
	home, err := claudecode.DefaultHome()
	return p, home, err
}

// startReading shows progress on a terminal. Its function takes the share that is done.
func startReading() (*term.Progress, func(share float64)) {
	progress := term.StartProgress(os.Stderr, "Reading the sessions")
	return progress, func(share float64) { progress.Set(fmt.Sprintf("Reading the sessions: %.0f%%", 100*share)) }
}

func readPast(ctx context.Context, home claudecode.Home, folder string, paths []string) (*claudecode.Past, error) {
	progress, report := startReading()
	past, err := home.History(ctx, folder, claudecode.Query{Paths: paths, Progress: report})
	if progress.Done(); err == nil {
		warn(past.Warnings...)
	}
	return past, err
}

func (a *app) lost() *cobra.Command {
	var all bool
	command := a.withJSON(&cobra.Command{
		Use:   "lost [PATH...]",
		Short: "Find the work that this project has lost, and how to get it back",
		Long: `List the work that this project once had, and that neither the working tree nor a
branch has now: what a deletion, a reset, an overwrite or a /rewind took. It looks
in every session, Claude Code's backups, git and the floor, and changes nothing.`,
		Example: "  prewind lost\n  prewind lost src --all",
	})
	command.Flags().BoolVar(&all, "all", false, "list every loss, and not only a screenful of the latest")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		p, home, err := findHome()
		if err != nil {
			return err
		}
		past, err := readPast(command.Context(), home, p.folder, p.absolute(arguments))
		if err != nil {
			return err
		}
		losses := recovery.Lost(past, p.absolute(arguments))
		if a.json {
			return printJSON(losses)
		}
		a.printLosses(losses, p.folder, all)
		if past.Sessions == 0 {
			a.out.Line(term.Warn, "No Claude Code session in %s is for this project. Run this where Claude Code ran, or try `prewind log --all NAME`.", home.Dir)
		}
		return nil
	}
	return command
}

// screenful is how many lines the losses may take, and perLoss how many files one of them may name.
const screenful, perLoss = 14, 5

func (a *app) printLosses(losses recovery.Losses, folder string, all bool) {
	if len(losses.Files) == 0 {
		a.out.Line(term.Bold, "No lost work was found.")
	} else {
		a.out.Line(term.Bold, "Lost work, the latest first:")
	}
	lines, shown := 0, 0
	for _, group := range losses.ByCause() {
		if lines >= screenful && !all {
			break
		}
		var rows [][]string
		for i, loss := range group {
			if i == perLoss && !all {
				break
			}
			rows = append(rows, lossRow(loss, folder))
		}
		shown += len(rows)
		if more := len(group) - len(rows); more > 0 {
			rows = append(rows, []string{fmt.Sprintf("and %d more", more)})
		}
		a.section(term.Warn, when(group[0].At)+"  "+lossText(group[0]), rows)
		lines += len(rows) + 2
	}
	a.printUnnamed(losses, all)
	a.out.Blank()
	if more := len(losses.Files) - shown; more > 0 {
		a.out.Line(term.Plain, "`prewind lost --all` lists %d more.", more)
	}
	if slices.ContainsFunc(losses.Files, func(l history.Loss) bool { return !l.Gone }) {
		a.out.Line(term.Good, "`prewind recover` puts it all back, and `prewind recover --to FOLDER` copies it out. Both ask first.")
	} else {
		a.out.Line(term.Faint, "Ordinary edits are not listed here. `prewind log FILE` has every version, and `prewind log -S TEXT` finds a line.")
	}
}

func lossText(loss history.Loss) string {
	switch loss.How {
	case history.Dropped:
		return "left in a commit or a stash that no branch leads to"
	case history.Rewound:
		return "taken back " + causeText(loss.By)
	default:
		return string(loss.How) + " " + causeText(loss.By)
	}
}

func lossRow(loss history.Loss, folder string) []string {
	row := []string{pathname.Relative(folder, loss.Path), recovery.Command(loss)}
	switch {
	case loss.Gone && loss.ID == "":
		row[1] = "GONE: no transcript, backup or git object has it"
	case loss.Gone && loss.Fragment:
		row = append(row, "GONE but for these lines")
	case loss.Gone:
		row = append(row, "its last change is GONE, and this is from before")
	case !loss.Exact:
		row = append(row, "may not be exact")
	case loss.Newer:
		row = append(row, "replaces newer work")
	}
	return row
}

// printUnnamed is for the losses that no file's name is known for.
func (a *app) printUnnamed(losses recovery.Losses, all bool) {
	var rows [][]string
	for i, note := range losses.Removals {
		if i < 2 || all {
			rows = append(rows, []string{fmt.Sprintf("%s  `%s`: %s", when(note.Cause.Time), term.Brief(note.Cause.Command, 40), note.Text)})
		}
	}
	if count := len(losses.Orphans); count > 0 && !all {
		rows = append(rows, []string{"git has " + term.Count(count, "file") + " without a name, as after `git add` and a reset: `prewind lost --all` lists them"})
	}
	for _, orphan := range losses.Orphans {
		if data, _ := orphan.Read(); all { // one that is too large to read shows no start
			rows = append(rows, []string{fmt.Sprintf("%s  prewind show %s  staged, name unknown: %s", when(orphan.Time), orphan.Name(), term.Brief(string(data), 40))})
		}
	}
	a.section(term.Warn, "Also:", rows)
}

func (a *app) recover() *cobra.Command {
	var to string
	command := a.withPlan(&cobra.Command{
		Use:   "recover [PATH|VERSION...]",
		Short: "Put lost work back",
		Long: `Put back what "prewind lost" lists: all of it, or some paths. A file that has been
worked on since is replaced only if you name it. A VERSION, from "prewind lost" or
"prewind log", goes back to its own path. It shows the plan and asks first, and
"prewind undo" takes it back.`,
		Example: "  prewind recover\n  prewind recover src/app.js\n  prewind recover 3fa9c41b07de --to ~/found",
	})
	command.Flags().StringVar(&to, "to", "", "write under this `folder` instead, and replace nothing")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		ctx := command.Context()
		p, home, err := findHome()
		if err != nil {
			return err
		}
		var wish recovery.Wish
		var past *claudecode.Past
		if to != "" {
			wish.To = pathname.From(p.folder, to)
		}
		for _, argument := range arguments {
			name := pathname.From(p.folder, argument)
			if !history.CouldName(argument) || host.Exists(name) {
				wish.Paths = append(wish.Paths, name)
				continue
			}
			version, in, err := recovery.Find(ctx, home, p.folder, argument)
			if err != nil {
				return err
			}
			wish.Versions, past = append(wish.Versions, version), in
		}
		if past == nil || len(wish.Paths) > 0 {
			if past, err = readPast(ctx, home, p.folder, wish.Paths); err != nil {
				return err
			}
		}
		a.out.Line(term.Bold, "Recovering lost work")
		return a.carryOut(ctx, p, recovery.PlanRecover(past, wish).Plan, "lost work")
	}
	return command
}
