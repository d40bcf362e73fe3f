package spec

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/release"
	"github.com/prewind/prewind/restore"
)

// Rule is one fact about Claude Code.
type Rule struct {
	ID       restore.Rule `json:"id"`
	Sentence string       `json:"sentence"`

	// Versions says in words where the rule was observed, and where it was not so.
	Versions string `json:"versions"`
	// Observed are the versions that Recordings come from, oldest first.
	Observed []string `json:"observed"`
	// Recordings show the rule in the real program. Each is a name under
	// testdata/recordings, or a test of internal/live. A name with no folder is
	// of checkpoint.Verified.
	Recordings []string `json:"recordings"`
	// Exceptions are recordings of versions that do not follow the rule.
	Exceptions []string `json:"exceptions"`

	// Documented reports whether Anthropic documents any part of the rule.
	Documented bool `json:"documented"`
	// Citations are those parts.
	Citations []Citation `json:"citations"`

	// ScenarioText is what Scenario returns.
	ScenarioText string `json:"scenario"`
}

// Citation is something that Anthropic's documentation says.
type Citation struct {
	URL  string `json:"url"`
	Says string `json:"says"` // in other words than the page's
}

// Scenario is the text of a scenario that shows the rule.
func (r Rule) Scenario() string { return r.ScenarioText }

// Evidence says in words what the rule rests on.
func (r Rule) Evidence() string {
	recorded := "recorded in " + strings.Join(r.Recordings, ", ")
	if len(r.Recordings) == 0 {
		recorded = "not recorded"
	}
	if r.Documented {
		return "documented, and " + recorded
	}
	return "not documented, and " + recorded
}

// Rules returns the catalogue, in reading order.
func Rules() []Rule {
	rules := slices.Concat(checkpointRules(), trackingRules(), restoreRules(), menuRules(), sessionRules())
	for i, rule := range rules {
		rules[i] = rule.completed()
	}
	return rules
}

// Lookup finds a rule by its id.
func Lookup(id restore.Rule) (Rule, bool) {
	rules := Rules()
	if at := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id }); at >= 0 {
		return rules[at], true
	}
	return Rule{}, false
}

//go:embed rules/*.scenario
var scenarios embed.FS

// completed fills in all that follows from a rule's id and evidence.
func (r Rule) completed() Rule {
	text, _ := scenarios.ReadFile("rules/" + string(r.ID) + ".scenario") // a test requires one for every rule
	r.ScenarioText = string(text)
	r.Documented = len(r.Citations) > 0
	r.Observed = versionsOf(r.Recordings)
	switch len(r.Observed) {
	case 0:
		r.Versions = "none observed"
	case 1:
		r.Versions = r.Observed[0]
	default:
		r.Versions = r.Observed[0] + " to " + r.Observed[len(r.Observed)-1]
	}
	if len(r.Exceptions) > 0 {
		r.Versions += ", but not " + strings.Join(versionsOf(r.Exceptions), " or ")
	}
	return r
}

// versionsOf lists the versions that some recordings come from, oldest first.
func versionsOf(recordings []string) (versions []string) {
	for _, name := range recordings {
		folder, _ := path.Split(name)
		versions = append(versions, cmp.Or(strings.TrimSuffix(folder, "/"), checkpoint.Verified))
	}
	slices.SortFunc(versions, release.Compare)
	return slices.Compact(versions)
}
