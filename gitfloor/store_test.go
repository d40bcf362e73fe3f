package gitfloor_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/scratch"
)

func (s site) prune() gitfloor.Pruned {
	pruned, err := s.Prune(s.Context())
	require.NoError(s, err)
	return pruned
}

func (s site) everything() string { return s.inStore("cat-file --batch-all-objects --batch") }

// cut shortens an object's file, as a power cut or a full disk might.
func (s site) cut(revision string, length int64) {
	id := strings.TrimSpace(s.inStore("rev-parse " + revision))
	require.NoError(s, os.Truncate(filepath.Join(s.GitDir(), "objects", id[:2], id[2:]), length))
}

func TestPruning(t *testing.T) {
	s := newSite(t, "mkdir ../thesis; echo 'only copy' > ../thesis/one.md")
	thesis := s.at(s.home + "/work/thesis")
	thesis.save()
	var last gitfloor.State
	for range 8 {
		s.sh("head -c 300000 /dev/urandom > data")
		last = s.save()
	}
	require.Zero(t, s.prune(), "no limits are the default ones")
	s.Limits.StoreBytes = 1 << 20
	assert.Equal(t, 5, s.prune().States)
	assert.LessOrEqual(t, s.Size(), s.Limits.StoreBytes)
	assert.True(t, s.plan(last.ID).Empty())

	s.Limits.StoreBytes = 1
	assert.Zero(t, s.prune().States, "each project keeps its newest states")
	assert.Len(t, thesis.states(), 1)

	s.Limits.Age = time.Nanosecond
	assert.Equal(t, 4, s.prune().States)
	assert.Less(t, s.Size(), int64(1000))
}

func TestOldVersionsOfLargeFilesGoFirst(t *testing.T) {
	s := newSite(t, "true")
	var states []*gitfloor.State
	for i := range 12 {
		s.sh(fmt.Sprintf("head -c %d /dev/urandom > db; echo %d > small", map[bool]int{true: 3 << 20, false: 1 << 20}[i == 2], i))
		states = append(states, s.guard("make", gitfloor.Save).State)
	}
	s.Limits.StoreBytes = 7 << 20
	assert.Equal(t, gitfloor.Pruned{Versions: 8}, s.prune())
	s.inStore("fsck --strict --no-dangling")
	var kept []int
	for i, state := range states {
		s.restore(state.ID, s.project+"/small")
		assert.Equal(t, fmt.Sprintln(i), s.sh("cat small"))
		if plan := s.plan(state.ID); len(plan.Problems) == 0 {
			kept = append(kept, i)
		} else {
			assert.True(t, plan.Empty(), "a dropped version is not taken for absent")
		}
	}
	assert.Equal(t, []int{2, 9, 10, 11}, kept, "the newest, and the one after which most of the file was lost")
}

var calls = flag.Int("month", 0, "how many hook calls to simulate beside a 20 MB database; a month has 3000")

func TestAMonth(t *testing.T) {
	if *calls == 0 {
		t.Skip("-month gives no number of calls")
	}
	s := newSite(t, "echo '*.db' > .gitignore"+commitAll+"head -c 20000000 /dev/urandom > dev.db")
	write := func(i int) {
		scratch.Write(t, fmt.Sprintf("%s/src/%d/%d.go", s.project, i%10, i%200), strings.Repeat(rand.Text(), 20)+strings.Repeat(fmt.Sprintln("line", i), 400))
	}
	for i := range 200 {
		write(i)
	}
	var peak int64
	for i := range *calls {
		write(200 + i)
		require.Empty(t, s.guard("npm test", gitfloor.Save).Unsaved)
		if i%10 == 9 {
			s.sh(fmt.Sprintf("printf %d | dd of=dev.db conv=notrunc 2>/dev/null", i))
			_, err := s.PruneIfDue(t.Context())
			require.NoError(t, err)
			peak = max(peak, s.Size())
		}
	}
	t.Logf("at most %d MB after a turn; du says %s", peak/1e6, s.sh("du -sm "+s.Dir))
	assert.Less(t, peak, int64(500e6))
	assert.Len(t, s.states(), *calls)
	assert.Equal(t, 200+*calls-1, strings.Count(s.inStore("rev-list --objects --all"), ".go\n"), "every small file's versions")
}

