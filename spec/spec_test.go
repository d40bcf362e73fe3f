package spec_test

import (
	"flag"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

func ExampleRun() {
	scenario, _ := spec.Parse("example", `
file notes.txt draft
prompt "tidy up"
  bash rm notes.txt
rewind 1 conversation
expect file notes.txt draft`)
	played, _ := spec.Run(scenario)
	fmt.Println(played[len(played)-1].Failure)
	// Output: expected "draft\n", but got "(absent)"
}

// A Subject of package spectest gets one step at a time, and reads it like this.
func ExampleMoment_Next() {
	scenario, _ := spec.Parse("example", "file a.txt old\nprompt\nedit a.txt new\nrewind 1 code")
	var moment spec.Moment
	for _, step := range scenario.Steps {
		moment, _ = moment.Next(step)
		place, _ := moment.State.Disk().Stat(spec.Absolute("a.txt"))
		fmt.Printf("%s %q %q: %s has %q\n", step.Verb, step.Content(), step.Action(), spec.Relative(place.Real), moment.Text(place.Node.Content))
	}
	// Output:
	// file "old\n" "": a.txt has "old\n"
	// prompt "" "": a.txt has "old\n"
	// edit "new\n" "": a.txt has "new\n"
	// rewind "" "Restore code": a.txt has "old\n"
}

func ExampleLookup() {
	rule, _ := spec.Lookup(restore.Capped)
	fmt.Println(rule.Sentence)
	// Output: Only the newest 100 checkpoints are kept.
}

// requireHolds runs a scenario that has expectations, all of which hold.
func requireHolds(t *testing.T, name, text string) []spec.Played {
	scenario, err := spec.Parse(name, text)
	require.NoError(t, err)
	played, err := spec.Run(scenario)
	require.NoError(t, err)
	require.True(t, slices.ContainsFunc(scenario.Steps, spec.Step.Expectation), "%s expects nothing", name)
	for _, p := range played {
		require.Nil(t, p.Failure, "%s:%d", name, p.Step.Line)
	}
	return played
}

func TestEveryCitedRuleIsInTheCatalogue(t *testing.T) {
	cited := regexp.MustCompile(`Rule = "(.*)"`).FindAllStringSubmatch(scratch.Read(t, "../restore/rule.go"), -1)
	require.NotEmpty(t, cited)
	for _, match := range cited {
		_, ok := spec.Lookup(restore.Rule(match[1]))
		assert.True(t, ok, match[1])
	}
}

func TestTheExamplesAndTheManualsScenariosHold(t *testing.T) {
	examples, _ := filepath.Glob("../examples/scenarios/*")
	pages, _ := filepath.Glob("../docs/*.md")
	require.NotEmpty(t, examples)
	pages = slices.DeleteFunc(append(pages, "../README.md"), func(page string) bool { return !strings.Contains(scratch.Read(t, page), "```scenario") })
	require.NotEmpty(t, pages)
	for _, name := range append(examples, pages...) {
		for _, result := range spec.Check(name, scratch.Read(t, name)) {
			assert.Nil(t, result.Error)
			assert.Empty(t, result.Failures, name)
			assert.Positive(t, result.Held, "%s:%d expects nothing", name, result.Line)
		}
	}
}

func TestEveryExpectationCanFail(t *testing.T) {
	for _, line := range []string{
		"file a x", "absent a", "mode a 600", "status no_checkpoint", "status ok cap.newest-100", "plan a write", "plan a delete restore.skips-links",
		"untouched a", "destroys a", "message hello", "input hello", "permission plan", "menu 1 2", "row 1 b", "actions 1 code", "backups 3",
		"refused", "refused a", "previous-session 1", "coverage 1 a history",
	} {
		scenario, err := spec.Parse("", "prompt\nedit a text\npredict 1\nexpect "+line)
		require.NoError(t, err)
		played, err := spec.Run(scenario)
		require.NoError(t, err)
		assert.NotNil(t, played[3].Failure, line)
	}
}

func TestErrorsGiveThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"\npromt":                                 `s:2:1: unknown step "promt"`,
		"prompt fix the bug":                      "s:1:12: expected the end of the line (text with spaces needs double quotes)",
		"edit é.txt":                              "s:1:11: expected a word or a quoted string",
		`file a "open`:                            "s:1:8: this string has no closing quote",
		"prompt “curly”":                          "s:1:8: strings take straight double quotes",
		"rewind 0 code":                           "s:1:8: expected a number from 1",
		"rewind 1 everything":                     "s:1:10: expected both or conversation or code",
		"hand rm a && curl b":                     "s:1:14: expected echo or rm or mv",
		"bash rm -i a":                            "s:1:9: expected a path or -rf",
		"agent prompt":                            "s:1:7: expected edit or sed or bash",
		"file /etc/passwd x":                      "s:1:6: a path is relative to the project",
		"file ../../x x":                          "s:1:6: a path is relative to the project",
		"set user keep-days 0":                    "s:1:20: expected a number from 1",
		"file a \xe9":                             "s:1:8: this is not UTF-8",
		"edit a x":                                "s:1:1: no turn is running",
		"prompt\nhand rm a":                       "s:2:1: rm a: ",
		"prompt\nrewind 1 code":                   `s:2:1: the menu does not offer "Restore code"`,
		"prompt\nsdk":                             "s:2:1: sdk belongs at the top",
		"prompt\nexpect status ok":                "s:2:1: nothing has been predicted",
		`hand "make"`:                             "s:1:12: expected does",
		`hand "a" does "b" does nothing`:          "s:1:15: a line can have only one command in quotes",
		"hand git reset --hard":                   "s:1:1: git reset --hard: git has no commit yet",
		"commit\nhand git reset --hard HEAD~1":    "s:2:1: git reset --hard HEAD~1: git has no commit HEAD~1",
		"commit\nhand git checkout HEAD":          "s:2:1: git checkout HEAD: a scenario can check out a branch",
		"hand git checkout -f main":               "s:1:19: expected -b or a path",
		"rewind previous-session":                 "s:1:1: the menu has no previous session",
		"prompt\npredict 1\nexpect reply error x": "s:3:1: only the SDK has a reply",
		"gate on\nfile a x\nbash rm a":            "s:3:1: no turn is running",
		"gate on\nfile a x\nprompt\nbash \"rm *\" does rm a": "s:4:1: the gate can see into",
		"hand rm -f *.log":     "s:1:1: rm -f \"*.log\": scenarios have no wildcards",
		"hand rm -f a || true": "s:1:1: rm -f \"||\": scenarios have no wildcards",
		"hand git commit -a":   "s:1:10: write `commit` as a step",
		"hand git stash":       "s:1:10: expected reset or checkout or restore or clean or any other command in quotes",
		"version new":          `s:1:1: "new" is not a Claude Code version`,
	} {
		scenario, err := spec.Parse("s", text)
		if err == nil {
			_, err = spec.Run(scenario)
		}
		assert.ErrorContains(t, err, want)
	}
}

