// Package spectest tests an implementation of checkpoints against the
// specification.
//
// [Check] generates sessions with rapid, plays each through a [Subject], and
// holds what it sees to the [Laws] and to the model. A failure shrinks, and
// prints as a scenario that `prewind simulate` runs. An implementation that
// works on real files needs only the three methods of [Checkpointer]:
//
//	spectest.Check(t, spectest.Basic(), spectest.OnDisk(newStore))
//
// examples/filestore is a whole one.
package spectest