func TestPruningIsDue(t *testing.T) {
	s := newSite(t, "echo 1 > a")
	s.Limits.Age = time.Nanosecond
	pruned := func() int {
		s.save()
		pruned, err := s.PruneIfDue(t.Context())
		require.NoError(t, err)
		return pruned.States
	}
	assert.Equal(t, 1, pruned())
	assert.Zero(t, pruned())
	for _, offset := range []time.Duration{-2 * time.Hour, 365 * 24 * time.Hour} {
		require.NoError(t, os.Chtimes(s.GitDir()+"/notes/pruned", time.Time{}, time.Now().Add(offset)))
		assert.Positive(t, pruned(), offset)
	}
	s.sh("head -c 70000000 /dev/urandom > large")
	assert.Positive(t, pruned(), "after much was added")
}

func TestDamageCostsOnlyItsOwnState(t *testing.T) {
	for name, damage := range map[string]func(s site, id string){
		"commit": func(s site, id string) { s.cut("floor/"+id, 0) },
		"record": func(s site, id string) { s.cut("floor/"+id+":state.json", 20) },
		"ref":    func(s site, id string) { scratch.Write(s, s.GitDir()+"/refs/floor/"+id, "") },
		"file":   func(s site, id string) { s.cut("floor/"+id+":files"+s.project+"/a", 5) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "echo 1 | tee a b")
			whole := s.save()
			s.sh("echo 2 > a")
			damaged := s.save()
			damage(s, damaged.ID)
			assert.Equal(t, gitfloor.Pruned{Damaged: []string{damaged.ID}}, s.prune())
			s.sh("rm a b")
			s.restore(whole.ID)
			assert.Equal(t, "1\n1\n", s.sh("cat a b"))

			s.sh("echo 2 > a")
			again := s.save()
			s.sh("rm a")
			s.restore(again.ID)
			assert.Equal(t, "2\n", s.sh("cat a"), "a damaged object is written anew")
		})
	}
}

func TestALostTreeIsMended(t *testing.T) {
	s := newSite(t, "mkdir d; echo 1 > d/a")
	state := s.save()
	s.cut("floor/"+state.ID+":files"+s.project+"/d", 0)
	assert.Zero(t, s.prune())
	s.inStore("fsck --strict --no-dangling")
	assert.Equal(t, []string{"d/a"}, s.saved(&state))
}

func TestACutObjectNeverReplacesAFile(t *testing.T) {
	s := newSite(t, "head -c 300000 /dev/urandom > a; echo 1 > b")
	state := s.save()
	s.cut("floor/"+state.ID+":files"+s.project+"/a", 200000)
	s.sh("echo mine | tee a b later")
	_, problems, err := s.Apply(t.Context(), s.plan(state.ID), "")
	require.NoError(t, err)
	assert.Regexp(t, "/a the saved copy is damaged.*/later it is kept", fmt.Sprint(problems))
	assert.Equal(t, "a\nb\nlater\nmine\n1\n", s.sh("ls -A; cat a b"))
}

func TestAnUndoDoesNotRestOnADamagedObject(t *testing.T) {
	s := newSite(t, "echo 1 > a")
	first := s.save()
	s.sh("head -c 300000 /dev/urandom > a")
	files := s.files(false)
	s.cut("floor/"+s.save().ID+":files"+s.project+"/a", 200000)
	s.restore(first.ID)
	s.undo()
	assert.Equal(t, files, s.files(false))
}

