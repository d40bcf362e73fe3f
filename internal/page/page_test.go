package page_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/page"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
)

var (
	chromium    = flag.String("chromium", "", "the path of Chromium, to test the page in")
	screenshots = flag.String("screenshots", "", "a folder to leave screenshots in")
)

func draw(t testing.TB, text string) string {
	scenario, err := spec.Parse("page", text)
	require.NoError(t, err)
	played, err := spec.Run(scenario)
	require.NoError(t, err)
	end := played[len(played)-1].After
	html, err := page.Draw(page.Session{Timeline: end.Timeline(), Prompts: end.State.Prompts(), Chosen: end.State.Prompts()[0], Folder: spec.Project, Home: "/home/dev"})
	require.NoError(t, err)
	return string(html)
}

const hostile = `
prompt "</script><img src=x onerror=alert(1)> {{script}}"
  edit "<b>bold</b>.txt" "the file's own text"
prompt "my password is hunter2, and then comes a very long tail that nobody else should read"
  bash echo "written by the shell" > ../notes.txt
`

func TestThePageIsSafeToShare(t *testing.T) {
	html := draw(t, hostile)
	for _, private := range []string{"own text", "written by the shell", "hunter2", "nobody else", "/home/dev", "<img", "<b>", "http"} {
		assert.NotContains(t, strings.Replace(html, "http-equiv", "", 1), private)
	}
	assert.Contains(t, html, "~/notes.txt")
}

func large() string {
	var text strings.Builder
	for i := range 500 {
		if i%5 == 0 {
			fmt.Fprintf(&text, "prompt \"step %d\"\n", i/5+1)
		}
		fmt.Fprintf(&text, []string{"edit src/pkg%d/file%d.go x\n", "bash echo x > gen/pkg%d/file%d.go\n"}[i%2], i%9, i)
	}
	return text.String()
}

func browse(t *testing.T, html, fragment string, flags ...string) string {
	if *chromium == "" {
		t.Skip("-chromium names no browser")
	}
	dir := scratch.Dir(t)
	scratch.Write(t, dir+"/page.html", html)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	command := exec.CommandContext(t.Context(), *chromium, append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update", "--user-data-dir="+dir+"/profile", "file://"+dir+"/page.html"+fragment)...)
	command.Env = scratch.Env(dir)
	output, err := command.Output()
	require.NoError(t, err)
	body, _, _ := strings.Cut(string(output), `<script type="application/json"`)
	return body
}

func TestMarkupStaysTextInABrowser(t *testing.T) {
	dom := browse(t, draw(t, hostile), "", "--dump-dom")
	assert.Contains(t, dom, "Rewinding to prompt 1: “&lt;/script&gt;&lt;img src=x")
	assert.Contains(t, dom, `<td class="path">&lt;b&gt;bold&lt;/b&gt;.txt</td>`)
}

func TestChoosingAPromptInALargePage(t *testing.T) {
	dom := browse(t, draw(t, large()), "#99", "--dump-dom")
	grid, outcome, _ := strings.Cut(dom, `<h2 id="heading"`)
	assert.Equal(t, 500, strings.Count(grid, `scope="row"`))
	assert.Equal(t, 100, strings.Count(grid, "<button"))
	assert.Contains(t, outcome, "Rewinding to prompt 99")
	assert.Contains(t, outcome, "10 files changed. What brings them back: deleting 5, the rewind 5")
	assert.Equal(t, 10, strings.Count(outcome, `class="path"`))
}

func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("-screenshots names no folder")
	}
	tour := draw(t, scratch.Read(t, "testdata/tour.scenario"))
	browse(t, tour, "#2", "--window-size=1200,800", "--screenshot="+*screenshots+"/coverage.png")
	browse(t, draw(t, large()), "#9", "--window-size=1300,900", "--force-dark-mode", "--screenshot="+*screenshots+"/large-dark.png")
}

func BenchmarkDraw(b *testing.B) {
	for text := large(); b.Loop(); {
		draw(b, text)
	}
}
