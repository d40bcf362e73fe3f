// Package coverage says, for every file that has changed since a prompt, what
// can bring it back: the rewind, git, prewind's floor, the history, or nothing.
//
// A [Timeline] is what is known of a session's files over time. [Simulate]
// makes one from events, where everything is known, and claudecode's
// Session.Timeline gives that of a real session. [Timeline.Report] then judges one restore. A
// verdict is marked certain only when evidence settles what the file held at
// the prompt.
//
// The package is pure: claudecode gathers the evidence.
package coverage
