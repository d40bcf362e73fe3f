package claudecode_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
)

// shape is the size of a session along each line that can grow.
type shape struct{ megabytes, tracked, subagents int }

func (s shape) write(b *testing.B) *fake.Session {
	session := newProject(b, "git init -q; git commit -q --allow-empty -m base")
	session.Pause = 0
	output := strings.Repeat("func (c *Conn) Read(p []byte) (int, error) {\n\treturn c.read(\"tcp\", p)\n}\n", 130)
	prompts := max(100, s.megabytes*5)
	for i := range prompts {
		session.Prompt(fmt.Sprint("step ", i))
		for range s.megabytes * 1e6 / prompts / (2 * len(output)) {
			session.Output("grep -rn Conn net | head -40", output)
		}
		for j := range max(s.tracked/prompts, 2) {
			name := (i*max(s.tracked/prompts, 2) + j) % s.tracked
			session.Write(fmt.Sprintf("pkg%d/file%d.go", name%50, name), fmt.Sprint(i, output[:1000]))
		}
		for j := range s.subagents / prompts {
			session.Agent(func() { session.Write(fmt.Sprintf("agents/%d-%d.go", i, j), output) })
		}
	}
	session.Flush()
	return session
}

func BenchmarkSession(b *testing.B) {
	for _, s := range []shape{{10, 100, 0}, {100, 100, 0}, {1000, 100, 0}, {2, 500, 0}, {2, 5000, 0}, {2, 100, 500}} {
		b.Run(fmt.Sprintf("MB=%d,tracked=%d,subagents=%d", s.megabytes, s.tracked, s.subagents), func(b *testing.B) {
			written := s.write(b)
			oldest := func(session *claudecode.Session) string { return session.State.Checkpoints()[0].Prompt() }
			for _, job := range []struct {
				name string
				run  func(*claudecode.Session)
			}{
				{"predict", func(session *claudecode.Session) {
					plan, err := restore.NewPlan(session.State, oldest(session))
					require.NoError(b, err)
					require.NotEmpty(b, plan.Files)
				}},
				{"list", func(session *claudecode.Session) { require.NotEmpty(b, restore.Menu(session.State)) }},
				{"coverage", func(session *claudecode.Session) { require.NotEmpty(b, reportAt(b, session, oldest(session)).Verdicts) }},
			} {
				b.Run(job.name, func(b *testing.B) {
					for b.Loop() {
						job.run(openFake(b, written))
					}
				})
			}
		})
	}
}

func BenchmarkSessions(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint("sessions=", count), func(b *testing.B) {
			first := newProject(b, "true")
			first.Prompt("hello")
			first.Flush()
			for i := 1; i < count; i++ {
				scratch.Write(b, fmt.Sprintf("%s%d.jsonl", strings.TrimSuffix(first.Transcript, ".jsonl"), i), scratch.Read(b, first.Transcript))
			}
			for b.Loop() {
				sessions, err := claudecode.Home{Dir: first.Home + "/.claude"}.Sessions(first.Project)
				require.NoError(b, err)
				require.Len(b, sessions, count)
			}
		})
	}
}

func BenchmarkRefresh(b *testing.B) {
	for _, megabytes := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint("MB=", megabytes), func(b *testing.B) {
			written := shape{megabytes, 100, 0}.write(b)
			session, turn := openFake(b, written), 0
			for b.Loop() {
				b.StopTimer()
				turn++
				written.Prompt("go on")
				written.Output("cat notes", strings.Repeat("a line of output\n", 1000))
				written.Write(fmt.Sprintf("pkg%d/file%[1]d.go", turn%50), fmt.Sprint("turn ", turn))
				written.Flush()
				b.StartTimer()
				require.NoError(b, session.Refresh(b.Context()))
			}
		})
	}
}
