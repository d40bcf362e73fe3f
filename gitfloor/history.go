package gitfloor

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/internal/writer"
)

// Sightings lists the contents that some states hold, for the history. A file that
// stays the same from one state to the next is listed once. What is damaged is passed over.
func (internals) Sightings(ctx context.Context, s Store, states []State) []replay.Sighting {
	states = slices.Clone(states)
	slices.SortFunc(states, func(a, b State) int { return a.Time.Compare(b.Time) })
	byProject := map[string][]State{}
	for _, state := range states {
		byProject[state.Project] = append(byProject[state.Project], state)
	}
	w := &witness{opened: s.open(), seen: map[*State][]string{}, shapes: map[*State]map[string]dated{}}
	for _, states := range byProject {
		w.seeAll(ctx, states)
	}
	return w.sightings
}

// witness turns states into sightings. It compares their trees, and so does not
// read the manifests, which repeat every file.
type witness struct {
	opened
	sightings []replay.Sighting

	// seen are the paths of each state's sightings. shapes has the rest of what its manifest says of them, once one is asked for.
	seen   map[*State][]string
	mutex  sync.Mutex
	shapes map[*State]map[string]dated
}

type dated struct {
	history.File
	modified time.Time
}

// seeAll takes one project's states, oldest first.
func (w *witness) seeAll(ctx context.Context, states []State) {
	// A run is a content that whole-tree states have kept having, from times[first] on.
	type run struct{ sighting, first int }
	runs, base := map[string]run{}, ""
	times := make([]time.Time, 0, len(states))
	end := func(path string) {
		if r, ok := runs[path]; ok {
			w.sightings[r.sighting].Again = times[r.first+1:]
			delete(runs, path)
		}
	}
	for i := 0; i < len(states) && ctx.Err() == nil; i++ {
		state := &states[i]
		files, err := w.db.Find(state.tree, "files")
		switch {
		case err != nil:
		case state.Occasion.isWhole():
			w.db.Compare(base, files.ID, true, func(path string, entry git.Entry) {
				end(path)
				if entry.ID != "" {
					runs[path] = run{len(w.sightings), len(times)}
					w.see(state, path, entry)
				}
			})
			base, times = files.ID, append(times, state.Time)
		case state.Occasion == BeforeRestore || state.Occasion == BeforeUndo:
			w.db.Compare("", files.ID, false, func(path string, entry git.Entry) { w.see(state, path, entry) })
			w.seeAbsences(state)
		default:
			w.db.Compare(base, files.ID, false, func(path string, entry git.Entry) { w.see(state, path, entry) })
		}
	}
	for path := range runs {
		end(path)
	}
}

func (w *witness) see(state *State, path string, entry git.Entry) {
	seen := replay.Sighting{Path: state.follow(path), At: state.Time, Source: history.InFloor, Racy: state.Occasion.isWhole()}
	seen.File = history.File{Kind: checkpoint.File, Content: w.unmeasured(entry.ID), KnownMode: history.ExecutableBit}
	switch entry.Mode {
	case git.ModeSymlink:
		seen.File.Kind = checkpoint.Symlink
	case git.ModeExecutable:
		seen.File.Mode = history.ExecutableBit
	}
	switch state.Occasion {
	case OnFileChange:
		seen.Vague = true // its hook runs beside the session, which does not wait for it
	case BeforeRestore, BeforeUndo:
		seen.Then = causeOf(state)
	case BeforeCommand:
		seen.Then = &history.Cause{Session: state.Session, By: history.Claude, Tool: "Bash", Command: state.Note, Time: state.Time, Guessed: true}
	default:
	}
	seen.Detail = func() history.File { return w.shapeIn(state, state.follow(path)).File }
	seen.Modified = func() time.Time { return w.shapeIn(state, state.follow(path)).modified }
	w.seen[state] = append(w.seen[state], seen.Path)
	w.sightings = append(w.sightings, seen)
}

