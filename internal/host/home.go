package host

import (
	"os"
	"path/filepath"

	"github.com/prewind/prewind/internal/pathname"
)

// Home is the user's home folder, or empty if there is none.
func Home() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return pathname.From("", home)
}

// ConfigFolder is $XDG_CONFIG_HOME, or else ~/.config, on every system.
func ConfigFolder() string {
	if folder := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(folder) {
		return pathname.From("", folder)
	}
	return pathname.From(Home(), ".config")
}

// ClaudeFolder is where Claude Code keeps its files: $CLAUDE_CONFIG_DIR, or else
// ~/.claude. It is empty if neither can be found.
func ClaudeFolder() string {
	if folder := os.Getenv("CLAUDE_CONFIG_DIR"); folder != "" {
		absolute, _ := filepath.Abs(folder)
		return pathname.From("", absolute)
	} else if Home() == "" {
		return ""
	}
	return pathname.From(Home(), ".claude")
}
