package live

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

var managedFolder = flag.String("managed", "", "the folder of managed settings, in a sandbox: the check writes to it")

const (
	disableVariable = "CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING"
	sdkVariable     = "CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING"
)

// settings are those that a scenario has set, by the word for their scope.
type settings struct {
	scopes map[string]settingsFile
	paths  map[string]string
	// hidden is set once a variable has been given to the process alone, so that no file shows it.
	hidden bool
}

type settingsFile struct {
	Checkpointing *bool             `json:"fileCheckpointingEnabled,omitzero"`
	Env           map[string]string `json:"env,omitempty"`
}

func newSettings(workspace *spectest.Workspace) *settings {
	s := &settings{
		scopes: map[string]settingsFile{"environment": {Env: map[string]string{sdkVariable: "true"}}},
		paths: map[string]string{
			"user":    filepath.Join(workspace.Home, ".claude", "settings.json"),
			"project": filepath.Join(workspace.Project, ".claude", "settings.json"),
			"local":   filepath.Join(workspace.Project, ".claude", "settings.local.json"),
		},
	}
	if *managedFolder != "" {
		s.paths["managed"] = filepath.Join(*managedFolder, "managed-settings.json")
	}
	return s
}

// close removes the one file that lies outside the workspace.
func (s *settings) close() error {
	if _, written := s.scopes["managed"]; !written {
		return nil
	}
	return os.Remove(s.paths["managed"])
}

func (s *settings) variables() (variables []string) {
	for name, value := range s.scopes["environment"].Env {
		variables = append(variables, name+"="+value)
	}
	return variables
}

func (s *settings) flags() []string {
	file, given := s.scopes["flag"]
	if !given {
		return nil
	}
	text, _ := json.Marshal(file) // it has only strings and a boolean
	return []string{"--settings", string(text)}
}

func (f settingsFile) with(name string, on bool) settingsFile {
	if f.Env == nil {
		f.Env = map[string]string{}
	}
	switch name {
	case "checkpointing":
		f.Checkpointing = &on
	case "disable-variable":
		f.Env[disableVariable] = strconv.FormatBool(on)
	default:
		f.Env[sdkVariable] = strconv.FormatBool(on)
	}
	return f
}

// noticing is how long a running Claude Code is given to read a changed settings file. It takes about 1.5 seconds.
const noticing = 4 * time.Second

func (s *subject) set(step spec.Step) error {
	scope, name := step.Words[0], step.Words[1]
	path, inFile := s.settings.paths[scope]
	switch {
	case !inFile && scope == "managed":
		return errors.New("-managed names no folder")
	case !inFile && s.process != nil:
		return errors.New("only a new process can be given that: exit first")
	}
	file := s.settings.scopes[scope].with(name, step.Words[2] == "on")
	s.settings.scopes[scope] = file
	if !inFile {
		s.settings.hidden = s.settings.hidden || name != "checkpointing"
		return nil
	}
	text, err := json.Marshal(file)
	err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644))
	if s.process != nil {
		time.Sleep(noticing)
	}
	return err
}
