// Real predicts a rewind to the first prompt of the current folder's newest session.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/restore"
)

func main() {
	session, err := claudecode.Open(context.Background(), claudecode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	prompt, err := session.Prompt("1")
	if err != nil {
		log.Fatal(err)
	}
	plan, _ := restore.NewPlan(session.State, prompt.ID) // fails only for an unknown prompt
	for _, file := range plan.Files {
		fmt.Printf("%s %q, destroys work: %t\n", file.Effect, file.Path, file.Destroys)
	}
}
