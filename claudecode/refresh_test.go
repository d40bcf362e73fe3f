package claudecode_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
)

func predictions(t *testing.T, session *claudecode.Session) string {
	answers := []any{session, session.Warnings, restore.Menu(session.State)}
	for _, prompt := range session.State.Prompts() {
		answers = append(answers, planAt(t, session, prompt.ID))
	}
	text, err := json.Marshal(answers)
	require.NoError(t, err)
	return string(text)
}

func TestARefreshIsLikeOpeningAgainWhereverTheWriterIs(t *testing.T) {
	scratch.Isolate(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"2.1.358/drill", "2.1.358/compact", "2.1.358/branch-then-skill", "2.1.358/terminal-summarize-up-to", "2.1.199/compact"} {
		for _, process := range []claudecode.Process{claudecode.Live, claudecode.Resumed} {
			laid := recording.Named(t, name).Lay(t, false)
			whole, options := scratch.Read(t, laid.Transcript), claudecode.Options{Session: laid.Transcript, Home: claudecode.Home{Dir: laid.Claude}, Process: process}
			file, err := os.Create(laid.Transcript)
			require.NoError(t, err)
			var followed *claudecode.Session
			for written := 0; written < len(whole); {
				next := min(written+1+random.IntN(len(whole)/15), len(whole))
				for random.IntN(4) > 0 && next < len(whole) && whole[next-1] != '}' { // a line cut here may pass for whole
					next++
				}
				_, err := file.WriteString(whole[written:next])
				require.NoError(t, err)
				written = next
				fresh, err := claudecode.Open(t.Context(), options)
				if err != nil {
					require.ErrorIs(t, err, claudecode.ErrNotTranscript)
					continue
				} else if followed == nil {
					followed = fresh
					continue
				}
				require.NoError(t, followed.Refresh(t.Context()))
				require.Equal(t, predictions(t, fresh), predictions(t, followed), "%s at byte %d", name, written)
				require.Empty(t, followed.Warnings, "a half-written line is no damage")
			}
			require.NoError(t, file.Close())
		}
	}
}

func TestARefreshSeesFilesAndATranscriptThatWasRewrittenOrMoved(t *testing.T) {
	s := threeTurns(t)
	session := openFake(t, s)
	before := session.State
	scratch.Write(t, s.Project+"/old.txt", "X\n")
	require.NoError(t, session.Refresh(t.Context()))
	assert.True(t, planAt(t, session, "3").Destroys())
	plan, _ := restore.NewPlan(before, "3")
	assert.False(t, plan.Destroys(), "a State from before stays as it was")

	scratch.Shell(t, s.Home, `head -4 "`+s.Transcript+`" > short; cat short > "`+s.Transcript+`"`)
	require.NoError(t, session.Refresh(t.Context()))
	assert.Len(t, session.State.Prompts(), 1)

	moved := filepath.Join(s.Home, ".claude/projects/other", filepath.Base(s.Transcript))
	require.NoError(t, os.Mkdir(filepath.Dir(moved), 0o755))
	require.NoError(t, os.Rename(s.Transcript, moved))
	require.NoError(t, session.Refresh(t.Context()))
	assert.Equal(t, moved, session.Path)

	require.NoError(t, os.Remove(moved))
	require.ErrorIs(t, session.Refresh(t.Context()), claudecode.ErrNoSession)
	assert.Len(t, session.State.Prompts(), 1)
}

func TestASessionOpenedForItsHistoryGivesItTwiceAndRefreshes(t *testing.T) {
	s := threeTurns(t)
	session, err := claudecode.Open(t.Context(), claudecode.Options{Session: s.Transcript, Home: claudecode.Home{Dir: s.Home + "/.claude"}, History: true})
	require.NoError(t, err)
	want := reportAt(t, openFake(t, s), session.State.Prompts()[0].ID).Verdicts
	require.NotEmpty(t, want)
	for range 2 {
		assert.Equal(t, want, reportAt(t, session, session.State.Prompts()[0].ID).Verdicts)
	}
	for count := 4; count <= 5; count++ {
		s.Prompt("go on")
		s.Flush()
		require.NoError(t, session.Refresh(t.Context()))
		require.Len(t, session.State.Conversation(), count)
	}
}

