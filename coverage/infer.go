package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/shell"
)

// inference replays a real session on a model disk. The disk starts as git had
// it, takes the effects of each act, and is corrected at each sighting of a
// real file.
type inference struct {
	Evidence
	*belief
	t    *Timeline
	disk checkpoint.Disk
	now  time.Time

	committed map[string]checkpoint.Node  // at the current heads
	firsts    map[string]checkpoint.Entry // first backups that wait for their edit
	// known is when each path's content was last set or seen, and assumed when
	// a checkpoint last took it for unchanged without reading it.
	known, assumed map[string]time.Time
	// vague are the changes to trees and wildcards, which were not replayed.
	vague []vagueChange
	// linked are the paths that may be symlinks, for all that a backup shows.
	linked map[string]bool
}

type vagueChange struct {
	shell.Change
	at time.Time
}

// Infer makes the timeline of a real session.
func Infer(evidence Evidence) Timeline {
	t := Timeline{state: evidence.State, git: evidence.Git, backups: evidence.Backups, present: evidence.Present,
		sent: map[string]checkpoint.Disk{}, causes: map[string][]Cause{}, belief: newBelief(evidence)}
	n := inference{Evidence: evidence, belief: t.belief, t: &t, committed: map[string]checkpoint.Node{},
		known: map[string]time.Time{}, assumed: map[string]time.Time{}, linked: map[string]bool{}}
	checkpoints := map[string]checkpoint.Checkpoint{}
	for _, c := range evidence.State.Checkpoints() {
		checkpoints[c.Prompt()] = c
	}

	acts, heads, previous := evidence.Acts, evidence.Heads, map[string]string{}
	until := func(end time.Time, prompt int) {
		for {
			nextAct := len(acts) > 0 && (acts[0].Time.Before(end) || acts[0].By == User && acts[0].Prompt == prompt)
			switch {
			case len(heads) > 0 && heads[0].Since.Before(end) && (!nextAct || heads[0].Since.Before(acts[0].Time)):
				n.checkOut(heads[0])
				heads = heads[1:]
			case nextAct:
				n.act(acts[0])
				acts = acts[1:]
			default:
				return
			}
		}
	}
	for _, prompt := range evidence.State.Prompts() {
		until(prompt.Time, prompt.Number)
		if c, ok := checkpoints[prompt.ID]; ok {
			n.seeCheckpoint(prompt, c, previous, acts)
		}
		t.sent[prompt.ID] = n.disk
	}
	until(time.Unix(1<<40, 0), 0)
	n.seePresent()
	for _, causes := range t.causes {
		slices.SortStableFunc(causes, func(a, b Cause) int { return a.Time.Compare(b.Time) })
	}
	return t
}

func (n *inference) put(name string, node checkpoint.Node) {
	n.disk, _ = n.disk.Do(checkpoint.Put{Path: name, Node: node}, n.now) // it takes any clean path
}

// checkOut assumes that a file is as a new commit has it, until seen otherwise.
func (n *inference) checkOut(head Head) {
	for _, name := range slices.Sorted(maps.Keys(head.Files)) {
		node := head.Files[name]
		if n.committed[name] = node; !head.Since.IsZero() && !n.resolve(held(n.disk, name)).Holds(node) {
			if !n.unbound(held(n.disk, name)) { // it was not written and then committed, so git brought it
				n.t.causes[name] = append(n.t.causes[name], n.blame(head.Since.Add(-time.Second), head.Since.Add(time.Second), head.Since))
			}
			n.known[name] = head.Since
			n.bind(held(n.disk, name), node)
		}
		n.put(name, node)
	}
}

