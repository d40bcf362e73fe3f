package install

import (
	"fmt"
	"slices"
	"strings"
)

// hookBans lists what keeps Claude Code from running the hooks that a report has found.
func (s Setup) hookBans(all sources, r Report) (problems []Problem) {
	ban := func(what, fix string) { problems = append(problems, Problem{What: what, Fix: fix, Stops: true}) }
	managed := slices.ContainsFunc(r.Hooks, func(h Hooks) bool { return h.Scope == Managed }) ||
		slices.ContainsFunc(r.Plugins, func(id string) bool { return all.managed().get("enabledPlugins", id).kind() == 't' })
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
	if strict := all.pluginsOnly("hooks"); strict.exists() && !managed && len(r.Plugins) == 0 {
		ban(fmt.Sprintf("strictPluginOnlyCustomization in %s lets only plugins' hooks run.", strict.path), askForPlugin)
	}
	known := all.managed().get("strictKnownMarketplaces")
	allowsSome := all.managed().find(known.name, func(s setting) bool { return len(s.children()) > 0 }).exists()
	if known.kind() == '[' && !allowsSome && len(r.Plugins) > 0 && len(r.Hooks) == 0 {
		ban(fmt.Sprintf("strictKnownMarketplaces in %s keeps the plugin from loading.", known.path), "Ask your administrator to allow its marketplace.")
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

// modBans lists what keeps Claude Code from loading a mod that was laid among the skills, besides what a report has already.
func (all sources) modBans(r Report) (problems []Problem) {
	if off := all.get("enabledPlugins", laidPlugin); off.kind() == 'f' {
		problems = append(problems, Problem{What: "The mod is disabled in " + off.path + ".", Fix: "claude plugin enable " + laidPlugin})
	}
	ban := func(by setting, fix string) {
		what := fmt.Sprintf("%s in %s", by.name, by.path)
		if by.exists() && !slices.ContainsFunc(slices.Concat(r.Problems, problems), func(p Problem) bool { return strings.HasPrefix(p.What, what) }) {
			problems = append(problems, Problem{What: what + " keeps the mod from loading.", Fix: fix})
		}
	}
	if off := all.get("disableAllHooks"); off.kind() == 't' {
		ban(off, "Have that setting removed.")
	}
	if only := all.managed().get("allowManagedHooksOnly"); only.kind() == 't' {
		ban(only, "Ask your administrator to lift that.")
	}
	ban(all.pluginsOnly("hooks"), askForPlugin)
	ban(all.pluginsOnly("skills"), askForPlugin)
	ban(all.managed().find("blockedMarketplaces", setting.hasSkillsFolder), askForPlugin)
	if !all.managed().find("strictKnownMarketplaces", setting.hasSkillsFolder).exists() {
		ban(all.managed().find("strictKnownMarketplaces", func(s setting) bool { return s.kind() == '[' }), askForPlugin)
	}
	return problems
}

// pluginsOnly finds the policy that lets only plugins bring some kind of thing.
func (all sources) pluginsOnly(kind string) setting {
	policy := all.managed().get("strictPluginOnlyCustomization")
	if policy.kind() != '[' && !policy.covers(kind) {
		return setting{}
	}
	return all.managed().find("strictPluginOnlyCustomization", func(s setting) bool { return s.covers(kind) })
}

// hasSkillsFolder reports whether a list of marketplaces has the one that stands for the skills folders.
func (s setting) hasSkillsFolder() bool {
	return slices.ContainsFunc(s.children(), func(n node) bool { return n.get("source").string() == "skills-dir" })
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
