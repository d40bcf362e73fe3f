package claudecode

import (
	"context"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
)

// states lists the floor's states of the project, of its other working trees, and of its sessions, newest first.
func (g gatherer) states(ctx context.Context) ([]gitfloor.State, error) {
	all, _, err := g.Floor.States(ctx, "")
	if len(all) == 0 {
		return nil, err
	}
	states, taken, sessions := gitfloor.OfProject(all, g.project), map[string]bool{}, map[string]bool{}
	for _, state := range states {
		taken[state.ID] = true
	}
	for _, file := range g.sessions {
		sessions[file.ID] = !file.Outer
	}
	tops := worktrees(g.project)
	for _, state := range all {
		inside := slices.ContainsFunc(tops, func(top string) bool { return pathname.Within(top, state.Project) })
		if !taken[state.ID] && (inside && !gitfloor.TooWide(g.project) || sessions[state.Session]) {
			states = append(states, state)
		}
	}
	slices.SortStableFunc(states, func(a, b gitfloor.State) int { return b.Time.Compare(a.Time) })
	return states, err
}

// tieStates finds the states that were saved as turns began and ended, and makes
// each turn last from the one to the other. It returns them by those times.
func tieStates(states []gitfloor.State, testimonies []*testimony) map[int64]gitfloor.State {
	byPrompt := map[string][]gitfloor.State{} // newest first
	for _, state := range states {
		if state.Occasion == gitfloor.AtPrompt || state.Occasion == gitfloor.AtTurnEnd {
			byPrompt[state.Prompt] = append(byPrompt[state.Prompt], state)
		}
	}
	tied := map[int64]gitfloor.State{}
	for _, t := range testimonies {
		used := map[string]bool{} // a mid-turn message repeats its turn's id
		for i, prompt := range t.prompts {
			own := byPrompt[prompt.HookID]
			if prompt.HookID == "" || len(own) == 0 {
				own = t.statesNear(i, byPrompt[""])
			} else if used[prompt.HookID] {
				continue
			}
			used[prompt.HookID] = true
			tieTurn(&t.turns[i], own, tied)
		}
	}
	return tied
}

// tieTurn takes the first of a turn's states from its prompt, and the last from its end.
func tieTurn(turn *history.Turn, own []gitfloor.State, tied map[int64]gitfloor.State) {
	for _, state := range slices.Backward(own) {
		if state.Occasion == gitfloor.AtPrompt {
			turn.Start = slices.MinFunc([]time.Time{turn.Start, state.Time}, time.Time.Compare)
			tied[turn.Start.UnixNano()] = state
			break
		}
	}
	if len(own) > 0 && own[0].Occasion == gitfloor.AtTurnEnd && own[0].Time.After(turn.End) {
		turn.End = own[0].Time
		tied[turn.End.UnixNano()] = own[0]
	}
}

// statesNear finds a prompt's state by its time. Before 2.1.196, a hook is not told the prompt's id.
func (t *testimony) statesNear(prompt int, states []gitfloor.State) (near []gitfloor.State) {
	sent := t.prompts[prompt]
	for _, state := range states {
		if state.Session == t.ID && state.Occasion == gitfloor.AtPrompt && state.Time.Sub(sent.Time).Abs() <= 5*time.Second {
			near = append(near, state)
		}
	}
	if len(near) != 1 || sent.Kind != checkpoint.Typed {
		return nil
	}
	return near
}
