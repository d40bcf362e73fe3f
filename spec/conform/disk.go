package conform

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// Checkpointer is a store of checkpoints for real files.
type Checkpointer interface {
	// Checkpoint records every tracked path, as the prompt with this number starts.
	Checkpoint(prompt int) error
	// Track is called before each edit whose path should be tracked.
	Track(path string) error
	// Restore puts the files back. It returns false if the prompt has no checkpoint.
	Restore(prompt int) (bool, error)
}

// OnDisk makes subjects, for the Basic profile, of new Checkpointers. Each gets
// a temporary folder of its own to keep its data in.
func OnDisk(newCheckpointer func(dataDir string) Checkpointer) func() (Subject, error) {
	return func() (Subject, error) {
		workspace, err := NewWorkspace()
		if err != nil {
			return nil, err
		}
		return &onDisk{Workspace: workspace, store: newCheckpointer(workspace.Home)}, nil
	}
}

type onDisk struct {
	*Workspace
	store   Checkpointer
	prompts int
}

func (d *onDisk) Do(step spec.Step) (seen Seen, err error) {
	switch step.Verb {
	case spec.Prompt, spec.Idle:
		for i := 0; i < max(step.Number, 1) && err == nil; i++ {
			d.prompts++
			err = d.store.Checkpoint(d.prompts)
		}
	case spec.Message:
		d.prompts++
	case spec.Edit:
		if step.By == checkpoint.Main || step.By == checkpoint.Skill || step.By == checkpoint.BackgroundSkill {
			if err := d.store.Track(filepath.Join(d.Project, step.Path)); err != nil {
				return seen, err
			}
		}
		fallthrough
	case spec.File:
		err = d.write(step)
	case spec.Bash:
		err = d.Run(step)
	case spec.Rewind:
		var found bool
		if found, err = d.store.Restore(step.Number); found {
			seen.Status = restore.OK
		} else {
			seen.Status = restore.NoCheckpoint
		}
	case spec.Version, spec.SDK, spec.End, spec.Commit:
	default:
		err = fmt.Errorf("a Checkpointer has no way to %s: use the Basic profile", step.Verb)
	}
	if err == nil {
		seen.Tree, err = d.Tree()
	}
	return seen, err
}

func (d *onDisk) write(step spec.Step) error {
	name := filepath.Join(d.Project, step.Path)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(step.Content()), 0o644)
}
