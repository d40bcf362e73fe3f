package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

func (a *app) undo() *cobra.Command {
	return a.withPlan(&cobra.Command{
		Use:     "undo",
		Short:   "Undo the last recover, restore, revert or /rewind; repeat it to go further back",
		Example: "  prewind undo\n  prewind undo --diff",
		Args:    needs(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			p, home, err := findHome()
			if err != nil {
				return err
			}
			undo, err := recovery.PlanUndo(ctx, home, p.folder)
			if err != nil {
				return err
			}
			plan, what := undo.Plan, "prewind's restore of "+undo.Of
			if undo.Guessed {
				what = "what looks like a " + undo.Of
			} else if undo.Rewind {
				what = "the " + undo.Of
			}
			a.out.Line(term.Plain, "Undoing %s, made %s", what, undo.At.Local().Format(time.DateTime))
			if !plan.Empty() {
				a.out.Line(term.Plain, "Your files go back to how they were before that. What they hold now is saved first.")
			}
			a.printChanges(plan, p.folder)
			if !plan.Empty() {
				return a.apply(ctx, p, plan, undo.Of, func(redo gitfloor.State) string {
					return "The files from just before this are saved. To have those again: prewind floor restore " + redo.ID
				})
			}
			// Applying nothing still moves the next undo on.
			if _, _, err := p.Apply(ctx, plan, undo.Of); err != nil {
				return err
			} else if len(plan.Problems) > 0 {
				return errReported
			}
			a.out.Line(term.Plain, "It was undone already. Run this again to go further back.")
			return nil
		},
	})
}
