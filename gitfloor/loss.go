package gitfloor

import (
	"context"
	"maps"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

// work is the content of one file that no commit has.
type work struct {
	finding
	path string
	// spare counts the places that hold it besides those being followed: other
	// hard links, and a commit or an archive that the command makes.
	spare   int
	stashed bool // by the command itself
}

// losses follows each piece of uncommitted work through a command's changes, and
// names what ends up nowhere.
func (s Store) losses(ctx context.Context, project string, changes []shell.Change, threats []threat) (lost []string) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c shell.Change) bool { return c.Stray })
	var roots []string
	for _, c := range changes {
		if c.Kind == shell.Remove {
			lost = append(lost, slices.DeleteFunc(removedRepos(ctx, c), func(dir string) bool { return host.Lstat(dir).Kind != checkpoint.Folder })...)
		}
		for _, pattern := range []shell.Pattern{c.Path, c.From} {
			if pattern != "" && c.Kind != shell.DropRef {
				roots = append(roots, host.Own(pattern.Root()), host.Real(pattern.Root()))
			}
		}
	}
	survey := s.newSurvey()
	survey.look(ctx, slices.Compact(slices.Sorted(slices.Values(roots))))

	var all []*work
	holders, byInode := map[string]*work{}, map[uint64]*work{}
	for _, name := range slices.Sorted(maps.Keys(survey.found)) {
		node := host.Lstat(name)
		// What is in no repository and not in the project has nowhere to be committed.
		if node.Kind != checkpoint.File || node.Content.Size() == 0 || survey.found[name].repo == "" && !host.Within(project, name) {
			continue
		}
		w := byInode[node.Inode]
		if w == nil || node.Inode == 0 {
			w = &work{finding: survey.found[name], path: name, spare: max(node.Links, 1)}
			all, byInode[node.Inode] = append(all, w), w
		}
		holders[name] = w
		w.spare--
	}
	for _, c := range changes {
		follow(c, holders, all)
	}
	for _, w := range holders {
		w.spare++
	}
	for _, w := range all {
		if w.spare <= 0 && !w.indexed && !w.stashed {
			lost = append(lost, w.path)
		}
	}
	for _, t := range threats {
		if t.loses {
			lost = append(lost, t.String())
		}
	}
	return lost
}

// follow applies one change to the places that hold work.
func follow(c shell.Change, holders map[string]*work, all []*work) {
	through := c.Kind == shell.Write || c.Kind == shell.Edit || c.Kind == shell.Copy
	resolve := func(pattern shell.Pattern, through bool) shell.Pattern {
		name, exact := pattern.Literal()
		switch {
		case !exact:
			return realPattern(pattern)
		case through:
			return shell.Exactly(host.Real(name))
		}
		return shell.Exactly(host.Own(name))
	}
	target := resolve(c.Path, through)
	repo, _ := git.Containing(target.Root())
	covers := func(name string, w *work) bool {
		return target.Covers(name, c.Tree) && (c.Files == 0 || c.Files&w.class != 0 && w.repo == repo.Dir || c.Files&shell.Nested != 0 && w.repo != repo.Dir)
	}
	destroy := func(name string) {
		if w := holders[name]; w != nil && c.Careful {
			w.spare++
		} else if w != nil && through && host.Lstat(name).Links > 1 && c.Kind != shell.Edit {
			w.spare = 0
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
				w.indexed, w.class = true, shell.Tracked
			case c.In == shell.Stash:
				w.indexed, w.stashed = false, true
				delete(holders, name)
			case c.In == shell.Elsewhere || w.indexed:
				w.spare++
			}
		}
	case shell.Unstage:
		for _, w := range all {
			w.indexed = w.indexed && (c.Careful || !covers(w.path, w))
		}
	case shell.Copy, shell.Move, shell.HardLink:
		from, to, arrivals := resolve(c.From, c.Kind == shell.Copy), target.Root(), map[string]*work{}
		for name, w := range holders {
			if from.Covers(name, c.Tree) {
				if arrivals[to+name[len(from.Root()):]] = w; c.Kind == shell.Move {
					delete(holders, name)
				}
			}
		}
		for name := range holders {
			// Of a folder, only the files that the source has too are overwritten.
			if source, exact := from.Literal(); name == to || exact && c.Tree && host.Within(to, name) && exists(source+name[len(to):]) {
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
