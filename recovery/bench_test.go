package recovery_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
)

// work records some turns of 100 kB each, most of it what commands printed, and then loses a file.
func work(s *fake.Session, tag string, turns int) {
	output := strings.Repeat("func (c *Conn) Read(p []byte) (int, error) {\n\treturn c.read(\"tcp\", p)\n}\n", 115)
	s.Pause = 0
	for i := range turns {
		s.Prompt(fmt.Sprint("step ", i))
		for range 5 {
			s.Output("grep -rn Conn net | head -40", output)
		}
		for j := range 2 {
			name := (2*i + j) % 100
			s.Write(fmt.Sprintf("pkg%d/file%d.go", name%10, name), fmt.Sprintf("// %s step %d.\n%s", tag, i, output[:1000]))
		}
	}
	s.Write("notes-"+tag+".md", "notes of "+tag+"\n")
	s.Bash("rm notes-" + tag + ".md")
	s.Flush()
}

func benchmarkLost(b *testing.B, p project) {
	b.Run("Lost", func(b *testing.B) {
		for b.Loop() {
			require.NotEmpty(b, recovery.Lost(p.past(b), nil).Files)
		}
	})
}

func benchmarkLog(b *testing.B, p project, name string, search recovery.Search) {
	search.Folder = p.Project
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			listing, err := recovery.Log(b.Context(), p.home, search)
			require.NoError(b, err)
			require.NotEmpty(b, listing.Entries)
		}
	})
}

func BenchmarkLongSession(b *testing.B) {
	p := newProject(b, "echo a > a.txt"+commitAll)
	work(p.Session, "long", 1000)
	benchmarkLost(b, p)
	benchmarkLog(b, p, "LogFile", recovery.Search{Names: []string{"pkg0/file0.go"}})
	benchmarkLog(b, p, "LogText", recovery.Search{Text: "long step 77."})
	benchmarkPlans(b, p)
}

// benchmarkPlans times what follows the gathering of a history, but for Find and PlanUndo, which gather their own.
func benchmarkPlans(b *testing.B, p project) {
	ctx := b.Context()
	session, err := claudecode.Open(ctx, claudecode.Options{Home: p.home, Session: p.Transcript})
	require.NoError(b, err)
	prompts := session.State.Prompts()
	turn, err := recovery.OpenTurn(ctx, session, prompts[len(prompts)-100])
	require.NoError(b, err)
	name := turn.Past.Versions(p.Project + "/pkg0/file0.go")[3].Name()
	for _, job := range []struct {
		name string
		// found reports whether the call had an answer.
		found func() bool
	}{
		{"Diff", func() bool { return len(turn.Diff(nil).Files) > 0 }},
		{"PlanRevert", func() bool { return len(turn.PlanRevert(nil, recovery.LeaveMarkers).Changes) > 0 }},
		{"PlanRestore", func() bool {
			plan, err := turn.PlanRestore(ctx, recovery.AtStart, nil)
			return err == nil && len(plan.Changes) > 0
		}},
		{"PlanRecover", func() bool { return len(recovery.PlanRecover(turn.Past, recovery.Wish{}).Changes) > 0 }},
		{"Find", func() bool {
			_, _, err := recovery.Find(ctx, p.home, p.Project, name)
			return err == nil
		}},
		{"PlanUndo", func() bool {
			_, err := recovery.PlanUndo(ctx, p.home, p.Project)
			return errors.Is(err, gitfloor.ErrNothingToUndo)
		}},
	} {
		b.Run(job.name, func(b *testing.B) {
			for b.Loop() {
				require.True(b, job.found())
			}
		})
	}
}

// BenchmarkManySessions writes 2,000 sessions, 1 GB in all: half in one project, and half over 20 others.
func BenchmarkManySessions(b *testing.B) {
	if testing.Short() {
		b.Skip("it writes 1 GB")
	}
	p := newProject(b, "echo a > a.txt"+commitAll)
	for i := range 2000 {
		id := fmt.Sprint("session-", i)
		s := fake.New(b, p.Home, id)
		if i%2 == 1 {
			s.Project = fmt.Sprintf("%s/other%d", p.Home, i/2%20)
		}
		if i%2 == 1 && i < 40 {
			scratch.Write(b, s.Project+"/a.txt", "a\n")
			scratch.Shell(b, s.Project, "true"+commitAll)
		}
		work(s, id, 5)
		refile(b, s)
	}
	benchmarkLost(b, p)
	benchmarkLog(b, p, "LogAllText", recovery.Search{All: true, Text: "session-77 step 3."})
}

// refile moves a transcript among its project's, and gives its calls ids that no other session has.
func refile(b *testing.B, s *fake.Session) {
	data, err := os.ReadFile(s.Transcript)
	require.NoError(b, err)
	require.NoError(b, os.Remove(s.Transcript))
	folder, name := filepath.Split(s.Transcript)
	folder = strings.TrimSuffix(filepath.Clean(folder), "project") + filepath.Base(s.Project)
	data = bytes.ReplaceAll(data, []byte("toolu_"), []byte("toolu_"+strings.TrimSuffix(name, ".jsonl")+"_"))
	scratch.Write(b, filepath.Join(folder, name), string(data))
}
