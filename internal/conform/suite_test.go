package conform_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/examples/filestore"
	"github.com/prewind/prewind/internal/conform"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// shadow keeps the whole project at every prompt, in memory.
type shadow struct {
	project string
	trees   map[int]conform.Tree
	// spoil changes what a restore of a prompt is about to put back.
	spoil func(s *shadow, prompt int) conform.Tree
}

func (s *shadow) Track(string) error { return nil }

func (s *shadow) Checkpoint(prompt int) (err error) {
	s.trees[prompt], err = (&conform.Workspace{Project: s.project}).Tree()
	return err
}

func (s *shadow) Restore(prompt int) (bool, error) {
	tree, found := s.trees[prompt]
	if found && s.spoil != nil {
		tree = s.spoil(s, prompt)
	}
	if tree == nil {
		return false, nil
	}
	err := errors.Join(os.RemoveAll(s.project), os.Mkdir(s.project, 0o755))
	for name, file := range tree {
		if path := filepath.Join(s.project, name); !file.Folder && !strings.HasPrefix(name, "../") {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(file.Text), 0o600), os.Chmod(path, file.Mode))
		}
	}
	return true, err
}

func shadows(spoil func(*shadow, int) conform.Tree) func() (conform.Subject, error) {
	return conform.InProject(func(project, _ string) (conform.Checkpointer, error) {
		return &shadow{project, map[int]conform.Tree{}, spoil}, nil
	})
}

func filestores() func() (conform.Subject, error) {
	return conform.OnDisk(func(dir string) conform.Checkpointer { return filestore.New(dir) })
}

func run(t *testing.T, profile conform.Profile, newSubject func() (conform.Subject, error)) error {
	_, err := conform.Suite{Profile: profile, Generated: 30, Seed: 1, ShrinkTime: time.Minute}.Run(t.Context(), newSubject)
	return err
}

// failure is the difference that a suite has to find, whose scenario has to hold in the model.
func failure(t *testing.T, profile conform.Profile, newSubject func() (conform.Subject, error)) *conform.Difference {
	var difference *conform.Difference
	require.ErrorAs(t, run(t, profile, newSubject), &difference)
	scenario, err := spec.Parse("printed", difference.Scenario.String())
	require.NoError(t, err)
	played, err := spec.Run(scenario)
	require.NoError(t, err, difference)
	for _, p := range played {
		require.Nil(t, p.Failure, difference)
	}
	return difference
}

func inProjectAtLeast(t *testing.T, laws ...string) conform.Profile {
	profile := conform.AtLeast()
	profile.ProjectOnly = true
	if len(laws) > 0 {
		var err error
		profile.Laws, err = conform.LawsNamed(laws...)
		require.NoError(t, err)
	}
	return profile
}

func TestAtLeastAllowsMoreAndExactly(t *testing.T) {
	t.Parallel()
	require.NoError(t, run(t, inProjectAtLeast(t, "whole-tree"), shadows(nil)))
	require.NoError(t, run(t, conform.AtLeast(), filestores()))
	assert.Equal(t, restore.Capped, failure(t, conform.Basic(), shadows(nil)).Rule)
	assert.Contains(t, failure(t, conform.AtLeast(), shadows(nil)).Problem, "../")
}

func TestLawsCanBeChosen(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "untracked-stay", failure(t, inProjectAtLeast(t, "untracked-stay"), shadows(nil)).Law)
	assert.Equal(t, "folders-stay", failure(t, inProjectAtLeast(t, "folders-stay"), shadows(nil)).Law)
	assert.Equal(t, "whole-tree", failure(t, inProjectAtLeast(t, "whole-tree"), filestores()).Law)
	_, err := conform.LawsNamed("gravity")
	require.ErrorContains(t, err, "choose from only-restores-write, ")
}

func TestAtLeastCatchesLessAndWrong(t *testing.T) {
	each := func(change func(name string, file conform.File) (conform.File, bool)) func(*shadow, int) conform.Tree {
		return func(s *shadow, prompt int) conform.Tree {
			tree := conform.Tree{}
			for name, file := range s.trees[prompt] {
				if file, keep := change(name, file); keep {
					tree[name] = file
				}
			}
			return tree
		}
	}
	for name, spoil := range map[string]func(*shadow, int) conform.Tree{
		"cap of 99": func(s *shadow, prompt int) conform.Tree {
			if len(s.trees)-prompt >= 99 {
				return nil
			}
			return s.trees[prompt]
		},
		"wrong past the cap":  func(s *shadow, prompt int) conform.Tree { return s.trees[max(prompt, len(s.trees)-99)] },
		"the prompt before":   func(s *shadow, prompt int) conform.Tree { return s.trees[max(prompt-1, 1)] },
		"loses ignored files": each(func(name string, file conform.File) (conform.File, bool) { return file, name != ".env" }),
		"loses a file that was never edited": each(func(name string, file conform.File) (conform.File, bool) {
			return file, name != ".gitattributes"
		}),
		"converts line ends": each(func(_ string, file conform.File) (conform.File, bool) {
			file.Text = strings.ReplaceAll(file.Text, "\r\n", "\n")
			return file, true
		}),
		"has git's modes": each(func(_ string, file conform.File) (conform.File, bool) {
			file.Mode |= fs.FileMode(0o644)
			return file, true
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Log(failure(t, inProjectAtLeast(t), shadows(spoil)))
		})
	}
}

func TestOnADiskThatIgnoresCase(t *testing.T) {
	t.Setenv("TMPDIR", scratch.IgnoringCase(t))
	tally, err := conform.Suite{Profile: conform.Basic(), Generated: 20, Seed: 1}.Run(t.Context(), filestores())
	require.NoError(t, err)
	assert.Contains(t, tally.LeftOut, "names-differing-by-case")
}
