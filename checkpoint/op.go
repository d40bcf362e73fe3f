package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"
)

// Op is one change to the disk. Each behaves like the shell command it is named
// after, and fails where that would. Those that create a path make its missing
// folders first.
type Op interface {
	apply(d Disk, now time.Time) (Disk, error)
}

type (
	// Write is a `>` redirection: it writes through links, into the existing
	// file. A Mode other than zero is set too.
	Write struct {
		Path    string      `json:"path"`
		Content Content     `json:"content"`
		Mode    fs.FileMode `json:"mode,omitzero"`
	}
	// Remove is `rm -rf` on a path that exists.
	Remove struct {
		Path string `json:"path"`
	}
	// Move is `mv -T`. It keeps the modification time.
	Move struct {
		From string `json:"from"`
		To   string `json:"to"`
	}
	// Copy is `cp -T`, or with Preserve `cp -Tp`.
	Copy struct {
		From     string `json:"from"`
		To       string `json:"to"`
		Preserve bool   `json:"preserve,omitzero"`
	}
	// Link is `ln -fT`, or with Symbolic `ln -sfT`, whose Target is taken as
	// written.
	Link struct {
		Target   string `json:"target,omitzero"`
		Path     string `json:"path"`
		Symbolic bool   `json:"symbolic,omitzero"`
	}
	// Chmod is `chmod`.
	Chmod struct {
		Path string      `json:"path"`
		Mode fs.FileMode `json:"mode,omitzero"`
	}
	// Touch is `touch`.
	Touch struct {
		Path string `json:"path"`
	}
	// Mkdir is `mkdir -p`.
	Mkdir struct {
		Path string `json:"path"`
	}
	// Put records an observation: whatever happened, this real path now holds
	// this node. It ignores permissions.
	Put struct {
		Path string `json:"path"`
		Node Node   `json:"node,omitzero"`
	}
)

// do returns the disk after an operation at the given time.
func (d Disk) do(op Op, now time.Time) (Disk, error) {
	if op == nil {
		return d, errors.New("no operation")
	}
	next, err := op.apply(d.assumeFor(op), now)
	if err != nil {
		return d, err
	}
	return next, nil
}

var errSameFile = errors.New("source and destination are the same file")

func refuse(name string, cause error) (Disk, error) {
	return Disk{}, fmt.Errorf("%s: %w", name, cause)
}

// existing is a lookup for which a missing path is an error.
func existing(lookup func(string) (Place, error), name string) (Place, error) {
	place, err := lookup(name)
	if err == nil && place.Node.Kind == Absent {
		err = fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	}
	return place, err
}

// replace gives a real path a new node, as renaming a temporary file would.
func (d Disk) replace(real string, node Node) (Disk, error) {
	folder := d.at(path.Dir(real))
	switch {
	case folder.Kind != Folder:
		return refuse(real, fs.ErrNotExist)
	case !folder.can(CanWrite | CanSearch):
		return refuse(real, fs.ErrPermission)
	case d.at(real).Kind == Folder:
		return refuse(real, errIsFolder)
	}
	return d.unlink(real).set(real, node), nil
}

// prepare makes a path's folders, and looks the path up.
func (d Disk) prepare(name string, follow bool, now time.Time) (Disk, Place, error) {
	d, err := Mkdir{path.Dir(name)}.apply(d, now)
	if err != nil {
		return d, Place{}, err
	}
	place, err := walk(d.at, name, follow)
	return d, place, err
}

func (op Mkdir) apply(d Disk, now time.Time) (Disk, error) {
	place, err := d.Stat(op.Path)
	switch {
	case err != nil || place.Node.Kind == Folder:
		return d, err
	case place.Node.Kind != Absent || place.Dangling:
		return refuse(op.Path, errNotFolder)
	}
	if d, err = (Mkdir{path.Dir(place.Real)}).apply(d, now); err != nil {
		return d, err
	}
	return d.replace(place.Real, Node{Kind: Folder, Mode: 0o755, ModTime: now})
}

func (op Write) apply(d Disk, now time.Time) (Disk, error) {
	d, place, err := d.prepare(op.Path, true, now)
	if err != nil {
		return d, err
	}
	node, created := place.Node, place.Node.Kind == Absent
	switch {
	case created:
		node = Node{Kind: File, Mode: 0o644}
	case node.Kind != File:
		return refuse(op.Path, errIsFolder)
	case !node.can(CanWrite):
		return refuse(op.Path, fs.ErrPermission)
	}
	if node.Content, node.ModTime = op.Content, now; op.Mode != 0 {
		node.Mode = op.Mode
	}
	if created {
		return d.replace(place.Real, node)
	}
	return d.set(place.Real, node), nil
}

