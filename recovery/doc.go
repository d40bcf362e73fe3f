// Package recovery finds lost work, and plans putting it back.
//
// [Lost] lists what a project has lost, and [Log] and [Find] reach any version of
// any file. [PlanRecover], [Turn.PlanRestore] and [Turn.PlanRevert] say what would
// change. None of these writes anything: the floor's store applies a plan, having
// saved what it replaces, so that it can be undone.
//
// Each is a query on the history that package claudecode gathers.
package recovery
