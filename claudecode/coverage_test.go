package claudecode_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/restore"
)

func openFake(t testing.TB, s *fake.Session) *claudecode.Session {
	s.Flush()
	floor := gitfloor.Store{Dir: s.Home + "/floor", Limits: gitfloor.DefaultLimits()}
	session, err := claudecode.Open(t.Context(), claudecode.Options{Session: s.Transcript, Home: claudecode.Home{Dir: s.Home + "/.claude", Floor: floor}})
	require.NoError(t, err)
	return session
}

func reportAt(t testing.TB, session *claudecode.Session, reference string) coverage.Report {
	timeline, warnings, err := session.Timeline(t.Context())
	require.NoError(t, err)
	require.Empty(t, warnings)
	prompt, err := session.Prompt(reference)
	require.NoError(t, err)
	report, err := timeline.Report(prompt.ID)
	require.NoError(t, err)
	return report
}

// verdicts puts a report in words. A question mark is a verdict that is not certain.
func verdicts(session *claudecode.Session, report coverage.Report) (lines []string) {
	for _, v := range report.Verdicts {
		lines = append(lines, fmt.Sprintf("%s: %s%s, %s", pathname.Relative(session.Folder, v.Path), v.By, map[bool]string{false: "?"}[v.Certain], v.Cause))
	}
	return lines
}

func TestRecordedLosses(t *testing.T) {
	scratch.Isolate(t)
	for _, c := range []struct {
		recording, prompt string
		want              []string
	}{
		{"git-shell-only", "1", []string{
			"a.txt: git?, by Bash `python3 -c \"open('a.txt','w').write('scripted')\"`, in prompt 2",
			"b.txt: git?, by Bash `rm b.txt`, in prompt 3",
			"c.txt: delete, by Bash `cat > c.txt <<'END'\nmade by the shell\nEND`, in prompt 1"}},
		{"git-shell-only", "3", []string{"b.txt: git, by Bash `rm b.txt`, in prompt 3"}},
		{"git-checkout-over-edit", "2", []string{"a.txt: rewind, by Bash `git checkout -- a.txt`, in prompt 2"}},
		{"git-reset-over-hand-edit", "2", []string{
			"b.txt: history, by Bash `git reset -q --hard`, in prompt 2", "a.txt: rewind, by Bash `git reset -q --hard`, in prompt 2"}},
		{"git-worktree-copied-over", "2", []string{
			"b.txt: history, by Bash `cp ../elsewhere/wt/b.txt b.txt; git worktree remove --force ../elsewhere/wt`, in prompt 2"}},
		{"bash-before-edit-earlier-turn", "1", []string{"a.txt: git?, by Bash `echo shell > a.txt`, in prompt 1"}},
		{"agent-foreground", "2", []string{
			"b.txt: git, by a subagent's Write, in prompt 2", "c.txt: delete, by a subagent's Write, in prompt 2", "a.txt: rewind, by a subagent's Write, in prompt 2"}},
	} {
		session := open(t, recording.Named(t, "2.1.358/"+c.recording).Lay(t, true), claudecode.Resumed)
		assert.Equal(t, c.want, verdicts(session, reportAt(t, session, c.prompt)), "%s at %s", c.recording, c.prompt)
	}
}

func newProject(t testing.TB, setup string) *fake.Session {
	s := fake.New(t, scratch.Isolate(t), "session")
	scratch.Shell(t, s.Project, setup)
	return s
}

const commitAll = "; git init -q; git add -A; git commit -qm base"

func TestIgnoredFileOverwritten(t *testing.T) {
	s := newProject(t, "echo .env > .gitignore; echo sample > .env.example; echo mine > .env"+commitAll)
	s.Prompt("set it up")
	s.Bash("cp .env.example .env")
	session := openFake(t, s)
	want := ".env: nothing?, by Bash `cp .env.example .env`, in prompt 1"
	if _, ok := host.Born(s.Project + "/.env"); !ok {
		want = strings.Replace(want, "nothing", "unknown", 1)
	}
	assert.Equal(t, []string{want}, verdicts(session, reportAt(t, session, "1")))
}

func TestSecondSessionEditsATrackedFile(t *testing.T) {
	s := newProject(t, "echo start > a.txt"+commitAll)
	s.Prompt("edit it")
	s.Write("a.txt", "ours\n")
	s.Prompt("think")
	other := fake.New(t, s.Home, "other")
	other.Prompt("edit it too")
	other.Write("a.txt", "the other session's\n")
	session := openFake(t, s)
	report := reportAt(t, session, "2")
	assert.Equal(t, []string{"a.txt: rewind, outside Claude Code, after prompt 2"}, verdicts(session, report))
	assert.True(t, report.Plan.Destroys() && report.AtRisk())
}

