package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
)

func (a *app) withYes(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVarP(&a.yes, "yes", "y", false, "do not ask first")
	return command
}

func (a *app) restore() *cobra.Command {
	command := a.withYes(&cobra.Command{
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
			return fmt.Errorf("the session ran in %s, which is not on this machine: make that folder first if you mean to restore into it", host.Display(session.Folder))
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
		a.printFloorPlan(plan, p.folder)
		return a.carryOut(ctx, p, plan, fmt.Sprintf("prompt %d", prompt.Number))
	}
	return command
}

// beyondBackups adds to a plan's problems the changed files that Claude Code's
// backups do not bring back.
func beyondBackups(ctx context.Context, session *claudecode.Session, prompt checkpoint.Prompt, paths []string, plan gitfloor.Plan) ([]gitfloor.Problem, error) {
	timeline, err := timelineOf(ctx, session)
	if err != nil {
		return nil, err
	}
	report, err := timeline.Report(prompt.ID)
	planned := map[string]bool{}
	for _, change := range plan.Files {
		planned[change.Path] = true
	}
	for _, problem := range plan.Problems {
		planned[problem.Path] = true
	}
	for _, v := range report.Verdicts {
		asked := len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return host.Within(p, v.Path) })
		if asked && v.By != coverage.Rewind && (!planned[v.Path] || v.Rule == restore.UsesFirstBackup) {
			plan.Problems = append(plan.Problems, gitfloor.Problem{Path: v.Path, Reason: fmt.Sprintf("Claude Code has no backup of it from then; `prewind coverage %d` says whether git has", prompt.Number)})
		}
	}
	return plan.Problems, err
}

func (a *app) printFloorPlan(plan gitfloor.Plan, folder string) {
	a.printProblems("This does NOT put back:", plan.Problems, folder)
	var deleted, written, inGit [][]string
	for _, change := range plan.Files {
		switch name := host.Relative(folder, change.Path); {
		case change.Delete:
			deleted = append(deleted, []string{name})
		case change.Now.Kind == checkpoint.Absent:
			written = append(written, []string{name, "made again"})
		default:
			written = append(written, []string{name, "overwritten"})
		}
	}
	for _, name := range plan.Staged {
		inGit = append(inGit, []string{"the staged version of " + host.Relative(folder, name)})
	}
	for _, ref := range plan.Refs {
		inGit = append(inGit, []string{ref})
	}
	a.section(term.Warn, "Deletes "+term.Count(len(deleted), "file")+" that came later:", deleted)
	a.section(term.Good, "Puts back "+term.Count(len(written), "file")+":", written)
	a.section(term.Good, "Puts back in git:", inGit)
	if plan.Empty() {
		a.out.Blank()
		a.out.Line(term.Plain, "There is nothing to change.")
	}
}

func (a *app) printProblems(heading string, problems []gitfloor.Problem, folder string) {
	var rows [][]string
	for _, problem := range problems {
		rows = append(rows, []string{host.Relative(folder, problem.Path), problem.Reason})
	}
	a.section(term.Bad, heading, rows)
}

// carryOut asks about a plan that has been shown, and applies it.
func (a *app) carryOut(ctx context.Context, p place, plan gitfloor.Plan, note string) error {
	if plan.Empty() && len(plan.Problems) > 0 {
		return errReported
	} else if plan.Empty() {
		return nil
	}
	a.out.Blank()
	if err := a.out.Flush(); err != nil {
		return err
	} else if err := a.confirm(ctx, "The present state is saved first."); err != nil {
		return err
	}
	progress := term.StartProgress(os.Stderr, "Restoring")
	undo, problems, err := p.Apply(ctx, plan, note)
	if progress.Done(); err != nil {
		return err
	}
	outcome := "Done."
	if len(problems)+len(plan.Problems) > 0 {
		outcome = "Done, but not all of it."
	}
	a.out.Line(term.Good, "%s To undo this: prewind floor restore %s", outcome, undo.ID)
	if a.printProblems("FAILED, and left as it was:", problems, p.folder); len(problems)+len(plan.Problems) > 0 {
		return errReported
	}
	return nil
}

func (a *app) confirm(ctx context.Context, warning string) error {
	if a.yes {
		return nil
	} else if !term.IsTerminal(os.Stdin) {
		return errors.New("nothing was changed: there is no terminal to ask on, so add --yes to go ahead")
	}
	fmt.Fprint(os.Stderr, term.Escape(warning)+" Go ahead? [y/N] ")
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed")
}
