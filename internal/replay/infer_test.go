package replay_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
)

func TestAnOpaqueCommandBetweenEqualSightingsLeavesADoubt(t *testing.T) {
	for command, certain := range map[string]bool{"ls": true, "echo x > other": true, "./script": false, "cp -r /elsewhere/* .": false} {
		d := newDay(tree{"a": "one\n"})
		d.prompt()
		d.backUp("a")
		d.run(command, nil)
		clear(d.backups) // so that the next prompt does not look at it
		between := d.prompt()
		d.run(command, nil)
		e := d.solve().At(abs("a"), between)
		assert.Equal(t, "one\n", textOf(t, e.Version), command)
		assert.Equal(t, certain, e.Certain, command)
	}
}

func TestAnOpaqueCommandThatClaudeCodeWatchedLeavesNoDoubt(t *testing.T) {
	for _, watched := range []bool{true, false} {
		d := newDay(nil).initGit()
		d.prompt()
		d.write("a", "one\n")
		if script := func() *replay.Act { return d.run("./script", nil) }; watched {
			d.watch(script)
		} else {
			script()
		}
		d.run("echo two >> a", tree{"a": "one\ntwo\n"})
		d.rm("a")
		newest := d.solve().Versions(abs("a"))[0]
		assert.Equal(t, "one\ntwo\n", textOf(t, newest))
		assert.Equal(t, watched, newest.Exact)
		assert.Equal(t, watched, newest.Doubt == "")
	}
}

func TestARepeatedBackupVouchesOnlyForItsPrompts(t *testing.T) {
	d := newDay(tree{"a": "one\n"})
	d.prompt()
	d.write("a", "two\n")
	d.prompt()
	start := d.prompt()
	end := d.run("./script", tree{"a": "three\n"}).End
	d.rewind(3)
	d.prompt()
	h := d.solve()
	assert.True(t, h.At(abs("a"), start).Certain)
	assert.False(t, h.At(abs("a"), end).Certain)
}

var styles = map[string]string{
	"CRLF":            "first\r\nold\r\nlast\r\n",
	"byte-order mark": bom + "first\nold\nlast\n",
	"both":            bom + "first\r\nold\r\nlast\r\n",
	"tabs":            "\tfirst\n\t\told\tx\n  \tlast\n",
	"no last newline": "first\nold\nlast",
}

func TestEditsAreTakenBackToTheByte(t *testing.T) {
	for name, original := range styles {
		d := newDay(tree{"a": original})
		d.prompt()
		d.change("a", "old", "new\nlines")
		middle := d.files["a"]
		d.change("a", "last", "end")
		d.loseBackups()
		assert.Equal(t, []string{d.files["a"], middle, original}, exactTexts(t, d.solve(), "a"), name)
	}
}

func TestCommandsAreTakenBackToTheByte(t *testing.T) {
	const original = "caf\xe9\r\n\x00\xff\n1\n2\n3\n4\nold\n"
	d := newDay(nil).initGit()
	d.byHand("a", original)
	d.prompt()
	changed := strings.Replace(original, "old", "new", 1)
	d.watch(func() *replay.Act { return d.run("./script", tree{"a": changed}) })
	d.run("echo more >> a", tree{"a": changed + "more\n"})
	assert.Equal(t, []string{changed + "more\n", changed, original}, exactTexts(t, d.solve(), "a"))
}

func TestWhatAnEditSpoilsIsNotExact(t *testing.T) {
	for original, doubt := range map[string]string{"caf\xe9\nold\n": "not UTF-8", "1\r\n2\r\nold\r\n": "line ends"} {
		d := newDay(tree{"a": original})
		d.prompt()
		d.run("echo more >> a", tree{"a": original + "more\n"})
		d.change("a", "old", "new")
		d.loseBackups()
		versions := d.solve().Versions(abs("a"))
		require.Greater(t, len(versions), 1)
		for _, v := range versions[1:] {
			assert.False(t, v.Exact)
			assert.Contains(t, v.Doubt, doubt)
		}
	}
}

func TestWriteKeepsAByteOrderMark(t *testing.T) {
	d := newDay(map[string]string{"a": bom + "old\n"})
	d.prompt()
	d.write("a", "new\n")
	d.rm("a")
	assert.Equal(t, []string{bom + "new\n", bom + "old\n"}, exactTexts(t, d.solve(), "a"))
}

func TestRejectedEditsAreNotReplayed(t *testing.T) {
	d := newDay(nil)
	d.prompt()
	d.write("a", "one\n")
	d.reject("Edit", "a", replay.Input{Edits: []replay.Replacement{{Old: "one", New: "two"}}})
	d.reject("Write", "a", replay.Input{Content: new("three\n")})
	d.reject("Write", "b", replay.Input{Content: new("four\n")})
	d.rm("a")
	h := d.solve()
	assert.Len(t, h.Versions(abs("a")), 1)
	assert.Equal(t, []string{"one\n"}, exactTexts(t, h, "a"))
	assert.Empty(t, h.Versions(abs("b")))
}

