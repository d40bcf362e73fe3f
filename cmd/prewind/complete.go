package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

// mostCompletions is how many a shell is offered.
const mostCompletions = 200

const inOrder = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder

// offers gathers the completions that start with what has been typed.
type offers struct {
	typed string
	list  []cobra.Completion
}

func (o *offers) add(word, description string) {
	if strings.HasPrefix(word, o.typed) && len(o.list) < mostCompletions && word == term.Escape(term.Brief(word, 100)) {
		o.list = append(o.list, cobra.CompletionWithDesc(word, term.Escape(term.Brief(description, 70))))
	}
}

func (f *sessionFlags) completePrompts(command *cobra.Command, arguments []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(arguments) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	o := offers{typed: typed}
	if session, err := claudecode.Open(command.Context(), f.Options); err == nil {
		for _, prompt := range slices.Backward(session.State.Prompts()) {
			o.add(strconv.Itoa(prompt.Number), promptText(prompt, 60))
		}
	}
	return o.list, inOrder
}

func completeSessions(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	o := offers{typed: typed}
	if home, err := claudecode.DefaultHome(); err == nil {
		sessions, _ := home.Sessions(".") // then there is nothing to offer
		for _, session := range sessions {
			o.add(session.ID, when(session.Modified)+" "+session.Opening)
		}
	}
	if len(o.list) == 0 { // it may be a transcript's path
		return nil, cobra.ShellCompDirectiveDefault
	}
	return o.list, inOrder
}

func completeVersions(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	o := offers{typed: typed}
	if p, home, err := findHome(); err == nil {
		listing, _ := recovery.Log(command.Context(), home, recovery.Search{Folder: p.folder}) // then there is nothing to offer
		for _, entry := range listing.Entries {
			o.add(entry.Name(), when(entry.Time)+" "+pathname.Relative(p.folder, entry.Path))
		}
	}
	return o.list, inOrder
}

// completeLosses offers the lost files, which the shell cannot know of. Failing those it offers any version, and then any file.
func completeLosses(command *cobra.Command, arguments []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	o, offered := offers{typed: typed}, map[string]bool{}
	p, home, err := findHome()
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	past, _ := home.History(command.Context(), p.folder, claudecode.Query{}) // then no loss is found
	for _, loss := range recovery.Lost(past, nil).Files {
		if name := pathname.Relative(p.folder, loss.Path); !loss.Gone && !offered[name] {
			o.add(name, fmt.Sprint(loss.How, " ", when(loss.At)))
			offered[name] = true
		}
	}
	if len(o.list) == 0 {
		o.list, _ = completeVersions(command, arguments, typed)
	}
	if len(o.list) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return o.list, inOrder
}

func completeStates(command *cobra.Command, arguments []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	p, err := findPlace()
	if err != nil || len(arguments) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	o := offers{typed: typed}
	o.add("latest", "the newest that differs from the present")
	states, _, _ := p.States(command.Context(), p.folder) // then there is nothing to offer
	for _, state := range states {
		o.add(state.ID, when(state.Time)+" "+occasionText(state))
	}
	return o.list, inOrder
}
