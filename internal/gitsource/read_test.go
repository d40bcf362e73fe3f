//go:build unix

package gitsource_test

import (
	"flag"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gitsource"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/scratch"
)

// prelude starts a repository with one old commit. What follows it is dated after since.
const prelude = `
save() { git add -A; git commit -qm "$1"; }
git init -qb main $options; printf a1 > a; printf b1 > b; save first
export GIT_COMMITTER_DATE=2021-06-01T00:00:00Z
`

// bulk packs the repository with too many other objects for the pack to be surveyed.
const bulk = `
awk 'BEGIN { for (i = 0; i < 10001; i++) printf "blob\ndata 6\n%06d\n", i }' | git fast-import --quiet
git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' | sort -r | cut -d' ' -f2 > .git/all
old=$(ls .git/objects/pack/*); git pack-objects -q .git/objects/pack/pack < .git/all; rm -f $old; git prune-packed
`

func since() time.Time { return time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC) }

func build(t *testing.T, script string) string {
	scratch.Isolate(t)
	dir := scratch.Dir(t)
	scratch.Shell(t, dir, script)
	return dir
}

func read(t *testing.T, dir string, q gitsource.Query) replay.Repo {
	q.Since = since()
	repo := gitsource.Read(t.Context(), dir, q)
	require.NoError(t, repo.Failure)
	return repo
}

func text(t *testing.T, content history.Content) string {
	var data strings.Builder
	if content.Source != nil {
		require.NoError(t, content.Source(&data))
	}
	return data.String()
}

// copies describes each copy as path=text:keeper, and each orphan as ?=text.
func copies(t *testing.T, repo replay.Repo) (found []string) {
	for name, list := range repo.Copies {
		for _, c := range list {
			assert.Equal(t, c.Commit == "", c.At.IsZero(), name)
			found = append(found, name[len(repo.Dir)+1:]+"="+text(t, c.Content)+":"+string(c.Keeper))
		}
	}
	for _, orphan := range repo.Orphans {
		assert.WithinDuration(t, time.Now(), orphan.At, time.Hour)
		found = append(found, "?="+text(t, orphan.Content))
	}
	return found
}

func TestCopies(t *testing.T) {
	const stash = "printf a2 > a; git add a; printf a3 > a; printf u > u; git stash -qu;"
	const expire = "git reflog expire --expire=now --all;"
	const dropped = "a=a1:branch a=a2:unreachable a=a3:unreachable u=u:unreachable"
	for name, c := range map[string]struct{ script, want string }{
		"nothing new":   {"", ""},
		"commit":        {"printf a2 > a; rm b; save x", "a=a1:branch a=a2:branch b=b1:branch"},
		"stash":         {stash, "a=a1:branch a=a2:stash a=a3:stash u=u:stash"},
		"dropped stash": {stash + "git stash drop -q", dropped},
		"drop then gc":  {stash + "git stash drop -q; git gc -q", dropped},
		"cruft pack":    {stash + "git stash drop -q; git gc -q --cruft", dropped},
		"gc then drop":  {stash + "git gc -q; git stash drop -q", dropped},
		"large pack":    {stash + bulk + "git stash drop -q", dropped},
		"reset":         {"printf a2 > a; save x; git reset -q --hard HEAD~1", "a=a1:branch a=a2:unreachable"},
		"deleted branch": {
			"git switch -qc x; printf c > c; save x; git switch -q main; git branch -qD x;" + expire, "c=c:unreachable",
		},
		"detached": {"git switch -q --detach; printf c > c; save x", "c=c:branch"},
		"amend": {
			"printf a2 > a; printf c > c; save x; printf a3 > a; git commit -qa --amend -m y",
			"a=a1:branch a=a2:unreachable a=a3:branch c=c:branch",
		},
		"staged":          {"printf a2 > a; git add a", "a=a2:index"},
		"add then reset":  {"printf a2 > a; git add a; git reset -q --hard", "?=a2"},
		"add, gc, reset":  {"printf a2 > a; git add a; git gc -q; git reset -q --hard", "?=a2"},
		"old text staged": {oldCommit + "printf a1 > a; git add a", "a=a1:branch"},
		"old text packed": {oldCommit + bulk + "printf a1 > a; git add a", "a=a1:branch"},
		"merge": {
			"git switch -qc x; printf c > c; save x; git switch -q main; printf d > d; save y;" +
				"git merge -q --no-commit x; printf e > e; save z; git reset -q --hard HEAD~1",
			"c=c:branch d=d:branch e=e:unreachable",
		},
		"odd names": {
			`printf 1 > ':x'; printf 2 > '*'; printf 3 > '-é"'; save x; git reset -q --hard HEAD~1`,
			`:x=1:unreachable *=2:unreachable -é"=3:unreachable`,
		},
		"missing tree": {
			"printf c > c; save x; git reset -q --hard HEAD~1; printf d > d; save y;" +
				"tree=$(git rev-parse HEAD^{tree});" +
				"git reset -q --hard HEAD~1; rm -f .git/objects/$(echo $tree | sed 's|..|&/|');" + expire,
			"c=c:unreachable ?=d",
		},
	} {
		for _, format := range []string{"sha1", "sha256"} {
			t.Run(name+"/"+format, func(t *testing.T) {
				dir := build(t, "options=--object-format="+format+prelude+c.script)
				const fingerprint = "find . -type f -exec cksum {} + | sort"
				before := scratch.Shell(t, dir, fingerprint)
				assert.ElementsMatch(t, strings.Fields(c.want), copies(t, read(t, dir, gitsource.Query{})))
				assert.Equal(t, before, scratch.Shell(t, dir, fingerprint))
			})
		}
	}
}

const oldCommit = "printf a2 > a; (GIT_COMMITTER_DATE=2020-02-01T00:00:00Z; save old);"

func TestPathsOfInterest(t *testing.T) {
	dir := build(t, prelude+oldCommit+"printf b2 > b; printf a3 > a; save x; git reset -q --hard HEAD~1")
	want := []string{"a=a1:branch", "a=a2:branch", "a=a3:unreachable"}
	repo := read(t, dir, gitsource.Query{Paths: []string{dir + "/a", "/elsewhere"}, Only: true})
	assert.Equal(t, want, copies(t, repo))
	assert.Equal(t, scratch.Shell(t, dir, "git rev-parse HEAD~1"), repo.Copies[dir+"/a"][0].Commit+"\n")
	byName := func(name string) bool { return path.Base(name) == "a" }
	assert.Equal(t, want, copies(t, read(t, dir, gitsource.Query{Match: byName, Only: true})))
	assert.Len(t, copies(t, read(t, dir, gitsource.Query{Paths: []string{dir}})), 5)
}

// contents is what each head has at a path.
func contents(t *testing.T, repo replay.Repo, name string) (texts []string) {
	for head := range repo.Heads {
		texts = append(texts, text(t, repo.Committed(head, repo.Dir+"/"+name).Content))
	}
	return texts
}

func TestHeads(t *testing.T) {
	const work = "mkdir d; printf a2 > a; printf n > 'd/new\nline'; save x;"
	dir := build(t, prelude+work+"git reset -q --hard; git reset -q --hard HEAD~1; git switch -qc y; mkdir -p d")
	repo := read(t, dir+"/d", gitsource.Query{})
	assert.Equal(t, []string{"a1", "a2", "a2", "a1", "a1"}, contents(t, repo, "a"))
	assert.Equal(t, []string{"b1", "b1", "b1", "b1", "b1"}, contents(t, repo, "b"))
	assert.Equal(t, "reset: moving to HEAD", repo.Heads[2].Action)
	assert.Zero(t, repo.Heads[0].At)
	assert.Equal(t, []string{dir + "/a", dir + "/d/new\nline"}, repo.Moved)
	assert.Equal(t, []string{dir + "/d/new\nline"}, repo.Under(dir+"/d"))
	assert.Len(t, repo.Under(dir), 3)

	younger := gitsource.Read(t.Context(), build(t, prelude), gitsource.Query{})
	assert.Equal(t, []string{"", "a1"}, contents(t, younger, "a"))
	for script, want := range map[string][]string{
		work + "rm -r .git/logs":                    {"a1", "a2"},
		work + "git reflog delete 'HEAD@{1}'":       {"a1", "a2"},
		work + "git reflog delete 'HEAD@{0}'":       {"a1", "a2"},
		work + "git switch -q --orphan y":           {"a1", "a2", ""},
		"rm -rf .git; git init -q; git add a; true": {""},
	} {
		assert.Equal(t, want, contents(t, read(t, build(t, prelude+script), gitsource.Query{}), "a"), script)
	}
}

func TestLinkedWorktree(t *testing.T) {
	dir := build(t, prelude+`git worktree add -q w; cd w
		printf a2 > a; save x; git reset -q --hard HEAD~1; printf b2 > b; git add b`)
	assert.ElementsMatch(t, []string{"a=a1:branch", "a=a2:unreachable"}, copies(t, read(t, dir, gitsource.Query{})))
	linked := read(t, dir+"/w", gitsource.Query{})
	assert.ElementsMatch(t, []string{"a=a1:branch", "a=a2:unreachable", "b=b2:index"}, copies(t, linked))
	assert.Contains(t, contents(t, linked, "a"), "a2")
}

func TestConversions(t *testing.T) {
	unchanged := "echo '* text=auto' > .gitattributes; save x"
	assert.False(t, read(t, build(t, prelude+unchanged), gitsource.Query{}).Converts)
	normalised := `echo '* text=auto' > .gitattributes; printf 'x\r\n' > c; touch -t 202001010000 c; save x`
	assert.True(t, read(t, build(t, prelude+normalised), gitsource.Query{}).Converts)

	dir := build(t, prelude+`git config core.autocrlf true; printf 'x\r\n' > c; save x`)
	repo := read(t, dir, gitsource.Query{})
	assert.True(t, repo.Converts)
	assert.Empty(t, repo.Committed(1, dir+"/c").ID)
	assert.Equal(t, []string{"c=x\r\n:branch"}, copies(t, repo))

	dir = build(t, prelude+`echo 'a filter=up' > .gitattributes; save x
		git config filter.up.smudge 'touch ran; tr a A'; git config filter.up.clean 'touch ran; cat'`)
	repo = read(t, dir, gitsource.Query{Paths: []string{dir}})
	file := repo.Committed(0, dir+"/a")
	assert.NoFileExists(t, dir+"/ran")
	assert.Equal(t, "A1", text(t, file.Content))
	assert.Equal(t, oid.Blob([]byte("b1")), repo.Committed(0, dir+"/b").ID)
}

func TestIgnoredAndBlob(t *testing.T) {
	dir := build(t, prelude+`printf 'a\n*.log\n' > .gitignore; ln -s . link`)
	repo := read(t, dir, gitsource.Query{Paths: []string{dir + "/x.log", dir + "/link/y"}})
	for name, want := range map[string]bool{"a": false, "x.log": true, "d/y.log": true, "c": false, "link/y": false} {
		assert.Equal(t, want, repo.Ignored(dir+"/"+name), name)
	}
	for _, prefix := range []string{"0000000", "HEAD", "", scratch.Shell(t, dir, "git rev-parse HEAD")[:7]} {
		_, found := repo.Blob(prefix)
		assert.False(t, found, prefix)
	}
	content, found := repo.Blob(oid.Blob([]byte("a1"))[:7])
	require.True(t, found)
	data, err := content.Read()
	require.NoError(t, err)
	assert.Equal(t, "a1", string(data))
}

func TestFailure(t *testing.T) {
	failure := func(dir string) error { return gitsource.Read(t.Context(), dir, gitsource.Query{}).Failure }
	require.ErrorIs(t, failure(build(t, "true")), gitsource.ErrNoRepository)
	require.ErrorContains(t, failure(build(t, prelude+"echo '[' >> .git/config")), "config")
	dir := build(t, prelude)
	if os.Getuid() == 0 {
		require.ErrorContains(t, failure(build(t, prelude+"chown -R 4242 .")), "ownership")
	}
	t.Setenv("PATH", dir)
	require.Error(t, failure(dir))
}

var benchmarked = flag.String("repository", "", "a working tree for the benchmarks to read")

func BenchmarkRead(b *testing.B) {
	if *benchmarked == "" {
		b.Skip("it needs -repository")
	}
	scratch.Isolate(b)
	names := gitsource.Read(b.Context(), *benchmarked, gitsource.Query{Since: time.Now()}).Under(*benchmarked)
	require.NotEmpty(b, names)
	for name, q := range map[string]gitsource.Query{
		"recent": {Since: time.Now()},
		"always": {},
		"path":   {Since: time.Now(), Only: true, Paths: names[:1]},
		"match":  {Since: time.Now(), Only: true, Match: func(name string) bool { return name == names[0] }},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, gitsource.Read(b.Context(), *benchmarked, q).Failure)
			}
		})
	}
}
