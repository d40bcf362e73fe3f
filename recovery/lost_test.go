package recovery_test

import (
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
)

func TestEachWayToLoseWork(t *testing.T) {
	for _, c := range []struct{ command, file, how string }{
		{"rm new.txt", "new.txt", "deleted"},
		{"git clean -fdq", "new.txt", "deleted"},
		{"git checkout -- a.txt", "a.txt", "reset"},
		{"git reset -q --hard", "a.txt", "reset"},
		{"git stash -q && git stash drop -q", "a.txt", "reset"},
		{"echo other > new.txt", "new.txt", "overwritten"},
	} {
		t.Run(c.command, func(t *testing.T) {
			p := newProject(t, "echo a > a.txt"+commitAll)
			p.Prompt("work")
			p.Write("a.txt", "work in a.txt\n")
			p.Write("new.txt", "work in new.txt\n")
			before := tree(t, p.Project)
			p.Prompt("tidy up")
			p.Bash(c.command)
			after := tree(t, p.Project)
			want := []string{c.file + " " + c.how + ": work in " + c.file + "\n"}
			require.Equal(t, want, p.lost(t))

			p.apply(t, p.planRecover(t))
			assert.Equal(t, before, tree(t, p.Project))
			assert.Empty(t, p.lost(t))

			p.undo(t)
			assert.Equal(t, after, tree(t, p.Project))
			assert.Len(t, p.lost(t), 1, "once the recovery is undone, it is lost again")
		})
	}
}

func TestWhatIsNoLoss(t *testing.T) {
	p := newProject(t, "echo node_modules > .gitignore; echo a > a.txt"+commitAll)
	p.Prompt("work")
	p.Write("edited.txt", "1\n2\n3\n4\n")
	p.Write("edited.txt", "1\n2\n3\nfour\n")
	p.Write("moved.txt", "moved\n")
	p.Write("node_modules/x/index.js", "generated\n")
	p.Bash("mv moved.txt there.txt; rm -r a.txt node_modules")
	assert.Empty(t, p.lost(t))

	p.apply(t, p.planRecover(t, "a.txt"))
	assert.Equal(t, "a\n", tree(t, p.Project)["a.txt"], "a named file comes back from its branch")
}

func TestGoneOnlyIfGitCouldBeAsked(t *testing.T) {
	p := newProject(t, "echo a > a.txt"+commitAll+"; echo mine > notes.md")
	p.Prompt("tidy up")
	p.Bash("rm notes.md")
	assert.Equal(t, []string{"notes.md deleted: gone"}, p.lost(t))
	assert.Contains(t, reasons(p.planRecover(t).Problems), "notes.md: no whole copy")

	scratch.Write(t, p.Project+"/.git/config", "[[")
	document, err := json.Marshal(recovery.Lost(p.past(t), nil))
	require.NoError(t, err)
	assert.Contains(t, string(document), `"git_failed":true`)
	assert.NotContains(t, string(document), `"gone":true`)
	assert.NotContains(t, reasons(p.planRecover(t).Problems), "notes.md: no whole copy")
}

func TestNewerWorkIsReplacedOnlyByName(t *testing.T) {
	p := newProject(t, "true")
	p.Prompt("work")
	p.Write("src/a.txt", "first\n")
	p.Bash("rm src/a.txt")
	p.Write("src/a.txt", "second\n")
	assert.Zero(t, recovery.Lost(p.past(t), nil).Ready)
	for _, plan := range []recovery.Plan{p.planRecover(t), p.planRecover(t, "src")} {
		assert.True(t, plan.Empty())
		assert.Contains(t, reasons(plan.Problems), "worked on since")
	}
	plan := p.planRecover(t, "src/a.txt")
	assert.Contains(t, reasons(plan.Warnings), "this replaces that")
	p.apply(t, plan)
	assert.Equal(t, files{"src/a.txt": "first\n"}, tree(t, p.Project))
}

func lostTwice(t *testing.T) project {
	p := newProject(t, "true")
	p.Prompt("work")
	p.Write("a.txt", "first\n")
	p.Write("a.txt", "second\n")
	p.Bash("rm a.txt")
	return p
}

func TestARewriteByHandIsReplacedOnlyByName(t *testing.T) {
	p := newProject(t, "true")
	p.Prompt("draft it")
	p.Write("essay.txt", "a draft\n")
	p.Prompt("wait")
	scratch.Write(t, p.Project+"/essay.txt", "my own words\n")
	require.Equal(t, []string{"essay.txt overwritten: a draft\n"}, p.lost(t))
	assert.Empty(t, recovery.PlanRecover(p.past(t), recovery.Wish{}).Changes)
	assert.Len(t, recovery.PlanRecover(p.past(t), recovery.Wish{Paths: p.paths("essay.txt")}).Changes, 1)
}

func TestASecondRecoverKeepsWhatTheFirstPutBack(t *testing.T) {
	p := lostTwice(t)
	assert.Equal(t, 1, recovery.Lost(p.past(t), nil).Ready)
	p.apply(t, p.planRecover(t))
	assert.Equal(t, files{"a.txt": "second\n"}, tree(t, p.Project))
	assert.True(t, p.planRecover(t).Empty())
}

