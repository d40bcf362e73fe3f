package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/install"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/plugin"
)

func withScope(command *cobra.Command) *install.Scope {
	scope := command.Flags().String("scope", "user", "which settings: user, project (shared with the team) or local")
	choices := cobra.FixedCompletions([]string{"user", "project", "local"}, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("scope", choices)
	return (*install.Scope)(scope)
}

func withRelease(command *cobra.Command) *string {
	return command.Flags().String("claude-version", "", "the oldest Claude Code that you use (default: found from the PATH and recent sessions)")
}

// findSetup describes Claude Code as it would start here, less its releases.
func findSetup() (setup install.Setup, err error) {
	setup = install.Setup{Windows: runtime.GOOS == "windows", Getenv: os.Getenv}
	if setup.Home, err = claudecode.DefaultHome(); err == nil {
		setup.Folder, err = workingFolder()
	}
	return setup, err
}

// program is how a hook names this one. Shared settings cannot hold one user's path.
func program(scope install.Scope) (string, error) {
	if scope == install.Project {
		return "prewind", nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	} else if strings.Contains(self, "go-build") {
		return "", errors.New("this is a temporary build, which the hooks could not call later: run `go install ./cmd/prewind`, then `prewind install`")
	}
	// A package manager's link outlives the version that it leads to.
	if linked, err := exec.LookPath("prewind"); err == nil && host.Real(pathname.From("", linked)) == host.Real(pathname.From("", self)) {
		self = linked
	}
	return filepath.ToSlash(self), nil
}

func (a *app) install() *cobra.Command {
	command := &cobra.Command{
		Use:     "install",
		Short:   "From now on, save your work before Claude Code can lose it, and make /rewind whole",
		Example: "  prewind install\n  prewind install --scope project --mode block",
		Args:    needs(0, 0),
	}
	scope, version := withScope(command), withRelease(command)
	mode := command.Flags().String("mode", "", "save what a command would destroy, or block the command (default: as installed, or save)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !slices.Contains([]string{"", "save", "block"}, *mode) {
			return fmt.Errorf("unknown mode %q: choose save or block", *mode)
		}
		return a.runInstall(command.Context(), *scope, gitfloor.Mode(*mode), *version)
	}
	return command
}

func (a *app) runInstall(ctx context.Context, scope install.Scope, mode gitfloor.Mode, version string) error {
	setup, err := findSetup()
	if err != nil {
		return err
	}
	target, err := setup.Target(scope)
	self, selfErr := program(scope)
	store, storeErr := gitfloor.DefaultStore()
	if err := errors.Join(err, selfErr, storeErr); err != nil {
		return err
	}
	if setup.Releases, err = install.FindReleases(ctx, setup.Home.Dir, version); err != nil {
		return err
	}
	outcome, err := setup.Install(target, self, mode)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	report := setup.Inspect()
	runs := report.Runs(target)
	a.printInstalled(target, outcome, runs)
	a.printLeftOut(setup, outcome)
	a.printScopeLimits(setup, target, outcome.Mode)
	a.printFixes(installProblems(report, outcome))
	if !runs {
		return errReported
	}
	a.out.Blank()
	a.out.Line(term.Plain, "Uncommitted and ignored files will be saved in %s, for up to %.0f days.", store.Dir, store.Limits.Age.Hours()/24)
	a.out.Line(term.Warn, "That includes secrets such as .env. One that you delete is KEPT there, until you run: prewind floor forget PATH")
	if outcome.ModError != nil {
		return errReported
	}
	return nil
}

func (a *app) printInstalled(target install.Target, outcome install.Outcome, runs bool) {
	if runs {
		a.out.Line(term.Bold, "prewind will save your uncommitted work before Claude Code can lose it.")
	}
	switch {
	case !runs:
		a.out.Line(term.Bad, "The hooks are in %s, but Claude Code will NOT run them here.", target.Settings)
		return
	case outcome.HooksChanged:
		a.out.Line(term.Good, "Added the hooks to %s, in %s mode.", target.Settings, outcome.Mode)
	default:
		a.out.Line(term.Plain, "The hooks are already in %s, in %s mode.", target.Settings, outcome.Mode)
	}
	switch {
	case outcome.ModChanged:
		a.out.Line(term.Good, "Put the mod and the skill in %s.", target.Mod)
	case outcome.HasMod:
		a.out.Line(term.Plain, "The mod and the skill are already in %s.", target.Mod)
	}
	if outcome.HooksChanged || outcome.ModChanged {
		a.out.Line(term.Plain, "Restart Claude Code to use them. `prewind status` shows when they have run.")
	}
}

