// Package fake writes sessions as Claude Code would, for tests and benchmarks
// that need more than a recording has: real file dates, odd names, or size.
package fake

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

// Session is a transcript under way. Its steps really change the project.
type Session struct {
	Home, Project, Transcript string
	// Pause keeps the dates of consecutive steps apart. Benchmarks set it to zero.
	Pause time.Duration
	// Meanwhile, if set, is called after a tool has run and before its result is recorded.
	Meanwhile func()
	// next, if set, is the time of the next message.
	next time.Time

	t       testing.TB
	id      string
	out     *bufio.Writer
	records int
	parent  string
	prompt  string
	agent   string
	tracked []string
	entries map[string]string // as JSON, by path
	edited  map[string]bool   // since their last backup
}

// New starts a session in the folder "project" of a home.
func New(t testing.TB, home, id string) *Session {
	s := &Session{Home: home, Project: home + "/project", Pause: 15 * time.Millisecond, t: t, id: id, parent: "null", entries: map[string]string{}, edited: map[string]bool{}}
	s.Transcript = filepath.Join(home, ".claude", "projects", regexp.MustCompile("[^A-Za-z0-9]").ReplaceAllString(s.Project, "-"), id+".jsonl")
	require.NoError(t, os.MkdirAll(s.Project, 0o755))
	s.out = s.create(s.Transcript)
	return s
}

func (s *Session) create(path string) *bufio.Writer {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { file.Close() })
	return bufio.NewWriter(file)
}

