package page

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
)

var (
	chromium    = flag.String("chromium", "", "the path of Chromium, to test the page in")
	screenshots = flag.String("screenshots", "", "a folder to leave screenshots in")
)

func simulated(t testing.TB, text string) Session {
	scenario, err := spec.Parse("page", text)
	require.NoError(t, err)
	played, err := spec.Run(scenario)
	require.NoError(t, err)
	end := played[len(played)-1].After
	prompts := end.State.Prompts()
	return Session{ID: "5e551017", Timeline: end.Timeline(), State: end.State, Chosen: prompts[0], Folder: spec.Project, Home: "/home/dev"}
}

// hostile has markup in a prompt, a path and a file, and a secret in every place where one could be.
func hostile(t *testing.T, diffs bool) Session {
	s := fake.New(t, scratch.Isolate(t), "session")
	scratch.Shell(t, s.Project, "mkdir old; echo SECRET-old > old/a; echo SECRET-before > a.txt; git init -q; git add a.txt; git commit -qm SECRET")
	s.Prompt("</script><img src=x onerror=alert(1)> {{script}}")
	s.Write("<img src=x onerror=alert(2)>\u202e.txt", "SECRET-tool </script><img src=x onerror=alert(3)>\x1b[2J\n")
	s.Write("a.txt", "SECRET-after\n")
	s.Prompt("my password is SECRET, and then comes a very long tail, which ends in SECRET")
	s.Bash("echo SECRET-echo > " + s.Home + "/notes.txt")
	s.Bash("cat > heredoc.txt <<END\nSECRET-heredoc\nEND")
	s.Bash("sed s/after/SECRET-sed/ a.txt > sed.txt")
	s.Bash("printf SECRET-note > note.txt; rm -rf old")
	session := opened(t, s)
	session.Diffs = diffs
	return session
}

func opened(t *testing.T, s *fake.Session) Session {
	s.Flush()
	t.Chdir(s.Project)
	session, err := claudecode.Open(t.Context(), claudecode.Options{Session: "session"})
	require.NoError(t, err)
	timeline, _, err := session.Timeline(t.Context())
	require.NoError(t, err)
	prompts := session.State.Prompts()
	return Session{ID: session.ID, Timeline: timeline, State: session.State, Chosen: prompts[0], Folder: s.Project, Home: s.Home}
}

// large has five files for each prompt, one of them deep in folders.
func large(t testing.TB, prompts int) Session {
	var text strings.Builder
	for i := range prompts {
		fmt.Fprintf(&text, "prompt \"step %d %s\"\n", i+1, strings.Repeat("w", i))
		fmt.Fprintf(&text, "edit src/Edited%d.go x\nedit src/other%[1]d.go x\n", i+1)
		fmt.Fprintf(&text, "bash echo x > gen/a%d.go\nbash echo x > gen/b%[1]d.go\n", i+1)
		fmt.Fprintf(&text, "bash echo x > .deep/%send%d.go\n", strings.Repeat("a-long-folder/", 20), i+1)
	}
	return simulated(t, text.String())
}

func html(t testing.TB, session Session) string {
	drawn, err := Draw(session)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, drawn.Write(&text))
	return text.String()
}

func TestThePageIsSafeToShare(t *testing.T) {
	session := hostile(t, false)
	text := html(t, session)
	for _, private := range []string{"SECRET", session.Home, "<img", "\u202e", "://"} {
		assert.NotContains(t, text, private)
	}
	for _, listed := range []string{"~/notes.txt", "heredoc.txt", "sed.txt", "if old had other files that git did not track"} {
		assert.Contains(t, text, listed)
	}
}

func TestOnlyTheHomeItselfIsShortened(t *testing.T) {
	m := newMask("/home/dev")
	assert.Equal(t, "~/a /home/devon/b /mnt/home/dev/c (~)", m.text("/home/dev/a /home/devon/b /mnt/home/dev/c (/home/dev)"))
	assert.Equal(t, "prewind log ~/'a b'", m.step("prewind log '/home/dev/a b'"))
}

func TestALongSessionKeepsTheChosenPromptAndTheNewest(t *testing.T) {
	drawn, err := Draw(simulated(t, strings.Repeat("prompt again\n", 5)+strings.Repeat("prompt more\n", maxPrompts)))
	require.NoError(t, err)
	prompts := drawn.data.Prompts
	require.Len(t, prompts, maxPrompts)
	assert.Equal(t, []int{1, 7, 105}, []int{prompts[0].Number, prompts[1].Number, prompts[maxPrompts-1].Number})
	assert.Contains(t, drawn.data.Footer[0], "100 of the session's 105 prompts")
}

func TestManyFilesLeaveRoomForFewerPrompts(t *testing.T) {
	s := fake.New(t, scratch.Isolate(t), "session")
	scratch.Shell(t, s.Project, "git init -q; git commit -qm empty --allow-empty")
	for range 60 {
		s.Prompt("think")
	}
	s.Bash("i=0; while [ $i -lt 2000 ]; do i=$((i+1)); : > $i; done")
	drawn, err := Draw(opened(t, s))
	require.NoError(t, err)
	assert.Len(t, drawn.data.Prompts, 50)
	assert.Len(t, drawn.data.Rows, 2000)
}

func TestDiffsAreBounded(t *testing.T) {
	d := differ{}
	file := func(text string) history.File {
		return history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(text))}
	}
	assert.Equal(t, "No diff: it is binary.", d.compare(file("a"), file("\x00")))
	assert.Equal(t, "No diff: it is larger than 1 MiB.", d.compare(file(strings.Repeat("a", maxFile+1)), history.File{}))
	long := file(strings.Repeat(strings.Repeat("a", 998)+"\n", 40))
	assert.True(t, strings.HasSuffix(d.compare(history.File{}, long), "a\n… and 8 more lines"))
	for range maxDiffs / 32_000 {
		d.compare(history.File{}, long)
	}
	assert.Equal(t, "No diff: the page is full.", d.compare(history.File{}, long))
	assert.Less(t, d.written, int64(maxDiffs+maxDiff))
}

// TestInChromium runs .ci/script/page.test.js on some pages. It needs `npm install` there.
func TestInChromium(t *testing.T) {
	if *chromium == "" {
		t.Skip("-chromium names no browser")
	}
	here, err := os.Getwd()
	require.NoError(t, err)
	dir := scratch.Dir(t)
	scratch.Write(t, dir+"/tour.html", html(t, simulated(t, scratch.Read(t, "testdata/tour.scenario"))))
	scratch.Write(t, dir+"/large.html", html(t, large(t, 40)))
	scratch.Write(t, dir+"/hostile.html", html(t, hostile(t, true)))
	command := exec.CommandContext(t.Context(), "node", here+"/../../.ci/script/page.test.js")
	command.Env = append(scratch.Env(dir), "PAGES="+dir, "CHROMIUM="+*chromium, "SCREENSHOTS="+*screenshots)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	t.Logf("%s", output)
}

func BenchmarkDraw(b *testing.B) {
	for session := large(b, 100); b.Loop(); {
		html(b, session)
	}
}