func TestHowAFileIsSavedChangesNothing(t *testing.T) {
	clean := scratch.Read(t, "../examples/scenarios/drill.scenario")
	want, err := spec.Parse("s", clean)
	require.NoError(t, err)
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", " \t\n\u00a0 "), strings.TrimSpace(clean),
	} {
		got, err := spec.Parse("s", saved)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func FuzzParse(f *testing.F) {
	for _, rule := range spec.Rules() {
		f.Add(rule.Scenario())
	}
	f.Fuzz(func(t *testing.T, text string) {
		scenario, err := spec.Parse("s", text)
		if err != nil || strings.Contains(text, "idle") {
			return
		}
		again, err := spec.Parse("s", scenario.String())
		require.NoError(t, err)
		require.Equal(t, scenario.String(), again.String())
		_, _ = spec.Run(scenario)
	})
}

// TestPurePackages holds the model to touching no file, clock, environment or
// random source.
func TestPurePackages(t *testing.T) {
	allowed := regexp.MustCompile(`^(bytes|cmp|compress/zlib|crypto/sha256|embed|encoding/(binary|hex)|errors|fmt|io|io/fs|iter|maps|math|path|regexp|slices|sort|strconv|strings|sync|time|unicode.*|unique|` +
		`github.com/aymanbagabas/go-udiff|github.com/benbjohnson/immutable|mvdan.cc/sh/v3/(syntax|expand|pattern)|` +
		`github.com/prewind/prewind/(checkpoint|restore|coverage|history|internal/(frozen|ignore|oid|parallel|pathname|replay|shell|shellword|sibling|wire|release)))$`)
	for _, dir := range []string{"checkpoint", "restore", "coverage", "history", "spec",
		"internal/replay", "internal/patch", "internal/shell", "internal/frozen", "internal/ignore", "internal/shellword"} {
		pkg, err := build.ImportDir("../"+dir, 0)
		require.NoError(t, err)
		for _, imported := range pkg.Imports {
			assert.Regexp(t, allowed, imported, dir)
		}
		for _, file := range pkg.GoFiles {
			assert.NotRegexp(t, `\btime\.(Now|Since|Until|Sleep|After|Local)\b|\bfmt\.(Print|Scan)`, scratch.Read(t, filepath.Join(pkg.Dir, file)), file)
		}
	}
}

var update = flag.Bool("update", false, "write docs/rules.md again")

func TestRulesPageIsCurrent(t *testing.T) {
	page := rulesPage(t)
	if *update {
		require.NoError(t, os.WriteFile("../docs/rules.md", []byte(page), 0o644))
	}
	assert.Equal(t, page, scratch.Read(t, "../docs/rules.md"), "run: go test ./spec -update")
}