func TestForgetReallyErases(t *testing.T) {
	s := newSite(t, fixture)
	s.save()
	s.sh("cp .env copy; git checkout -qb leak; git add copy; git commit -qm leak copy; git checkout -q main; cp .env copy")
	s.guard("git branch -D leak", gitfloor.Save)
	s.sh("echo a newer secret > .env; git add -f .env")
	state := s.save()
	s.inStore("gc -q")
	require.Contains(t, s.everything(), "secret")

	planned, err := s.PlanForget(t.Context(), s.project+"/.env")
	require.NoError(t, err)
	assert.Equal(t, []string{s.project + "/.env"}, planned.OnlyCopies)
	require.Contains(t, s.everything(), "secret")
	forgotten, err := s.Forget(t.Context(), s.project+"/.env")
	require.NoError(t, err)
	assert.Equal(t, 2, forgotten.Versions)
	assert.Equal(t, []string{s.project + "/copy"}, forgotten.Copies)
	assert.Equal(t, []string{"refs/heads/leak"}, forgotten.Refs, "a commit has it under another name")
	assert.Empty(t, forgotten.Remains)
	assert.NotContains(t, s.everything(), "secret")
	assert.NotContains(t, s.everything(), "PACK")

	s.sh("rm drafts/raw")
	plan := s.plan(state.ID)
	assert.Contains(t, fmt.Sprint(plan.Problems), ".env it is no longer saved")
	require.Len(t, plan.Changes, 1, "the rest is kept, and a forgotten file is not taken for absent")
	assert.Equal(t, s.project+"/drafts/raw", plan.Changes[0].Path)
}

func TestForgetSaysWhereTheTextRemains(t *testing.T) {
	s := newSite(t, "echo KEY=a-long-secret > .env; (echo notes; cat .env) > notes")
	s.save()
	planned, err := s.PlanForget(t.Context(), s.project+"/.env")
	require.NoError(t, err)
	assert.Empty(t, planned.OnlyCopies)
	forgotten, err := s.Forget(t.Context(), s.project+"/.env")
	require.NoError(t, err)
	assert.Equal(t, []string{s.project + "/notes"}, forgotten.Remains)
}

func TestNoPasswordIsStored(t *testing.T) {
	s := newSite(t, "echo 1 > a")
	for _, command := range []string{
		"zip -P hunter2 a.zip a", "cd ..; zip -r --password hunter2 a.zip project", "cp --key hunter2 a ..",
		"mysql -uroot -phunter2 app", "redis-cli -a hunter2 flushall", "vault login hunter2", "rm a; ./x hunter2",
	} {
		s.guard(command, gitfloor.Save)
	}
	assert.NotContains(t, s.everything(), "hunter2")
	assert.Contains(t, s.states()[0].Note, "rm a")
}

// first writes a state as the first release did, with files that each hold "then".
func (s site) first(id, header, content string, files ...string) {
	blob := strings.TrimSpace(s.inStore("hash-object -w --stdin <<END\nthen\nEND"))
	var listed []string
	script := "export GIT_DIR=. GIT_INDEX_FILE=../index-" + id + "\n"
	for _, name := range files {
		listed = append(listed, fmt.Sprintf(`{"path":%q,"mode":"100644","blob":%q}`, name, blob))
		script += fmt.Sprintf("git update-index --add --cacheinfo 100644,%s,files%s\n", blob, name)
	}
	record := fmt.Sprintf(`{"id":%q,"time":%q,%s,"content":{%s,"files":[%s]}}`, id, time.Now().Format(time.RFC3339Nano), header, content, strings.Join(listed, ","))
	scratch.Shell(s, s.GitDir(), script+fmt.Sprintf(`git update-index --add --cacheinfo 100644,$(printf %%s '%s' | git hash-object -w --stdin),state.json
git update-ref refs/floor/%s $(git commit-tree -m state $(git write-tree))`, record, id))
}

