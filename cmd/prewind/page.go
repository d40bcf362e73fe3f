package main

import (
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
type pageFlags struct{ path string }

func withPage(command *cobra.Command) *pageFlags {
	f := new(pageFlags)
	command.Flags().StringVar(&f.path, "html", "", "also write a self-contained page to this `file`")
	return f
}

func (f *pageFlags) write(session *claudecode.Session, timeline coverage.Timeline, chosen checkpoint.Prompt) error {
	defer term.StartProgress(os.Stderr, "Drawing the page").Done()
	home, _ := os.UserHomeDir() // then no path is shortened
	html, err := page.Draw(page.Session{Timeline: timeline, Prompts: session.State.Prompts(), Chosen: chosen, Folder: session.Folder, Home: pathname.From("", home)})
	if err != nil {
		return err
	}
	return os.WriteFile(f.path, html, 0o644)
}
