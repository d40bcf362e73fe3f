package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/page"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
)

// pageFlags ask for the page.
type pageFlags struct {
	path  string
	diffs bool
}

func withPage(command *cobra.Command) *pageFlags {
	f := new(pageFlags)
	command.Flags().StringVar(&f.path, "html", "", "also write a self-contained page to this `file`")
	command.Flags().BoolVar(&f.diffs, "diff", false, "put each file's changes in the page, which otherwise has no file contents")
	command.PreRunE = func(*cobra.Command, []string) error {
		if f.diffs && f.path == "" {
			return errors.New("--diff goes with --html FILE; to see changes in the terminal, run `prewind predict PROMPT --diff`")
		}
		return nil
	}
	return f
}

func (f *pageFlags) write(session *claudecode.Session, timeline coverage.Timeline, chosen checkpoint.Prompt) error {
	defer term.StartProgress(os.Stderr, "Drawing the page").Done()
	home, _ := os.UserHomeDir() // then no path is shortened
	source := page.Session{
		ID: session.ID, Timeline: timeline, State: session.State, Chosen: chosen,
		Folder: session.Folder, Home: pathname.From("", home), Diffs: f.diffs,
	}
	if session.BackupsGone {
		source.Warnings = []string{backupsGone}
	}
	drawn, err := page.Draw(source)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if f.diffs {
		mode = 0o600 // it may hold files that only the user can read
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	return errors.Join(drawn.Write(file), file.Close())
}
