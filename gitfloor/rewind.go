package gitfloor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/writer"
)

// Differences lists the changes that would give the files of a state, which is of single files, their content back.
func (internals) Differences(s Store, state State) (changes []history.Change, err error) {
	o := s.open()
	m, err := o.load(state)
	if err != nil {
		return nil, err
	}
	account := m.account()
	paths := slices.AppendSeq(slices.Collect(maps.Keys(account.listed)), maps.Keys(account.scope))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		then := m.shape(account.listed[path])
		then.ID = account.listed[path].Blob
		if now, err := writer.Read(path); err == nil && !account.outside[path] && !now.SameContent(then) {
			changes = append(changes, history.Change{Path: path, From: now, To: then})
		}
	}
	return changes, nil
}

// Drop deletes a state that turned out not to be needed.
func (internals) Drop(ctx context.Context, s Store, state State) error {
	o := s.open()
	return o.db.Shared(ctx, func() error { return o.db.DeleteRefs(state.ref) })
}

// JoinRewind makes one undo take back both a rewind and a restore that followed it. before is the state from
// before the rewind, and rewound are the paths that it changed. restore is the one that Apply returned, or the
// zero State. The note starts with history.Rewind.
func (internals) JoinRewind(ctx context.Context, s Store, before State, rewound []string, restore State, note string) error {
	o := s.open()
	return o.db.Shared(ctx, func() (err error) {
		var later manifest
		if restore.ref != "" {
			if later, err = o.loadStored(restore); err != nil {
				return err
			}
		}
		before.Occasion, before.Note = BeforeRestore, note
		err = o.rewrite(&before, func(m *manifest) bool {
			*m = m.narrowedTo(rewound).joined(later)
			return true
		})
		if err != nil || restore.ref == "" {
			return err
		}
		return o.db.DeleteRefs(restore.ref)
	})
}

// narrowedTo is what a manifest of single files has at some of them, each with what is there now as its After.
func (m manifest) narrowedTo(paths []string) manifest {
	narrowed, listed := manifest{Saver: m.Saver}, m.account().listed
	for _, path := range paths {
		f := cmp.Or(listed[path], file{Path: name(path)})
		now, _ := writer.Read(path) // then the undo warns that it has changed again
		f.After = cmp.Or(now.ID, "none")
		narrowed.Files = append(narrowed.Files, f)
	}
	return narrowed
}

// joined adds the files of a later manifest that this one does not have.
func (m manifest) joined(later manifest) manifest {
	listed := m.account().listed
	m.Files = append(m.Files, slices.DeleteFunc(later.Files, func(f file) bool { return listed[string(f.Path)].Path != "" })...)
	m.Outside = later.Outside
	return m
}

// UndoOfRewind marks a plan as one that undoes a rewind of which the store has no record, so that
// the next undo goes further back, and does not take this one back.
func (internals) UndoOfRewind(p Plan) Plan {
	p.undoesRewind = true
	return p
}

// causeOf is what changed the files that a state was saved before, if that was a restore or a rewind.
func causeOf(state *State) *history.Cause {
	cause := history.Cause{By: history.Outside, Tool: history.Restore, Time: state.Time}
	if state.isBeforeRewind() {
		cause.Tool, cause.Session = history.Rewind, state.Session
	}
	return &cause
}

// isBeforeRewind reports whether the state is the one that undoes a rewind.
func (s State) isBeforeRewind() bool {
	return s.Occasion == BeforeRestore && strings.HasPrefix(s.Note, history.Rewind)
}
