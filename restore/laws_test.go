package restore_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/restore"
)

func TestMain(m *testing.M) { scratch.Seeded(m, "-rapid.checks=300", "-rapid.steps=60") }

var modelInternals = checkpoint.Internal(sibling.Key{})

var paths = []string{"/p/a", "/p/b", "/p/c", "/p/d/e", "/q/f"}

// machine drives the model, and keeps its own record of the true history.
type machine struct {
	state checkpoint.State
	disks map[string]checkpoint.Disk // as each prompt was sent
	// firstEdit is, for each prompt, what each path held at its first tracked
	// edit after that prompt.
	firstEdit map[string]map[string]checkpoint.Node
	edited    map[string]bool // by the main conversation
	// stale are the paths that ever took on an old date, which rule 11 can then
	// hide from a checkpoint.
	stale map[string]bool
	swept map[string]bool // the backups that a sweep took
	// forgot is set once a new process may have dropped a tracked path.
	forgot  bool
	reached map[string]bool
}

func at(disk checkpoint.Disk, name string) checkpoint.Node {
	place, _ := disk.Lstat(name)
	return place.Node
}

// fingerprint is everything that can be seen of a state.
func fingerprint(s checkpoint.State) string {
	var text strings.Builder
	fmt.Fprint(&text, maps.Collect(s.Disk().Under("/")), s.Prompts(), s.Conversation(), s.Now(), modelInternals.Backups(s), s.Settings())
	for _, c := range s.Checkpoints() {
		for entry := range c.Entries() {
			fmt.Fprint(&text, c.Prompt(), entry, s.Backup(entry.Backup))
		}
	}
	return text.String()
}

// step takes the event in two goroutines at once, so that -race sees any write
// to what states share.
func (m *machine) step(t *rapid.T, event checkpoint.Event) {
	before := fingerprint(m.state)
	var twin checkpoint.State
	var other sync.WaitGroup
	other.Go(func() { twin, _ = m.state.Step(event) })
	next, err := m.state.Step(event)
	other.Wait()
	require.Equal(t, before, fingerprint(m.state), "a step changed its receiver")
	require.Equal(t, fingerprint(twin), fingerprint(next), "a step is not a function")
	if err != nil {
		require.Equal(t, before, fingerprint(next), "a refused step changed the state")
		t.Skip(err)
	}
	m.state = next
}

func (m *machine) prompt(t *rapid.T) string {
	if len(m.state.Prompts()) == 0 {
		t.Skip("no prompt yet")
	}
	return rapid.SampledFrom(m.state.Prompts()).Draw(t, "prompt").ID
}

func path1(t *rapid.T) string { return rapid.SampledFrom(paths).Draw(t, "path") }

func content(t *rapid.T) checkpoint.Content {
	return checkpoint.Text(rapid.StringMatching("[a-c]{1,2}").Draw(t, "text"))
}

func (m *machine) actions() map[string]func(*rapid.T) {
	change := func(op func(*rapid.T) checkpoint.Op) func(*rapid.T) {
		return func(t *rapid.T) { m.step(t, checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{op(t)}}) }
	}
	send := func(t *rapid.T) {
		m.step(t, checkpoint.Send{})
		id := fmt.Sprint(len(m.state.Prompts()))
		m.disks[id], m.firstEdit[id] = m.state.Disk(), map[string]checkpoint.Node{}
	}
	edit := func(t *rapid.T) {
		name, was := path1(t), m.state.Disk()
		m.step(t, checkpoint.Edit{Path: name, Content: content(t)})
		if m.edited[name] = true; at(was, name).ModTime.Equal(at(m.state.Disk(), name).ModTime) {
			return // refused
		}
		for _, first := range m.firstEdit {
			if _, ok := first[name]; !ok {
				first[name] = at(was, name)
			}
		}
	}
	return map[string]func(*rapid.T){
		"send": send, "send again": send, "edit": edit, "edit again": edit, "edit more": edit,
		"subagent": func(t *rapid.T) {
			m.step(t, checkpoint.Edit{By: checkpoint.Agent, Path: path1(t), Content: content(t)})
		},
		"write":  change(func(t *rapid.T) checkpoint.Op { return checkpoint.Write{Path: path1(t), Content: content(t)} }),
		"remove": change(func(t *rapid.T) checkpoint.Op { return checkpoint.Remove{Path: path1(t)} }),
		"chmod":  change(func(t *rapid.T) checkpoint.Op { return checkpoint.Chmod{Path: path1(t), Mode: 0o444} }),
		"move": change(func(t *rapid.T) checkpoint.Op {
			move := checkpoint.Move{From: path1(t), To: path1(t)}
			m.stale[move.To] = true
			return move
		}),
		"old twin": change(func(t *rapid.T) checkpoint.Op {
			name := path1(t)
			m.stale[name] = true
			return checkpoint.Put{Path: name, Node: checkpoint.Node{Kind: checkpoint.File, Content: content(t), Mode: 0o644}}
		}),
		"link": change(func(t *rapid.T) checkpoint.Op {
			link := checkpoint.Link{Target: path1(t), Path: path1(t), Symbolic: rapid.Bool().Draw(t, "symbolic")}
			m.stale[link.Path] = true
			return link
		}),
		"resume": func(t *rapid.T) { m.step(t, checkpoint.Resume{}); m.forgot = true },
		"sweep": func(t *rapid.T) {
			before := m.state
			m.step(t, checkpoint.Wait{For: rapid.SampledFrom([]time.Duration{time.Hour, time.Hour, 31 * 24 * time.Hour}).Draw(t, "wait")})
			expires, _ := m.state.BackupsExpire()
			require.Equal(t, modelInternals.Backups(before), modelInternals.Backups(m.state), "backups expired without a sweep")
			if m.step(t, checkpoint.Sweep{}); m.state.Now().Before(expires) {
				require.Equal(t, modelInternals.Backups(before), modelInternals.Backups(m.state), "backups were swept early")
				return
			}
			for _, c := range before.Checkpoints() {
				for entry := range c.Entries() {
					m.swept[entry.Backup] = true
				}
			}
		},
		"keep longer": func(t *rapid.T) {
			m.step(t, checkpoint.Configure{Settings: checkpoint.Settings{CleanupPeriodDays: rapid.IntRange(30, 60).Draw(t, "days")}})
		},
		"conversation": m.conversation, "restore": m.restore, "restore again": m.restore,
		"": m.invariants,
	}
}

