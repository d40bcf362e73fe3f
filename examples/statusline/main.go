// Statusline says in one line what rewinding the last turn would do. Claude Code runs it as its
// `statusLine` command, with one JSON object on standard input. Given more, it follows the session.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/restore"
)

func main() {
	ctx := context.Background()
	var session *claudecode.Session
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var status struct {
			Transcript string `json:"transcript_path"`
		}
		err := input.Decode(&status)
		if err != nil {
			log.Fatal(err)
		}
		if session == nil || session.Path != status.Transcript {
			session, err = claudecode.Open(ctx, claudecode.Options{Session: status.Transcript, Process: claudecode.Live})
		} else {
			err = session.Refresh(ctx)
		}
		switch {
		case errors.Is(err, claudecode.ErrNoSession) || errors.Is(err, claudecode.ErrNotTranscript):
			fmt.Println("rewind: no prompt yet")
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Println("rewind:", describe(session))
		}
	}
}

func describe(session *claudecode.Session) string {
	prompt, _ := session.State.LatestPrompt()
	plan, err := restore.NewPlan(session.State, prompt.ID)
	if err != nil || !plan.Offered() {
		return "no code to restore"
	}
	text := fmt.Sprint(len(plan.Files), " files")
	if len(plan.Files) == 1 {
		text = "1 file"
	}
	if plan.Destroys() {
		text += ", DESTROYS your work"
	}
	return text
}
