package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/browse"
	"github.com/prewind/prewind/internal/term"
)

func (a *app) browse() *cobra.Command {
	return &cobra.Command{
		Use:   "browse",
		Short: "Look through lost work, files and prompts, and pick what to put back",
		Long: `Look through this project's lost work, every version of its files, and what each
prompt changed, with the changed lines beside them. The keys are on the screen.
Before it changes a file it shows the plan and asks, and "prewind undo" takes
that back.`,
		Example: "  prewind browse",
		Args:    needs(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if !term.IsTerminal(os.Stdin) || !term.IsTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
				return errors.New("browse needs a terminal. Without one, `prewind lost` lists lost work, and `prewind log FILE` a file's versions")
			}
			ctx, browser := command.Context(), browse.New()
			for {
				arguments, err := showBrowser(ctx, browser)
				if err != nil || arguments == nil {
					return err
				} else if err := a.runPicked(ctx, arguments); err != nil {
					return err
				}
			}
		},
	}
}

// showBrowser shows the project as it is now, and returns the arguments of the command that the user picks.
func showBrowser(ctx context.Context, browser *browse.Browser) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p, home, err := findHome()
	if err != nil {
		return nil, err
	}
	past, err := readPast(ctx, home, p.folder, nil)
	if err != nil {
		return nil, err
	}
	return browser.Show(ctx, browse.Project{Home: home, Folder: p.folder, Past: past})
}

// runPicked runs a command as if it had been typed, so that its plan comes from the files as they
// are by now. It waits until the outcome has been read. A command that fails does not end the browsing.
func (a *app) runPicked(ctx context.Context, arguments []string) error {
	a.out.Blank()
	root := (&app{out: a.out}).root()
	root.SetArgs(arguments)
	failure := root.ExecuteContext(ctx)
	if err := errors.Join(a.out.Flush(), ctx.Err()); err != nil {
		return err
	}
	if failure != nil && !errors.Is(failure, errReported) {
		warn(failure.Error() + advice(failure))
	}
	ask(ctx, "Press Enter to go back to the list. ")
	return ctx.Err()
}
