package main

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
)

var pagesEvery = flag.Int("pages-every", 6, "compare the page with the terminal on one recording in so many")

// pageData is what a page's script shows.
type pageData struct {
	Prompts []pagePrompt `json:"prompts"`
	Rows    []struct {
		Path   int  `json:"path"`
		Remark int  `json:"remark"`
		Reason int  `json:"reason"`
		Likely bool `json:"likely"`
	} `json:"rows"`
	Texts []string `json:"texts"`
}

type pagePrompt struct {
	Number   int      `json:"number"`
	Answer   string   `json:"answer"`
	Next     pageStep `json:"next"`
	Warnings []int    `json:"warnings"`
	Notes    []int    `json:"notes"`
	Groups   []struct {
		Tone    string   `json:"tone"`
		Heading string   `json:"heading"`
		Rows    []int    `json:"rows"`
		Step    pageStep `json:"step"`
	} `json:"groups"`
}

type pageStep struct {
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// lines puts what the page has for a prompt in the terminal's layout.
func (d pageData) lines(prompt pagePrompt) []string {
	lines := []string{prompt.Answer, prompt.Next.Purpose + " " + prompt.Next.Command}
	for _, group := range prompt.Groups {
		lines = append(lines, group.Heading)
		for _, place := range group.Rows {
			row := d.Rows[place]
			lines = append(lines, d.Texts[row.Path]+" "+d.Texts[row.Remark])
			if row.Reason != 0 {
				lines = append(lines, d.Texts[row.Reason])
			}
			if row.Likely {
				lines[len(lines)-1] += " [likely]"
			}
		}
		lines = append(lines, group.Step.Purpose+" "+group.Step.Command)
	}
	if len(prompt.Notes) > 0 {
		lines = append(lines, "Also:")
	}
	for _, place := range slices.Concat(prompt.Notes, prompt.Warnings) {
		lines = append(lines, d.Texts[place])
	}
	return lines
}

// claims drops from some lines the spacing, the commands that the page masks, and the footnotes. It moves
// why there is no code restore, which the two have in different places, to the end.
func claims(lines []string) []string {
	command := regexp.MustCompile("`.*`")
	footnote := regexp.MustCompile(`^(Prompt \d+ is "|\[likely\]:|Work that was both|Session \S+ in |$)`)
	warning := regexp.MustCompile(`^(It has (no checkpoint|left)|The menu has|Not certain:|The session's backups)`)
	var kept, warnings []string
	for _, line := range lines {
		switch line = command.ReplaceAllString(strings.Join(strings.Fields(line), " "), "`…`"); {
		case warning.MatchString(line):
			warnings = append(warnings, line)
		case !footnote.MatchString(line):
			kept = append(kept, line)
		}
	}
	return append(kept, warnings...)
}

func TestThePageAgreesWithTheTerminal(t *testing.T) {
	for i, r := range recording.All(t) {
		if i%*pagesEvery != 0 && !slices.Contains([]string{"drill", "git-reset-over-hand-edit"}, r.Name) {
			continue
		}
		t.Run(r.Title(), func(t *testing.T) {
			t.Parallel()
			laid := r.Lay(t, i%4 != 0)
			coverage := func(arguments ...string) string {
				command := exec.CommandContext(t.Context(), "prewind", append([]string{"coverage", "--all", "--session", r.Session}, arguments...)...)
				command.Dir, command.Env = laid.Project, scratch.Env(laid.Home)
				output, err := command.Output()
				require.NoError(t, err)
				return strings.NewReplacer("'"+laid.Home+"/", "~/'", laid.Home, "~").Replace(string(output))
			}
			file := scratch.Dir(t) + "/page.html"
			coverage("--html", file)
			html := scratch.Read(t, file)
			assert.NotContains(t, html, laid.Home)
			_, text, _ := strings.Cut(html, `id="data">`)
			text, _, _ = strings.Cut(text, "</script>")
			var data pageData
			require.NoError(t, json.Unmarshal([]byte(text), &data))
			require.NotEmpty(t, data.Prompts)
			for prompts := range slices.Chunk(data.Prompts, 1+len(data.Prompts)/10) {
				prompt := prompts[0]
				terminal := strings.Split(coverage(fmt.Sprint(prompt.Number)), "\n")
				assert.Equal(t, claims(terminal), claims(data.lines(prompt)), "prompt %d", prompt.Number)
				data.checkGreen(t, prompt)
			}
		})
	}
}

// checkGreen fails if a green file is in another group too.
func (d pageData) checkGreen(t *testing.T, prompt pagePrompt) {
	listed := map[int]bool{}
	for _, group := range prompt.Groups { // green is last
		for _, place := range group.Rows {
			path := d.Rows[place].Path
			assert.False(t, listed[path] && group.Tone == "good", d.Texts[path])
			listed[path] = true
		}
	}
}
