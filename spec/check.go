package spec

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/restore"
)

// Report is the result of checking some files.
type Report struct {
	// OK is set if every scenario ran to its end, and every expectation held.
	OK bool `json:"ok"`
	// Held and Failed count expectations, and Errors the results that have an Error.
	Held    int      `json:"held"`
	Failed  int      `json:"failed"`
	Errors  int      `json:"errors"`
	Results []Result `json:"results"`
}

// Result is what came of one scenario, or of a file in which none could be found.
type Result struct {
	File string `json:"file"`
	// Line is that of a block's opening fence. It is zero for a whole file.
	Line int `json:"line,omitzero"`
	// Held counts the expectations that held, and Failures has the others.
	Held     int     `json:"held"`
	Failures []Unmet `json:"failures"`
	// Restores are the code restores that were predicted or made.
	Restores []Restore `json:"restores"`
	// Error is why the scenario could not be read, or did not run to its end.
	Error *Error `json:"error,omitzero"`
	// Played are the steps that ran.
	Played []Played `json:"-"`
}

// Unmet is an expectation that did not hold, and where it stands.
type Unmet struct {
	Line int    `json:"line"`
	Step string `json:"step"`
	Failure
}

// Restore is a step that predicted or made a code restore.
type Restore struct {
	Line int          `json:"line"`
	Step string       `json:"step"`
	Plan restore.Plan `json:"plan"`
}

// NewReport adds up the results of any number of files. With none, it is not OK.
func NewReport(results ...Result) Report {
	report := Report{Results: results}
	for _, result := range results {
		report.Held += result.Held
		report.Failed += len(result.Failures)
		if result.Error != nil {
			report.Errors++
		}
	}
	report.OK = len(results) > 0 && report.Failed+report.Errors == 0
	return report
}

// Check runs a scenario file, or each `scenario` block of a Markdown page from a fresh start.
// Lines and columns are those of the file. There is always a result: having no scenario is an error.
func Check(name, text string) (results []Result) {
	whole := func(err *Error) []Result { return []Result{{File: name, Error: err}} }
	if len(text) > MaxSize {
		return whole(tooLarge(name))
	}
	text = plain(text)
	blocks := blocksOf(text)
	isPage := slices.Contains([]string{".md", ".mdx", ".markdown"}, strings.ToLower(path.Ext(name)))
	switch {
	case len(blocks) > 0:
	case isPage:
		return whole(&Error{Name: name, Problem: "the page has no block that opens with ```scenario"})
	default:
		blocks = []block{{lines: linesOf(text)}}
	}
	for _, b := range blocks {
		result := Result{File: name, Line: b.start}
		played, err := b.run(name)
		result.Error, _ = errors.AsType[*Error](err)
		result.add(played)
		results = append(results, result)
	}
	return results
}

func (b block) run(name string) ([]Played, error) {
	scenario, err := parseLines(name, b.lines)
	switch {
	case err != nil:
		return nil, err
	case len(scenario.Steps) == 0:
		return nil, &Error{name, max(b.start, 1), 1, "the scenario has no steps"}
	}
	return Run(scenario)
}

func (r *Result) add(played []Played) {
	r.Played = played
	var last *restore.Plan
	for _, p := range played {
		switch {
		case p.Failure != nil:
			r.Failures = append(r.Failures, Unmet{p.Step.Line, p.Step.String(), *p.Failure})
		case p.Step.Expectation():
			r.Held++
		case p.After.Plan != last:
			last = p.After.Plan
			r.Restores = append(r.Restores, Restore{p.Step.Line, p.Step.String(), *last})
		}
	}
}
