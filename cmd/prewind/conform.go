package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/conform"
	"github.com/prewind/prewind/internal/term"
)

func (a *app) conform() *cobra.Command {
	suite := conform.Suite{Profile: conform.Basic(), ShrinkTime: 30 * time.Second}
	var program conform.Program
	var laws []string
	command := &cobra.Command{
		Use:   "conform [flags] -- COMMAND [ARGUMENT...]",
		Short: "Test your own implementation of checkpoints, in any language",
		Long: `Test your own implementation of checkpoints, in any language, on real files in temporary folders.
COMMAND reads one JSON request from each line of its input, and writes one line in reply:

  {"op":"start","project":FOLDER,"data":FOLDER}   {}    forget everything: a new session starts
  {"op":"checkpoint","prompt":N}                  {}    a prompt starts
  {"op":"track","path":FILE}                      {}    the file is about to be edited
  {"op":"restore","prompt":N}                     {"found":true}, or false if there is no such checkpoint

Any request may get {"error":TEXT} instead.`,
		Example:               "  prewind conform -- python3 examples/pystore/store.py",
		Args:                  needs(1, -1),
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, arguments []string) (err error) {
			if suite.Generated < 0 || program.Timeout <= 0 {
				return errors.New("--sessions cannot be below 0, and --timeout has to be above it")
			}
			if command.Flags().Changed("laws") {
				if suite.Profile.Laws, err = conform.LawsNamed(laws...); err != nil {
					return err
				}
			}
			if !command.Flags().Changed("seed") {
				suite.Seed = uint64(rand.Uint32())
			}
			program.Command = arguments
			defer program.Close()
			tally, err := suite.Run(command.Context(), program.Subjects(command.Context()))
			if difference, ok := errors.AsType[*conform.Difference](err); ok {
				for line := range strings.SplitSeq(difference.Error(), "\n") {
					a.out.Verbatim(term.Plain, line)
				}
				return errReported
			} else if err != nil {
				return fmt.Errorf("the test could not run: %w", err)
			}
			a.out.Line(term.Plain, "Passed %s, with --seed %d.", tally, suite.Seed)
			return nil
		},
	}
	flags := command.Flags()
	flags.SetInterspersed(false) // what follows COMMAND is its own
	flags.IntVar(&suite.Generated, "sessions", 100, "how many sessions to generate, after the boundaries and the rules' scenarios")
	flags.Uint64Var(&suite.Seed, "seed", 0, "which sessions to generate (default random)")
	flags.DurationVar(&program.Timeout, "timeout", 10*time.Second, "how long a reply may take")
	flags.BoolVar(&suite.Profile.AtLeast, "at-least", false, "allow restoring more than Claude Code does")
	flags.StringSliceVar(&laws, "laws", nil, "the `names` of the laws to apply, instead of the usual ones")
	flags.BoolVar(&suite.Profile.ProjectOnly, "project-only", false, "leave out paths outside the project")
	flags.BoolVar(&suite.Profile.IgnoresModes, "ignore-modes", false, "neither change nor compare file modes")
	flags.BoolVar(&suite.Profile.PlainText, "plain-text", false, "leave out awkward contents")
	flags.BoolVar(&suite.Profile.PlainNames, "plain-names", false, "leave out awkward names")
	return command
}
