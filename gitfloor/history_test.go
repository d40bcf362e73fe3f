package gitfloor_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
)

func (s site) saveOn(occasion gitfloor.Occasion) gitfloor.State {
	state, err := s.Save(s.Context(), gitfloor.Label{Occasion: occasion, Project: s.project})
	require.NoError(s, err)
	return state
}

func contentOf(t testing.TB, file history.File) string {
	if !file.HasContent() {
		return "(absent)"
	}
	data, err := file.Read()
	require.NoError(t, err)
	return strings.TrimSpace(string(data))
}

func TestSightingsListEachRunOfAContentOnce(t *testing.T) {
	s := newSite(t, "git init -q; echo same > same; echo one > edited; echo back > back; chmod 751 same; ln -s same link")
	var times []time.Time
	for _, change := range []string{"true", "echo second > edited; rm back", "echo back > back"} {
		s.sh(change)
		times = append(times, s.saveOn(gitfloor.AtPrompt).Time)
	}
	var got []string
	for _, seen := range floorInternals.Sightings(t.Context(), s.Store, s.states()) {
		name := strings.TrimPrefix(seen.Path, s.project+"/")
		var states []int
		for _, at := range append([]time.Time{seen.At}, seen.Again...) {
			states = append(states, slices.IndexFunc(times, at.Equal))
		}
		got = append(got, fmt.Sprint(name, ": ", contentOf(t, seen.File), " ", states))
		assert.Equal(t, name == "link", seen.File.Kind == checkpoint.Symlink)
		if name == "same" {
			assert.EqualValues(t, 0o751, seen.Detail().Mode)
		}
	}
	want := []string{"same: same [0 1 2]", "link: same [0 1 2]", "edited: one [0]", "edited: second [1 2]", "back: back [0]", "back: back [2]"}
	assert.ElementsMatch(t, want, got)
}

func TestFilesAreThoseThatAStateAccountsFor(t *testing.T) {
	s := newSite(t, `git init -q; echo build/ > .gitignore; echo v1 | tee clean dirty removed; git add -A; git commit -qm one
		echo v2 > dirty; rm removed; echo new > untracked; mkdir build; echo built > build/out`)
	state := s.saveOn(gitfloor.AtPrompt)
	s.sh("echo later | tee clean dirty removed untracked unborn")
	var asked []string
	for _, name := range []string{"clean", "unborn", "build/out", "../outside"} {
		asked = append(asked, path.Join(s.project, name))
	}
	got := map[string]string{}
	for name, file := range floorInternals.Files(t.Context(), s.Store, state, asked) {
		got[strings.TrimPrefix(name, s.project+"/")] = contentOf(t, file)
	}
	delete(got, s.project) // a folder holds nothing itself
	assert.Equal(t, map[string]string{"clean": "v1", "dirty": "v2", "removed": "(absent)", "untracked": "new", "unborn": "(absent)"}, got)
}
