package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

type ruleJSON struct {
	ID         restore.Rule `json:"id"`
	Sentence   string       `json:"sentence"`
	Versions   string       `json:"versions"`
	Recordings []string     `json:"recordings"`
	Documented bool         `json:"documented"`
	Scenario   string       `json:"scenario"`
}

func (a *app) rules() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "rules [ID]",
		Short:   "Print the rules of /rewind, with their versions and evidence",
		Example: "  prewind rules\n  prewind rules restore.skips-links",
		Args:    needs(0, 1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (ids []string, _ cobra.ShellCompDirective) {
			for _, rule := range spec.Rules() {
				ids = append(ids, string(rule.ID))
			}
			return ids, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, arguments []string) error {
			rules := spec.Rules()
			if len(arguments) > 0 {
				rule, ok := spec.Lookup(restore.Rule(arguments[0]))
				if !ok {
					return fmt.Errorf("there is no rule %q: `prewind rules` lists them", arguments[0])
				}
				rules = []spec.Rule{rule}
			}
			if a.json {
				var document struct {
					Rules []ruleJSON `json:"rules"`
				}
				for _, r := range rules {
					document.Rules = append(document.Rules, ruleJSON{r.ID, r.Sentence, r.Versions, r.Recordings, len(r.Recordings) == 0, r.Scenario()})
				}
				return printJSON(document)
			}
			for _, rule := range rules {
				a.out.Line(term.Bold, "%s", rule.ID)
				a.out.Line(term.Plain, "  %s", rule.Sentence)
				a.out.Line(term.Faint, "  Versions: %s. Evidence: %s.", rule.Versions, rule.Evidence())
				a.out.Blank()
			}
			if len(arguments) > 0 {
				for line := range strings.Lines(rules[0].Scenario()) {
					a.out.Line(term.Plain, "    %s", strings.TrimSuffix(line, "\n"))
				}
			}
			return nil
		},
	})
}
