package spec_test

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/release"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

var beliefs = []struct {
	belief, fact string
	rule         restore.Rule
}{
	{"Bash changes never come back.", "They do, and are also undone, on any path that an edit tool has touched.", "tracking.by-path"},
	{"A rewind leaves my own edits alone.", "It overwrites them in every tracked file.", restore.RevertsTracked},
	{"A restored file is as it was at that prompt.", "Not if Claude first edited it later.", restore.UsesFirstBackup},
	{"There is no redo.", "Later checkpoints stay, so you can restore forward.", "restore.goes-forward"},
	{"What the preview lists gets restored.", "An older file of the same size is left alone in silence.", restore.MissesOlder},
	{"A subagent's edits are Claude's edits.", "They are not tracked.", restore.IgnoresUntracked},
	{"Resuming loses nothing.", "It drops the checkpoints from before a compaction.", restore.CurrentBranch},
	{"Restoring the conversation changes only messages.", "It can switch permission prompts off again.", "conversation.restores-permission-mode"},
	{"A hard-linked file that Claude edits, as pnpm installs them, is skipped.", "The edit breaks the link, so the file is restored. Only one that is still a link is skipped.", "edit.replaces-file"},
	{"A file in a symlinked folder is skipped.", "It is restored, unless the link has come to lead somewhere else.", "edit.follows-linked-folder"},
	{"Clean-up runs at start-up.", "Only in old versions. It now waits until a process has run for about ten minutes.", "retention.sweeps-backups"},
	{"A checkpoint that the menu lists can be restored.", "A session can outlive its backups. It then lists its checkpoints as before, and restoring fails.", "retention.sweeps-backups"},
	{"With checkpoints off, the menu still has its four other actions.", "It has none: picking a prompt restores the conversation at once.", restore.SwitchedOff},
}

const introduction = "# The rules of `/rewind`\n\n<!-- Generated from package spec by `go test ./spec -update`. -->\n\n" +
	"Each rule has a stable id, which is also its anchor here and what `prewind rules ID` takes. The tests run every\n" +
	"[scenario](scenarios.md) below. [Verification](verification.md) says how the rules were checked against Claude Code.\n\n" +
	"**Documented** is the part of a rule that Anthropic's pages state, in other words. **Observed** is what the real program\n" +
	"did, by version. A range of versions gives the oldest and the newest that were observed, and not all between them were.\n"

func rulesPage(t *testing.T) string {
	var page strings.Builder
	link := func(id restore.Rule) string { return fmt.Sprintf("[`%s`](#%s)", id, id) }
	page.WriteString(introduction + "\n## Index\n\n| Rule | Documented | Observed on |\n|---|---|---|\n")
	for _, rule := range spec.Rules() {
		documented := "no"
		if rule.Documented {
			documented = fmt.Sprintf("[yes](%s)", rule.Citations[0].URL)
		}
		fmt.Fprintf(&page, "| %s | %s | %s |\n", link(rule.ID), documented, rule.Versions)
	}
	page.WriteString("\n## Common beliefs that are wrong\n\n| Belief | What happens | Rule |\n|---|---|---|\n")
	for _, b := range beliefs {
		_, ok := spec.Lookup(b.rule)
		require.True(t, ok, b.rule)
		fmt.Fprintf(&page, "| %s | %s | %s |\n", b.belief, b.fact, link(b.rule))
	}
	page.WriteString("\n## Rules\n")
	for _, rule := range spec.Rules() {
		writeRule(t, &page, rule)
	}
	return page.String()
}

func writeRule(t *testing.T, page *strings.Builder, rule spec.Rule) {
	fmt.Fprintf(page, "\n<a id=%q></a>\n\n### `%s`\n\n%s\n\n", rule.ID, rule.ID, rule.Sentence)
	var citations []string
	for _, citation := range rule.Citations {
		citations = append(citations, fmt.Sprintf("%s ([source](%s))", citation.Says, citation.URL))
	}
	fmt.Fprintf(page, "- **Documented:** %s\n", cmp.Or(strings.Join(citations, " "), "no."))
	fmt.Fprintf(page, "- **Observed:** %s.\n", cmp.Or(byVersion(t, rule.Recordings), "no"))
	if len(rule.Exceptions) > 0 {
		fmt.Fprintf(page, "- **Not so on:** %s.\n", byVersion(t, rule.Exceptions))
	}
	fmt.Fprintf(page, "\n```scenario\n%s```\n", rule.Scenario())
	played := requireHolds(t, string(rule.ID), rule.Scenario())
	if plan := played[len(played)-1].After.Plan; plan != nil {
		fmt.Fprintf(page, "\nOutcome at prompt %d: `%s`", plan.Prompt.Number, plan.Status)
		for _, file := range plan.Files {
			fmt.Fprintf(page, "; %s `%s`", file.Effect, spec.Relative(file.Path))
		}
		page.WriteString(".\n")
	}
}

// byVersion lists links to some evidence, oldest version first.
func byVersion(t *testing.T, names []string) string {
	links := map[string][]string{}
	for _, name := range names {
		found := findEvidence(t, name)
		links[found.version] = append(links[found.version], fmt.Sprintf("[%s](%s)", path.Base(name), found.file))
	}
	var groups []string
	for _, version := range slices.SortedFunc(maps.Keys(links), release.Compare) {
		groups = append(groups, version+" in "+strings.Join(links[version], ", "))
	}
	return strings.Join(groups, "; ")
}
