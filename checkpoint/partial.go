package checkpoint

import (
	"fmt"
	"path"
	"slices"

	"github.com/prewind/prewind/internal/frozen"
)

// A disk that was read from a real one has only some paths. In its folders, a name
// that was not looked at is unknown, and one that was found missing has an absent node.

// ReadDisk copies from a real file system the part that looking up these paths
// depends on. lstat is asked once about each real path. All else is unknown.
func (internals) ReadDisk(lstat func(real string) Node, names []string) Disk {
	nodes, shared := map[string]*Node{}, map[uint64]*Node{}
	at := func(real string) Node {
		if node, ok := nodes[real]; ok {
			return *node
		}
		node := lstat(real)
		node.partial = node.Kind == Folder
		nodes[real] = &node
		if node.Links > 1 {
			shared[node.Inode] = &node
		}
		return node
	}
	for _, name := range names {
		_, _ = walk(at, name, true) // the same error is met again on the copy
	}
	return Disk{nodes: frozen.Of(nodes), shared: frozen.Of(shared), partial: true}
}

// unknownFrom is the first part of a real path that was never looked at, or empty if all is known.
func (d Disk) unknownFrom(real string) string {
	if !d.partial || real == "/" || d.nodes.Has(real) {
		return ""
	}
	folder := path.Dir(real)
	if folder == "/" || d.at(folder).partial && d.at(folder).Kind == Folder {
		return real
	}
	return d.unknownFrom(folder)
}

// assume gives an unknown path something to hold, since a step needs it. The guess is
// a file, which a restore would write back: taking it for absent would predict its deletion.
func (d Disk) assume(name string, kind Kind) Disk {
	for folder := path.Dir(name); d.partial && len(folder) > 1; folder = path.Dir(folder) {
		if node := d.at(folder); node.Kind == File && node.partial { // that guess was wrong
			d = d.set(folder, Node{Kind: Folder, Mode: 0o755, partial: true})
		}
	}
	place, _ := d.Stat(name) // the step meets the same error
	if !place.Unknown {
		return d
	}
	d.assumed = append(slices.Clip(d.assumed), name)
	if kind == Folder {
		return d.assumeFolders(place.Real)
	}
	return d.assumeFolders(path.Dir(place.Real)).set(place.Real, Node{Kind: File, Content: unseen(place.Real), Mode: 0o644, partial: true})
}

func (d Disk) assumeFolders(real string) Disk {
	for ; d.at(real).Kind == Absent; real = path.Dir(real) {
		d = d.set(real, Node{Kind: Folder, Mode: 0o755, partial: true})
	}
	return d
}

// assumeFor makes known every path that an operation names.
func (d Disk) assumeFor(op Op) Disk {
	switch op := op.(type) {
	case Write:
		return d.assume(op.Path, File)
	case Remove:
		return d.assume(op.Path, File)
	case Chmod:
		return d.assume(op.Path, File)
	case Touch:
		return d.assume(op.Path, File)
	case Mkdir:
		return d.assume(op.Path, Folder)
	case Move:
		return d.assume(op.From, File).assume(path.Dir(op.To), Folder)
	case Copy:
		return d.assume(op.From, File).assume(op.To, File)
	case Link:
		target := op.Target
		if op.Symbolic && !path.IsAbs(target) {
			target = path.Join(path.Dir(op.Path), target)
		}
		return d.assume(path.Dir(op.Path), Folder).assume(target, File)
	}
	return d
}

// without takes a name out of its folder, and keeps the knowledge that it is gone.
func (d Disk) without(real string) Disk {
	d.nodes = d.nodes.Without(real)
	if d.unknownFrom(real) == real {
		d.nodes = d.nodes.With(real, &Node{})
	}
	return d
}

// Doubts are the reasons, as sentences, to distrust answers about a loaded session.
func (s State) Doubts() []string {
	doubts := slices.Clone(s.doubts)
	for _, name := range s.disk.assumed {
		doubts = append(doubts, fmt.Sprintf("%s was not loaded, so what it held is not known. It is taken to have existed, and to be no link.", name))
	}
	if slices.ContainsFunc(s.process.checkpoints, func(c Checkpoint) bool { return c.unloaded }) {
		doubts = append(doubts, "Some of the oldest checkpoints were not loaded, so what a restore does at those is unknown.")
	}
	return doubts
}