// printLeftOut says what the oldest release in use, or one that is not known, goes without.
func (a *app) printLeftOut(setup install.Setup, outcome install.Outcome) {
	release := setup.Releases.Oldest()
	var rows [][]string
	_, unknown := release.Events()
	for _, event := range unknown {
		rows = append(rows, []string{event.Name, "from " + event.Since, "without it, prewind misses " + event.Covers})
	}
	if !outcome.HasMod && outcome.ModError == nil {
		rows = append(rows, []string{"the mod", "from " + plugin.Since, "without it, " + install.WithoutMod})
	}
	switch {
	case len(rows) == 0:
	case release.Version == "":
		a.section(term.Warn, "Claude Code's version could not be learnt, so only what every 2.x release understands was written. Left out:", rows)
		a.out.Line(term.Plain, "To add these: prewind install --claude-version VERSION")
	default:
		a.section(term.Warn, "Left out, as too new for Claude Code "+releaseText(release)+":", rows)
		a.out.Line(term.Plain, "Once it is updated, install again. If you no longer use it, give --claude-version.")
	}
}

func releaseText(release install.Release) string {
	return release.Version + map[string]string{"path": " (on the PATH)", "transcript": " (from a recent session)"}[release.Source]
}

// printScopeLimits says where a project's hooks do not reach, and what they mean for the team.
func (a *app) printScopeLimits(setup install.Setup, target install.Target, mode gitfloor.Mode) {
	if target.Scope == install.User {
		return
	}
	unread := "neither these hooks nor this mod"
	if setup.ReadInSubfolders(target) {
		unread = "these hooks, but not this mod"
	}
	a.out.Blank()
	a.out.Line(term.Warn, "Started in a subfolder, Claude Code loads %s. Plain `prewind install` covers every folder.", unread)
	if target.Scope != install.Project {
		return
	}
	a.out.Line(term.Plain, "Everyone on the team needs prewind on the PATH.")
	if setup.Releases.Oldest().Has(install.Tolerant) {
		a.out.Line(term.Warn, "Claude Code before %s would ignore this whole file. If anyone uses one, give it as --claude-version.", install.Tolerant)
	}
	if mode == gitfloor.Block {
		a.out.Line(term.Warn, "On Windows, block mode cannot block. It only saves.")
	}
}

// installProblems leaves out that the mod is missing, of which an install gives its own account.
func installProblems(report install.Report, outcome install.Outcome) []install.Problem {
	problems := slices.DeleteFunc(report.Problems, func(p install.Problem) bool { return p.NoMod })
	if outcome.ModError != nil {
		what := fmt.Sprintf("The mod was NOT installed: %v.", outcome.ModError)
		problems = append(problems, install.Problem{What: what, Fix: "Move that away, or make it writable, and install again."})
	}
	return problems
}

func (a *app) printFixes(problems []install.Problem) {
	for _, problem := range problems {
		style := term.Warn
		if problem.Stops {
			style = term.Bad
		}
		a.out.Blank()
		a.out.Line(style, "%s", problem.What)
		a.out.Line(term.Plain, "  Fix: %s", problem.Fix)
	}
}

func (a *app) uninstall() *cobra.Command {
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Take prewind out of Claude Code",
		Example: "  prewind uninstall --scope project",
		Args:    needs(0, 0),
	}
	scope := withScope(command)
	command.RunE = func(*cobra.Command, []string) error {
		setup, err := findSetup()
		if err != nil {
			return err
		}
		target, err := setup.Target(*scope)
		if err != nil {
			return err
		}
		removal, err := target.Uninstall()
		a.printRemoval(target, removal)
		if err != nil {
			return fmt.Errorf("not everything was removed: %w", err)
		}
		if !removal.Hooks && !removal.Mod {
			a.out.Line(term.Plain, "%s has no prewind hooks.", target.Settings)
		}
		a.printWhatStays(setup)
		return nil
	}
	return command
}

func (a *app) printRemoval(target install.Target, removal install.Removal) {
	if removal.Hooks {
		a.out.Line(term.Good, "Removed the hooks from %s.", target.Settings)
	}
	if removal.Mod {
		a.out.Line(term.Good, "Removed the mod and the skill from %s.", target.Mod)
	}
	if removal.Leftovers {
		a.out.Line(term.Warn, "That folder stays, with the files that you added or changed.")
	}
}

func (a *app) printWhatStays(setup install.Setup) {
	for _, scope := range install.Scopes {
		if other, err := setup.Target(scope); err == nil && other.Mode() != "" {
			a.out.Line(term.Warn, "There are still hooks in %s. To remove them: prewind uninstall%s", other.Settings, scope.Flag())
		}
	}
	for _, id := range setup.Inspect().Plugins {
		a.out.Line(term.Warn, "The marketplace's plugin is still enabled. To remove it: claude plugin uninstall %s", id)
	}
	if dir := setup.Home.Floor.Dir; dir != "" && host.Exists(pathname.From("", dir)) {
		a.out.Line(term.Plain, "What was saved stays in %s. Delete that folder to erase it.", dir)
	}
}
