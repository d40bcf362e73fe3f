package replay

import (
	"maps"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
)

// Between lists the files at or under some paths, or with none all files, that differ from one time to another.
// A zero time is the present.
func (h *History) Between(from, to time.Time, paths ...string) []history.Difference {
	names := within(h.pathsAt(from, to), paths)
	all := make([]history.Difference, len(names))
	parallel.Each(len(names), func(i int) {
		before, after := h.At(names[i], from), h.At(names[i], to)
		if before.Same(after) && before.Earlier == nil && after.Earlier == nil {
			return
		}
		d := history.Difference{Path: names[i], Before: before, After: after, Causes: h.Causes(names[i], from, to)}
		if len(d.Causes) > 0 || before.Known && after.Known {
			all[i] = d
		}
	})
	return slices.DeleteFunc(all, func(d history.Difference) bool { return d.Path == "" })
}

// Compare is what Between has for one file, even if that has not changed.
func (h *History) Compare(name string, from, to time.Time) history.Difference {
	return history.Difference{Path: name, Before: h.At(name, from), After: h.At(name, to), Causes: h.Causes(name, from, to)}
}

// MadeIn reports whether a session is known to have had a part in a difference.
func MadeIn(d history.Difference, session string) bool {
	return slices.ContainsFunc(d.Causes, func(c history.Cause) bool { return c.Session == session && c.By != history.Outside && !c.Guessed })
}

// pathsAt is Paths, with those that the floor saved at some times.
func (h *History) pathsAt(times ...time.Time) []string {
	names := h.Paths()
	for _, at := range times {
		if saved := h.saved[at.UnixNano()]; saved != nil {
			names = slices.AppendSeq(names, maps.Keys(saved.files()))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// savedTree is a Saved that is read once.
type savedTree struct {
	id    string
	files func() map[string]history.File
}

// SavedAt is the id of the state that the floor saved at some time, or empty.
func (h *History) SavedAt(at time.Time) string {
	if saved := h.saved[at.UnixNano()]; saved != nil {
		return saved.id
	}
	return ""
}

// savedAt is what the floor saved of the path at some time, or nil.
func (t *track) savedAt(at time.Time) *value {
	saved := t.saved[at.UnixNano()]
	if saved == nil {
		return nil
	}
	file, ok := saved.files()[t.path]
	if !ok {
		return nil
	} else if file.Kind == checkpoint.Folder {
		return absent
	}
	if v := t.load(file, history.InFloor); v.whole() {
		return v
	}
	return nil
}