// seeAbsences takes the paths at which a restore was about to make a file. Only the manifest has those.
func (w *witness) seeAbsences(state *State) {
	m, _ := w.load(*state) // then it shows none
	for _, f := range m.Files {
		if f.Mode == "" && f.After != "" {
			w.sightings = append(w.sightings, replay.Sighting{Path: string(f.Path), At: state.Time, Source: history.InFloor, Then: causeOf(state)})
		}
	}
}

func (o opened) unmeasured(blob string) history.Content {
	return history.Content{ID: blob, Size: -1, Source: func(to io.Writer) error { return o.db.Copy(to, blob) }}
}

func (w *witness) shapeIn(state *State, path string) dated {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.shapes[state] == nil {
		m, _ := w.load(*state) // then neither the mode nor the date is known
		listed, shapes := m.account().listed, map[string]dated{}
		for _, name := range w.seen[state] {
			shape := dated{File: m.shape(listed[name])}
			if modified := listed[name].Modified; modified != 0 {
				shape.modified = time.Unix(0, modified)
			}
			shapes[name] = shape
		}
		w.shapes[state] = shapes
	}
	return w.shapes[state][path]
}

// Files says what a state had at some paths, and at all those that it spells out. A path
// that it does not account for, or whose bytes are lost, is left out.
func (internals) Files(ctx context.Context, s Store, state State, paths []string) map[string]history.File {
	o := s.open()
	m, err := o.load(state)
	if err != nil {
		return nil
	}
	account, files, implied := m.account(), map[string]history.File{}, map[name][]string{}
	for path, f := range account.listed {
		switch file := m.shape(f); {
		case f.Blob == "":
			files[path] = history.File{}
		case o.db.Stored(f.Blob) > 0 || o.db.Has(f.Blob):
			file.Content = o.unmeasured(f.Blob)
			files[path] = file
		}
	}
	for _, path := range paths {
		if _, listed := account.listed[path]; !listed && account.implies(path) {
			implied[m.repoOf(path).Dir] = append(implied[m.repoOf(path).Dir], path)
		}
	}
	for _, names := range implied {
		maps.Copy(files, m.committed(ctx, m.repoOf(names[0]), names))
	}
	return files
}

// committed is what a state's commit has at some paths, or nothing if git has dropped it.
func (m manifest) committed(ctx context.Context, r repo, names []string) map[string]history.File {
	dir, tree, blobs := git.Repo{Dir: string(r.Dir)}, git.Entries{}, git.Entries{}
	if r.Head != "" {
		var err error
		if tree, err = dir.Tree(ctx, r.Head, names...); err != nil {
			return nil
		}
	}
	files := map[string]history.File{}
	for _, name := range names {
		if tree[name].Blob() {
			blobs[name] = tree[name]
		} else if m.Saver != nil || r.Head != "" {
			files[name] = history.File{}
		}
	}
	if len(blobs) > 0 {
		found, _ := dir.Files(ctx, blobs, r.Checkout || m.Saver == nil)
		maps.Copy(files, found)
	}
	return files
}

// Uncommitted scans a project for the files that no commit gives back, and the committed
// ones that are gone. It also returns the working trees that it met. It writes nothing.
func (internals) Uncommitted(ctx context.Context, s Store, project string, since time.Time) (paths, repos []string, err error) {
	if project = host.OnDisk(cmp.Or(project, ".")); workplace.TooWide(project) {
		return nil, nil, nil
	}
	tree, err := s.open().scanner(project).Scan(ctx, scan.Root{Path: project})
	for path, found := range tree.Files {
		if !found.Exists || found.Class == scan.Tracked || max(found.Modified, found.Changed) >= since.UnixNano() {
			paths = append(paths, path)
		}
	}
	return paths, slices.Sorted(maps.Keys(tree.Repos)), err
}

// Holds reports whether the store has what a file holds now.
func (internals) Holds(s Store, path string) bool {
	o := s.open()
	if !o.exists() {
		return false
	}
	now, err := writer.Read(path)
	return err == nil && o.db.Sound(now.ID)
}
