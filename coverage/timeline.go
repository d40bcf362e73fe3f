package coverage

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
)

// Timeline is what is known of a session's files over time. It never changes
// once it is made.
type Timeline struct {
	state   checkpoint.State
	git     Git
	backups string
	present checkpoint.Disk
	paths   []string // sorted

	sent   map[string]checkpoint.Disk // as each prompt is believed to have found it
	causes map[string][]Cause         // by path, in order
	notes  []Note
	// belief is nil if sent is the truth.
	belief *belief
}

// Note is something that no file's verdict covers.
type Note struct {
	Cause Cause
	Text  string
}

// Step is an event of a simulated session, and the state after it.
type Step struct {
	// Event is nil for what a rewind did.
	Event checkpoint.Event
	After checkpoint.State
}

// Simulate makes the timeline of a simulated session in a folder, which stands
// for the repository that its Commit events go to.
func Simulate(folder string, steps []Step) Timeline {
	t := Timeline{sent: map[string]checkpoint.Disk{}, causes: map[string][]Cause{}, git: Git{Repos: []string{folder}, Versions: map[string][]Version{}}}
	var commits []checkpoint.Commit
	var committed []checkpoint.Disk
	seen, prompt := map[string]bool{}, 0
	for _, step := range steps {
		before, after := t.state.Disk(), step.After.Disk()
		if _, cleared := step.Event.(checkpoint.Clear); cleared {
			prompt = 0
			clear(t.causes)
		}
		t.state = step.After
		switch event := step.Event.(type) {
		case checkpoint.Commit:
			commits, committed = append(commits, event), append(committed, after)
		case nil, checkpoint.Edit, checkpoint.Change, checkpoint.Bang:
			for _, name := range differences(before, after) {
				seen[name], t.causes[name] = true, append(t.causes[name], causeOf(event, prompt, t.state.Now()))
			}
		}
		if latest, ok := t.state.LatestPrompt(); ok && latest.Time.After(t.state.Now().Add(-time.Nanosecond)) {
			if t.sent[latest.ID] = after; latest.Kind != checkpoint.MidTurn {
				prompt = latest.Number
			}
		}
	}
	for i, commit := range slices.Backward(commits) {
		revision := "HEAD" + strings.Repeat("^", len(commits)-1-i)
		for _, name := range commit.Paths {
			t.git.Versions[name] = append(t.git.Versions[name], Version{Node: held(committed[i], name), Repo: folder, Commit: revision})
		}
	}
	t.present, t.paths = t.state.Disk(), slices.Sorted(maps.Keys(seen))
	return t
}

func causeOf(event checkpoint.Event, prompt int, now time.Time) Cause {
	cause, by := Cause{Prompt: prompt, By: Outside, Time: now}, checkpoint.Hand
	switch e := event.(type) {
	case checkpoint.Edit:
		cause.Tool, by = "Edit", e.By
	case checkpoint.Change:
		cause.Tool, cause.Command, by = "Bash", e.Command, e.By
	case checkpoint.Bang:
		return Cause{Prompt: prompt + 1, By: User, Tool: "Bash", Command: e.Command, Time: now}
	}
	switch by {
	case checkpoint.Main:
		cause.By = Claude
	case checkpoint.Hand, checkpoint.OtherSession:
		cause.Tool, cause.Command = "", ""
	default:
		cause.By = Subagent
	}
	return cause
}

// held is the file or symlink at a real path. A folder holds nothing itself, and
// nor does a path that only leads somewhere through a link.
func held(disk checkpoint.Disk, name string) checkpoint.Node {
	if place, err := disk.Lstat(name); err == nil && place.Real == name && place.Node.Kind != checkpoint.Folder {
		return place.Node
	}
	return checkpoint.Node{}
}

// differences lists the real paths that hold something else on one disk than on the other.
func differences(a, b checkpoint.Disk) (names []string) {
	for name := range a.All() {
		if !held(a, name).Holds(held(b, name)) {
			names = append(names, name)
		}
	}
	for name, node := range b.All() {
		if place, _ := a.Lstat(name); node.Kind != checkpoint.Folder && (place.Real != name || place.Node.Kind == checkpoint.Absent) {
			names = append(names, name)
		}
	}
	return names
}
