package restore_test

import (
	"fmt"
	"hash/fnv"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/restore"
)

// TestReplay plays each recording's events through the model alone. It uses no
// transcript and no backup: only what was done, and when.
func TestReplay(t *testing.T) {
	for _, r := range recording.All(t) {
		t.Run(r.Title(), func(t *testing.T) {
			t.Parallel()
			p := start(t, r)
			for i, event := range r.Events {
				if refused := event.Do == "bash" && r.Scenario.Settings.Hooks != nil; !refused {
					p.play(event)
				}
				require.Equal(t, describeTree(p.tree), describeDisk(p.state.Disk()), "the disk after event %d, %s", i, event.Do)
			}
			if r.Scenario.Terminal {
				p.step(checkpoint.Exit{})
			}
			p.checkCollection(r)
			resumed, err := p.state.Step(checkpoint.Exit{})
			require.NoError(t, err)
			for _, row := range r.Restores {
				p.check(p.state, row.Prompt, row.Outcome)
				if row.AfterResume != nil {
					row.Outcome = *row.AfterResume
				}
				p.check(resumed, row.Prompt, row.Outcome)
			}
		})
	}
}

type player struct {
	*testing.T
	state   checkpoint.State
	tree    recording.Tree // what the real disk held
	backups map[string]bool
}

var actors = map[string]checkpoint.Actor{
	"main": checkpoint.Main, "skill-foreground": checkpoint.Skill, "skill-background": checkpoint.BackgroundSkill,
	"agent-foreground": checkpoint.Agent, "agent-background": checkpoint.BackgroundAgent,
}

func start(t *testing.T, r recording.Recording) *player {
	rules, err := checkpoint.RulesFor(r.Version)
	require.NoError(t, err)
	p := &player{T: t, backups: map[string]bool{}}
	p.state = checkpoint.New(checkpoint.Options{Rules: &rules, Headless: !r.Scenario.Terminal, Now: time.Unix(1, 0)})
	settings := checkpoint.Settings{SDKVariable: checkpoint.On}
	if r.Scenario.Env["CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING"] != "" {
		settings.DisableVariable = checkpoint.On
	}
	if on := r.Scenario.Settings.Checkpointing; on != nil && !*on {
		settings.Checkpointing = checkpoint.Off
	}
	p.step(checkpoint.Configure{Settings: settings})
	p.step(checkpoint.Change{By: checkpoint.Hand, Ops: p.observe(r.Start)})
	return p
}

func (p *player) step(event checkpoint.Event) {
	p.Helper()
	var err error
	p.state, err = p.state.Step(event)
	require.NoError(p, err)
	if kept := p.state.Checkpoints(); len(kept) > 0 {
		for entry := range kept[len(kept)-1].Entries() {
			p.backups[entry.Backup] = true
		}
	}
}

// observe moves the clock on to the effects' time, and returns them as operations.
func (p *player) observe(effects recording.Tree) (ops []checkpoint.Op) {
	p.tree = p.tree.With(effects)
	for _, name := range slices.Sorted(maps.Keys(effects)) {
		node := effects[name].Model()
		if wait := node.ModTime.Sub(p.state.Now()); wait > 0 {
			p.step(checkpoint.Wait{For: wait})
		}
		if node.Kind == checkpoint.File && effects[name].Link != "" {
			inode := fnv.New64()
			fmt.Fprint(inode, effects[name].Link, p.state.Now().UnixNano())
			node.Inode = inode.Sum64()
			// All names are put again, so that they agree on the new inode.
			twins := slices.DeleteFunc(slices.Sorted(maps.Keys(p.tree)), func(twin string) bool { return p.tree[twin].Link != effects[name].Link })
			node.Links = len(twins)
			for _, twin := range twins {
				ops = append(ops, checkpoint.Put{Path: recording.Home + "/" + twin, Node: node})
			}
			continue
		}
		ops = append(ops, checkpoint.Put{Path: recording.Home + "/" + name, Node: node})
	}
	return ops
}

