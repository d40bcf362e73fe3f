package coverage

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/shell"
)

// effects analyses a shell act. PowerShell is opaque.
func (e Evidence) effects(act Act) shell.Effects {
	if act.Tool != "Bash" {
		return shell.Effects{Opaque: []string{act.Tool}}
	}
	return shell.Analyze(act.Command, shell.Setting{Folder: act.Folder, Home: e.Home, Top: func(folder string) string {
		top := ""
		for _, repo := range e.Repos {
			if len(repo) > len(top) && (folder == repo || strings.HasPrefix(folder, repo+"/")) {
				top = repo
			}
		}
		if top == "" {
			return folder
		}
		return top
	}})
}

// Named lists the paths that the acts name one by one, which belong among Paths.
// Those of the second list may be folders that something was moved or copied to.
func (e Evidence) Named() (paths, destinations []string) {
	for _, act := range e.Acts {
		if paths = append(paths, act.Changed...); act.Path != "" {
			paths = append(paths, act.Path)
			continue
		}
		for _, change := range e.effects(act).Changes {
			to, exact := change.Path.Literal()
			if !exact || change.Stray || change.Kind >= shell.Preserve {
				continue
			}
			paths = append(paths, to)
			if from, exact := change.From.Literal(); exact && from != "" {
				paths, destinations = append(paths, from, path.Join(to, path.Base(from))), append(destinations, to)
			}
		}
	}
	return paths, destinations
}

func (n *inference) act(act Act) {
	n.now = act.Time
	if act.Path != "" {
		n.edit(act)
		return
	}
	for _, name := range act.Changed {
		if slices.Contains(act.Added, name) {
			n.see(name, checkpoint.Node{}, "", true)
		} else {
			n.seeText(name, act.Before[name])
		}
	}
	effects, before := n.effects(act), n.disk
	for _, text := range effects.External {
		n.t.notes = append(n.t.notes, Note{act.Cause, text + ", which no restore of files undoes"})
	}
	if len(effects.Opaque) > 0 {
		n.t.notes, n.opaque = append(n.t.notes, Note{Cause: act.Cause}), append(n.opaque, act.Time)
	}
	if !effects.ReadOnly() {
		n.suspects = append(n.suspects, act)
	}
	for _, change := range effects.Changes {
		if !change.Stray && (!change.Guess || change.From == "") {
			n.change(act, change, effects.Strict && !act.Failed && !change.Maybe)
		}
	}
	for _, name := range act.Changed {
		if held(before, name).Holds(held(n.disk, name)) {
			n.do(act, checkpoint.Write{Path: name, Content: n.symbol()}, name)
		}
	}
}

func (n *inference) edit(act Act) {
	first, isFirst := n.firsts[act.Path]
	delete(n.firsts, act.Path)
	if !act.Failed {
		defer delete(n.linked, act.Path) // the tools refuse a symlink
	}
	switch {
	case isFirst:
		n.see(act.Path, n.State.Backup(first.Backup), first.Backup, true)
	case act.Failed:
	case act.Created:
		n.see(act.Path, checkpoint.Node{}, "", true)
	default:
		n.seeText(act.Path, act.Before[act.Path])
	}
	if act.Failed {
		return
	}
	if !act.After.Known() {
		act.After = n.symbol()
	}
	// The tools refuse a symlink, and replace a file instead of writing into it.
	own, err := n.disk.Lstat(act.Path)
	if err != nil {
		own.Real = act.Path
	}
	n.do(act, checkpoint.Put{Path: own.Real, Node: checkpoint.Node{Kind: checkpoint.File, Content: act.After, Mode: 0o644, ModTime: act.End}}, own.Real)
	n.sightings[own.Real] = append(n.sightings[own.Real], sighting{at: act.Time, node: held(n.disk, own.Real)})
}

// seeText takes in that a file held one of some contents, if there are any.
func (n *inference) seeText(name string, variants []checkpoint.Content) {
	if len(variants) == 0 {
		n.seeSomething(name)
		return
	}
	believed, _ := n.disk.Stat(name)
	content := variants[max(slices.IndexFunc(variants, n.resolve(believed.Node).Content.Equal), 0)]
	n.quoted[content.String()] = true
	n.see(name, checkpoint.Node{Kind: checkpoint.File, Content: content}, "", true)
}