func TestARemovalInABranchMayNotHaveHappened(t *testing.T) {
	d := newDay(nil)
	d.prompt()
	d.write("a", "one\n")
	end := d.run("if test -e b; then rm -f a; fi", nil).End
	e := d.solve().At(abs("a"), end)
	assert.Equal(t, "one\n", textOf(t, e.Version))
}

func TestAPatternTakesOnlyWhatIsThere(t *testing.T) {
	d := newDay(tree{"d/keep": "keep\n"})
	d.prompt()
	d.write("a.txt", "one\n")
	d.bash("mv *.txt d/", func() bool { d.move("a.txt", "d/a.txt"); return true })
	d.write("later.txt", "two\n")
	d.rm("d/a.txt")
	h := d.solve()
	assert.Equal(t, []string{"one\n"}, exactTexts(t, h, "d/a.txt"))
	assert.NotContains(t, strings.Join(h.Paths(), " "), "*")
	assert.Equal(t, []string{"d/a.txt deleted: one\n"}, lossesOf(t, h))
}

func TestAFileThatWasNotCommittedIsUnknownWithoutGit(t *testing.T) {
	d := newDay(tree{"a": "one\n"}).initGit()
	start := d.prompt()
	d.write("b", "two\n")
	d.rm("a")
	end := d.reset().End
	d.Repos[0] = replay.Repo{Dir: project, Failure: errGone}
	d.byHand("a", "three\n")
	h := d.solve()
	assert.False(t, h.At(abs("a"), start).Known)
	assert.False(t, h.At(abs("a"), end).Certain)
}

func TestAFolderOnAnotherMachineHasNoPresent(t *testing.T) {
	d := newDay(nil)
	d.prompt()
	d.write("a", "one\n")
	d.unreachable = errGone
	h := d.solve()
	_, err := h.Present(abs("a"))
	require.ErrorIs(t, err, errGone)
	now := h.At(abs("a"), time.Time{})
	assert.False(t, now.Known || now.Certain)
	assert.Empty(t, h.Losses(h.Paths()))
	assert.Equal(t, []string{"one\n"}, exactTexts(t, h, "a"))
}

func TestOddEvidenceCausesNoPanic(*testing.T) {
	d := newDay(tree{"a": "one\n"}).initGit()
	d.prompt()
	d.run("rm -rf d", nil)
	d.Acts = append(d.Acts, replay.Act{}, replay.Act{Path: abs("a")}, replay.Act{Diff: &replay.CommandDiff{Changed: []string{""}}},
		replay.Act{Cause: history.Cause{Tool: "Bash", Command: "mv a b; git reset --hard; rm -r c"}},
		replay.Act{Cause: history.Cause{Tool: "Edit"}, Path: "relative", Record: new(record)})
	d.Sightings, d.Turns = append(d.Sightings, replay.Sighting{}), append(d.Turns, history.Turn{})
	h := d.solve()
	for _, name := range append(h.Paths(), "", "/", ".") {
		h.Versions(name)
		h.Compare(name, d.Turns[0].Start, d.Now)
	}
	h.Losses(h.Paths())
	h.Between(time.Unix(0, 0), time.Time{})
}

// longDay edits one file many times, with no backup after the first.
func longDay(edits, size int) *day {
	d := newDay(nil)
	d.prompt()
	d.write("a", "version 0.\n"+strings.Repeat("filler\n", size/7))
	for i := range edits {
		d.call("Edit", "a", func(_ *replay.Act, r *record) {
			r.input.Edits = []replay.Replacement{{Old: fmt.Sprintf("version %d.", i), New: fmt.Sprintf("version %d.", i+1)}}
		})
	}
	d.rm("a")
	return d
}

func TestALongChainIsReadFromAnyGoroutine(t *testing.T) {
	const edits = 300
	versions := longDay(edits, 40_000).solve().Versions(abs("a")) // more than the cache keeps
	require.Len(t, versions, edits+1)
	var readers sync.WaitGroup
	for first := range 2 {
		readers.Go(func() {
			for i := first; i < len(versions); i += 20 {
				data, err := versions[i].Read()
				assert.NoError(t, err)
				assert.True(t, versions[i].Exact && strings.HasPrefix(string(data), fmt.Sprintf("version %d.", edits-i)))
			}
		})
	}
	readers.Wait()
}

func BenchmarkManyVersions(b *testing.B) {
	d := longDay(5000, 20_000)
	for b.Loop() {
		h := d.solve()
		h.Losses(h.Paths())
		for _, v := range h.Versions(abs("a")) {
			textOf(b, v)
		}
	}
}

func BenchmarkManyFilesAndSweeps(b *testing.B) {
	d := newDay(nil).initGit()
	for i := range 15000 {
		if i%100 == 0 {
			d.prompt()
		}
		d.write(fmt.Sprintf("src/%d/%d", i/100, i), fmt.Sprintln(i))
		if i%5 == 0 {
			d.run([]string{"rm -rf build", "git add -A", "./test"}[i%3], nil)
		}
	}
	for b.Loop() {
		h := d.solve()
		h.Losses(h.Paths())
	}
}
