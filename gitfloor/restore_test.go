package gitfloor_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/workplace"
)

func paths(problems []history.Problem) (names []string) {
	for _, problem := range problems {
		names = append(names, problem.Path)
	}
	return names
}

func TestUndoGoesBackOneRestoreAtATime(t *testing.T) {
	s := newSite(t, "echo 1 > a"+commitAll)
	first := s.save()
	s.sh("echo 2 > a; mkdir -m 700 d; echo new > d/b")
	second, afterSecond := s.save(), s.files(false)
	s.sh("echo 3 > a; rm -r d")
	end := s.files(false)
	s.restore(second.ID)
	s.restore(first.ID)
	s.sh("echo mine > other; echo edited > a")

	_, plan, err := s.PlanUndo(t.Context(), s.project)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(plan.Warnings), "/a it has changed again since that restore")
	s.apply(plan)
	assert.Equal(t, "mine\n", s.sh("cat other; rm other"), "an undo touches only what its restore did")
	assert.Equal(t, afterSecond, s.files(false))
	assert.Contains(t, s.sh("ls -ld d"), "drwx------")
	s.undo()
	assert.Equal(t, end, s.files(false))
	assert.NoDirExists(t, s.project+"/d")
	_, _, err = s.PlanUndo(t.Context(), s.project)
	assert.ErrorIs(t, err, gitfloor.ErrNothingToUndo)
}

func TestWhatChangesAfterThePlanIsLeftAndReported(t *testing.T) {
	s := newSite(t, "echo 1 | tee a b")
	s.save()
	s.sh("echo 2 | tee a b")
	plan := s.latest()
	s.sh("echo 3 > a")
	_, problems, err := s.Apply(t.Context(), plan, "")
	require.NoError(t, err)
	assert.Equal(t, []string{s.project + "/a"}, paths(problems))
	assert.Equal(t, "3\n1\n", s.sh("cat a b"))

	plan = s.plan(s.states()[1].ID)
	s.sh("echo 4 > c")
	_, problems, err = s.Apply(t.Context(), plan, "")
	require.NoError(t, err)
	assert.Equal(t, []string{s.project + "/c"}, paths(problems), "the whole tree is read again")
}

func TestAPathThatNothingIsKnownOf(t *testing.T) {
	s := newSite(t, "echo 1 > same"+commitAll)
	state := s.save()
	for _, name := range []string{s.project + "/typo", s.home + "/elsewhere"} {
		assert.Equal(t, []string{name}, paths(s.plan(state.ID, name).Problems))
		_, _, err := s.Latest(t.Context(), s.project, gitfloor.Options{Paths: []string{name}})
		assert.ErrorContains(t, err, "check its spelling")
	}
	assert.Empty(t, s.plan(state.ID, s.project+"/same").Problems)
}

func TestTheHomeIsNoProject(t *testing.T) {
	s := newSite(t, "echo notes > notes; cd ../..; mkdir .ssh; echo key > .ssh/id; echo rc > .zshrc; git init -q; git add .zshrc; git commit -qm dotfiles")
	home := s.at(s.home)
	assert.Equal(t, s.project, workplace.Project(s.project), "a repository in the home does not count")
	for _, folder := range []string{s.home, s.home + "/..", s.home + "/.claude"} {
		require.NoError(t, os.MkdirAll(folder, 0o700))
		_, err := s.Save(t.Context(), gitfloor.Label{Project: folder})
		assert.ErrorContains(t, err, "no project", folder)
	}
	assert.Nil(t, home.guard("make . ~", gitfloor.Save).State)
	assert.Equal(t, []string{".zshrc"}, home.saved(home.guard("make; echo > .zshrc", gitfloor.Save).State))
	home.sh("echo edited > .zshrc")
	assert.Equal(t, []string{".zshrc"}, home.saved(home.guard("git reset --hard", gitfloor.Save).State))
	assert.NotEmpty(t, home.guard("git clean -fd", gitfloor.Save).Doomed)
	assert.NotContains(t, s.inStore("log --all --name-only"), ".ssh")

	s.guard("rm notes", gitfloor.Save)
	s.sh("rm notes")
	home.guard("rm .zshrc", gitfloor.Save)
	home.sh("echo later > .zshrc")
	s.apply(s.latest())
	assert.Equal(t, "notes\nlater\n", s.sh("cat notes ../../.zshrc"), "latest is of this project")
}

