package conform

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Program is a Checkpointer in any language. It reads one JSON request from
// each line of its input, and writes one JSON reply for each. docs/conformance.md
// has the protocol. One process serves session after session, until it fails.
type Program struct {
	// Command is the program and its arguments.
	Command []string
	// Timeout is how long a reply may take. Zero is ten seconds.
	Timeout time.Duration

	process *process
}

type request struct {
	Op      string `json:"op"`
	Project string `json:"project,omitzero"`
	Data    string `json:"data,omitzero"`
	Prompt  int    `json:"prompt,omitzero"`
	Path    string `json:"path,omitzero"`
}

type reply struct {
	Found *bool  `json:"found"`
	Error string `json:"error"`
}

// Subjects makes subjects of the program, for use one at a time.
func (p *Program) Subjects(ctx context.Context) func() (Subject, error) {
	return InProject(func(project, dataDir string) (_ Checkpointer, err error) {
		if p.process == nil || p.process.ended {
			if p.process, err = start(ctx, p.Command, cmp.Or(p.Timeout, 10*time.Second)); err != nil {
				return nil, err
			}
		}
		if _, err := p.process.ask(request{Op: "start", Project: project, Data: dataDir}); err != nil {
			return nil, fmt.Errorf("%s did not start a session: %w", p.Command[0], err)
		}
		return p.process, nil
	})
}

// Close ends the program's input, and kills it if that does not end it.
func (p *Program) Close() {
	if p.process != nil {
		p.process.end()
	}
}

// process is a running Program.
type process struct {
	command *exec.Cmd
	kill    context.CancelFunc
	timeout time.Duration
	input   io.WriteCloser
	lines   chan string // closed when its output ends
	overran bool        // it is set before lines is closed
	stderr  tail
	ended   bool
}

func start(ctx context.Context, command []string, timeout time.Duration) (*process, error) {
	if len(command) == 0 {
		return nil, errors.New("there is no command to run")
	}
	ctx, kill := context.WithCancel(ctx)
	p := &process{command: exec.CommandContext(ctx, command[0], command[1:]...), kill: kill, timeout: timeout, lines: make(chan string)}
	p.command.Stderr, p.command.WaitDelay = &p.stderr, time.Second
	input, inputErr := p.command.StdinPipe()
	output, outputErr := p.command.StdoutPipe()
	err := errors.Join(inputErr, outputErr)
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	p.input = input
	go func() {
		defer close(p.lines)
		lines := bufio.NewScanner(output)
		for lines.Scan() {
			select {
			case p.lines <- lines.Text():
			case <-ctx.Done():
				return
			}
		}
		p.overran = errors.Is(lines.Err(), bufio.ErrTooLong)
	}()
	return p, nil
}

func (p *process) end() {
	if p.ended {
		return
	}
	p.ended = true
	defer p.kill()
	defer time.AfterFunc(time.Second, p.kill).Stop()
	_ = p.input.Close()  // it may have gone already
	_ = p.command.Wait() // ProcessState says how it ended
}

func (p *process) Checkpoint(prompt int) error {
	_, err := p.ask(request{Op: "checkpoint", Prompt: prompt})
	return err
}

func (p *process) Track(path string) error {
	_, err := p.ask(request{Op: "track", Path: path})
	return err
}

func (p *process) Restore(prompt int) (bool, error) {
	answer, err := p.ask(request{Op: "restore", Prompt: prompt})
	if err == nil && answer.Found == nil {
		err = errors.New(`the reply to "restore" has no "found": true or false`)
	}
	return err == nil && *answer.Found, err
}

func (p *process) ask(question request) (answer reply, err error) {
	line, err := json.Marshal(question)
	if err != nil {
		return answer, err
	}
	// If it has gone, its output ends too. If it has stopped reading, writing could wait for ever.
	defer time.AfterFunc(2*p.timeout, func() { _ = p.input.Close() }).Stop()
	_, _ = p.input.Write(append(line, '\n'))
	select {
	case text, open := <-p.lines:
		if !open && p.overran {
			return answer, p.broken("its reply to %q is longer than the limit of %d KiB", question.Op, bufio.MaxScanTokenSize>>10)
		} else if !open {
			p.end()
			return answer, p.broken("its output ended (%s) with no reply to %q", p.command.ProcessState, question.Op)
		}
		text = strings.TrimPrefix(text, "\ufeff")
		if json.Unmarshal([]byte(text), &answer) != nil || strings.TrimSpace(text) == "null" {
			return answer, p.broken("it wrote %s, which is no reply to %q: anything else belongs on standard error", brief(text), question.Op)
		}
	case <-time.After(p.timeout):
		return answer, p.broken("no reply to %q in %s: is each reply a line, and flushed?", question.Op, p.timeout)
	}
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}

// broken ends a process that has left the protocol, and says how it did.
func (p *process) broken(format string, arguments ...any) error {
	p.end()
	return errors.New(strings.TrimSpace(fmt.Sprintf(format, arguments...) + "\n" + p.stderr.String()))
}

// tail keeps the last of what is written to it. It is read once the process has been waited for.
type tail struct{ last []byte }

func (t *tail) Write(data []byte) (int, error) {
	const most = 2000
	t.last = append(t.last, data...)
	t.last = t.last[max(len(t.last)-most, 0):]
	return len(data), nil
}

func (t *tail) String() string { return string(t.last) }
