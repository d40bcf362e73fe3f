// Package spectest tests an implementation of checkpoints against the
// specification, from a Go test. One that works on real files needs only the
// three methods of [Checkpointer]:
//
//	spectest.Check(t, spectest.Basic(), spectest.OnDisk(newStore))
//
// A failure prints the rule that was broken, a shrunk scenario that `prewind
// simulate` runs, and what was expected against what was seen.
// examples/filestore is a whole implementation, and docs/conformance.md is the
// manual. For the fields and methods of the types here, run:
//
//	go doc -all github.com/prewind/prewind/internal/conform
package spectest
