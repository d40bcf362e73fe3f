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
	*client
	other *client // a second session in the same folder
	tally tally
}

const forkedSkill = "---\nname: part\ndescription: Does a part\ncontext: fork\n---\nDo it.\n"

func newSubject() (*subject, error) {
	workspace, err := spectest.NewWorkspace()
	if err != nil {
		return nil, err
	}
	skill := filepath.Join(workspace.Home, ".claude", "skills", "part")
	err = errors.Join(os.MkdirAll(skill, 0o755), os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte(forkedSkill), 0o644))
	settings := newSettings(workspace)
	return &subject{workspace, newClient(workspace, settings), newClient(workspace, settings), tally{}}, err
}

func (s *subject) Close() error {
	return errors.Join(s.close(), s.other.close(), s.settings.close(), s.Workspace.Close())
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
		err = s.command("/compact")
	case spec.Clear:
		err = s.clear()
	case spec.Exit:
		err = s.stop()
	case spec.Resume:
		err = s.restart()
	case spec.Fork:
		err = s.fork()
	case spec.Set:
		err = s.set(step)
	case spec.LoseBackup, spec.LinkBackup:
		err = s.loseBackup(step)
	case spec.Rewind:
		if step.Action() == restore.Code {
			seen, err = s.restoreCode(step.Number)
		} else {
			err = s.goBack(step.Number)
		}
	default:
		err = fmt.Errorf("the live check has no way to %s", step.Verb)
	}
	if err != nil {
		return seen, err
	}
	s.tally.add(step)
	time.Sleep(12 * time.Millisecond) // file times come from a coarse clock, and their order matters
	seen.Tree, err = s.Tree()
	return seen, err
}

// Tree leaves out the project's settings, which the model does not keep on its disk.
func (s *subject) Tree() (spectest.Tree, error) {
	tree, err := s.Workspace.Tree()
	for _, name := range []string{".claude", ".claude/settings.json", ".claude/settings.local.json"} {
		delete(tree, name)
	}
	return tree, err
}

func (s *subject) change(step spec.Step) error {
	calls := []*toolCall{newCall("Bash", toolInput{Command: spectest.Script(step)})}
	if name := filepath.Join(s.Project, step.Path); step.Verb == spec.Edit {
		calls = []*toolCall{newCall("Read", toolInput{Path: name}), newCall("Write", toolInput{Path: name, Content: new(step.Content())})}
	}
	switch step.By {
	case checkpoint.Hand:
		return s.Run(step)
	case checkpoint.Agent:
		return s.delegate(startAgent(false), calls)
	case checkpoint.Skill, checkpoint.BackgroundSkill:
		return s.delegate(newCall("Skill", toolInput{Skill: "part"}), calls)
	case checkpoint.BackgroundAgent:
		return s.inBackground(calls)
	case checkpoint.OtherSession:
		return s.other.turn(calls)
	default:
		return s.answerWith(calls...)
	}
}

// restoreCode also holds the result against what is predicted from Claude Code's files.
func (s *subject) restoreCode(number int) (seen spectest.Seen, err error) {
	if err := s.endTurn(); err != nil {
		return seen, err
	}
	before, err := s.Tree()
	if err != nil {
		return seen, err
	}
	plan, err := s.predict(number)
	if err != nil {
		return seen, err
	}
	reply, err := s.rewind(s.prompts[number-1], false)
	switch problem := reply.problem(); {
	case err != nil:
		return seen, err
	case problem == "":
		seen.Status, seen.Skipped = restore.OK, reply.Response.Response.Skipped
	case strings.Contains(problem, "No files were restored"):
		seen.Status = restore.NothingRestored
	case strings.Contains(problem, "No file checkpoint") || reply.switchedOff():
		seen.Status = restore.NoCheckpoint
	default:
		return seen, errors.New(problem)
	}
	if seen.Tree, err = s.Tree(); err != nil || plan == nil {
		return seen, err
	}
	s.tally["restores also predicted from Claude Code's files"]++
	return seen, s.comparePrediction(*plan, before, seen)
}
