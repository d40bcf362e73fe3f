package claudecode_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
	"github.com/prewind/prewind/restore"
)

func threeTurns(t *testing.T) *fake.Session {
	s := newProject(t, "echo secret > old.txt; echo same > same.txt")
	s.Prompt("one")
	s.Write("old.txt", "1\n")
	s.Write("same.txt", "1\n")
	s.Prompt("two")
	s.Write("new.txt", "2\n")
	s.Agent(func() { s.Write("agent.txt", "2\n") })
	s.Prompt("three")
	s.Write("old.txt", "3\n")
	s.Bash("rm new.txt")
	s.Flush()
	return s
}

func effects(plan restore.Plan) (words []string) {
	for _, file := range plan.Files {
		words = append(words, string(file.Effect)+" "+filepath.Base(file.Path))
	}
	return words
}

// everything is all that can be asked of a session, as JSON.
func everything(t *testing.T, session *claudecode.Session) string {
	timeline, warnings, err := session.Timeline(t.Context())
	require.NoError(t, err)
	answers := []any{session, warnings, restore.Menu(session.State)}
	for _, prompt := range session.State.Prompts() {
		turn, err := recovery.OpenTurn(t.Context(), session, prompt)
		require.NoError(t, err)
		report, err := timeline.Report(prompt.ID)
		require.NoError(t, err)
		answers = append(answers, report, report.Plan, session.Diffs(report.Plan), turn.Diff(nil), turn.Diff([]string{session.Folder + "/unnamed.txt"}),
			turn.PlanRevert(nil, recovery.ChangeNothing), recovery.Lost(turn.Past, nil), recovery.PlanRecover(turn.Past, recovery.Wish{}))
		_, err = turn.PlanRestore(t.Context(), recovery.AtStart, nil)
		require.ErrorIs(t, err, recovery.ErrElsewhere)
		_, _, err = gitfloor.Store{Dir: t.TempDir()}.Apply(t.Context(), turn.PlanRevert(nil, recovery.ChangeNothing).Plan, "")
		require.ErrorIs(t, err, recovery.ErrElsewhere)
	}
	text, err := json.Marshal(answers)
	require.NoError(t, err)
	return string(text)
}

func TestASealedSessionSaysTheSameWhateverTheMachineHas(t *testing.T) {
	s := threeTurns(t)
	scratch.Shell(t, s.Project, "echo later > old.txt; echo x > unnamed.txt; git init -q; git add -A; git commit -qm later")
	scratch.Write(t, s.Home+"/.claude/settings.json", `{"fileCheckpointingEnabled": false}`)
	data := []byte(scratch.Read(t, s.Transcript))
	ask := func() string {
		session, err := claudecode.Parse(t.Context(), data, claudecode.Options{})
		require.NoError(t, err)
		return everything(t, session)
	}
	here := ask()
	require.NoError(t, os.RemoveAll(s.Home))
	assert.Equal(t, here, ask())
	assert.NotContains(t, here, "secret")
}

func TestATranscriptAloneSaysWhatEachTurnChangedAndWhatARestoreDoes(t *testing.T) {
	s := threeTurns(t)
	scratch.Write(t, s.Home+"/copy.jsonl", scratch.Read(t, s.Transcript))
	parsed, err := claudecode.Parse(t.Context(), []byte(scratch.Read(t, s.Transcript)), claudecode.Options{})
	require.NoError(t, err)
	stray, err := claudecode.Open(t.Context(), claudecode.Options{Session: s.Home + "/copy.jsonl", Home: claudecode.Home{Dir: t.TempDir()}})
	require.NoError(t, err)
	for _, session := range []*claudecode.Session{parsed, stray} {
		var labels []string
		for _, row := range restore.Menu(session.State) {
			labels = append(labels, row.Label())
		}
		assert.Equal(t, []string{"2 files changed", "new.txt", "2 files changed"}, labels)
		assert.Equal(t, []string{"write old.txt", "write same.txt"}, effects(planAt(t, session, "1")))
		last := planAt(t, session, "3")
		assert.Equal(t, []string{"write old.txt", "write new.txt"}, effects(last))
		assert.Equal(t, restore.OK, last.Status)
		assert.False(t, last.Destroys())
		assert.Contains(t, last.Doubts[0], "Only the transcript")
		assert.False(t, planAt(t, session, "1").Files[0].Wanted.Content.Known(), "no record has what it first held")
		assert.Contains(t, session.Diffs(last)[s.Project+"/old.txt"], "-3\n+1\n")
		assert.Contains(t, session.Diffs(last)[s.Project+"/new.txt"], "+2\n")
	}
}

func TestLoadingACopyOfAClaudeFolder(t *testing.T) {
	s := threeTurns(t)
	name, _ := filepath.Rel(s.Home+"/.claude", s.Transcript)
	load := func() *claudecode.Session {
		session, err := claudecode.Load(t.Context(), os.DirFS(s.Home+"/.claude"), name, claudecode.Options{})
		require.NoError(t, err)
		return session
	}
	session := load()
	assert.False(t, session.BackupsGone)
	assert.True(t, planAt(t, session, "1").Files[0].Wanted.Content.Equal(checkpoint.Text("secret\n")))
	assert.Contains(t, everything(t, session), "agent.txt")

	// A backup that is a link leads nowhere, and one that is missing from its folder is gone.
	scratch.Write(t, s.Home+"/private", "password\n")
	scratch.Shell(t, s.Home+"/.claude/file-history", `for f in */*@v1; do ln -sf "$HOME/private" "$f"; done`)
	assert.Equal(t, []string{"fail old.txt", "fail same.txt"}, effects(planAt(t, load(), "1")))
	assert.NotContains(t, everything(t, load()), "password")
}

