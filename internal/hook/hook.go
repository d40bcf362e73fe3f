// Package hook speaks Claude Code's hook protocol on the floor's behalf, and
// adds the hooks to its settings.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
)

// MaxPayload is the size of the largest payload that is read, in bytes.
const MaxPayload = 64 << 20

// Off starts every message that says a hook did not do its work.
const Off = "prewind's floor is off"

// Hook is how one call is handled.
type Hook struct {
	Store gitfloor.Store
	Mode  gitfloor.Mode
	// Home is the user's, and Project the folder that Claude Code was launched in.
	// Either may be empty.
	Home, Project string
}

type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Prompt     string `json:"prompt_id"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path"`
	Tool       string `json:"tool_name"`
	Input      struct {
		// An MCP tool may have fields of these names with any shape.
		Command  jsontext.Value `json:"command"`
		Path     jsontext.Value `json:"file_path"`
		Notebook jsontext.Value `json:"notebook_path"`
		Action   jsontext.Value `json:"action"`
	} `json:"tool_input"`
	File string `json:"file_path"`
	// Change is what happened to File.
	Change jsontext.Value `json:"event"`
}

func text(value jsontext.Value) (text string, ok bool) {
	unquoted, _ := jsontext.AppendUnquote(nil, value) // it replaces what is not UTF-8
	return string(unquoted), value.Kind() == '"'
}

func (p payload) command() (string, bool) { return text(p.Input.Command) }

// edited is the file that an edit tool is called on, or empty.
func (p payload) edited() string {
	path, _ := text(p.Input.Path)
	notebook, _ := text(p.Input.Notebook)
	if name := cmp.Or(path, notebook); filepath.IsAbs(name) {
		return name
	}
	return ""
}

