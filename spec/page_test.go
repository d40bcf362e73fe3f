package spec_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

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
}

func rulesPage(t *testing.T) string {
	var page strings.Builder
	link := func(id restore.Rule) string { return fmt.Sprintf("[`%s`](#%s)", id, id) }
	page.WriteString("# The rules of `/rewind`\n\n<!-- Generated from package spec by `go test ./spec -update`. -->\n\n" +
		"Each rule has a stable id, which is also its anchor here and what `prewind rules ID` takes. The tests run every\n" +
		"[scenario](scenarios.md) below. [Verification](verification.md) says how the rules were checked against Claude Code.\n\n" +
		"## Common beliefs that are wrong\n\n| Belief | What happens | Rule |\n|---|---|---|\n")
	for _, b := range beliefs {
		_, ok := spec.Lookup(b.rule)
		require.True(t, ok, b.rule)
		fmt.Fprintf(&page, "| %s | %s | %s |\n", b.belief, b.fact, link(b.rule))
	}
	page.WriteString("\n## Rules\n")
	for _, rule := range spec.Rules() {
		evidence := "documented by Anthropic, with no recording"
		if len(rule.Recordings) > 0 {
			links := slices.Clone(rule.Recordings)
			for i, name := range links {
				if links[i] = fmt.Sprintf("[%s](%s)", name, recordingPath(name)); strings.HasPrefix(name, "Test") {
					links[i] = fmt.Sprintf("[%s](../internal/live/terminal_test.go)", name)
				}
			}
			evidence = strings.Join(links, ", ")
		}
		fmt.Fprintf(&page, "\n<a id=%q></a>\n\n### `%s`\n\n%s\n\nVersions: %s. Evidence: %s.\n\n```scenario\n%s```\n",
			rule.ID, rule.ID, rule.Sentence, rule.Versions, evidence, rule.Scenario())
		played := requireHolds(t, string(rule.ID), rule.Scenario())
		if plan := played[len(played)-1].After.Plan; plan != nil {
			fmt.Fprintf(&page, "\nOutcome at prompt %d: `%s`", plan.Prompt.Number, plan.Status)
			for _, file := range plan.Files {
				fmt.Fprintf(&page, "; %s `%s`", file.Effect, spec.Relative(file.Path))
			}
			page.WriteString(".\n")
		}
	}
	return page.String()
}
