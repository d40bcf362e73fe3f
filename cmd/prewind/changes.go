package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/internal/writer"
)

func (a *app) withYes(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVarP(&a.yes, "yes", "y", false, "do not ask first")
	return command
}

// withPlan adds the flags of a command that shows a plan and carries it out.
func (a *app) withPlan(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&a.diff, "diff", false, "show the changes line by line")
	return a.withYes(a.withAll(command))
}

// printCopies shows a plan that only makes new files, in some folder.
func (a *app) printCopies(plan gitfloor.Plan, folder, to string) {
	var copies [][]string
	for _, c := range shown(plan.Changes) {
		copies = append(copies, []string{changeName(c, folder)})
	}
	a.answer = copySentence(len(copies), len(plan.Problems), to)
	a.out.Line(term.Bold, "%s", a.answer)
	a.printProblems(term.Bad, "This does NOT copy:", plan.Problems, folder)
	a.printProblems(term.Warn, "Take care:", plan.Warnings, folder)
	a.files(term.Good, "Makes "+term.Count(len(copies), "file")+":", copies)
	if a.diff {
		for _, c := range plan.Changes {
			diff, _ := c.Diff() // a binary file has no lines to show
			a.printHunks(changeName(c, folder), diff.Hunks)
		}
	}
}

func copySentence(copied, refused int, to string) string {
	sentence := fmt.Sprintf("This will copy %s into %s, and replace nothing.", term.Count(copied, "file"), to)
	switch {
	case copied+refused == 0:
		return "There is nothing to copy."
	case copied == 0:
		return "This copies nothing."
	case refused > 0:
		return sentence + " It will NOT copy " + term.Count(refused, "other") + "."
	}
	return sentence
}

// printChanges shows a plan: one sentence, and then the worst news first.
func (a *app) printChanges(plan gitfloor.Plan, folder string) {
	changes := shown(plan.Changes)
	diffs, failures := make([]history.Diff, len(changes)), make([]error, len(changes))
	parallel.Each(len(changes), func(i int) {
		diffs[i], failures[i] = changes[i].Diff()
		if !a.diff {
			diffs[i].Hunks = ""
		}
	})
	var deleted, written, inGit [][]string
	for i, c := range changes {
		name, lines := changeName(c, folder), lineCounts(c, diffs[i], failures[i])
		if c.To.Kind == checkpoint.Absent {
			deleted = append(deleted, []string{name, lines})
		} else {
			written = append(written, []string{name, strings.TrimSuffix(changeWords(c, folder)+", "+lines, ", ")})
		}
	}
	for _, name := range plan.Staged {
		inGit = append(inGit, []string{"the staged version of " + pathname.Relative(folder, name)})
	}
	for _, ref := range plan.Refs {
		inGit = append(inGit, []string{ref})
	}
	a.answer = planSentence(plan, len(written), len(deleted), len(inGit))
	a.out.Line(term.Bold, "%s", a.answer)
	a.printProblems(term.Bad, "This does NOT put back:", plan.Problems, folder)
	a.printProblems(term.Warn, "Take care:", plan.Warnings, folder)
	a.files(term.Warn, "Deletes "+term.Count(len(deleted), "file")+" that came later:", deleted)
	a.files(term.Good, "Puts back "+term.Count(len(written), "file")+":", written)
	a.section(term.Good, "Puts back in git:", a.some(inGit))
	a.printSkipped("Never saved, and left as they are:", plan.Skipped, folder)
	for i, c := range changes {
		a.printHunks(changeName(c, folder), diffs[i].Hunks)
	}
}

func (a *app) printHunks(name, hunks string) {
	if hunks != "" {
		a.printDiff(fmt.Sprintf("--- %s (now)\n+++ %[1]s (restored)\n%s", term.Escape(name), hunks))
	}
}

func planSentence(plan gitfloor.Plan, written, deleted, inGit int) string {
	var parts []string
	if written > 0 {
		parts = append(parts, "put back "+term.Count(written, "file"))
	}
	if deleted > 0 {
		parts = append(parts, "DELETE "+term.Count(deleted, "file"))
	}
	if inGit > 0 {
		parts = append(parts, "put back "+term.Count(inGit, "thing")+" in git")
	}
	switch {
	case len(parts) == 0 && len(plan.Problems)+len(plan.Warnings) == 0:
		return "There is nothing to change."
	case len(parts) == 0:
		return "This puts nothing back."
	case len(plan.Problems) > 0:
		return "This will " + strings.Join(parts, " and ") + ". It will NOT put back " + term.Count(len(plan.Problems), "other") + "."
	}
	return "This will " + strings.Join(parts, " and ") + "."
}

// shown leaves out the folders that only come or go along with something in them.
func shown(changes []history.Change) (kept []history.Change) {
	filled := map[string]bool{}
	for _, c := range changes {
		filled[path.Dir(c.Path)] = true
	}
	for _, c := range changes {
		sameKind, hasContent := c.From.Kind == c.To.Kind, c.From.HasContent() || c.To.HasContent()
		if !filled[c.Path] || sameKind || hasContent {
			kept = append(kept, c)
		}
	}
	return kept
}

