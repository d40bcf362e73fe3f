package claudecode

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
)

func TestStatesAreTiedToPromptsThatWereTypedAhead(t *testing.T) {
	at := func(seconds float64) time.Time { return time.Unix(1e9, int64(seconds*1e9)) }
	session := &testimony{sessionFile: sessionFile{ID: "s"}}
	for i, sent := range []float64{0, 10, 20, 60} {
		prompt := checkpoint.Prompt{Number: i + 1, Kind: checkpoint.Typed, Time: at(sent)}
		session.prompts = append(session.prompts, sentPrompt{Prompt: prompt, HookID: string(rune('a' + i)), Cwd: "/p/w", Queued: i > 0})
		session.turns = append(session.turns, history.Turn{Start: at(sent), End: at(sent + 1)})
	}
	var states []gitfloor.State
	save := func(id string, seconds float64, occasion gitfloor.Occasion, prompt, project string) {
		label := gitfloor.Label{Occasion: occasion, Session: "s", Prompt: prompt, Project: project}
		states = append([]gitfloor.State{{ID: id, Time: at(seconds), Label: label}}, states...)
	}
	save("first", 0.1, gitfloor.AtPrompt, "a", "/p/w")
	save("second is typed", 5, gitfloor.AtPrompt, "a", "/p/w")
	save("first ends", 9.8, gitfloor.AtTurnEnd, "a", "/p/w")
	save("the launch folder", 9.9, gitfloor.AtTurnEnd, "a", "/p")
	save("third is typed", 15, gitfloor.AtPrompt, "b", "/p/w")
	save("second is interrupted", 20.1, gitfloor.AtTurnEnd, "b", "/p/w")
	save("third ends, long before another hook", 30, gitfloor.AtTurnEnd, "c", "/p/w")

	tied := tieStates(states, []*testimony{session})
	for i, want := range []string{"first", "first ends", "second is interrupted", ""} {
		assert.Equal(t, want, tied[session.turns[i].Start.UnixNano()].ID, i+1)
	}
	assert.Equal(t, "first ends", tied[session.turns[0].End.UnixNano()].ID)
}
