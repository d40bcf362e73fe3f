// Simulated plays a short session through the model, and predicts its rewind.
package main

import (
	"fmt"
	"log"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
)

func main() {
	write := func(by checkpoint.Actor, path, text string) checkpoint.Event {
		return checkpoint.Change{By: by, Ops: []checkpoint.Op{checkpoint.Write{Path: path, Content: checkpoint.Text(text)}}}
	}
	state, err := checkpoint.State{}.Run(
		write(checkpoint.Hand, "/app/main.go", "the original"),
		checkpoint.Send{ID: "refactor", Text: "refactor it"},
		checkpoint.Edit{Path: "/app/main.go", Content: checkpoint.Text("refactored")},
		write(checkpoint.Main, "/app/build.log", "written by a shell command"),
		write(checkpoint.Hand, "/app/main.go", "refactored, then polished by hand"),
	)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := restore.NewPlan(state, "refactor")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range plan.Files {
		fmt.Printf("%s %s (%s), destroys work: %t\n", file.Effect, file.Path, file.Rule, file.Destroys)
	}
}
