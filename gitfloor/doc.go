// Package gitfloor lays a floor under a working tree: it saves what git could
// not give back, just before something might destroy it.
//
// A [Store] keeps saved states as plain git objects, in a repository of its own
// that is private to the user. [Store.Guard] decides about one shell command and
// saves what it could destroy. [Store.Plan] and [Store.Apply] put a state back,
// and [Store.PlanUndo] takes that back again.
//
// Saving reads the user's repositories and never writes to them. docs/floor.md
// has the store's format and limits.
package gitfloor
