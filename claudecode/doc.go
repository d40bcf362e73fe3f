// Package claudecode loads real Claude Code sessions into the model.
//
// [Open] reads a session's transcript, backups, settings and tracked files into
// a [checkpoint.State], on which package restore predicts a rewind exactly as
// it does for a simulated one. [Home.Sessions] lists a folder's sessions.
//
// The package only reads. A damaged record costs that record alone: it becomes
// one of the session's warnings, and a doubt on every plan if it could have
// changed the answer.
package claudecode
