// Package live checks the model against the real Claude Code, which it drives
// with a scripted model on loopback, a scratch home and a clean environment.
//
// Its tests are skipped unless -claude gives the path of a binary, and they
// never look for one. scripts/verify-release runs them in a sandbox.
package live
