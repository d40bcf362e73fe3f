package gitsource

import (
	"context"
	"path"
	"sync"

	"github.com/prewind/prewind/internal/pathname"
)

// ignores remembers which paths git ignores.
type ignores struct {
	source
	ctx context.Context

	mutex   sync.Mutex
	answers map[string]bool
}

func newIgnores(ctx context.Context, s source) *ignores {
	return &ignores{source: s, ctx: ctx, answers: map[string]bool{}}
}

func (i *ignores) ignored(name string) bool {
	if !pathname.Within(i.Dir, name) {
		return false
	}
	i.fetch([]string{name})
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.answers[name]
}

// fetch asks git about those of some paths that are neither known nor tracked.
func (i *ignores) fetch(names []string) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	var asked []string
	for _, name := range names {
		_, known := i.answers[name]
		if !known && name != i.Dir && !i.tracked(i.Relative(name)) {
			asked = append(asked, i.Relative(name))
		}
	}
	i.ask(asked)
}

// ask halves a list that fails, since one path behind a symlink fails them all.
func (i *ignores) ask(names []string) {
	if len(names) == 0 {
		return
	}
	matched, err := i.Ignored(i.ctx, names)
	if err != nil && len(names) > 1 {
		i.ask(names[:len(names)/2])
		i.ask(names[len(names)/2:])
		return
	}
	for _, name := range names {
		i.answers[path.Join(i.Dir, name)] = matched[name]
	}
}

// tracked reports whether the index has anything at or under a path from the top.
func (s source) tracked(name string) bool {
	_, found := s.index.Find(name)
	return found || !s.index.Whole().Inside(name).Empty()
}
