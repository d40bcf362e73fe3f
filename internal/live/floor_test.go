package live

import (
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

var (
	prewindPath = flag.String("prewind", "", "the absolute path of a prewind binary, to check the floor with")
	pluginPath  = flag.String("plugin", "", "the absolute path of the plugin folder")
)

// floored is a subject with prewind on its PATH.
type floored struct {
	*subject
	require.TestingT
}

func needPrewind(t *testing.T) string {
	version := claudeVersion(t)
	if *prewindPath == "" {
		t.Skip("-prewind names no binary")
	}
	return version
}

func newFloored(t require.TestingT) floored {
	s, err := newSubject()
	require.NoError(t, err)
	return floored{s, t}
}

func (f floored) sh(script string) string {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = f.Project, append(scratch.Env(f.Home), environment(f.Home, "")...)
	output, err := command.CombinedOutput()
	require.NoError(f, err, "%s\n%s", script, output)
	return string(output)
}

func (f floored) play(text string) {
	scenario, err := spec.Parse("", text)
	require.NoError(f, err)
	for _, step := range scenario.Steps {
		_, err := f.Do(step)
		require.NoError(f, err)
	}
}

const commitAll = "git init -q; git add -A; git commit -qm base"

func installFor(version string) string { return "prewind install --claude-version " + version }

func TestLiveOverwrittenSettings(t *testing.T) {
	install := installFor(needPrewind(t))
	for _, plugin := range []bool{false, true} {
		f := newFloored(t)
		f.play("file config/settings.json {}\nfile config/settings.old.json old\nfile build/out.js out")
		if f.sh(commitAll); !plugin {
			f.sh(install)
		} else if f.flags = []string{"--plugin-dir", *pluginPath}; *pluginPath == "" {
			t.Skip("-plugin names no folder")
		}
		f.play("prompt\nedit src/limiter.js one\nend\nhand echo tuned > config/settings.json\nprompt")
		require.NoError(t, f.call("Bash", toolInput{Command: "rm -rf build/ && mv config/settings.old.json config/settings.json"}))
		f.play("exit")
		require.Equal(t, "old\n", f.sh("cat config/settings.json"))
		assert.Contains(t, f.sh("prewind coverage 2"), "prewind can put back 1 file, from the copies that it saved")
		f.sh("prewind restore 2 --yes")
		assert.Equal(t, "tuned\nold\nout\n", f.sh("cat config/settings.json config/settings.old.json build/out.js"))
		require.NoError(t, f.Close())
	}
}

func TestLiveHandEditThenRewind(t *testing.T) {
	install := installFor(needPrewind(t))
	const settle = 2 * time.Second // Claude Code waits for a file to stop changing
	for _, edit := range []string{"echo mine >> a.txt", "rm a.txt; sleep 2; echo first > a.txt; echo mine >> a.txt"} {
		f := newFloored(t)
		f.play("file a.txt start")
		f.sh(commitAll + "; " + install)
		f.play("prompt\nedit a.txt first\nend")
		time.Sleep(settle)
		f.sh(edit)
		time.Sleep(settle)
		f.play("rewind 1 code")
		time.Sleep(settle)
		require.Equal(t, "start\n", f.sh("cat a.txt"))
		f.sh("prewind undo --yes")
		assert.Equal(t, "first\nmine\n", f.sh("cat a.txt"), edit)
		require.NoError(t, f.Close())
	}
}

// projectFiles is the project's files and links. Folders and hard links are not
// part of a state.
func (f floored) projectFiles() spectest.Tree {
	tree, err := f.Tree()
	require.NoError(f, err)
	maps.DeleteFunc(tree, func(name string, file spectest.File) bool { return file.Folder || strings.HasPrefix(name, "../") })
	for name, file := range tree {
		file.HardLinked = false
		tree[name] = file
	}
	return tree
}

// TestLiveFullRestore restores every prompt of generated sessions, and undoes that.
func TestLiveFullRestore(t *testing.T) {
	version := needPrewind(t)
	profile, install, sessions, restores := sdkProfile(version), installFor(version), 0, 0
	profile.CodeOnly, profile.Without = true, append(profile.Without, spec.Idle, spec.Message, spec.Fork, spec.Compact, spec.Clear, spec.Set)
	profile.Without = append(profile.Without, spec.LoseBackup, spec.LinkBackup)
	profile.WithoutActors = []checkpoint.Actor{checkpoint.OtherSession}
	rapid.Check(t, func(t *rapid.T) {
		scenario, f := spectest.Sessions(profile).Draw(t, "session"), newFloored(t)
		defer func() { require.NoError(t, f.Close()) }()
		var sent []spectest.Tree
		repository := rapid.IntRange(0, 4).Draw(t, "repository") < 4
		// Nothing can be put into a read-only folder.
		scenario.Steps = slices.DeleteFunc(scenario.Steps, func(step spec.Step) bool {
			return len(step.Commands) > 0 && step.Commands[0].Verb == spec.Chmod && step.Commands[0].Mode&0o200 == 0
		})
		for _, step := range scenario.Steps {
			if step.Verb == spec.Prompt {
				if len(sent) == 0 {
					f.sh(map[bool]string{true: commitAll + "; "}[repository] + install)
				}
				sent = append(sent, f.projectFiles())
			}
			// Without those steps a later command may fail, which is as good a history.
			if _, err := f.Do(step); step.By != checkpoint.Hand {
				require.NoError(t, err)
			}
		}
		require.NoError(t, f.stop())
		end := f.projectFiles()
		for i, want := range sent {
			output := f.sh(fmt.Sprintf("prewind restore %d . --yes", i+1))
			require.Equal(t, want, f.projectFiles(), "prompt %d of\n%s\n%s", i+1, scenario, output)
			if strings.Contains(output, "prewind undo") {
				f.sh("prewind undo --yes")
			}
			require.Equal(t, end, f.projectFiles(), "undoing prompt %d of\n%s", i+1, scenario)
			restores++
		}
		sessions++
	})
	t.Logf("%d sessions, %d restores and undos", sessions, restores)
}
