package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/term"
)

func (a *app) undo() *cobra.Command {
	return a.withPlan(&cobra.Command{
		Use:     "undo",
		Short:   "Undo the last restore; repeat it to go further back",
		Example: "  prewind undo\n  prewind undo --diff",
		Args:    needs(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			p, err := findPlace()
			if err != nil {
				return err
			}
			state, plan, err := p.PlanUndo(ctx, p.folder)
			if err != nil {
				return err
			}
			a.out.Line(term.Bold, "Undoing the restore of %s, made %s", state.Note, state.Time.Local().Format(time.DateTime))
			a.printChanges(plan, p.folder)
			if !plan.Empty() {
				return a.apply(ctx, p, plan, state.Note, func(redo gitfloor.State) string { return "To redo it: prewind floor restore " + redo.ID })
			}
			// Applying nothing still moves the next undo on.
			if _, _, err := p.Apply(ctx, plan, state.Note); err != nil {
				return err
			} else if len(plan.Problems) > 0 {
				return errReported
			}
			a.out.Line(term.Plain, "It was undone already. Run this again to go further back.")
			return nil
		},
	})
}
