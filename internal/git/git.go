// Package git runs the git program in a way that cannot disturb a repository:
// it takes no optional locks, runs no hooks and fetches nothing.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
)

// Repo is a working tree or a bare repository, by its path in the model's form.
type Repo struct {
	Dir  string
	Bare bool
	// Config is settings of the form key=value, for every command.
	Config []string
}

// Containing finds the working tree that a path lies in, without running git.
func Containing(name string) (Repo, bool) {
	for last := ""; name != last; last, name = name, path.Dir(name) {
		if IsTop(name) {
			return Repo{Dir: name}, true
		}
	}
	return Repo{}, false
}

// IsTop reports whether a folder is the top of a working tree.
func IsTop(folder string) bool {
	switch host.Lstat(path.Join(folder, ".git")).Kind {
	case checkpoint.Absent:
		return false
	case checkpoint.File:
		return true
	default:
		return host.Lstat(path.Join(folder, ".git", "HEAD")).Kind != checkpoint.Absent
	}
}

// Command prepares a git command, for a caller that streams its input or output.
func (r Repo) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	options := []string{"--no-optional-locks"}
	if r.Bare {
		options = append(options, "--git-dir=.")
	}
	for _, setting := range append([]string{"core.fsmonitor=false", "core.hooksPath=" + os.DevNull, "gc.auto=0", "log.showSignature=false"}, r.Config...) {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(options, arguments...)...)
	command.Dir = host.Native(r.Dir)
	// A caller inside a git hook has variables that point at its own repository.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG_") && !strings.HasPrefix(variable, "GIT_EXEC_PATH=")
	}), "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return command
}

// Run runs a git command and returns its output.
func (r Repo) Run(ctx context.Context, arguments ...string) (string, error) {
	return r.Feed(ctx, "", arguments...)
}

// Feed runs a git command with some input.
func (r Repo) Feed(ctx context.Context, input string, arguments ...string) (string, error) {
	var output, complaints bytes.Buffer
	command := r.Command(ctx, arguments...)
	if command.Stdout, command.Stderr = &output, &complaints; input != "" {
		command.Stdin = strings.NewReader(input)
	}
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
