package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/spec"
)

func ExampleCheck() {
	page := "A rewind brings back what Bash deletes:\n\n" +
		"```scenario\nfile a text\nprompt\n  bash rm a\nrewind 1 conversation\nexpect file a text\n```\n"
	report := spec.NewReport(spec.Check("article.md", page)...)
	unmet := report.Results[0].Failures[0]
	fmt.Println(report.OK, unmet.Line, unmet.Got)
	// Output: false 8 (absent)
}

// inPage is Markdown in which ' stands for a backtick.
func inPage(text string) string { return strings.ReplaceAll(text, "'", "`") }

func TestBlocksAreFoundAsPagesAreWritten(t *testing.T) {
	// Each page has one expectation, which fails, on its line 4.
	for _, page := range []string{
		"Text\n\n'''scenario\nexpect file a x\n'''\n",
		"Text\n'''scenario\n\nexpect file a x",
		"1. Step\n\n   '''scenario\n   expect file a x\n   '''\n",
		"- a\n  - b\n    '''scenario\n    expect file a x\n    '''\n",
		"- a\n\n\t'''scenario\n\texpect file a x\n\t'''\n",
		"\n\n- '''scenario\n  expect file a x\n  '''\n",
		"> [!NOTE]\n> '''scenario\n>\n> expect file a x\n> '''\n",
		"> - a\n>\n>   > '''scenario\n>   >expect file a x\n",
		"\n\n~~~scenario\nexpect file a x\n~~~\n",
		"\n\n''''' Scenario title=\"A trap\" {2}\nexpect file a x\n''''''\n",
		"\n\n'''scenario{1,3}\nexpect file a x\n'''\n",
		"\n\n''' {.scenario}\nexpect file a x\n'''\n",
		"\n<details>\n'''scenario\nexpect file a x\n'''",
		"!!! note\n\n    '''scenario\n    expect file a x\n",
		"<details>\n\n'''scenario\nexpect file a x\n'''\n</details>\n",
		"\n\n'''scenario\nexpect file a x\n'''\n''''markdown\n'''scenario\nan example\n'''\n''''\n",
		"\n\n'''scenario\nexpect file a x\n'''\n<!--\n'''scenario\nnot yet\n'''\n-->\n'''scenarios\nother\n'''\n'''scenario''' is the word.",
	} {
		page = inPage(page)
		for _, saved := range []string{page, "\ufeff" + strings.ReplaceAll(page, "\n", "\r\n"), strings.ReplaceAll(page, "\n", "\r")} {
			results := spec.Check("-", saved)
			require.Len(t, results, 1, page)
			require.Nil(t, results[0].Error, page)
			require.Len(t, results[0].Failures, 1, page)
			assert.Equal(t, 4, results[0].Failures[0].Line, page)
		}
	}
}

func TestNoPagePassesUnchecked(t *testing.T) {
	const good = "'''scenario\nprompt\n'''\n"
	for page, want := range map[string]string{
		"":                                    "p.MD: the page has no block",
		"# A heading, which is a comment too": "p.MD: the page has no block",
		"'''senario\nprompt\n'''":             "p.MD: the page has no block",
		good + "'''scenario\n'''":             "p.MD:4:1: the scenario has no steps",
		good + "'''scenario\nedit a x\n'''":   "p.MD:5:1: no turn is running",
		good + "> '''scenario\n> rewind é":    "p.MD:5:10: expected a number",
	} {
		report := spec.NewReport(spec.Check("p.MD", inPage(page))...)
		assert.False(t, report.OK, page)
		require.Equal(t, 1, report.Errors, page)
		assert.ErrorContains(t, report.Results[len(report.Results)-1].Error, want)
	}
	assert.False(t, spec.NewReport().OK)
}

func FuzzCheck(f *testing.F) {
	f.Add(inPage("> - '''scenario\n>\t prompt\n\n<!--\n~~~ scenario"))
	f.Fuzz(func(t *testing.T, page string) {
		if !strings.Contains(page, "idle") {
			assert.NotEmpty(t, spec.Check("page.md", page))
		}
	})
}
