package replay

import (
	"bytes"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
)

// History is all that can be known of a project's files over time. A path is worked
// out when it is first asked about. Any goroutine may use it.
type History struct {
	evidence Evidence
	// replay has the events of each path, and what could have changed any.
	*replay
	cache cache
	saved map[int64]*savedTree // by time

	mutex  sync.Mutex
	groups map[string]*group

	// These look at every path, and so are worked out only if they are needed.
	paths   func() []string
	holders func() map[string][]string
	rewinds func() []span
}

// group is some paths between which files were copied or moved, and so are worked out together.
type group struct {
	paths  []string
	once   sync.Once
	tracks map[string]*track
}

// New lays out some evidence. It takes over the evidence's lists, and does not keep its Acts.
func New(evidence Evidence) *History {
	slices.SortStableFunc(evidence.Turns, func(a, b history.Turn) int { return a.Start.Compare(b.Start) })
	if evidence.Disk == nil {
		evidence.Disk = noDisk{}
	}
	h := &History{evidence: evidence, groups: map[string]*group{}, saved: map[int64]*savedTree{}}
	h.replay = newReplay(&h.evidence)
	for _, pair := range h.transfers {
		if one, other := h.groupOf(pair[0]), h.groupOf(pair[1]); one != other {
			one.paths = append(one.paths, other.paths...)
			for _, name := range other.paths {
				h.groups[name] = one
			}
		}
	}
	for _, saved := range h.Saved {
		h.saved[saved.At.UnixNano()] = &savedTree{saved.ID, sync.OnceValue(func() map[string]history.File { return saved.Files(h.paths()) })}
	}
	h.paths, h.holders, h.rewinds = sync.OnceValue(h.findPaths), sync.OnceValue(h.findHolders), sync.OnceValue(h.findRewinds)
	return h
}

func (h *History) groupOf(name string) *group {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.groups[name] == nil {
		h.groups[name] = &group{paths: []string{name}}
	}
	return h.groups[name]
}

func (h *History) findPaths() []string {
	paths := slices.AppendSeq(h.printedPaths(), maps.Keys(h.events))
	slices.Sort(paths)
	paths = slices.Compact(paths)
	for _, repo := range h.repos {
		if repo.Expect != nil {
			repo.Expect(under(paths, repo.Dir))
		}
	}
	return paths
}

// Project is the folder that the evidence is about.
func (h *History) Project() string { return h.evidence.Project }

// Paths lists every path of which there is any evidence, in order.
func (h *History) Paths() []string { return slices.Clone(h.paths()) }

// Under lists those of Paths that are at or under some others, or with none, all of them.
func (h *History) Under(folders ...string) []string { return within(h.Paths(), folders) }

func within(names, folders []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return len(folders) > 0 && !slices.ContainsFunc(folders, func(folder string) bool { return pathname.Within(folder, name) })
	})
}

// Prepare works out some paths on every core, so that questions about them are quick.
func (h *History) Prepare(paths []string) {
	parallel.Each(len(paths), func(i int) { h.track(paths[i]) })
}

func (h *History) track(name string) *track {
	g := h.groupOf(name)
	g.once.Do(func() { g.tracks = h.solveGroup(g.paths) })
	return g.tracks[name]
}

// solveGroup goes round until no path learns anything more from the others.
func (h *History) solveGroup(paths []string) map[string]*track {
	const rounds = 8
	tracks, events, known := map[string]*track{}, make([][]event, len(paths)), -1
	for i, name := range paths {
		events[i] = h.eventsOf(name)
	}
	for range rounds {
		learnt := 0
		for i, name := range paths {
			t := h.layOut(name, events[i])
			t.solve()
			tracks[name], learnt = t, learnt+t.share()
		}
		if learnt == 0 || learnt == known {
			break
		}
		known = learnt
	}
	return tracks
}