func (m *machine) invariants(t *rapid.T) {
	kept := m.state.Checkpoints()
	require.LessOrEqual(t, len(kept), m.state.Rules().Cap, "more checkpoints than the cap")
	for _, c := range kept {
		for entry := range c.Entries() {
			gone := m.state.Backup(entry.Backup).Kind == checkpoint.Absent
			if m.swept[entry.Backup] {
				require.True(t, gone, "an expired backup came back")
			} else if entry.Backup != "" && !m.forgot {
				require.False(t, gone, "a backup that a kept checkpoint names was collected")
			}
		}
	}
}

func (m *machine) conversation(t *rapid.T) {
	action := rapid.SampledFrom([]restore.Action{restore.Conversation, restore.SummarizeFrom, restore.SummarizeUpTo, restore.NeverMind}).Draw(t, "action")
	outcome, err := restore.Choose(m.state, m.prompt(t), action)
	if err != nil {
		t.Skip(err)
	}
	require.Equal(t, fmt.Sprint(maps.Collect(m.state.Disk().Under("/"))), fmt.Sprint(maps.Collect(outcome.State.Disk().Under("/"))), "%s touched a file", action)
	m.state = outcome.State
}

func (m *machine) restore(t *rapid.T) {
	id, before := m.prompt(t), fingerprint(m.state)
	plan, err := restore.NewPlan(m.state, id)
	require.NoError(t, err)
	next := plan.Apply()
	require.Equal(t, before, fingerprint(m.state), "planning changed the state")
	require.Len(t, next.Checkpoints(), len(m.state.Checkpoints()))
	m.reached[string(plan.Status)] = true

	effects := map[string]restore.Effect{}
	for _, file := range plan.Files {
		effects[file.Path], m.reached[string(file.Effect)] = file.Effect, true
	}
	for _, name := range paths {
		was, is := at(m.state.Disk(), name), at(next.Disk(), name)
		if !m.edited[name] || was.Kind == checkpoint.Symlink || was.Links > 1 || plan.Status != restore.OK {
			require.Equal(t, fmt.Sprint(was), fmt.Sprint(is), "%s is untracked or a link, or the restore failed, and yet it changed", name)
		}
		// Every tracked edit after the prompt is reverted: to what the path held
		// at the prompt, or if it was first tracked later, just before that edit.
		// The exceptions are exactly a file that the plan says is skipped, fails,
		// is missed or is kept; one that a link or an old date hid from the
		// checkpoint; and one that a resumed process has forgotten.
		first, editedSince := m.firstEdit[id][name]
		excepted := slices.Contains([]restore.Effect{restore.Skip, restore.Fail, restore.Miss, restore.Keep}, effects[name]) || m.stale[name] || m.forgot
		if editedSince && plan.Status == restore.OK && !excepted {
			m.reached["reverted"] = true
			require.True(t, is.Holds(at(m.disks[id], name)) || is.Holds(first), "an edit of %s was not reverted", name)
		}
	}
	m.state = next
}

func TestLaws(t *testing.T) {
	reached := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		rules := checkpoint.State{}.Rules()
		rules.Cap = rapid.IntRange(1, 4).Draw(t, "cap")
		m := machine{state: checkpoint.New(checkpoint.Options{Rules: &rules}), reached: reached, disks: map[string]checkpoint.Disk{},
			firstEdit: map[string]map[string]checkpoint.Node{}, edited: map[string]bool{}, stale: map[string]bool{}, swept: map[string]bool{}}
		m.step(t, checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{
			checkpoint.Write{Path: paths[0], Content: content(t)}, checkpoint.Write{Path: paths[1], Content: content(t)}}})
		t.Repeat(m.actions())
	})
	if testing.Short() {
		return // rapid then runs a fifth of the checks, too few to reach the rarest outcomes
	}
	assert.ElementsMatch(t, []string{"ok", "nothing_restored", "no_checkpoint", "write", "delete", "skip", "fail", "miss", "keep", "reverted"},
		slices.Collect(maps.Keys(reached)), "the outcomes that were generated")
}