// seeCheckpoint takes in the backups of a prompt. previous has each path's
// backup at the checkpoint before, and acts are those still to come.
func (n *inference) seeCheckpoint(prompt checkpoint.Prompt, c checkpoint.Checkpoint, previous map[string]string, acts []Act) {
	n.now, n.firsts = prompt.Time, map[string]checkpoint.Entry{}
	for entry := range c.Entries() {
		last, tracked := previous[entry.Path]
		previous[entry.Path] = entry.Backup
		if tracked && last == entry.Backup && last != "" && n.assumed[entry.Path].After(n.known[entry.Path]) {
			n.assumed[entry.Path] = n.now // as for nearly all: nothing has happened to it since the last one
			continue
		}
		backup := n.State.Backup(entry.Backup)
		believed, _ := n.disk.Stat(entry.Path)
		switch reused := entry.Backup != "" && (last == entry.Backup || backup.ModTime.Before(prompt.Time.Add(-time.Second))); {
		case entry.Failed || entry.Backup != "" && backup.Kind != checkpoint.File:
		case entry.Version == 1 && !tracked && !reused:
			n.firsts[entry.Path] = entry
		case !reused:
			// The checkpoint is taken while the turn starts, so a quick command can beat it.
			raced := len(acts) > 0 && acts[0].Tool == "Bash" && acts[0].Prompt == prompt.Number && !backup.ModTime.Before(acts[0].Time)
			n.see(entry.Path, backup, entry.Backup, !raced)
		case believed.Node.Kind == checkpoint.File && !n.resolve(believed.Node).Holds(backup) && believed.Node.ModTime.Before(backup.ModTime):
			// An older file of the same size passed for unchanged.
		default:
			if !n.resolve(believed.Node).Holds(backup) {
				n.see(entry.Path, backup, entry.Backup, false)
			}
			n.assumed[believed.Real] = n.now
		}
	}
}

// see corrects the disk by what a path was found to lead to. backup names the
// copy that shows it, if there is one.
func (n *inference) see(name string, found checkpoint.Node, backup string, exact bool) {
	place, err := n.disk.Stat(name)
	if err != nil || place.Node.Kind == checkpoint.Folder {
		place = checkpoint.Place{Real: name}
	}
	if backup != "" {
		n.copies[found.Content.String()] = backup
	}
	if found.Kind == checkpoint.File {
		n.bind(place.Node, found)
	}
	if believed := n.resolve(place.Node); !believed.Holds(found) {
		n.surprise(place.Real, believed, found, n.since(place.Real, believed, found), time.Time{})
		// A backup reads through a link, so a new link looks like a removal or a copy.
		n.linked[name] = n.linked[name] || found.Kind == checkpoint.Absent || n.holds(found) || held(n.Present, name).Kind == checkpoint.Symlink
		found = checkpoint.Node{Kind: found.Kind, Content: found.Content, Mode: 0o644, ModTime: n.since(place.Real, believed, found)}
		n.put(place.Real, found)
	}
	n.known[place.Real] = n.now
	if today, _ := n.Present.Lstat(name); exact && place.Real == name && today.Real == name && !n.linked[name] {
		n.sightings[name] = append(n.sightings[name], sighting{at: n.now, node: found, asCommitted: n.committed[name].Holds(found) && n.inRepo(name)})
	}
}

// holds reports whether some file on the model disk has a node's content.
func (n *inference) holds(node checkpoint.Node) bool {
	for _, other := range n.disk.All() {
		if other.Content.Size() == node.Content.Size() && other.Holds(node) {
			return true
		}
	}
	return false
}

// since is the last time that a path is known to have held what was believed.
func (n *inference) since(name string, believed, found checkpoint.Node) time.Time {
	sameSize := found.Kind == checkpoint.File && believed.Content.Size() == found.Content.Size()
	if assumed := n.assumed[name]; assumed.After(n.known[name]) && !sameSize {
		return assumed
	}
	return n.known[name]
}

