package gitfloor

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
)

// manifest is a state's content, as it is stored. docs/floor.md describes it for other programs.
type manifest struct {
	// Scope are the paths that the state accounts for in full. A path in one that
	// is not among Files was as its repository's Head has it, or absent.
	Scope []name `json:"scope,omitempty"`
	Repos []repo `json:"repos,omitempty"`
	Files []file `json:"files,omitempty"`
	// Modes are the committed files and folders whose mode or owner was unusual.
	Modes []file `json:"modes,omitempty"`
	// Outside are the paths that it says nothing of, but for any Files under them.
	Outside []outside `json:"outside,omitempty"`
	// Saver is the process that saved it. The first release's states have none, and
	// lack Modes, empty folders, and some of what belongs in Outside.
	Saver *saver `json:"saver,omitempty"`
}

type saver struct {
	// Owner is that of the Files which name no other.
	Owner owner       `json:"owner"`
	Umask fs.FileMode `json:"umask"`
}

type owner struct {
	User  int `json:"user"`
	Group int `json:"group"`
}

type repo struct {
	Dir       name   `json:"dir"`
	Head      string `json:"head,omitempty"`
	Branch    string `json:"branch,omitempty"`
	Operation string `json:"operation,omitempty"`
	// Checkout is set if committed files differ from their blobs, as a checkout makes them.
	Checkout bool `json:"checkout,omitzero"`
	// Staged are the index's entries that differ from Head.
	Staged []file `json:"staged,omitempty"`
	Refs   []ref  `json:"refs,omitempty"`
}

// file is what a path held. With no Mode it was absent.
type file struct {
	Path name `json:"path"`
	// Mode is git's kind of octal mode, with all of the permission bits.
	Mode  string `json:"mode,omitempty"`
	Blob  string `json:"blob,omitempty"`
	Owner *owner `json:"owner,omitempty"`
	// Modified is its date in nanoseconds since 1970, if that was recent. It shows which command was running then.
	Modified int64 `json:"modified,omitzero"`
	// Object is a staged version's id in its own repository, if that is not Blob.
	Object string `json:"object,omitempty"`
	// Torn is set if the file kept changing while it was read.
	Torn bool `json:"torn,omitzero"`
	// Mentioned is set if it is not the project's, and a command only had a word that could be its path.
	Mentioned bool `json:"mentioned,omitzero"`
	// After is the blob that a restore was about to put in its place, or "none".
	After string `json:"after,omitempty"`
}

type ref struct {
	Name    string `json:"name"` // "refs/stash" for each entry of the stash
	Commit  string `json:"commit"`
	Message string `json:"message,omitempty"` // of a stash entry
	// Threatened is set if a command was about to drop or move the ref. Pack is
	// then a blob with the objects that only this ref led to.
	Threatened bool   `json:"threatened,omitzero"`
	Pack       string `json:"pack,omitempty"`
}

type outside struct {
	Path name `json:"path"`
	// Reason is set if it should have been saved. Otherwise Kind says why it was left out.
	Reason string    `json:"reason,omitempty"`
	Kind   scan.Kind `json:"kind,omitempty"`
	// Stamp is a file's size and time, which show whether it has changed since.
	Stamp string `json:"stamp,omitempty"`
}

// name is a path. JSON cannot hold every byte that one can, so it is stored
// with percent escapes.
type name string

func (n name) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(n)}).EscapedPath()), nil
}

func (n *name) UnmarshalText(text []byte) error {
	plain, err := url.PathUnescape(string(text))
	if err == nil && (!path.IsAbs(plain) || path.Clean(plain) != plain) {
		return fmt.Errorf("%q is not a clean, absolute path", plain)
	}
	*n = name(plain)
	return err
}

// describe is the entry for a path with some mode and owner, less its content.
func describe(path string, mode fs.FileMode, of host.Owner) file {
	f := file{Path: name(path), Mode: fmt.Sprintf("%06o", host.PosixMode(mode))}
	if of != host.Me() {
		f.Owner = new(owner(of))
	}
	return f
}

func stampOf(stat host.Stat) string {
	if !stat.Exists || stat.IsFolder() {
		return ""
	}
	return fmt.Sprint(stat.Size, "@", stat.Modified)
}

func (f file) mode() fs.FileMode {
	posix, _ := strconv.ParseUint(f.Mode, 8, 32)
	return host.FileMode(uint32(posix))
}

// entry is the file as a git tree can have it.
func (f file) entry() git.Entry {
	switch mode := f.mode(); {
	case f.Blob == "":
		return git.Entry{}
	case mode&fs.ModeSymlink != 0:
		return git.Entry{Mode: git.ModeSymlink, ID: f.Blob}
	case mode&0o100 != 0:
		return git.Entry{Mode: git.ModeExecutable, ID: f.Blob}
	}
	return git.Entry{Mode: git.ModeFile, ID: f.Blob}
}

// shape is what the entry says of its path, less the content.
func (m manifest) shape(f file) history.File {
	if f.Mode == "" {
		return history.File{}
	}
	shape := history.File{Kind: host.Stat{Mode: f.mode(), Exists: true}.Kind(), Mode: f.mode() & host.ModeBits, KnownMode: history.WholeMode}
	if m.Saver != nil {
		shape.Owner = new(history.Owner(*cmp.Or(f.Owner, &m.Saver.Owner)))
	}
	return shape
}

