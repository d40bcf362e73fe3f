package install

import (
	"fmt"
	"slices"
	"strings"
)

// hookBans lists what keeps Claude Code from running the hooks that a report has found.
func (s Setup) hookBans(all sources, r Report) (problems []Problem) {
	ban := func(what, fix string) { problems = append(problems, Problem{What: what, Fix: fix, Stops: true}) }
	managed := slices.ContainsFunc(r.Hooks, func(h Hooks) bool { return h.Scope == Managed })
	off := all.get("disableAllHooks")
	if managed {
		off = all.managed().get("disableAllHooks")
	}
	if off.kind() == 't' {
		ban(fmt.Sprintf("disableAllHooks in %s switches off all hooks and mods.", off.path), all.undo(off))
	}
	if only := all.managed().get("allowManagedHooksOnly"); only.kind() == 't' && !managed {
		ban(fmt.Sprintf("allowManagedHooksOnly in %s lets only an administrator's hooks run.", only.path), all.undo(only))
	}
	strict := all.managed().get("strictPluginOnlyCustomization")
	if strict.covers("hooks") && !managed && len(r.Plugins) == 0 {
		ban(fmt.Sprintf("strictPluginOnlyCustomization in %s lets only plugins' hooks run.", strict.path), askForPlugin)
	}
	for _, name := range []string{"CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_SIMPLE"} {
		switch set := all.get("env", name); {
		case isOn(string(set.value())):
			ban(fmt.Sprintf("%s in %s switches off all hooks and mods.", name, set.path), all.undo(set))
		case !set.exists() && isOn(s.Getenv(name)):
			ban(name+" in the environment switches off all hooks and mods.", "Unset it before you start Claude Code.")
		}
	}
	return problems
}

const askForPlugin = "Ask your administrator to allow prewind's plugin, and install that from its marketplace."

// modBans lists what keeps Claude Code from loading a mod that was laid among the skills.
func (all sources) modBans() (problems []Problem) {
	if off := all.get("enabledPlugins", laidPlugin); off.kind() == 'f' {
		problems = append(problems, Problem{What: "The mod is disabled in " + off.path + ".", Fix: "claude plugin enable " + laidPlugin})
	}
	if strict := all.managed().get("strictPluginOnlyCustomization"); strict.covers("skills") {
		what := fmt.Sprintf("strictPluginOnlyCustomization in %s keeps the mod from loading.", strict.path)
		problems = append(problems, Problem{What: what, Fix: askForPlugin})
	}
	if known := all.managed().get("strictKnownMarketplaces"); known.kind() == '[' && !strings.Contains(string(known.value()), "skills-dir") {
		what := fmt.Sprintf("strictKnownMarketplaces in %s keeps the mod from loading.", known.path)
		problems = append(problems, Problem{What: what, Fix: askForPlugin})
	}
	return problems
}

func (all sources) undo(s setting) string {
	if all.managed().reads(s.path) {
		return "Ask your administrator to lift that, or to add prewind's hooks to the managed settings."
	}
	return "Remove " + s.name + " from that file."
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.Trim(value, `" `)))
}
