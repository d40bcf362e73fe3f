package checkpoint_test

import (
	"fmt"
	"time"

	"github.com/prewind/prewind/checkpoint"
)

func ExampleState_Step() {
	var start checkpoint.State
	asked, _ := start.Step(checkpoint.Send{Text: "write it"})
	edited, _ := asked.Step(checkpoint.Edit{Path: "/app/main.go", Content: checkpoint.Text("package main\n")})
	before, _ := asked.Targets("1")
	after, _ := edited.Targets("1")
	fmt.Println(len(before), after[0].Path)
	// Output: 0 /app/main.go
}

func ExampleRulesFor() {
	old, _ := checkpoint.RulesFor("2.1.199")
	fmt.Println(old.Cap, old.SkipsLinks)
	// Output: 100 false
}

// A state says how its session stands.
func ExampleState() {
	start := checkpoint.New(checkpoint.Options{Now: time.Date(2026, 1, 1, 9, 0, 0, 0, time.UTC)})
	state, _ := start.Run(checkpoint.SetPermissionMode{Mode: "plan"}, checkpoint.Send{Text: "look around"}, checkpoint.Clear{})
	fmt.Println(state.Checkpointing(), state.Headless(), state.Running(), state.PermissionMode(), state.Now().Hour())

	resumed, _ := state.Step(checkpoint.Resume{Session: state.Cleared()})
	fmt.Println(resumed.Session() == start.Session(), resumed.Prompts()[0].Text)
	// Output:
	// true false true plan 9
	// true look around
}

// A checkpoint names a backup of each tracked file, which can be held against the disk.
func ExampleState_Backup() {
	state, _ := checkpoint.State{}.Run(
		checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{
			checkpoint.Mkdir{Path: "/app"},
			checkpoint.Write{Path: "/app/main.go", Content: checkpoint.Text("old")},
		}},
		checkpoint.Send{Text: "rewrite it"},
		checkpoint.Edit{Path: "/app/main.go", Content: checkpoint.Text("new")},
	)
	targets, _ := state.Targets("1")
	backup := state.Backup(targets[0].Backup)
	present, _ := state.Disk().Stat(targets[0].Path)
	fmt.Println(backup.Content.Known(), backup.Content.Equal(checkpoint.Text("old")), backup.Holds(present.Node))
	// Output: true true false
}

func ExampleDisk_Under() {
	state, _ := checkpoint.State{}.Run(checkpoint.Send{}, checkpoint.Edit{Path: "/app/cmd/main.go", Content: checkpoint.Text("")})
	for path, node := range state.Disk().Under("/app") {
		fmt.Println(node.Kind, path)
	}
	// Output:
	// folder /app/cmd
	// file /app/cmd/main.go
}
