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
	assert.Equal(t, s.project, gitfloor.Project(s.project), "a repository in the home does not count")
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

func TestADatabaseInUseIsLeftAloneUnlessNamed(t *testing.T) {
	s := newSite(t, "echo 1 | tee app.db code")
	state := s.save()
	s.sh("echo 2 | tee app.db app.db-wal code")
	server := exec.CommandContext(t.Context(), "sh", "-c", "exec 3>>app.db-wal; echo ready; read line")
	server.Dir = s.project
	stop, err := server.StdinPipe()
	require.NoError(t, err)
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)

	plan := s.plan(state.ID)
	assert.Equal(t, []string{s.project + "/app.db", s.project + "/app.db-wal"}, paths(plan.Problems))
	require.Len(t, plan.Changes, 1)
	s.restore(state.ID, s.project+"/app.db")
	assert.Equal(t, "app.db\ncode\n1\n", s.sh("ls; cat app.db"), "its journal goes with it")
	require.NoError(t, stop.Close())
	_ = server.Wait() // it fails at the end of its input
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
	s.restore(state.ID)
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
