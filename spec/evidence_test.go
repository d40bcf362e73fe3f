package spec_test

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/release"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
)

// evidence is a recording or a live check that exists.
type evidence struct{ file, version string }

func findEvidence(t *testing.T, name string) evidence {
	if strings.HasPrefix(name, "Test") {
		files, _ := filepath.Glob("../internal/live/*_test.go")
		at := slices.IndexFunc(files, func(file string) bool { return strings.Contains(scratch.Read(t, file), "func "+name+"(") })
		require.NotEqual(t, -1, at, "no live check is called %s", name)
		return evidence{filepath.ToSlash(files[at]), checkpoint.Verified}
	}
	if path.Dir(name) == "." {
		name = checkpoint.Verified + "/" + name
	}
	return evidence{"../testdata/recordings/" + name + ".json.gz", recording.Named(t, name).Version}
}

func TestEveryRuleHasAScenario(t *testing.T) {
	files, _ := filepath.Glob("rules/*")
	assert.Len(t, spec.Rules(), len(files), "rules and scenario files")
	for _, rule := range spec.Rules() {
		requireHolds(t, string(rule.ID), rule.Scenario())
	}
}

func TestVersionsFollowFromTheRecordings(t *testing.T) {
	for _, rule := range spec.Rules() {
		t.Run(string(rule.ID), func(t *testing.T) {
			var recorded []string
			for _, name := range rule.Recordings {
				recorded = append(recorded, findEvidence(t, name).version)
			}
			slices.Sort(recorded)
			assert.ElementsMatch(t, slices.Compact(recorded), rule.Observed)
			for _, version := range rule.Observed {
				holds := holdsAfter(rule, "version "+version) || holdsAfter(rule, "version "+version+"\nsdk")
				assert.True(t, holds || lacksAPart(rule, version), "the model of %s breaks the rule", version)
			}
			for _, name := range rule.Exceptions {
				version := findEvidence(t, name).version
				assert.False(t, holdsAfter(rule, "version "+version), "the model of %s follows the rule", version)
				recorded = append(recorded, version)
			}
			for _, version := range regexp.MustCompile(`2\.\d+\.\d+`).FindAllString(rule.Sentence+" "+rule.Versions, -1) {
				assert.Contains(t, recorded, version, "the rule names a version that it has no recording of")
			}
		})
	}
}

// lacksAPart reports whether some part of a rule starts "From" a later version.
func lacksAPart(rule spec.Rule, version string) bool {
	parts := regexp.MustCompile(`From (\d+\.\d+\.\d+)`).FindAllStringSubmatch(rule.Sentence, -1)
	return slices.ContainsFunc(parts, func(part []string) bool { return release.Compare(version, part[1]) < 0 })
}

// holdsAfter plays a rule's scenario with another opening than its own version.
func holdsAfter(rule spec.Rule, opening string) bool {
	steps := regexp.MustCompile(`(?m)^version .*$`).ReplaceAllString(rule.Scenario(), "")
	result := spec.Check(string(rule.ID), opening+"\n"+steps)[0]
	return result.Error == nil && len(result.Failures) == 0
}

func TestCitationsAreOfAnthropicsPages(t *testing.T) {
	for _, rule := range spec.Rules() {
		for _, citation := range rule.Citations {
			assert.Regexp(t, `^https://(code|platform)\.claude\.com/docs/en/`, citation.URL, rule.ID)
		}
	}
}