func TestOtherWorktreesAndClaudesFolderAreNotEntered(t *testing.T) {
	s := newSite(t, "echo a > a"+commitAll+"git worktree add -q .claude/worktrees/other -b other; mkdir config; echo 1 > config/session.jsonl")
	t.Setenv("CLAUDE_CONFIG_DIR", s.project+"/config")
	state := s.guard("find . -name '*.pyc' -delete; python3 x.py .claude", gitfloor.Save).State
	assert.Empty(t, s.saved(state))
	s.sh(`echo bad > a; echo 2 | tee config/session.jsonl config/new.jsonl; git worktree add -q later -b later; echo wip > later/wip
cd .claude/worktrees/other; echo f > f; git add f; git commit -qm f; echo wip | tee a wip`)
	plan := s.plan(state.ID)
	require.Len(t, plan.Changes, 1)
	assert.Equal(t, s.project+"/a", plan.Changes[0].Path)
}

func TestAnUnreadableFolderIsNotAbsent(t *testing.T) {
	scratch.AsUser(t)
	s := newSite(t, "mkdir tracked; echo 1 > tracked/a"+commitAll+"mkdir one two; echo rows | tee one/t two/t tracked/new closed; chmod 0 one two tracked closed")
	state := s.save()
	assert.Len(t, state.Unsaved, 4)
	assert.Empty(t, s.guard("rm one/t", gitfloor.Save).State.Files())
	s.sh("chmod 700 one two tracked closed")
	for _, each := range s.states() {
		assert.Empty(t, s.plan(each.ID).Changes)
	}
}

func TestWhatGitIsInTheMiddleOfIsNamed(t *testing.T) {
	const diverged = "echo a > a" + commitAll + "git checkout -qb feat; echo f | tee a f; git add -A; git commit -qm f; git checkout -q main; echo m > a; git commit -qam m"
	for command, advice := range map[string]string{
		"git merge feat":                          "merge is in progress.*`git reset` ends it",
		"git rebase feat":                         "`git rebase --abort` first",
		"git cherry-pick feat":                    "`git cherry-pick --abort` first",
		"git checkout feat":                       "HEAD has moved from branch main .* to branch feat .*`git switch main`",
		"echo x > x; git add x; git commit -qm x": "HEAD has moved.*`git reset [0-9a-f]{12}`",
	} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t, diverged)
			files, state := s.files(false), s.guard(command, gitfloor.Save).State
			inGit := s.sh(command + " >/dev/null 2>&1 || true; git ls-files --stage; git for-each-ref")
			plan := s.plan(state.ID)
			assert.Regexp(t, advice, fmt.Sprint(plan.Warnings))
			s.apply(plan)
			assert.Equal(t, files, s.files(false))
			assert.Equal(t, inGit, s.sh("git ls-files --stage; git for-each-ref"))
		})
	}
}

func TestSparseAndSkippedFilesStayAsGitHasThem(t *testing.T) {
	for _, sparse := range []string{"git sparse-checkout set in", "git sparse-checkout set --sparse-index in"} {
		s := newSite(t, "mkdir in away; echo 1 | tee in/a away/b"+commitAll+"echo 2 | tee in/a away/b; git commit -qam two; "+sparse)
		state := s.guard("git reset --hard HEAD^", gitfloor.Save).State
		s.sh("git reset -q --hard HEAD^")
		s.restore(state.ID)
		assert.Equal(t, "S away/b\nH in/a\n2\n", s.sh("git status --short; git ls-files -v; cat in/a"))
		assert.NoDirExists(t, s.project+"/away")
	}
	s := newSite(t, "echo 1 | tee local other"+commitAll+"git update-index --skip-worktree local; echo mine > local; echo 2 > other; git commit -qam two")
	state := s.guard("git reset --hard HEAD^", gitfloor.Save).State
	s.sh("git reset -q --hard HEAD^; rm local")
	s.restore(state.ID)
	assert.Equal(t, "S local\nH other\nmine\n", s.sh("git status --short; git ls-files -v; cat local"))
}

