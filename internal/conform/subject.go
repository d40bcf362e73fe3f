package conform

import (
	"path"
	"strconv"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

var modelInternals = checkpoint.Internal(sibling.Key{})

// Subject is an implementation under test, for one session.
type Subject interface {
	// Do carries out a step, which is never an expectation, and says what can
	// be seen afterwards.
	Do(step spec.Step) (Seen, error)
	// Close ends the session, and frees what it used.
	Close() error
}

// Seen is what can be observed after a step.
type Seen struct {
	Tree Tree

	// Status and Skipped are the result of a step that restores code.
	Status  restore.Status
	Skipped int

	// These are for a Rewind step under Profile.Terminal. Rows, each a prompt's
	// number, a space and its label, and Actions are what the menu showed;
	// Input and PermissionMode are from after the choice.
	Rows           []string
	Actions        []restore.Action
	Input          string
	PermissionMode string

	// Backups is how many the session has, under Profile.CountsBackups.
	Backups int
}

// Model returns the model as a Subject.
func Model() Subject { return new(model) }

type model struct{ spec.Moment }

func (m *model) Close() error { return nil }

func (m *model) Do(step spec.Step) (seen Seen, err error) {
	before := m.Moment
	if m.Moment, err = m.Next(step); err != nil {
		return seen, err
	}
	seen.Tree, seen.Backups = treeOf(m.Moment), modelInternals.Backups(m.State)
	if step.Verb != spec.Rewind {
		return seen, nil
	}
	if m.Plan != before.Plan {
		if seen.Status = m.Plan.Status; seen.Status == restore.OK {
			seen.Skipped = m.Plan.Count(restore.Skip)
		}
	}
	if !m.State.Headless() {
		for _, row := range restore.Menu(before.State) {
			if row.Shown {
				seen.Rows = append(seen.Rows, row.Prompt.ID+" "+row.Label())
			}
		}
		seen.Input, seen.PermissionMode = m.Input, m.State.PermissionMode()
		seen.Actions, err = restore.Actions(before.State, strconv.Itoa(step.Number))
	}
	return seen, err
}

func treeOf(moment spec.Moment) Tree {
	tree := Tree{}
	for real, node := range moment.State.Disk().Under("/") {
		if len(real) <= len(path.Dir(spec.Project)) || real == spec.Project {
			continue
		}
		file := File{Mode: node.Mode, Folder: node.Kind == checkpoint.Folder, HardLinked: node.Links > 1}
		if node.Kind == checkpoint.Symlink {
			file = File{Target: node.Target}
		} else if !file.Folder {
			file.Text = moment.Text(node.Content)
		}
		tree[spec.Relative(real)] = file
	}
	return tree
}
