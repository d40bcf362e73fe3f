package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
)

// hookPatience leaves time to answer before Claude Code gives up on a hook,
// which for a prompt is after 30 seconds.
const hookPatience = 25 * time.Second

// runHook always exits 0: whatever went wrong is told to the user in the answer.
func runHook(arguments []string, in io.Reader, out io.Writer) int {
	growStack(0)
	if answer := hookAnswer(arguments, in); answer != (hook.Answer{}) {
		if json.MarshalWrite(out, answer, jsontext.AllowInvalidUTF8(true)) != nil {
			return exitError
		}
		fmt.Fprint(out, "\n")
	}
	return 0
}

// growStack has the runtime make the stack large enough for a usual hook, while there is little on it.
// Growing it later means walking deep stacks, which pages in their tables and slows the hook by a few percent.
// The argument and the result only keep the compiler from leaving the room out.
//
//go:noinline
func growStack(at int) byte {
	if at == 0 {
		return 0 // the room was made on the way in, and need not be touched
	}
	var room [28 << 10]byte
	room[at] = 1
	return room[at/2]
}

func hookAnswer(arguments []string, in io.Reader) (answer hook.Answer) {
	defer func() {
		if bug := recover(); bug != nil {
			answer = hook.Failure(fmt.Errorf("it has a bug: %v", bug))
		}
	}()
	h := hook.Hook{Mode: gitfloor.Save, Project: os.Getenv("CLAUDE_PROJECT_DIR")}
	switch given := strings.Join(arguments, "="); given {
	case "", "--mode=save":
	case "--mode=block":
		h.Mode = gitfloor.Block
	default:
		return hook.Failure(fmt.Errorf("`prewind hook` takes --mode save or --mode block, not %q", strings.Join(arguments, " ")))
	}
	var err error
	if h.Store, err = gitfloor.DefaultStore(); err != nil {
		return hook.Failure(err)
	}
	h.Home, _ = os.UserHomeDir() // without it, `~` is opaque
	ctx, stop := context.WithTimeout(context.Background(), hookPatience)
	defer stop()
	return h.Handle(ctx, in)
}

// hookHelp is the command as help and completion know it. run does not get this far.
func hookHelp() *cobra.Command {
	command := &cobra.Command{
		Use:   "hook",
		Short: "Handle one Claude Code hook payload from standard input",
		Long: `Handle one Claude Code hook payload from standard input. "prewind install" sets
this up. In save mode it saves what a shell command could destroy, and stays
silent. In block mode it stops a command that would lose uncommitted work.`,
		Example: "  prewind hook --mode block < payload.json",
		Run:     func(*cobra.Command, []string) { runHook(os.Args[1:], os.Stdin, os.Stdout) },
	}
	command.Flags().String("mode", "save", "save or block")
	return command
}
