package main

import (
	"bufio"
	"cmp"
	"os"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/wire"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// The documents that put several of the library's values together. docs/schema.json is generated from them.
type (
	sessionsJSON struct {
		Sessions []claudecode.Summary `json:"sessions"`
	}
	listJSON struct {
		Session claudecode.SessionJSON `json:"session"`
		Prompts []restore.Row          `json:"prompts"`
		Doubts  []string               `json:"doubts"`
	}
	predictJSON struct {
		restore.PlanJSON
		Session claudecode.SessionJSON `json:"session"`
	}
	coverageJSON struct {
		coverage.ReportJSON
		Session claudecode.SessionJSON `json:"session"`
	}
	rulesJSON struct {
		Rules []spec.Rule `json:"rules"`
	}
	showJSON struct {
		Version history.Version `json:"version"`
		Bytes   []byte          `json:"base64"`
	}
)

func (a *app) withJSON(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&a.json, "json", false, "print one JSON document")
	return command
}

func printJSON[T any](document T) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	return cmp.Or(wire.Write(out, document, jsontext.WithIndent("  ")), out.WriteByte('\n'), out.Flush())
}
