package restore_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
)

func ExampleNewPlan() {
	state, _ := checkpoint.State{}.Run(
		checkpoint.Send{Text: "write the parser"},
		checkpoint.Edit{Path: "/app/parser.go", Content: checkpoint.Text("by Claude")},
		checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{
			checkpoint.Write{Path: "/app/parser.go", Content: checkpoint.Text("by hand")},
		}},
	)
	plan, _ := restore.NewPlan(state, "1")
	for _, file := range plan.Files {
		fmt.Println(file.Effect, file.Path, file.Rule, file.Destroys)
	}
	// Output: delete /app/parser.go restore.deletes-created true
}

// Reply is what the SDK's rewindFiles answers. Here it leaves out a file that has become a link.
func ExamplePlan_Reply() {
	state, _ := checkpoint.State{}.Run(
		checkpoint.Send{},
		checkpoint.Edit{Path: "/app/new.go", Content: checkpoint.Text("new")},
		checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{checkpoint.Link{Path: "/app/twin.go", Target: "/app/new.go"}}},
	)
	plan, _ := restore.NewPlan(state, "1")
	fmt.Println(plan.Count(restore.Delete), plan.Reply().SkippedLinks)
	// Output: 0 1
}

func ExampleChoose() {
	state, _ := checkpoint.State{}.Run(checkpoint.Send{Text: "first"}, checkpoint.Send{Text: "second"})
	outcome, _ := restore.Choose(state, "2", restore.Conversation)
	fmt.Println(outcome.Input, len(outcome.State.Conversation()), outcome.Unsaved)
	// Output: second 1 true
}

func BenchmarkPlan(b *testing.B) {
	for _, tracked := range []int{50, 500, 5000} {
		b.Run("tracked="+strconv.Itoa(tracked), func(b *testing.B) {
			var events []checkpoint.Event
			for i := range tracked {
				if i%(tracked/50) == 0 {
					events = append(events, checkpoint.Send{})
				}
				events = append(events, checkpoint.Edit{Path: fmt.Sprintf("/p/%d/%d", i%20, i), Content: checkpoint.Text("x")})
			}
			state, err := checkpoint.State{}.Run(events...)
			require.NoError(b, err)
			for b.Loop() {
				plan, err := restore.NewPlan(state, "1")
				require.NoError(b, err)
				require.Equal(b, tracked, plan.Count(restore.Delete))
			}
		})
	}
}
