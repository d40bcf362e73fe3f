package gitsource

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/replay"
)

// trees are the files of all the heads: how each differs from the one before, and what they have in common.
type trees struct {
	// edits are by path, in order. The Step of each is the head that it led to.
	edits map[string][]git.Edit
	// last is the last head's whole tree, and names are the paths in any head. Both are lazy.
	last  func() git.Entries
	names func() []string
}

func (s source) readTrees(ctx context.Context, heads []replay.Head) (*trees, error) {
	t := &trees{edits: map[string][]git.Edit{}}
	t.last = sync.OnceValue(func() git.Entries {
		if s.head == "" {
			return nil
		}
		entries, _ := s.Tree(context.WithoutCancel(ctx), s.head) // what cannot be read offers no file
		return entries
	})
	t.names = sync.OnceValue(t.listNames)

	var steps []string
	var reached []int // the head that each step leads to
	for i := 1; i < len(heads); i++ {
		from, to := heads[i-1].Commit, heads[i].Commit
		switch {
		case from == to:
		case from != "" && to != "":
			steps, reached = append(steps, to+" "+from), append(reached, i)
		default:
			entries, err := s.Tree(ctx, from+to)
			if err != nil {
				return nil, err
			}
			t.addWhole(i, entries, to != "")
		}
	}
	err := s.Edits(ctx, steps, nil, func(edit git.Edit) {
		edit.Step = reached[edit.Step]
		t.add(edit)
	})
	for _, edits := range t.edits {
		slices.SortFunc(edits, func(a, b git.Edit) int { return a.Step - b.Step })
	}
	return t, err
}

func (t *trees) add(edit git.Edit) {
	if edit.Old.Blob() || edit.New.Blob() {
		t.edits[edit.Path] = append(t.edits[edit.Path], edit)
	}
}

// addWhole adds a step from no commit to one with some files, or the other way.
func (t *trees) addWhole(head int, entries git.Entries, appear bool) {
	for name, entry := range entries {
		if appear {
			t.add(git.Edit{Step: head, Path: name, New: entry})
		} else {
			t.add(git.Edit{Step: head, Path: name, Old: entry})
		}
	}
}

// entry is what a head has at a path.
func (t *trees) entry(head int, name string) git.Entry {
	edits := t.edits[name]
	if len(edits) == 0 {
		return t.last()[name]
	}
	next := slices.IndexFunc(edits, func(edit git.Edit) bool { return edit.Step > head })
	if next < 0 {
		return edits[len(edits)-1].New
	}
	return edits[next].Old
}

func (t *trees) listNames() []string {
	names := slices.Collect(maps.Keys(t.edits))
	for name, entry := range t.last() {
		if entry.Blob() && t.edits[name] == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// under lists the paths at or under one.
func (t *trees) under(name string) (found []string) {
	names, folder := t.names(), strings.TrimSuffix(name, "/")
	if _, isFile := slices.BinarySearch(names, name); isFile {
		found = append(found, name)
	}
	first, _ := slices.BinarySearch(names, folder+"/")
	end, _ := slices.BinarySearch(names, folder+"0") // the character after the slash
	return append(found, names[first:end]...)
}
