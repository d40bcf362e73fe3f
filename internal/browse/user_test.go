package browse

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
)

// user has a session, and a browser whose jobs are done at once.
type user struct {
	*fake.Session
	browser *Browser
	t       *testing.T
}

// newUser starts a session in a project, which a script sets up and which is then committed.
func newUser(t *testing.T, setup string) user {
	s := fake.New(t, scratch.Isolate(t), "6de16418")
	scratch.Shell(t, s.Project, setup+"; git init -q; git add -A; git commit -qm base")
	b := New()
	b.width, b.height = 80, 24
	return user{s, b, t}
}

// look starts browsing the project as it is now.
func (u user) look() string {
	u.Flush()
	home := claudecode.Home{Dir: u.Home + "/.claude", Floor: gitfloor.Store{Dir: u.Home + "/floor"}}
	past, err := home.History(u.t.Context(), u.Project, claudecode.Query{})
	require.NoError(u.t, err)
	u.browser.start(Project{home, u.Project, past})
	return u.press("")
}

// press sends some keys, each after the screen has settled, and returns the last screen.
func (u user) press(keys ...string) string {
	for _, sent := range keys {
		u.browser.receive(sent)
		for jobs := u.browser.jobs(); len(jobs) > 0; jobs = u.browser.jobs() {
			for _, work := range jobs {
				work(u.t.Context())()
			}
		}
	}
	return plain(u.t, u.browser.view(), u.browser.width)
}

// picks is the command that a key asks for, if it asks for one.
func (u user) picks(sent string) []string {
	u.browser.receive(sent)
	command := u.browser.command
	u.browser.done, u.browser.command = false, nil
	return command
}

// plain is a frame's text. No span may overlap another, or pass the edge.
func plain(t *testing.T, f frame, width int) string {
	var screen strings.Builder
	for _, spans := range f {
		used := 0
		for _, s := range spans {
			require.GreaterOrEqual(t, s.column, used, "%q overlaps", s.text)
			screen.WriteString(strings.Repeat(" ", s.column-used) + s.text)
			used = s.column + columns(s.text)
		}
		require.LessOrEqual(t, used, width, "%v", spans)
		screen.WriteString("\n")
	}
	return screen.String()
}
