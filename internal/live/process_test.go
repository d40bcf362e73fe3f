package live

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

var claudePath = flag.String("claude", "", "the absolute path of the Claude Code binary to check against")

const patience = time.Minute

// claudeVersion skips the test unless a binary was named.
func claudeVersion(t *testing.T) string {
	if *claudePath == "" {
		t.Skip("a live check: see scripts/verify-release")
	}
	require.True(t, filepath.IsAbs(*claudePath), "-claude takes an absolute path")
	command := exec.CommandContext(t.Context(), *claudePath, "--version")
	command.Env = environment(scratch.Dir(t), "http://127.0.0.1:1")
	output, err := command.Output()
	require.NoError(t, err)
	return strings.Fields(string(output))[0]
}

func environment(home, modelURL string) []string {
	path := "/usr/bin:/bin"
	if *prewindPath != "" {
		path += ":" + filepath.Dir(*prewindPath)
	}
	return []string{"HOME=" + home, "PATH=" + path, "SHELL=/bin/bash", "LANG=C.UTF-8", "ANTHROPIC_BASE_URL=" + modelURL,
		"ANTHROPIC_API_KEY=placeholder", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

// process is one Claude Code, spoken to in the SDK's stream-json.
type process struct {
	command *exec.Cmd
	input   io.WriteCloser
	output  chan message
	log     strings.Builder
}

type message struct {
	Type     string `json:"type"`
	Subtype  string `json:"subtype"`
	UUID     string `json:"uuid"`
	Session  string `json:"session_id"`
	Agent    string `json:"parent_tool_use_id"`
	Call     string `json:"tool_use_id"`
	Response struct {
		Error    string `json:"error"`
		Response struct {
			CanRewind bool   `json:"canRewind"`
			Error     string `json:"error"`
			Skipped   int    `json:"skippedLinks"`
		} `json:"response"`
	} `json:"response"`
}

// problem is why a rewind was refused or failed, if it was.
func (m message) problem() string { return cmp.Or(m.Response.Error, m.Response.Response.Error) }

// switchedOff reports a rewind that was refused since there are no checkpoints.
func (m message) switchedOff() bool { return strings.Contains(m.problem(), "not enabled") }

func startProcess(project string, env []string, flags ...string) (*process, error) {
	p := &process{output: make(chan message, 1<<12)}
	p.command = exec.CommandContext(context.Background(), *claudePath, append([]string{"-p", "--verbose", "--input-format", "stream-json",
		"--output-format", "stream-json", "--permission-mode", "bypassPermissions", "--add-dir", filepath.Dir(project)}, flags...)...)
	p.command.Dir, p.command.Stderr = project, &p.log
	p.command.Env = env
	input, err := p.command.StdinPipe()
	output, otherErr := p.command.StdoutPipe()
	if err := errors.Join(err, otherErr, p.command.Start()); err != nil {
		return nil, err
	}
	p.input = input
	go func() {
		defer close(p.output)
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, 1<<26); lines.Scan(); {
			var m message
			if json.Unmarshal(lines.Bytes(), &m) == nil {
				p.output <- m
			}
		}
	}()
	return p, nil
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	return fmt.Sprintf("%x-%x-4%03x-8%03x-%x", b[:4], b[4:6], b[6], b[8], b[10:])
}

func (p *process) say(text string) (uuid string, err error) {
	uuid = newUUID()
	_, err = fmt.Fprintf(p.input, `{"type":"user","uuid":%q,"message":{"role":"user","content":%q}}`+"\n", uuid, text)
	return uuid, err
}

func (p *process) askRewind(prompt string, dryRun bool) error {
	_, err := fmt.Fprintf(p.input, `{"type":"control_request","request_id":%q,"request":{"subtype":"rewind_files","user_message_id":%q,"dry_run":%t}}`+"\n",
		newUUID(), prompt, dryRun)
	return err
}

func (p *process) stop() error {
	timer := time.AfterFunc(patience, func() { _ = p.command.Process.Kill() })
	defer timer.Stop()
	_ = p.input.Close()  // Wait reports a process that had died
	for range p.output { // so that it can exit
	}
	if err := p.command.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, p.log.String())
	}
	return nil
}
