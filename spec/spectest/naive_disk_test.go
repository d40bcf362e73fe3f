package spectest_test

import (
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

// inode is a mutable file, folder or symlink. Hard links are shared pointers.
type inode struct {
	text, target string
	folder       bool
	mode         fs.FileMode
	time         int
}

// naiveDisk is inodes by real path. It trusts that shell commands can succeed.
type naiveDisk map[string]*inode

type lookup struct {
	real             string
	node             *inode
	broken, dangling bool
}

func (d naiveDisk) find(name string, follow bool, depth int) lookup {
	if name == "/" {
		return lookup{real: "/", node: &inode{folder: true, mode: 0o755}}
	}
	parent := d.find(path.Dir(name), true, depth)
	real := path.Join(parent.real, path.Base(name))
	switch node := d[real]; {
	case parent.broken || depth > 40 || parent.node != nil && !parent.node.folder:
		return lookup{broken: true}
	case parent.node == nil:
		return lookup{real: real, dangling: parent.dangling}
	case node == nil || node.target == "" || !follow:
		return lookup{real: real, node: node}
	default:
		led := d.find(path.Join(parent.real, node.target), true, depth+1)
		led.dangling = led.node == nil
		return led
	}
}

func (d naiveDisk) stat(name string) lookup  { return d.find(name, true, 0) }
func (d naiveDisk) lstat(name string) lookup { return d.find(name, false, 0) }

func (n *inode) isFile() bool { return n != nil && !n.folder && n.target == "" }

func (d naiveDisk) hardLinked(node *inode) bool {
	names := 0
	for _, other := range d {
		if other == node {
			names++
		}
	}
	return names > 1
}

func (d naiveDisk) mkdir(name string) bool {
	found := d.stat(name)
	if found.node != nil || found.broken || found.dangling {
		return found.node != nil && found.node.folder
	}
	return d.mkdir(path.Dir(name)) && d.place(found.real, &inode{folder: true, mode: 0o755})
}

// place sets or, with no node, removes a name, if its folder allows that.
func (d naiveDisk) place(real string, node *inode) bool {
	if folder := d.stat(path.Dir(real)).node; folder == nil || folder.mode&0o200 == 0 {
		return false
	}
	if d[real] = node; node == nil {
		delete(d, real)
	}
	return true
}

// write goes through links. It returns the file, or nil if it is not allowed.
func (d naiveDisk) write(name, text string, time int) *inode {
	if !d.mkdir(path.Dir(name)) {
		return nil
	}
	found := d.stat(name)
	if found.node == nil {
		if found.node = (&inode{mode: 0o644}); found.broken || !d.place(found.real, found.node) {
			return nil
		}
	}
	if !found.node.isFile() || found.node.mode&0o200 == 0 {
		return nil
	}
	found.node.text, found.node.time = text, time
	return found.node
}

func (d naiveDisk) run(c spec.Step, time int) {
	from, to := spec.Absolute(c.Path), spec.Absolute(c.To)
	if into := d.stat(to).node; c.To != "" && c.Verb != spec.Symlink && into != nil && into.folder {
		to += "/" + path.Base(from)
	}
	if c.To != "" {
		d.mkdir(path.Dir(to))
	}
	source, own := d.stat(from).node, d.lstat(from)
	switch c.Verb {
	case spec.Overwrite, spec.Append, spec.Touch:
		switch {
		case c.Verb == spec.Touch && source != nil:
			source.time = time
		case c.Verb == spec.Append && source != nil:
			d.write(from, source.text+c.Content(), time)
		default:
			d.write(from, c.Content(), time)
		}
	case spec.Remove, spec.Move:
		destination := d.lstat(to).real
		for name, node := range maps.Clone(d) {
			if name == own.real || strings.HasPrefix(name, own.real+"/") {
				if delete(d, name); c.Verb == spec.Move {
					d[destination+name[len(own.real):]] = node
				}
			}
		}
	case spec.Copy, spec.CopyTimes:
		isNew := d.stat(to).node == nil
		copied := d.write(to, source.text, time)
		if c.Verb == spec.CopyTimes {
			copied.time = source.time
		}
		if isNew || c.Verb == spec.CopyTimes {
			copied.mode = source.mode
		}
	case spec.HardLink:
		d[d.lstat(to).real] = own.node
	case spec.Symlink:
		d[d.lstat(to).real] = &inode{target: c.Path}
	case spec.Chmod:
		source.mode = c.Mode
	default:
		d.mkdir(from)
	}
}

func (d naiveDisk) tree() spectest.Tree {
	tree := spectest.Tree{}
	for name, node := range d {
		if len(name) > len("/home/dev") && name != spec.Project {
			tree[spec.Relative(name)] = spectest.File{Text: node.text, Mode: node.mode, Folder: node.folder, Target: node.target, HardLinked: d.hardLinked(node)}
		}
	}
	return tree
}
