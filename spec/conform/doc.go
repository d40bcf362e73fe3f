// Package conform holds an implementation of checkpoints to the specification.
//
// A [Suite] plays scenarios through a [Subject], and compares what it sees with
// the model and the [Laws]. The package needs no test runner. In a Go test, use
// package spectest, which has the same names.
package conform
