// Package mod makes the decisions of prewind's mod for Claude Code. The mod itself
// only passes on what happens, shows the lines of each reply, and asks its question.
package mod

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
)

// Event is what has happened in Claude Code.
type Event string

// The events.
const (
	Started Event = "started"
	// Opened and Closed are for a dialog, which may be the menu of /rewind. "Restore code" shows in nothing else.
	Opened Event = "opened"
	Closed Event = "closed"
	// Rewinding comes before the conversation goes back to a prompt, and Rewound after that and any code restore.
	Rewinding Event = "rewinding"
	Rewound   Event = "rewound"
	// Allowed comes before a shell command that the user was asked about. The hooks saved before the question, and files may have changed since.
	Allowed Event = "allowed"
	// Removing comes before Claude Code removes a worktree that has work in it, as it offers to on exit. No hook runs then.
	Removing Event = "removing"
	// Asked is the slash command.
	Asked Event = "asked"
)

// Request is one call of the mod.
type Request struct {
	Event   Event  `json:"event"`
	Session string `json:"session"`
	Folder  string `json:"folder"`
	// Prompt is the uuid of the one that the conversation goes back to.
	Prompt string `json:"prompt"`
	// State is that of an earlier Reply.
	State string `json:"state"`
	// Command is the one that was allowed.
	Command string `json:"command"`
	// Worktree is the folder that is being removed.
	Worktree string `json:"worktree"`
	// At is when the dialog closed.
	At time.Time `json:"at"`
	// Answer is set once that Reply's question has been asked. It is empty if the user dismissed it.
	Answer *string `json:"answer"`
}

// Reply is what the mod is to do.
type Reply struct {
	Lines []string `json:"lines"`
	// Question, if set, is asked with the Options.
	Question string   `json:"question,omitempty"`
	Options  []string `json:"options"`
	// State is passed back with the next request.
	State string `json:"state"`
}

// Handle answers one request. With an error, Claude Code goes on as it would without prewind.
func Handle(ctx context.Context, home claudecode.Home, request Request) (reply Reply, err error) {
	c := call{Request: request, home: home, folder: pathname.From("", request.Folder)}
	switch request.Event {
	case Started:
		hook.NoteRun(home.Floor, hook.Mod, workplace.Project(c.folder))
	case Opened:
		reply, err = c.opened(ctx)
	case Allowed:
		c.allowed(ctx)
	case Removing:
		reply = c.removing(ctx)
	case Closed:
		reply, err = c.closed(ctx)
	case Rewinding:
		reply, err = c.rewinding(ctx)
	case Rewound:
		reply, err = c.rewound(ctx)
	case Asked:
		reply, err = c.asked(ctx)
	default:
		err = fmt.Errorf("it does not know the mod's event %q: run `prewind install` again", request.Event)
	}
	for _, texts := range [][]string{reply.Lines, reply.Options} {
		for i := range texts {
			texts[i] = term.Escape(texts[i])
		}
	}
	reply.Question = term.Escape(reply.Question)
	return reply, err
}

type call struct {
	Request
	home   claudecode.Home
	folder string
}

func (c call) open(ctx context.Context, withHistory bool) (*claudecode.Session, error) {
	return claudecode.Open(ctx, claudecode.Options{Session: c.Session, Folder: c.Folder, Home: c.home, Process: claudecode.Live, History: withHistory})
}

func (c call) allowed(ctx context.Context) {
	home, _ := os.UserHomeDir() // without it, `~` is opaque
	hook.Hook{Store: c.home.Floor, Home: home}.SaveAgain(ctx, c.Session, c.Folder, c.Command)
}

func (c call) removing(ctx context.Context) (reply Reply) {
	for _, problem := range hook.SaveWorktree(ctx, c.home.Floor, c.Session, pathname.From("", c.Worktree)) {
		reply.Lines = append(reply.Lines, fmt.Sprintf("Could not save %s: %s.", c.names([]string{problem.Path}), problem.Reason))
	}
	return reply
}

func (c call) answered(option string) bool {
	return c.Answer != nil && *c.Answer == term.Escape(option)
}

// names lists the first few of some paths.
func (c call) names(paths []string) string {
	const most = 5
	return term.Some(pathname.RelativeAll(c.folder, paths), most)
}
