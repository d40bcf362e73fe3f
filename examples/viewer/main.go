// Viewer reads a transcript from standard input, and says what each turn changed and what a restore
// would do. It may be anyone's: none of the paths in it is looked up on this machine.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/restore"
)

func main() {
	ctx := context.Background()
	transcript, err := io.ReadAll(os.Stdin)
	check(err)
	session, err := claudecode.Parse(ctx, transcript, claudecode.Options{})
	check(err)
	past, err := session.History(ctx, claudecode.Query{})
	check(err)

	short := func(path string) string { return strings.TrimPrefix(path, session.Folder+"/") }
	for _, prompt := range session.State.Prompts() {
		fmt.Printf("%d. %.60q\n", prompt.Number, prompt.Text)
		turn, _ := past.Turn(session.ID, prompt.Number)
		for _, file := range past.Between(turn.Start, turn.End) {
			for _, cause := range file.Causes {
				fmt.Printf("   %q changed by %s\n", short(file.Path), cause.Tool)
			}
		}
		plan, err := restore.NewPlan(session.State, prompt.ID)
		check(err)
		for _, file := range plan.Files {
			fmt.Printf("   a restore would %s %q\n", file.Effect, short(file.Path))
		}
	}
	for _, doubt := range session.State.Doubts() {
		fmt.Fprintf(os.Stderr, "Not certain: %q\n", doubt)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
