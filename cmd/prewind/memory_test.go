package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheMemoryLimitRisesWithTheDataInUse(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "")
	limitMemory()
	data := make([]byte, 2*memoryBudget)
	assert.Eventually(t, func() bool {
		runtime.GC()
		return debug.SetMemoryLimit(-1) > int64(len(data))
	}, time.Minute, 10*time.Millisecond)
	runtime.KeepAlive(data)
}
