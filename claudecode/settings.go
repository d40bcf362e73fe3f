package claudecode

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/jsonfile"
)

// settings merges the files that apply in a folder. A broken file counts for
// nothing, and is one of the errors.
func (h Home) settings(folder string) (merged checkpoint.Settings, broken []error) {
	for _, path := range []string{
		filepath.Join(h.Dir, "settings.json"),
		filepath.Join(folder, ".claude", "settings.json"),
		filepath.Join(folder, ".claude", "settings.local.json"),
		h.Managed,
	} {
		settings, err := readSettings(path)
		if err != nil && (len(broken) == 0 || broken[len(broken)-1].Error() != err.Error()) { // the folder may be the home
			broken = append(broken, err)
		}
		merged = settings.Over(merged)
	}
	return merged, broken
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
