// Package page draws a session's coverage as one self-contained HTML page.
//
// People share the page, so unless diffs are asked for it holds no file contents:
// only the start of each prompt, and commands with their values masked.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
)

var (
	//go:embed page.html
	template string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Session is what a page is drawn from.
type Session struct {
	// ID names the session in commands, since another may be the newest by the time that one is run.
	ID       string
	Timeline coverage.Timeline
	State    checkpoint.State
	// Chosen is the prompt that the page opens at.
	Chosen checkpoint.Prompt
	// Paths are shown from Folder, or else from Home as "~".
	Folder, Home string
	// Warnings are sentences that hold for every prompt.
	Warnings []string
	// Diffs adds how each file has changed, and so its contents.
	Diffs bool
}

// Draw makes the page.
func Draw(session Session) (Page, error) {
	d, err := gather(session)
	return Page{d}, err
}

// Page is ready to be written.
type Page struct{ data data }

// Write writes the page out as HTML.
func (p Page) Write(out io.Writer) error {
	sum := sha256.Sum256([]byte(script))
	fill := strings.NewReplacer("{{style}}", style, "{{script}}", script, "{{hash}}", base64.StdEncoding.EncodeToString(sum[:]))
	before, after, _ := strings.Cut(template, "{{data}}")
	if _, err := fill.WriteString(out, before); err != nil {
		return err
	}
	if err := json.MarshalWrite(out, p.data, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true)); err != nil {
		return err
	}
	_, err := fill.WriteString(out, after)
	return err
}
