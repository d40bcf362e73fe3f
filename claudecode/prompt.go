package claudecode

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/transcript"
)

// notPrompts start the user records that nobody typed.
var notPrompts = []string{"<local-command-", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "[Request interrupted"}

// isPrompt judges a user record by itself. One that has a checkpoint is a
// prompt whatever this says.
func isPrompt(r *transcript.Record) bool {
	text := r.Message.Value.Content.Text()
	return !r.Sidechain && !r.Meta && !r.Summary &&
		cmp.Or(r.Origin.Value.Kind, "human") == "human" && cmp.Or(r.Attachment.Value.Mode, "prompt") == "prompt" &&
		!slices.ContainsFunc(notPrompts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func promptOf(r *transcript.Record) checkpoint.Prompt {
	prompt := checkpoint.Prompt{ID: r.UUID, Text: r.Message.Value.Content.Text(), Time: r.Time(), PermissionMode: r.PermissionMode}
	switch {
	case r.Type == "attachment":
		prompt.Kind, prompt.ID = checkpoint.MidTurn, cmp.Or(r.Attachment.Value.Source, r.UUID)
	case r.Summary:
		prompt.Kind = checkpoint.Summary
	case strings.HasPrefix(prompt.Text, "<bash-input>"):
		prompt.Kind, prompt.Text = checkpoint.Shell, tagged(prompt.Text, "bash-input")
	case strings.HasPrefix(prompt.Text, "<command-"):
		name := cmp.Or(tagged(prompt.Text, "command-name"), tagged(prompt.Text, "command-message"))
		prompt.Kind, prompt.Text = checkpoint.Command, strings.TrimSpace(name+" "+tagged(prompt.Text, "command-args"))
	}
	return prompt
}

func tagged(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}

// Prompt finds a prompt by its number, its uuid, or the start of its uuid.
func (s *Session) Prompt(reference string) (checkpoint.Prompt, error) {
	prompts := s.State.Prompts()
	number, err := strconv.Atoi(reference)
	if err == nil && 1 <= number && number <= len(prompts) {
		return prompts[number-1], nil
	}
	// A short number that is out of range is a slip, and not the start of a uuid.
	if reference != "" && (err != nil || len(reference) >= 6) {
		matches := slices.DeleteFunc(slices.Clone(prompts), func(p checkpoint.Prompt) bool {
			return !strings.HasPrefix(strings.ToLower(p.ID), strings.ToLower(reference))
		})
		if len(matches) == 1 {
			return matches[0], nil
		} else if len(matches) > 1 {
			return checkpoint.Prompt{}, fmt.Errorf("%q %w: it starts the uuids of prompts %d and %d", reference, ErrAmbiguous, matches[0].Number, matches[1].Number)
		}
	}
	return checkpoint.Prompt{}, fmt.Errorf("%w %q among its %d", checkpoint.ErrNoPrompt, reference, len(prompts))
}
