package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

// Save saves all that git could not give back at and under some absolute paths,
// or with none, in the label's project. Paths that cannot be saved are in the
// state's Unsaved; an error means that there is no state.
func (s Store) Save(ctx context.Context, label Label, paths ...string) (State, error) {
	request := request{survey: s.newSurvey()}
	if len(paths) == 0 {
		paths, request.allRefs = []string{label.Project}, true
	}
	for _, name := range paths {
		request.add(name)
	}
	return s.save(ctx, label, request)
}

// request is what a state is to hold.
type request struct {
	*survey
	files []string // each saved as it is, whatever git has
	scope []string
	// searched are the folders that only those findings are taken from which keep accepts.
	searched []string
	keep     func(name string) bool
	// whole are repositories that are about to go, so that even their committed
	// files are saved.
	whole   []string
	allRefs bool
	threats []threat
}

// add asks for a path, and for all that is under it.
func (r *request) add(name string) {
	if name = host.Own(name); host.Lstat(name).Kind == checkpoint.Folder {
		r.scope = append(r.scope, name)
	} else {
		r.files = append(r.files, name)
	}
}

func (s Store) save(ctx context.Context, label Label, r request) (State, error) {
	state := State{Label: label}
	err := s.locked(ctx, false, func() error {
		var refs []ref
		var listing sync.WaitGroup
		if r.allRefs && git.IsTop(label.Project) {
			listing.Go(func() { refs = listRefs(ctx, git.Repo{Dir: label.Project}) })
		}
		r.look(ctx, slices.Concat(r.scope, r.searched))
		for _, dir := range r.whole {
			r.walk(ctx, dir, finding{repo: dir, class: shell.Untracked})
			delete(r.repos, dir)
		}
		listing.Wait()

		m := &state.manifest
		names := slices.Clone(r.files)
		for name := range r.found {
			if within(r.scope, name) || r.keep != nil && r.keep(name) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		var err error
		if m.Files, err = s.writeFiles(label.Project, slices.Compact(names), r.outside); err != nil {
			return err
		}
		for _, folder := range r.folders {
			if within(r.scope, folder) {
				m.Files = append(m.Files, file{Path: name(folder), Mode: modeOf(folderKind, host.Lstat(folder).Mode)})
			}
		}
		for _, folder := range slices.Compact(slices.Sorted(slices.Values(r.scope))) {
			m.Scope = append(m.Scope, name(folder))
		}
		for _, dir := range slices.Sorted(maps.Keys(r.repos)) {
			saved := repo{Dir: name(dir), Head: r.repos[dir].Head}
			if saved.Staged, err = s.writeStaged(ctx, dir, r.repos[dir], r.scope); err != nil {
				return err
			}
			if dir == label.Project {
				saved.Refs = refs
			}
			m.Repos = append(m.Repos, saved)
		}
		for _, t := range r.threats {
			if err := s.writeThreatened(ctx, m, t); err != nil {
				r.outside[t.dir] = t.Name + " could not be saved: " + err.Error()
			}
		}
		for _, path := range slices.Sorted(maps.Keys(r.outside)) {
			m.Outside = append(m.Outside, outside{name(path), r.outside[path]})
		}
		if ctx.Err() != nil {
			return ctx.Err() // a survey that was cut short would pass files off as absent
		}
		return s.commit(&state)
	})
	return state, err
}

// writeFiles stores what some paths hold. It adds those that it cannot take to
// unsaved, and fails only if the store does.
func (s Store) writeFiles(project string, names []string, unsaved map[string]string) ([]file, error) {
	nodes := make([]checkpoint.Node, len(names))
	plain := map[string]bool{} // the folders with no symlink on the way: what lies behind one is another path
	for _, name := range names {
		if _, ok := plain[path.Dir(name)]; !ok {
			plain[path.Dir(name)] = host.Real(path.Dir(name)) == path.Dir(name)
		}
	}
	host.Each(len(names), func(i int) {
		if plain[path.Dir(names[i])] {
			nodes[i] = host.Lstat(names[i])
		}
	})
	// The smallest go first, so that one large file cannot crowd out many.
	order := make([]int, len(names))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(nodes[a].Content.Size(), nodes[b].Content.Size()) })
	problems, total := make([]error, len(names)), int64(0)
	for count, i := range order {
		switch total += nodes[i].Content.Size(); {
		case nodes[i].Content.Size() > s.Limits.FileBytes:
			problems[i] = fmt.Errorf("it is larger than the limit of %d MiB", s.Limits.FileBytes>>20)
		case total > s.Limits.StateBytes || count >= s.Limits.StateFiles:
			problems[i] = fmt.Errorf("it is past the limit of %d MiB and %d files for one state", s.Limits.StateBytes>>20, s.Limits.StateFiles)
		}
	}
	files, known := make([]file, len(names)), s.readStamps(project, nodes)
	host.Each(len(names), func(i int) {
		if problems[i] == nil {
			files[i], problems[i] = s.writePath(names[i], nodes[i], known)
		}
	})
	known.write()
	for i, problem := range problems {
		if failure, ok := errors.AsType[*fs.PathError](problem); ok && failure.Path != host.Native(names[i]) {
			return nil, problem
		} else if ok {
			problem = failure.Err
		}
		if problem != nil {
			unsaved[names[i]], files[i] = problem.Error(), file{}
		}
	}
	return slices.DeleteFunc(files, func(f file) bool { return f.Path == "" }), nil
}

