package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
)

// floorForget looks at every path before it erases anything.
func (a *app) floorForget(ctx context.Context, p place, arguments []string) error {
	names, costly := p.absolute(arguments), false
	for _, name := range names {
		planned, err := p.PlanForget(ctx, name)
		if err != nil {
			return err
		} else if planned.Versions+len(planned.Refs)+len(planned.Remains) == 0 {
			return fmt.Errorf("nothing is saved of %s: check its spelling", pathname.Display(name))
		}
		costly = a.printCost(planned, p.folder) || costly
	}
	if costly {
		a.out.Blank()
		if err := a.confirm(ctx, "This cannot be undone."); err != nil {
			return err
		}
	}
	var outcome error
	for _, name := range names {
		progress := term.StartProgress(os.Stderr, "Erasing")
		forgotten, err := p.Forget(ctx, name)
		progress.Done()
		if err != nil {
			return err
		}
		if !a.printForgotten(forgotten, name, p.folder) {
			outcome = errReported
		}
	}
	return outcome
}

// printCost shows what forgetting would lose for good, and reports whether there is any.
func (a *app) printCost(f gitfloor.Forgetting, folder string) bool {
	var rows [][]string
	for _, name := range f.OnlyCopies {
		rows = append(rows, []string{pathname.Relative(folder, name), "a version that is not on the disk"})
	}
	for _, ref := range f.Refs {
		rows = append(rows, []string{ref, "all of its saved commits, since they have the file"})
	}
	for _, id := range f.Damaged {
		rows = append(rows, []string{"state " + id, "all of it, since it is damaged and cannot be searched"})
	}
	a.section(term.Bad, "This takes what may be the ONLY copy of:", rows)
	return len(rows) > 0
}

// printForgotten reports whether the content is gone from the store.
func (a *app) printForgotten(f gitfloor.Forgetting, name, folder string) bool {
	shown := pathname.Relative(folder, name)
	if len(f.Remains) > 0 {
		var rows [][]string
		for _, other := range f.Remains {
			rows = append(rows, []string{"prewind floor forget " + shellword.Path(pathname.Relative(folder, other))})
		}
		where := "its text is STILL inside other saved files"
		if !slices.ContainsFunc(f.Remains, func(name string) bool { return path.Base(name) != ".git" }) {
			where = "it may STILL be in a saved repository's history"
		}
		a.section(term.Bad, "The saved versions of "+shown+" are gone, but "+where+". To take those too:", rows)
		return false
	}
	a.out.Line(term.Plain, "Erased %s of %s", term.Count(f.Versions+len(f.Refs), "saved version"), shown)
	for _, other := range f.Copies {
		a.out.Line(term.Plain, "%s had the same content, which is erased there too.", pathname.Relative(folder, other))
	}
	if host.Exists(name) {
		a.out.Line(term.Warn, "%s is still on the disk, so the hooks will save it again unless you list it in %s.", shown, workplace.IgnoreFile)
	}
	return true
}