func TestABranchThatNoCommandThreatenedKeepsItsNewCommit(t *testing.T) {
	s := newSite(t, fixture)
	state := s.save()
	refs := s.sh("git commit -qm later; git for-each-ref")
	s.restore(state.ID)
	assert.Equal(t, refs, s.sh("git for-each-ref"))
}

// holdOpen has another process keep the files of some redirections open until the test ends.
func (s site) holdOpen(redirections string) {
	server := exec.CommandContext(s.Context(), "sh", "-c", "exec "+redirections+"; echo ready; read line")
	server.Dir = s.project
	_, err := server.StdinPipe()
	require.NoError(s, err)
	output, err := server.StdoutPipe()
	require.NoError(s, err)
	require.NoError(s, server.Start())
	s.Cleanup(func() { _ = server.Wait() }) // it has been killed
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(s, err)
}

func TestAFolderThatIsOneDatabaseIsLeftWhole(t *testing.T) {
	for marker, open := range map[string]string{"LOCK": "LOCK", "lock": "lock", "MANIFEST": "log"} {
		s := newSite(t, "echo 1 | tee code MANIFEST"+commitAll+"mkdir -p db/empty; echo 1 | tee db/1 db/log db/"+marker)
		state := s.save()
		s.sh("rm -r db/1 db/empty; mkdir db/new; echo 2 | tee code db/2")
		s.holdOpen("3>>db/" + open + " 4>>MANIFEST")
		plan := s.plan(state.ID)
		require.Len(t, plan.Changes, 1, marker)
		assert.Equal(t, s.project+"/code", plan.Changes[0].Path, "a repository's top is no database")
	}
}

func TestADatabaseInUseIsLeftAloneUnlessNamed(t *testing.T) {
	s := newSite(t, "echo 1 | tee app.db code")
	state := s.save()
	s.sh("echo 2 | tee app.db app.db-wal code")
	s.holdOpen("3>>app.db-wal")

	plan := s.plan(state.ID)
	assert.Equal(t, []string{s.project + "/app.db", s.project + "/app.db-wal"}, paths(plan.Problems))
	require.Len(t, plan.Changes, 1)
	assert.Equal(t, []string{s.project + "/app.db"}, paths(s.plan(state.ID, s.project+"/app.db").Warnings))
	s.restore(state.ID, s.project+"/app.db")
	assert.Equal(t, "app.db\ncode\n1\n", s.sh("ls; cat app.db"), "its journal goes with it")
}

func TestModesAndEmptyFoldersComeBack(t *testing.T) {
	const listing = "find . -name .git -prune -o -exec ls -ld {} + | awk '{print $1, $3, $4, $NF}' | sort"
	for _, command := range []string{"rm -rf keys tracked empty shared", "chmod -R a+rwX keys tracked empty; mkdir later", "rmdir empty"} {
		s := newSite(t, "mkdir -p tracked/open; echo 1 | tee tracked/private tracked/open/a"+commitAll+`
mkdir -m 700 keys empty; mkdir -m 2775 shared; echo k > keys/k; chmod 700 tracked; chmod 600 tracked/private`)
		if os.Geteuid() == 0 {
			s.sh("chown 1234:5678 keys keys/k tracked/open/a")
		}
		before, state := s.sh(listing), s.guard(command, gitfloor.Save).State
		s.sh(command)
		s.restore(state.ID)
		assert.Equal(t, before, s.sh(listing), command)
	}
}

func TestAReadOnlyFolderIsRestoredInto(t *testing.T) {
	scratch.AsUser(t)
	s := newSite(t, "mkdir d; echo 1 > d/a; chmod 555 d")
	state := s.save()
	s.sh("echo 2 > d/a")
	s.restore(state.ID)
	assert.Regexp(t, "^1\na\ndr-xr-xr-x", s.sh("cat d/a; ls -A d; ls -ld d"))
}

func TestAProjectThatMovedIsFollowed(t *testing.T) {
	for _, move := range []string{"mv project moved", "sleep 0.02; cp -Rp project moved; rm -rf project"} {
		s := newSite(t, "echo 1 > a"+commitAll+"echo work > notes; echo 2 > a; git add a")
		state := s.save()
		s.sh("rm notes; git reset -q --hard; cd ..; " + move)
		moved := s.at(s.home + "/work/moved")
		require.Len(t, moved.states(), 1)
		moved.restore(state.ID)
		assert.Equal(t, "M  a\n?? notes\n", moved.sh("git status --short"))
		assert.NoDirExists(t, s.project)
	}
}

