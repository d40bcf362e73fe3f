package gitfloor_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/scratch"
)

func ExampleStore_Guard() {
	ctx := context.Background()
	store, err := gitfloor.DefaultStore()
	if err != nil {
		log.Fatal(err)
	}
	folder, _ := os.Getwd()
	decision := store.Guard(ctx, gitfloor.Label{Occasion: gitfloor.BeforeCommand}, gitfloor.Command{Text: "rm notes.txt", Folder: folder}, gitfloor.Block)
	fmt.Println("it would lose:", decision.Lost)
}

// fixture has one of everything that git does not hold.
const fixture = `
git init -q -b main; mkdir -p src docs build; printf '.env\nbuild/\ndata/\n*.log\n' > .gitignore
for f in src/clean.go src/dirty.go src/staged.go src/both.go src/hidden.go docs/a.md; do echo "v1 $f" > $f; done
ln -s src/dirty.go link; ln -s docs manual; git add -A; git commit -qm one; tar cf ../old.tar src
git checkout -qb side; echo side > side.txt; git add -A; git commit -qm side; git checkout -q main
echo v2 > docs/b.md; git add -A; git commit -qm two
echo parked >> docs/a.md; git stash -q
echo staged | tee -a src/staged.go src/both.go >/dev/null; git add src; echo later | tee -a src/dirty.go src/both.go src/hidden.go >/dev/null
git update-index --assume-unchanged src/hidden.go
mkdir -p data/deep drafts; echo secret > .env; chmod 600 .env; echo rows > data/deep/db; echo built > build/out; echo log > x.log
printf 'crlf\r\n\000\377' > drafts/raw; echo twin > twin1; ln twin1 twin2; echo doc > docs/new.md; echo outside > ../outside
mkdir -p 'app/[id]'; echo page > 'app/[id]/page'; git worktree add -q tree/spike; echo spike > tree/spike/new
git init -q nested; (cd nested; echo n > kept; git add -A; git commit -qm n; git branch build/fix; echo n2 > loose)
`

type site struct {
	testing.TB
	gitfloor.Store
	home, project string
}

func newSite(t testing.TB, setup string) site {
	home := scratch.Isolate(t)
	require.NoError(t, os.MkdirAll(home+"/work/project", 0o755))
	s := site{t, gitfloor.Store{Dir: home + "/floor"}, home, home + "/work/project"}
	s.sh(setup)
	return s
}

func (s site) sh(script string) string { return scratch.Shell(s, s.project, script) }

func (s site) guard(command string, mode gitfloor.Mode) gitfloor.Decision {
	return s.Guard(s.Context(), gitfloor.Label{Occasion: gitfloor.BeforeCommand}, gitfloor.Command{Text: command, Folder: s.project, Home: s.home}, mode)
}

func (s site) save(paths ...string) gitfloor.State {
	state, err := s.Save(s.Context(), gitfloor.Label{Occasion: gitfloor.OnRequest, Project: s.project}, paths...)
	require.NoError(s, err)
	return state
}

func (s site) plan(id string, paths ...string) gitfloor.Plan {
	state, err := s.Find(s.Context(), s.project, id)
	require.NoError(s, err)
	plan, err := s.Plan(s.Context(), state, gitfloor.Options{Paths: paths})
	require.NoError(s, err)
	return plan
}

func (s site) restore(id string, paths ...string) (undo string) { return s.apply(s.plan(id, paths...)) }

func (s site) latest(paths ...string) gitfloor.Plan {
	_, plan, err := s.Latest(s.Context(), s.project, gitfloor.Options{Paths: paths})
	require.NoError(s, err)
	return plan
}

func (s site) undo() {
	_, plan, err := s.PlanUndo(s.Context(), s.project)
	require.NoError(s, err)
	s.apply(plan)
}

func (s site) states() []gitfloor.State {
	states, damaged, err := s.States(s.Context(), s.project)
	require.NoError(s, err)
	require.Empty(s, damaged)
	return states
}

// inStore runs git on the store.
func (s site) inStore(arguments string) string {
	return scratch.Shell(s, s.GitDir(), "git --git-dir=. "+arguments)
}

