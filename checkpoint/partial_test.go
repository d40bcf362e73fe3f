package checkpoint_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/scratch"
)

func TestMain(m *testing.M) { scratch.Seeded(m) }

// A disk that has only some paths of another must agree with it on all that it does not call unknown, until it has to guess.
func TestAPartialDiskIsRightOrSaysThatItDoesNotKnow(t *testing.T) {
	paths := []string{"/a", "/b", "/d", "/d/a", "/d/b", "/d/e", "/d/e/a", "/f", "/f/a"}
	name := rapid.SampledFrom(paths)
	op := rapid.Custom(func(t *rapid.T) checkpoint.Op {
		a, b := name.Draw(t, "a"), name.Draw(t, "b")
		return rapid.SampledFrom([]checkpoint.Op{
			checkpoint.Write{Path: a, Content: checkpoint.Text(b)}, checkpoint.Remove{Path: a}, checkpoint.Mkdir{Path: a}, checkpoint.Touch{Path: a},
			checkpoint.Move{From: a, To: b}, checkpoint.Copy{From: a, To: b}, checkpoint.Link{Target: a, Path: b, Symbolic: true},
		}).Draw(t, "op")
	})
	rapid.Check(t, func(t *rapid.T) {
		var whole checkpoint.Disk
		for _, each := range rapid.SliceOfN(op, 3, 12).Draw(t, "before") {
			whole, _ = modelInternals.Do(whole, each, time.Time{})
		}
		loaded := rapid.SliceOf(name).Draw(t, "loaded")
		state := modelInternals.Load(checkpoint.Record{Disk: modelInternals.ReadDisk(func(real string) checkpoint.Node {
			place, _ := whole.Lstat(real)
			return place.Node
		}, loaded)})
		for _, each := range rapid.SliceOf(op).Draw(t, "after") {
			after, err := modelInternals.Do(whole, each, time.Time{})
			next, partialErr := state.Step(checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{each}})
			if len(next.Doubts()) > 0 {
				return
			} else if err != nil || partialErr != nil {
				continue
			}
			whole, state = after, next
			for _, path := range paths {
				want, _ := whole.Stat(path)
				if got, _ := state.Disk().Stat(path); !got.Unknown {
					require.True(t, got.Node.Holds(want.Node), "%s is %v, and should be %v", path, got.Node.Kind, want.Node.Kind)
				}
			}
		}
	})
}