func TestAnotherProjectsStatesAreNotTakenOver(t *testing.T) {
	s := newSite(t, "echo 1 > a"+commitAll+"echo work > notes")
	s.save()
	s.sh("cd ..; cp -Rp project copy")
	assert.Empty(t, s.at(s.home+"/work/copy").states())
	if _, ok := host.Born(s.project); ok {
		s.sh("cd ..; mv project old; mkdir project; cd project; echo new > b" + commitAll)
		_, _, err := s.Latest(t.Context(), s.project, gitfloor.Options{})
		assert.ErrorContains(t, err, "no saved state")
	}
}

func TestADiskThatIgnoresLetterCase(t *testing.T) {
	s := newSite(t, "true")
	s.project = scratch.IgnoringCase(t)
	s.sh("mkdir Src; echo c > Src/Button.tsx" + commitAll + "echo work | tee notes.md Src/new.txt")
	const listing = "find . -name .git -prune -o -type f -exec grep -H . {} + | sort"
	before := s.sh(listing)
	for _, command := range []string{"mv notes.md t; mv t NOTES.md; echo more >> NOTES.md; make || true", "mv Src t; mv t src; make || true", "rm -rf src", "rm NOTES.MD"} {
		state := s.guard(command, gitfloor.Save).State
		s.sh(command + "; sleep 1.1") // a disk in user space remembers names for a second
		spoilt := s.sh(listing)
		s.restore(state.ID)
		require.Equal(t, before, s.sh(listing), command)
		s.undo()
		require.Equal(t, spoilt, s.sh(listing), command)
		s.restore(state.ID)
	}
}

func TestWhatWasMovedFromAnUnsavedPathIsNotDeleted(t *testing.T) {
	s := newSite(t, outputs+"sleep 0.02")
	state := s.save()
	s.sh("sleep 0.02; mv out results; echo later > later")
	s.restoreLacking(state.ID, "out")
	assert.FileExists(t, s.project+"/results/results.csv")
	assert.NoFileExists(t, s.project+"/later")
}

func TestTheUsersOwnCommitIsNeverRewound(t *testing.T) {
	for _, command := range []string{"git branch --list 'x*' | xargs git branch -D", "git merge main"} {
		s := newSite(t, fixture)
		state := s.guard(command, gitfloor.Save).State
		head := s.sh("git commit -qm mine; git rev-parse main")
		s.restore(state.ID)
		assert.Equal(t, head, s.sh("git rev-parse main"), command)
	}
}

func TestWhatIsStagedAfterThePlanStays(t *testing.T) {
	s := newSite(t, "echo 1 > a"+commitAll+"echo 2 > a; git add a")
	state := s.save()
	s.sh("git reset -q")
	plan := s.plan(state.ID)
	s.sh("echo 3 > a; git add a; echo 2 > a")
	_, problems, err := s.Apply(t.Context(), plan, "")
	require.NoError(t, err)
	assert.Len(t, problems, 1)
	assert.Equal(t, "3\n", s.sh("git show :a"))
}

// restoreLacking restores a state that cannot put one path back.
func (s site) restoreLacking(id, lacking string) {
	plan := s.plan(id)
	require.Equal(s, []string{s.project + "/" + lacking}, paths(plan.Problems))
	plan.Problems = nil
	s.apply(plan)
}

func TestWhatACommandOnlyMentionsIsNotRolledBack(t *testing.T) {
	for _, tree := range []string{"../tree", "inner/tree"} {
		s := newSite(t, "echo a > a"+commitAll+"git worktree add -q -b t "+tree)
		s.sh("echo 1 | tee mine ../rc ../gone " + tree + "/wip")
		s.sh("git -C " + tree + " add wip")
		s.guard("source ../rc ../gone; (cd "+tree+" && npm test)", gitfloor.Save)
		s.sh("rm mine ../gone; echo 2 | tee ../rc " + tree + "/wip " + tree + "/new; git -C " + tree + " add wip")
		plan := s.latest()
		assert.Len(t, plan.Warnings, 2)
		assert.Empty(t, plan.Staged)
		s.apply(plan)
		assert.Equal(t, "1\n1\n2\n2\n2\n", s.sh("cat mine ../gone ../rc "+tree+"/wip "+tree+"/new"))
		s.apply(s.latest(s.home + "/work/rc"))
		assert.Equal(t, "1\n", s.sh("cat ../rc"))
	}
}

