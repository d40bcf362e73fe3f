// Command prewind says exactly what Claude Code's /rewind will do.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

// version is set by release builds.
var version string

// Exit codes. Claude Code takes 2 from a hook as an order to block, so nothing
// here uses it.
const (
	exitError       = 1
	exitAtRisk      = 3
	exitInterrupted = 130
)

var (
	// errAtRisk ends a command whose --check found work at risk.
	errAtRisk = errors.New("work is at risk")
	// errReported ends a command whose output has already said what failed.
	errReported = errors.New("failed")
)

func main() { os.Exit(run()) }

func run() int {
	debug.SetTraceback("crash") // a panic or a lack of memory then ends by a signal, and not with 2
	// The hook runs before every command of a session, so it skips all set-up.
	if len(os.Args) > 1 && os.Args[1] == "hook" && !slices.Contains(os.Args, "--help") {
		debug.SetGCPercent(300) // it is short, and most of what it allocates it keeps
		return runHook(os.Args[2:], os.Stdin, os.Stdout)
	}
	spareAddressSpace()
	paceCollector()
	limitMemory()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	app := &app{out: term.New(os.Stdout)}
	err := app.root().ExecuteContext(ctx)
	switch err = errors.Join(err, app.out.Flush()); {
	case err == nil:
		return 0
	case errors.Is(err, errAtRisk):
		return exitAtRisk
	case errors.Is(err, errReported):
		return exitError
	case ctx.Err() != nil:
		warn("interrupted")
		return exitInterrupted
	default:
		text := strings.Replace(err.Error(), "\n\nDid you mean this?", ". Did you mean:", 1)
		warn(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\t' }), " ") + advice(err))
	}
	return exitError
}

// advice is the next step after one of the library's errors, to follow its text.
func advice(err error) string {
	switch {
	case errors.Is(err, claudecode.ErrNoSession):
		return ". Run this where Claude Code ran, or set CLAUDE_CONFIG_DIR. `prewind sessions` lists a folder's, and --session takes an id or a .jsonl file."
	case errors.Is(err, checkpoint.ErrNoPrompt):
		return ": `prewind list` shows them"
	case errors.Is(err, claudecode.ErrAmbiguous):
		return ". Give more of it."
	case errors.Is(err, recovery.ErrNoVersion):
		return ": `prewind log` lists them"
	case errors.Is(err, gitfloor.ErrFull):
		return ": free some room there, or run `prewind floor prune` or `prewind floor forget LARGE-FILE`"
	case errors.Is(err, gitfloor.ErrNoState):
		return ": `prewind floor list` shows them"
	}
	return ""
}

// app is what the commands share.
type app struct {
	out  *term.Printer
	json bool
	yes  bool
	diff bool
	all  bool
	// answer is the sentence that the last plan began with.
	answer string
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "prewind",
		Short: "Get back work that was lost in a Claude Code session, and know what /rewind will do",
		Long: `Get back work that was lost in a Claude Code session, and know what /rewind will do.

Just lost something? Do not /rewind yet. In the project's folder, run: prewind lost`,
		Version:       buildVersion() + " (checked against Claude Code " + checkpoint.Verified + ")",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	group := func(wish string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: wish, Title: wish + ":"})
		for _, command := range commands {
			command.GroupID = wish
			root.AddCommand(command)
		}
	}
	group("Get work back", a.browse(), a.lost(), a.recover(), a.log(), a.show(), a.restore(), a.revert(), a.turnDiff(), a.undo())
	group("Before you rewind", a.list(), a.predict(), a.coverage(), a.sessions())
	group("Keep it safe", a.install(), a.status(), a.floor(), a.uninstall())
	group("The specification", a.rules(), a.simulate(), a.conform())
	root.AddCommand(a.demo(), hookHelp(), modCommand())
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// needs checks the number of arguments, and says how the command is used.
func needs(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) < least || most >= 0 && len(arguments) > most {
			return errors.New("usage: " + command.UseLine())
		}
		return nil
	}
}

func warn(messages ...string) {
	out := term.New(os.Stderr)
	for _, message := range messages {
		out.Line(term.Warn, "prewind: %s", message)
	}
	_ = out.Flush() // there is nowhere left to report it
}
