package install

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/plugin"
)

// Problem is something that keeps prewind from doing all that it could.
type Problem struct {
	What string `json:"what"`
	Fix  string `json:"fix"`
	// Stops is set if it keeps hooks from running.
	Stops bool `json:"stops_hooks"`
	// NoMod is set if it is that there is no mod to load.
	NoMod bool `json:"-"`
}

// Hooks are prewind's in one settings file.
type Hooks struct {
	Scope   Scope         `json:"scope"`
	File    string        `json:"file"`
	Mode    gitfloor.Mode `json:"mode"`
	Program string        `json:"program"`
	Events  []string      `json:"events"`
	// Runs is set if nothing is known to keep them from running.
	Runs bool `json:"runs"`
}

// Report is what Claude Code would load of prewind's.
type Report struct {
	Hooks []Hooks
	// Mod is the folder of the mod that `prewind install` laid, or empty.
	Mod string
	// Plugins are prewind's from a marketplace, which have both the hooks and the mod.
	Plugins  []string
	Problems []Problem
	// On is set if there are hooks that nothing is known to keep from running.
	On bool
}

// Runs reports whether a target has hooks that nothing is known to keep from running.
func (r Report) Runs(t Target) bool {
	return slices.ContainsFunc(r.Hooks, func(h Hooks) bool { return h.Runs && samePath(h.File, t.Settings) })
}

func (r *Report) lacksMod(why, fix string) {
	r.Problems = append(r.Problems, Problem{What: why + ", so " + WithoutMod + ".", Fix: fix, NoMod: true})
}

func (r *Report) add(stops bool, fix, format string, arguments ...any) {
	r.Problems = append(r.Problems, Problem{What: fmt.Sprintf(format, arguments...), Fix: fix, Stops: stops})
}

// Inspect finds what is installed for the folder, and what is wrong with it. It writes nothing.
func (s Setup) Inspect() Report {
	all := s.sources()
	r := Report{Plugins: all.marketplacePlugins()}
	for _, source := range all {
		s.inspectSource(&r, source)
	}
	s.inspectUnread(&r, all)
	pluginRuns := len(r.Plugins) > 0 && r.findProgram("prewind", "The plugin runs", User)
	bans := s.hookBans(all, r)
	for i := range r.Hooks {
		r.Hooks[i].Runs = r.Hooks[i].Runs && len(bans) == 0
	}
	r.On = pluginRuns && len(bans) == 0 || slices.ContainsFunc(r.Hooks, func(h Hooks) bool { return h.Runs })
	if len(r.Hooks)+len(r.Plugins) == 0 && !slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Stops }) {
		r.add(true, "prewind install", "The hooks are not installed, so nothing is being saved.")
	}
	r.Problems = append(r.Problems, bans...)
	s.inspectMod(&r, all)
	r.findDoubles()
	return r
}

func (s Setup) inspectSource(r *Report, source source) {
	handlers := ourHandlers(source.settings)
	if source.broken != nil {
		r.add(len(handlers) > 0, "Mend that file.", "Claude Code ignores a broken settings file: %v.", source.broken)
	}
	if len(handlers) == 0 {
		return
	}
	command := handlers[0].command
	found := Hooks{Scope: source.scope, File: source.path, Mode: command.Mode, Program: command.Program}
	for _, p := range handlers {
		found.Events = append(found.Events, p.event.name)
	}
	hasProgram := r.findProgram(command.Program, "The hooks in "+source.path+" run", source.scope)
	found.Runs = s.understood(r, source) && hasProgram && source.broken == nil
	r.Hooks = append(r.Hooks, found)

	if s.outdated(handlers, source.scope) {
		r.add(false, source.scope.reinstall(), "The hooks in %s are out of date, or incomplete.", source.path)
	}
	if s.Windows && command.Mode == gitfloor.Block {
		r.add(false, source.scope.reinstall()+" --mode save", "Block mode cannot block on Windows. It only saves.")
	}
}

func (s Scope) reinstall() string {
	if s == Managed {
		return "Ask your administrator to renew them from what `prewind install` writes."
	}
	return "prewind install" + s.Flag()
}

// outdated reports whether an install would write any handler otherwise. It passes over lines that the user has adapted.
func (s Setup) outdated(handlers []placed, scope Scope) bool {
	known, _ := s.Releases.Oldest().Events()
	return slices.ContainsFunc(known, func(event hook.Event) bool {
		return !slices.ContainsFunc(handlers, func(p placed) bool {
			command := s.command(scope, p.command.Program, p.command.Mode)
			return p.event.name == event.Name && (command.Program == "" || p.runs(event, command))
		})
	})
}