func TestWorkFromBeforeTheSessionIsNeverOfferedForReplacement(t *testing.T) {
	s := newProject(t, "echo start > a.txt; echo start > b.txt"+commitAll+"; echo mine | tee -a a.txt b.txt untracked.txt")
	s.Prompt("think")
	s.Prompt("edit it")
	s.Write("a.txt", "edited\n")
	for _, v := range reportAt(t, openFake(t, s), "1").Verdicts {
		assert.Equal(t, s.Project+"/a.txt", v.Path)
		assert.Empty(t, v.Command)
	}
}

func TestOutsideARepository(t *testing.T) {
	s := newProject(t, "echo old > old.txt")
	s.Prompt("go")
	s.Bash("rm old.txt")
	s.Bash(`x=$(echo new.txt | cat -u -); sh -c "echo new > $x"; true || git push`)
	session := openFake(t, s)
	report := reportAt(t, session, "1")
	require.Len(t, report.Verdicts, 2)
	assert.Equal(t, []coverage.Means{coverage.Nothing, coverage.Unknown}, []coverage.Means{report.Verdicts[0].By, report.Verdicts[1].By})
	assert.Equal(t, 1, report.Opaque)
	assert.Contains(t, report.Notes[0].Text, "git push")
}

func TestCommitsDuringTheSession(t *testing.T) {
	s := newProject(t, "echo one > a.txt"+commitAll)
	s.Prompt("change and commit")
	s.Bash("echo two > a.txt && env -u GIT_COMMITTER_DATE git commit -qam two && sleep 1")
	s.Prompt("remove")
	s.Bash("rm a.txt")
	session := openFake(t, s)
	for prompt, want := range map[string]string{"1": "one\n", "2": "two\n"} {
		report := reportAt(t, session, prompt)
		require.Len(t, report.Verdicts, 1)
		scratch.Shell(t, s.Home, report.Verdicts[0].Command+" && cat project/a.txt > got && rm project/a.txt")
		assert.Equal(t, want, scratch.Read(t, s.Home+"/got"))
	}
}

func TestRecoveryCommandsRestoreTheBytes(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("quoting control characters needs bash")
	}
	names := []string{"-rf", "it's $(x) `y`.txt", "*", ":(top)a", "two\nlines", "résumé 日本", `back\slash!`, "d ir/ \x1b[31m"}
	s := newProject(t, "true")
	for _, name := range names {
		scratch.Write(t, filepath.Join(s.Project, name), "committed "+name)
	}
	scratch.Shell(t, s.Project, "echo untouched > bystander"+commitAll+"; echo dirty >> bystander")
	s.Prompt("edit some")
	for _, name := range names {
		s.Write("linked/"+name, "backed up "+name)
	}
	s.Prompt("spoil them all")
	for _, name := range names {
		s.Agent(func() { s.Write(name, "spoilt"); s.Write("new/"+name, "new") })
		s.Write("linked/"+name, "spoilt")
	}
	s.Bash("mkdir ../twins && cp -al linked ../twins/ 2>/dev/null || (cd linked && pax -rwl . ../../twins)")

	session := openFake(t, s)
	past, err := session.History(t.Context(), claudecode.Query{})
	require.NoError(t, err)
	report := reportAt(t, session, "2")
	require.Len(t, report.Verdicts, 3*len(names))
	for _, v := range report.Verdicts {
		if name, ok := strings.CutPrefix(v.Command, "prewind recover "); ok {
			found := claudecode.Internal(sibling.Key{}).Gathered(past).Named(name)
			require.Len(t, found, 1)
			data, err := found[0].Read()
			require.NoError(t, err)
			scratch.Write(t, found[0].Path, string(data))
			continue
		} else if v.By == coverage.Delete && !v.Certain {
			assert.Empty(t, v.Command)
			require.NoError(t, os.Remove(v.Path))
			continue
		}
		command := exec.CommandContext(t.Context(), bash, "-ec", v.Command)
		command.Dir, command.Env = s.Home, scratch.Env(s.Home)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s: %s", v.Command, output)
		assert.NotContains(t, v.Command, "\x1b")
	}
	for _, name := range names {
		assert.Equal(t, "committed "+name, scratch.Read(t, filepath.Join(s.Project, name)))
		assert.Equal(t, "backed up "+name, scratch.Read(t, filepath.Join(s.Project, "linked", name)))
		assert.NoFileExists(t, filepath.Join(s.Project, "new", name))
	}
	assert.Equal(t, "untouched\ndirty\n", scratch.Read(t, s.Project+"/bystander"))
}

