package replay

import (
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
)

// links follows a replay's symlinks and hard links, so that each event goes to the file that it is about.
type links struct {
	replay *replay
	// now is the time that the replay has reached.
	now int64
	// targets has the symlinks that the replay has made, and replaced the paths where it has put something else.
	targets  map[string]string
	replaced map[string]bool
	// twins has the other names of each file that the replay has given several.
	twins map[string][]string
	// made are the folders that it has made, and gone those that it has moved or removed.
	made, gone map[string]bool

	located   map[string]string
	stats     map[string]Stat
	committed map[string]string
}

func newLinks(r *replay) links {
	return links{
		replay: r, targets: map[string]string{}, replaced: map[string]bool{}, twins: map[string][]string{},
		made: map[string]bool{}, gone: map[string]bool{},
		located: map[string]string{}, stats: map[string]Stat{}, committed: map[string]string{},
	}
}

func (l *links) locate(name string) string {
	located, ok := l.located[name]
	if !ok {
		located = l.replay.Disk.Locate(name)
		l.located[name] = located
	}
	return located
}

func (l *links) stat(name string) Stat {
	stat, ok := l.stats[name]
	if !ok {
		stat, _ = l.replay.Disk.Stat(name) // what cannot be seen is taken for no link
		l.stats[name] = stat
	}
	return stat
}

// target is where the symlink at a real path leads, or empty if there is none there.
func (l *links) target(name string) string {
	if target, ok := l.targets[name]; ok || l.replaced[name] {
		return target
	}
	stat := l.stat(name)
	if stat.Kind == checkpoint.Symlink && stat.Modified.UnixNano() <= l.now {
		return stat.Target
	} else if stat.Kind == checkpoint.Folder {
		return ""
	}
	target, ok := l.committed[name]
	if repo := l.replay.repoOf(name); !ok && repo != nil && repo.Failure == nil {
		if file := repo.Committed(0, name); file.Kind == checkpoint.Symlink {
			data, _ := file.Read()
			target = string(data)
		}
		l.committed[name] = target
	}
	return target
}

// resolve is the real path that a recorded one led to. Only with follow does it go
// through a link that is its last part.
func (l *links) resolve(name string, follow bool) string { return l.walk(l.locate(name), follow, 0) }

func (l *links) walk(name string, follow bool, depth int) string {
	const deepest = 8
	if len(name) <= 1 || name == l.replay.Project {
		return name
	}
	given := name[:max(strings.LastIndexByte(name, '/'), 1)] // path.Dir would clean it again, for every act
	if folder := l.walk(given, true, depth); folder != given {
		name = path.Join(folder, path.Base(name))
	}
	target := l.target(name)
	if !follow || target == "" || depth == deepest {
		return name
	} else if !path.IsAbs(target) {
		target = path.Join(path.Dir(name), target)
	}
	return l.walk(path.Clean(target), true, depth+1)
}

// unlink notes that a real path no longer is the link that it may have been.
func (l *links) unlink(name string) {
	delete(l.targets, name)
	l.replaced[name] = true
	for _, twin := range l.twins[name] {
		l.twins[twin] = slices.DeleteFunc(slices.Clone(l.twins[twin]), func(other string) bool { return other == name })
	}
	delete(l.twins, name)
}

// link notes that a real path has become another name for a file.
func (l *links) link(name, file string) {
	others := append(slices.Clone(l.twins[file]), file)
	for _, other := range others {
		l.twins[other] = append(slices.Clone(l.twins[other]), name)
	}
	l.twins[name] = others
}
