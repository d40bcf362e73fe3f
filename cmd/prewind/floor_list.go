package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
)

type statesJSON struct {
	Store  string      `json:"store"`
	States []stateJSON `json:"states"`
}

type stateJSON struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	gitfloor.Label
	Files        int      `json:"files"`
	Names        []string `json:"names,omitempty"`
	PromptNumber int      `json:"prompt_number,omitzero"`
	PromptText   string   `json:"prompt_text,omitempty"`
}

func describeState(s gitfloor.State) stateJSON {
	return stateJSON{ID: s.ID, Time: s.Time, Label: s.Label, Files: s.Files()}
}

// listed is a state, with some of its files and the prompt of its turn, where that is known.
type listed struct {
	gitfloor.State
	names  []string
	prompt checkpoint.Prompt
}

// How many of a state's files are named.
const (
	namesInText = 3
	namesInJSON = 20
)

func (a *app) floorList(ctx context.Context, p place, arguments []string) error {
	all, damaged, err := p.States(ctx, "")
	if err != nil {
		return err
	}
	warnOfDamage(damaged)
	path := append(p.absolute(arguments), p.folder)[0]
	states, under := gitfloor.OfProject(all, path), ""
	if len(arguments) > 0 && !isProject(path, states) {
		states, under = statesAround(all, states, path), path
	}
	progress := term.StartProgress(os.Stderr, "Reading the states and their sessions")
	list, err := p.listStates(ctx, states, under)
	progress.Done()
	switch {
	case err != nil:
		return err
	case a.json:
		return printListJSON(p, list)
	case len(list) == 0:
		return a.printNoStates(ctx, p, path, under != "")
	}
	a.printList(list, p.folder, under != "")
	return nil
}

// isProject reports whether a path is the top of the project that some states are of.
func isProject(path string, own []gitfloor.State) bool {
	return len(own) > 0 && own[0].Project == host.Spelt(host.Real(path))
}

// statesAround adds to the states of a path's project those of the others that are
// not inside it, whose commands may have named the path. They are newest first.
func statesAround(all, own []gitfloor.State, path string) []gitfloor.State {
	taken, path := map[string]bool{}, host.Real(path)
	for _, state := range own {
		taken[state.ID] = true
	}
	for _, state := range all {
		if !taken[state.ID] && !pathname.Within(path, state.Project) {
			own = append(own, state)
		}
	}
	slices.SortStableFunc(own, func(a, b gitfloor.State) int { return b.Time.Compare(a.Time) })
	return own
}

// listStates describes some states, or given a path, those that hold a file at or under it.
func (p place) listStates(ctx context.Context, states []gitfloor.State, under string) (list []listed, err error) {
	names, err := p.FileNames(ctx, states, under, namesInJSON)
	if err != nil {
		return nil, err
	}
	sessions := map[string]sessionPrompts{}
	for i, state := range states {
		if under != "" && len(names[i]) == 0 {
			continue
		}
		if _, read := sessions[state.Session]; !read && state.Session != "" {
			sessions[state.Session] = readPrompts(ctx, state.Session)
		}
		list = append(list, listed{state, names[i], sessions[state.Session].of(state)})
	}
	return list, ctx.Err()
}

// sessionPrompts are a session's prompts, by the ids that hooks are given for them.
type sessionPrompts struct {
	all      []checkpoint.Prompt
	byHookID map[string]checkpoint.Prompt
}

// readPrompts finds none if the transcript is gone. The store keeps no prompt's text.
func readPrompts(ctx context.Context, id string) (prompts sessionPrompts) {
	home, err := claudecode.DefaultHome()
	if err != nil {
		return prompts
	}
	all, hookIDs, _ := home.Prompts(ctx, id)
	prompts = sessionPrompts{all, map[string]checkpoint.Prompt{}}
	for i, prompt := range slices.Backward(all) { // a mid-turn message repeats its turn's id
		prompts.byHookID[hookIDs[i]] = prompt
	}
	return prompts
}

