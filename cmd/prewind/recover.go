package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/recovery"
)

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
	command.ValidArgsFunction = completeLosses
	command.Flags().StringVar(&to, "to", "", "write under this `folder` instead, and replace nothing")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		p, home, err := findHome()
		if err != nil {
			return err
		} else if to == "" && command.Flags().Changed("to") {
			return errors.New("--to needs a folder")
		}
		return a.runRecover(command.Context(), p, home, arguments, to)
	}
	return command
}

func (a *app) runRecover(ctx context.Context, p place, home claudecode.Home, arguments []string, to string) error {
	wish, past, err := wishOf(ctx, p, home, arguments)
	if err != nil {
		return err
	}
	if past == nil || len(wish.Paths) > 0 {
		if past, err = readPast(ctx, home, p.folder, wish.Paths); err != nil {
			return err
		}
	}
	const note = "lost work"
	if to == "" {
		return a.carryOut(ctx, p, recovery.PlanRecover(past, wish).Plan, note)
	}
	wish.To = pathname.From(p.folder, to)
	plan := recovery.PlanRecover(past, wish).Plan
	a.printCopies(plan, p.folder, to)
	return a.goAhead(ctx, p, plan, note)
}

// wishOf tells paths from versions. It also returns the history that the versions are in, if there are any.
func wishOf(ctx context.Context, p place, home claudecode.Home, arguments []string) (wish recovery.Wish, past *claudecode.Past, _ error) {
	for _, argument := range arguments {
		name := pathname.From(p.folder, argument)
		if !oid.IsName(argument) || host.Exists(name) {
			wish.Paths = append(wish.Paths, name)
			continue
		}
		progress, _ := startReading()
		version, in, err := recovery.Find(ctx, home, p.folder, argument)
		progress.Done()
		switch {
		case errors.Is(err, recovery.ErrNoVersion): // a lost file may have such a name
			wish.Paths = append(wish.Paths, name)
		case err != nil:
			return wish, nil, err
		default:
			wish.Versions, past = append(wish.Versions, version), in
		}
	}
	return wish, past, nil
}