// findHolders lists the paths that have had each content.
func (h *History) findHolders() map[string][]string {
	h.Prepare(h.paths())
	holders := map[string][]string{}
	for _, name := range h.paths() {
		for _, c := range h.track(name).cells {
			if v := c.best(); v != nil && v.ID != "" && !slices.Contains(holders[v.ID], name) {
				holders[v.ID] = append(holders[v.ID], name)
			}
		}
	}
	return holders
}

// Present is what a path holds now. It fails if that cannot be told.
func (h *History) Present(name string) (history.File, error) {
	t := h.track(name)
	if t.present == nil {
		return history.File{}, t.unreadable
	}
	return t.present.File, nil
}

// Holder is a file of the project that has some content now, or empty.
func (h *History) Holder(content history.File) string {
	for _, name := range h.holders()[content.ID] {
		if now, err := h.Present(name); err == nil && now.SameContent(content) && pathname.Within(h.Project(), name) {
			return name
		}
	}
	return ""
}

// Repo is the repository that a path lies in, or nil.
func (h *History) Repo(name string) *Repo {
	if r := h.repoOf(name); r != nil {
		return r.Repo
	}
	return nil
}

// note is a Note that shares its cause with its command.
type note struct {
	cause         *history.Cause
	text, removed string
}

// Notes lists them in order of time.
func (h *History) Notes() []history.Note { return h.NotesSince(time.Time{}) }

// NotesSince lists the Notes of the commands from some time on.
func (h *History) NotesSince(start time.Time) (notes []history.Note) {
	for _, n := range h.notes {
		if !n.cause.Time.Before(start) {
			notes = append(notes, history.Note{Text: n.text, Cause: *n.cause, Removed: n.removed})
		}
	}
	return notes
}

// turnAt is the last turn that had started by some time, or the zero Turn.
func (r *replay) turnAt(at int64) history.Turn {
	next := sort.Search(len(r.Turns), func(i int) bool { return r.Turns[i].Start.UnixNano() > at })
	if next == 0 {
		return history.Turn{}
	}
	return r.Turns[next-1]
}

// Turn finds a session's turn by the number of its prompt.
func (h *History) Turn(session string, prompt int) (history.Turn, bool) {
	at := slices.IndexFunc(h.Turns, func(t history.Turn) bool { return t.Session == session && t.Prompt == prompt })
	if at < 0 {
		return history.Turn{}, false
	}
	return h.Turns[at], true
}

// cache keeps the bytes that were last used, since each rebuilt version comes from the one before.
type cache struct {
	mutex    sync.Mutex
	new, old map[string][]byte
	size     int
	// bySize has the id of the last of the new ones with each length.
	bySize map[int]string
}

// find is the id of some bytes if they are at hand, which is quicker to tell than to work it out.
func (c *cache) find(data []byte) string {
	c.mutex.Lock()
	id := c.bySize[len(data)]
	kept := c.new[id]
	c.mutex.Unlock()
	if !bytes.Equal(kept, data) {
		return ""
	}
	return id
}

func (c *cache) get(id string) ([]byte, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if data, ok := c.new[id]; ok {
		return data, true
	}
	data, ok := c.old[id]
	return data, ok
}

func (c *cache) put(id string, data []byte) {
	const most = 2 << 20
	if len(data) > history.MaxText {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.new == nil || c.size > most && len(c.new) > 4 || c.size > 2*history.MaxText {
		c.new, c.old, c.bySize, c.size = map[string][]byte{}, c.new, map[int]string{}, 0
	}
	c.new[id], c.bySize[len(data)], c.size = data, id, c.size+len(data)
}

// under lists the sorted paths that lie at or inside a folder.
func under(sorted []string, folder string) []string {
	first, found := slices.BinarySearch(sorted, folder)
	var names []string
	if found {
		names = []string{folder}
	}
	prefix := strings.TrimSuffix(folder, "/") + "/"
	skipped, _ := slices.BinarySearch(sorted[first:], prefix)
	for _, name := range sorted[first+skipped:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		names = append(names, name)
	}
	return names
}