// of is the prompt in whose turn a state was saved, or the zero Prompt if that is not known.
func (s sessionPrompts) of(state gitfloor.State) checkpoint.Prompt {
	if state.Prompt != "" {
		prompt := s.byHookID[state.Prompt]
		// A prompt that is typed ahead calls its hook under the id of the turn that is running.
		if state.Occasion == gitfloor.AtPrompt && state.Time.Sub(prompt.Time) > 2*time.Second {
			return checkpoint.Prompt{}
		}
		return prompt
	}
	// Before 2.1.196, a hook is not told the prompt's id.
	near := slices.DeleteFunc(slices.Clone(s.all), func(p checkpoint.Prompt) bool { return state.Time.Sub(p.Time).Abs() > 5*time.Second })
	if state.Occasion != gitfloor.AtPrompt || len(near) != 1 {
		return checkpoint.Prompt{}
	}
	return near[0]
}

func printListJSON(p place, list []listed) error {
	document := statesJSON{Store: p.GitDir()}
	for _, l := range list {
		state := describeState(l.State)
		state.PromptNumber, state.PromptText = l.prompt.Number, l.prompt.Text
		for _, name := range l.names {
			state.Names = append(state.Names, pathname.Display(name))
		}
		document.States = append(document.States, state)
	}
	return printJSON(document)
}

func (a *app) printList(list []listed, folder string, narrowed bool) {
	first := slices.IndexFunc(list, func(l listed) bool { return l.prompt.Number > 0 })
	severalSessions := slices.ContainsFunc(list, func(l listed) bool { return l.prompt.Number > 0 && l.Session != list[first].Session })
	rows := [][]string{{"ID", "TIME", "PROMPT", "SAVED", "FILES"}}
	for _, l := range list {
		rows = append(rows, []string{l.ID, moment(l.Time), l.promptText(severalSessions), occasionText(l.State), l.holds(folder, narrowed)})
	}
	if first < 0 {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 2, 3)
		}
	}
	a.out.Table(term.Plain, rows)
}

func (l listed) promptText(withSession bool) string {
	if l.prompt.Number == 0 {
		return ""
	}
	text := fmt.Sprintf("%d %s", l.prompt.Number, promptText(l.prompt, 30))
	if withSession {
		return l.Session[:min(len(l.Session), 8)] + " " + text
	}
	return text
}

// holds names the first few files. Where they are narrowed to a path, their whole number is not known.
func (l listed) holds(folder string, narrowed bool) string {
	var names []string
	for _, name := range l.names[:min(len(l.names), namesInText)] {
		names = append(names, pathname.Relative(folder, name))
	}
	switch more := l.Files() - len(names); {
	case len(names) == 0:
		return term.Count(l.Files(), "file")
	case narrowed && len(l.names) > len(names):
		names = append(names, "and more")
	case !narrowed && more > 0:
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// printNoStates points to the projects inside a folder that has no states of its own.
func (a *app) printNoStates(ctx context.Context, p place, folder string, named bool) error {
	projects, err := p.ProjectsInside(ctx, folder)
	if err != nil {
		return err
	}
	shown := pathname.Display(workplace.Project(folder))
	if len(projects) == 0 && named {
		a.out.Line(term.Plain, "No saved state holds %s. `prewind log` also looks in git and in the transcripts.", pathname.Display(folder))
		return nil
	}
	if len(projects) == 0 {
		a.out.Line(term.Plain, "Nothing is saved for %s. `prewind install` starts saving.", shown)
		return nil
	}
	var rows [][]string
	for _, project := range projects {
		name := pathname.Relative(p.folder, project)
		advice := "prewind floor list " + shellword.Path(name)
		if !host.Exists(project) {
			advice = "it is gone: prewind floor restore latest " + shellword.Path(name)
		}
		rows = append(rows, []string{name, advice})
	}
	a.section(term.Plain, shown+" has no states of its own, but these projects inside it have:", rows)
	return nil
}
