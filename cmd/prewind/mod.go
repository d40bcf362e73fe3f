package main

import (
	"os"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/mod"
)

func modCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "mod",
		Short:  "Answer one request of prewind's mod for Claude Code, from standard input",
		Hidden: true,
		Args:   needs(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			var request mod.Request
			if err := json.UnmarshalRead(os.Stdin, &request); err != nil {
				return err
			}
			home, err := claudecode.DefaultHome()
			if err != nil {
				return err
			}
			reply, err := mod.Handle(command.Context(), home, request)
			if err != nil {
				return err
			}
			return printJSON(reply)
		},
	}
}
