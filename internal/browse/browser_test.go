package browse

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/term"
)

const keyDown, keyEnter, keyEscape = "\x1b[B", "\r", "\x1b"

// withLosses has lost Notes.md and todo.txt. app.js has three versions.
func withLosses(t *testing.T) user {
	u := newUser(t, "echo base > app.js")
	u.Prompt("start the app")
	u.Write("app.js", "base\nfirst\n")
	u.Write("Notes.md", "remember the milk\n")
	u.Write("todo.txt", "feed the cat\n")
	u.Prompt("go on, and tidy up")
	u.Write("app.js", "base\nfirst\nsecond\n")
	u.Bash("rm Notes.md todo.txt")
	return u
}

// version is the name of the version that holds some text.
func (u user) version(path, text string) string {
	for _, v := range u.browser.project.Past.Versions(u.Project + "/" + path) {
		if v.ID == history.Bytes([]byte(text)).ID {
			return v.Name()
		}
	}
	require.FailNow(u.t, "no such version")
	return ""
}

func TestLostWorkComesFirst(t *testing.T) {
	u := withLosses(t)
	screen := u.look()
	assert.Contains(t, screen, "[Lost work]")
	assert.Regexp(t, `> Notes.md +deleted`, screen)
	assert.Contains(t, screen, "deleted by Bash")
	assert.Contains(t, screen, "│ + remember the milk\n")
	assert.Contains(t, u.press(keyDown), "│ + feed the cat\n")
	todo := u.version("todo.txt", "feed the cat\n")
	assert.Equal(t, []string{"recover", todo}, u.picks("r"))
	assert.Equal(t, []string{"recover", todo, "--to", "recovered"}, u.picks("c"))
	assert.Equal(t, []string{"recover"}, u.picks("a"))
	assert.Equal(t, []string{"undo"}, u.picks("u"))
	assert.Equal(t, []string{"recover", todo}, u.picks("ru"), "what follows a choice is dropped")
}

func TestThePlaceIsKeptAfterAChange(t *testing.T) {
	u := withLosses(t)
	u.Write("zoo.txt", "lions\n")
	u.Bash("rm zoo.txt")
	u.look()
	assert.Contains(t, u.press("G"), "> todo.txt")
	scratch.Write(t, u.Project+"/zoo.txt", "lions\n")
	assert.Contains(t, u.look(), "> todo.txt")
	scratch.Write(t, u.Project+"/todo.txt", "feed the cat\n")
	screen := u.look()
	assert.Contains(t, screen, "> Notes.md")
	assert.NotContains(t, screen, "todo.txt  ")
}

func TestLossesSayWhatIsWrongWithThem(t *testing.T) {
	u := newUser(t, "echo base > app.js")
	u.Prompt("work")
	u.Write("app.js", "the lost work\n")
	u.Bash("git checkout -q app.js")
	u.Write("app.js", "newer work\n")
	u.browser.width = 140
	screen := u.look()
	assert.Contains(t, screen, "putting this back replaces that work")
	assert.Contains(t, screen, "│ - newer work\n")

	gone := u.browser.project.lossRow(history.Loss{Version: history.Version{Path: u.Project + "/x"}, Gone: true}, false)
	assert.Equal(t, "GONE", gone.note)
	assert.Empty(t, gone.actions)
	part := history.Version{Path: "/x", File: history.File{Content: history.Bytes([]byte("x"))}, Fragment: true}
	assert.Equal(t, []action{{"c", "save a copy", []string{"recover", part.Name(), "--to", "recovered"}}}, versionActions(part))
}

func TestNothingLostSaysWhereToLook(t *testing.T) {
	u := newUser(t, "echo base > app.js")
	u.Prompt("hello")
	assert.Contains(t, u.look(), "No lost work was found.")
	assert.Nil(t, u.picks("r"))
	assert.Contains(t, u.press(keyDown, keyEnter, " ", "G"), "No lost work was found.")
}

func TestTheWrongFolderIsNotTakenForNothingLost(t *testing.T) {
	u := newUser(t, "echo base > app.js")
	u.Project = scratch.Dir(t)
	assert.Contains(t, u.look(), "No Claude Code session was found here.")
}

func TestFilteringAsYouType(t *testing.T) {
	u := withLosses(t)
	u.look()
	screen := u.press("/", "TXT q")
	assert.False(t, u.browser.done)
	assert.Contains(t, screen, "No name here fits")
	screen = u.press("\x7f", "do")
	assert.Contains(t, screen, "+ feed the cat")
	assert.NotContains(t, screen, "> Notes.md")
	assert.Contains(t, u.press(keyEnter), `1 of 1 ─ with "TXT do"`)
	assert.Equal(t, []string{"recover", u.version("todo.txt", "feed the cat\n")}, u.picks("r"))
	assert.Contains(t, u.press(keyEscape), "  Notes.md")

	l := list{rows: []*row{{name: "cafe\u0301.txt"}}}
	l.setFilter("CAFÉ")
	assert.Len(t, l.shown, 1, "macOS may spell an accent either way")
}

