package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/guard"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shell"
	"github.com/prewind/prewind/internal/workplace"
	"github.com/prewind/prewind/internal/writer"
)

// Apply carries a plan out, and then reads the tree again. It first saves all that
// it is about to change, as the state that it returns, and leaves alone whatever it
// could not save. The problems are what is not as planned. With an error, it changed nothing.
//
// A plan that replaces and deletes nothing is carried out even if the store cannot be
// written. The state then has no ID, and its Unsaved says why.
func (s Store) Apply(ctx context.Context, plan Plan, note string) (undo State, problems []history.Problem, err error) {
	o := s.open()
	if plan.Err != nil {
		return undo, nil, plan.Err
	} else if o.dir == "" {
		return undo, nil, errNoDir
	}
	label := Label{Occasion: BeforeRestore, Project: plan.Project, Note: note}
	if plan.undoes != nil || plan.undoesRewind {
		label.Occasion = BeforeUndo
	}
	// The shared lock keeps a prune from taking the saved contents away meanwhile.
	err = o.db.InTurn(ctx, func() error {
		return o.db.Shared(ctx, func() (err error) {
			w := writer.Writer{Notes: fallbackNotes{o.db, map[string][]byte{}}}
			w.SaveUndo = func(changes []history.Change) ([]history.Problem, error) {
				if len(changes)+len(plan.repos) == 0 {
					return nil, nil
				}
				undo, err = o.saveUndo(ctx, label, plan, changes)
				if err != nil && onlyAdds(changes, plan.repos) {
					undo.Unsaved = []history.Problem{{Path: o.dir, Reason: err.Error()}}
					return nil, nil
				}
				return undo.Unsaved, err
			}
			problems, err = w.Apply(ctx, plan.Changes)
			if err != nil && undo.ref != "" { // there is nothing for it to undo
				return errors.Join(err, o.db.DeleteRefs(undo.ref))
			} else if err != nil {
				return err
			}
			problems = o.finish(context.WithoutCancel(ctx), plan, problems)
			return nil
		})
	})
	if err != nil {
		return State{}, nil, fmt.Errorf("nothing was changed: %w", err)
	}
	return undo, problems, nil
}

// onlyAdds reports whether some changes replace and delete nothing.
func onlyAdds(changes []history.Change, repos []repoChange) bool {
	replacesFile := func(c history.Change) bool { return c.From.Kind != checkpoint.Absent }
	replacesInGit := func(c repoChange) bool {
		return len(c.staged) > 0 || slices.ContainsFunc(c.refs, func(moved refChange) bool { return moved.now != "" })
	}
	return !slices.ContainsFunc(changes, replacesFile) && !slices.ContainsFunc(repos, replacesInGit)
}

// fallbackNotes are the store's, but one that cannot be written there is kept in memory.
type fallbackNotes struct {
	db      *objects.DB
	written map[string][]byte
}

func (n fallbackNotes) Note(name string) []byte {
	if data, ok := n.written[name]; ok {
		return data
	}
	return n.db.Note(name)
}

func (n fallbackNotes) WriteNote(name string, data []byte) error {
	n.written[name] = data
	_ = n.db.WriteNote(name, data) // only what a kill leaves behind would need it
	return nil
}

// finish does the rest of a plan once the files are in place, and adds to the problems what still differs.
func (o opened) finish(ctx context.Context, plan Plan, problems []history.Problem) []history.Problem {
	report := func(path, reason string) {
		if !slices.ContainsFunc(problems, func(p history.Problem) bool { return p.Path == path }) {
			problems = append(problems, history.Problem{Path: path, Reason: reason})
		}
	}
	for _, change := range plan.repos {
		if err := o.restoreRepo(ctx, change); err != nil {
			report(change.repo.Dir, err.Error())
		}
	}
	if plan.again != nil && len(problems) == 0 {
		left, err := plan.again(ctx)
		if err != nil {
			report(plan.Project, "it could not be read again: "+err.Error())
		}
		for _, c := range left.Changes {
			// A disk that has no modes cannot be given them, which the writer has allowed for.
			if !c.From.SameContent(c.To) {
				report(c.Path, "it still differs from the saved state: restoring again shows how")
			}
		}
		for _, path := range left.Staged {
			report(path, "its staged version still differs from the saved state")
		}
	}
	if plan.undoes != nil && len(problems) == 0 && !plan.blocked {
		undone := *plan.undoes
		undone.undone = true
		if err := o.rewrite(&undone, func(*manifest) bool { return true }); err != nil {
			report(o.dir, "the undo could not be recorded, so the next one will repeat it: "+err.Error())
		}
	}
	return problems
}

