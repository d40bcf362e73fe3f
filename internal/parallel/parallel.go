// Package parallel spreads work over the cores.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls work with every number below count, on every core.
// If work panics, so does Each, so that its caller can clean up.
func Each(count int, work func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	var crash atomic.Pointer[string]
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			defer func() {
				if bug := recover(); bug != nil {
					crash.Store(new(fmt.Sprintf("%v\n\n%s", bug, debug.Stack())))
				}
			}()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
	if report := crash.Load(); report != nil {
		panic(*report)
	}
}