// Tolerant is the first release that reads a settings file which names an event that it does not know.
const Tolerant = "2.1.101"

// understood reports whether the oldest release in use reads a file for all of prewind's events in it.
func (s Setup) understood(r *Report, source source) bool {
	release := s.Releases.Oldest()
	if release.Version == "" || release.Has(Tolerant) {
		return true
	}
	_, unknown := release.Events()
	for _, p := range ourHandlers(source.settings) {
		if slices.ContainsFunc(unknown, func(event hook.Event) bool { return event.Name == p.event.name }) {
			r.add(true, source.scope.reinstall(), "Claude Code %s ignores ALL of %s, deny rules included, since it does not know the event %s.",
				release.Version, source.path, p.event.name)
			return false
		}
	}
	return true
}

// findProgram reports whether a program can be run, or at least is not known to be missing.
func (r *Report) findProgram(program, subject string, scope Scope) bool {
	if _, err := exec.LookPath(filepath.FromSlash(program)); err == nil || program == "" {
		return true
	}
	if strings.Contains(program, "/") {
		r.add(true, scope.reinstall(), "%s %s, which is not there or cannot be run.", subject, program)
	} else {
		r.add(true, "Add prewind's folder to the PATH.", "%s %s, which is not on the PATH.", subject, program)
	}
	return false
}

// inspectUnread looks for the project's hooks in files that Claude Code does not read from this folder.
func (s Setup) inspectUnread(r *Report, all sources) {
	for _, scope := range []Scope{Project, Local} {
		if t, err := s.Target(scope); err == nil && !all.reads(t.Settings) && t.Mode() != "" && len(r.Hooks)+len(r.Plugins) == 0 {
			fix := fmt.Sprintf("Start it in %s, or cover every folder with: prewind install", filepath.Dir(filepath.Dir(t.Settings)))
			r.add(true, fix, "Claude Code does not read %s when it is started in this subfolder.", t.Settings)
		}
	}
}

// ReadInSubfolders reports whether Claude Code is known to read a target's settings when it is started below the project's top.
func (s Setup) ReadInSubfolders(t Target) bool {
	s.Folder = workplace.Project(s.Folder) + "/subfolder"
	return len(s.Releases) > 0 && s.sources().reads(t.Settings)
}

// loadedMod is the user's, which hides any other, or else that of the folder that Claude Code is started in.
func (s Setup) loadedMod() modFolder {
	if mod := openMod(modIn(s.Home.Dir)); mod.ours() {
		return mod
	}
	return openMod(modIn(filepath.Join(host.Native(s.Folder), ".claude")))
}

// WithoutMod says what is missed where the mod does not load.
const WithoutMod = "/rewind leaves what shell commands and subagents changed"

func (s Setup) inspectMod(r *Report, all sources) {
	mod := s.loadedMod()
	if mod.ours() {
		r.Mod = pathname.Display(mod.path)
	}
	switch {
	case len(r.Hooks)+len(r.Plugins) == 0 && !mod.ours(): // that is problem enough
	case len(s.Releases) > 0 && !s.Releases.AnyHas(plugin.Since):
		r.lacksMod("Claude Code before "+plugin.Since+" loads no mods", "Update Claude Code, and then run: prewind install")
	case mod.ours():
		r.inspectLaid(mod, all)
	case len(r.Plugins) > 0:
	case len(s.Releases) == 0:
		r.lacksMod("The mod is not installed", "prewind install --claude-version VERSION")
	default:
		r.lacksMod("No mod is installed for this folder", "prewind install")
	}
}

func (r *Report) inspectLaid(mod modFolder, all sources) {
	fix := cmp.Or(mod.Scope, User).reinstall()
	if _, err := exec.LookPath(filepath.FromSlash(mod.Program)); err != nil && strings.Contains(mod.Program, "/") {
		r.add(false, fix, "The mod runs %s, which is not there or cannot be run.", mod.Program)
	} else if !mod.current() {
		r.add(false, fix, "The mod in %s is not that of this release of prewind.", r.Mod)
	}
	r.Problems = append(r.Problems, all.modBans(*r)...)
}

func (r *Report) findDoubles() {
	if len(r.Plugins) > 0 && (len(r.Hooks) > 0 || r.Mod != "") {
		scope := User
		if len(r.Hooks) > 0 {
			scope = r.Hooks[0].Scope
		}
		fix := fmt.Sprintf("Keep one: claude plugin uninstall %s, or prewind uninstall%s", r.Plugins[0], scope.Flag())
		r.add(false, fix, "Both the marketplace's plugin %s and `prewind install` are present, so the work is done twice.", r.Plugins[0])
	}
}