// saveUndo saves just what a plan replaces. Only the limit for one file applies.
func (o opened) saveUndo(ctx context.Context, label Label, plan Plan, changes []history.Change) (State, error) {
	undo := newState(label)
	if plan.Origin != plan.Project {
		undo.origin = plan.Origin
	}
	err := o.add(ctx, &undo, func(s *saving) error {
		files, failures := make([]file, len(changes)), make([]error, len(changes))
		parallel.Each(len(changes), func(i int) { files[i], failures[i] = s.writeReplaced(changes[i]) })
		for i, c := range changes {
			switch {
			case failures[i] != nil:
				s.Outside = append(s.Outside, outside{Path: name(c.Path), Reason: host.Reason(failures[i])})
			case c.Spelt != "":
				s.Files = append(s.Files, files[i], file{Path: name(c.Path)})
			default:
				s.Files = append(s.Files, files[i])
			}
		}
		for _, change := range plan.repos {
			s.addReplacedInGit(ctx, change)
		}
		if len(s.Files)+len(s.Repos) == 0 {
			return fmt.Errorf("%s: %w", pathname.Display(changes[0].Path), failures[0])
		}
		return nil
	})
	if err != nil {
		return State{}, fmt.Errorf("the present could not be saved first: %w", err)
	}
	return undo, nil
}

// writeReplaced stores what a change replaces.
func (s *saving) writeReplaced(c history.Change) (file, error) {
	path := cmp.Or(c.Spelt, c.Path)
	if c.From.Kind == checkpoint.Absent {
		return file{Path: name(path), After: c.To.ID}, nil
	}
	kind := map[checkpoint.Kind]fs.FileMode{checkpoint.Folder: fs.ModeDir, checkpoint.Symlink: fs.ModeSymlink}[c.From.Kind]
	f := describe(path, kind|c.From.Mode, host.Owner(*c.From.Owner))
	f.Blob, f.After = c.From.ID, cmp.Or(c.To.ID, "none")
	if !c.From.HasContent() || s.batch.Has(f.Blob) {
		return f, nil
	} else if c.From.Size > s.limits.FileBytes {
		return f, fmt.Errorf("it is larger than the limit of %d MiB", s.limits.FileBytes>>20)
	}
	blob, err := s.write(path, host.Stat{Mode: kind, Exists: true})
	if err == nil && blob != f.Blob {
		err = errors.New("it has changed since the plan was made")
	}
	return f, err
}

func (s *saving) addReplacedInGit(ctx context.Context, change repoChange) {
	entries := git.Entries{}
	for _, f := range change.staged {
		entries[string(f.Path)] = change.entry(string(f.Path))
	}
	s.addStaged(change.repo.Dir, entries)
	for _, moved := range change.refs {
		if moved.now == "" {
			continue
		}
		drop := shell.Change{Kind: shell.DropRef, Path: shell.Exactly(change.repo.Dir), Ref: moved.Name, NewRef: moved.Commit}
		for _, threat := range guard.Threats(ctx, []shell.Change{drop}) {
			s.addThreatened(ctx, threat)
		}
	}
}

// ErrNothingToUndo is the error for a project in which no restore is left to undo.
var ErrNothingToUndo = errors.New("there is nothing to undo")

// PlanUndo plans undoing the last restore of a folder's project that has not been
// undone. It also returns the state that was saved before that restore.
func (s Store) PlanUndo(ctx context.Context, folder string) (State, Plan, error) {
	all, damaged, err := s.States(ctx, "")
	if err != nil {
		return State{}, Plan{}, err
	}
	own, project := OfProject(all, folder), workplace.Project(folder)
	for _, state := range all {
		if state.Occasion != BeforeRestore || state.undone {
			continue
		}
		if at := slices.IndexFunc(own, func(other State) bool { return other.ref == state.ref }); at >= 0 {
			state = own[at]
		} else if state.origin != project {
			continue
		}
		plan, err := s.Plan(ctx, state, Options{})
		plan.undoes = &state
		plan.warnOfDamage(s.open().dir, damaged)
		return state, plan, err
	}
	return State{}, Plan{}, fmt.Errorf("%w in %s", ErrNothingToUndo, pathname.Display(project))
}
