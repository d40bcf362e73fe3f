package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// memoryBudget is what the runtime tries to stay within, in bytes. The program's own code comes on top.
const memoryBudget = 120 << 20

// paceCollector puts the first collection off, since a command keeps nearly all that it reads at first.
func paceCollector() {
	debug.SetGCPercent(800) // of the 4 MiB that the runtime starts from
	afterCollection(func() { debug.SetGCPercent(200) })
}

// maxCores bounds the cores that a command uses, since each holds files of its own in memory.
const maxCores = 8

// limitMemory keeps a command near the budget, unless the user has set a limit.
func limitMemory() {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if runtime.GOMAXPROCS(0) > maxCores && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(maxCores)
	}
	followHeap()
}

// followHeap has the collector work harder as the budget draws near. After each collection it raises
// the limit as far as the data in use needs, so that a larger input is never slowed to a crawl.
func followHeap() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimit(int64(live[0].Value.Uint64())))
	afterCollection(followHeap)
}

// afterCollection calls a function once, when the next collection has ended.
func afterCollection(call func()) {
	runtime.AddCleanup(new(*int), func(struct{}) { call() }, struct{}{})
}

// memoryLimit leaves room for garbage beside the data in use, and for the runtime's own tables.
func memoryLimit(live int64) int64 { return max(memoryBudget, live+live/5+8<<20) }
