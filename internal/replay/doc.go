// Package replay works out every version that a project's files have had, from
// whatever evidence there is, and never invents a byte.
//
// [Evidence] is what sources have seen: whole contents in backups, git, the floor
// and on the disk, and the acts of transcripts, with the edits and diffs that they
// record. [New] lays it out path by path, in order of time. Each path's contents are
// then rebuilt forwards and backwards from those that were seen whole. A rebuilt
// version is exact only if nothing unseen could have come between, or a later
// sighting confirms it.
//
// Two things leave no trace, and are taken not to happen. One is a pair of unrecorded
// changes that cancel out between two sightings. The other is mixed line ends before an
// Edit, which gives them one style, if no version or recorded command shows them.
//
// Every question is a query on the one [History], so no two answers can disagree:
// [History.Versions], [History.At], [History.Losses] and [History.Between].
//
// The package is pure. Bytes are read, when they are asked for, through functions
// that their source supplies. No recorded command is ever run.
package replay
