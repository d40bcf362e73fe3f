package gitfloor

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/writer"
)

// marking finds the objects that some states need. It reads each tree once, and no state's record.
type marking struct {
	opened
	needed map[string]bool
	// flaws has the trees that have lost something, in themselves or further down.
	flaws map[string]flaw
	// failure is an error that is not damage, after which nothing can be told.
	failure error
}

type flaw uint8

const (
	lostFile flaw = 1 << iota
	lostTree
)

func (o opened) newMarking() *marking {
	return &marking{opened: o, needed: map[string]bool{}, flaws: map[string]flaw{}}
}

// need reports whether an object is new to the marking.
func (m *marking) need(id string) bool {
	if m.needed[id] {
		return false
	}
	m.needed[id] = true
	return true
}

func (m *marking) markTree(tree string) flaw {
	if !m.need(tree) && m.flaws[tree]&lostTree == 0 { // one that was lost may have been mended since
		return m.flaws[tree]
	}
	entries, err := m.db.Entries(tree)
	var found flaw
	if errors.Is(err, objects.ErrDamaged) {
		found = lostTree
	} else if err != nil {
		m.failure = err
	}
	for _, entry := range entries {
		if entry.Mode == objects.TreeMode {
			found |= m.markTree(entry.ID)
			continue
		}
		if m.need(entry.ID) && !m.db.Has(entry.ID) {
			m.flaws[entry.ID] = lostFile
		}
		found |= m.flaws[entry.ID]
	}
	delete(m.flaws, tree)
	if found != 0 {
		m.flaws[tree] = found
	}
	return found
}

// sweep deletes some states, and then all that no state needs. It returns the ids
// of the states that cannot be read, or have lost a file, or have one of the unsound
// objects. The caller is Alone.
func (o opened) sweep(ctx context.Context, dropped []string, unsound ...string) (damaged []string, err error) {
	writer.Clean(o.db)
	if err := o.db.DeleteRefs(dropped...); err != nil {
		return nil, err
	}
	states, unreadable, err := o.list(ctx)
	if err != nil {
		return nil, err
	}
	m := o.newMarking()
	for _, id := range unsound {
		m.flaws[id] = lostFile
	}
	for _, state := range states {
		flawed, err := m.markState(state)
		if err != nil {
			return nil, err
		} else if flawed {
			damaged = append(damaged, state.ID)
		}
	}
	if err := m.markUnreadable(unreadable); err != nil {
		return nil, err
	}
	if err := errors.Join(m.failure, ctx.Err()); err != nil {
		return nil, err
	}
	return slices.Concat(unreadable, damaged), o.db.Sweep(m.needed)
}

// markState first writes a state again if its note has to be scrubbed, or if it has
// lost a tree: its record names every file, so the trees can be made anew.
func (m *marking) markState(state State) (flawed bool, err error) {
	if state.unscrubbed || m.markTree(state.tree)&lostTree != 0 {
		err := m.rewrite(&state, func(*manifest) bool { return true })
		if err != nil && !errors.Is(err, objects.ErrDamaged) && !host.IsFull(err) {
			return false, err
		}
	}
	m.need(state.commit)
	return m.markTree(state.tree) != 0, nil
}

// markUnreadable keeps what git can still get out of the states that cannot be
// read, until they are old. A ref that leads nowhere only stops git, and is deleted.
func (m *marking) markUnreadable(names []string) error {
	refs, err := m.db.Refs()
	var useless []string
	for _, name := range names {
		tree, damage := m.db.TreeOf(refs[name])
		info, _ := os.Stat(m.db.Path("refs", "floor", name))
		if damage != nil && !errors.Is(damage, objects.ErrDamaged) {
			return damage
		}
		if damage != nil || info != nil && time.Since(info.ModTime()) > m.limits.Age {
			useless = append(useless, name)
			continue
		}
		m.need(refs[name])
		m.markTree(tree)
	}
	return errors.Join(err, m.db.DeleteRefs(useless...))
}
