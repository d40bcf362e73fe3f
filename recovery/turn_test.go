package recovery_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
)

const threeTurnsBase = `printf '1\n2\n3\n4\n5\n' > a.txt; echo old > old.txt; printf '\0\1' > data.bin` + commitAll

// threeTurns returns the tree at each prompt, and at the end.
func threeTurns(t *testing.T) (project, []files) {
	p := newProject(t, threeTurnsBase)
	trees := []files{tree(t, p.Project)}
	for _, turn := range []func(){
		func() {
			p.Write("a.txt", "one\n2\n3\n4\n5\n")
			p.Write("docs/a \"b\".txt", "no last newline")
			p.Bash("rm old.txt data.bin")
		},
		func() {
			p.Write("a.txt", "one\n2\n3\n4\nfive\n")
			p.Write("empty", "")
		},
		func() { p.Write("a.txt", "one\n2\n3\n4\nFIVE\r\n") },
	} {
		p.Prompt("work")
		turn()
		trees = append(trees, tree(t, p.Project))
	}
	return p, trees
}

func TestGitAppliesEachTurnsPatch(t *testing.T) {
	p, trees := threeTurns(t)
	clone := scratch.Dir(t)
	scratch.Shell(t, clone, threeTurnsBase)
	for number := 1; number <= 3; number++ {
		patch := p.turn(t, number).Diff(nil)
		require.Empty(t, patch.Problems)
		var text strings.Builder
		for _, file := range patch.Files {
			text.WriteString(file.Text)
		}
		scratch.Write(t, clone+"/.git/turn.patch", text.String())
		scratch.Shell(t, clone, "git apply .git/turn.patch")
		assert.Equal(t, trees[number], tree(t, clone))
	}
}

func TestRestoresAreUndoneInTurn(t *testing.T) {
	p, trees := threeTurns(t)
	p.apply(t, p.planRestore(t, 2, recovery.AtEnd))
	assert.Equal(t, trees[2], tree(t, p.Project))
	p.apply(t, p.planRestore(t, 1, recovery.AtStart))
	assert.Equal(t, trees[0], tree(t, p.Project))
	p.undo(t)
	assert.Equal(t, trees[2], tree(t, p.Project))
	p.undo(t)
	assert.Equal(t, trees[3], tree(t, p.Project))
}

func TestARestoreSaysWhoseChangesItTakesBack(t *testing.T) {
	p, _ := threeTurns(t)
	scratch.Write(t, p.Project+"/empty", "mine\n")
	assert.Equal(t, []recovery.Author{
		{Who: "by hand, or by another program", Paths: p.paths("empty")},
		{Who: "by Claude in this session", Own: true, Paths: p.paths("a.txt")},
	}, p.planRestore(t, 3, recovery.AtStart).Authors("session"))
	assert.Len(t, p.planRestore(t, 3, recovery.AtStart, "a.txt").Changes, 1)
}

func TestARestoreLeavesWhatItIsUnsureOf(t *testing.T) {
	p := newProject(t, "echo .env > .gitignore"+commitAll+"; echo mine > .env")
	p.Prompt("work")
	p.Bash("echo theirs > .env")
	plan := p.planRestore(t, 1, recovery.AtStart)
	assert.True(t, plan.Empty())
	assert.Contains(t, reasons(plan.Problems), ".env: ")
	assert.Contains(t, reasons(p.turn(t, 1).Diff(nil).Problems), ".env: ")
}

func TestTheStoreIsNoPartOfAProjectThatHoldsIt(t *testing.T) {
	p := newProject(t, "true")
	p.home.Floor.Dir = p.Project + "/state/floor"
	assert.False(t, p.past(t).Owns(p.home.Floor.Dir+"/config"))
	assert.True(t, p.past(t).Owns(p.Project+"/state/other"))
}

func TestRevertKeepsLaterTurns(t *testing.T) {
	p, trees := threeTurns(t)
	plan := p.turn(t, 1).PlanRevert(nil, recovery.ChangeNothing)
	require.Empty(t, plan.Conflicts)
	p.apply(t, plan)
	want := files{"a.txt": "1\n2\n3\n4\nFIVE\r\n", "old.txt": "old\n", "data.bin": "\x00\x01", "empty": ""}
	assert.Equal(t, want, tree(t, p.Project))
	assert.True(t, p.turn(t, 1).PlanRevert(nil, recovery.ChangeNothing).Empty(), "it has been reverted")
	p.undo(t)
	assert.Equal(t, trees[3], tree(t, p.Project))
}

func TestRevertWithAConflict(t *testing.T) {
	p, _ := threeTurns(t)
	plan := p.turn(t, 2).PlanRevert(nil, recovery.ChangeNothing)
	assert.True(t, plan.Empty())
	assert.Contains(t, reasons(plan.Conflicts), "a.txt: later changes touch the same lines")

	p.apply(t, p.turn(t, 2).PlanRevert(nil, recovery.LeaveMarkers))
	assert.Regexp(t, `<<<<<<< now\s+FIVE\s+=======\s+5\s+>>>>>>> before prompt 2`, tree(t, p.Project)["a.txt"])
	assert.NoFileExists(t, p.Project+"/empty")
}
