package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
)

// place is the store and the current folder, which every floor command needs.
type place struct {
	gitfloor.Store
	folder string
}

func workingFolder() (string, error) {
	folder, err := os.Getwd()
	return host.Real(pathname.From("", folder)), err
}

func findPlace() (p place, err error) {
	if p.folder, err = workingFolder(); err == nil {
		p.Store, err = gitfloor.DefaultStore()
	}
	return p, err
}

func (p place) absolute(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, pathname.From(p.folder, name))
	}
	return paths
}

// plan takes a state's id or "latest", then any paths.
func (p place) plan(ctx context.Context, arguments []string) (gitfloor.State, gitfloor.Plan, error) {
	defer term.StartProgress(os.Stderr, "Comparing with the saved state").Done()
	options := gitfloor.Options{Paths: p.absolute(arguments[1:])}
	if arguments[0] == "latest" {
		state, plan, err := p.Latest(ctx, p.folder, options)
		if newer, _, _ := p.States(ctx, p.folder); err == nil && len(newer) > 0 && newer[0].Time.After(state.Time) {
			warn("the newest saved state, " + newer[0].ID + ", would change nothing, so `latest` is an older one")
		}
		return state, plan, err
	}
	state, err := p.Find(ctx, p.folder, arguments[0])
	if err != nil {
		return state, gitfloor.Plan{}, err
	}
	plan, err := p.Plan(ctx, state, options)
	return state, plan, err
}

func (a *app) floor() *cobra.Command {
	floor := &cobra.Command{
		Use:   "floor",
		Short: "Work with the copies that prewind has saved, which it calls the floor",
		Long: `The floor is prewind's own store of copies of your uncommitted work, outside the project.
After "prewind install" it gets one at each prompt, and before each command that could
change a file. The files that were saved at one moment are a state, which has an ID.`,
		Example: "  prewind floor list\n  prewind floor diff latest\n  prewind floor restore latest config/settings.json",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	add := func(use, short, example string, check cobra.PositionalArgs, run func(context.Context, place, []string) error) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, Example: "  prewind floor " + example, Args: check,
			RunE: func(command *cobra.Command, arguments []string) error {
				p, err := findPlace()
				if err != nil {
					return err
				}
				return run(command.Context(), p, arguments)
			}}
		floor.AddCommand(command)
		return command
	}
	add("save [PATH...]", "Save some paths, or all uncommitted work, now", "save notes.md", needs(0, -1), a.floorSave)
	a.withJSON(add("list [PATH]", "List a project's saved states, or those that hold a path, newest first", "list notes.md", needs(0, 1), a.floorList))
	a.withAll(add("diff ID|latest [PATH...]", "Show what restoring a saved state would change", "diff latest", needs(1, -1), a.floorDiff)).ValidArgsFunction = completeStates
	a.withPlan(add("restore ID|latest [PATH...]", "Put saved files, staged versions and refs back", "restore latest --yes", needs(1, -1), a.floorRestore)).ValidArgsFunction = completeStates
	add("prune", "Delete the states that are past the limits of age and size", "prune", needs(0, 0), a.floorPrune)
	a.withYes(add("forget PATH...", "Erase the saved contents of a file, or of all in a folder, from every state", "forget .env", needs(1, -1), a.floorForget))
	return floor
}

func (a *app) floorSave(ctx context.Context, p place, arguments []string) error {
	paths := p.absolute(arguments)
	for _, name := range paths {
		if host.Lstat(name).Kind == checkpoint.Absent {
			return fmt.Errorf("there is nothing at %s to save", pathname.Display(name))
		}
	}
	progress := term.StartProgress(os.Stderr, "Saving")
	state, err := p.Save(ctx, gitfloor.Label{Occasion: gitfloor.OnRequest, Project: workplace.Project(p.folder), Note: term.Brief(strings.Join(arguments, " "), 80)}, paths...)
	progress.Done()
	if err != nil {
		return err
	}
	switch {
	case state.Files() > 0:
		count := term.Count(state.Files(), "file")
		a.out.Line(term.Good, "Saved %s as %s. To put that back: prewind floor restore %[2]s", count, state.ID)
	case len(state.Unsaved) > 0:
		a.out.Line(term.Bad, "No file was saved.")
	default:
		a.out.Line(term.Plain, "There was no uncommitted file to save. State %s records that.", state.ID)
	}
	a.printProblems(term.Bad, "NOT saved:", state.Unsaved, p.folder)
	a.printSkipped("Left out, as caches, build output, other worktrees or by your patterns:", state.Skipped, p.folder)
	if len(state.Unsaved) > 0 {
		return errReported
	}
	_, err = p.PruneIfDue(ctx)
	return err
}

func occasionText(state gitfloor.State) string {
	return cmp.Or(map[gitfloor.Occasion]string{
		gitfloor.AtSessionStart: "at the start of a session",
		gitfloor.AtPrompt:       "at a prompt",
		gitfloor.AtTurnEnd:      "at the end of a turn",
		gitfloor.OnRequest:      strings.TrimSuffix("on request: "+state.Note, ": "),
		gitfloor.BeforeCommand:  "before `" + state.Note + "`",
		gitfloor.BeforeEdit:     "before Claude edited " + state.Note,
		gitfloor.OnFileChange:   "when " + state.Note + " changed",
		gitfloor.BeforeRestore:  "before restoring " + state.Note,
		gitfloor.BeforeUndo:     "before undoing prewind's restore of " + state.Note,
	}[state.Occasion], string(state.Occasion))
}

func (a *app) printState(state gitfloor.State) {
	a.out.Line(term.Plain, "State %s, saved %s %s", state.ID, state.Time.Local().Format(time.DateTime), occasionText(state))
}

func warnOfDamage(ids []string) {
	for _, id := range ids {
		warn("the saved state " + id + " is damaged. That costs no other state")
	}
}

func (a *app) floorDiff(ctx context.Context, p place, arguments []string) error {
	state, plan, err := p.plan(ctx, arguments)
	if err != nil {
		return err
	}
	a.printState(state)
	a.diff = true
	a.printChanges(plan, p.folder)
	if plan.Empty() && len(plan.Problems) > 0 {
		return errReported
	}
	return nil
}

func (a *app) floorRestore(ctx context.Context, p place, arguments []string) error {
	state, plan, err := p.plan(ctx, arguments)
	if err != nil {
		return err
	}
	a.printState(state)
	return a.carryOut(ctx, p, plan, "state "+state.ID)
}

func (a *app) floorPrune(ctx context.Context, p place, _ []string) error {
	progress := term.StartProgress(os.Stderr, "Pruning")
	pruned, err := p.Prune(ctx)
	progress.Done()
	warnOfDamage(pruned.Damaged)
	if pruned.Full {
		warn("the store's disk is still full: free some room there, or run `prewind floor forget LARGE-FILE`")
	}
	if err == nil {
		a.out.Line(term.Plain, "Deleted %s, and %s of large files. The store takes %.1f MiB.",
			term.Count(pruned.States, "state"), term.Count(pruned.Versions, "old version"), float64(p.Size())/(1<<20))
	}
	return err
}
