package main

import (
	"os"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/page"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
)

func writePage(path string, session *claudecode.Session, timeline coverage.Timeline, chosen checkpoint.Prompt) error {
	defer term.StartProgress(os.Stderr, "Drawing the page").Done()
	home, _ := os.UserHomeDir() // then no path is shortened
	html, err := page.Draw(page.Session{Timeline: timeline, Prompts: session.State.Prompts(), Chosen: chosen, Folder: session.Folder, Home: pathname.From("", home)})
	if err != nil {
		return err
	}
	return os.WriteFile(path, html, 0o644)
}
