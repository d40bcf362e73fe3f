package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

func (a *app) simulate() *cobra.Command {
	return a.withJSON(a.withAll(&cobra.Command{
		Use:   "simulate FILE...",
		Short: "Run scenarios through the model",
		Long: "Run scenario files, or the `scenario` blocks of Markdown pages, and check their expectations.\n" +
			"With - for FILE, read standard input. `prewind rules ID` prints scenarios to start from.",
		Example: "  prewind simulate examples/scenarios/drill.scenario\n  prewind simulate --json article.md",
		Args:    needs(1, -1),
		RunE: func(_ *cobra.Command, names []string) error {
			var results []spec.Result
			for _, name := range names {
				results = append(results, checkFile(name)...)
			}
			report := spec.NewReport(results...)
			if !a.json {
				a.printReport(report)
			} else if err := printJSON(report); err != nil {
				return err
			}
			if !report.OK {
				return errReported
			}
			return nil
		},
	}))
}

func checkFile(name string) []spec.Result {
	text, err := readScenarios(name)
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	if err != nil {
		return []spec.Result{{File: name, Error: &spec.Error{Name: name, Problem: err.Error()}}}
	}
	return spec.Check(name, string(text))
}

func readScenarios(name string) (text []byte, err error) {
	file := os.Stdin
	if name != "-" {
		if file, err = os.Open(name); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), spec.MaxSize+1))
}

// printReport shows a lone scenario in full, and of several, a line for each and what went wrong.
func (a *app) printReport(report spec.Report) {
	if only := report.Results[0]; len(report.Results) == 1 {
		a.printPlayed(only)
		if only.Error != nil {
			warn(only.Error.Error())
			return
		}
	} else {
		for _, result := range report.Results {
			a.printResult(result)
		}
	}
	a.out.Blank()
	if len(report.Results) == 1 {
		a.out.Line(term.Faint, "A name in brackets is a rule of /rewind. `prewind rules NAME` explains it.")
	}
	a.out.Line(term.Bold, "%s held, %d failed.", term.Count(report.Held, "expectation"), report.Failed)
	if report.Errors > 0 {
		a.out.Line(term.Bad, "%s could not be run.", term.Count(report.Errors, "scenario"))
	}
}

func (a *app) printResult(result spec.Result) {
	for _, p := range result.Played {
		if p.Failure != nil {
			a.printFailure(result.File, p)
		}
	}
	switch {
	case result.Error != nil:
		a.out.Line(term.Bad, "%s", result.Error.Error())
	case len(result.Failures) == 0:
		a.out.Line(term.Plain, "%s:%d: %s held", result.File, max(result.Line, 1), term.Count(result.Held, "expectation"))
	}
}

func (a *app) printFailure(file string, p spec.Played) {
	a.out.Line(term.Bad, "%s:%d: %s: does not hold", file, p.Step.Line, p.Step)
	a.printDiff("--- expected\n+++ got\n" + history.DiffTexts(asLines(p.Failure.Want), asLines(p.Failure.Got)).Hunks)
}

// printPlayed shows a scenario's timeline, and at each restore, the menu and the outcome.
func (a *app) printPlayed(result spec.Result) {
	var before spec.Moment
	heading := true
	for i, p := range result.Played {
		switch {
		case p.Failure != nil:
			a.out.Blank()
			a.printFailure(result.File, p)
		case p.Step.Expectation():
		case p.After.Plan != before.Plan:
			if heading && i > 0 {
				a.out.Blank()
				a.out.Line(term.Faint, "%s", p.Step)
			} else {
				a.printStep(p.Step)
				a.printSimulatedMenu(before)
			}
			a.out.Blank()
			report, _ := before.Timeline().Report(p.After.Plan.Prompt.ID) // the plan shows that there is such a prompt
			report.Plan = *p.After.Plan
			a.printPrediction(forecast{Report: report, state: before.State, folder: spec.Project, simulated: true}, nil)
			heading = true
		default:
			if heading && i > 0 {
				a.out.Blank()
			}
			if heading {
				a.out.Line(term.Bold, "Timeline")
			}
			a.printStep(p.Step)
			if refusal := p.After.Refusal; refusal != nil && refusal != before.Refusal {
				a.out.Line(term.Warn, "      The gate refuses it. It would destroy %s.", refusal)
			}
			heading = false
		}
		before = p.After
	}
	if !heading && result.Error == nil {
		a.printSimulatedMenu(before)
	}
}

func (a *app) printStep(step spec.Step) {
	indent := "  "
	if step.InTurn() {
		indent = "    "
	}
	a.out.Verbatim(term.Plain, indent+step.String())
}

func (a *app) printSimulatedMenu(moment spec.Moment) {
	const most = 12
	rows := restore.Menu(moment.State)
	a.out.Blank()
	if len(rows) > most {
		a.out.Line(term.Bold, "The /rewind menu: the first and last %d of %d prompts", most/2, len(rows))
		rows = slices.Delete(rows, most/2, len(rows)-most/2)
	} else {
		a.out.Line(term.Bold, "The /rewind menu")
	}
	if previous := moment.PreviousSession(); previous != "" {
		a.out.Line(term.Plain, "  /resume %s (previous session)", previous)
	}
	a.printMenu(rows, true)
}

func asLines(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }
