package gitfloor_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/conform"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/spec"
)

var floorInternals = gitfloor.Internal(sibling.Key{})

// checkpointer saves the project at each prompt. Saving or restoring a project
// leaves out build output and all that is outside, so it saves and restores edited files by name too.
type checkpointer struct {
	ctx     context.Context
	store   gitfloor.Store
	project string
	prompts map[int]gitfloor.State
	edited  map[string]gitfloor.State // from before the first edit
}

func (c *checkpointer) Checkpoint(prompt int) (err error) {
	paths := append(slices.Sorted(maps.Keys(c.edited)), c.project)
	c.prompts[prompt], err = c.store.Save(c.ctx, gitfloor.Label{Occasion: gitfloor.AtPrompt, Project: c.project}, paths...)
	return err
}

func (c *checkpointer) Track(path string) (err error) {
	if _, ok := c.edited[path]; !ok {
		c.edited[path], err = c.store.Save(c.ctx, gitfloor.Label{Occasion: gitfloor.BeforeEdit, Project: c.project}, path)
	}
	return err
}

func (c *checkpointer) Restore(prompt int) (bool, error) {
	state, ok := c.prompts[prompt]
	if !ok {
		return false, nil
	}
	whole, err := c.store.Plan(c.ctx, state, gitfloor.Options{})
	if err == nil {
		err = c.apply(whole)
	}
	wanted := map[string]history.File{}
	for path, first := range c.edited {
		file, known := floorInternals.Files(c.ctx, c.store, state, []string{path})[path]
		if !known {
			file = floorInternals.Files(c.ctx, c.store, first, []string{path})[path]
		}
		wanted[path] = file
	}
	return true, errors.Join(err, c.apply(floorInternals.NewPlan(c.project, wanted, nil)))
}

func (c *checkpointer) apply(plan gitfloor.Plan) error {
	if plan.Empty() && len(plan.Problems) == 0 {
		return nil
	}
	_, problems, err := c.store.Apply(c.ctx, plan, "conformance")
	if problems = append(problems, plan.Problems...); len(problems) > 0 {
		return fmt.Errorf("%v", problems)
	}
	return err
}

func TestTheFloorRestoresAtLeastWhatClaudeCodeDoes(t *testing.T) {
	if testing.Short() {
		t.Skip("this saves several hundred states")
	}
	scratch.Isolate(t)
	for name, setup := range map[string]string{"plain folder": "true", "repository": "git init -q"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			profile := conform.AtLeast()
			if name == "repository" {
				profile.Without = append(profile.Without, spec.Idle) // a hundred prompts take long, and once is enough
			}
			tally, err := conform.Suite{Profile: profile, Generated: 20, Seed: 1, ShrinkTime: time.Minute}.Run(t.Context(),
				conform.InProject(func(project, dataDir string) (conform.Checkpointer, error) {
					scratch.Shell(t, project, setup)
					return &checkpointer{
						ctx: t.Context(), store: gitfloor.Store{Dir: filepath.Join(dataDir, "floor")}, project: project,
						prompts: map[int]gitfloor.State{}, edited: map[string]gitfloor.State{},
					}, nil
				}))
			require.NoError(t, err)
			t.Log(tally)
		})
	}
}