func TestASecondRecoverAfterADeletionByHand(t *testing.T) {
	p := newProject(t, "true")
	p.Prompt("work")
	p.Write("a.txt", "first\n")
	p.Write("a.txt", "second\n")
	require.NoError(t, os.Remove(p.Project+"/a.txt"))
	p.apply(t, p.planRecover(t))
	assert.Equal(t, files{"a.txt": "second\n"}, tree(t, p.Project))
	assert.True(t, p.planRecover(t).Empty())
}

func TestRecoverToAFolder(t *testing.T) {
	p := lostTwice(t)
	wish := recovery.Wish{To: p.Home + "/found"}
	older := recovery.Lost(p.past(t), nil).Files[1].Name()
	p.apply(t, recovery.PlanRecover(p.past(t), wish))
	assert.Equal(t, files{"a.txt": "second\n", older + "-a.txt": "first\n"}, tree(t, wish.To))
	assert.Empty(t, tree(t, p.Project))

	again := recovery.PlanRecover(p.past(t), wish)
	assert.True(t, again.Empty())
	assert.Empty(t, again.Problems)

	scratch.Write(t, wish.To+"/a.txt", "mine\n")
	again = recovery.PlanRecover(p.past(t), wish)
	assert.True(t, again.Empty())
	assert.Contains(t, reasons(again.Problems), "something else is there")
}

func TestTwoVersionsOfOneFile(t *testing.T) {
	p := lostTwice(t)
	past := p.past(t)
	plan := recovery.PlanRecover(past, recovery.Wish{Versions: past.Versions(p.Project + "/a.txt")})
	assert.Contains(t, reasons(plan.Problems), "only the first version")
	p.apply(t, plan)
	assert.Equal(t, files{"a.txt": "second\n"}, tree(t, p.Project))
}

func TestAPathWithNoTrace(t *testing.T) {
	p := newProject(t, "true")
	p.Prompt("work")
	p.Write("src/a.txt", "a\n")
	p.Bash("rm src/a.txt")
	want := "a.txt: nothing is known of it: did you mean src/a.txt?\n"
	assert.Equal(t, want, reasons(p.planRecover(t, "a.txt").Problems))
	assert.Equal(t, want, reasons(recovery.Lost(p.past(t), p.paths("a.txt")).Unknown))
}

func TestOnlyTheProjectIsWrittenUnasked(t *testing.T) {
	p := newProject(t, "mkdir ../elsewhere; ln -s ../elsewhere link"+commitAll)
	names := []string{"../outside.txt", ".git/hooks/sample", "link/file", "inside.txt"}
	p.Prompt("work")
	p.Agent(func() { // which leaves no backups, as a transcript from another machine has none
		for _, name := range names {
			p.Write(name, name+"\n")
		}
	})
	p.Prompt("tidy up")
	p.Bash("rm ../outside.txt .git/hooks/sample link/file inside.txt")
	for _, plan := range []recovery.Plan{
		p.planRecover(t), p.planRecover(t, "."), p.planRecover(t, ".."),
		p.planRestore(t, 2, recovery.AtStart), p.turn(t, 2).PlanRevert(nil, recovery.ChangeNothing),
	} {
		require.Len(t, plan.Changes, 1)
		assert.Equal(t, p.Project+"/inside.txt", plan.Changes[0].Path)
	}
	past := p.past(t)
	for name, want := range map[string]string{p.Home + "/outside.txt": "OUTSIDE", p.Project + "/.git/hooks/sample": "OWN files"} {
		plan := recovery.PlanRecover(past, recovery.Wish{Versions: past.Versions(name)})
		assert.Contains(t, reasons(plan.Warnings), want)
	}
}

func TestAProjectThatIsNotWhereItWas(t *testing.T) {
	start := func(t *testing.T) project {
		p := newProject(t, "echo a > a.txt"+commitAll)
		p.Prompt("work")
		p.Write("kept.txt", "what is kept, and tells this project from others\n")
		p.Write("src/new.txt", "new\n")
		p.Bash("rm src/new.txt")
		return p
	}
	t.Run("renamed", func(t *testing.T) {
		p := start(t)
		require.NoError(t, os.Rename(p.Project, p.Project+"2"))
		p.Project += "2"
		p.apply(t, p.planRecover(t))
		assert.Equal(t, "new\n", tree(t, p.Project)["src/new.txt"])
		assert.NoDirExists(t, p.Home+"/project")
	})
	t.Run("made again", func(t *testing.T) {
		p := start(t)
		scratch.Shell(t, p.Home, "rm -rf project; mkdir project")
		p.apply(t, p.planRecover(t))
		assert.Len(t, tree(t, p.Project), 2)
	})
}

func TestAHalfWrittenTranscript(t *testing.T) {
	p := lostTwice(t)
	p.Flush()
	scratch.Write(t, p.Transcript, scratch.Read(t, p.Transcript)+"{junk\n"+`{"type":"user","mess`)
	assert.Equal(t, []string{"a.txt deleted: second\n", "a.txt overwritten: first\n"}, p.lost(t))
}

