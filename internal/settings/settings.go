// Package settings finds the files that Claude Code takes its settings from, and reads what bears on checkpoints.
package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
	"github.com/prewind/prewind/internal/release"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/internal/workplace"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

// Places are the Claude folder, and the administrator's settings file.
type Places struct{ Dir, Managed string }

// File is a file that Claude Code takes settings from. It need not exist.
type File struct {
	Path  string
	Scope checkpoint.Scope
}

// Check says what is wrong with the file, as far as that bears on checkpoints.
func (f File) Check() error {
	_, err := read(f.Path)
	return err
}

// Files lists those that a version of Claude Code reads when it is launched
// in a folder, weakest first. With no version, they are those of the newest.
func (p Places) Files(folder, version string) []File {
	var files []File
	add := func(scope checkpoint.Scope, path string) {
		same := func(f File) bool {
			return filepath.Base(f.Path) == filepath.Base(path) && (f.Path == path || host.SameFolder(filepath.Dir(f.Path), filepath.Dir(path)))
		}
		if path != "" && !slices.ContainsFunc(files, same) { // the folder may be the home, or the repository's root
			files = append(files, File{path, scope})
		}
	}
	add(checkpoint.User, filepath.Join(p.Dir, "settings.json"))
	add(checkpoint.Project, filepath.Join(folder, ".claude", "settings.json"))
	add(checkpoint.Local, filepath.Join(folder, ".claude", "settings.local.json"))
	if root := repositoryRoot(folder); root != "" && !release.Before(version, "2.1.211") {
		add(checkpoint.Local, filepath.Join(root, ".claude", "settings.local.json"))
	}
	add(checkpoint.Managed, p.Managed)
	for _, path := range p.managedDropIns() {
		add(checkpoint.Managed, path)
	}
	return files
}

// repositoryRoot is the top of the main working tree of a folder's repository, or empty.
func repositoryRoot(folder string) string {
	repo, ok := git.Containing(host.OnDisk(folder))
	if !ok || workplace.TooWide(repo.Dir) {
		return ""
	}
	if main, ok := strings.CutSuffix(repo.CommonDir(), "/.git"); ok && repo.IsLinked() {
		return host.Native(main)
	}
	return host.Native(repo.Dir)
}

// managedDropIns are the administrator's further files, in order of name.
func (p Places) managedDropIns() (paths []string) {
	if p.Managed == "" {
		return nil
	}
	folder := filepath.Join(filepath.Dir(p.Managed), "managed-settings.d")
	entries, _ := os.ReadDir(folder) // no folder, no files
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".json" && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// Merged merges the files that a version reads in a folder, or with none, the newest.
// A broken file counts for nothing, and is one of the errors.
func (p Places) Merged(folder, version string) (merged checkpoint.Settings, broken []error) {
	for _, file := range p.Files(folder, version) {
		settings, err := read(file.Path)
		if err != nil {
			broken = append(broken, err)
		}
		merged = modelInternals.Over(settings, merged)
	}
	return merged, broken
}

// ManagedOnly merges the administrator's files alone. Merged reports those that are broken.
func (p Places) ManagedOnly() (merged checkpoint.Settings) {
	for _, path := range append([]string{p.Managed}, p.managedDropIns()...) {
		settings, _ := read(path)
		merged = modelInternals.Over(settings, merged)
	}
	return merged
}

func read(path string) (checkpoint.Settings, error) {
	var file struct {
		Checkpointing *bool                     `json:"fileCheckpointingEnabled"`
		Days          *float64                  `json:"cleanupPeriodDays"`
		Env           map[string]jsontext.Value `json:"env"`
	}
	if err := jsonfile.Read(path, &file); errors.Is(err, fs.ErrNotExist) {
		return checkpoint.Settings{}, nil
	} else if err != nil {
		return checkpoint.Settings{}, err
	}
	settings := Variables(func(name string) string { return strings.Trim(string(file.Env[name]), `"`) })
	if file.Checkpointing != nil {
		settings.Checkpointing = position(*file.Checkpointing)
	}
	if days := file.Days; days != nil {
		if *days < 1 || *days != math.Trunc(*days) {
			return checkpoint.Settings{}, fmt.Errorf("%s: cleanupPeriodDays is %v: make it a whole number of at least 1", path, *days)
		}
		settings.CleanupPeriodDays = int(min(*days, math.MaxInt32))
	}
	return settings, nil
}

// Variables reads the environment variables that bear on checkpoints.
func Variables(get func(name string) string) checkpoint.Settings {
	of := func(name string) checkpoint.Switch {
		value := strings.ToLower(strings.TrimSpace(get(name)))
		if value == "" {
			return checkpoint.Unset
		}
		return position(value == "1" || value == "true" || value == "yes" || value == "on")
	}
	return checkpoint.Settings{
		DisableVariable: of("CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING"),
		SDKVariable:     of("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING"),
	}
}

func position(on bool) checkpoint.Switch {
	if on {
		return checkpoint.On
	}
	return checkpoint.Off
}