// saved lists the files that a state has the contents of, from the project.
func (s site) saved(state *gitfloor.State) (names []string) {
	for name := range strings.SplitSeq(s.inStore("ls-tree -rz --name-only floor/"+state.ID), "\x00") {
		if name, ok := strings.CutPrefix(name, "files"); ok {
			names = append(names, strings.TrimPrefix(name, s.project+"/"))
		}
	}
	return names
}

// at is the same store, used from another folder.
func (s site) at(folder string) site {
	s.project = folder
	return s
}

func (s site) apply(plan gitfloor.Plan) (undo string) {
	require.Empty(s, plan.Problems)
	state, problems, err := s.Apply(s.Context(), plan, "")
	require.NoError(s, err)
	require.Empty(s, problems)
	return state.ID
}

// files is every file in and beside the project. Unless all is set, that is less
// what is in .git or can be built again.
func (s site) files(all bool) map[string]string {
	files := map[string]string{}
	require.NoError(s, filepath.WalkDir(s.home+"/work", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !all && (strings.Contains(path, "/.git/") || strings.Contains(path, "/build/") || strings.HasSuffix(path, ".log")) {
			return err
		}
		info, err := entry.Info()
		content, isLink := os.Readlink(path)
		if isLink != nil {
			content = scratch.Read(s, path)
		}
		files[strings.TrimPrefix(path, s.home)] = fmt.Sprintf("%v %q", info.Mode(), content)
		return err
	}))
	return files
}

func (s site) inGit() string {
	return s.sh("git for-each-ref; git stash list --format=%H; git ls-files --stage; git -C nested for-each-ref; git -C tree/spike status --short")
}

func TestLossesAreBlockedOrBroughtBack(t *testing.T) {
	for command, blocked := range map[string]bool{
		"rm -rf drafts data .env": true, "echo > link": true, "echo > twin1": true, "rm manual/new.md": true, "rm -rf nested": true,
		"mv src/clean.go src/dirty.go": true, "tar xf ../old.tar": true, "rm src/*.go": true,
		"find . -name db -delete": true, "git reset -q --hard HEAD^": true, "git checkout HEAD -- src/both.go": true, "git clean -qxdff": true,
		"git branch -qD side": true, "git stash drop -q": true, "echo > src/hidden.go": true, "cd nowhere || true; rm .env": true,
		"mv .env a; rm a": true, "git rm -qf src/staged.go": true, "git stash -q && git stash drop -q": true,
		"rm app/[id]/page": true, "git checkout -q -- *.go": true, "git checkout -q -- 's*y.go'": true, `echo "twin1 .env" | xargs rm`: true,
		"git add -A 2>/dev/null && git reset -q --hard": true, "git checkout -q HEAD src/staged.go": true, "git rm -qrf src": true,
		"git worktree remove --force tree/spike": true, "cp src/clean.go ../outside": false, "chmod 777 .env": false,
		// These cannot be seen into.
		"sh -c \"$(echo cm0gLXJmIHNyYyBkYXRh | base64 -d)\"":              false,
		"mkdir x && tar xf ../old.tar -C x && cp x/src/* src/ && rm -r x": false, "mv nested n2 && rm -rf n2": true, "x=$(git branch --list side | tr -d ' '); git branch -qD $x": false,
	} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t, fixture)
			everything, files, inGit := s.files(true), s.files(false), s.inGit()
			lost := s.guard(command, gitfloor.Block).Lost
			assert.Equal(t, blocked, len(lost) > 0, lost)
			decision := s.guard(command, gitfloor.Save)
			require.Empty(t, decision.Unsaved)
			require.Equal(t, everything, s.files(true), "saving changed the tree or the repository")
			s.sh(command)
			spoilt := s.files(false)

			spoiltInGit := s.sh("git ls-files --stage; git rev-parse HEAD")
			s.restore(decision.State.ID)
			assert.Equal(t, files, s.files(false))
			assert.Equal(t, inGit, s.inGit())
			s.undo()
			assert.Equal(t, spoilt, s.files(false), "the undo")
			assert.Equal(t, spoiltInGit, s.sh("git ls-files --stage; git rev-parse HEAD"), "the undo")
			scratch.Shell(t, s.GitDir(), "git --git-dir=. fsck --strict --no-dangling")
		})
	}
}