func TestATranscriptAloneAgreesWithTheMachineWhereOnlyEditToolsWrote(t *testing.T) {
	scratch.Isolate(t)
	for _, name := range []string{"created-file", "first-tracked-later", "notebook", "resume", "compact", "failed-edit", "cap-101"} {
		laid := recording.Named(t, "2.1.358/"+name).Lay(t, false)
		real := open(t, laid, claudecode.Resumed)
		alone, err := claudecode.Parse(t.Context(), []byte(scratch.Read(t, laid.Transcript)), claudecode.Options{})
		require.NoError(t, err)
		for _, prompt := range real.State.Prompts() {
			assert.Equal(t, effects(planAt(t, real, prompt.ID)), effects(planAt(t, alone, prompt.ID)), "%s at %d", name, prompt.Number)
		}
	}
}

func TestErrorsCanBeToldApartAndGiveNoCommand(t *testing.T) {
	s := threeTurns(t)
	home := claudecode.Home{Dir: s.Home + "/.claude"}
	session := openFake(t, s)
	failure := func(_ any, err error) error { return err }
	for want, errs := range map[error][]error{
		claudecode.ErrNoSession: {
			failure(claudecode.Open(t.Context(), claudecode.Options{Home: home, Folder: t.TempDir()})),
			failure(claudecode.Open(t.Context(), claudecode.Options{Home: home, Session: "ffff"})),
			failure(claudecode.Open(t.Context(), claudecode.Options{Home: home, Session: "no/such.jsonl"})),
			failure(claudecode.Load(t.Context(), fstest.MapFS{}, "a.jsonl", claudecode.Options{})),
			failure(claudecode.Load(t.Context(), fstest.MapFS{"a.jsonl": {Mode: fs.ModeSymlink, Data: []byte("b")}, "b": {}}, "a.jsonl", claudecode.Options{})),
			new(claudecode.Session).Refresh(t.Context()),
		},
		claudecode.ErrNotTranscript: {failure(claudecode.Parse(t.Context(), nil, claudecode.Options{})), failure(claudecode.Parse(t.Context(), []byte("hello\n"), claudecode.Options{}))},
		claudecode.ErrAmbiguous:     {failure(session.Prompt("000000"))},
		checkpoint.ErrNoPrompt:      {failure(session.Prompt("9")), failure(restore.NewPlan(session.State, "9")), failure(recovery.OpenTurn(t.Context(), session, checkpoint.Prompt{}))},
		restore.ErrNotOffered:       {failure(restore.Choose(session.State, "1", "Restore the weather"))},
		recovery.ErrNoVersion:       {func() error { _, _, err := recovery.Find(t.Context(), home, s.Project, "abcdef123456"); return err }()},
	} {
		for _, err := range errs {
			require.ErrorIs(t, err, want)
			assert.False(t, strings.Contains(err.Error(), "`") || strings.Contains(err.Error(), " --"), err)
		}
	}
}

func TestAnEmptyFileIsNotTakenForAMissingOne(t *testing.T) {
	scratch.Isolate(t)
	laid := recording.Named(t, "2.1.358/empty-files").Lay(t, false)
	require.NoError(t, os.RemoveAll(laid.Claude+"/file-history"))
	session := open(t, laid, claudecode.Resumed)
	turn, err := recovery.OpenTurn(t.Context(), session, session.State.Prompts()[1])
	require.NoError(t, err)
	changes := turn.PlanRevert([]string{laid.Project + "/a.txt", laid.Project + "/z.txt"}, recovery.ChangeNothing).Changes
	require.Len(t, changes, 2)
	for _, change := range changes {
		assert.True(t, change.To.HasContent() && change.To.Size == 0, change.Path)
	}
}

// A backup's bytes may be unknown to a transcript alone, but are never wrong.
func TestACopyNeverGivesABackupOtherBytes(t *testing.T) {
	scratch.Isolate(t)
	compared := 0
	for _, r := range recording.All(t) {
		if r.Version != checkpoint.Verified || strings.Contains(r.Name, "cap") {
			continue
		}
		laid := r.Lay(t, false)
		real := open(t, laid, claudecode.Resumed).State
		name, _ := filepath.Rel(laid.Claude, laid.Transcript)
		whole, err := claudecode.Load(t.Context(), os.DirFS(laid.Claude), name, claudecode.Options{})
		require.NoError(t, err)
		alone, err := claudecode.Parse(t.Context(), []byte(scratch.Read(t, laid.Transcript)), claudecode.Options{})
		require.NoError(t, err)
		for _, kept := range real.Checkpoints() {
			for entry := range kept.Entries() {
				want, guess := real.Backup(entry.Backup), alone.State.Backup(entry.Backup).Content
				if want.Kind != checkpoint.File {
					continue
				}
				assert.True(t, want.Content.Equal(whole.State.Backup(entry.Backup).Content), "%s: %s", r.Name, entry.Path)
				if guess.Known() {
					compared++
					assert.True(t, want.Content.Equal(guess), "%s: %s, from the transcript alone", r.Name, entry.Path)
				}
			}
		}
	}
	assert.Positive(t, compared)
}

func TestARelativeClaudeFolder(t *testing.T) {
	s := threeTurns(t)
	t.Chdir(s.Project)
	session, err := claudecode.Open(t.Context(), claudecode.Options{Home: claudecode.Home{Dir: "../.claude"}})
	require.NoError(t, err)
	assert.Equal(t, effects(planAt(t, openFake(t, s), "1")), effects(planAt(t, session, "1")))
}
