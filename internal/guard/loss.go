package guard

import (
	"context"
	"maps"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/shell"
)

// work is the content of one file that no commit has.
type work struct {
	scan.File
	path string
	// copies counts the places that hold it besides those being followed: other
	// hard links, and a commit or an archive that the command makes.
	copies  int
	stashed bool // by the command itself
}

// Losses follows each piece of uncommitted work through the command's changes, and
// names what ends up nowhere: paths, and refs in words. Those paths that could be
// committed first are in the second list too.
func (s Stakes) Losses(ctx context.Context, scanner scan.Scanner) (lost, committable []string) {
	changes := slices.DeleteFunc(slices.Clone(s.changes), func(c shell.Change) bool { return c.Stray })
	for _, c := range changes {
		if c.Kind == shell.Remove {
			lost = append(lost, slices.DeleteFunc(removedRepos(ctx, c), func(dir string) bool { return !host.IsFolder(dir) })...)
		}
	}
	all, holders := s.findWork(ctx, scanner, changes)
	for _, c := range changes {
		follow(c, holders, all)
	}
	for _, w := range holders {
		w.copies++
	}
	for _, w := range all {
		if w.copies > 0 || w.Staged || w.stashed {
			continue
		}
		lost = append(lost, w.path)
		if w.Repo != "" && w.Class != scan.Ignored {
			committable = append(committable, w.path)
		}
	}
	for _, t := range s.Threats {
		if t.loses {
			lost = append(lost, t.String())
		}
	}
	return lost, committable
}

// findWork lists the work wherever some changes reach, and says which of it each path holds.
func (s Stakes) findWork(ctx context.Context, scanner scan.Scanner, changes []shell.Change) (all []*work, holders map[string]*work) {
	var roots []scan.Root
	for _, c := range changes {
		for _, pattern := range []shell.Pattern{c.Path, c.From} {
			if pattern == "" || c.Kind == shell.DropRef {
				continue
			}
			for _, root := range []string{onDisk(pattern, false).Root(), onDisk(pattern, true).Root()} {
				roots = append(roots, scan.Root{Path: root, Picky: s.TooWide(root)})
			}
		}
	}
	tree, _ := scanner.Scan(ctx, roots...) // if it was cancelled, so is the save that follows
	holders = map[string]*work{}
	byInode := map[uint64]*work{}
	for _, name := range slices.Sorted(maps.Keys(tree.Files)) {
		file := tree.Files[name]
		// What is in no repository and not in the project has nowhere to be committed.
		homeless := file.Repo == "" && (!pathname.Within(s.Project, name) || s.TooWide(s.Project))
		if file.Kind() != checkpoint.File || file.Size == 0 || file.Spare || file.Converted || homeless {
			continue
		}
		node := host.Lstat(name)
		w := byInode[node.Inode]
		if w == nil || node.Inode == 0 {
			w = &work{File: file, path: name, copies: max(node.Links, 1)}
			all, byInode[node.Inode] = append(all, w), w
		}
		holders[name] = w
		w.copies--
	}
	return all, holders
}

// follow applies one change to the places that hold work.
func follow(c shell.Change, holders map[string]*work, all []*work) {
	through := c.Kind == shell.Write || c.Kind == shell.Edit || c.Kind == shell.Copy
	target := onDisk(c.Path, through)
	repo, _ := git.Containing(target.Root())
	covers := func(name string, w *work) bool {
		return target.Covers(name, c.Tree) && takes(c.Files, w.Class, w.Repo != repo.Dir)
	}
	destroy := func(name string) {
		if w := holders[name]; w != nil && c.Careful {
			w.copies++
		} else if w != nil && through && host.Lstat(name).Links > 1 && c.Kind != shell.Edit {
			w.copies = 0
			maps.DeleteFunc(holders, func(_ string, other *work) bool { return other == w })
		}
		delete(holders, name)
	}
	switch c.Kind {
	case shell.Touch, shell.Append, shell.Chmod:
	case shell.DropRef:
		for _, w := range all {
			w.stashed = w.stashed && (c.Careful || c.Ref != "stash" && c.Ref != "stash@{0}")
		}
	case shell.Preserve:
		for name, w := range holders {
			switch {
			case !covers(name, w):
			case c.In == shell.Index:
				w.Staged, w.Class = true, scan.Tracked
			case c.In == shell.Stash:
				w.Staged, w.stashed = false, true
				delete(holders, name)
			case c.In == shell.Elsewhere || w.Staged:
				w.copies++
			}
		}
	case shell.Unstage:
		for _, w := range all {
			w.Staged = w.Staged && (c.Careful || !covers(w.path, w))
		}
	case shell.Copy, shell.Move, shell.HardLink:
		from, to, arrivals := onDisk(c.From, c.Kind == shell.Copy), target.Root(), map[string]*work{}
		for name, w := range holders {
			if from.Covers(name, c.Tree) {
				arrivals[to+name[len(from.Root()):]] = w
				if c.Kind == shell.Move {
					delete(holders, name)
				}
			}
		}
		for name := range holders {
			// Of a folder, only the files that the source has too are overwritten.
			if source, exact := from.Literal(); name == to || exact && c.Tree && pathname.Within(to, name) && host.Exists(source+name[len(to):]) {
				destroy(name)
			}
		}
		maps.Copy(holders, arrivals)
	default:
		for name, w := range holders {
			// A careful change to a tree may touch none of its files.
			if covers(name, w) && (!c.Careful || c.Kind == shell.Remove || !c.Tree) {
				destroy(name)
			}
		}
	}
}
