package writer_test

import (
	"context"
	"os/exec"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/writer"
)

func TestAFileIsNotInUseByAProcessThatIsOnlyStarting(t *testing.T) {
	name := scratch.Dir(t) + "/a.txt"
	ctx, stop := context.WithCancel(t.Context())
	var starters sync.WaitGroup
	defer starters.Wait()
	defer stop()
	for range 3 {
		starters.Go(func() {
			for ctx.Err() == nil {
				_ = exec.Command("git", "--version").Run()
			}
		})
	}
	for range 30 {
		scratch.Write(t, name, "written, and closed again")
		_, problems := writer.Prepare(map[string]history.File{name: {}}, nil)
		require.Empty(t, problems)
	}
}
