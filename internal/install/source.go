package install

import (
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/settings"
)

// source is a settings file that Claude Code reads.
type source struct {
	path     string
	scope    Scope
	settings node
	// broken is why Claude Code ignores it, if it does.
	broken error
}

// sources are the files in force, weakest first.
type sources []source

func (s Setup) sources() (all sources) {
	scopes := map[checkpoint.Scope]Scope{
		checkpoint.User: User, checkpoint.Project: Project, checkpoint.Local: Local, checkpoint.Managed: Managed,
	}
	for _, file := range (settings.Places{Dir: s.Home.Dir, Managed: s.Home.Managed}).Files(host.Native(s.Folder), s.Releases.Oldest().Version) {
		all = append(all, readSource(file, scopes[file.Scope]))
	}
	return all
}

func readSource(file settings.File, scope Scope) source {
	read, err := readSettings(file.Path)
	settings, _ := top(read.text) // readSettings has said so
	if err == nil {
		err = file.Check()
	}
	return source{file.Path, scope, settings, err}
}

// setting is a value, and the file that it is from.
type setting struct {
	node
	path string
}

// get finds a setting in the strongest file that has it.
func (all sources) get(names ...string) setting {
	for _, source := range slices.Backward(all) {
		if value := source.settings.get(names...); value.exists() && source.broken == nil {
			return setting{value, source.path}
		}
	}
	return setting{}
}

// find looks in every file for a value that fits, since Claude Code joins their lists.
func (all sources) find(name string, fits func(setting) bool) setting {
	for i := range slices.Backward(all) {
		if value := all[i : i+1].get(name); value.exists() && fits(value) {
			return value
		}
	}
	return setting{}
}

func (all sources) managed() sources {
	return slices.DeleteFunc(slices.Clone(all), func(s source) bool { return s.scope != Managed })
}

func (all sources) reads(path string) bool {
	return slices.ContainsFunc(all, func(s source) bool { return samePath(s.path, path) })
}

// covers reports whether a setting is true, or a list that has a word.
func (s setting) covers(word string) bool {
	return s.kind() == 't' || slices.ContainsFunc(s.children(), func(n node) bool { return n.string() == word })
}

// laidPlugin is Claude Code's name for the mod's folder.
const laidPlugin = "prewind@skills-dir"

// marketplacePlugins are the enabled plugins of prewind's name that come from a marketplace.
func (all sources) marketplacePlugins() (ids []string) {
	for _, source := range all {
		for _, entry := range source.settings.get("enabledPlugins").children() {
			ours := strings.HasPrefix(entry.name, "prewind@") && entry.name != laidPlugin
			if ours && all.get("enabledPlugins", entry.name).kind() == 't' && !slices.Contains(ids, entry.name) {
				ids = append(ids, entry.name)
			}
		}
	}
	return ids
}