// leftOut lists the paths that should have been saved and were not, and those that were skipped by choice.
func (m manifest) leftOut() (unsaved []history.Problem, skipped []string) {
	for _, o := range m.Outside {
		if o.Reason != "" {
			unsaved = append(unsaved, history.Problem{Path: string(o.Path), Reason: o.Reason})
		} else {
			skipped = append(skipped, string(o.Path))
		}
	}
	return unsaved, skipped
}

// repoOf is the state's innermost repository around a path.
func (m manifest) repoOf(path string) (found repo) {
	for _, r := range m.Repos {
		if len(r.Dir) > len(found.Dir) && pathname.Within(string(r.Dir), path) {
			found = r
		}
	}
	return found
}

// The reasons for which a content that was saved is erased.
const (
	forgottenReason = "it was forgotten on request"
	thinnedReason   = "it is large, and this version was dropped to make room"
)

// erase takes out the contents that gone accepts, and records why they are unknown now.
func (m *manifest) erase(reason string, gone func(file) bool) (erased bool) {
	m.Files = slices.DeleteFunc(m.Files, func(f file) bool {
		if f.Blob == "" || !gone(f) {
			return false
		}
		m.Outside, erased = append(m.Outside, outside{Path: f.Path, Reason: reason}), true
		return true
	})
	for _, r := range m.Repos {
		for i, f := range r.Staged {
			if f.Blob != "" && gone(f) { // its own repository may still have it
				r.Staged[i].Object, r.Staged[i].Blob, erased = cmp.Or(f.Object, f.Blob), "", true
			}
		}
	}
	return erased
}

type stored struct {
	header
	Content manifest `json:"content"`
}

// loadStored reads a state's content, with the paths that it was saved with.
func (o opened) loadStored(state State) (manifest, error) {
	var record stored
	data, err := o.db.Read(state.record)
	if err == nil && json.Unmarshal(data, &record, lenient) != nil {
		err = objects.ErrDamaged
	}
	if err != nil {
		return manifest{}, fmt.Errorf("the saved state %s cannot be read: %w", state.ID, err)
	}
	return record.Content, nil
}

// load reads a state's content, for where its project is now.
func (o opened) load(state State) (manifest, error) {
	m, err := o.loadStored(state)
	if state.movedFrom == "" {
		return m, err
	}
	move := func(n *name) { *n = name(state.follow(string(*n))) }
	moveAll := func(files []file) {
		for i := range files {
			move(&files[i].Path)
		}
	}
	moveAll(m.Files)
	moveAll(m.Modes)
	for i := range m.Scope {
		move(&m.Scope[i])
	}
	for i := range m.Outside {
		move(&m.Outside[i].Path)
	}
	for i := range m.Repos {
		move(&m.Repos[i].Dir)
		moveAll(m.Repos[i].Staged)
	}
	return m, err
}

// follow is where a path that the state was saved with is now.
func (s State) follow(path string) string {
	if s.movedFrom != "" && pathname.Within(s.movedFrom, path) {
		return s.Project + path[len(s.movedFrom):]
	}
	return path
}

func newState(label Label) State {
	id := strings.ToLower(rand.Text()[:8])
	return State{ID: id, ref: id, Time: time.Now(), Label: label.scrubbed(), mark: markOf(label.Project)}
}

// commit writes a state whose blobs are in the store or the batch. Its ref comes
// last, so a save that is cut short leaves only objects that nothing names.
func (o opened) commit(batch *objects.Batch, state *State, m manifest) (err error) {
	tree := objects.NewTree()
	add := func(top string, files []file) (count int) {
		for _, f := range files {
			if f.Blob != "" {
				tree.Add(top+string(f.Path), f.entry())
				count++
			}
		}
		return count
	}
	state.files = add("files", m.Files)
	for _, r := range m.Repos {
		add("staged", r.Staged)
		for _, dropped := range r.Refs {
			if dropped.Pack != "" {
				tree.Add("packs/"+dropped.Commit+".pack", git.Entry{Mode: git.ModeFile, ID: dropped.Pack})
			}
		}
	}
	h := header{state.ID, state.Time, state.Label, &state.files, state.mark, state.origin, state.undone}
	h.Project = cmp.Or(state.movedFrom, state.Project)
	text, err := json.Marshal(stored{h, m}, lenient)
	if err != nil {
		return err
	}
	if state.record, err = batch.Write("blob", text); err != nil {
		return err
	}
	tree.Add("state.json", git.Entry{Mode: git.ModeFile, ID: state.record})
	if state.commit, state.tree, err = batch.Commit(tree, state.Time, fmt.Sprintf("%s in %q", h.Occasion, h.Project)); err != nil {
		return err
	}
	if err := batch.Flush(); err != nil {
		return err
	}
	state.unscrubbed = false
	return o.db.SetRef(state.ref, state.commit)
}

// rewrite stores a state again under its own id, if change reports that it has changed it.
func (o opened) rewrite(state *State, change func(*manifest) bool) error {
	m, err := o.loadStored(*state)
	if err != nil || !change(&m) {
		return err
	}
	batch := o.db.NewBatch()
	defer batch.Discard()
	rewritten := *state // whose new objects count only once its ref names them
	if err := o.commit(batch, &rewritten, m); err != nil {
		return err
	}
	*state = rewritten
	return nil
}

func (m manifest) digest() string {
	text, _ := json.Marshal(m, lenient) // it has been stored this way
	return oid.Blob(text)
}