func TestTheFirstReleasesStatesDoNoHarm(t *testing.T) {
	s := newSite(t, "echo a > a"+commitAll+"git worktree add -q tree -b tree; mkdir unread; echo now | tee unread/rows notes tree/wip ../../.zshrc; sleep 0.02")
	s.save(s.project + "/a")
	head := strings.TrimSpace(s.sh("git rev-parse HEAD"))
	s.first("home", fmt.Sprintf(`"occasion":"command","project":%q,"note":"redis-cli -a hunter2 flushall"`, s.home),
		fmt.Sprintf(`"scope":[%q]`, s.home), s.home+"/.zshrc")
	s.first("project", fmt.Sprintf(`"occasion":"prompt","project":%q`, s.project),
		fmt.Sprintf(`"scope":[%q],"repos":[{"dir":%[1]q,"head":%q},{"dir":"%[1]s/tree","head":%[2]q}]`, s.project, head), s.project+"/notes", s.project+"/tree/wip")

	assert.True(t, s.plan("home").Empty())
	s.restore("home", s.home+"/.zshrc")
	s.sh("sleep 0.02; echo later > later; rm a")
	s.restore("project")
	assert.Equal(t, "then\nthen\nnow\nnow\na\n", s.sh("cat ../../.zshrc notes tree/wip unread/rows a"))
	assert.NoFileExists(t, s.project+"/later")

	assert.NotContains(t, fmt.Sprint(s.at(s.home).states()), "hunter2")
	require.Contains(t, s.everything(), "hunter2")
	scratch.Write(t, s.GitDir()+"/notes/pruned", "")
	_, err := s.PruneIfDue(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, s.everything(), "hunter2")
	assert.True(t, s.plan("home").Empty(), "it is still read as the first release's")
}

// TestFormatOneOpens reads a store as the first release wrote it, and as git then packed it.
func TestFormatOneOpens(t *testing.T) {
	s := newSite(t, "true")
	bundle, err := filepath.Abs("testdata/v1.bundle")
	require.NoError(t, err)
	s.sh("git clone -q --mirror " + bundle + " " + s.GitDir())
	s.Limits.Age = 100 * 365 * 24 * time.Hour
	for range 2 {
		states, damaged, err := s.States(t.Context(), "")
		require.NoError(t, err)
		require.Empty(t, damaged)
		require.Len(t, states, 1)
		assert.Equal(t, gitfloor.Label{Occasion: gitfloor.AtPrompt, Project: "/home/dev/project", Session: "s", Prompt: "p"}, states[0].Label)
		assert.Equal(t, 2, states[0].Files())
		contents := map[string]string{}
		for _, change := range s.plan(states[0].ID, "/home/dev/project/link", "/home/dev/project/a b.txt").Changes {
			if data, err := change.To.Read(); err == nil {
				contents[filepath.Base(change.Path)] = string(data)
			}
		}
		assert.Equal(t, map[string]string{"link": "a b.txt", "a b.txt": "saved\n"}, contents)
		assert.Zero(t, s.prune())
	}
}

func TestAPackedStoreOutlivesABrokenGit(t *testing.T) {
	s := newSite(t, "echo 1 > a")
	s.save()
	s.inStore("gc -q")
	scratch.Write(t, s.home+"/.gitconfig", "[broken")
	_, err := s.Prune(t.Context())
	require.Error(t, err)
	require.NoError(t, os.Remove(s.home+"/.gitconfig"))
	assert.Len(t, s.states(), 1)
}

func TestContentThatProjectsShareCountsOnce(t *testing.T) {
	s := newSite(t, "head -c 900000 /dev/urandom > data; cp -R . ../two; cp -R . ../three")
	for range 5 {
		for _, name := range []string{"project", "two", "three"} {
			s.at(s.home + "/work/" + name).save()
		}
	}
	s.Limits.StoreBytes = 2 << 20
	assert.Zero(t, s.prune())
}

func TestAPruneThatIsCutShortDropsNoState(t *testing.T) {
	s := newSite(t, "true")
	for range 6 {
		s.sh("head -c 1048576 /dev/urandom > db")
		s.guard("make", gitfloor.Save)
	}
	s.Limits.StoreBytes = 3 << 20
	for asked, done := int64(0), false; !done; asked++ {
		ctx := countdown{t.Context(), new(atomic.Int64)}
		ctx.left.Store(asked)
		_, err := s.Prune(ctx)
		done = err == nil
		require.Len(t, s.states(), 6)
	}
}

