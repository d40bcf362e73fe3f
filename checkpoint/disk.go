package checkpoint

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"strings"

	"github.com/prewind/prewind/internal/frozen"
)

// Disk is an immutable file system. The zero value has only the root folder.
type Disk struct {
	nodes  frozen.Map[string, *Node] // by real path
	shared frozen.Map[uint64, *Node] // by inode: the truth about each hard-linked file
	// partial is set if it was read from a real one. assumed are then the unknown paths that steps have needed.
	partial bool
	assumed []string
}

// Place is where a path leads.
type Place struct {
	// Real is the path with its symlinks resolved. Parts that do not exist
	// stay as they were written.
	Real string
	// Node is what is there, which may be absent.
	Node Node
	// Dangling is set when the way leads through a symlink to nothing.
	Dangling bool
	// Unknown is set if the path of a loaded session was never looked at. Node is then absent, and means nothing.
	Unknown bool
}

// maxSymlinks is how many links Linux follows in one lookup.
const maxSymlinks = 40

var (
	errNotFolder = errors.New("not a folder")
	errIsFolder  = errors.New("is a folder")
	errLoop      = errors.New("too many levels of symbolic links")
	errPath      = errors.New("not a clean, absolute path")

	root = Node{Kind: Folder, Mode: 0o755}
)

// Stat looks a path up, following every symlink. A missing file is no error; a
// file where a folder should be, a closed folder and a loop of links are.
func (d Disk) Stat(name string) (Place, error) { return d.find(name, true) }

// Lstat is like Stat, but stops at a symlink that is the path's last part.
func (d Disk) Lstat(name string) (Place, error) { return d.find(name, false) }

func (d Disk) find(name string, follow bool) (Place, error) {
	place, err := walk(d.at, name, follow)
	place.Unknown = err == nil && place.Node.Kind == Absent && d.unknownFrom(place.Real) != ""
	return place, err
}

// Under ranges over every node inside a real folder, parents first.
func (d Disk) Under(folder string) iter.Seq2[string, Node] {
	return d.under(strings.TrimSuffix(folder, "/"))
}

func walk(at func(real string) Node, name string, follow bool) (Place, error) {
	fail := func(err error) (Place, error) { return Place{}, &fs.PathError{Op: "look up", Path: name, Err: err} }
	if !path.IsAbs(name) || path.Clean(name) != name {
		return fail(errPath)
	}
	here, node := "", root
	rest, written := name[1:], len(name) // the last `written` bytes of rest come from name, not from a link
	for links := 0; rest != ""; {
		switch {
		case node.Kind != Folder:
			return fail(errNotFolder)
		case !node.can(CanSearch):
			return fail(fs.ErrPermission)
		}
		fromLink := len(rest) > written
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		written = min(written, len(rest))
		switch part {
		case "", ".":
			continue
		case "..":
			if here, node = here[:max(strings.LastIndexByte(here, '/'), 0)], root; here != "" {
				node = at(here)
			}
			continue
		}
		next := at(here + "/" + part)
		switch {
		case next.Kind == Absent:
			return Place{Real: path.Join("/", here, part, rest), Dangling: fromLink}, nil
		case next.Kind != Symlink || rest == "" && !follow:
			here, node = here+"/"+part, next
			continue
		}
		if links++; links > maxSymlinks {
			return fail(errLoop)
		}
		if path.IsAbs(next.Target) {
			here, node = "", root
		}
		rest = strings.TrimSuffix(next.Target+"/"+rest, "/")
	}
	if here == "" {
		here = "/"
	}
	return Place{Real: here, Node: node}, nil
}

func (d Disk) at(real string) Node {
	if real == "/" {
		return root
	}
	node, ok := d.nodes.Get(real)
	if !ok {
		return Node{}
	}
	return d.current(node)
}

func (d Disk) current(node *Node) Node {
	if node.Inode != 0 {
		node, _ = d.shared.Get(node.Inode)
	}
	return *node
}

func (d Disk) under(folder string) iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		prefix := folder + "/"
		for real, node := range d.nodes.From(prefix) {
			if !strings.HasPrefix(real, prefix) || node.Kind != Absent && !yield(real, d.current(node)) {
				return
			}
		}
	}
}

// set changes the node at a real path in place, and so under all of its names.
func (d Disk) set(real string, node Node) Disk {
	if d.nodes = d.nodes.With(real, &node); node.Inode != 0 {
		d.shared = d.shared.With(node.Inode, &node)
	}
	return d
}

// unlink removes one name, and all that is under it.
func (d Disk) unlink(real string) Disk {
	for child := range d.under(real) {
		d = d.unlink(child)
	}
	if node := d.at(real); node.Inode != 0 {
		node.Links--
		d.shared = d.shared.With(node.Inode, &node)
	}
	return d.without(real)
}