// surprise records a change that no act accounts for, at some time after from.
func (n *inference) surprise(name string, believed, found checkpoint.Node, from, at time.Time) {
	for _, v := range slices.Backward(n.vague) {
		if !at.IsZero() || v.at.Before(from) {
			break
		} else if v.Covers(name) && (v.Kind != shell.Touch || believed.Kind == checkpoint.Absent) {
			at = v.at
		}
	}
	n.surprises[name] = append(n.surprises[name], surprise{was: believed, is: found, from: from, to: n.now, at: at})
	n.t.causes[name] = append(n.t.causes[name], n.blame(from, n.now, at))
}

// blame finds the likeliest cause of a change in a span of time, or if at is not
// zero, at that time.
func (n *inference) blame(from, to, at time.Time) Cause {
	const clockLag = 5 * time.Millisecond // of file times behind the transcript's
	if !at.IsZero() {
		from, to = at, at.Add(clockLag)
	}
	first, _ := slices.BinarySearchFunc(n.suspects, to, func(a Act, t time.Time) int { return a.Time.Compare(t) })
	if first > 0 && n.suspects[first-1].End.After(from) {
		cause := n.suspects[first-1].Cause
		cause.Guessed = true
		return cause
	}
	cause := Cause{By: Outside, Time: cmp.Or(at, to), Guessed: at.IsZero()}
	if earliest, latest := n.turnAt(from), n.turnAt(to.Add(-time.Nanosecond)); earliest == latest || !at.IsZero() {
		cause.Prompt = earliest
	}
	return cause
}

// seePresent compares the end of the replay with the real disk.
func (n *inference) seePresent() {
	n.now = n.State.Now()
	paths, origins := slices.Clone(n.Paths), map[string][]string{}
	for name, node := range n.disk.All() {
		if paths = append(paths, name); node.Kind == checkpoint.File {
			origins[n.resolve(node).Content.String()] = append(origins[n.resolve(node).Content.String()], name)
		}
	}
	slices.Sort(paths)
	n.t.paths = slices.DeleteFunc(slices.Compact(paths), func(name string) bool { return !n.sees(name) })
	for _, name := range n.t.paths {
		found, believed := held(n.Present, name), held(n.disk, name)
		if found.Kind == checkpoint.File && !found.ModTime.After(believed.ModTime) {
			n.bind(believed, found)
		}
		believed = n.resolve(believed)
		switch from, at := n.since(name, believed, found), found.ModTime; {
		case believed.Holds(found) || believed.Kind == checkpoint.Symlink && found.Kind == checkpoint.Symlink && !n.known[name].IsZero():
			n.bindLink(believed, found)
		case found.Kind == checkpoint.File && !found.Content.Known() && at.Before(n.prompts[0].Time):
			n.surprise(name, believed, found, from, at)
		case found.Kind == checkpoint.Absent || at.Before(from) || n.movedIn(name, found, origins[found.Content.String()]):
			// A file that is moved keeps its date, which then says nothing of the move.
			n.surprise(name, believed, found, latest(from, at), time.Time{})
		default:
			n.surprise(name, believed, found, from, at)
		}
		n.sightings[name] = append(n.sightings[name], sighting{at: n.now, node: found})
	}
}

// sees reports whether Present speaks for a path. The replay also makes up
// paths that were never looked for, such as the folders above the project.
func (n *inference) sees(name string) bool {
	if n.looked == nil {
		n.looked = map[string]bool{}
		for _, path := range n.Paths {
			n.looked[path] = true
		}
	}
	return n.looked[name] || strings.HasPrefix(name, n.Folder+"/") && held(n.disk, name).Kind != checkpoint.Absent
}

// movedIn reports whether a file seems to have come from another path, date and all.
func (n *inference) movedIn(name string, found checkpoint.Node, origins []string) bool {
	return found.Kind == checkpoint.File && found.Content.Size() > 0 && slices.ContainsFunc(origins, func(origin string) bool {
		there := held(n.Present, origin)
		return origin != name && (!there.Holds(found) || there.ModTime.Equal(found.ModTime))
	})
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
