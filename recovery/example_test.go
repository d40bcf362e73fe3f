package recovery_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/recovery"
)

// Claude wrote a file, and then a command deleted it.
func Example() {
	ctx := context.Background()
	home, folder := sampleSession() // for a real one, claudecode.DefaultHome() and the project's folder
	defer func() { check(os.RemoveAll(filepath.Dir(folder))) }()

	past, err := home.History(ctx, folder, claudecode.Query{})
	check(err)
	for _, loss := range recovery.Lost(past, nil).Files {
		fmt.Println(filepath.Base(loss.Path), "was", loss.How, loss.By)
	}

	plan := recovery.PlanRecover(past, recovery.Wish{})
	_, problems, err := home.Floor.Apply(ctx, plan.Plan, "lost work")
	check(err)
	text, err := os.ReadFile(filepath.Join(folder, "notes.md"))
	check(err)
	fmt.Printf("%d problems, and it holds %q\n", len(problems), text)
	// Output:
	// notes.md was deleted by Bash `rm notes.md`, in prompt 1
	// 0 problems, and it holds "An hour of work.\n"
}

func sampleSession() (claudecode.Home, string) {
	top, err := os.MkdirTemp("", "example")
	check(err)
	top, err = filepath.EvalSymlinks(top)
	check(err)
	folder, sessions := filepath.Join(top, "project"), filepath.Join(top, "claude", "projects", "project")
	check(os.Mkdir(folder, 0o755))
	check(os.MkdirAll(sessions, 0o755))
	sample, err := os.ReadFile("testdata/deleted.jsonl")
	check(err)
	transcript := strings.ReplaceAll(string(sample), "/project", filepath.ToSlash(folder))
	check(os.WriteFile(filepath.Join(sessions, "sample.jsonl"), []byte(transcript), 0o644))
	return claudecode.Home{Dir: filepath.Join(top, "claude"), Floor: gitfloor.Store{Dir: filepath.Join(top, "floor")}}, folder
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
