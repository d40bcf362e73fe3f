// Package writer is the one place that changes the user's files.
//
// [Prepare] holds what is wanted against the disk, and changes nothing.
// [Writer.Apply] carries the changes out so that, wherever it is stopped, each
// file is wholly old or wholly new.
package writer

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/scan"
)

// Read describes what is at a path. A file's bytes are hashed now, and read again when asked for.
func Read(name string) (history.File, error) {
	stat, err := host.StatOf(name)
	if err != nil || !stat.Exists {
		return history.File{}, err
	}
	file := history.File{Kind: stat.Kind(), Mode: stat.Mode & host.ModeBits, KnownMode: history.WholeMode, Owner: new(history.Owner(stat.Owner))}
	if !file.HasContent() {
		return file, nil
	}
	file.Size = stat.Size
	file.ID, err = scan.Hash(name, stat, "")
	if errors.Is(err, fs.ErrNotExist) { // it has just gone, or the system still remembered another spelling of it
		return history.File{}, nil
	}
	file.Source = scan.Source(name, stat)
	return file, err
}

// Prepare turns what some real paths should hold into the changes that it takes,
// in order of path. It adds the folders that have to be made. A folder that should
// be absent is removed only if the other changes leave it empty.
//
// Files that a program is using are left alone, unless they are among the named ones.
func Prepare(wanted map[string]history.File, named []string) ([]history.Change, []history.Problem) {
	p := preparation{changes: map[string]*history.Change{}}
	p.readPresent(wanted)
	for name, c := range p.changes {
		if !needed(*c) {
			delete(p.changes, name)
		}
	}
	p.leaveBusy(named)
	p.leaveFullFolders()
	p.addFolders()
	var changes []history.Change
	for _, name := range slices.Sorted(maps.Keys(p.changes)) {
		changes = append(changes, *p.changes[name])
	}
	slices.SortFunc(p.problems, func(a, b history.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return changes, p.problems
}

type preparation struct {
	changes  map[string]*history.Change
	problems []history.Problem
}

func (p *preparation) refuse(name, reason string) {
	delete(p.changes, name)
	p.problems = append(p.problems, history.Problem{Path: name, Reason: reason})
}

// readPresent fills in what each path holds now.
func (p *preparation) readPresent(wanted map[string]history.File) {
	var speller host.Speller
	var readable []*history.Change
	linked := map[string]bool{}
	for name, file := range wanted {
		folder := path.Dir(name)
		if _, ok := linked[folder]; !ok {
			linked[folder] = host.BehindLink(name)
		}
		c := &history.Change{Path: name, To: file}
		if linked[folder] { // what lies behind a link is another path
			p.changes[name] = c
		} else if respell(c, speller.Spell(name), wanted) {
			p.changes[c.Path], readable = c, append(readable, c)
		}
	}
	failures := make([]error, len(readable))
	parallel.Each(len(readable), func(i int) {
		readable[i].From, failures[i] = Read(cmp.Or(readable[i].Spelt, readable[i].Path))
	})
	for i, c := range readable {
		delete(p.changes, c.Spelt) // renaming it takes the place of removing it
		switch {
		case failures[i] != nil:
			p.refuse(c.Path, "what is there now cannot be read: "+host.Reason(failures[i]))
		case c.From.Kind == checkpoint.Special && c.To.Kind != checkpoint.Absent:
			p.refuse(c.Path, "a socket, pipe or device is there now")
		}
	}
}

// respell deals with a path that the disk has under another spelling, and reports
// whether the change is still to be made. Only if that spelling is to go is it renamed.
func respell(c *history.Change, spelt string, wanted map[string]history.File) bool {
	other, alsoWanted := wanted[spelt]
	switch {
	case spelt == c.Path:
	case c.To.Kind == checkpoint.Absent: // what is there is another file
		return false
	case !alsoWanted:
		c.Path = spelt
	case other.Kind == checkpoint.Absent:
		c.Spelt = spelt
	default: // this disk can hold only one of the two
		return false
	}
	return true
}

func needed(c history.Change) bool {
	switch {
	case c.To.Kind == checkpoint.Absent:
		return c.From.Kind != checkpoint.Absent && c.From.Kind != checkpoint.Special
	case !c.From.SameContent(c.To) || c.Spelt != "":
		return true
	case c.To.Kind != checkpoint.Symlink && Mode(c) != c.From.Mode:
		return true
	}
	return host.Me().User == 0 && c.To.Owner != nil && *c.To.Owner != *c.From.Owner
}

// Mode is the permissions that a change gives its path. What is not known of them
// stays as it is, or is as for any new file.
func Mode(c history.Change) fs.FileMode {
	mode := 0o666 &^ host.Umask()
	switch {
	case c.To.KnownMode == history.WholeMode:
		return c.To.Mode
	case c.From.Kind == c.To.Kind:
		mode = c.From.Mode
	case c.To.Kind == checkpoint.Folder:
		mode = 0o777 &^ host.Umask()
	}
	known := c.To.KnownMode & history.ExecutableBit
	switch c.To.Mode & known {
	case mode & known:
		return mode
	case 0:
		return mode &^ 0o111
	}
	return mode | mode&0o444>>2 // whoever may read it may run it
}

// leaveFullFolders drops the changes that would remove a folder in which something stays.
func (p *preparation) leaveFullFolders() {
	filled := map[string]bool{}
	for name, c := range p.changes {
		for ; c.To.Kind != checkpoint.Absent && !filled[path.Dir(name)]; name = path.Dir(name) {
			filled[path.Dir(name)] = true
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.changes))) {
		switch c := p.changes[name]; {
		case c.From.Kind != checkpoint.Folder || c.To.Kind == checkpoint.Folder:
		case c.To.Kind != checkpoint.Absent && !p.empties(name, true):
			p.refuse(name, "a folder with files in it is there now")
		case c.To.Kind == checkpoint.Absent && (filled[name] || host.SameFolder(".", host.Native(name)) || !p.empties(name, false)):
			delete(p.changes, name)
		}
	}
}

// empties reports whether the changes leave nothing in a folder. With force, the
// empty folders in it are removed too.
func (p *preparation) empties(folder string, force bool) bool {
	entries, err := host.ReadFolder(folder)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		if p.changes[name] == nil && force && entry.IsFolder() && p.empties(name, true) {
			present, _ := Read(name)
			p.changes[name] = &history.Change{Path: name, From: present}
		}
		if c := p.changes[name]; c == nil || c.To.Kind != checkpoint.Absent {
			return false
		}
	}
	return err == nil
}

