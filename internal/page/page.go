// Package page draws a session's coverage as one self-contained HTML page.
//
// People share the page, so it holds no file contents and no recovery commands,
// only the start of each prompt, and commands with their values masked.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"path"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/redact"
	"github.com/prewind/prewind/internal/term"
)

var (
	//go:embed page.html
	template string
	//go:embed page.js
	script string
)

// MaxPrompts is how many of a session's newest prompts the page has.
const MaxPrompts = 100

// Session is what a page is drawn from.
type Session struct {
	Timeline coverage.Timeline
	Prompts  []checkpoint.Prompt
	// Chosen is the prompt that the page opens at.
	Chosen checkpoint.Prompt
	// Paths are shown from Folder, or else from Home as "~".
	Folder, Home string
}

// data is what the script gets. Texts that repeat go by their place in Texts.
type data struct {
	Project string   `json:"project"`
	Chosen  int      `json:"chosen"`
	Prompts []prompt `json:"prompts"`
	Texts   []string `json:"texts"`

	places map[string]int
}

type prompt struct {
	Number   int       `json:"number"`
	Text     string    `json:"text"`
	Summary  string    `json:"summary"`
	Warnings []string  `json:"warnings"`
	Verdicts []verdict `json:"verdicts"`
}

type verdict struct {
	Path    int            `json:"p"`
	By      coverage.Means `json:"b"`
	Reason  int            `json:"r"`
	Cause   int            `json:"c"`
	Certain bool           `json:"s,omitzero"`
	// Here marks a file that changed in this prompt's own turn, or just after it.
	Here bool `json:"h,omitzero"`
}

func (d *data) place(text string) int {
	if _, ok := d.places[text]; !ok {
		d.places[text], d.Texts = len(d.Texts), append(d.Texts, term.Escape(text))
	}
	return d.places[text]
}

// Draw returns the page.
func Draw(session Session) ([]byte, error) {
	d := data{Project: term.Escape(path.Base(session.Folder)), Chosen: session.Chosen.Number, places: map[string]int{}}
	shown := session.Prompts[max(len(session.Prompts)-MaxPrompts, 0):]
	if len(shown) > 0 && session.Chosen.Number < shown[0].Number {
		shown = append([]checkpoint.Prompt{session.Chosen}, shown[1:]...)
	}
	reports, errs := make([]coverage.Report, len(shown)), make([]error, len(shown))
	parallel.Each(len(shown), func(i int) { reports[i], errs[i] = session.Timeline.Report(shown[i].ID) })
	causes := map[history.Cause]int{}
	for i, report := range reports {
		if errs[i] != nil {
			return nil, errs[i]
		}
		p := prompt{Number: shown[i].Number, Text: term.Escape(redact.Prompt(shown[i].Text, 48)), Summary: report.Summary(), Warnings: session.warnings(report)}
		if shown[i].Kind == checkpoint.Shell {
			p.Text = "! " + term.Escape(redact.Outline(shown[i].Text, 48))
		}
		for _, v := range report.Verdicts {
			if _, ok := causes[v.Cause]; !ok {
				masked := v.Cause
				masked.Command = redact.Outline(session.shorten(masked.Command), 80)
				causes[v.Cause] = d.place(masked.String())
			}
			here := v.Cause.Prompt == p.Number || v.Cause.Prompt == 0 && (i+1 == len(reports) || !stillThere(reports[i+1], v))
			p.Verdicts = append(p.Verdicts, verdict{d.place(session.name(v.Path)), v.By, d.place(v.Reason), causes[v.Cause], v.Certain, here})
		}
		d.Prompts = append(d.Prompts, p)
	}
	text, err := json.Marshal(d, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	sum := sha256.Sum256([]byte(script))
	return []byte(strings.NewReplacer("{{data}}", string(text), "{{script}}", script, "{{hash}}", base64.StdEncoding.EncodeToString(sum[:])).Replace(template)), err
}

// stillThere reports whether a later report has the same change of unknown time.
func stillThere(later coverage.Report, v coverage.Verdict) bool {
	for _, other := range later.Verdicts {
		if other.Path == v.Path {
			return other.Cause == v.Cause
		}
	}
	return false
}

func (s Session) warnings(report coverage.Report) (warnings []string) {
	if report.Plan.Reason != "" {
		warnings = append(warnings, "No code restore: "+report.Plan.Reason+".")
	}
	for _, file := range report.Plan.Files {
		if file.Destroys {
			warnings = append(warnings, "The rewind destroys newer work in "+term.Escape(s.name(file.Path))+".")
		}
	}
	for _, doubt := range report.Plan.Doubts {
		warnings = append(warnings, "Not certain: "+term.Escape(s.shorten(doubt)))
	}
	return warnings
}

func (s Session) name(path string) string { return s.shorten(pathname.Relative(s.Folder, path)) }

// shorten takes the user's name out of paths.
func (s Session) shorten(text string) string {
	if len(s.Home) <= 1 {
		return text
	}
	return strings.ReplaceAll(text, pathname.Display(s.Home), "~")
}
