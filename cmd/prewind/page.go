package main

import (
	"bytes"
	"os"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
)

func writePage(path string, session *claudecode.Session, timeline coverage.Timeline, chosen checkpoint.Prompt) error {
	var html bytes.Buffer
	return os.WriteFile(path, html.Bytes(), 0o644)
}
