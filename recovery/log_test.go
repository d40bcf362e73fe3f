package recovery_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
)

func TestLog(t *testing.T) {
	const windows = "\ufeffone\r\n\ttwo"
	p := newProject(t, "mkdir src; echo base > src/a.txt"+commitAll)
	p.Prompt("work")
	p.Write("src/a.txt", windows)
	p.Prompt("more")
	p.Write("src/a.txt", "last\n")
	p.Write("b.txt", "b\n")
	all := []string{"last\n", windows, "base\n"}
	for name, c := range map[string]struct {
		search recovery.Search
		want   []string
	}{
		"a path":           {recovery.Search{Names: []string{"src/a.txt"}}, all},
		"a folder":         {recovery.Search{Names: []string{"src"}}, all},
		"a bare name":      {recovery.Search{Names: []string{"A.txt"}}, all},
		"from a subfolder": {recovery.Search{Folder: p.Project + "/src", Names: []string{"../b.txt"}}, []string{"b\n"}},
		"some lines":       {recovery.Search{Text: "one\n\ttwo"}, []string{windows}},
		"no such text":     {recovery.Search{Text: "three"}, nil},
		"no such file":     {recovery.Search{Names: []string{"lib/a.txt"}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var texts []string
			for _, entry := range p.log(t, c.search) {
				assert.True(t, entry.Exact)
				texts = append(texts, read(t, entry.Version))
			}
			assert.Equal(t, c.want, texts)
		})
	}
}

func TestANameLastsAndIsFoundFromAnywhere(t *testing.T) {
	p := lostTwice(t)
	name, elsewhere := p.log(t, recovery.Search{Text: "first"})[0].Name(), scratch.Dir(t)
	p.Write("a.txt", "third\n")
	assert.Empty(t, p.log(t, recovery.Search{Folder: elsewhere, Text: "first"}))
	found := p.log(t, recovery.Search{Folder: elsewhere, Text: "first", All: true})
	require.Len(t, found, 1)
	assert.Equal(t, name, found[0].Name())

	for _, folder := range []string{p.Project, elsewhere} {
		version, _, err := recovery.Find(t.Context(), p.home, folder, name[:8])
		require.NoError(t, err)
		assert.Equal(t, "first\n", read(t, version))
	}
	_, _, err := recovery.Find(t.Context(), p.home, p.Project, "000000000000")
	assert.ErrorIs(t, err, recovery.ErrNoVersion)
}

func TestReadingWritesNothing(t *testing.T) {
	p := newProject(t, "echo a > a.txt"+commitAll)
	p.Prompt("work")
	p.Write("a.txt", "work\n")
	p.Bash("git stash -q; git stash drop -q; touch a.txt")
	p.Flush()
	const list = "find . -type f -exec cksum {} + | sort"
	before := scratch.Shell(t, p.Home, list)
	p.planRecover(t)
	p.log(t, recovery.Search{All: true, Digests: true})
	p.planRestore(t, 1, recovery.AtStart)
	p.turn(t, 1).Diff(nil)
	assert.Equal(t, before, scratch.Shell(t, p.Home, list))
	assert.NoDirExists(t, p.home.Floor.Dir)
}
