// Package scratch gives tests folders and shells that are cut off from the
// user's own.
package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/host"
)

// Dir makes a folder with no symlink in its path. It is removed after the test
// even if parts of it are read-only by then.
func Dir(t testing.TB) string {
	dir, err := os.MkdirTemp("", "prewind")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, host.RemoveScratch(dir)) })
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	return dir
}

// Isolate points this process's home, and git's, at a new empty folder.
func Isolate(t testing.TB) string {
	home := Dir(t)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		for _, prefix := range []string{"CLAUDE_", "GIT_", "XDG_", "PREWIND_"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "") // so that it is put back afterwards
				require.NoError(t, os.Unsetenv(name))
			}
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}

// Write makes a file and its folders.
func Write(t testing.TB, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

// Read returns a file's text.
func Read(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// Env is a clean environment in which git can commit, dated in the past.
func Env(home string) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_AUTHOR_DATE=2020-01-01T00:00:00Z",
		"GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"}
}

// Shell runs a script in a folder, and returns its output.
func Shell(t testing.TB, dir, script string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", "umask 022; "+script)
	command.Dir, command.Env = dir, Env(dir)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
	return string(output)
}
