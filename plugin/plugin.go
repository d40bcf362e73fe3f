// Package plugin holds prewind's mod and skill for Claude Code. This folder is also
// the plugin that the repository's marketplace offers, which adds the hooks to those.
package plugin

import (
	_ "embed"
	"strconv"
	"strings"
)

// Since is the first release of Claude Code that has every event that the mod needs. An earlier one does not load it.
const Since = "2.1.333"

var (
	//go:embed .claude-plugin/plugin.json
	manifest string
	//go:embed hooks/mod.ts
	module string
	//go:embed skills/get-it-back/SKILL.md
	skill string
)

// Files are those of the mod and the skill, by their paths in a plugin's folder, with
// forward slashes. The mod runs prewind by some path, or by a name on the PATH.
func Files(program string) map[string]string {
	return map[string]string{
		".claude-plugin/plugin.json":  manifest,
		"hooks/hooks.json":            `{"modules": ["./mod.ts"]}` + "\n",
		"hooks/mod.ts":                strings.Replace(module, `const PROGRAM = "prewind"`, "const PROGRAM = "+strconv.Quote(program), 1),
		"skills/get-it-back/SKILL.md": skill,
	}
}