func TestLatestNeverDeletesWhatANewerStateLeftOut(t *testing.T) {
	s := newSite(t, "echo out/ > .gitignore"+commitAll)
	s.save()
	s.sh("mkdir out; echo 1 | tee out/saved out/unsaved")
	s.guard("rm out/saved", gitfloor.Save)
	s.guard("make", gitfloor.Save)
	s.sh("echo 2 | tee out/saved out/unsaved")
	plan := s.latest(s.project + "/out/unsaved")
	assert.True(t, plan.Empty())
	assert.Contains(t, fmt.Sprint(plan.Problems), "it was not saved")
	s.apply(s.latest(s.project + "/out/saved"))
	assert.Equal(t, "1\n2\n", s.sh("cat out/saved out/unsaved"))
}

func TestANamedSymlinkSelectsWhatItLeadsTo(t *testing.T) {
	for _, then := range []string{"true", "rm .env"} {
		s := newSite(t, "echo real > ../shared; ln -s ../shared .env")
		s.guard("echo > .env", gitfloor.Save)
		s.sh("echo > .env; " + then)
		s.apply(s.latest(s.project + "/.env"))
		assert.Equal(t, "real\n", s.sh("cat .env"))
	}
}

func TestAProjectThatIsGoneIsFoundFromOutside(t *testing.T) {
	s := newSite(t, "echo only > a")
	s.save()
	parent := s.at(s.home + "/work")
	parent.sh("rm -r project")
	projects, err := s.ProjectsInside(t.Context(), parent.project)
	require.NoError(t, err)
	assert.Equal(t, []string{s.project}, projects)
	assert.Len(t, s.states(), 1)
	parent.apply(parent.latest(s.project))
	assert.Equal(t, "only\n", s.sh("cat a"))
}

func TestASubmoduleThatIsNotThere(t *testing.T) {
	for command, advice := range map[string]string{
		"git submodule deinit -f sub": "`git submodule update --init sub` first",
		"git rm -qf sub":              "`git checkout HEAD -- .gitmodules sub && git submodule update --init sub` first",
	} {
		s := newSite(t, "(mkdir ../lib; cd ../lib; echo 1 | tee a b"+commitAll+")"+commitAll+`
git -c protocol.file.allow=always submodule add -q "$PWD/../lib" sub; git commit -qm sub; echo wip > sub/a`)
		state := s.guard(command, gitfloor.Save).State
		s.sh(command)
		assert.Regexp(t, "the repository is not there.*"+advice, fmt.Sprint(s.plan(state.ID).Problems))
	}
}

func TestAnExcludedFileThatGitHasIsNamed(t *testing.T) {
	s := newSite(t, "echo '*.pem' > .prewindignore; echo 1 | tee a.pem b.pem"+commitAll)
	state := s.save()
	s.sh("rm a.pem; echo 2 | tee b.pem new.pem")
	plan := s.plan(state.ID)
	assert.ElementsMatch(t, []string{s.project + "/a.pem", s.project + "/b.pem"}, paths(plan.Problems))
	assert.True(t, plan.Empty())
}

func TestCommittedFilesGetTheirOwnersBack(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root may change an owner")
	}
	const listing = "find . -name .git -prune -o -exec ls -lnd {} + | awk '{print $1, $3, $4, $NF}' | sort"
	for _, command := range []string{"chown 7 a", "chown -R 7:7 d", "chown -R 7 theirs", "chgrp -R 7 ."} {
		s := newSite(t, "mkdir -p d/e theirs; echo 1 | tee a d/a d/e/a theirs/a"+commitAll+"chown -R 9 theirs")
		before, state := s.sh(listing), s.guard(command, gitfloor.Save).State
		s.sh(command)
		s.restore(state.ID)
		assert.Equal(t, before, s.sh(listing), command)
	}
}
