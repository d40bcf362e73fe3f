package gitfloor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// Occasion is why a state was saved.
type Occasion string

// The occasions.
const (
	AtPrompt      Occasion = "prompt"
	BeforeCommand Occasion = "command"
	AtTurnEnd     Occasion = "turn-end"
	OnFileChange  Occasion = "file-change"
	BeforeRestore Occasion = "restore"
	OnRequest     Occasion = "request"
)

// Label says what a state belongs to.
type Label struct {
	Occasion Occasion `json:"occasion"`
	// Project is the folder, as the function Project gives it, that the state is listed under.
	Project string `json:"project"`
	Session string `json:"session,omitempty"`
	// Prompt is the prompt_id that Claude Code gives its hooks.
	Prompt string `json:"prompt,omitempty"`
	Note   string `json:"note,omitempty"`
}

// State is one saved state. Its paths are real, and in the model's form.
type State struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Label
	// Unsaved are the paths that could not be saved, which a restore leaves alone.
	Unsaved []Problem `json:"-"`

	manifest manifest
}

// Problem is something that could not be done to a path.
type Problem struct {
	Path, Reason string
}

// Files is how many files' contents the state holds.
func (s State) Files() int {
	return len(slices.DeleteFunc(slices.Clone(s.manifest.Files), func(f file) bool { return f.Blob == "" }))
}

// manifest is a state's content, as it is stored.
type manifest struct {
	// Scope are the folders that the state accounts for in full. A path in one
	// that is not among Files was as its repository's Head has it, or absent.
	Scope []name `json:"scope,omitempty"`
	Repos []repo `json:"repos,omitempty"`
	Files []file `json:"files,omitempty"`
	// Outside are the paths in Scope that it says nothing of, and why if that is a loss.
	Outside []outside `json:"outside,omitempty"`
}

type repo struct {
	Dir  name   `json:"dir"`
	Head string `json:"head,omitempty"`
	// Staged are the index's entries that differ from Head.
	Staged []file `json:"staged,omitempty"`
	Refs   []ref  `json:"refs,omitempty"`
}

// file is what a path held. With no Mode it was absent.
type file struct {
	Path name `json:"path"`
	// Mode is git's kind of octal mode, with all of the permission bits.
	Mode string `json:"mode,omitempty"`
	Blob string `json:"blob,omitempty"`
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
	Path   name   `json:"path"`
	Reason string `json:"reason,omitempty"`
}

// name is a path. JSON cannot hold every byte that one can, so it is stored
// with percent escapes.
type name string

func (n name) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(n)}).EscapedPath()), nil
}

func (n *name) UnmarshalText(text []byte) error {
	plain, err := url.PathUnescape(string(text))
	if *n = name(plain); err == nil && (!path.IsAbs(plain) || path.Clean(plain) != plain) {
		return fmt.Errorf("%q is not a clean, absolute path", plain)
	}
	return err
}

const (
	fileKind   = "100"
	linkMode   = git.ModeSymlink
	folderKind = "040"
)

func modeOf(kind string, permissions fs.FileMode) string {
	return fmt.Sprintf("%s%03o", kind, permissions)
}

func (f file) isFolder() bool { return strings.HasPrefix(f.Mode, folderKind) }

func (f file) permissions() fs.FileMode {
	mode, _ := strconv.ParseUint(f.Mode, 8, 32)
	return fs.FileMode(mode).Perm()
}

// entry is the file as a git tree can have it.
func (f file) entry() git.Entry {
	switch {
	case f.Mode == linkMode:
		return git.Entry{Mode: linkMode, ID: f.Blob}
	case f.permissions()&0o100 != 0:
		return git.Entry{Mode: git.ModeExecutable, ID: f.Blob}
	}
	return git.Entry{Mode: git.ModeFile, ID: f.Blob}
}

type stored struct {
	State
	Content manifest `json:"content"`
}

// commit writes a state whose blobs are in the store. Its ref comes last, so a
// save that is cut short leaves only objects that nothing names.
func (s Store) commit(state *State) error {
	if state.ID == "" {
		state.ID, state.Time = strings.ToLower(rand.Text()[:8]), time.Now()
	}
	text, err := json.Marshal(stored{*state, state.manifest}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	blob, err := s.writeObject("blob", text)
	if err != nil {
		return err
	}
	root := newFolder()
	root.add("state.json", git.Entry{Mode: git.ModeFile, ID: blob})
	addAll := func(top string, files []file) {
		for _, f := range files {
			if f.Blob != "" {
				root.add(top+string(f.Path), f.entry())
			}
		}
	}
	addAll("files", state.manifest.Files)
	for _, r := range state.manifest.Repos {
		addAll("staged", r.Staged)
		for _, dropped := range r.Refs {
			if dropped.Pack != "" {
				root.add("packs/"+dropped.Commit+".pack", git.Entry{Mode: git.ModeFile, ID: dropped.Pack})
			}
		}
	}
	tree, err := s.writeTree(root)
	if err != nil {
		return err
	}
	who := fmt.Sprintf("prewind <> %d +0000", state.Time.Unix())
	commit, err := s.writeObject("commit", fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %s\n\n%s in %q\n", tree, who, who, state.Occasion, state.Project))
	if err != nil {
		return err
	}
	state.Unsaved = state.manifest.unsaved()
	return s.writeFile([]byte(commit+"\n"), state.ref())
}

func (s State) ref() string { return "refs/floor/" + s.ID }

func (m manifest) unsaved() (problems []Problem) {
	for _, o := range m.Outside {
		if o.Reason != "" {
			problems = append(problems, Problem{string(o.Path), o.Reason})
		}
	}
	return problems
}

// States lists the states of a folder's project, or with no folder of all
// projects, newest first. Outside a repository, those of the folders around and
// inside it count too. An error may come with the states that could be read.
func (s Store) States(ctx context.Context, folder string) (states []State, err error) {
	if !s.exists() {
		return nil, nil
	}
	refs, err := s.repo().Run(ctx, "for-each-ref", "--format=%(objectname) %(contents:subject)", "refs/floor")
	if err != nil {
		return nil, err
	}
	var wanted []string
	project := ""
	if folder != "" {
		project = Project(folder)
	}
	for line := range strings.Lines(refs) {
		commit, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		_, quoted, _ := strings.Cut(subject, " in ")
		if of, _ := strconv.Unquote(quoted); project == "" || of == project || !git.IsTop(of) && host.Within(of, project) || !git.IsTop(project) && host.Within(project, of) && !git.IsTop(of) {
			wanted = append(wanted, commit+":state.json")
		}
	}
	var damage error
	err = s.repo().Objects(ctx, wanted, func(id string, _ int64, data io.Reader) error {
		var record stored
		if err := json.UnmarshalRead(data, &record); err != nil {
			damage = fmt.Errorf("the saved state %s is damaged: %w", id, err)
			return nil
		}
		record.manifest, record.Unsaved = record.Content, record.Content.unsaved()
		states = append(states, record.State)
		return nil
	})
	slices.SortFunc(states, func(a, b State) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID)) })
	return states, errors.Join(err, damage)
}
