package claudecode

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/settings"
)

// Home is where Claude Code keeps its files on this machine.
type Home struct {
	// Dir is the Claude folder, by default ~/.claude.
	Dir string
	// Managed is the administrator's settings file, which need not exist.
	Managed string
	// Floor is prewind's own store of saved states. With no Dir, none is consulted.
	Floor gitfloor.Store
	// Current is the id of the session that this process runs in, if it does.
	Current string
	// Environment is what variables say, for a process that starts now.
	Environment checkpoint.Settings
}

// DefaultHome finds Claude Code's files from the environment, CLAUDE_CONFIG_DIR
// included.
func DefaultHome() (Home, error) {
	home := Home{Dir: os.Getenv("CLAUDE_CONFIG_DIR"), Current: os.Getenv("CLAUDE_CODE_SESSION_ID"), Environment: settings.Variables(os.Getenv)}
	home.Managed = filepath.Join(cmp.Or(map[string]string{
		"darwin":  "/Library/Application Support/ClaudeCode",
		"windows": `C:\Program Files\ClaudeCode`,
	}[runtime.GOOS], "/etc/claude-code"), "managed-settings.json")
	if home.Dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return Home{}, fmt.Errorf("cannot find the Claude folder: CLAUDE_CONFIG_DIR is not set, and %w", err)
		}
		home.Dir = filepath.Join(user, ".claude")
	}
	home.Floor, _ = gitfloor.DefaultStore() // where there can be none, there is nothing to consult
	var err error
	home.Dir, err = filepath.Abs(home.Dir)
	return home, err
}

// holding returns the Claude folder that a transcript lies in, or else h.
func (h Home) holding(transcript string) Home {
	if projects := filepath.Dir(filepath.Dir(transcript)); filepath.Base(projects) == "projects" {
		h.Dir = filepath.Dir(projects)
	}
	return h
}

func (h Home) settings() settings.Places { return settings.Places{Dir: h.Dir, Managed: h.Managed} }

func (h Home) backups(session string) string {
	return host.Native(host.Absolute(filepath.Join(h.Dir, "file-history", session)))
}
