package coverage

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// Step is an event of a simulated session, and the state after it.
type Step struct {
	// Event is nil for what a rewind did.
	Event checkpoint.Event
	After checkpoint.State
}

// simulated is a past in which everything is known. A file's ID is its digest, or a symlink's target.
type simulated struct {
	state  checkpoint.State
	sent   map[string]checkpoint.Disk // as each prompt found it
	causes map[string][]history.Cause // by path, in order
	// commits has what git holds of each path, the newest first.
	commits map[string][]history.Kept
	// recorded has the contents that an edit tool wrote, or a checkpoint backed up.
	recorded map[string]history.Source
	holders  map[string]string
}

// Simulate makes the timeline of a simulated session in a folder, which stands
// for the repository that its Commit events go to.
func Simulate(folder string, steps []Step) Timeline {
	s := &simulated{sent: map[string]checkpoint.Disk{}, causes: map[string][]history.Cause{}, commits: map[string][]history.Kept{},
		recorded: map[string]history.Source{}, holders: map[string]string{}}
	var commits []Step
	prompt := 0
	for _, step := range steps {
		before, after := s.state.Disk(), step.After.Disk()
		s.state = step.After
		switch event := step.Event.(type) {
		case checkpoint.Clear:
			prompt = 0
			clear(s.causes)
		case checkpoint.Commit:
			commits = append(commits, step)
		case nil, checkpoint.Edit, checkpoint.Change, checkpoint.Bang:
			cause := causeOf(event, prompt, s.state.Now())
			for _, name := range differences(before, after) {
				s.causes[name] = append(s.causes[name], cause)
				if cause.ByEditTool() {
					s.recorded[fileAt(after, name).ID] = history.InTranscript
				}
			}
		}
		if latest, ok := s.state.LatestPrompt(); ok && !latest.Time.Before(s.state.Now()) {
			s.sent[latest.ID] = after
			if latest.Kind != checkpoint.MidTurn {
				prompt = latest.Number
			}
		}
	}
	for i, step := range slices.Backward(commits) {
		revision := "HEAD" + strings.Repeat("^", len(commits)-1-i)
		for _, name := range step.Event.(checkpoint.Commit).Paths {
			kept := history.Copy{File: fileAt(step.After.Disk(), name), Keeper: history.Branch, Commit: revision}
			s.commits[name] = append(s.commits[name], history.Kept{Copy: kept, Repo: folder})
		}
	}
	for name := range s.state.Disk().All() {
		s.holders[fileAt(s.state.Disk(), name).ID] = name
	}
	return Timeline{s.state, s}
}

func (s *simulated) since(prompt checkpoint.Prompt, others []string) (all []history.Difference) {
	names, backedUp := slices.AppendSeq(others, maps.Keys(s.causes)), s.state.BackedUp()
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		estimate := func(disk checkpoint.Disk) history.Estimate {
			version := history.Version{Path: name, File: fileAt(disk, name), Exact: true}
			version.From = s.recorded[version.ID]
			if node := held(disk, name); node.Kind == checkpoint.File && backedUp(node.Content) {
				version.From = history.InBackup
			}
			return history.Estimate{Version: version, Known: true, Certain: true}
		}
		causes := slices.DeleteFunc(slices.Clone(s.causes[name]), func(c history.Cause) bool { return !c.Time.After(prompt.Time) })
		all = append(all, history.Difference{Path: name, Before: estimate(s.sent[prompt.ID]), After: estimate(s.state.Disk()), Causes: causes})
	}
	return all
}

func (s *simulated) digest(file history.File) string { return file.ID }

func (s *simulated) keeper(_ checkpoint.Prompt, version history.Version) keeper {
	k, commits := keeper{holder: s.holders[version.ID]}, s.commits[version.Path]
	if at := slices.IndexFunc(commits, func(kept history.Kept) bool { return kept.SameContent(version.File) }); at >= 0 {
		k.git = &commits[at]
	}
	return k
}

func (s *simulated) notes(checkpoint.Prompt) []history.Note { return nil }

func causeOf(event checkpoint.Event, prompt int, now time.Time) history.Cause {
	cause, by := history.Cause{Prompt: prompt, By: history.Outside, Time: now}, checkpoint.Hand
	switch e := event.(type) {
	case checkpoint.Edit:
		cause.Tool, by = "Edit", e.By
	case checkpoint.Change:
		cause.Tool, cause.Command, by = "Bash", e.Command, e.By
	case checkpoint.Bang:
		return history.Cause{Prompt: prompt + 1, By: history.User, Tool: "Bash", Command: e.Command, Time: now}
	}
	switch by {
	case checkpoint.Main:
		cause.By = history.Claude
	case checkpoint.Hand, checkpoint.OtherSession:
		cause.Tool, cause.Command = "", ""
	default:
		cause.By = history.Subagent
	}
	return cause
}

func fileAt(disk checkpoint.Disk, name string) history.File {
	switch node := held(disk, name); node.Kind {
	case checkpoint.File:
		return history.File{Kind: node.Kind, Content: history.Content{ID: node.Content.String(), Size: node.Content.Size()}}
	case checkpoint.Symlink:
		return history.File{Kind: node.Kind, Content: history.Bytes([]byte(node.Target))}
	default:
		return history.File{Kind: node.Kind}
	}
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
