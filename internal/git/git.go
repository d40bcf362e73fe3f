// Package git runs the git program in a way that cannot disturb a repository:
// it takes no optional locks, runs no hooks and fetches nothing.
package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/host"
)

// Repo is a working tree or a bare repository, by its path in the model's form.
type Repo struct {
	Dir  string
	Bare bool
	// Config is settings of the form key=value, for every command.
	Config []string
	// Detached commands run to their end even if the user presses Ctrl-C.
	Detached bool
}

// Command prepares a git command, for a caller that streams its input or output.
func (r Repo) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	options := []string{"--no-optional-locks"}
	if arguments[0] != "check-ignore" { // which refuses the option
		options = append(options, "--literal-pathspecs")
	}
	if r.Bare {
		options = append(options, "--git-dir=.")
	}
	for _, setting := range append([]string{"core.fsmonitor=false", "core.hooksPath=" + os.DevNull, "gc.auto=0", "log.showSignature=false"}, r.Config...) {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(options, arguments...)...)
	command.Dir = host.Native(r.Dir)
	// A caller inside a git hook has variables that point at its own repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		kept := strings.HasPrefix(variable, "GIT_CONFIG_") || strings.HasPrefix(variable, "GIT_EXEC_PATH=")
		return strings.HasPrefix(variable, "GIT_") && !kept
	})
	command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "GIT_FLUSH=0", "LC_ALL=C")
	if r.Detached {
		host.Detach(command)
	}
	return command
}

// Run runs a git command and returns its output.
func (r Repo) Run(ctx context.Context, arguments ...string) (string, error) {
	return r.Pipe(ctx, nil, arguments...)
}

// Feed runs a git command with some input.
func (r Repo) Feed(ctx context.Context, input string, arguments ...string) (string, error) {
	return r.Pipe(ctx, strings.NewReader(input), arguments...)
}

// Pipe runs a git command with a stream as its input, or with none.
func (r Repo) Pipe(ctx context.Context, input io.Reader, arguments ...string) (string, error) {
	var output, complaints bytes.Buffer
	command := r.Command(ctx, arguments...)
	command.Stdin, command.Stdout, command.Stderr = input, &output, &complaints
	err := command.Run()
	return output.String(), Explain(err, arguments[0], complaints.String())
}

// Explain adds to a command's error the first thing that git said about it.
func Explain(err error, subcommand, complaints string) error {
	if err == nil {
		return nil
	}
	first, _, _ := strings.Cut(strings.TrimSpace(complaints), "\n")
	if first == "" {
		return fmt.Errorf("git %s: %w", subcommand, err)
	}
	return fmt.Errorf("git %s: %s (%w)", subcommand, first, err)
}

// Fields splits the output of a command that was run with -z.
func Fields(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
