// Package history has the words for a project's past: a [Version] of a file and its [Cause],
// a [Loss], an [Estimate] of what a path held at some time, and a [Change] with its [Diff].
//
// They come from claudecode.Past and from package recovery. A version is exact only if nothing
// unseen could have come between the contents that it was rebuilt from, and no byte is ever invented.
//
// The package is pure. Bytes are read, when they are asked for, through functions that their source supplies.
package history
