package patch_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/patch"
	"github.com/prewind/prewind/internal/scratch"
)

func TestMain(m *testing.M) { scratch.Seeded(m) }

func gitIn(t *testing.T, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), "git", args...)
	command.Dir, command.Env = dir, scratch.Env(dir)
	return command
}

// TestMergeAgreesWithGit uses lines that are all different, so that there is only one way to line two texts up.
func TestMergeAgreesWithGit(t *testing.T) {
	dir := scratch.Dir(t)
	rapid.Check(t, func(r *rapid.T) {
		newline, count := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(r, "newline"), rapid.IntRange(0, 10).Draw(r, "lines")
		texts := map[string]string{}
		for _, side := range []string{"base", "ours", "other"} {
			for i := range count + 1 {
				own := fmt.Sprint(side, i, newline)
				line := fmt.Sprint("line", i, newline)
				if i == count {
					line = ""
				}
				if side != "base" && rapid.IntRange(0, 4).Draw(r, "") == 4 {
					line = rapid.SampledFrom([]string{"", own, own + line, fmt.Sprint("both", i, newline)}).Draw(r, "")
				}
				texts[side] += line
			}
			if rapid.IntRange(0, 7).Draw(r, "") == 7 {
				texts[side] = strings.TrimSuffix(texts[side], newline)
			}
			scratch.Write(t, filepath.Join(dir, side), texts[side])
		}
		want, err := gitIn(t, dir, "merge-file", "-p", "ours", "base", "other").Output()
		require.True(r, err == nil || errors.As(err, new(*exec.ExitError)), err)
		merged, conflicts := patch.Merge(texts["base"], texts["ours"], texts["other"], [2]string{"ours", "other"})
		require.Equal(r, err != nil, conflicts > 0, "%q\ngit: %q\ngot: %q", texts, want, merged)
		if conflicts == 0 {
			require.Equal(r, string(want), merged)
		}
	})
}

func TestMergeMarksAConflictAsGitDoes(t *testing.T) {
	merged, conflicts := patch.Merge("a\r\nb", "a\r\nours", "a\r\nother", [2]string{"now", "then"})
	require.Equal(t, 1, conflicts)
	require.Equal(t, "a\r\n<<<<<<< now\r\nours\r\n=======\r\nother\r\n>>>>>>> then\r\n", merged)
}

func drawFile(t *rapid.T) history.File {
	pieces := []string{"a\n", "b\n", "c\r\n", "\n", "\t", "x", "\r", "-- a\n", "++ b\n", "\\ c\n", "caf\xe9\n", "\ufeff", "\x00"}
	switch rapid.IntRange(0, 7).Draw(t, "kind") {
	case 7:
		return history.File{}
	case 6:
		target := rapid.SampledFrom([]string{"there", "../else where"}).Draw(t, "target")
		return history.File{Kind: checkpoint.Symlink, Content: history.Bytes([]byte(target))}
	}
	file := fileOf(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "text"), ""))
	file.Mode, file.KnownMode = rapid.SampledFrom([]os.FileMode{0o644, 0o755}).Draw(t, "mode"), history.WholeMode
	return file
}

func TestGitAppliesAPatch(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the names and links need a POSIX system")
	}
	dir := scratch.Dir(t)
	require.NoError(t, gitIn(t, dir, "init", "-q").Run())
	names := []string{"plain", "d/two words", `quo"te\`, "日本", "tab\tand\nline", "-dash", "ends ", "a b/a b", "é space"}
	rapid.Check(t, func(r *rapid.T) {
		name, change := rapid.SampledFrom(names).Draw(r, "name"), history.Change{From: drawFile(r), To: drawFile(r)}
		if change.From.SameContent(change.To) {
			return
		}
		full := filepath.Join(dir, name)
		require.NoError(r, errors.Join(os.RemoveAll(full), os.MkdirAll(filepath.Dir(full), 0o755)))
		switch before, _ := change.From.Read(); change.From.Kind {
		case checkpoint.File:
			require.NoError(r, os.WriteFile(full, before, change.From.Mode))
		case checkpoint.Symlink:
			require.NoError(r, os.Symlink(string(before), full))
		default:
		}
		text, err := patch.Git(change, name)
		require.NoError(r, err)
		apply := gitIn(t, dir, "apply", "--whitespace=nowarn")
		apply.Stdin = strings.NewReader(text)
		output, err := apply.CombinedOutput()
		require.NoError(r, err, "%s\n%q", output, text)

		var got history.File
		if target, err := os.Readlink(full); err == nil {
			got = history.File{Kind: checkpoint.Symlink, Content: history.Bytes([]byte(target))}
		} else if data, err := os.ReadFile(full); err == nil {
			got = fileOf(string(data))
		}
		require.True(r, got.SameContent(change.To), "%q", text)
	})
}

func fileOf(text string) history.File {
	return history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(text))}
}
