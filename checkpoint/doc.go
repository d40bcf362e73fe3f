// Package checkpoint models Claude Code's file checkpoints as a pure state
// machine.
//
// A [State] holds two things apart: the [Disk], which is what files really
// contain, and what Claude Code knows about them, which is its prompts,
// checkpoints and backups. [State.Step] takes one [Event] and returns the next
// state. The zero State is a new terminal session on an empty disk, under the
// newest [Rules].
//
// States are immutable values, safe to share between goroutines and to branch.
// The package touches no file, clock, environment or random source: time passes
// only with events. Paths are absolute, clean and separated by slashes.
//
// Package restore says what a rewind does to a State, and package claudecode
// loads a real session into one.
package checkpoint