func TestForgetLooksIntoSavedCommits(t *testing.T) {
	s := newSite(t, "echo KEY=a-long-secret > .env; echo .env > .gitignore; echo 1 | tee a b"+commitAll+`
git checkout -qb side; echo 2 > b; git commit -qam side; git checkout -q main; (echo pasted; cat .env) > b; git stash -q`)
	s.guard("git branch -D side; git stash drop", gitfloor.Save)
	for name, refs := range map[string]int{"a": 0, ".env": 1, "b": 2} {
		planned, err := s.PlanForget(t.Context(), s.project+"/"+name)
		require.NoError(t, err)
		assert.Len(t, planned.Refs, refs, name)
	}
}

func TestTheFirstReleasesStatesLeaveFilteredFiles(t *testing.T) {
	s := newSite(t, `git init -q; git config filter.f.clean 'grep -v OUT'; echo '* filter=f' > .gitattributes
printf 'code\nOUT\n' | tee same touched edited; touch -t 202001010000 *`+commitAll)
	head := strings.TrimSpace(s.sh("git rev-parse HEAD"))
	s.save()
	s.first("old", fmt.Sprintf(`"occasion":"prompt","project":%q`, s.project),
		fmt.Sprintf(`"scope":[%q],"repos":[{"dir":%[1]q,"head":%q}]`, s.project, head))
	s.sh("touch touched; echo more >> edited")
	s.restore("old")
	assert.Equal(t, "code\nOUT\ncode\nOUT\ncode\n", s.sh("cat same touched edited"))
}

func TestPruneFindsAnObjectThatIsCutShort(t *testing.T) {
	s := newSite(t, "head -c 300000 /dev/urandom > a")
	state := s.save()
	require.Zero(t, s.prune())
	s.cut("floor/"+state.ID+":files"+s.project+"/a", 200000)
	for range 2 {
		assert.Equal(t, []string{state.ID}, s.prune().Damaged)
	}
}

func TestForgetLooksIntoSavedRepositories(t *testing.T) {
	for then, remains := range map[string]bool{
		"true": false, "git gc -q": true, "echo K=2 > key; git commit -qam 2": true,
	} {
		s := newSite(t, "true"+commitAll+"mkdir in; cd in; echo K=1 > key"+commitAll+then)
		object := strings.TrimSpace(s.sh("git hash-object in/key"))
		state := s.guard("rm -rf in", gitfloor.Save).State
		forgotten, err := s.Forget(t.Context(), s.project+"/in/key")
		require.NoError(t, err)
		assert.NotContains(t, fmt.Sprint(s.saved(state)), object[2:])
		assert.Equal(t, remains, slices.Contains(forgotten.Remains, s.project+"/in/.git"), then)
	}
}

func TestAFullDisk(t *testing.T) {
	s := newSite(t, "mkdir ../../floor; echo 1 | tee gone changed; head -c 1000000 /dev/urandom > large")
	if exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=2m", "t", s.Dir).Run() != nil {
		t.Skip("no small disk can be mounted")
	}
	defer s.sh("umount " + s.Dir)
	state := s.save()
	s.sh("rm gone; echo 2 > changed; cat /dev/zero > ../../floor/fill 2>/dev/null || true")
	_, _, err := s.Apply(t.Context(), s.plan(state.ID), "")
	require.ErrorIs(t, err, gitfloor.ErrFull)
	assert.Empty(t, s.restore(state.ID, s.project+"/gone"), "it cannot be undone")
	assert.Equal(t, "changed\ngone\nlarge\n", s.sh("ls -A"))
	assert.Empty(t, s.prune().Damaged)
	_, err = s.Forget(t.Context(), s.project+"/large")
	require.NoError(t, err)
	assert.Zero(t, s.prune())
}