func changeName(c history.Change, folder string) string {
	if c.From.HasContent() || c.To.HasContent() {
		return pathname.Relative(folder, c.Path)
	}
	return pathname.Relative(folder, c.Path) + "/"
}

func changeWords(c history.Change, folder string) string {
	var words []string
	switch {
	case c.From.Kind == checkpoint.Absent:
		return "made again"
	case c.To.Kind == checkpoint.Folder && c.From.Kind != c.To.Kind:
		return "replaced by a folder"
	case !c.From.SameContent(c.To):
		words = append(words, "replaced")
	}
	if c.Spelt != "" {
		words = append(words, "renamed from "+pathname.Relative(folder, c.Spelt))
	}
	if mode := writer.Mode(c); c.From.Kind == c.To.Kind && c.To.Kind != checkpoint.Symlink && mode != c.From.Mode {
		words = append(words, fmt.Sprintf("mode %o becomes %o", c.From.Mode.Perm(), mode.Perm()))
	}
	if len(words) == 0 {
		return "its owner goes back"
	}
	return strings.Join(words, ", ")
}

func lineCounts(c history.Change, diff history.Diff, err error) string {
	switch {
	case c.From.SameContent(c.To) || !c.From.HasContent() && !c.To.HasContent():
		return ""
	case errors.Is(err, history.ErrBinary) || max(c.From.Size, c.To.Size) > history.MaxText:
		return fmt.Sprintf("%d bytes become %d", c.From.Size, c.To.Size)
	case err != nil:
		return err.Error()
	}
	return fmt.Sprintf("+%d -%d lines", diff.Added, diff.Removed)
}

func (a *app) printProblems(style term.Style, heading string, problems []history.Problem, folder string) {
	var rows [][]string
	for _, problem := range problems {
		rows = append(rows, []string{pathname.Relative(folder, problem.Path), problem.Reason})
	}
	a.files(style, heading, rows)
}

func (a *app) printSkipped(heading string, paths []string, folder string) {
	if len(paths) > 0 {
		a.out.Blank()
		a.out.Line(term.Faint, "%s %s", heading, someNames(paths, folder))
	}
}

// someNames lists the first few of some paths.
func someNames(paths []string, folder string) string {
	const most = 8
	return term.Some(pathname.RelativeAll(folder, paths), most)
}

// carryOut shows a plan, asks about it, and applies it.
func (a *app) carryOut(ctx context.Context, p place, plan gitfloor.Plan, note string) error {
	a.printChanges(plan, p.folder)
	return a.goAhead(ctx, p, plan, note)
}

// goAhead asks about a plan that has been shown, and applies it, if it has anything to do.
func (a *app) goAhead(ctx context.Context, p place, plan gitfloor.Plan, note string) error {
	if plan.Empty() && len(plan.Problems) > 0 {
		return errReported
	} else if plan.Empty() {
		return nil
	}
	return a.apply(ctx, p, plan, note, func(gitfloor.State) string { return "To undo this: prewind undo" })
}

// apply asks about a plan that has been shown, and applies it. wayBack says how to take that back.
func (a *app) apply(ctx context.Context, p place, plan gitfloor.Plan, note string, wayBack func(gitfloor.State) string) error {
	a.out.Blank()
	if a.out.Scrolled() {
		a.out.Line(term.Bold, "%s", a.answer)
	}
	if err := a.confirm(ctx, "What this replaces is saved first, so it can be undone."); err != nil {
		return err
	}
	plan.Origin = workplace.Project(p.folder)
	progress := term.StartProgress(os.Stderr, "Restoring")
	undo, problems, err := p.Apply(ctx, plan, note)
	progress.Done()
	irreversible := undo.ID == "" && len(undo.Unsaved) > 0
	if irreversible {
		wayBack = func(gitfloor.State) string {
			return "This replaced nothing, but cannot be undone, since " + undo.Unsaved[0].Reason
		}
	}
	switch {
	case err != nil:
		return err
	case undo.ID == "" && !irreversible:
		a.out.Line(term.Bad, "Nothing was changed.")
	case len(problems)+len(plan.Problems) == 0:
		a.out.Line(term.Good, "Done. %s", wayBack(undo))
		return nil
	case len(problems) == 0:
		a.out.Line(term.Warn, "Done, except for %s. %s", someNames(say.Paths(plan.Problems), p.folder), wayBack(undo))
	default:
		a.out.Line(term.Bad, "NOT all of it is back. %s", wayBack(undo))
	}
	a.printProblems(term.Bad, "Not as planned:", problems, p.folder)
	return errReported
}

func (a *app) confirm(ctx context.Context, warning string) error {
	if err := a.out.Flush(); err != nil || a.yes {
		return err
	} else if !term.IsTerminal(os.Stdin) {
		return errors.New("nothing was changed: there is no terminal to ask on, so add --yes to go ahead")
	}
	if answer := strings.ToLower(ask(ctx, warning+" Go ahead? [y/N] ")); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

// ask reads one line from the terminal. It is empty if none comes.
func ask(ctx context.Context, question string) string {
	fmt.Fprint(os.Stderr, term.Escape(question))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.TrimSpace(answer)
	}()
	select {
	case answer := <-answers:
		return answer
	case <-ctx.Done():
		return ""
	}
}