func TestHarmlessCommandsAreNotBlocked(t *testing.T) {
	s := newSite(t, fixture)
	for _, command := range []string{
		"rm src/clean.go src/staged.go", "rm -rf build x.log", "rm twin1 link", "echo more >> .env", "mv drafts old", "cp .env a && rm .env",
		"tar czf d.tgz drafts && rm -r drafts", "git add -A && git commit -m x && rm -r drafts", "git stash -u", "git branch -d side", "git reset HEAD^",
		"git checkout side", "cd drafts; rm -f .env", "chmod -R go-w .", "git checkout -- docs/a.md", "echo new > new.txt; rm new.txt", "make clean",
		"mkdir old && mv .env old/ && mv twin1 old/", "git merge side && git branch -D side", "git stash apply && git stash drop",
		"find . -iname '*.PYC' -o -name '*.pyo' | xargs rm -f", "gofmt -w drafts", "echo new > ../outside",
	} {
		decision := s.guard(command, gitfloor.Block)
		assert.Empty(t, decision.Lost, command)
		assert.Empty(t, decision.Unsaved, command)
	}
}

func TestReadOnlyCommandsTouchNothing(t *testing.T) {
	s := newSite(t, "true")
	t.Setenv("PATH", "") // so git cannot run
	assert.Equal(t, gitfloor.Decision{}, s.guard("git status | grep -c x; cat .env", gitfloor.Block))
	assert.NoDirExists(t, s.Dir)
}

func TestWhatCannotBeSavedIsNamed(t *testing.T) {
	s := newSite(t, fixture+"head -c 5000 /dev/zero > large")
	s.Limits.FileBytes = 1000
	for command, path := range map[string]string{"rm large": s.project + "/large", "rm -rf .git": s.project + "/.git", "rm -rf ~/floor": s.Dir} {
		if decision := s.guard(command, gitfloor.Save); assert.NotEmpty(t, decision.Unsaved, command) {
			assert.Equal(t, path, decision.Unsaved[0].Path)
		}
	}
	// What was not saved is not taken for absent, and what cannot be saved is not replaced.
	state := s.save()
	s.sh("head -c 5000 /dev/urandom > .env; rm twin1")
	plan := s.plan(state.ID)
	require.Len(t, plan.Changes, 2)
	_, problems, err := s.Apply(t.Context(), plan, "")
	require.NoError(t, err)
	require.Len(t, problems, 1)
	assert.Len(t, scratch.Read(t, s.project+"/.env"), 5000)
}

func TestSavingRunsNoneOfTheUsersPrograms(t *testing.T) {
	s := newSite(t, fixture+`
echo '* filter=spy' > .gitattributes; git config filter.spy.clean 'touch ../ran; cat'; git config filter.spy.required true
git config core.fsmonitor 'touch ../ran; false'; git config core.autocrlf true; mkdir -p .git/hooks
for h in post-index-change reference-transaction; do printf '#!/bin/sh\ntouch ../ran\n' > .git/hooks/$h; chmod +x .git/hooks/$h; done
touch src/clean.go`)
	assert.Empty(t, s.guard("make; git branch -D side", gitfloor.Save).Unsaved)
	assert.NoFileExists(t, s.home+"/work/ran")
}

func TestARestoreNeverWritesThroughALink(t *testing.T) {
	s := newSite(t, "mkdir d ../other; echo mine | tee a b d/c > /dev/null; echo theirs | tee ../other/a ../other/b ../other/c")
	whole, one := s.save(), s.save(s.project+"/d/c")
	s.sh("ln -sf ../other/a a; ln -f ../other/b b; rm -r d; ln -s ../other d")
	assert.Contains(t, fmt.Sprint(s.plan(one.ID).Problems), "symlink")
	assert.True(t, s.plan(one.ID).Empty())
	linked, undo := s.files(false), s.restore(whole.ID)
	assert.Equal(t, "mine\nmine\nmine\ntheirs\ntheirs\ntheirs\n", s.sh("cat a b d/c ../other/*"))
	s.restore(undo)
	assert.Equal(t, linked, s.files(false))
}