func TestSteppingThroughVersions(t *testing.T) {
	u := withLosses(t)
	u.look()
	assert.Contains(t, u.press("\t", "/app\r"), "│ + second\n")
	assert.Contains(t, u.press(keyEnter), "as it is now")
	assert.Nil(t, u.picks("r"))
	assert.Contains(t, u.press(keyDown), "│ - second\n")
	assert.Equal(t, []string{"recover", u.version("app.js", "base\nfirst\n")}, u.picks("r"))
	assert.Contains(t, u.press("d"), "│ + first\n")
	assert.Contains(t, u.press("d"), "│   first\n")
	assert.Contains(t, u.press(keyDown, keyDown), "3 of 3")
	assert.Contains(t, u.press(keyEscape), "> app.js")
}

func TestSearchingContents(t *testing.T) {
	u := withLosses(t)
	u.look()
	screen := u.press("s", pasteStart+"the milk"+pasteEnd, keyEnter)
	assert.Contains(t, screen, "1 of 1")
	assert.Contains(t, screen, "│ > remember the milk\n")
	assert.Equal(t, []string{"recover", u.version("Notes.md", "remember the milk\n")}, u.picks("r"))
	assert.Contains(t, u.press("sbread\r"), "No version of any file has that text.")
	assert.Nil(t, u.picks(pasteStart+"u"+pasteEnd), "a paste is no key")
}

func TestPrompts(t *testing.T) {
	u := withLosses(t)
	u.look()
	screen := u.press("\x1b[Z")
	assert.Contains(t, screen, "> 2 go on, and tidy up")
	assert.Contains(t, screen, "│ - remember the milk\n")
	assert.Contains(t, screen, "│ + second\n")
	assert.Equal(t, []string{"revert", "--session", u.Transcript, "2"}, u.picks("v"))
	u.press(keyDown)
	assert.Equal(t, []string{"restore", "--session", u.Transcript, "1"}, u.picks("r"))
	assert.Regexp(t, `> app.js +changed`, u.press(keyEnter, keyDown))
	assert.Equal(t, []string{"restore", "--end", "--session", u.Transcript, "1", u.Project + "/app.js"}, u.picks("e"))
}

func TestScrolling(t *testing.T) {
	u := newUser(t, "echo base > app.js")
	u.Prompt("count")
	u.Write("long.txt", scratch.Shell(t, u.Project, "seq 101 140"))
	u.Bash("rm long.txt")
	seen := u.look()
	assert.Contains(t, seen, "more lines (Space)")
	seen += u.press(" ")
	last := u.press(" ", " ", " ")
	for number := 101; number <= 140; number++ {
		assert.Contains(t, seen+last, fmt.Sprint("+ ", number))
	}
	assert.NotContains(t, last, "more lines")
	assert.Contains(t, u.press("b", "b"), "+ 101")
}

func TestUsersTextStaysTextAtEverySize(t *testing.T) {
	const odd = "\x1b]0;x\a\x1b[2J\u009b\u202e\t日本語e\u0301👩‍💻\r"
	u := newUser(t, "echo base > app.js")
	u.Prompt("a prompt " + odd)
	u.Write("n\x1b[31m日本語\n.txt", strings.Repeat(odd, 9)+"\n")
	u.Bash("rm n*.txt")
	screen := u.look()
	assert.Contains(t, screen, `n\x1b[31m日本語\n.txt`)
	assert.Contains(t, screen, `+ \x1b]0;x\a\x1b[2J\u009b\u202e    日本語`)
	for _, sent := range []string{"", keyEnter, "\t", "\t", keyEnter, "s" + pasteStart + odd + pasteEnd, keyEnter, "/" + pasteStart + odd + pasteEnd, keyEnter} {
		u.press(sent)
		for _, width := range []int{1, 2, 3, 7, 20, 41, 59, 60, 80, 200} {
			for _, height := range []int{1, 2, 3, 4, 6, 12, 24} {
				u.browser.width, u.browser.height = width, height
				screen := u.press("")
				require.Equal(t, height, strings.Count(screen, "\n"))
				require.False(t, strings.ContainsFunc(strings.ReplaceAll(screen, "\n", ""), term.Unsafe), screen)
				if width >= 20 && height >= 6 {
					require.Regexp(t, "q quit|Esc cancel", screen)
				}
			}
		}
	}
}

func TestASlowPageNeverShowsUnderAnotherRow(t *testing.T) {
	u := withLosses(t)
	u.look()
	u.browser.receive(keyDown)
	slow := u.browser.jobs()
	require.Len(t, slow, 1)
	u.press("k")
	slow[0](t.Context())()
	assert.Contains(t, u.press(""), "+ remember the milk")
}

func TestWithoutColour(t *testing.T) {
	u := withLosses(t)
	u.look()
	const colour = `\x1b\[[0-9;]*3\dm`
	assert.Regexp(t, colour, u.browser.view().codes(true))
	assert.NotRegexp(t, colour, u.browser.view().codes(false))
}

func TestAPanicInAJobReachesTheGoroutineThatHasTheTerminal(t *testing.T) {
	b := &Browser{tabs: [][]*list{{{read: func(context.Context, Project) ([]*row, error) {
		parallel.Each(1, func(int) { panic("a bug") })
		return nil, nil
	}}}}}
	silent, keyboard := io.Pipe()
	t.Cleanup(func() { assert.NoError(t, keyboard.Close()) })
	defer func() { assert.Contains(t, recover(), "a bug") }()
	_ = b.run(t.Context(), terminal{in: silent, out: io.Discard, size: func() (int, int) { return 80, 24 }})
}
