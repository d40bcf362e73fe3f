package live

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

// subject is the real Claude Code as a spectest.Subject.
type subject struct {
	*spectest.Workspace
	model   *model
	flags   []string // for every process
	process *process
	pending chan<- *toolCall // the request that waits for the turn's next call

	session string
	prompts []string // uuids, by number less one
	// The conversation goes back by naming an answer: the one before each
	// prompt, the process's last, and the last that was saved.
	answerBefore        []string
	answer, savedAnswer string
}

const forkedSkill = "---\nname: part\ndescription: Does a part\ncontext: fork\n---\nDo it.\n"

func newSubject() (*subject, error) {
	workspace, err := spectest.NewWorkspace()
	if err != nil {
		return nil, err
	}
	skill := filepath.Join(workspace.Home, ".claude", "skills", "part")
	err = errors.Join(os.MkdirAll(skill, 0o755), os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte(forkedSkill), 0o644))
	return &subject{Workspace: workspace, model: newModel()}, err
}

func (s *subject) Close() error {
	err := s.stop()
	s.model.Close()
	return errors.Join(err, s.Workspace.Close())
}

func (s *subject) Do(step spec.Step) (seen spectest.Seen, err error) {
	switch step.Verb {
	case spec.Version, spec.SDK, spec.Commit:
	case spec.File:
		err = s.Run(step)
	case spec.Prompt, spec.Idle:
		for i := 0; i < max(step.Number, 1) && err == nil; i++ {
			err = s.prompt(cmp.Or(step.Text, "go on"))
		}
	case spec.Message:
		err = s.send(step.Text)
		err = errors.Join(err, s.call("Bash", toolInput{Command: "sleep 0.3"})) // it is taken in after a tool's result
	case spec.Edit, spec.Bash:
		err = s.change(step)
	case spec.End:
		err = s.endTurn()
	case spec.Compact:
		err = s.compact()
	case spec.Exit:
		err = s.stop()
	case spec.Resume:
		err = s.restart()
	case spec.Fork:
		err = s.restart("--fork-session")
	case spec.Rewind:
		if step.Action() == restore.Code {
			seen, err = s.rewind(step.Number)
		} else if err = s.restart("--resume-session-at", s.answerBefore[step.Number-1]); err == nil {
			s.answer = s.answerBefore[step.Number-1]
		}
	default:
		err = fmt.Errorf("the live check has no way to %s", step.Verb)
	}
	if err != nil {
		return seen, err
	}
	time.Sleep(12 * time.Millisecond) // file times come from a coarse clock, and their order matters
	seen.Tree, err = s.Tree()
	return seen, err
}

func (s *subject) stop() error {
	if s.process == nil {
		return nil
	}
	err := errors.Join(s.endTurn(), s.process.stop())
	s.process, s.answer = nil, s.savedAnswer
	return err
}

func (s *subject) restart(flags ...string) (err error) {
	if err := s.stop(); err != nil {
		return err
	}
	if s.session != "" {
		flags = append([]string{"--resume", s.session}, flags...)
	}
	s.process, err = startProcess(s.Project, s.Home, s.model.URL, append(flags, s.flags...)...)
	return err
}

// await reads the process's output up to a message of some type. With no type,
// it waits for the model to be asked instead.
func (s *subject) await(kind string) (message, error) {
	timeout := time.After(patience)
	for {
		select {
		case request := <-s.model.asked:
			if kind == "" {
				s.pending = request
				return message{}, nil
			}
			request <- nil
		case m, alive := <-s.process.output:
			switch {
			case !alive:
				return m, errors.New("the process ended")
			case m.Type == "assistant" && m.Agent == "":
				s.answer, s.savedAnswer, s.session = m.UUID, m.UUID, m.Session
			case m.Type == "result":
				s.session = m.Session
			}
			if m.Type == kind {
				return m, nil
			}
		case <-timeout:
			return message{}, fmt.Errorf("timed out waiting for %q", kind)
		}
	}
}

func (s *subject) send(text string) error {
	uuid, err := s.process.say(text)
	s.prompts, s.answerBefore = append(s.prompts, uuid), append(s.answerBefore, s.answer)
	return err
}

func (s *subject) prompt(text string) error {
	err := s.endTurn()
	if err == nil && s.process == nil {
		err = s.restart()
	}
	if err == nil {
		err = s.send(text)
	}
	if err == nil {
		_, err = s.await("")
	}
	// Claude Code takes the checkpoint while it asks the model. A real model is
	// slow enough for that; this one has to wait.
	for tries := 0; err == nil; tries++ {
		var reply message
		if err = s.process.askRewind(s.prompts[len(s.prompts)-1], true); err == nil {
			reply, err = s.await("control_response")
		}
		if reply.Response.Response.CanRewind {
			break
		} else if time.Sleep(5 * time.Millisecond); tries > 1000 {
			return errors.New("the prompt got no checkpoint")
		}
	}
	return err
}

func (s *subject) answerWith(call *toolCall) error {
	if s.pending == nil {
		return errors.New("no turn is running")
	}
	s.pending <- call
	s.pending = nil
	_, err := s.await("")
	return err
}

func (s *subject) call(tool string, input toolInput) error {
	return s.answerWith(&toolCall{tool, input})
}

func (s *subject) endTurn() error {
	if s.pending == nil {
		return nil
	}
	s.pending <- nil
	s.pending = nil
	_, err := s.await("result")
	return err
}

func (s *subject) change(step spec.Step) (err error) {
	switch step.By {
	case checkpoint.Hand:
		return s.Run(step)
	case checkpoint.Agent:
		err = s.call("Agent", toolInput{Description: "Do a part", Prompt: "Do it.", Agent: "general-purpose", Background: new(false)})
	case checkpoint.Skill, checkpoint.BackgroundSkill:
		err = s.call("Skill", toolInput{Skill: "part"})
	default:
	}
	if name := filepath.Join(s.Project, step.Path); step.Verb == spec.Edit {
		err = errors.Join(err, s.call("Read", toolInput{Path: name}), s.call("Write", toolInput{Path: name, Content: new(step.Content())}))
	} else {
		err = errors.Join(err, s.call("Bash", toolInput{Command: spectest.Script(step)}))
	}
	if step.By != checkpoint.Main {
		err = errors.Join(err, s.answerWith(nil))
	}
	return err
}

func (s *subject) compact() error {
	err := s.endTurn()
	if err == nil {
		_, err = s.process.say("/compact")
	}
	if err == nil {
		_, err = s.await("result")
	}
	return err
}

func (s *subject) rewind(number int) (seen spectest.Seen, err error) {
	if err := errors.Join(s.endTurn(), s.process.askRewind(s.prompts[number-1], false)); err != nil {
		return seen, err
	}
	reply, err := s.await("control_response")
	switch problem := cmp.Or(reply.Response.Error, reply.Response.Response.Error); {
	case problem == "":
		seen.Status, seen.Skipped = restore.OK, reply.Response.Response.Skipped
	case strings.Contains(problem, "No files were restored"):
		seen.Status = restore.NothingRestored
	case strings.Contains(problem, "No file checkpoint"):
		seen.Status = restore.NoCheckpoint
	default:
		err = errors.New(problem)
	}
	return seen, err
}
