package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
)

// sessionFlags choose a real session.
type sessionFlags struct{ claudecode.Options }

// withSession adds the flags to a command, and completes its prompt argument.
func withSession(command *cobra.Command) *sessionFlags {
	f, flags := new(sessionFlags), command.Flags()
	flags.StringVar(&f.Session, "session", "", "a session's id, the start of it, or its transcript's path (default: the one that this runs in, or this folder's newest)")
	flags.StringVar((*string)(&f.Process), "process", string(claudecode.Auto), "whether /rewind would run in the Claude Code that is open now: live, resumed or auto")
	flags.StringVar(&f.Version, "claude-version", "", "use this Claude Code version's rules (default: the transcript's)")
	_ = command.RegisterFlagCompletionFunc("process", cobra.FixedCompletions([]string{"live", "resumed", "auto"}, cobra.ShellCompDirectiveNoFileComp))
	_ = command.RegisterFlagCompletionFunc("session", completeSessions)
	command.ValidArgsFunction = f.completePrompts
	return f
}

func (f *sessionFlags) open(ctx context.Context) (*claudecode.Session, error) {
	progress := term.StartProgress(os.Stderr, "Reading the session")
	f.Progress = func(share float64) { progress.Set(fmt.Sprintf("Reading the session: %.0f%%", 100*share)) }
	session, err := claudecode.Open(ctx, f.Options)
	if progress.Done(); err == nil {
		warn(session.Warnings...)
	}
	return session, err
}

// choose asks which session is meant, for a command that writes, if several are running in the folder.
func (f *sessionFlags) choose(ctx context.Context) error {
	home, err := claudecode.DefaultHome()
	if err != nil || f.Session != "" || home.HasSession(home.Current) {
		return err
	}
	running := home.Running(".")
	if len(running) < 2 {
		return nil
	}
	var choices []string
	for i, session := range running {
		choices = append(choices, fmt.Sprintf(`%d. %.8s "%s"`, i+1, session.ID, term.Brief(session.Opening, 40)))
	}
	if !term.IsTerminal(os.Stdin) {
		return fmt.Errorf("nothing was changed: several sessions are running here, so name one with --session: %s", strings.Join(choices, ", "))
	}
	warn("several sessions are running here:")
	warn(choices...)
	number, _ := strconv.Atoi(ask(ctx, "Which one? ")) // anything else is none of them
	if number < 1 || number > len(running) {
		return errors.New("nothing was changed")
	}
	f.Session = running[number-1].Path
	return nil
}

func (f *sessionFlags) forecast(session *claudecode.Session, report coverage.Report) forecast {
	return forecast{Report: report, state: session.State, folder: session.Folder, session: f.Session}
}

// openAt opens the session, and finds a prompt in it.
func (f *sessionFlags) openAt(ctx context.Context, reference string) (*claudecode.Session, checkpoint.Prompt, error) {
	session, err := f.open(ctx)
	if err != nil {
		return nil, checkpoint.Prompt{}, err
	}
	prompt, err := session.Prompt(reference)
	return session, prompt, err
}

const backupsGone = "The session's backups are not here: they have expired, or are on another machine. /rewind can restore no file here without them."

func (a *app) printSession(s *claudecode.Session) {
	process := "which is closed now"
	if s.Process == claudecode.Live {
		process = "which is open now"
	}
	a.out.Line(term.Faint, "Session %s in %s, of Claude Code %s, %s", s.ID, pathname.Display(s.Folder), s.State.Rules().Version, process)
	if s.BackupsGone {
		a.out.Line(term.Bad, backupsGone)
	}
}

func (a *app) printDoubts(doubts []string) {
	if len(doubts) > 0 {
		a.out.Blank()
	}
	for _, doubt := range doubts {
		a.out.Line(term.Warn, "Not certain: %s", doubt)
	}
}
