// Package hook speaks Claude Code's hook protocol on the floor's behalf, and
// adds the hooks to its settings.
package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/redact"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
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
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Prompt  string `json:"prompt_id"`
	Cwd     string `json:"cwd"`
	Tool    string `json:"tool_name"`
	Input   struct {
		Command  *string `json:"command"`
		Path     string  `json:"file_path"`
		Notebook string  `json:"notebook_path"`
	} `json:"tool_input"`
	File string `json:"file_path"`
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
func Failure(err error) Answer { return Answer{Message: term.Escape(Off + ": " + err.Error())} }

// Handle reads one payload, and acts on it.
func (h Hook) Handle(ctx context.Context, input io.Reader) Answer {
	var p payload
	if err := json.UnmarshalRead(io.LimitReader(input, MaxPayload), &p, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return Failure(fmt.Errorf("the hook's input is not a Claude Code payload of at most %d MiB: %w", MaxPayload>>20, err))
	}
	if p.Event == "" || !filepath.IsAbs(p.Cwd) {
		return Failure(errors.New("the hook's input lacks hook_event_name or an absolute cwd"))
	}
	label := gitfloor.Label{Session: p.Session, Prompt: p.Prompt, Project: host.Path("", cmp.Or(h.Project, p.Cwd))}
	if p.Event == "PreToolUse" {
		return h.guard(ctx, p, label)
	}
	label.Project = gitfloor.Project(label.Project)
	answer, err := h.record(ctx, p, label)
	if err != nil {
		answer.Message = Failure(err).Message
	}
	return answer
}

func (h Hook) guard(ctx context.Context, p payload, label gitfloor.Label) Answer {
	if p.Tool != "Bash" && p.Tool != "PowerShell" {
		return Answer{}
	} else if p.Input.Command == nil {
		return Failure(errors.New("the hook's input has no command"))
	}
	command := gitfloor.Command{Text: *p.Input.Command, Folder: host.Path("", p.Cwd), Foreign: p.Tool != "Bash" || host.Windows(host.Path("", p.Cwd))}
	if h.Home != "" {
		command.Home = host.Path("", h.Home)
	}
	label.Occasion, label.Note = gitfloor.BeforeCommand, redact.Outline(command.Text, 80)
	decision := h.Store.Guard(ctx, label, command, h.Mode)
	decide := func(decision, reason string) Answer {
		return Answer{Specific: &specific{Event: p.Event, Decision: decision, Reason: reason}}
	}
	switch {
	case len(decision.Lost) > 0:
		return decide("deny", refusal(decision.Lost, command.Folder))
	case len(decision.Unsaved) == 0:
		return Answer{}
	}
	unsaved := describe(decision.Unsaved, command.Folder)
	// One oversized file would otherwise interrupt every test run and build.
	if decision.Opaque && !decision.Named && decision.State != nil && !h.firstTime(p.Session+unsaved) {
		return Answer{Message: "prewind could not save " + unsaved}
	}
	return decide("ask", "This command could destroy what prewind cannot save: "+unsaved)
}

// record handles the events that only save or watch.
func (h Hook) record(ctx context.Context, p payload, label gitfloor.Label) (answer Answer, err error) {
	var state gitfloor.State
	list := h.watchList(label.Project)
	switch p.Event {
	case "UserPromptSubmit":
		label.Occasion = gitfloor.AtPrompt
		state, err = h.Store.Save(ctx, label)
	case "Stop":
		label.Occasion = gitfloor.AtTurnEnd
		state, err = h.Store.Save(ctx, label)
		err = errors.Join(err, h.Store.PruneIfDue(ctx))
	case "PostToolUse":
		if path := cmp.Or(p.Input.Path, p.Input.Notebook); filepath.IsAbs(path) {
			err = watch(list, path)
		}
	case "SessionStart", "FileChanged":
		err = watch(list, "")
		answer.Specific = &specific{Event: p.Event, Watch: append(watched(list), list)}
		changed := host.Path("", p.File)
		if p.File != "" && host.Lstat(changed).Kind == checkpoint.Absent {
			// Claude Code stops watching a file that is deleted, until the list changes.
			answer.Specific.Watch = append(answer.Specific.Watch, list+"-"+rand.Text())
		}
		if err == nil && filepath.IsAbs(p.File) && p.File != list && host.Lstat(changed).Content.Size() > 0 {
			label.Occasion, label.Note = gitfloor.OnFileChange, host.Relative(label.Project, changed)
			state, err = h.Store.Save(ctx, label, changed)
		}
	}
	if unsaved := describe(state.Unsaved, label.Project); unsaved != "" && h.firstTime(p.Event+p.Session+unsaved) {
		answer.Message = "prewind could not save " + unsaved
	}
	return answer, err
}

// most is how many paths a message names.
const most = 10

func some(items []string) string {
	if len(items) > most {
		return fmt.Sprintf("%s, and %d more", some(items[:most]), len(items)-most)
	}
	return term.Escape(strings.Join(items, ", "))
}

func describe(problems []gitfloor.Problem, folder string) string {
	var items []string
	for _, problem := range problems {
		items = append(items, host.Relative(folder, problem.Path)+" ("+problem.Reason+")")
	}
	return some(items)
}

func refusal(lost []string, folder string) string {
	var names, words []string
	for _, item := range lost {
		if strings.HasPrefix(item, "/") {
			item = host.Relative(folder, item)
			words = append(words, shellword.Path(item))
		}
		names = append(names, item)
	}
	advice := "Keep those commits on another branch or tag first (git tag NAME COMMIT)"
	if len(words) > 0 {
		advice = "Commit it first (git add -- " + strings.Join(words[:min(len(words), most)], " ") + " && git commit). " +
			"Copy a file that git ignores instead: it may hold secrets"
	}
	return "prewind stopped this command, which would destroy work that git cannot give back: " + some(names) + ". " + advice + "."
}