// Flush writes out what the session has recorded.
func (s *Session) Flush() { require.NoError(s.t, s.out.Flush()) }

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func timestamp(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000Z") }

// RightAfter dates the next message just after a file's last change, however slow the machine is.
func (s *Session) RightAfter(name string) {
	info, err := os.Stat(filepath.Join(s.Project, name))
	require.NoError(s.t, err)
	s.next = info.ModTime().Add(s.Pause)
}

func (s *Session) message(role, content, more string) {
	time.Sleep(s.Pause)
	s.records++
	uuid := fmt.Sprintf(`"%08x-0000-4000-8000-000000000000"`, s.records)
	fmt.Fprintf(s.out, `{"parentUuid":%s,"isSidechain":%t,"agentId":%q,"type":%q,"message":{"role":%q,"content":%s},"uuid":%s,"timestamp":%q,%s"cwd":%s,"sessionId":%q,"version":"2.1.358"}`+"\n",
		s.parent, s.agent != "", s.agent, role, role, content, uuid, timestamp(cmp.Or(s.next, time.Now())), more, quote(s.Project), s.id)
	s.parent, s.next = uuid, time.Time{}
	time.Sleep(s.Pause)
}

// Prompt starts a turn, and returns the id that a hook would be given.
func (s *Session) Prompt(text string) (hookID string) {
	hookID = fmt.Sprint("turn-", s.records)
	s.message("user", quote(text), `"promptId":"`+hookID+`",`)
	s.prompt = s.parent
	entries := make([]string, len(s.tracked))
	for i, name := range s.tracked {
		if s.edited[name] || s.isGone(name) {
			s.backUp(name, s.records+1)
		}
		entries[i] = quote(name) + ":" + s.entries[name]
	}
	clear(s.edited)
	fmt.Fprintf(s.out, `{"type":"file-history-snapshot","messageId":%s,"snapshot":{"messageId":%[1]s,"trackedFileBackups":{%s}},"isSnapshotUpdate":false}`+"\n", s.prompt, strings.Join(entries, ","))
	return hookID
}

// isGone reports whether a tracked file has been removed since its last backup.
func (s *Session) isGone(name string) bool {
	_, err := os.Lstat(filepath.Join(s.Project, name))
	return err != nil && !strings.Contains(s.entries[name], `"backupFileName":null`)
}

func (s *Session) backUp(name string, version int) {
	backup := "null"
	if data, err := os.ReadFile(filepath.Join(s.Project, name)); err == nil {
		file := fmt.Sprintf("%x-%x@v%d", len(s.entries), []byte(filepath.Base(name)), version)
		scratch.Write(s.t, filepath.Join(s.Home, ".claude", "file-history", s.id, file), string(data))
		backup = quote(file)
	}
	s.entries[name] = fmt.Sprintf(`{"backupFileName":%s,"version":%d,"backupTime":%q,"realParentDir":%s}`,
		backup, version, timestamp(time.Now()), quote(filepath.Dir(filepath.Join(s.Project, name))))
}

func (s *Session) nextCall() string { return fmt.Sprintf("toolu_%s%dx", s.agent, s.records) }

func (s *Session) call(tool, input string, run func() (shown, result string)) {
	id := s.nextCall()
	s.message("assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":%q,"input":%s}]`, id, tool, input), "")
	shown, result := run()
	if s.Meanwhile != nil {
		s.Meanwhile()
	}
	s.message("user", fmt.Sprintf(`[{"tool_use_id":%q,"type":"tool_result","content":%s}]`, id, quote(shown)), `"toolUseResult":`+result+",")
}

// Write is a call of the Write tool.
func (s *Session) Write(name, text string) {
	path := filepath.Join(s.Project, name)
	s.call("Write", fmt.Sprintf(`{"file_path":%s,"content":%s}`, quote(path), quote(text)), func() (string, string) {
		kind := "update"
		if _, err := os.Stat(path); err != nil {
			kind = "create"
		}
		if s.entries[name] == "" && s.agent == "" {
			s.backUp(name, 1)
			s.tracked = append(s.tracked, name)
			fmt.Fprintf(s.out, `{"type":"file-history-delta","messageId":%s,"snapshotMessageId":%s,"trackingPath":%s,"backup":%s}`+"\n", s.parent, s.prompt, quote(name), s.entries[name])
		}
		scratch.Write(s.t, path, text)
		s.edited[name] = true
		return "Written.", `{"type":"` + kind + `"}`
	})
}

// Bash runs a command, which has to succeed.
func (s *Session) Bash(command string) {
	s.call("Bash", `{"command":`+quote(command)+`}`, func() (string, string) { return scratch.Shell(s.t, s.Project, command), "{}" })
}

// Fail records a command as having failed with some message, without running it.
func (s *Session) Fail(command, message string) {
	id := s.nextCall()
	s.message("assistant", fmt.Sprintf(`[{"type":"tool_use","id":%q,"name":"Bash","input":{"command":%s}}]`, id, quote(command)), "")
	if s.Meanwhile != nil {
		s.Meanwhile()
	}
	s.message("user", fmt.Sprintf(`[{"tool_use_id":%q,"type":"tool_result","is_error":true,"content":%s}]`, id, quote(message)), "")
}

// Background records a command as started in the background, without running it. It returns what records its end.
func (s *Session) Background(command string) (finish func()) {
	id := s.nextCall()
	s.call("Bash", `{"command":`+quote(command)+`,"run_in_background":true}`, func() (string, string) { return "Running.", "{}" })
	return func() {
		s.message("user", quote("<task-notification>\n<tool-use-id>"+id+"</tool-use-id>\n<status>completed</status>\n</task-notification>"), "")
		s.Flush()
	}
}

// Output records a command as having printed some text, without running it.
func (s *Session) Output(command, text string) {
	s.call("Bash", `{"command":`+quote(command)+`}`, func() (string, string) { return text, `{"stdout":` + quote(text) + `}` })
}

// Agent records some steps as a subagent's.
func (s *Session) Agent(steps func()) {
	out, parent := s.out, s.parent
	s.agent, s.parent = fmt.Sprint("a", s.records), "null"
	s.out = s.create(filepath.Join(strings.TrimSuffix(s.Transcript, ".jsonl"), "subagents", "agent-"+s.agent+".jsonl"))
	steps()
	s.Flush()
	s.out, s.parent, s.agent = out, parent, ""
}
