package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/transcript"
)

// demoTranscript has, in place of each record's folder and time, how many seconds into the session it came.
//
//go:embed demo.jsonl
var demoTranscript string

const demoStory = `Here is a made-up session, in a temporary folder.

  You: add a rate limiter
    Claude writes limiter.js, and with a shell command, plan.md.
  You: raise the limit, and tidy up
    Claude edits limiter.js, and runs: rm plan.md
  You add a line to limiter.js by hand. Then you find that plan.md is gone.

All that follows is prewind's real output on those files.`

func (a *app) demo() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "See a loss and its recovery, in a temporary folder",
		Example: "  prewind demo",
		Args:    needs(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			dir, err := os.MkdirTemp("", "prewind-demo-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(dir) }() // the system clears away what is left
			dir = host.Native(host.OnDisk(dir))
			if err := layDemo(dir); err != nil {
				return err
			}
			home := claudecode.Home{Dir: filepath.Join(dir, "claude"), Floor: gitfloor.Store{Dir: filepath.Join(dir, "saved")}}
			return a.playDemo(command.Context(), place{home.Floor, pathname.From("", filepath.Join(dir, "app"))}, home)
		},
	}
}

// layDemo writes the files as the session left them, a minute ago.
func layDemo(dir string) error {
	folder, start := filepath.Join(dir, "app"), time.Now().Add(-time.Minute)
	quoted, _ := jsontext.AppendQuote(nil, folder) // it replaces what is not UTF-8
	records := os.Expand(demoTranscript, func(seconds string) string {
		offset, _ := time.ParseDuration(seconds + "s")
		return fmt.Sprintf(`"cwd":%s,"sessionId":"demo","version":%q,"timestamp":%q`, quoted, checkpoint.Verified, start.Add(offset).Format(time.RFC3339Nano))
	})
	for name, text := range map[string]string{
		"app/limiter.js":                                             "export const limit = 1000\n// an hour of your own work\n",
		"claude/file-history/demo/limiter@v2":                        "export const limit = 10\n",
		"claude/projects/" + transcript.Slug(folder) + "/demo.jsonl": records,
	} {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) playDemo(ctx context.Context, p place, home claudecode.Home) error {
	for line := range strings.Lines(demoStory) {
		a.out.Line(term.Plain, "%s", strings.TrimSuffix(line, "\n"))
	}
	run := func(command string) {
		a.out.Blank()
		a.out.Blank()
		a.out.Line(term.Bold, "$ %s", command)
	}
	session, err := claudecode.Open(ctx, claudecode.Options{Home: home, Session: "demo", History: true})
	if err != nil {
		return err
	}
	timeline, _, err := session.Timeline(ctx)
	if err != nil {
		return err
	}
	report, _ := timeline.Report("2") // the session has two prompts
	run("prewind predict 2")
	a.printPrediction(forecast{Report: report, state: session.State, folder: p.folder}, nil)

	run("prewind lost")
	if err := a.runLost(ctx, p, home, nil); err != nil {
		return err
	}
	run("prewind recover --yes")
	a.yes = true
	if err := a.runRecover(ctx, p, home, nil, ""); err != nil {
		return err
	}
	run("cat plan.md")
	text, err := os.ReadFile(host.Native(p.folder + "/plan.md"))
	a.out.Line(term.Plain, "%s", bytes.TrimSpace(text))
	a.out.Blank()
	a.out.Blank()
	a.out.Line(term.Faint, "For your own project, go to its folder and run: prewind lost")
	return err
}