func TestTheFloorSettlesVerdicts(t *testing.T) {
	s := newProject(t, "echo start | tee a.txt b.txt"+commitAll+"; echo mine >> a.txt")
	floor := gitfloor.Store{Dir: s.Home + "/floor", Limits: gitfloor.DefaultLimits()}
	_, err := floor.Save(t.Context(), gitfloor.Label{Occasion: gitfloor.AtPrompt, Project: s.Project, Prompt: s.Prompt("go")})
	require.NoError(t, err)
	s.Write("tracked.txt", "new\n")
	s.Bash("echo x | tee a.txt b.txt c.txt tracked.txt")
	session := openFake(t, s)
	const cause = ", by Bash `echo x | tee a.txt b.txt c.txt tracked.txt`, in prompt 1"
	assert.Equal(t, []string{"a.txt: floor" + cause, "b.txt: git" + cause, "c.txt: delete" + cause, "tracked.txt: rewind, by Write, in prompt 1"},
		verdicts(session, reportAt(t, session, "1")))

	require.True(t, planAt(t, session, "1").Destroys())
	_, err = floor.Save(t.Context(), gitfloor.Label{Occasion: gitfloor.OnRequest, Project: s.Project}, s.Project+"/tracked.txt")
	require.NoError(t, err)
	assert.False(t, planAt(t, openFake(t, s), "1").Destroys())
}

// TestVerdictsAgainstTrueHistories holds the inference to what recordings show
// each file really held.
func TestVerdictsAgainstTrueHistories(t *testing.T) {
	all := recording.All(t)
	scratch.Isolate(t)
	scratch.AsUser(t)
	var left, named, found, certain int
	for _, r := range all {
		if r.Version != checkpoint.Verified || !strings.HasPrefix(r.Name, "random-") {
			continue
		}
		laid := r.Lay(t, true)
		session := open(t, laid, claudecode.Resumed)
		timeline, _, err := session.Timeline(t.Context())
		require.NoError(t, err)
		for _, row := range r.Restores {
			report, err := timeline.Report(row.UUID)
			require.NoError(t, err)
			require.NotEqual(t, restore.NoCheckpoint, report.Plan.Status)
			then, after := r.TreeAt(row.Prompt), r.Files.With(row.Changes)
			differs := func(name string) bool { return !then.Held(name).Holds(after.Held(name)) }
			for name := range then.With(after) {
				if differs(name) {
					left++
				}
			}
			for _, v := range report.Verdicts {
				name := pathname.Relative(laid.Home, v.Path)
				if v.By != coverage.Rewind {
					if named++; differs(name) {
						found++
					}
				}
				if inGit := then.Held(name).Holds(r.Start.Held(name)); v.Certain {
					certain++
					assert.True(t, map[coverage.Means]bool{coverage.Rewind: !differs(name), coverage.GitCopy: inGit, coverage.Nothing: differs(name) && !inGit,
						coverage.History: differs(name) && !inGit, coverage.Delete: then.Held(name).Kind == checkpoint.Absent}[v.By], "%s at %d: %s is certainly %s", r.Name, row.Prompt, name, v.By)
				}
			}
		}
	}
	t.Logf("%d leftovers, %d named, %d of them rightly; %d verdicts certain", left, named, found, certain)
	assert.GreaterOrEqual(t, 100*found, 95*left, "recall")
	assert.GreaterOrEqual(t, 100*found, 85*named, "precision") // a file that may have changed is always listed
	assert.Greater(t, certain, left/4)
}

func TestVerdictsAreUnknownWhereNothingCanBeAsked(t *testing.T) {
	for name, spoil := range map[string]string{"git fails": "echo '[broken' > project/.git/config", "another machine": "rm -rf project"} {
		s := newProject(t, "echo start > a.txt"+commitAll)
		s.Prompt("go")
		s.Bash("rm a.txt")
		scratch.Shell(t, s.Home, spoil)
		session := openFake(t, s)
		timeline, _, err := session.Timeline(t.Context())
		require.NoError(t, err)
		prompt, err := session.Prompt("1")
		require.NoError(t, err)
		report, err := timeline.Report(prompt.ID)
		require.NoError(t, err)
		assert.Equal(t, []string{"a.txt: unknown?, by Bash `rm a.txt`, in prompt 1"}, verdicts(session, report), name)
	}
}
