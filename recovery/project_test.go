package recovery_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
)

const commitAll = "; git init -q; git add -A; git commit -qm base"

// project is a folder with a session under way.
type project struct {
	*fake.Session
	home claudecode.Home
}

func newProject(t testing.TB, setup string) project { return projectIn(t, scratch.Isolate(t), setup) }

func projectIn(t testing.TB, home, setup string) project {
	s := fake.New(t, home, "session")
	scratch.Shell(t, s.Project, setup)
	return project{s, claudecode.Home{Dir: home + "/.claude", Floor: gitfloor.Store{Dir: scratch.Dir(t) + "/floor"}}}
}

func (p project) paths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(p.Project, name))
	}
	return paths
}

func (p project) past(t testing.TB, names ...string) *claudecode.Past {
	p.Flush()
	past, err := p.home.History(t.Context(), p.Project, claudecode.Query{Paths: p.paths(names...)})
	require.NoError(t, err)
	return past
}

// lost has a line for each loss: the file, how it went, and its text.
func (p project) lost(t testing.TB) (lines []string) {
	for _, loss := range recovery.Lost(p.past(t), nil).Files {
		text := "gone"
		if !loss.Gone {
			text = read(t, loss.Version)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", strings.TrimPrefix(loss.Path, p.Project+"/"), loss.How, text))
	}
	return lines
}

func read(t testing.TB, v history.Version) string {
	data, err := v.Read()
	require.NoError(t, err)
	return string(data)
}

func (p project) log(t testing.TB, search recovery.Search) []recovery.Entry {
	p.Flush()
	if search.Folder == "" {
		search.Folder = p.Project
	}
	listing, err := recovery.Log(t.Context(), p.home, search)
	require.NoError(t, err)
	return listing.Entries
}

func (p project) planRecover(t testing.TB, names ...string) recovery.Plan {
	return recovery.PlanRecover(p.past(t, names...), recovery.Wish{Paths: p.paths(names...)})
}

func (p project) turn(t testing.TB, number int) recovery.Turn {
	p.Flush()
	session, err := claudecode.Open(t.Context(), claudecode.Options{Home: p.home, Session: p.Transcript, History: true})
	require.NoError(t, err)
	prompt, err := session.Prompt(strconv.Itoa(number))
	require.NoError(t, err)
	turn, err := recovery.OpenTurn(t.Context(), session, prompt)
	require.NoError(t, err)
	return turn
}

func (p project) planRestore(t testing.TB, number int, moment recovery.Moment, names ...string) recovery.Plan {
	plan, err := p.turn(t, number).PlanRestore(t.Context(), moment, p.paths(names...))
	require.NoError(t, err)
	return plan
}

func (p project) apply(t testing.TB, plan recovery.Plan) {
	_, problems, err := p.home.Floor.Apply(t.Context(), plan.Plan, "test")
	require.NoError(t, err)
	require.Empty(t, problems)
}

func (p project) undo(t testing.TB) {
	_, plan, err := p.home.Floor.PlanUndo(t.Context(), p.Project)
	require.NoError(t, err)
	p.apply(t, recovery.Plan{Plan: plan})
}

type files = map[string]string

// tree reads every file under a folder, less git's own.
func tree(t testing.TB, folder string) files {
	found := files{}
	require.NoError(t, filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(name)
			found[strings.TrimPrefix(name, folder+"/")] = string(data)
		}
		return err
	}))
	return found
}

// reasons joins some problems, each after its file's name.
func reasons(problems []history.Problem) string {
	var text strings.Builder
	for _, problem := range problems {
		fmt.Fprintf(&text, "%s: %s\n", filepath.Base(problem.Path), problem.Reason)
	}
	return text.String()
}