// Answer is what a hook prints. The zero value is silence. It has no way to say
// "allow", which would skip the user's own permission prompt.
type Answer struct {
	Message  string    `json:"systemMessage,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    string   `json:"hookEventName"`
	Decision string   `json:"permissionDecision,omitempty"`
	Reason   string   `json:"permissionDecisionReason,omitempty"`
	Watch    []string `json:"watchPaths,omitempty"`
}

// Failure is the answer that tells the user that nothing was saved.
func Failure(err error) Answer {
	return Answer{Message: term.Escape(Off + ": " + err.Error() + ". So no copy of your work was saved just now. Run: prewind status")}
}

// Handle reads one payload, and acts on it.
func (h Hook) Handle(ctx context.Context, input io.Reader) Answer {
	var p payload
	if err := json.UnmarshalRead(io.LimitReader(input, MaxPayload), &p, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return Failure(fmt.Errorf("the hook's input is not a Claude Code payload of at most %d MiB: %w", MaxPayload>>20, err))
	}
	if p.Event == "" || !filepath.IsAbs(p.Cwd) {
		return Failure(errors.New("the hook's input lacks hook_event_name or an absolute cwd"))
	}
	if p.Event == "PreSkillShellCommand" || p.Event == "PreToolUse" && !(history.Cause{Tool: p.Tool}).ByEditTool() {
		return h.guard(ctx, p)
	}
	return h.record(ctx, p)
}

func (p payload) label(occasion gitfloor.Occasion, project string) gitfloor.Label {
	return gitfloor.Label{Occasion: occasion, Project: project, Session: p.Session, Prompt: p.Prompt}
}

// guard handles a tool that may run a command, or change files in ways of its own.
func (h Hook) guard(ctx context.Context, p payload) Answer {
	command := h.commandIn(p.Cwd, p.Tool)
	command.Foreign = true
	label := p.label(gitfloor.BeforeCommand, h.base(p))
	switch line, given := p.command(); {
	case given && (p.Tool == "Bash" || p.Tool == "Monitor" || p.Tool == "PowerShell"):
		command = h.commandIn(p.Cwd, line)
		command.Foreign = command.Foreign || p.Tool == "PowerShell"
	case p.Tool == "Bash" || p.Tool == "PowerShell":
		return Failure(errors.New("the hook's input has no command"))
	case p.Tool == "ExitWorktree":
		label.Note = p.Tool
		if action, _ := text(p.Input.Action); action == "remove" {
			command = removal(command)
		}
	case p.Tool != "Skill" && !strings.HasPrefix(p.Tool, "mcp__"):
		return Answer{}
	}
	decision := h.Store.Guard(ctx, label, command, h.Mode)
	decide := func(verdict, reason string) Answer {
		return Answer{Specific: &specific{Event: p.Event, Decision: verdict, Reason: reason}}
	}
	switch {
	case len(decision.Lost) > 0:
		return decide("deny", refusal(decision, command.Folder))
	case len(decision.Doomed) > 0:
		return decide("ask", "This command would destroy what prewind cannot save: "+describe(decision.Doomed, command.Folder))
	case decision.State == nil && len(decision.Unsaved) > 0:
		return Failure(errors.New(decision.Unsaved[0].Reason))
	}
	return Answer{Message: h.warning(p, decision.Unsaved, command.Folder)}
}

// commandIn is a line for the shell of some folder. On Windows that is not one whose commands can be analysed.
func (h Hook) commandIn(folder, line string) gitfloor.Command {
	command := gitfloor.Command{Text: line, Folder: pathname.From("", folder)}
	command.Foreign = pathname.Windows(command.Folder)
	if h.Home != "" {
		command.Home = pathname.From("", h.Home)
	}
	return command
}

// SaveAgain saves what a command may change. It does not tell of what cannot be saved, since the hook before the command has.
func (h Hook) SaveAgain(ctx context.Context, session, folder, line string) {
	h.Store.Guard(ctx, gitfloor.Label{Session: session}, h.commandIn(folder, line), gitfloor.Save)
}

// SaveWorktree saves what would go with the worktree around a folder, as before ExitWorktree removes it.
func SaveWorktree(ctx context.Context, store gitfloor.Store, session, folder string) (unsaved []history.Problem) {
	label := gitfloor.Label{Occasion: gitfloor.BeforeCommand, Project: folder, Session: session, Note: "ExitWorktree"}
	return store.Guard(ctx, label, removal(gitfloor.Command{Text: label.Note, Folder: folder, Foreign: true}), gitfloor.Save).Unsaved
}

// removal spells out that ExitWorktree deletes the worktree's branch, so that its commits are saved too.
func removal(exit gitfloor.Command) gitfloor.Command {
	worktree := git.Repo{Dir: workplace.Project(exit.Folder)}
	if !worktree.IsLinked() || pathname.Windows(exit.Folder) {
		return exit
	}
	// The tool's name is a program that is not known, for which all of the worktree is saved.
	exit.Text += "; git branch -D " + shellword.Path("worktree-"+path.Base(worktree.Dir))
	exit.Foreign = false
	return exit
}

// warning tells of what could not be saved, once in a session.
func (h Hook) warning(p payload, unsaved []history.Problem, folder string) string {
	if len(unsaved) == 0 || !h.firstTime(p.Session+strings.Join(say.Paths(unsaved), "\x00")) {
		return ""
	}
	return "prewind could not save " + describe(unsaved, folder)
}

// most is how many paths a message names.
const most = 10

func some(items []string) string {
	return term.Escape(term.Some(items, most))
}

func describe(problems []history.Problem, folder string) string {
	var items []string
	for _, problem := range problems {
		items = append(items, pathname.Relative(folder, problem.Path)+" ("+problem.Reason+")")
	}
	return some(items)
}

// refusal advises committing only what git does not ignore: the rest may hold secrets.
func refusal(decision gitfloor.Decision, folder string) string {
	var names, commit, keep, advice []string
	refs := false
	for _, item := range decision.Lost {
		name := pathname.Relative(folder, item)
		names = append(names, name)
		switch {
		case !strings.HasPrefix(item, "/"):
			refs = true
		case slices.Contains(decision.Committable, item):
			commit = append(commit, shellword.Path(name))
		default:
			keep = append(keep, name)
		}
	}
	if len(commit) > 0 {
		advice = append(advice, "Commit the work first (git add -- "+strings.Join(commit[:min(len(commit), most)], " ")+" && git commit).")
	}
	if len(keep) > 0 {
		advice = append(advice, "Copy "+some(keep)+" somewhere safe first, and keep that out of git: it may hold secrets.")
	}
	if refs {
		advice = append(advice, "Keep those commits on another branch or tag first (git tag NAME COMMIT).")
	}
	return "prewind stopped this command, which would destroy work that git cannot give back: " + some(names) + ". " + strings.Join(advice, " ")
}
