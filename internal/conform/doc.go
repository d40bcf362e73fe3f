// Package conform holds an implementation of checkpoints to the specification.
//
// A [Suite] plays scenarios through a [Subject], and compares what it sees with
// the model and the [Laws]. The package needs no test runner, so that the command
// can link it. Other modules reach it through package spectest, whose types are these.
package conform
