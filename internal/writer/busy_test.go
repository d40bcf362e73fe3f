package writer_test

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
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

func TestAFileIsInUseByAProgramThatOpensItForEachWrite(t *testing.T) {
	name := scratch.Dir(t) + "/a.log"
	for range 20 { // on a slow machine, the write may be over before the first look
		file, err := os.Create(name)
		require.NoError(t, err)
		has, _ := host.HasWriter(name)
		var program sync.WaitGroup
		program.Go(func() {
			time.Sleep(100 * time.Millisecond)
			_, _ = file.WriteString("a line") // else the test fails
			file.Close()
		})
		_, problems := writer.Prepare(map[string]history.File{name: {}}, nil)
		program.Wait()
		if !has {
			t.Skip("this disk does not tell who has a file open")
		} else if len(problems) == 1 {
			return
		}
	}
	t.Fatal("it was never taken to be in use")
}
