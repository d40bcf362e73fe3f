// Package install puts prewind's hooks and mod into Claude Code, takes them out
// again, and finds out whether they will run.
package install
