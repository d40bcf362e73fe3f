package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) predict() *cobra.Command {
	var diff, check bool
	command := a.withJSON(&cobra.Command{
		Use:   "predict PROMPT",
		Short: "Say what restoring the code at a prompt will do, and what it will destroy",
		Long: `Say what restoring the code at a prompt will do, file by file, and what it will
destroy. PROMPT is a number from "prewind list", a uuid, or the start of one.
Nothing is changed.`,
		Example: "  prewind predict 3\n  prewind predict 3 --diff\n  prewind predict 3 --check --json",
		Args:    needs(1, 1),
	})
	flags := withSession(command)
	command.Flags().BoolVar(&diff, "diff", false, "show the changes")
	command.Flags().BoolVar(&check, "check", false, "exit 3 if the restore would destroy work")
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
			err = a.printPrediction(command.Context(), session, plan, diffs)
		}
		if err == nil && check && plan.Destroys() {
			return errAtRisk
		}
		return err
	}
	return command
}

func (a *app) printPrediction(ctx context.Context, session *claudecode.Session, plan restore.Plan, diffs map[string]string) error {
	a.printOffer(plan, offerOf(session.State, plan), session.Folder)
	var destroyed []string
	for _, file := range plan.Files {
		if file.Destroys {
			destroyed = append(destroyed, file.Real)
		}
	}
	if len(destroyed) > 0 {
		a.section(term.Bold, "To keep that work, run this first:", [][]string{{saveCommand(destroyed)}})
	}
	for _, file := range plan.Files {
		a.printDiff(diffs[file.Path])
	}
	if err := a.out.Flush(); err != nil { // the rest takes longer
		return err
	}
	timeline, err := timelineOf(ctx, session)
	if err != nil {
		return err
	}
	a.printLeftovers(timeline, plan, session.Folder)
	a.out.Blank()
	a.printSession(session)
	return nil
}

// printLeftovers ends a prediction with what the restore leaves behind.
func (a *app) printLeftovers(timeline coverage.Timeline, plan restore.Plan, folder string) {
	report, _ := timeline.Report(plan.Prompt.ID) // the plan shows that there is such a prompt
	if left := len(report.Verdicts) - report.Count(coverage.Rewind); left > 0 {
		a.out.Blank()
		a.out.Line(term.Bold, "Afterwards, %s will still not be as at that prompt.", term.Count(left, "file"))
	}
	a.printVerdicts(report, folder, slices.DeleteFunc(coverage.AllMeans(), func(m coverage.Means) bool { return m == coverage.Rewind }))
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
