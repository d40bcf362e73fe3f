package replay

import (
	"path"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shell"
)

// transferAll replays a copy, a move or a link.
func (r *replay) transferAll(c *command, change *shell.Change) {
	destination, exact := change.Path.Literal()
	_, named := change.From.Literal()
	if !exact {
		r.mayReach(c, change.Path, nil)
		if change.Kind == shell.Move {
			r.mayReach(c, change.From, nil)
		}
		return
	}
	first := len(r.transfers)
	for _, from := range r.sources(change) {
		to := r.resolve(destination, change.Kind == shell.Copy)
		if folder := r.resolve(destination, true); change.Into && r.wasFolder(folder, from) {
			to = path.Join(folder, path.Base(from))
		}
		switch {
		case change.Kind == shell.Symlink:
			r.symlink(c, change, to, change.Target)
		case from == to:
		case r.target(from) != "" && change.Kind == shell.Move:
			r.symlink(c, change, to, r.target(from))
			r.moveAway(c, change, from)
		case r.isFolder(from) || change.Tree && r.isFolder(to) && !r.isFile(from) && !r.heardOf(from):
			r.transferFolder(c, change, from, to)
		case named:
			r.transferFile(c, change, from, to, byName)
		default:
			r.transferFile(c, change, from, to, byPattern)
		}
		if named && change.Tree && change.Kind != shell.Move && r.isFolder(to) {
			r.mayReach(c, shell.Exactly(to), r.transfers[first:])
		}
	}
	if named {
		return
	}
	reached := shell.Exactly(r.resolve(destination, true))
	if change.Into && r.isFolder(r.resolve(destination, true)) {
		reached = reached.Join(shell.Pattern(path.Base(string(change.From))))
	}
	r.mayReach(c, reached, r.transfers[first:])
}

// mayReach notes that a command may have changed anything at or under some paths, besides the
// destinations of its known transfers. A pattern or a folder may have had files that nothing else speaks of.
func (r *replay) mayReach(c *command, paths shell.Pattern, transfers [][2]string) {
	r.order++
	s := sweep{command: c, order: r.order, except: map[string]bool{}}
	s.change = &shell.Change{Kind: shell.Write, Path: paths, Tree: true, Guess: true}
	for _, pair := range transfers {
		s.except[pair[1]] = true
	}
	r.sweeps[paths.Root()] = append(r.sweeps[paths.Root()], s)
}

// heardOf reports whether any evidence, from any time, has a file at a path.
func (r *replay) heardOf(name string) bool {
	_, found := slices.BinarySearch(r.known, name)
	return found
}

// isFile reports whether a path has been a file by the time that the replay has reached.
func (r *replay) isFile(name string) bool {
	return len(r.events[name]) > 0 || r.committedAt(name).HasContent()
}

// wasFolder reports whether a destination was a folder already, and did not become one by the transfer.
func (r *replay) wasFolder(destination, from string) bool {
	if r.gone[destination] {
		return false
	}
	if r.made[destination] || !r.isFolder(from) && (r.isFile(from) || r.heardOf(from)) {
		return r.isFolder(destination)
	}
	inside := r.inside(destination)
	return slices.ContainsFunc(inside, func(name string) bool {
		return name != destination && (r.isFile(name) || pathname.Within(path.Join(destination, path.Base(from)), name))
	})
}

// sources are the files and folders that a transfer may have taken.
func (r *replay) sources(change *shell.Change) (names []string) {
	if name, exact := change.From.Literal(); exact {
		return []string{r.resolve(name, change.Kind == shell.Copy)}
	}
	for _, name := range r.inside(r.locate(change.From.Root())) {
		for len(name) > 1 && !change.From.Covers(name, false) {
			name = path.Dir(name)
		}
		if len(name) > 1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// transferFolder takes what was in the source, and what turns up at the destination.
func (r *replay) transferFolder(c *command, change *shell.Change, from, to string) {
	if !change.Tree {
		return
	}
	var rests []string
	_, named := change.From.Literal()
	taken := byPattern
	if named {
		taken = byFolder
	}
	for _, name := range r.inside(from) {
		rests = append(rests, name[len(from):])
	}
	for _, name := range r.inside(to) {
		if change.Kind == shell.Move {
			rests = append(rests, name[len(to):])
		}
	}
	slices.Sort(rests)
	for _, rest := range slices.Compact(rests) {
		if rest != "" {
			r.transferFile(c, change, from+rest, to+rest, taken)
		}
	}
	r.made[to], r.gone[to] = true, false
	r.gone[from] = change.Kind == shell.Move && !c.Failed
}

// selection is how a command picks a file.
type selection uint8

const (
	byName    selection = iota // so it was there, if the command succeeded
	byFolder                   // it names a folder that the file may have been in
	byPattern                  // which matches the file or its folder, if that was there
)

// transferFile adds one file's transfer.
func (r *replay) transferFile(c *command, change *shell.Change, from, to string, taken selection) {
	one, named := c.stepOf(change), taken == byName
	if change.Kind == shell.HardLink {
		one.sure = c.succeeded()
	}
	if one.sure && named {
		r.addClue(from, clue{kind: existsClue})
	}
	// What was not in a folder does not arrive, which the transfer shows by itself.
	one.kind, one.transfer = transferStep, &transfer{sure: one.sure && (named || taken == byFolder && change.Kind == shell.Move)}
	one.makes, one.inPlace = named, change.Kind == shell.Copy
	r.addClue(from, clue{kind: takenClue, transfer: one.transfer})
	r.transfers = append(r.transfers, [2]string{from, to})
	twins := r.twins[from]
	r.put(to, one)
	switch {
	case change.Kind == shell.HardLink:
		r.link(to, from)
	case change.Kind == shell.Move && len(twins) > 0 && twins[0] != to:
		r.link(to, twins[0])
	}
	if change.Kind == shell.Move {
		r.moveAway(c, change, from)
	}
}

func (r *replay) moveAway(c *command, change *shell.Change, name string) {
	one := c.stepOf(change)
	one.kind, one.moved = setStep, true
	r.put(name, one)
}

func (r *replay) symlink(c *command, change *shell.Change, name, target string) {
	one := c.stepOf(change)
	one.makes, one.linked = true, true
	// The target's own spelling is known only from the disk, since `ln -r` works one out.
	leadsTo := func(target string) string { return pathname.From(path.Dir(name), target) }
	if now := r.stat(name); target != "" && now.Kind == checkpoint.Symlink && leadsTo(now.Target) == leadsTo(target) {
		target = now.Target
	}
	if target != "" {
		one.kind, one.file = setStep, history.File{Kind: checkpoint.Symlink, Content: history.Bytes([]byte(target))}
		one.sure = one.sure && !path.IsAbs(target)
	}
	r.put(name, one)
	if !c.Failed {
		r.targets[name] = target
	}
}
