package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

func (s *subject) home() claudecode.Home {
	return claudecode.Home{Dir: filepath.Join(s.Home, ".claude"), Managed: s.settings.paths["managed"]}
}

// load reads the session from Claude Code's files.
func (s *subject) load() (checkpoint.State, error) {
	// The transcript lags behind the process.
	err := eventually("the transcript", func() (bool, error) {
		paths, err := filepath.Glob(filepath.Join(s.home().Dir, "projects", "*", s.session+".jsonl"))
		if len(paths) == 0 {
			return false, err
		}
		text, err := os.ReadFile(paths[0])
		return bytes.Contains(text, []byte(`"uuid":"`+s.savedAnswer)), err
	})
	if err != nil {
		return checkpoint.State{}, err
	}
	session, err := claudecode.Open(context.Background(), claudecode.Options{Session: s.session, Folder: s.Project, Home: s.home()})
	if err != nil {
		return checkpoint.State{}, err
	}
	return session.State, nil
}

// predict returns no plan where the files cannot show what the process has.
func (s *subject) predict(number int) (*restore.Plan, error) {
	if s.unsaved || s.settings.hidden {
		return nil, nil
	}
	state, err := s.load()
	if err != nil {
		return nil, err
	}
	if s.startedOff && state.Checkpointing() {
		return nil, nil
	}
	prompt := s.prompts[number-1]
	if _, err := state.Prompt(prompt); err != nil { // a fork has only the prompts of its branch
		return &restore.Plan{Status: restore.NoCheckpoint}, nil //nolint:nilerr // that is the prediction
	}
	plan, err := restore.NewPlan(state, prompt)
	if plan.Rule == restore.EveryPrompt || len(state.Doubts()) > 0 { // it says that it cannot tell
		return nil, err
	}
	return &plan, err
}

func (s *subject) comparePrediction(plan restore.Plan, before spectest.Tree, seen spectest.Seen) error {
	skipped := plan.Count(restore.Skip)
	if plan.Status != seen.Status || plan.Status == restore.OK && skipped != seen.Skipped {
		return fmt.Errorf("the restore is %q with %d skipped, but the loaded session says %q with %d. %s", seen.Status, seen.Skipped, plan.Status, skipped, plan.Reason)
	}
	want, got := contents(before), contents(seen.Tree)
	after := plan.Apply().Disk()
	for _, file := range plan.Files {
		if file.Effect != restore.Write && file.Effect != restore.Delete {
			continue
		}
		name, err := filepath.Rel(s.Project, file.Real)
		place, otherErr := after.Lstat(file.Real)
		if err := errors.Join(err, otherErr); err != nil {
			return err
		}
		want[name] = content{place.Node.Content.String(), place.Node.Mode}
		if place.Node.Kind == checkpoint.Absent {
			delete(want, name)
		}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
		if want[name] != got[name] {
			return fmt.Errorf("%s is %s, which is not what the loaded session says", name, seen.Tree[name])
		}
	}
	return nil
}

type content struct {
	digest string
	mode   fs.FileMode
}

// contents has a tree's files and links. A restore makes folders that its plan does not list.
func contents(tree spectest.Tree) map[string]content {
	files := map[string]content{}
	for name, file := range tree {
		if !file.Folder {
			files[name] = content{checkpoint.Text(file.Text + file.Target).String(), file.Mode}
		}
	}
	return files
}

// loseBackup deletes a backup, or moves it away and leaves a symlink.
func (s *subject) loseBackup(step spec.Step) error {
	name, err := s.backupName(s.prompts[step.Number-1], filepath.Join(s.Project, step.Path))
	if err != nil {
		return err
	}
	backup := filepath.Join(s.home().Dir, "file-history", s.session, name)
	if step.Verb == spec.LoseBackup {
		return os.Remove(backup)
	}
	moved := filepath.Join(s.Home, newUUID())
	return errors.Join(os.Rename(backup, moved), os.Symlink(moved, backup))
}

// backupName finds the backup that a restore would use. In a turn, its record may be a moment in coming.
func (s *subject) backupName(prompt, path string) (name string, err error) {
	err = eventually("a record of the backup", func() (bool, error) {
		state, err := s.load()
		targets, _ := state.Targets(prompt)
		if at := slices.IndexFunc(targets, func(target checkpoint.Entry) bool { return target.Path == path }); at >= 0 {
			name = targets[at].Backup
		}
		return name != "", err
	})
	return name, err
}
