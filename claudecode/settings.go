package claudecode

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
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
)

// SettingsFile is a file that Claude Code takes settings from. It need not exist.
type SettingsFile struct {
	Path  string
	Scope checkpoint.Scope
}

// Check says what is wrong with the file, as far as that bears on checkpoints.
func (f SettingsFile) Check() error {
	_, err := readSettings(f.Path)
	return err
}

// SettingsFiles lists those that a version of Claude Code reads when it is launched
// in a folder, weakest first. With no version, they are those of the newest.
func (h Home) SettingsFiles(folder, version string) []SettingsFile {
	var files []SettingsFile
	add := func(scope checkpoint.Scope, path string) {
		same := func(f SettingsFile) bool {
			return filepath.Base(f.Path) == filepath.Base(path) && (f.Path == path || host.SameFolder(filepath.Dir(f.Path), filepath.Dir(path)))
		}
		if path != "" && !slices.ContainsFunc(files, same) { // the folder may be the home, or the repository's root
			files = append(files, SettingsFile{path, scope})
		}
	}
	add(checkpoint.User, filepath.Join(h.Dir, "settings.json"))
	add(checkpoint.Project, filepath.Join(folder, ".claude", "settings.json"))
	add(checkpoint.Local, filepath.Join(folder, ".claude", "settings.local.json"))
	if root := repositoryRoot(folder); root != "" && readsRootSettings(version) {
		add(checkpoint.Local, filepath.Join(root, ".claude", "settings.local.json"))
	}
	add(checkpoint.Managed, h.Managed)
	for _, path := range h.managedDropIns() {
		add(checkpoint.Managed, path)
	}
	return files
}

// readsRootSettings reports whether a version is 2.1.211 or later, or not known.
func readsRootSettings(version string) bool {
	v := make([]int, 3)
	_, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.%d.%d", &v[0], &v[1], &v[2])
	return err != nil || slices.Compare(v, []int{2, 1, 211}) >= 0
}

// repositoryRoot is the top of the main working tree of a folder's repository, or empty.
func repositoryRoot(folder string) string {
	repo, ok := git.Containing(realFolder(folder))
	if !ok || gitfloor.TooWide(repo.Dir) {
		return ""
	}
	if main, ok := strings.CutSuffix(repo.CommonDir(), "/.git"); ok && repo.IsLinked() {
		return host.Native(main)
	}
	return host.Native(repo.Dir)
}

// managedDropIns are the administrator's further files, in order of name.
func (h Home) managedDropIns() (paths []string) {
	if h.Managed == "" {
		return nil
	}
	folder := filepath.Join(filepath.Dir(h.Managed), "managed-settings.d")
	entries, _ := os.ReadDir(folder) // no folder, no files
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".json" && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// settingsFor merges the files that a version reads in a folder, or with none, the newest.
// A broken file counts for nothing, and is one of the errors.
func (h Home) settingsFor(folder, version string) (merged checkpoint.Settings, broken []error) {
	for _, file := range h.SettingsFiles(folder, version) {
		settings, err := readSettings(file.Path)
		if err != nil {
			broken = append(broken, err)
		}
		merged = settings.Over(merged)
	}
	return merged, broken
}

// managedSettings merges the administrator's files alone. settingsFor reports those that are broken.
func (h Home) managedSettings() (merged checkpoint.Settings) {
	for _, path := range append([]string{h.Managed}, h.managedDropIns()...) {
		settings, _ := readSettings(path)
		merged = settings.Over(merged)
	}
	return merged
}

func readSettings(path string) (checkpoint.Settings, error) {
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
	settings := variables(func(name string) string { return strings.Trim(string(file.Env[name]), `"`) })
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

func variables(get func(name string) string) checkpoint.Settings {
	read := func(name string) checkpoint.Switch {
		value := strings.ToLower(strings.TrimSpace(get(name)))
		if value == "" {
			return checkpoint.Unset
		}
		return position(value == "1" || value == "true" || value == "yes" || value == "on")
	}
	return checkpoint.Settings{
		DisableVariable: read("CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING"),
		SDKVariable:     read("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING"),
	}
}

func position(on bool) checkpoint.Switch {
	if on {
		return checkpoint.On
	}
	return checkpoint.Off
}
