package claudecode

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/writer"
)

// savedStates are the states that the floor saved at the session's prompts, by
// prompt id.
func (s *Session) savedStates(ctx context.Context) (map[string]gitfloor.State, error) {
	states, _, err := s.floor.States(ctx, s.Folder)
	states = slices.DeleteFunc(states, func(state gitfloor.State) bool { return state.Occasion != gitfloor.AtPrompt })
	byHookID := map[string]gitfloor.State{}
	for _, state := range states { // the oldest wins, since a mid-turn message repeats its turn's id
		byHookID[state.Prompt] = state
	}
	saved := map[string]gitfloor.State{}
	for i, prompt := range s.tree.prompts {
		id := s.tree.lines[s.tree.places[i]].Record.PromptID
		if state, ok := byHookID[id]; ok && id != "" {
			saved[prompt.ID] = state
			delete(byHookID, id)
		} else if _, ok := byHookID[""]; ok && prompt.Kind == checkpoint.Typed {
			// Before 2.1.196 a hook is not told the prompt's id, and only the time ties them.
			near := slices.DeleteFunc(slices.Clone(states), func(state gitfloor.State) bool {
				return state.Prompt != "" || state.Session != s.ID || state.Time.Sub(prompt.Time).Abs() > 5*time.Second
			})
			if len(near) == 1 {
				saved[prompt.ID] = near[0]
			}
		}
	}
	return saved, err
}

// PlanFullRestore plans putting the working tree, or some absolute paths in it,
// back as it was at a prompt, whoever changed it. It uses the state that the floor
// saved then, which it also returns, and Claude Code's backups for the rest.
func (s *Session) PlanFullRestore(ctx context.Context, prompt checkpoint.Prompt, paths []string) (gitfloor.Plan, *gitfloor.State, error) {
	saved, err := s.savedStates(ctx)
	if err != nil {
		return gitfloor.Plan{}, nil, err
	}
	wanted, problems := s.fromBackups(prompt, paths)
	state, floored := saved[prompt.ID]
	if !floored {
		plan := gitfloor.NewPlan(gitfloor.Project(s.Folder), wanted, paths)
		plan.Problems = append(plan.Problems, problems...)
		return plan, nil, nil
	}
	plan, err := s.floor.Plan(ctx, state, gitfloor.Options{Paths: paths, FilesOnly: true, Also: wanted})
	for _, problem := range problems {
		if !pathname.Within(state.Project, problem.Path) {
			plan.Problems = append(plan.Problems, problem)
		}
	}
	return plan, &state, err
}

// fromBackups says what Claude Code's backups have for a prompt, at some paths or at all.
func (s *Session) fromBackups(prompt checkpoint.Prompt, paths []string) (wanted map[string]history.File, problems []history.Problem) {
	wanted = map[string]history.File{}
	targets, _ := s.State.Targets(prompt.ID)
	for _, target := range targets {
		name := host.Spelt(target.Path)
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(p string) bool { return pathname.Within(host.Spelt(p), name) }) {
			continue
		}
		problem := ""
		switch backup, _ := writer.Read(path.Join(pathname.From("", s.backups), target.Backup)); {
		case target.Failed:
			problem = "Claude Code could not back it up at that prompt"
		case target.RealParent != "" && host.Real(path.Dir(target.Path)) != target.RealParent:
			problem = "its folder leads somewhere else than it did"
		case target.Backup == "":
			wanted[name] = history.File{}
		case !s.State.Backup(target.Backup).Readable():
			problem = "Claude Code's backup of it is gone"
		default:
			backup.Owner = nil
			wanted[name] = backup
		}
		if problem != "" {
			problems = append(problems, history.Problem{Path: target.Path, Reason: problem})
		}
	}
	return wanted, problems
}
