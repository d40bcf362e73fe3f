package conform

import (
	"errors"
	"fmt"
	"io"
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
	return InProject(func(_, dataDir string) (Checkpointer, error) {
		return struct{ Checkpointer }{newCheckpointer(dataDir)}, nil
	})
}

// InProject is OnDisk for a Checkpointer that needs the project's folder too,
// which starts empty. One that is an io.Closer is closed after its session.
func InProject(newCheckpointer func(project, dataDir string) (Checkpointer, error)) func() (Subject, error) {
	return func() (Subject, error) {
		workspace, err := NewWorkspace()
		if err != nil {
			return nil, err
		}
		store, err := newCheckpointer(workspace.Project, workspace.Home)
		if err != nil {
			return nil, errors.Join(err, workspace.Close())
		}
		return &onDisk{Workspace: workspace, store: store}, nil
	}
}

type onDisk struct {
	*Workspace
	store   Checkpointer
	prompts int
}

func (d *onDisk) Close() (err error) {
	if closer, ok := d.store.(io.Closer); ok {
		err = closer.Close()
	}
	return errors.Join(err, d.Workspace.Close())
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
		if tracks(step.By) {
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
	if err := os.MkdirAll(filepath.Dir(name), folderMode); err != nil {
		return err
	}
	_, missing := os.Stat(name)
	if err := os.WriteFile(name, []byte(step.Content()), fileMode); err != nil || missing == nil {
		return err
	}
	return os.Chmod(name, fileMode) // whatever the umask
}

// tracks reports whether an actor's edits are tracked, where there is no terminal.
func tracks(by checkpoint.Actor) bool {
	return by == checkpoint.Main || by == checkpoint.Skill || by == checkpoint.BackgroundSkill
}