// seeSomething takes in that a file exists, whatever it holds.
func (n *inference) seeSomething(name string) {
	if place, _ := n.disk.Stat(name); place.Node.Kind == checkpoint.Absent {
		n.see(name, checkpoint.Node{Kind: checkpoint.File, Content: n.symbol()}, "", false)
	}
}

// do tries an operation, and credits the act with what it changes at and under
// some paths. One that fails on the model disk is taken to have failed for real.
func (n *inference) do(act Act, op checkpoint.Op, names ...string) {
	before := n.disk
	n.disk, _ = n.disk.Do(op, act.End)
	for _, name := range names {
		for _, disk := range []checkpoint.Disk{before, n.disk} {
			own, _ := disk.Lstat(name)
			led, _ := disk.Stat(name)
			reals := []string{own.Real, led.Real}
			if own.Node.Kind == checkpoint.Folder {
				for real := range disk.Under(own.Real) {
					reals = append(reals, real)
				}
			}
			for _, real := range reals {
				causes := n.t.causes[real]
				if real != "" && !held(before, real).Holds(held(n.disk, real)) && (len(causes) == 0 || causes[len(causes)-1] != act.Cause) {
					n.t.causes[real], n.known[real] = append(causes, act.Cause), act.Time
				}
			}
		}
	}
}

// matches lists the paths on the model disk that a pattern names. With files,
// it is the files in and under those.
func (n *inference) matches(pattern shell.Pattern, files bool) (names []string) {
	name, exact := pattern.Literal()
	if place, _ := n.disk.Stat(name); exact && (!files || place.Node.Kind != checkpoint.Folder) {
		return []string{name}
	}
	for real, node := range n.disk.Under(pattern.Root()) {
		if pattern.Covers(real, files) && (!files || node.Kind != checkpoint.Folder) {
			names = append(names, real)
		}
	}
	return names
}

// change replays one change of a command. proven is set if it surely happened.
func (n *inference) change(act Act, c shell.Change, proven bool) {
	_, exact := c.Path.Literal()
	switch {
	case c.Kind >= shell.Chmod:
	case c.Kind == shell.Replace && c.Files == shell.Tracked:
		n.revert(act, c)
	case c.From != "":
		n.transfer(act, c, proven)
	case c.Kind == shell.Remove:
		n.remove(act, c, proven)
	case !exact || c.Tree:
		// Which of the files it changed shows only in what becomes of them.
		if !c.Careful {
			n.vague = append(n.vague, vagueChange{c, act.Time})
		}
	default:
		name := c.Path.Root()
		place, _ := n.disk.Stat(name)
		if place.Node.Kind == checkpoint.Absent && n.existedAt(name, act.Time, c.Kind == shell.Edit && proven) {
			n.seeSomething(name)
			place, _ = n.disk.Stat(name)
		}
		folder, _ := n.disk.Stat(path.Dir(name))
		switch there := held(n.Present, name).Kind != checkpoint.Absent; {
		case place.Node.Kind == checkpoint.Absent && (c.Kind == shell.Edit || !there && (c.Kind == shell.Touch || folder.Node.Kind == checkpoint.Absent && !proven)):
		case c.Kind == shell.Touch:
			n.do(act, checkpoint.Touch{Path: name}, name)
		default:
			n.do(act, checkpoint.Write{Path: name, Content: n.symbol()}, name)
		}
	}
}

// existedAt reports whether there is proof that a file which the replay has not
// met was there all the same.
func (n *inference) existedAt(name string, at time.Time, proven bool) bool {
	born, ok := n.Born[name]
	return proven || ok && born.Before(at.Add(-5*time.Millisecond)) && n.known[name].IsZero()
}