func (p *player) play(event recording.Event) {
	id := "p" + strconv.Itoa(event.Prompt)
	if !p.state.Running() && !slices.Contains([]string{"outside", "restart", "backups", "switch"}, event.Do) {
		p.step(checkpoint.Resume{})
	}
	switch event.Do {
	case "prompt":
		p.step(checkpoint.Send{ID: id, Text: fmt.Sprintf("step %d [#%s]", event.Prompt, id)})
	case "message":
		p.step(checkpoint.Interject{ID: id, Text: "a message typed mid-turn"})
	case "write", "edit", "notebook", "sed":
		p.edit(event)
	case "bash":
		p.step(checkpoint.Change{By: actors[event.By], Ops: p.observe(event.Effects)})
	case "outside":
		p.step(checkpoint.Change{By: checkpoint.Hand, Ops: p.observe(event.Effects)})
	case "rewind":
		plan, err := restore.NewPlan(p.state, id)
		require.NoError(p, err)
		event.Reply.Check(p, plan)
		p.restored(plan.Apply(), event.Effects)
	case "compact":
		p.step(checkpoint.Compact{})
	case "restart":
		p.step(checkpoint.Exit{})
	case "fork":
		p.step(checkpoint.Fork{})
	case "resume-at":
		p.step(checkpoint.Resume{})
		p.step(checkpoint.Branch{Prompt: id})
	case "switch":
		disabled := map[string]checkpoint.Switch{"on": checkpoint.Off, "off": checkpoint.On}[event.Text]
		p.step(checkpoint.Configure{Scope: checkpoint.User, Settings: checkpoint.Settings{DisableVariable: disabled}})
	case "manage":
		p.step(checkpoint.Configure{Scope: checkpoint.Managed, Settings: checkpoint.Settings{Checkpointing: checkpoint.Off}})
	case "backups":
		p.loseBackups(event)
	case "type":
		typed := map[string]checkpoint.Event{"/compact": checkpoint.Compact{}, "/clear": checkpoint.Clear{}}[event.Text]
		if command, ok := strings.CutPrefix(event.Text, "!"); ok {
			bang := checkpoint.Bang{Command: command, Ops: p.observe(event.Effects)}
			if marker := regexp.MustCompile(`\[#(p\d+)]`).FindStringSubmatch(command); marker != nil {
				bang.ID = marker[1]
			}
			typed = bang
		}
		p.step(typed)
	case "menu":
		p.menu(event, id)
	default:
		p.Fatalf("no way to replay %q", event.Do)
	}
}

func (p *player) edit(event recording.Event) {
	edit := checkpoint.Edit{By: actors[event.By], Path: path.Join(recording.Home, "project", event.Path), Content: checkpoint.Text(event.Content), Sed: event.Do == "sed"}
	// The bytes come from the effects, since the tools keep a file's encoding.
	var result *recording.Node
	for _, node := range event.Effects {
		if node != nil && node.Kind == "file" && (result == nil || node.ModTime > result.ModTime) {
			result = node
		}
	}
	if result != nil {
		edit.Content = result.Model().Content
		// A first backup is made just before the write.
		p.step(checkpoint.Wait{For: max(result.Model().ModTime.Sub(p.state.Now())-time.Microsecond, 0)})
	} else if event.Do != "write" {
		return // its old text did not match, so it never reached the disk
	}
	p.step(edit)
	p.observe(event.Effects)
}

// restored takes the state after a restore, and once that is seen to be right,
// the real files' times.
func (p *player) restored(state checkpoint.State, effects recording.Tree) {
	p.state = state
	require.Equal(p, describeTree(p.tree.With(effects)), describeDisk(state.Disk()), "the disk after a restore")
	p.step(checkpoint.Change{By: checkpoint.Hand, Ops: p.observe(effects)})
}

// loseBackups finds the backups by content and version, since the model cannot
// know their names.
func (p *player) loseBackups(event recording.Event) {
	p.step(checkpoint.Exit{})
	for name, change := range event.Backups {
		if change.Was == nil {
			continue // the file that a new link leads to
		}
		require.True(p, change.Now == nil || change.Now.Kind == "symlink", "no event changes a backup in this way")
		var lose checkpoint.Event
		for _, c := range p.state.Checkpoints() {
			for entry := range c.Entries() {
				if backup := p.state.Backup(entry.Backup); strings.HasSuffix(name, "@v"+strconv.Itoa(entry.Version)) &&
					backup.Kind == checkpoint.File && backup.Content.Equal(change.Was.Model().Content) {
					_, leads := event.Backups[path.Dir(name)+"/real"]
					lose = checkpoint.LoseBackup{Prompt: c.Prompt(), Path: entry.Path, Link: change.Now != nil && leads}
				}
			}
		}
		p.step(lose)
	}
}

