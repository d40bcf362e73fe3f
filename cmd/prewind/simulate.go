package main

import (
	_ "embed"
	"errors"
	"io"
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

//go:embed demo.scenario
var demoScenario string

func (a *app) demo() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Play a built-in session and predict its rewind",
		Example: "  prewind demo",
		Args:    needs(0, 0),
		RunE: func(*cobra.Command, []string) error {
			err := a.play("demo", demoScenario, false)
			a.out.Blank()
			a.out.Line(term.Faint, "That session was simulated. For a real one, run `prewind list` and then `prewind predict N` in its folder.")
			return err
		},
	}
}

func (a *app) simulate() *cobra.Command {
	return &cobra.Command{
		Use:     "simulate FILE",
		Short:   "Run a scenario through the model",
		Long:    "Run a scenario through the model, and check its expectations. With - for FILE, read standard input.\n`prewind rules ID` prints scenarios to start from.",
		Example: "  prewind simulate examples/scenarios/drill.scenario",
		Args:    needs(1, 1),
		RunE: func(_ *cobra.Command, arguments []string) (err error) {
			file := os.Stdin
			if arguments[0] != "-" {
				if file, err = os.Open(arguments[0]); err != nil {
					return err
				}
				defer file.Close()
			}
			text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), spec.MaxSize+1))
			if err != nil {
				return err
			}
			return a.play(arguments[0], string(text), true)
		},
	}
}

// play shows a scenario's timeline, and at each restore, the menu and the outcome.
func (a *app) play(name, text string, tally bool) error {
	scenario, err := spec.Parse(name, text)
	if err != nil {
		return err
	}
	if len(scenario.Steps) == 0 {
		return errors.New(name + " has no steps: `prewind rules cap.newest-100` prints a scenario to start from")
	}
	played, err := spec.Run(scenario)
	var before spec.Moment
	held, failed, heading := 0, 0, true
	for i, p := range played {
		switch {
		case p.Failure != nil:
			failed++
			a.out.Blank()
			a.out.Line(term.Bad, "%s:%d: %s: does not hold", name, p.Step.Line, p.Step)
			a.printDiff("--- expected\n+++ got\n" + history.DiffTexts(asLines(p.Failure.Want), asLines(p.Failure.Got)).Hunks)
		case p.Step.Expectation():
			held++
		case p.After.Plan != before.Plan:
			if heading && i > 0 {
				a.out.Blank()
				a.out.Line(term.Faint, "%s", p.Step)
			} else {
				a.printStep(p.Step)
				a.printSimulatedMenu(before)
			}
			a.out.Blank()
			a.printPlan(*p.After.Plan, spec.Project)
			a.printLeftovers(before.Timeline(), *p.After.Plan, spec.Project)
			heading = true
		default:
			if heading && i > 0 {
				a.out.Blank()
			}
			if heading {
				a.out.Line(term.Bold, "Timeline")
			}
			a.printStep(p.Step)
			heading = false
		}
		before = p.After
	}
	switch {
	case err != nil:
		return err
	case !heading:
		a.printSimulatedMenu(before)
	}
	if failed > 0 || tally {
		a.out.Blank()
		a.out.Line(term.Bold, "%s held, %d failed.", term.Count(held, "expectation"), failed)
	}
	if failed > 0 {
		return errReported
	}
	return nil
}

func (a *app) printStep(step spec.Step) {
	indent := "  "
	if step.InTurn() {
		indent = "    "
	}
	a.out.Line(term.Plain, "%s%s", indent, step)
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
	a.printMenu(rows)
}

func asLines(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }
