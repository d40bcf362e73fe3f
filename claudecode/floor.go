package claudecode

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/workplace"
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
		if !taken[state.ID] && (inside && !workplace.TooWide(g.project) || sessions[state.Session]) {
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
		previous := ""            // the id of the turn before
		for i, prompt := range t.prompts {
			own := byPrompt[prompt.HookID]
			if prompt.HookID == "" || len(own) == 0 {
				own = t.statesNear(i, byPrompt[""])
			} else if used[prompt.HookID] {
				own = nil
			}
			start, ok := promptState(prompt, own)
			if ok {
				t.turns[i].Start = slices.MinFunc([]time.Time{t.turns[i].Start, start.Time}, time.Time.Compare)
			} else {
				start, ok = t.handedOver(i, byPrompt[previous])
			}
			if ok {
				tied[t.turns[i].Start.UnixNano()] = start
			}
			if end, ok := endState(own, cmp.Or(start.Project, prompt.Cwd)); ok && end.Time.After(t.turns[i].End) {
				t.turns[i].End = end.Time
				tied[end.Time.UnixNano()] = end
			}
			if prompt.Kind != checkpoint.MidTurn && (prompt.HookID == "" || !used[prompt.HookID]) {
				previous = prompt.HookID
			}
			used[prompt.HookID] = true
		}
	}
	return tied
}

// atOnce is how far apart two things may be that Claude Code does in one go.
const atOnce = time.Second

// promptState is the first of a turn's states from a prompt. A prompt that is typed ahead calls its
// hook then, under the id of the turn that is running. So its own id may have only later prompts' states.
func promptState(prompt sentPrompt, own []gitfloor.State) (gitfloor.State, bool) {
	for _, state := range slices.Backward(own) {
		if state.Occasion == gitfloor.AtPrompt {
			return state, !prompt.Queued || state.Time.Sub(prompt.Time).Abs() <= atOnce
		}
	}
	return gitfloor.State{}, false
}

// endState is the last state from a turn's end. Of several projects, it is that of the nearest around a folder.
func endState(own []gitfloor.State, folder string) (end gitfloor.State, ok bool) {
	nearness := func(state gitfloor.State) int {
		if !pathname.Within(state.Project, folder) {
			return 0
		}
		return len(state.Project)
	}
	for _, state := range own {
		if state.Occasion == gitfloor.AtTurnEnd && (!ok || nearness(state) > nearness(end)) {
			end, ok = state, true
		}
	}
	return end, ok
}

// handedOver finds the state for a prompt that was typed ahead: its turn began as the one before it ended.
func (t *testimony) handedOver(prompt int, before []gitfloor.State) (gitfloor.State, bool) {
	sent, wait := t.prompts[prompt], atOnce
	if sent.Queued {
		wait = 5 * time.Second // other hooks run in between, and a slow one may have changed files
	}
	if sent.Kind != checkpoint.Typed && sent.Kind != checkpoint.Command {
		return gitfloor.State{}, false
	}
	var near []gitfloor.State
	for _, state := range before {
		// After an interrupt, the hook and the next turn start together.
		if gap := sent.Time.Sub(state.Time); state.Session == t.ID && -atOnce <= gap && gap <= wait {
			near = append(near, state)
		}
	}
	end, ok := endState(near, sent.Cwd)
	if !ok || t.actedBetween(end.Time, sent.Time) {
		return gitfloor.State{}, false
	}
	return end, true
}

// actedBetween reports whether the session began anything between two times, in either order.
func (t *testimony) actedBetween(a, b time.Time) bool {
	for i := range t.acts {
		if at := t.acts[i].Time; at.After(a) != at.After(b) {
			return true
		}
	}
	return false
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
	if prompt > 0 && near[0].Time.Before(t.turns[prompt-1].End) { // it was typed ahead
		return nil
	}
	return near
}
