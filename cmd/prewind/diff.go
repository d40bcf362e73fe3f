package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
)

func (a *app) turnDiff() *cobra.Command {
	command := a.withJSON(&cobra.Command{
		Use:   "diff PROMPT [PATH...]",
		Short: "Show what one turn changed, by any tool, as a patch",
		Long: `Show what one turn changed, by any tool, as a patch that "git apply" takes at the
top of the project. Files that it has to leave out are named on standard error.`,
		Example: "  prewind diff 3\n  prewind diff 3 src > turn.patch",
		Args:    needs(1, -1),
	})
	flags := withSession(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		p, turn, title, err := flags.openTurn(command.Context(), arguments[0])
		if err != nil {
			return err
		}
		patch := turn.Diff(p.absolute(arguments[1:]))
		if a.json {
			return printJSON(patch)
		}
		for _, problem := range patch.Problems {
			warn("left out " + pathname.Relative(p.folder, problem.Path) + ": " + problem.Reason)
		}
		if len(patch.Files)+len(patch.Problems) == 0 {
			warn("no file is known to have changed in " + title)
		}
		for _, file := range patch.Files {
			if !file.Exact() {
				warn(pathname.Relative(p.folder, file.Path) + " may not be exact: `prewind log` says why")
			}
			if term.IsTerminal(os.Stdout) {
				a.printDiff(file.Text)
			} else if _, err := os.Stdout.WriteString(file.Text); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

func (a *app) printDiff(diff string) {
	if diff != "" {
		a.out.Blank()
	}
	for line := range strings.Lines(diff) {
		style := map[byte]term.Style{'-': term.Red, '+': term.Good, '@': term.Faint}[line[0]]
		a.out.Verbatim(style, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
}
