package spectest

import (
	"github.com/prewind/prewind/internal/conform"
	"github.com/prewind/prewind/spec"
)

// These types are shared with the prewind command. `go doc -all github.com/prewind/prewind/internal/conform` has them whole.
type (
	// Checkpointer is a store of checkpoints for real files: Checkpoint(prompt), Track(path) and Restore(prompt).
	Checkpointer = conform.Checkpointer
	// Profile is the part of Claude Code's behaviour that a subject claims.
	Profile = conform.Profile
	// Subject is an implementation under test, for one session: Do(spec.Step) (Seen, error) and Close() error.
	Subject = conform.Subject
	// Seen is what can be observed after a step.
	Seen = conform.Seen
	// Tree is everything in and beside the project.
	Tree = conform.Tree
	// File is a file, a folder or a symlink.
	File = conform.File
	// Law is something that holds of any session.
	Law = conform.Law
	// Observation is a step and what was seen after it.
	Observation = conform.Observation
	// Difference is a step after which a subject broke a law or left the model.
	Difference = conform.Difference
	// Workspace is a temporary folder in which a Subject plays a scenario for real.
	Workspace = conform.Workspace
)

// Basic is the profile of a plain checkpoint store. See [conform.Basic].
func Basic() Profile { return conform.Basic() }

// OnDisk makes subjects of new Checkpointers. See [conform.OnDisk].
func OnDisk(newCheckpointer func(dataDir string) Checkpointer) func() (Subject, error) {
	return conform.OnDisk(newCheckpointer)
}

// AtLeast is Basic for a store that may restore more. See [conform.AtLeast].
func AtLeast() Profile { return conform.AtLeast() }

// InProject is OnDisk for a Checkpointer that needs the project's folder too. See [conform.InProject].
func InProject(newCheckpointer func(project, dataDir string) (Checkpointer, error)) func() (Subject, error) {
	return conform.InProject(newCheckpointer)
}

// LawsNamed chooses laws for a Profile. See [conform.LawsNamed].
func LawsNamed(names ...string) ([]Law, error) { return conform.LawsNamed(names...) }

// Model returns the model as a Subject.
func Model() Subject { return conform.Model() }

// Laws returns the laws that hold of Claude Code.
func Laws() []Law { return conform.Laws() }

// Verify plays one scenario through a subject. See [conform.Verify].
func Verify(scenario spec.Scenario, profile Profile, subject Subject) error {
	return conform.Verify(scenario, profile, subject)
}

// NewWorkspace makes the folders of a Workspace.
func NewWorkspace() (*Workspace, error) { return conform.NewWorkspace() }

// Script is a File, Bash or Bang step as a real command line, to run in the project.
func Script(step spec.Step) string { return conform.Script(step) }
