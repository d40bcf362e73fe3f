package live

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prewind/prewind/spec/spectest"
)

// client holds one conversation through the SDK, over any number of processes, and scripts its model.
type client struct {
	workspace *spectest.Workspace
	settings  *settings
	model     *model
	flags     []string // for every process
	process   *process
	pending   chan<- *toolCall // the request that waits for the turn's next call
	// unreported are the calls that started background agents, of whose end the model has not been told.
	unreported []string
	ended      []string // the calls whose agents have

	session string
	prompts []string // uuids, by number less one
	// The conversation goes back by naming an answer: the one before each
	// prompt, the process's last, and the last that was saved.
	answerBefore        []string
	answer, savedAnswer string
	// unsaved marks a fork that has no transcript, which it gets with its first message.
	unsaved bool
	// startedOff marks a process that started with checkpoints off. No file shows that.
	startedOff bool
}

func newClient(workspace *spectest.Workspace, settings *settings) *client {
	return &client{workspace: workspace, settings: settings, model: newModel()}
}

func (c *client) close() error {
	defer c.model.Close()
	return c.stop()
}

func (c *client) stop() error {
	if c.process == nil {
		return nil
	}
	err := errors.Join(c.endTurn(), c.process.stop())
	c.process, c.answer = nil, c.savedAnswer
	return err
}

// restart returns once the new process has loaded the session.
func (c *client) restart(flags ...string) (err error) {
	if err := c.stop(); err != nil {
		return err
	}
	if c.session != "" {
		flags = append([]string{"--resume", c.session}, flags...)
	}
	env := append(environment(c.workspace.Home, c.model.URL), c.settings.variables()...)
	if c.process, err = startProcess(c.workspace.Project, env, slices.Concat(flags, c.settings.flags(), c.flags)...); err != nil {
		return err
	}
	reply, err := c.rewind(newUUID(), true)
	c.startedOff = reply.switchedOff()
	return err
}

func (c *client) fork() error {
	fork := newUUID()
	err := c.restart("--fork-session", "--session-id", fork)
	c.session, c.unsaved = fork, true
	return err
}

// goBack takes the conversation back to just before a prompt.
func (c *client) goBack(number int) error {
	err := c.restart("--resume-session-at", c.answerBefore[number-1])
	c.answer = c.answerBefore[number-1]
	return err
}

// next takes one request to the model, or one message from the process. A request waits in pending.
func (c *client) next() (message, error) {
	select {
	case request := <-c.model.asked:
		c.pending = request.answer
		c.unreported = slices.DeleteFunc(c.unreported, func(call string) bool { return mentions(request.messages, "<tool-use-id>"+call) })
		return message{}, nil
	case m, alive := <-c.process.output:
		switch {
		case !alive:
			return m, errors.New("the process ended")
		case m.Type == "assistant" && m.Agent == "":
			c.answer, c.savedAnswer, c.session = m.UUID, m.UUID, m.Session
		case m.Type == "result":
			c.session = m.Session
		case m.Subtype == "task_notification":
			c.ended = append(c.ended, m.Call)
		}
		return m, nil
	case <-time.After(patience):
		return message{}, errors.New("the process fell silent")
	}
}

func (c *client) awaitRequest() (err error) {
	for c.pending == nil && err == nil {
		_, err = c.next()
	}
	return err
}

// awaitResult has the model end each turn, until there is a result and no background agent is left to start another.
func (c *client) awaitResult() error {
	for {
		if c.pending != nil {
			c.pending <- nil
			c.pending = nil
		}
		m, err := c.next()
		if err != nil || m.Type == "result" && len(c.unreported) == 0 && c.pending == nil {
			return err
		}
	}
}

func (c *client) rewind(prompt string, dryRun bool) (reply message, err error) {
	err = c.process.askRewind(prompt, dryRun)
	for err == nil && reply.Type != "control_response" {
		reply, err = c.next()
	}
	return reply, err
}

func (c *client) send(text string) error {
	uuid, err := c.process.say(text)
	c.prompts, c.answerBefore, c.unsaved = append(c.prompts, uuid), append(c.answerBefore, c.answer), false
	return err
}

func (c *client) prompt(text string) error {
	err := c.endTurn()
	if err == nil && c.process == nil {
		err = c.restart()
	}
	if err == nil {
		err = c.send(text)
	}
	if err == nil {
		err = c.awaitRequest()
	}
	if err != nil {
		return err
	}
	// Claude Code takes the checkpoint while it asks the model. A real model is
	// slow enough for that; this one has to wait.
	return eventually("the prompt's checkpoint", func() (bool, error) {
		reply, err := c.rewind(c.prompts[len(c.prompts)-1], true)
		return reply.Response.Response.CanRewind || reply.switchedOff(), err
	})
}

// eventually tries until something is so.
func eventually(what string, try func() (bool, error)) error {
	for start := time.Now(); time.Since(start) < patience/4; time.Sleep(10 * time.Millisecond) {
		if done, err := try(); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("timed out waiting for %s", what)
}

// answerWith has the model make some calls, one after another.
func (c *client) answerWith(calls ...*toolCall) error {
	for _, call := range calls {
		if c.pending == nil {
			return errors.New("no turn is running")
		}
		c.pending <- call
		c.pending = nil
		if err := c.awaitRequest(); err != nil {
			return err
		}
	}
	return nil
}

func (c *client) call(tool string, input toolInput) error { return c.answerWith(newCall(tool, input)) }

// delegate has a subagent or a forked skill make some calls, and end.
func (c *client) delegate(start *toolCall, calls []*toolCall) error {
	return c.answerWith(slices.Concat([]*toolCall{start}, calls, []*toolCall{nil})...)
}

// inBackground has a background agent make some calls, and end. The model learns
// of that with its next tool result, or else in a turn that no prompt starts.
func (c *client) inBackground(calls []*toolCall) error {
	start := startAgent(true)
	c.unreported = append(c.unreported, start.ID)
	err := c.answerWith(start)
	for _, call := range append(calls, nil) {
		select {
		case request := <-c.model.askedInBackground:
			request.answer <- call
		case <-time.After(patience):
			return errors.Join(err, errors.New("the background agent fell silent"))
		}
	}
	for err == nil && !slices.Contains(c.ended, start.ID) {
		_, err = c.next()
	}
	return err
}

// turn is a whole one, with some calls.
func (c *client) turn(calls []*toolCall) error {
	if err := c.prompt("go on"); err != nil {
		return err
	}
	return errors.Join(c.answerWith(calls...), c.endTurn())
}

func (c *client) endTurn() error {
	if c.pending == nil {
		return nil
	}
	return c.awaitResult()
}

func (c *client) command(name string) error {
	err := c.endTurn()
	if err == nil {
		_, err = c.process.say(name)
	}
	if err == nil {
		err = c.awaitResult()
	}
	c.unsaved = false
	return err
}

func (c *client) clear() error {
	err := c.command("/clear")
	c.prompts, c.answerBefore, c.answer, c.savedAnswer = nil, nil, "", ""
	return err
}