// addFolders makes sure that each path which is written has a real folder to be in.
func (p *preparation) addFolders() {
	obstacles := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.changes)) {
		if p.changes[name].To.Kind == checkpoint.Absent {
			continue
		}
		if obstacle := p.needFolder(path.Dir(name), obstacles); obstacle != "" {
			p.refuse(name, obstacle)
		}
	}
}

// needFolder returns what is in the way of a folder, if anything is.
func (p *preparation) needFolder(folder string, obstacles map[string]string) (obstacle string) {
	if obstacle, seen := obstacles[folder]; seen || folder == "/" {
		return obstacle
	}
	defer func() { obstacles[folder] = obstacle }()
	if obstacle := p.needFolder(path.Dir(folder), obstacles); obstacle != "" {
		return obstacle
	}
	present := host.Lstat(folder).Kind
	if outer := p.changes[path.Dir(folder)]; outer != nil && outer.From.Kind != checkpoint.Folder {
		present = checkpoint.Absent // whatever lies behind the link that the outer one replaces
	}
	switch c := p.changes[folder]; {
	case c != nil && c.To.Kind == checkpoint.Absent:
		c.To = history.File{Kind: checkpoint.Folder}
	case c != nil && c.To.Kind == checkpoint.Folder, c == nil && present == checkpoint.Folder:
	case c == nil && present == checkpoint.Absent:
		p.changes[folder] = &history.Change{Path: folder, To: history.File{Kind: checkpoint.Folder}}
	case present == checkpoint.Symlink:
		return "a folder on the way to it is a symlink now"
	default:
		return "a file is where one of its folders should be"
	}
	return ""
}
