package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) predict() *cobra.Command {
	var diff, check bool
	command := a.withJSON(&cobra.Command{
		Use:   "predict PROMPT",
		Short: "Say what /rewind to a prompt will do, destroy and leave",
		Long: `Say what /rewind will do to each file if you restore the code at a prompt, what it
will destroy, and what it will leave as it is. PROMPT is a number from "prewind list".
Nothing is changed.`,
		Example: "  prewind predict 3\n  prewind predict 3 --diff\n  prewind predict 3 --check --json",
		Args:    needs(1, 1),
	})
	flags := withSession(a.withAll(command))
	command.Flags().BoolVar(&diff, "diff", false, "show the changes")
	command.Flags().BoolVar(&check, "check", false, "exit 3 if /rewind would destroy work")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		flags.History = !a.json
		session, prompt, err := flags.openAt(command.Context(), arguments[0])
		if err != nil {
			return err
		}
		plan, err := restore.NewPlan(session.State, prompt.ID)
		if err != nil {
			return err
		}
		var diffs map[string]string
		if diff {
			diffs = planDiffs(session, plan)
		}
		if a.json {
			err = printJSON(planDocument(session, plan, diffs))
		} else {
			err = a.predictInWords(command.Context(), flags, session, prompt, diffs)
		}
		if err == nil && check && plan.Destroys() {
			return errAtRisk
		}
		return err
	}
	return command
}

func (a *app) predictInWords(ctx context.Context, flags *sessionFlags, session *claudecode.Session, prompt checkpoint.Prompt, diffs map[string]string) error {
	timeline, err := timelineOf(ctx, session)
	if err != nil {
		return err
	}
	report, _ := timeline.Report(prompt.ID) // the session has that prompt
	f := flags.forecast(session, report)
	a.printPrediction(f, diffs)
	a.out.Blank()
	a.printSession(session)
	a.repeatAnswer(f)
	return nil
}

func (a *app) printPrediction(f forecast, diffs map[string]string) {
	a.printOpening(f)
	a.printPlan(f)
	for _, file := range f.Plan.Files {
		a.printDiff(diffs[file.Path])
	}
	a.printVerdicts(f, false)
}

func planDiffs(session *claudecode.Session, plan restore.Plan) map[string]string {
	diffs := session.Diffs(plan)
	for path, hunks := range diffs {
		diffs[path] = fmt.Sprintf("--- %s (now)\n+++ %[1]s (restored)\n%s", term.Escape(pathname.Relative(session.Folder, path)), hunks)
	}
	return diffs
}

func planDocument(session *claudecode.Session, plan restore.Plan, diffs map[string]string) predictJSON {
	document := predictJSON{plan.JSON(), session.JSON()}
	for i, file := range plan.Files {
		document.Files[i].Diff = diffs[file.Path]
	}
	return document
}
