package coverage

import (
	"maps"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/sibling"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

// Step is an event of a simulated session, and the state after it.
type Step struct {
	// Event is nil for what a rewind did.
	Event checkpoint.Event
	After checkpoint.State
}

// Copy is a file that git or the floor has at the end of a simulated session.
type Copy struct {
	Path string
	Node checkpoint.Node
	// Floor is set if the floor has it. Otherwise git does, by Keeper, in Commit.
	Floor  bool
	Keeper history.Keeper
	Commit string
}

// simulated is a past in which everything is known. A file's ID is its digest, or a symlink's target.
type simulated struct {
	state  checkpoint.State
	sent   map[sending]checkpoint.Disk // as each prompt found it
	causes map[string][]history.Cause  // by path, in order
	// commits has what git holds of each path, the newest first.
	commits map[string][]replay.Kept
	// recorded has the contents that an edit tool wrote, or that the floor or a dropped commit has.
	recorded map[string]history.Source
	// backedUp asks each session whether it has a backup of some content.
	backedUp []func(checkpoint.Content) bool
	holders  map[string]string
}

// sending tells prompts apart across sessions. An id does not: each session counts
// from 1, and a fork shares the prompts that it was copied with.
type sending struct {
	id string
	at time.Time
}

func sendingOf(prompt checkpoint.Prompt) sending { return sending{prompt.ID, prompt.Time.UTC()} }

// Simulate makes the timeline of a simulated session in a folder, which stands for the repository
// that its Commit events go to. Copies are what else is kept, the newest first.
func Simulate(folder string, steps []Step, copies ...Copy) Timeline {
	s := &simulated{sent: map[sending]checkpoint.Disk{}, causes: map[string][]history.Cause{}, commits: map[string][]replay.Kept{},
		recorded: map[string]history.Source{}, holders: map[string]string{}}
	if len(steps) > 0 {
		s.state = steps[len(steps)-1].After
	}
	s.follow(steps, s.openSessions(steps))
	for _, c := range slices.Concat(committed(steps), copies) {
		s.keep(folder, c)
	}
	for name := range s.state.Disk().Under("/") {
		s.holders[fileAt(s.state.Disk(), name).ID] = name
	}
	return Timeline{s.state, s}
}

// openSessions looks into each session that no sweep has taken, and returns the prompts in their transcripts.
func (s *simulated) openSessions(steps []Step) (onRecord map[sending]bool) {
	onRecord, seen := map[sending]bool{}, map[string]bool{}
	s.backedUp = append(s.backedUp, modelInternals.BackedUp(s.state))
	for _, step := range steps {
		id := step.After.Session()
		if seen[id] {
			continue
		}
		seen[id] = true
		if resumed, err := s.state.Step(checkpoint.Resume{Session: id}); err == nil {
			s.backedUp = append(s.backedUp, modelInternals.BackedUp(resumed))
			for _, prompt := range resumed.Prompts() {
				onRecord[sendingOf(prompt)] = true
			}
		}
	}
	return onRecord
}

// follow notes what each prompt found, and what changed each file, as the last session sees it.
func (s *simulated) follow(steps []Step, onRecord map[sending]bool) {
	own := map[sending]bool{}
	for _, prompt := range s.state.Prompts() {
		own[sendingOf(prompt)] = true
	}
	var before checkpoint.Disk
	turn := 0
	for _, step := range steps {
		after := step.After.Disk()
		latest, prompted := step.After.LatestPrompt()
		sent := sendingOf(latest)
		if prompted && !latest.Time.Before(step.After.Now()) {
			s.sent[sent] = after
			if own[sent] && latest.Kind != checkpoint.MidTurn {
				turn = latest.Number
			}
		}
		switch step.Event.(type) {
		case nil, checkpoint.Edit, checkpoint.Change, checkpoint.Bang:
			cause := causeOf(step.Event, turn, step.After.Now())
			written := cause.ByEditTool() && onRecord[sent]
			if step.After.Session() != s.state.Session() && !own[sent] {
				cause = causeOf(nil, turn, cause.Time) // to this session, another is outside
			}
			for _, name := range differences(before, after) {
				s.causes[name] = append(s.causes[name], cause)
				if written {
					s.recorded[fileAt(after, name).ID] = history.InTranscript
				}
			}
		}
		before = after
	}
}

// committed lists what Commit events gave to git, the newest first.
func committed(steps []Step) (copies []Copy) {
	revision := "HEAD"
	for _, step := range slices.Backward(steps) {
		if commit, ok := step.Event.(checkpoint.Commit); ok {
			for _, name := range commit.Paths {
				copies = append(copies, Copy{Path: name, Node: held(step.After.Disk(), name), Keeper: history.Branch, Commit: revision})
			}
			revision += "^"
		}
	}
	return copies
}

func (s *simulated) keep(folder string, c Copy) {
	switch file := fileOf(c.Node); {
	case c.Floor:
		s.recorded[file.ID] = history.InFloor
	case c.Keeper != history.Nobody:
		kept := replay.Kept{Copy: history.Copy{File: file, Keeper: c.Keeper, Commit: c.Commit}, Repo: folder}
		s.commits[c.Path] = append(s.commits[c.Path], kept)
	case s.recorded[file.ID] != history.InFloor:
		s.recorded[file.ID] = history.InGit
	}
}

// source is the best place that has a node's content, other than a branch.
func (s *simulated) source(node checkpoint.Node) history.Source {
	from := s.recorded[fileOf(node).ID]
	backedUp := slices.ContainsFunc(s.backedUp, func(has func(checkpoint.Content) bool) bool { return has(node.Content) })
	if backedUp && from != history.InFloor {
		return history.InBackup
	}
	return from
}

func (s *simulated) since(prompt checkpoint.Prompt, others []string) (all []history.Difference) {
	names := slices.AppendSeq(others, maps.Keys(s.causes))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		estimate := func(disk checkpoint.Disk) history.Estimate {
			version := history.Version{Path: name, File: fileAt(disk, name), Exact: true, From: s.source(held(disk, name))}
			return history.Estimate{Version: version, Known: true, Certain: true}
		}
		causes := slices.DeleteFunc(slices.Clone(s.causes[name]), func(c history.Cause) bool { return !c.Time.After(prompt.Time) })
		all = append(all, history.Difference{Path: name, Before: estimate(s.sent[sendingOf(prompt)]), After: estimate(s.state.Disk()), Causes: causes})
	}
	return all
}

func (s *simulated) digest(file history.File) string { return file.ID }

func (s *simulated) keeper(_ checkpoint.Prompt, version history.Version) keeper {
	k, commits := keeper{holder: s.holders[version.ID]}, s.commits[version.Path]
	if at := slices.IndexFunc(commits, func(kept replay.Kept) bool { return kept.SameContent(version.File) }); at >= 0 {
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
		return history.Cause{Prompt: prompt, By: history.User, Tool: "Bash", Command: e.Command, Time: now}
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

func fileAt(disk checkpoint.Disk, name string) history.File { return fileOf(held(disk, name)) }

func fileOf(node checkpoint.Node) history.File {
	switch node.Kind {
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
	for name := range a.Under("/") {
		if !held(a, name).Holds(held(b, name)) {
			names = append(names, name)
		}
	}
	for name, node := range b.Under("/") {
		if place, _ := a.Lstat(name); node.Kind != checkpoint.Folder && (place.Real != name || place.Node.Kind == checkpoint.Absent) {
			names = append(names, name)
		}
	}
	return names
}
