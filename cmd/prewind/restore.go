package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) restore() *cobra.Command {
	command := a.withPlan(&cobra.Command{
		Use:   "restore PROMPT [PATH...]",
		Short: "Put the whole tree back as it was at a prompt, shell and hand changes included",
		Long: `Put the working tree, or some paths, back as it was at a prompt, whoever changed
it. It shows the plan and asks first, and saves the present so that it can be
undone. It needs "prewind install" to have been run before that prompt; otherwise
it has only Claude Code's own backups, and says what those lack.`,
		Example: "  prewind restore 3\n  prewind restore 3 config/settings.json --yes",
		Args:    needs(1, -1),
	})
	flags := withSession(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		ctx := command.Context()
		p, err := findPlace()
		if err != nil {
			return err
		}
		session, prompt, err := flags.openAt(ctx, arguments[0])
		if err != nil {
			return err
		} else if host.Lstat(host.Real(session.Folder)).Kind != checkpoint.Folder {
			return fmt.Errorf("the session ran in %s, which is not on this machine: make that folder first if you mean to restore into it", pathname.Display(session.Folder))
		}
		paths := p.absolute(arguments[1:])
		progress := term.StartProgress(os.Stderr, "Comparing with the saved state")
		plan, state, err := session.PlanFullRestore(ctx, prompt, paths)
		if progress.Done(); err != nil {
			return err
		}
		a.out.Line(term.Bold, `Restoring the files to before prompt %d, "%s"`, prompt.Number, promptText(prompt, 60))
		if state == nil {
			a.out.Line(term.Warn, "The floor saved nothing at that prompt, so only Claude Code's backups can be used.")
			if plan.Problems, err = beyondBackups(ctx, session, prompt, paths, plan); err != nil {
				return err
			}
		}
		return a.carryOut(ctx, p, plan, fmt.Sprintf("prompt %d", prompt.Number))
	}
	return command
}

// beyondBackups adds to a plan's problems the changed files that Claude Code's
// backups do not bring back.
func beyondBackups(ctx context.Context, session *claudecode.Session, prompt checkpoint.Prompt, paths []string, plan gitfloor.Plan) ([]history.Problem, error) {
	timeline, err := timelineOf(ctx, session)
	if err != nil {
		return nil, err
	}
	report, err := timeline.Report(prompt.ID)
	planned := map[string]bool{}
	for _, change := range plan.Changes {
		planned[change.Path] = true
	}
	for _, problem := range plan.Problems {
		planned[problem.Path] = true
	}
	for _, v := range report.Verdicts {
		asked := len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return pathname.Within(p, v.Path) })
		if asked && v.By != coverage.Rewind && (!planned[v.Path] || v.Rule == restore.UsesFirstBackup) {
			plan.Problems = append(plan.Problems, history.Problem{Path: v.Path, Reason: fmt.Sprintf("Claude Code has no backup of it from then; `prewind coverage %d` says whether git has", prompt.Number)})
		}
	}
	for _, name := range paths {
		known := slices.ContainsFunc(report.Verdicts, func(v coverage.Verdict) bool { return pathname.Within(name, v.Path) })
		if !known && !planned[name] && !host.Exists(name) {
			plan.Problems = append(plan.Problems, history.Problem{Path: name, Reason: "nothing is known of it: check its spelling"})
		}
	}
	return plan.Problems, err
}
