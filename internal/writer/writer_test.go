package writer_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/writer"
)

// Each path's content before and after. Empty is absent.
var journeys = map[string][2]string{
	"edited": {"old", "new"}, "ignored.db": {"old", "new"}, "moved-to": {"old", ""}, "moved-from": {"", "old"}, "deep/er/made": {"", "new"},
	"emptied/later": {"old", ""}, "was-file": {"old", ""}, "was-file/inside": {"", "new"}, "was-folder": {"", "new"}, "was-folder/inside": {"old", ""},
}

type notes map[string][]byte

func (n notes) Note(name string) []byte { return n[name] }

func (n notes) WriteNote(name string, data []byte) error {
	n[name] = data
	return nil
}

func text(content string) history.File {
	if content == "" {
		return history.File{}
	}
	return history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(content))}
}

func prepare(t *testing.T) (dir string, changes []history.Change) {
	dir = scratch.Dir(t)
	scratch.Shell(t, dir, "git init -q; echo '*.db' > .git/info/exclude")
	wanted := map[string]history.File{dir + "/emptied": {}}
	for name, journey := range journeys {
		if wanted[dir+"/"+name] = text(journey[1]); journey[0] != "" {
			scratch.Write(t, dir+"/"+name, journey[0])
		}
	}
	changes, problems := writer.Prepare(wanted, nil)
	require.Empty(t, problems)
	return dir, changes
}

// check looks at the tree as a kill at this moment would leave it, and returns the paths that are not yet new.
func check(t *testing.T, dir string, saved bool) (old []string) {
	for name, journey := range journeys {
		data, _ := os.ReadFile(dir + "/" + name)
		assert.Contains(t, journey, string(data), name)
		assert.True(t, saved || string(data) == journey[0], "%s changed before the undo was saved", name)
		if string(data) != journey[1] {
			old = append(old, dir+"/"+name)
		}
	}
	assert.False(t, slices.Contains(old, dir+"/moved-from") && !slices.Contains(old, dir+"/moved-to"), "a moved file is under neither name")
	for line := range strings.Lines(scratch.Shell(t, dir, "git add -A --dry-run")) {
		assert.Contains(t, slices.Collect(maps.Keys(journeys)), strings.Split(line, "'")[1])
		assert.NotContains(t, line, ".db")
	}
	return old
}

func TestAFailureOrAKillAtEachStep(t *testing.T) {
	for _, cancel := range []bool{false, true} {
		for failing, reached := 0, true; reached; failing++ {
			dir, changes := prepare(t)
			ctx, stop := context.WithCancel(t.Context())
			var mutex sync.Mutex
			var steps []string
			saved := false
			w := writer.Writer{Notes: notes{}, SaveUndo: func([]history.Change) ([]history.Problem, error) {
				saved = true
				return nil, nil
			}}
			w.Step = func(step, _ string) error {
				mutex.Lock()
				defer mutex.Unlock()
				if steps = append(steps, step); len(steps) != failing+1 {
					return nil
				}
				check(t, dir, saved)
				if cancel {
					stop()
					return nil
				}
				return syscall.ENOSPC
			}
			problems, err := w.Apply(ctx, changes)
			stop()
			where := fmt.Sprint(steps[:min(failing+1, len(steps))])
			old := check(t, dir, saved && err == nil)
			assert.NotContains(t, scratch.Shell(t, dir, "find ."), ".prewind", where)
			reached = failing < len(steps)
			if reached && !cancel {
				assert.True(t, err != nil || len(problems) > 0, "a failure went unreported after %s", where)
			} else if err == nil {
				assert.Empty(t, old, where)
				assert.Empty(t, problems, where)
				assert.NoDirExists(t, dir+"/emptied")
				assert.Less(t, slices.Index(steps, "flush"), slices.Index(steps, "put"))
			}
		}
	}
}

func TestWhatAKilledRunLeftIsCleanedUp(t *testing.T) {
	dir, changes := prepare(t)
	left := notes{}
	assert.Panics(t, func() {
		_, _ = writer.Writer{Notes: left, SaveUndo: func([]history.Change) ([]history.Problem, error) { panic("killed") }}.Apply(t.Context(), changes)
	})
	require.Contains(t, scratch.Shell(t, dir, "find ."), ".prewind")
	writer.Clean(left)
	assert.NotContains(t, scratch.Shell(t, dir, "find ."), ".prewind")
}

func TestBytesThatDoNotMatchTheirHashAreNotWritten(t *testing.T) {
	for _, source := range []func(io.Writer) error{
		func(to io.Writer) error { _, err := io.WriteString(to, "ne"); return err },
		func(to io.Writer) error { _, err := io.WriteString(to, "NEW"); return err },
		func(io.Writer) error { return errors.New("the source broke") },
	} {
		dir, wanted := scratch.Dir(t), text("new")
		scratch.Write(t, dir+"/a", "old")
		wanted.Source = source
		changes, _ := writer.Prepare(map[string]history.File{dir + "/a": wanted}, nil)
		problems, err := writer.Writer{}.Apply(t.Context(), changes)
		require.NoError(t, err)
		assert.Len(t, problems, 1)
		assert.Equal(t, "a\nold", scratch.Shell(t, dir, "ls -A; cat a"))
	}
}

func TestTheTreeIsReadAgain(t *testing.T) {
	dir, changes := prepare(t)
	problems, err := writer.Writer{Step: func(step, name string) error {
		if step == "verify" && name == dir+"/edited" {
			scratch.Write(t, name, "a watcher's")
		}
		return nil
	}}.Apply(t.Context(), changes)
	require.NoError(t, err)
	assert.Equal(t, []history.Problem{{Path: dir + "/edited", Reason: "it is not as planned: something else has changed it"}}, problems)
}

func TestAReplacedFileKeepsItsModeAndOwner(t *testing.T) {
	dir := scratch.Dir(t)
	scratch.Shell(t, dir, "echo old > a; chmod 640 a; [ $(id -u) != 0 ] || chown 1234:5678 a .")
	const listing = "ls -ln a | awk '{print $1, $3, $4}'"
	before := scratch.Shell(t, dir, listing)
	changes, _ := writer.Prepare(map[string]history.File{dir + "/a": text("new"), dir + "/d/b": text("new")}, nil)
	problems, err := writer.Writer{}.Apply(t.Context(), changes)
	require.NoError(t, err)
	require.Empty(t, problems)
	assert.Equal(t, before, scratch.Shell(t, dir, listing))
	assert.Equal(t, "1", strings.TrimSpace(scratch.Shell(t, dir, "ls -lnd . d d/b | awk '{print $3}' | sort -u | wc -l")), "what is new belongs to the folder's owner")
}
