// Package spec is the executable specification of Claude Code's /rewind.
//
// [Rules] is the catalogue: each rule has a stable id, which plans and verdicts
// cite, and a [Scenario] that shows it. A scenario is a short text that [Parse]
// reads and [Run] plays through the model:
//
//	file notes.txt "draft"
//	prompt "tidy up"
//	  bash rm notes.txt
//	predict 1
//	expect untouched notes.txt
//
// docs/scenarios.md describes the format. Package spectest generates scenarios,
// and runs them against other implementations.
package spec
