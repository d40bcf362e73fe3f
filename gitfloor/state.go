package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/redact"
)

// Occasion is why a state was saved.
type Occasion string

// The occasions.
const (
	AtPrompt       Occasion = "prompt"
	BeforeCommand  Occasion = "command"
	AtTurnEnd      Occasion = "turn-end"
	AtSessionStart Occasion = "session-start"
	BeforeEdit     Occasion = "edit"
	OnFileChange   Occasion = "file-change"
	BeforeRestore  Occasion = "restore"
	BeforeUndo     Occasion = "undo"
	OnRequest      Occasion = "request"
	// BeforeRewind is for the files that Claude Code's own rewind could overwrite.
	BeforeRewind Occasion = "rewind"
)

// isWhole reports whether a state saved on the occasion has all of its project's uncommitted work, and nothing else.
func (o Occasion) isWhole() bool { return o == AtPrompt || o == AtTurnEnd || o == AtSessionStart }

// Label says what a state belongs to.
type Label struct {
	Occasion Occasion `json:"occasion"`
	// Project is the top of the working tree, or else the folder, that the state is listed under. To save, any folder in it will do.
	Project string `json:"project"`
	Session string `json:"session,omitempty"`
	// Prompt is the prompt_id that Claude Code gives its hooks.
	Prompt string `json:"prompt,omitempty"`
	// Note is a few words on the occasion. Before a command it is that command, of
	// which only what is known to be harmless is kept.
	Note string `json:"note,omitempty"`
}

const maxNote = 80

func (l Label) scrubbed() Label {
	if l.Occasion == BeforeCommand {
		l.Note = redact.Outline(l.Note, maxNote)
	}
	return l
}

// State is one saved state. Its paths are real, and in the model's form.
type State struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Label
	// Unsaved are the paths that could not be saved, and Skipped those that were left
	// out by choice. Only the call that saved the state sets them.
	Unsaved []history.Problem `json:"unsaved,omitempty"`
	Skipped []string          `json:"skipped,omitempty"`

	ref, commit string
	// record is the blob of state.json, and tree the commit's tree.
	record, tree string
	files        int
	mark         mark
	// movedFrom is the path that the project had, if it has another now.
	movedFrom string
	origin    string
	undone    bool
	// unscrubbed is set if the stored note has more than Note.
	unscrubbed bool
}

// Files is how many files' contents the state holds.
func (s State) Files() int { return s.files }

// header is the part of state.json that comes before the content.
type header struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Label
	Files *int `json:"files,omitempty"`
	Mark  mark `json:"mark,omitzero"`
	// Origin is the project from which a restore was asked for, if that was another.
	Origin string `json:"origin,omitempty"`
	// Undone is set once the restore that this state came before has been undone.
	Undone bool `json:"undone,omitzero"`
}

var lenient = jsontext.AllowInvalidUTF8(true)

// readHeader stops before the content, which may run to megabytes.
func readHeader(data io.Reader) (h header, err error) {
	decoder, members := jsontext.NewDecoder(data, lenient), map[string]jsontext.Value{}
	_, err = decoder.ReadToken()
	for err == nil && decoder.PeekKind() == '"' {
		var name jsontext.Token
		name, err = decoder.ReadToken()
		key := name.String()
		if key == "content" {
			break
		}
		value, _ := decoder.ReadValue() // a missing one fails below
		members[key] = value.Clone()
	}
	text, _ := json.Marshal(members, lenient)
	if json.Unmarshal(text, &h, lenient) != nil || h.ID == "" {
		return h, errors.New("it has no id")
	}
	return h, err
}

func (o opened) readState(commit string) (state State, err error) {
	tree, err := o.db.TreeOf(commit)
	if err != nil {
		return state, err
	}
	record, err := o.db.Find(tree, "state.json")
	if err != nil {
		return state, err
	}
	var h header
	err = o.db.Peek(record.ID, func(_ string, _ int64, data io.Reader) (err error) {
		h, err = readHeader(data)
		return err
	})
	state = State{ID: h.ID, Time: h.Time, Label: h.scrubbed(), commit: commit, tree: tree, record: record.ID, mark: h.Mark, origin: h.Origin, undone: h.Undone}
	state.unscrubbed = state.Note != h.Note
	if h.Files != nil {
		state.files = *h.Files
	} else if files, _ := o.db.Find(tree, "files"); files.ID != "" {
		state.files = o.countFiles(files.ID)
	}
	return state, err
}

func (o opened) countFiles(tree string) (count int) {
	entries, _ := o.db.Entries(tree) // a restore reports any damage
	for _, entry := range entries {
		if entry.Mode == objects.TreeMode {
			count += o.countFiles(entry.ID)
		} else {
			count++
		}
	}
	return count
}

// list reads every state, newest first, and says by id which cannot be read.
func (o opened) list(ctx context.Context) (states []State, damaged []string, err error) {
	if !o.exists() {
		return nil, nil, nil
	}
	refs, err := o.db.Refs()
	if err != nil {
		return nil, nil, err
	}
	commits := slices.Compact(slices.Sorted(maps.Values(refs)))
	read, failures := make([]State, len(commits)), make([]error, len(commits))
	parallel.Each(len(commits), func(i int) {
		if ctx.Err() == nil {
			read[i], failures[i] = o.readState(commits[i])
		}
	})
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		switch at, _ := slices.BinarySearch(commits, refs[ref]); {
		case errors.Is(failures[at], objects.ErrDamaged):
			damaged = append(damaged, ref)
		case failures[at] != nil:
			return nil, nil, failures[at]
		default:
			read[at].ref = ref
			states = append(states, read[at])
		}
	}
	slices.SortFunc(states, func(a, b State) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(a.ID, b.ID)) })
	return states, damaged, ctx.Err()
}

// States lists the states of a folder's project, or with no folder of all projects,
// newest first. damaged are the ids of the states, of any project, that cannot be read.
func (s Store) States(ctx context.Context, folder string) (states []State, damaged []string, err error) {
	states, damaged, err = s.open().list(ctx)
	if folder != "" {
		states = OfProject(states, folder)
	}
	return states, damaged, err
}

// ErrNoState is the error for asking for a state that the store does not have.
var ErrNoState = errors.New("there is no saved state")

// Find returns the state with an id, or the start of one, in any project. If it is
// of a folder's project, and that has moved, it is for the new path.
func (s Store) Find(ctx context.Context, folder, id string) (State, error) {
	all, damaged, err := s.States(ctx, "")
	if err != nil {
		return State{}, err
	}
	var found []State
	for _, state := range slices.Concat(OfProject(all, folder), all) {
		if id != "" && strings.HasPrefix(state.ID, id) {
			found = append(found, state)
		}
	}
	switch {
	case slices.ContainsFunc(found, func(state State) bool { return state.ID != found[0].ID }):
		return State{}, fmt.Errorf("%q starts the ids of several saved states: give more of it", id)
	case len(found) > 0:
		return found[0], nil
	case slices.Contains(damaged, id):
		return State{}, fmt.Errorf("the saved state %s is damaged, and cannot be read", id)
	}
	return State{}, fmt.Errorf("%w %q", ErrNoState, id)
}
