package conform

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// Profile is the part of Claude Code's behaviour that a subject claims. The
// zero value is all of it, in the newest version, through the SDK.
type Profile struct {
	// Version is the Claude Code version to expect, if not the newest.
	Version string
	// Terminal has sessions use the menu, and compares what it shows.
	Terminal bool
	// SmallCap starts each session with a Cap step. In generated ones the cap is
	// at most 4, which they reach. Without it, a few are long enough for the real one.
	SmallCap bool
	// PlainFiles leaves out links, read-only files, folders in a file's place,
	// and files that come back with an old date.
	PlainFiles bool
	// CodeOnly leaves out every menu action but restoring the code.
	CodeOnly bool
	// CountsBackups compares Seen.Backups too.
	CountsBackups bool
	// Without are the verbs that sessions do not use, and WithoutActors the actors.
	Without       []spec.Verb
	WithoutActors []checkpoint.Actor
	// Favoured are verbs that come more often between turns, the more so the more often they are listed.
	Favoured []spec.Verb
	// With are the verbs that the subject can play, beyond those that Generate uses.
	With []spec.Verb

	// PlainText leaves out every content but one short line of ASCII.
	PlainText bool
	// PlainNames leaves out names with capitals, spaces, signs, non-ASCII letters or a leading dot.
	PlainNames bool
	// IgnoresCase leaves out names that differ only by letter case, and IgnoresModes neither
	// changes nor compares modes. A Suite sets each where the disk of temporary files needs it.
	IgnoresCase, IgnoresModes bool
	// ProjectOnly leaves out paths outside the project.
	ProjectOnly bool

	// AtLeast lets a subject restore more than Claude Code does. After a restore, each path
	// may be as Claude Code leaves it or as it was at the prompt, empty folders do not count,
	// and any prompt may have a checkpoint. It implies PlainFiles and CodeOnly.
	AtLeast bool
	// Laws are the laws to hold the subject to. Nil means those of the function
	// Laws, less the ones that AtLeast lets it break.
	Laws []Law
}

// Basic is the profile of a plain checkpoint store: prompts, edits, changes by
// others, the cap, and restoring code.
func Basic() Profile {
	return Profile{PlainFiles: true, CodeOnly: true, Without: []spec.Verb{
		spec.Sed, spec.Compact, spec.Exit, spec.Resume, spec.Fork, spec.Clear,
		spec.Set, spec.KeepDays, spec.Wait, spec.Sweep, spec.LoseBackup, spec.LinkBackup,
	}}
}

// AtLeast is Basic for a store that may restore more, such as a shadow
// repository of the whole tree.
func AtLeast() Profile {
	profile := Basic()
	profile.AtLeast = true
	return profile
}

// implied fills in the fields that follow from others.
func (p Profile) implied() Profile {
	if p.AtLeast {
		p.PlainFiles, p.CodeOnly = true, true
	}
	if p.Laws == nil {
		p.Laws = slices.DeleteFunc(Laws(), func(law Law) bool {
			return p.AtLeast && (law.Name == "untracked-stay" || law.Name == "folders-stay")
		})
	}
	return p
}

// onThisDisk leaves out what the disk of temporary files cannot hold.
func (p Profile) onThisDisk() (Profile, error) {
	w, err := NewWorkspace()
	if err != nil {
		return p, err
	}
	const private = 0o600
	probe := filepath.Join(w.Project, "probe")
	err = os.WriteFile(probe, nil, private)
	p.IgnoresCase = p.IgnoresCase || host.IgnoresCase(pathname.From("", w.Project))
	p.IgnoresModes = p.IgnoresModes || host.Lstat(pathname.From("", probe)).Mode != private
	return p, errors.Join(err, w.Close())
}

// setUp is the steps that every session of the profile starts with.
func (p Profile) setUp(smallCap int) (steps []spec.Step) {
	if p.Version != "" {
		steps = append(steps, spec.Step{Verb: spec.Version, Text: p.Version})
	}
	if !p.Terminal {
		steps = append(steps, spec.Step{Verb: spec.SDK})
	}
	if p.SmallCap {
		steps = append(steps, spec.Step{Verb: spec.Cap, Number: smallCap})
	}
	return steps
}

func setsUp(step spec.Step) bool {
	return step.Verb == spec.Version || step.Verb == spec.SDK || step.Verb == spec.Cap
}

// has reports whether a step, or a shell command, is part of the profile.
func (p Profile) has(step spec.Step) bool {
	switch {
	case !generated(step) && !slices.Contains(p.With, step.Verb):
		return false
	case slices.Contains(p.Without, step.Verb):
		return false
	case p.CodeOnly && step.Verb == spec.Rewind && step.Action() != restore.Code:
		return false
	case p.PlainFiles && !keepsFilesPlain(step):
		return false
	case p.PlainText && writes(step) && !isPlainText(step.Content()):
		return false
	case p.PlainNames && (!isPlainName(step.Path) || !isPlainName(step.To)):
		return false
	case p.IgnoresModes && step.Verb == spec.Chmod:
		return false
	case p.ProjectOnly && (outsideProject(step.Path) || outsideProject(step.To)):
		return false
	}
	for _, command := range step.Commands {
		command.By = step.By
		if !p.has(command) {
			return false
		}
	}
	return !slices.Contains(p.WithoutActors, step.By)
}

// generated reports whether Generate makes steps of this kind, so that every subject knows them.
func generated(step spec.Step) bool {
	switch step.Verb {
	case spec.Resume:
		return step.Number == 0
	case spec.Wait:
		return step.Words[0] == "days"
	case spec.Commit:
		return len(step.Words) == 0
	case spec.Version, spec.SDK, spec.Cap, spec.File, spec.Prompt, spec.Idle, spec.Slash, spec.Message, spec.Edit, spec.Sed,
		spec.Bash, spec.Bang, spec.End, spec.Compact, spec.Exit, spec.Fork, spec.Clear, spec.Set, spec.KeepDays,
		spec.Permission, spec.Sweep, spec.LoseBackup, spec.LinkBackup, spec.Rewind,
		spec.Overwrite, spec.Append, spec.Remove, spec.Move, spec.Copy, spec.CopyTimes, spec.HardLink, spec.Symlink,
		spec.Chmod, spec.Touch, spec.Mkdir:
		return true
	default:
		return false
	}
}

func keepsFilesPlain(command spec.Step) bool {
	if command.Verb == spec.Chmod {
		return command.Mode&0o600 == 0o600
	}
	return !slices.Contains([]spec.Verb{spec.Move, spec.CopyTimes, spec.HardLink, spec.Symlink, spec.Mkdir}, command.Verb)
}

// writes reports whether the step's Content goes into a file.
func writes(step spec.Step) bool {
	return slices.Contains([]spec.Verb{spec.File, spec.Edit, spec.Sed, spec.Overwrite, spec.Append}, step.Verb)
}
