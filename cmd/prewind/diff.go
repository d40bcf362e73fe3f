package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/term"
)

// side is one version of a file, whose bytes are read only if it is one.
type side struct {
	checkpoint.Node
	read func() ([]byte, error)
}

func (s side) text() ([]byte, error) {
	switch s.Kind {
	case checkpoint.File:
		return s.read()
	case checkpoint.Symlink:
		return []byte("symlink to " + s.Target + "\n"), nil
	default:
		return nil, nil
	}
}

// diffFiles is a unified diff from a file as it is now to what it would become.
func diffFiles(name string, now, then side) string {
	before, err := now.text()
	after, otherErr := then.text()
	header := fmt.Sprintf("--- %s (now)\n+++ %s (restored)\n", term.Escape(name), term.Escape(name))
	if now.Kind == checkpoint.File && then.Kind == checkpoint.File && now.Mode != then.Mode {
		header += fmt.Sprintf("mode %o becomes %o\n", now.Mode, then.Mode)
	}
	switch {
	case err != nil:
		return header + "no diff: " + err.Error() + "\n"
	case otherErr != nil:
		return header + "no diff: " + otherErr.Error() + "\n"
	case bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0:
		return header + fmt.Sprintf("binary: %d bytes become %d\n", len(before), len(after))
	}
	return header + history.DiffTexts(string(before), string(after)).Hunks
}

func (a *app) printDiff(diff string) {
	if diff != "" {
		a.out.Blank()
	}
	for line := range strings.Lines(diff) {
		style := map[byte]term.Style{'-': term.Red, '+': term.Good, '@': term.Faint}[line[0]]
		a.out.Line(style, "%s", strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
}
