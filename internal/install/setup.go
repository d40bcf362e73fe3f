package install

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/plugin"
)

// Scope is whose settings an install is in.
type Scope string

// The scopes.
const (
	User    Scope = "user"    // one user's, in every project
	Project Scope = "project" // the whole team's, in one project
	Local   Scope = "local"   // one user's, in one project
	Managed Scope = "managed" // an administrator's, which prewind only reads
)

// Scopes are those that can be installed in.
var Scopes = []Scope{User, Project, Local}

// Flag is what chooses the scope on a command line, with a space before it. The default needs none.
func (s Scope) Flag() string {
	if s == Project || s == Local {
		return " --scope " + string(s)
	}
	return ""
}

// Setup is Claude Code, as it would start in one folder.
type Setup struct {
	Home claudecode.Home
	// Folder is in the model's form.
	Folder   string
	Releases Releases
	Windows  bool
	// Getenv reads the environment that Claude Code would inherit.
	Getenv func(name string) string
}

// Target is where a scope keeps its settings and its mod, as the system spells paths.
type Target struct {
	Scope         Scope
	Settings, Mod string
}

// Target finds a scope's files.
func (s Setup) Target(scope Scope) (Target, error) {
	folder, name := filepath.Join(host.Native(workplace.Project(s.Folder)), ".claude"), "settings.json"
	switch scope {
	case User:
		folder = s.Home.Dir
	case Project:
	case Local:
		name = "settings.local.json"
	default:
		return Target{}, fmt.Errorf("unknown scope %q: choose user, project or local", scope)
	}
	if scope != User && samePath(folder, s.Home.Dir) {
		return Target{}, errors.New("this is the home folder, and no project: run this in the project, or leave out --scope")
	}
	return Target{scope, filepath.Join(folder, name), modIn(folder)}, nil
}

func modIn(claudeFolder string) string { return filepath.Join(claudeFolder, "skills", "prewind") }

func samePath(a, b string) bool {
	return resolve(pathname.From("", a)) == resolve(pathname.From("", b))
}

// Mode is that of the target's hooks, or empty if it has none.
func (t Target) Mode() gitfloor.Mode {
	file, _ := readSettings(t.Settings) // what cannot be read has no hooks
	settings, _ := top(file.text)
	for _, p := range ourHandlers(settings) {
		if p.event.name == "PreToolUse" {
			return p.command.Mode
		}
	}
	return ""
}

// Outcome is what an install did.
type Outcome struct {
	Mode         gitfloor.Mode
	HooksChanged bool
	// HasMod is set if the mod is there now. Otherwise ModError says why not, unless no release would load it.
	HasMod, ModChanged bool
	ModError           error
}

// ErrNoBlocking is the error for block mode on Windows.
var ErrNoBlocking = errors.New("block mode cannot block on Windows, where prewind does not read commands: use --mode save, which saves before each one")

// Install adds the hooks and the mod, in place of any earlier ones. With no mode, it keeps
// the one that is installed. With an error, nothing was changed.
func (s Setup) Install(t Target, program string, mode gitfloor.Mode) (outcome Outcome, err error) {
	outcome.Mode = cmp.Or(mode, t.Mode(), gitfloor.Save)
	if s.Windows && outcome.Mode == gitfloor.Block && (mode != "" || t.Scope != Project) {
		return outcome, ErrNoBlocking
	}
	events, _ := s.Releases.Oldest().Events()
	outcome.HooksChanged, err = SetHooks(t.Settings, events, s.command(t.Scope, program, outcome.Mode))
	if err != nil {
		return outcome, err
	}
	switch mod := openMod(t.Mod); {
	case t.Scope == Local && mod.Scope == Project: // the team's is in the same place, and will do
		outcome.HasMod = true
	case s.Releases.AnyHas(plugin.Since), mod.ours():
		outcome.ModChanged, outcome.ModError = mod.lay(t.Scope, program)
		outcome.HasMod = outcome.ModError == nil
	}
	return outcome, nil
}

func (s Setup) command(scope Scope, program string, mode gitfloor.Mode) Command {
	return Command{Program: program, Mode: mode, Portable: s.Windows || scope == Project}
}

// Removal is what an uninstall did.
type Removal struct {
	Hooks, Mod bool
	// Leftovers is set if the mod's folder stays, for files that the user added or changed.
	Leftovers bool
}

// Uninstall removes the hooks and the mod. If it cannot remove one, it still removes the other.
func (t Target) Uninstall() (removal Removal, err error) {
	var modErr error
	removal.Hooks, err = RemoveHooks(t.Settings)
	if mod := openMod(t.Mod); cmp.Or(mod.Scope, t.Scope) == t.Scope {
		removal.Mod, modErr = mod.remove()
		removal.Leftovers = removal.Mod && host.Exists(mod.path)
	}
	removal.Hooks = removal.Hooks && err == nil
	return removal, errors.Join(err, modErr)
}
