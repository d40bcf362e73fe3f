package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/install"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
)

func withScope(command *cobra.Command) *string {
	scope := command.Flags().String("scope", "user", "which settings: user, project (shared with the team) or local")
	_ = command.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]string{"user", "project", "local"}, cobra.ShellCompDirectiveNoFileComp))
	return scope
}

func settingsFile(scope string) (string, error) {
	switch scope {
	case "user":
		home, err := claudecode.DefaultHome()
		return filepath.Join(home.Dir, "settings.json"), err
	case "project", "local":
		here, err := workingFolder()
		return filepath.Join(host.Native(gitfloor.Project(here)), ".claude", map[string]string{"project": "settings.json", "local": "settings.local.json"}[scope]), err
	}
	return "", fmt.Errorf("unknown scope %q: choose user, project or local", scope)
}

// program is how a hook names this one. Shared settings cannot hold one user's path.
func program(scope string) (string, error) {
	if scope == "project" {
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
		Short:   "Add the floor's hooks to Claude Code's settings",
		Example: "  prewind install\n  prewind install --scope project --mode block",
		Args:    needs(0, 0),
	}
	scope, mode := withScope(command), command.Flags().String("mode", "save", "save what a command would destroy, or block the command")
	command.RunE = func(*cobra.Command, []string) error {
		if *mode != "save" && *mode != "block" {
			return fmt.Errorf("unknown mode %q: choose save or block", *mode)
		}
		path, err := settingsFile(*scope)
		self, selfErr := program(*scope)
		store, storeErr := gitfloor.DefaultStore()
		if err := errors.Join(err, selfErr, storeErr); err != nil {
			return err
		}
		changed, err := install.Install(path, shellword.Quote(self)+" hook --mode "+*mode)
		if err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		} else if changed {
			a.out.Line(term.Good, "Added the hooks to %s, in %s mode. Restart Claude Code to use them.", path, *mode)
		} else {
			a.out.Line(term.Plain, "The hooks are already in %s.", path)
		}
		if _, err := install.LayMod(filepath.Join(filepath.Dir(path), "skills", "prewind"), self); err != nil {
			return err
		}
		a.out.Blank()
		a.out.Line(term.Plain, "Uncommitted and ignored files will be saved in %s, for up to %.0f days.", store.Dir, store.Limits.Age.Hours()/24)
		a.out.Line(term.Warn, "That includes secrets such as .env. One that you delete is KEPT there, until you run: prewind floor forget PATH")
		return nil
	}
	return command
}

func (a *app) uninstall() *cobra.Command {
	command := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the floor's hooks from Claude Code's settings",
		Example: "  prewind uninstall --scope project",
		Args:    needs(0, 0),
	}
	scope := withScope(command)
	command.RunE = func(*cobra.Command, []string) error {
		path, err := settingsFile(*scope)
		if err != nil {
			return err
		}
		if _, err := install.RemoveMod(filepath.Join(filepath.Dir(path), "skills", "prewind")); err != nil {
			return err
		}
		changed, err := install.Uninstall(path)
		if err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		} else if !changed {
			a.out.Line(term.Plain, "%s has no prewind hooks. --scope chooses another file.", path)
			return nil
		}
		a.out.Line(term.Good, "Removed the hooks from %s.", path)
		if store, err := gitfloor.DefaultStore(); err == nil {
			a.out.Line(term.Plain, "Hooks in other scopes stay. So does what was saved, in %s; delete that folder to erase it.", store.Dir)
		}
		return nil
	}
	return command
}
