package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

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
				return printJSON(rulesJSON{rules})
			}
			for _, rule := range rules {
				a.out.Line(term.Bold, "%s", rule.ID)
				a.out.Line(term.Plain, "  %s", rule.Sentence)
				a.out.Line(term.Faint, "  Versions: %s. Evidence: %s.", rule.Versions, rule.Evidence())
				for _, citation := range rule.Citations {
					a.out.Line(term.Faint, "  Anthropic: %s %s", citation.Says, citation.URL)
				}
				a.out.Blank()
			}
			if len(arguments) > 0 {
				for line := range strings.Lines(rules[0].Scenario()) {
					a.out.Verbatim(term.Plain, "    "+strings.TrimSuffix(line, "\n"))
				}
			}
			return nil
		},
	})
}
