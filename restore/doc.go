// Package restore says what Claude Code's /rewind does to a [checkpoint.State].
//
// [NewPlan] predicts a code restore file by file, and [Plan.Apply] gives the
// state after it. [Menu], [Actions] and [Choose] are the terminal's menu around
// that. Simulated and loaded sessions go through the same code, and none of it
// touches a real file.
package restore