// streamed is the size from which a file is not held in memory, and is worth
// remembering by its stamp.
const streamed = 256 << 10

func (s Store) writePath(path string, node checkpoint.Node, known *stamps) (f file, err error) {
	switch f.Path = name(path); node.Kind {
	case checkpoint.Absent:
	case checkpoint.Folder:
		f.Mode = modeOf(folderKind, node.Mode)
	case checkpoint.Symlink:
		f.Mode = linkMode
		f.Blob, err = s.writeObject("blob", []byte(node.Target))
	case checkpoint.File:
		f.Mode = modeOf(fileKind, node.Mode)
		if f.Blob, err = s.writeContent(path, node, known); errors.Is(err, fs.ErrNotExist) && host.Lstat(path).Kind == checkpoint.Absent {
			return file{Path: f.Path}, nil
		}
	default: // a socket or a FIFO holds nothing
		return file{}, nil
	}
	return f, err
}

func (s Store) writeContent(path string, node checkpoint.Node, known *stamps) (id string, err error) {
	stamp := ""
	if node.Content.Size() >= streamed {
		if stamp = host.Stamp(path); known.get(stamp) != "" && s.hasObject(known.get(stamp)) {
			return known.get(stamp), nil
		}
	}
	source, info, err := host.Open(host.Native(path))
	if err != nil {
		return "", err
	}
	defer source.Close()
	if info.Size() >= streamed {
		if id, err = s.streamObject("blob", info.Size(), source); err == nil && stamp != "" && stamp == host.Stamp(path) {
			known.set(stamp, id)
		}
		return id, err
	}
	data, err := io.ReadAll(io.LimitReader(source, s.Limits.FileBytes))
	if err != nil {
		return "", err
	}
	return s.writeObject("blob", data)
}

// stamps remember the blobs of a project's large files, so that those which have
// not changed are not read again. Losing them costs only time.
type stamps struct {
	store   Store
	file    string
	mutex   sync.Mutex
	blobs   map[string]string
	changed bool
}

func (s Store) readStamps(project string, nodes []checkpoint.Node) *stamps {
	known := &stamps{store: s, file: "stamps-" + key(project), blobs: map[string]string{}}
	if slices.ContainsFunc(nodes, func(n checkpoint.Node) bool { return n.Content.Size() >= streamed }) {
		data, _ := os.ReadFile(s.path("notes", known.file))
		_ = json.Unmarshal(data, &known.blobs)
	}
	return known
}

func (k *stamps) get(stamp string) string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.blobs[stamp]
}

func (k *stamps) set(stamp, blob string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.blobs[stamp], k.changed = blob, true
}

func (k *stamps) write() {
	if k.changed {
		data, _ := json.Marshal(k.blobs, jsontext.AllowInvalidUTF8(true))
		_ = k.store.writeFile(data, "notes", k.file)
	}
}

// writeStaged copies into the store the staged versions that differ from the commit.
func (s Store) writeStaged(ctx context.Context, dir string, status *git.Status, scope []string) (staged []file, err error) {
	var missing []string
	for _, path := range slices.Sorted(maps.Keys(status.Staged)) {
		if entry, ok := status.Changed[path]; ok && status.Staged[path] && within(scope, path) && entry.Mode != git.ModeSubmodule {
			if staged = append(staged, file{name(path), entry.Mode, entry.ID}); entry.ID != "" && !s.hasObject(entry.ID) {
				missing = append(missing, entry.ID)
			}
		}
	}
	ours := map[string]string{} // the ids differ if the repository uses SHA-256
	err = git.Repo{Dir: dir}.Objects(ctx, missing, func(id string, size int64, data io.Reader) (err error) {
		ours[id], err = s.streamObject("blob", size, data)
		return err
	})
	for i, f := range staged {
		staged[i].Blob = cmp.Or(ours[f.Blob], f.Blob)
	}
	return slices.DeleteFunc(staged, func(f file) bool { return f.Blob != "" && !s.hasObject(f.Blob) }), err
}