func TestOddNames(t *testing.T) {
	p := newProject(t, "echo a > a.txt"+commitAll)
	p.Prompt("work")
	for _, name := range []string{"a b", "new\nline", "red\x1b[31m", "-rf", `"é"`} {
		p.Write(name, name+"\n")
	}
	before := tree(t, p.Project)
	p.Prompt("tidy up")
	p.Bash("git clean -fdq")
	p.apply(t, p.planRecover(t))
	assert.Equal(t, before, tree(t, p.Project))
}

func TestADiskThatIgnoresCase(t *testing.T) {
	scratch.Isolate(t)
	p := projectIn(t, scratch.IgnoringCase(t), "true")
	p.Prompt("work")
	p.Write("Src/Notes.md", "notes\n")
	p.Bash("rm Src/Notes.md")
	assert.NotEmpty(t, p.log(t, recovery.Search{Names: []string{"src/NOTES.md"}}))
	p.apply(t, p.planRecover(t, "src/notes.md"))
	assert.Equal(t, files{"Src/Notes.md": "notes\n"}, tree(t, p.Project))
}

func TestAFragmentIsOnlyShown(t *testing.T) {
	loss := history.Loss{Gone: true}
	assert.Empty(t, loss.Command())
	loss.Content, loss.Fragment = history.Bytes([]byte("some lines\n")), true
	assert.Equal(t, "prewind show "+loss.Name(), loss.Command())
}

func TestALossIsPutDownToTheCommandThatTookIt(t *testing.T) {
	for _, later := range []string{"git reset -q --hard", "git clean -fdq", "ls"} {
		p := newProject(t, "echo a > a.txt"+commitAll)
		p.Prompt("write")
		p.Write("docs/new.md", "new\n")
		p.Write("a.txt", "b\n")
		p.Prompt("remove")
		p.Bash("rm docs/new.md")
		p.Prompt("tidy")
		p.Bash(later)
		losses := recovery.Lost(p.past(t), p.paths("docs")).Files
		require.Len(t, losses, 1, later)
		assert.Equal(t, "by Bash `rm docs/new.md`, in prompt 2", losses[0].By.String(), later)
	}
}

func TestAnEditThatIsCommittedAfterwardsIsNoLoss(t *testing.T) {
	p := newProject(t, "echo a > a.txt"+commitAll)
	p.Prompt("write")
	p.Write("new.txt", "one\ntwo\nthree\n")
	scratch.Shell(t, p.Project, "sleep 0.05; printf 'one\\nmine\\nthree\\n' > new.txt")
	p.Prompt("commit")
	p.Bash("git add -A && GIT_COMMITTER_DATE= git commit -qm work") // dated now
	assert.Empty(t, p.lost(t))
}

func TestAHalfRememberedNameLeadsToTheFile(t *testing.T) {
	p := newProject(t, "echo a > a.txt"+commitAll)
	p.Prompt("write")
	p.Write("src/Cache.py", "cached\n")
	p.Bash("mv src/Cache.py src/draft.py")
	entries := p.log(t, recovery.Search{Names: []string{"cache"}})
	require.Len(t, entries, 1)
	assert.Equal(t, p.Project+"/src/Cache.py", entries[0].Path)
	assert.Contains(t, recovery.Lost(p.past(t), p.paths("cache")).Unknown[0].Reason, "did you mean src/Cache.py?")
	assert.Contains(t, recovery.Lost(p.past(t), p.paths("src/Cache.py")).Unknown[0].Reason, "src/draft.py holds the same")
}

func TestAVersionThatWasPutBackKeepsItsOwnTimeAndAuthor(t *testing.T) {
	p := newProject(t, "echo a > a.txt"+commitAll)
	p.Prompt("one")
	p.Write("b.txt", "first\n")
	p.Prompt("two")
	p.Write("b.txt", "second\n")
	_, _, err := p.home.Floor.Apply(t.Context(), p.planRestore(t, 2, recovery.AtStart).Plan, "prompt 2")
	require.NoError(t, err)
	var authors []string
	for _, entry := range p.log(t, recovery.Search{Names: []string{"b.txt"}}) {
		authors = append(authors, entry.Cause.String())
	}
	assert.Equal(t, []string{"by Write, in prompt 2", "by Write, in prompt 1"}, authors)
}

func TestGitsOldVersionIsNoNewerWork(t *testing.T) {
	for later, newer := range map[string]bool{
		"git checkout a.txt": false,
		"echo next > a.txt && GIT_COMMITTER_DATE= git commit -qam next": true,
	} {
		p := newProject(t, "echo a > a.txt"+commitAll)
		p.Prompt("work")
		p.Write("a.txt", "work\n")
		p.Bash("rm a.txt")
		p.Bash(later)
		losses := recovery.Lost(p.past(t), nil).Files
		require.Len(t, losses, 1, later)
		assert.Equal(t, newer, losses[0].Newer, later)
	}
}