var lineCounts = regexp.MustCompile(`^⚠ |( [+-]\d+)+(, other files not checked)?$`)

func (p *player) menu(event recording.Event, id string) {
	if event.List[0] != "Rewind" {
		require.Contains(p, event.List, "! /rewind", "only a restored `!` input keeps the menu from opening")
		p.step(checkpoint.Bang{Command: "/rewind"})
		return
	}
	var rows []string
	if p.state.Cleared() != "" {
		rows = append(rows, "(previous session)")
	}
	for _, row := range restore.Menu(p.state) {
		if row.Prompt.Kind == checkpoint.Shell {
			row.Prompt.Text = "! " + row.Prompt.Text
		}
		if row.Shown && p.state.Checkpointing() {
			rows = append(rows, row.Prompt.Text, row.Label())
		} else if row.Shown {
			rows = append(rows, row.Prompt.Text)
		}
	}
	var shown []string
	for _, line := range event.List[2:max(len(event.List)-2, 2)] {
		if strings.HasPrefix(line, "/resume ") {
			line = "(previous session)"
		} else if command, ok := strings.CutPrefix(line, "!"); ok {
			line = "! " + strings.TrimSpace(command) // old versions have no space
		}
		if strings.HasSuffix(line, "[#p1") {
			line += "]" // old versions may cut the first row short
		}
		shown = append(shown, lineCounts.ReplaceAllString(line, ""))
	}
	// After "Summarize from here" the terminal draws each earlier prompt twice,
	// and both times as "No code changes". The model has each once, with its changes.
	if len(shown) > 3 && shown[0] == shown[2] {
		shown, rows = slices.Delete(shown, 1, 4), slices.Delete(rows, 1, 2)
	}
	assert.Equal(p, shown, rows)
	if event.Previous {
		p.step(checkpoint.Resume{Session: p.state.Cleared()})
	}
	if event.Prompt == 0 {
		return
	}
	actions, err := restore.Actions(p.state, id)
	require.NoError(p, err)
	assert.Equal(p, fmt.Sprint(event.Actions), fmt.Sprint(actions))
	if len(actions) == 0 {
		event.Action = string(restore.Conversation)
	} else if event.Action == "" {
		return
	}
	outcome, err := restore.Choose(p.state, id, restore.Action(event.Action))
	if strings.Contains(event.Warning, "Couldn't summarize") {
		require.Error(p, err)
		return
	}
	require.NoError(p, err)
	if outcome.Plan != nil {
		assert.Equal(p, event.Warning == "", outcome.Plan.Message() == "")
		for notice := range strings.SplitSeq(outcome.Plan.Message(), ". ") {
			assert.Contains(p, event.Warning, notice)
		}
	}
	p.restored(outcome.State, event.Effects)
}

func (p *player) check(state checkpoint.State, prompt int, outcome recording.Outcome) {
	p.Run("restore-"+strconv.Itoa(prompt), func(t *testing.T) {
		plan, err := restore.NewPlan(state, "p"+strconv.Itoa(prompt))
		require.NoError(t, err)
		outcome.Check(t, state, plan, p.tree, recording.Home)
	})
}

// checkCollection compares the backups that are left in a session past the cap.
func (p *player) checkCollection(r recording.Recording) {
	if !strings.HasPrefix(r.Name, "cap-") {
		return
	}
	var want, got []string
	for _, node := range r.Stored {
		want = append(want, recording.Describe(node.Model()))
	}
	for name := range p.backups {
		if backup := p.state.Backup(name); backup.Kind != checkpoint.Absent {
			got = append(got, recording.Describe(backup))
		}
	}
	assert.ElementsMatch(p, want, got, "the backups")
}

func describeTree(tree recording.Tree) map[string]string {
	described := map[string]string{}
	for name, node := range tree {
		described[name] = fmt.Sprint(recording.Describe(node.Model()), node.Link != "")
	}
	return described
}

func describeDisk(disk checkpoint.Disk) map[string]string {
	described := map[string]string{}
	for real, node := range disk.Under("/") {
		if name, ok := strings.CutPrefix(real, recording.Home+"/"); ok && strings.Contains(name, "/") {
			described[name] = fmt.Sprint(recording.Describe(node), node.Links > 1)
		}
	}
	return described
}