func TestARefreshSeesAChangeThatKeepsSizeAndDate(t *testing.T) {
	if testing.Short() {
		t.Skip("a file is remembered only once it is two seconds old")
	}
	s := threeTurns(t)
	time.Sleep(2100 * time.Millisecond)
	session := openFake(t, s)
	scratch.Shell(t, s.Project, "cp -p old.txt date; echo X > old.txt; touch -r date old.txt")
	require.NoError(t, session.Refresh(t.Context()))
	assert.True(t, planAt(t, session, "3").Files[0].Now.Content.Equal(checkpoint.Text("X\n")))
}

func TestAWhatIfTakesAnUnloadedFileForUnknown(t *testing.T) {
	s := threeTurns(t)
	scratch.Write(t, s.Project+"/sub/there.txt", "there\n")
	whatIf := func(load []string, name string) restore.Plan {
		session, err := claudecode.Open(t.Context(), claudecode.Options{Session: s.Transcript, Home: claudecode.Home{Dir: s.Home + "/.claude"}, Paths: load})
		require.NoError(t, err)
		state, err := session.State.Run(checkpoint.Send{}, checkpoint.Edit{Path: name, Content: checkpoint.Text("what if")})
		require.NoError(t, err)
		plan, err := restore.NewPlan(state, "4")
		require.NoError(t, err)
		return plan
	}
	there, missing := s.Project+"/sub/there.txt", s.Project+"/missing.txt"
	for _, name := range []string{there, missing} {
		plan := whatIf(nil, name)
		assert.Equal(t, []string{"write " + filepath.Base(name)}, effects(plan))
		assert.False(t, plan.Files[0].Wanted.Content.Known())
		require.Len(t, plan.Doubts, 1)
		assert.Contains(t, plan.Doubts[0], name+" was not loaded")
	}
	for name, want := range map[string]string{there: "write there.txt", missing: "delete missing.txt", s.Project + "/new.txt": "delete new.txt"} {
		plan := whatIf([]string{there, missing}, name)
		assert.Equal(t, []string{want}, effects(plan))
		assert.Empty(t, plan.Doubts)
	}
}

func TestAWhatIfGetsNoDiffOfTheRealFile(t *testing.T) {
	s := newProject(t, "echo old | tee a b")
	s.Prompt("change both")
	s.Write("a", "new\n")
	s.Write("b", "new\n")
	session := openFake(t, s)
	state, err := session.State.Step(checkpoint.Change{By: checkpoint.Hand, Ops: []checkpoint.Op{
		checkpoint.Write{Path: s.Project + "/a", Content: checkpoint.Text("what if\n")},
	}})
	require.NoError(t, err)
	plan, err := restore.NewPlan(state, "1")
	require.NoError(t, err)
	session.State = state
	diffs := session.Diffs(plan)
	assert.Regexp(t, "^no diff: ", diffs[s.Project+"/a"])
	assert.Contains(t, diffs[s.Project+"/b"], "-new\n+old\n")
}

func TestALoadedSessionIsRefreshedFromItsFileSystem(t *testing.T) {
	s := threeTurns(t)
	s.Flush()
	session, err := claudecode.Load(t.Context(), os.DirFS(filepath.Dir(s.Transcript)), filepath.Base(s.Transcript), claudecode.Options{})
	require.NoError(t, err)
	s.Prompt("one more")
	s.Flush()
	require.NoError(t, session.Refresh(t.Context()))
	assert.Len(t, session.State.Prompts(), 4)
}

func TestAWhatIfThatReachesUnloadedCheckpointsIsDoubted(t *testing.T) {
	s := newProject(t, "true")
	s.Pause = 0
	for range 105 {
		s.Prompt("go")
		s.Write("a.txt", time.Now().String())
	}
	s.Flush()
	state := openFake(t, s).State
	require.Empty(t, state.Doubts())
	state, err := state.Run(checkpoint.Branch{Prompt: "10"}, checkpoint.Send{ID: "new"}, checkpoint.Resume{})
	require.NoError(t, err)
	assert.NotEmpty(t, state.Doubts())
}
