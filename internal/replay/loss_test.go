package replay_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
)

// lossesOf puts a history's losses in words.
func lossesOf(t *testing.T, h *replay.History) (lines []string) {
	for _, loss := range h.Losses(h.Paths()) {
		text := "gone"
		if !loss.Gone {
			text = textOf(t, loss.Version)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", rel(loss.Path), loss.How, text))
	}
	return lines
}

func TestLosses(t *testing.T) {
	const base, work = "base\n", "base\nwork\nmore work\n"
	stray := func(keeper history.Keeper) func(*day) {
		return func(d *day) {
			d.Repos[0].Copies[abs("b")] = []history.Copy{{File: fileOf("stray\n"), Keeper: keeper, Commit: "c0ffee", At: d.Now}}
		}
	}
	for name, c := range map[string]struct {
		then func(*day)
		want []string
	}{
		"rm":             {func(d *day) { d.rm("a") }, []string{"a deleted: " + work}},
		"by hand":        {func(d *day) { d.outside("rm", func() { d.remove("a") }) }, []string{"a deleted: " + work}},
		"reset":          {func(d *day) { d.reset() }, []string{"a reset: " + work}},
		"Write":          {func(d *day) { d.write("a", "other\n") }, []string{"a overwritten: " + work}},
		"redirection":    {func(d *day) { d.run("echo other > a", tree{"a": "other\n"}) }, []string{"a overwritten: " + work}},
		"/rewind":        {func(d *day) { d.rewind(1) }, []string{"a rewound: " + work}},
		"never seen":     {func(d *day) { d.byHand("b", "mine\n"); d.prompt(); d.rm("b") }, []string{"b deleted: gone"}},
		"dropped commit": {stray(history.Nobody), []string{"b dropped: stray\n"}},

		"Edit":           {then: func(d *day) { d.change("a", "work\nmore work", "play") }},
		"a small Write":  {then: func(d *day) { d.write("a", "base\nwork\nother work\n") }},
		"sed":            {then: func(d *day) { d.run("sed -i s/work/play/ a", tree{"a": "base\nplay\nmore play\n"}) }},
		"mv":             {then: func(d *day) { d.bash("mv a b", func() bool { d.move("a", "b"); return true }) }},
		"renamed unseen": {then: func(d *day) { d.outside("mv", func() { d.move("a", "b") }) }},
		"committed":      {then: func(d *day) { d.commit(); d.rm("a") }},
		"written again":  {then: func(d *day) { d.rm("a"); d.write("a", work) }},
		"stashed":        {then: stray(history.Stash)},
	} {
		d := newDay(tree{"a": base}).initGit()
		d.prompt()
		d.write("a", work)
		c.then(d)
		assert.Equal(t, c.want, lossesOf(t, d.solve()), name)
	}
}

func TestALossSaysWhatTookItAndWhetherThereIsNewerWork(t *testing.T) {
	d := newDay(nil)
	d.prompt()
	d.write("a", "work\n")
	d.prompt()
	removal := *d.rm("a")
	d.write("a", "newer\n")
	h := d.solve()
	losses := h.Losses(h.Paths())
	require.Len(t, losses, 1)
	assert.Equal(t, removal.Cause, losses[0].By)
	assert.Equal(t, removal.Time, losses[0].At)
	assert.True(t, losses[0].Newer && losses[0].Exact)
}

func TestALossIsCertainOnlyIfNoEditCouldHaveComeUnseen(t *testing.T) {
	for _, sameTurn := range []bool{true, false} {
		d := newDay(nil)
		d.prompt()
		d.bash("echo work > a", func() bool { d.put("a", "work\n"); return true })
		if !sameTurn {
			d.byHand("a", "work\nby hand\n")
			d.prompt()
		}
		d.rm("a")
		h := d.solve()
		require.Equal(t, []string{"a deleted: work\n"}, lossesOf(t, h))
		assert.Equal(t, sameTurn, h.Losses(h.Paths())[0].Certain)
	}
}

func TestALossIsNotCertainIfItsCommandMayNotHaveRun(t *testing.T) {
	d := newDay(nil)
	d.prompt()
	d.write("a", "work\n")
	d.bash("if test -e x; then rm a; fi", func() bool { return true })
	d.byHand("a", "work\nmore\n")
	d.outside("rm", func() { d.remove("a") })
	h := d.solve()
	require.Equal(t, []string{"a deleted: work\n"}, lossesOf(t, h))
	assert.False(t, h.Losses(h.Paths())[0].Certain)
}

func TestARewindLosesTheFilesThatItRemoves(t *testing.T) {
	d := newDay(tree{"a": "base\n"})
	d.prompt()
	d.write("a", "work\n")
	d.write("b", "new\n")
	d.rewind(1)
	assert.ElementsMatch(t, []string{"a rewound: work\n", "b rewound: new\n"}, lossesOf(t, d.solve()))
}