func (op Remove) apply(d Disk, _ time.Time) (Disk, error) {
	place, err := existing(d.Lstat, op.Path)
	if err != nil {
		return d, err
	}
	removable := func(real string) bool { return d.at(path.Dir(real)).can(CanWrite | CanSearch) }
	if place.Real == "/" || !removable(place.Real) {
		return refuse(op.Path, fs.ErrPermission)
	}
	for child := range d.under(place.Real) {
		if !removable(child) {
			return refuse(child, fs.ErrPermission)
		}
	}
	return d.unlink(place.Real), nil
}

func sameFile(a, b Place) bool {
	return a.Real == b.Real || a.Node.Inode != 0 && a.Node.Inode == b.Node.Inode
}

func (op Move) apply(d Disk, now time.Time) (Disk, error) {
	from, err := existing(d.Lstat, op.From)
	if err != nil {
		return d, err
	}
	d, to, err := d.prepare(op.To, false, now)
	if err != nil {
		return d, err
	}
	through, _ := d.Stat(op.From) // a link that leads nowhere can still be moved
	switch {
	case sameFile(from, to) || sameFile(through, to) && to.Node.Kind != Absent:
		return refuse(op.To, errSameFile)
	case from.Node.Kind == Folder && (to.Node.Kind != Absent || strings.HasPrefix(to.Real, from.Real+"/")):
		return refuse(op.To, fs.ErrExist)
	case !d.at(path.Dir(from.Real)).can(CanWrite) || from.Node.Kind == Folder && !from.Node.can(CanWrite):
		return refuse(op.From, fs.ErrPermission)
	}
	if d, err = d.replace(to.Real, from.Node); err != nil {
		return d, err
	}
	for child, node := range d.under(from.Real) {
		d.nodes = d.nodes.Without(child).With(to.Real+child[len(from.Real):], &node)
	}
	return d.without(from.Real), nil
}

func (op Copy) apply(d Disk, now time.Time) (Disk, error) {
	from, err := existing(d.Stat, op.From)
	if err != nil {
		return d, err
	}
	to, err := d.Stat(op.To)
	switch {
	case err != nil:
		return d, err
	case !from.Node.readable():
		return refuse(op.From, errors.New("not a readable file"))
	case to.Dangling:
		return refuse(op.To, fs.ErrNotExist)
	case sameFile(from, to):
		return refuse(op.To, errSameFile)
	}
	write := Write{Path: op.To, Content: from.Node.Content}
	switch {
	case op.Preserve:
		write.Mode, now = from.Node.Mode, from.Node.ModTime
	case to.Node.Kind == Absent:
		write.Mode = from.Node.Mode &^ 0o022
	}
	return write.apply(d, now)
}

func (op Link) apply(d Disk, now time.Time) (Disk, error) {
	d, to, err := d.prepare(op.Path, false, now)
	if err != nil {
		return d, err
	}
	if op.Symbolic {
		return d.replace(to.Real, Node{Kind: Symlink, Target: op.Target, Mode: 0o777, ModTime: now})
	}
	from, err := existing(d.Lstat, op.Target)
	switch {
	case err != nil:
		return d, err
	case from.Node.Kind != File:
		return refuse(op.Target, errors.New("not a file"))
	case sameFile(from, to):
		return refuse(op.Path, errSameFile)
	}
	node := from.Node
	if node.Inode == 0 {
		node.Inode, node.Links = uint64(d.shared.Len())+1, 1
		for d.shared.Has(node.Inode) {
			node.Inode++
		}
	}
	node.Links++
	return d.set(from.Real, node).replace(to.Real, node)
}

func (op Chmod) apply(d Disk, _ time.Time) (Disk, error) {
	place, err := existing(d.Stat, op.Path)
	if err != nil {
		return d, err
	}
	place.Node.Mode, place.Node.Access = op.Mode.Perm(), 0
	return d.set(place.Real, place.Node), nil
}

func (op Touch) apply(d Disk, now time.Time) (Disk, error) {
	place, err := d.Stat(op.Path)
	switch {
	case err != nil:
		return d, err
	case place.Node.Kind == Absent:
		return Write{Path: op.Path, Content: Text("")}.apply(d, now)
	}
	place.Node.ModTime = now
	return d.set(place.Real, place.Node), nil
}

func (op Put) apply(d Disk, now time.Time) (Disk, error) {
	if !path.IsAbs(op.Path) || path.Clean(op.Path) != op.Path || op.Path == "/" {
		return refuse(op.Path, errPath)
	}
	if op.Node.Kind != Folder || d.at(op.Path).Kind != Folder {
		d = d.unlink(op.Path)
	}
	if op.Node.Kind == Absent {
		return d, nil
	}
	if folder := path.Dir(op.Path); d.at(folder).Kind != Folder {
		d, _ = Put{folder, Node{Kind: Folder, Mode: 0o755, ModTime: now}}.apply(d, now) // a clean path's folder is clean
	}
	return d.set(op.Path, op.Node), nil
}
