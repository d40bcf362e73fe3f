package recovery

import (
	"context"
	"errors"
	"time"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
)

// Undo is the plan that takes back the last restore, recover, revert or rewind.
type Undo struct {
	gitfloor.Plan
	// Of says in a few words what it takes back, and At when that was.
	Of string    `json:"of"`
	At time.Time `json:"at"`
	// Rewind is set if that was a rewind, and Guessed if that is only what the files suggest.
	Rewind  bool `json:"rewind"`
	Guessed bool `json:"guessed"`
}

// PlanUndo plans undoing the last thing in a folder's project that has not been undone. If
// there is none, the error is gitfloor.ErrNothingToUndo.
func PlanUndo(ctx context.Context, home claudecode.Home, folder string) (Undo, error) {
	state, plan, err := home.Floor.PlanUndo(ctx, folder)
	if err != nil && !errors.Is(err, gitfloor.ErrNothingToUndo) {
		return Undo{}, err
	}
	undo := Undo{Plan: plan, Of: state.Note, At: state.Time, Rewind: floorInternals.IsBeforeRewind(state)}
	read, failure := home.History(ctx, folder, claudecode.Query{Narrow: true})
	if failure != nil {
		return Undo{}, failure
	}
	past := claudeInternals.Gathered(read)
	changes, at := past.LastRewind()
	if len(changes) == 0 || !at.After(state.Time) || restoredSince(ctx, home.Floor, state, changes) {
		return undo, err
	}
	d := newDraft(past, nil)
	for _, change := range changes {
		if !past.IsPrivate(change.Path) {
			d.want(change.Path, change.Before.Version)
		}
	}
	return Undo{Plan: floorInternals.UndoOfRewind(d.plan().Plan), Of: history.Rewind, At: at, Rewind: true, Guessed: true}, nil
}

// restoredSince reports whether what looks like a rewind is the work of the last restore, which also puts back what a checkpoint has.
func restoredSince(ctx context.Context, store gitfloor.Store, state gitfloor.State, changes []history.Difference) bool {
	if state.ID == "" {
		return false
	}
	replaced := floorInternals.Files(ctx, store, state, nil)
	for _, change := range changes {
		if file, ok := replaced[change.Path]; !ok || !file.SameContent(change.Before.File) {
			return false
		}
	}
	return true
}