func (n *inference) remove(act Act, c shell.Change, proven bool) {
	name, exact := c.Path.Literal()
	if place, _ := n.disk.Lstat(name); exact && c.Files == 0 && place.Node.Kind == checkpoint.Absent && proven {
		n.seeSomething(name)
	} else if !c.Careful && c.Files != shell.Tracked && (!exact || place.Node.Kind != checkpoint.File && (c.Tree || n.known[name].IsZero())) {
		n.t.notes = append(n.t.notes, Note{act.Cause, "it also removed any files at " + strings.TrimPrefix(name, n.Folder+"/") + " that git did not track, of which there is no record"})
	}
	for _, name := range n.matches(c.Path, c.Files != 0 || !exact && !c.Tree) {
		tracked := n.committed[name].Kind != checkpoint.Absent
		// A removal that is one of several, or by a wildcard, may have spared this file.
		spared := (!exact || c.Files != 0) && n.resolve(held(n.disk, name)).Holds(held(n.Present, name)) && held(n.Present, name).Kind != checkpoint.Absent
		place, _ := n.disk.Lstat(name)
		if !spared && (c.Files == 0 || tracked == (c.Files&shell.Tracked != 0)) && (c.Tree || place.Node.Kind != checkpoint.Folder) {
			n.do(act, checkpoint.Remove{Path: name}, name)
		}
	}
}

// revert is git putting tracked files back as they were committed.
func (n *inference) revert(act Act, c shell.Change) {
	for _, name := range n.Paths {
		version, present := n.committed[name], held(n.Present, name)
		if version.Kind == checkpoint.Absent || !c.Path.Covers(name, true) {
			continue
		}
		// Git rewrites only the files that differ, so this one did.
		if rewritten := present.ModTime.After(act.Time.Add(-5*time.Millisecond)) && !present.ModTime.After(act.End); rewritten && held(n.disk, name).Holds(version) {
			n.see(name, checkpoint.Node{Kind: checkpoint.File, Content: n.symbol()}, "", false)
		}
		if version.ModTime = act.End; !held(n.disk, name).Holds(version) {
			n.do(act, checkpoint.Put{Path: name, Node: version}, name)
		}
	}
}

func (n *inference) transfer(act Act, c shell.Change, proven bool) {
	destination, exact := c.Path.Literal()
	if !exact {
		return
	}
	for _, from := range n.matches(c.From, false) {
		to := destination
		if place, _ := n.disk.Stat(to); c.Into && place.Node.Kind == checkpoint.Folder || c.Into && n.isFolderNow(to) && !n.isFolder(from) {
			to = path.Join(to, path.Base(from))
		}
		if place, _ := n.disk.Stat(to); place.Node.Kind == checkpoint.Absent && c.Kind == shell.Copy && n.existedAt(to, act.Time, false) {
			n.seeSomething(to)
		}
		if source, _ := n.disk.Lstat(from); source.Node.Kind == checkpoint.Absent && c.Kind != shell.Symlink && proven {
			if n.isFolderNow(to) {
				n.adopt(from, to)
			} else {
				n.seeSomething(from)
			}
		}
		if folder, _ := n.disk.Stat(path.Dir(to)); folder.Node.Kind == checkpoint.Absent && !proven && !n.isFolderNow(path.Dir(to)) {
			continue
		}
		switch {
		case c.Kind == shell.Move:
			n.do(act, checkpoint.Move{From: from, To: to}, from, to)
		case c.Kind == shell.HardLink:
			n.do(act, checkpoint.Link{Target: from, Path: to}, to)
		case c.Kind == shell.Symlink && c.Target != "":
			n.do(act, checkpoint.Link{Target: c.Target, Path: to, Symbolic: true}, to)
		case c.Kind == shell.Copy && n.isFolder(from):
			for _, file := range n.matches(shell.Exactly(from), c.Tree) {
				n.do(act, checkpoint.Copy{From: file, To: to + file[len(from):]}, to+file[len(from):])
			}
		case c.Kind == shell.Copy:
			n.do(act, checkpoint.Copy{From: from, To: to}, to)
		}
	}
}

// adopt takes it that a folder which the replay never met held what is now
// where it went.
func (n *inference) adopt(from, to string) {
	for name, node := range n.Present.Under(to) {
		if node.Kind == checkpoint.File && node.ModTime.Before(n.now) {
			n.see(from+name[len(to):], node, "", false)
		}
	}
}

func (n *inference) isFolder(name string) bool {
	place, _ := n.disk.Stat(name)
	return place.Node.Kind == checkpoint.Folder
}

func (n *inference) isFolderNow(name string) bool {
	place, _ := n.Present.Lstat(name)
	return place.Node.Kind == checkpoint.Folder
}