func TestRestoringAcrossCommits(t *testing.T) {
	s := newSite(t, fixture)
	files, state := s.files(false), s.save()
	s.sh("echo new > new.txt; git rm -q docs/b.md; echo v3 > src/clean.go; git add new.txt src drafts; git commit -qm three")
	s.restore(state.ID, s.project+"/docs")
	assert.Equal(t, "v2\nv3\n", s.sh("cat docs/b.md src/clean.go"))
	s.restore(state.ID)
	assert.Equal(t, files, s.files(false))

	s.sh("git stash clear; git worktree remove --force tree/spike; git branch -qD spike; git checkout -q --orphan fresh; git commit -qm fresh; git branch -qD main side; git reflog expire --expire=now --all; git gc -q --prune=now")
	assert.Contains(t, fmt.Sprint(s.plan(state.ID).Problems), "git no longer has commit")
}

func TestABranchThatMovedOnIsNotRewound(t *testing.T) {
	s := newSite(t, fixture)
	old, state := s.sh("git rev-parse HEAD"), s.guard("git commit --amend -m again", gitfloor.Save).State
	now := s.sh("git commit -q --amend -m again; git commit -q --allow-empty -m later; git rev-parse HEAD")
	s.restore(state.ID)
	assert.Equal(t, now+old, s.sh("git rev-parse main main-prewind-"+old[:8]))
}

func TestFilesOfAnAbsorbedRepositoryStay(t *testing.T) {
	s := newSite(t, fixture)
	state := s.save()
	s.sh("rm -rf nested/.git; git add nested; git commit -qm absorbed")
	for _, change := range s.plan(state.ID).Changes {
		assert.NotContains(t, change.Path, "/nested/")
	}
}

func TestOutsideARepositoryOnlyCachesAreLeftOut(t *testing.T) {
	s := newSite(t, "mkdir -p p/build p/node_modules; echo x > p/build/a; echo x > p/node_modules/b")
	assert.Equal(t, []string{"p/build/a"}, s.saved(s.guard("rm -r p", gitfloor.Save).State))
}

func TestOddNames(t *testing.T) {
	s := newSite(t, "git init -q")
	for _, name := range []string{"-rf", "a b", "*", "line\nbreak", "100%", `back\slash`, ":(top)x", "日本", "bad\xffbyte"} {
		if os.WriteFile(filepath.Join(s.project, name), []byte(name), 0o640) != nil {
			t.Logf("this file system has no %q", name)
		}
	}
	files, state := s.files(false), s.guard("rm ./*", gitfloor.Save).State
	s.sh("rm ./*")
	s.restore(state.ID)
	assert.Equal(t, files, s.files(false))
}

func TestAStoreInsideTheRepository(t *testing.T) {
	s := newSite(t, "git init -q; echo mine > a")
	s.Dir = s.project + "/.local/floor"
	s.save()
	assert.Equal(t, []string{"a"}, s.saved(new(s.save())))
	assert.Equal(t, "?? a\n", s.sh("git status --short -uall"))
	assert.NotEmpty(t, s.guard("git clean -xdf", gitfloor.Save).Unsaved)
}

func TestTheStoreIsPrivate(t *testing.T) {
	s := newSite(t, fixture)
	s.save()
	require.NoError(t, filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		assert.Zero(t, info.Mode()&0o077, path)
		return err
	}))
}

func BenchmarkGuard(b *testing.B) {
	for _, files := range []int{500, 5000, 50000} {
		s := newSite(b, "git init -q")
		for i := range files {
			scratch.Write(b, fmt.Sprintf("%s/%d/%d.go", s.project, i/20, i), fmt.Sprint(i))
		}
		s.sh("sleep 1; git add -A; git -c gc.auto=0 commit -qm base; echo dirty > 0/0.go")
		for name, command := range map[string]string{"read-only": "git status | head", "named": "rm 0/0.go", "opaque": "make"} {
			b.Run(fmt.Sprintf("files=%d/%s", files, name), func(b *testing.B) {
				for b.Loop() {
					require.Empty(b, s.guard(command, gitfloor.Save).Unsaved)
				}
			})
		}
	}
}
