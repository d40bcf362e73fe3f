package claudecode_test

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/restore"
)

func ExampleOpen() {
	session, err := claudecode.Open(context.Background(), claudecode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	prompt, _ := session.Prompt("1")
	plan, _ := restore.NewPlan(session.State, prompt.ID)
	fmt.Println("destroys work:", plan.Destroys())
}

func planAt(t *testing.T, session *claudecode.Session, reference string) restore.Plan {
	prompt, err := session.Prompt(reference)
	require.NoError(t, err)
	plan, err := restore.NewPlan(session.State, prompt.ID)
	require.NoError(t, err)
	return plan
}

func TestFindingSessions(t *testing.T) {
	scratch.Isolate(t)
	r := recording.Named(t, "2.1.358/terminal-clear")
	laid := r.Lay(t, false)
	home := claudecode.Home{Dir: laid.Claude}
	require.NoError(t, os.Chtimes(laid.Transcript, time.Now(), time.Now().Add(time.Minute)))
	// None of these is a session of this folder, although each is newer.
	whole := scratch.Read(t, laid.Transcript)
	for name, text := range map[string]string{
		"agent-1.jsonl": whole, r.Session + ".orphaned-1.jsonl": whole, "empty.jsonl": "",
		"same-slug.jsonl": strings.ReplaceAll(whole, laid.Project, laid.Home+"-project"),
	} {
		path := filepath.Join(filepath.Dir(laid.Transcript), name)
		scratch.Write(t, path, text)
		require.NoError(t, os.Chtimes(path, time.Now(), time.Now().Add(time.Hour)))
	}
	scratch.Write(t, laid.Project+"/deep/er/file", "")
	scratch.Write(t, laid.Project+"/.claude/settings.json", `{"cleanupPeriodDays": 9}`)
	scratch.Write(t, laid.Project+"/.claude/settings.local.json", "\ufeff"+`{"cleanupPeriodDays": 2}`)

	sessions, err := home.Sessions(laid.Project + "/deep/er")
	require.NoError(t, err)
	require.Len(t, sessions, 2)
	assert.Equal(t, r.Session, sessions[0].ID)
	assert.Equal(t, "step 3 [#p3]", sessions[0].Opening)
	assert.WithinDuration(t, time.Now().Add(48*time.Hour), sessions[0].BackupsExpire, time.Hour)

	t.Setenv("CLAUDE_CONFIG_DIR", laid.Claude)
	fromEnvironment, err := claudecode.DefaultHome()
	require.NoError(t, err)
	assert.Equal(t, laid.Claude, fromEnvironment.Dir)
	for _, reference := range []string{"", r.Session[:6], strings.ToUpper(r.Session), laid.Transcript} {
		session, err := claudecode.Open(t.Context(), claudecode.Options{Session: reference, Folder: laid.Project + "/deep", Home: home})
		require.NoError(t, err)
		assert.Equal(t, r.Session, session.ID)
	}
}

func TestAutoLooksForTheProcess(t *testing.T) {
	scratch.Isolate(t)
	r := recording.Named(t, "2.1.199/compact")
	laid := r.Lay(t, false)
	announce := func(pid int, started time.Time) *claudecode.Session {
		scratch.Write(t, fmt.Sprintf("%s/sessions/%d.json", laid.Claude, pid), fmt.Sprintf(`{"sessionId":%q,"startedAt":%d}`, r.Session, started.UnixMilli()))
		return open(t, laid, claudecode.Auto)
	}
	stale := announce(1<<30, time.Time{})
	assert.Equal(t, claudecode.Resumed, stale.Process)
	assert.Equal(t, restore.CurrentBranch, planAt(t, stale, "1").Rule)

	prompts := stale.State.Prompts()
	assert.Equal(t, restore.OK, planAt(t, announce(os.Getpid(), prompts[0].Time.Add(-time.Second)), "1").Status)
	// A process that started after the compaction never had what came before it.
	assert.Equal(t, restore.NoCheckpoint, planAt(t, announce(os.Getpid(), prompts[len(prompts)-1].Time), "1").Status)
}

// openSinceRestart lays out a recording whose process started just after some prompt's turn, and is still running.
func openSinceRestart(t *testing.T, name string, lastBefore int) *claudecode.Session {
	scratch.Isolate(t)
	r := recording.Named(t, name)
	laid := r.Lay(t, false)
	started := open(t, laid, claudecode.Resumed).State.Prompts()[lastBefore-1].Time.Add(time.Millisecond)
	scratch.Write(t, fmt.Sprintf("%s/sessions/%d.json", laid.Claude, os.Getpid()), fmt.Sprintf(`{"sessionId":%q,"startedAt":%d}`, r.Session, started.UnixMilli()))
	return open(t, laid, claudecode.Auto)
}

func TestProcessThatCompactsAtOnceKeepsItsCheckpoints(t *testing.T) {
	assert.Equal(t, restore.OK, planAt(t, openSinceRestart(t, "2.1.358/resume-then-compact", 2), "1").Status)
	assert.Equal(t, restore.OK, planAt(t, openSinceRestart(t, "2.1.358/branch-then-compact", 3), "1").Status)
}

func TestForkWithUnsavedCheckpointIsDoubted(t *testing.T) {
	plan := planAt(t, openSinceRestart(t, "2.1.358/fork-unsaved-checkpoint", 2), "1")
	assert.Contains(t, fmt.Sprint(plan.Doubts), "no checkpoint for prompt 2")
}

func TestManagedSettingBindsTheSDK(t *testing.T) {
	scratch.Isolate(t)
	laid := recording.Named(t, "2.1.358/drill").Lay(t, false)
	home := claudecode.Home{Dir: laid.Claude, Managed: laid.Home + "/managed-settings.json"}
	scratch.Write(t, home.Managed, `{"fileCheckpointingEnabled": false}`)
	for version, on := range map[string]bool{"2.1.330": true, "2.1.331": false} {
		session, err := claudecode.Open(t.Context(), claudecode.Options{Session: laid.Transcript, Home: home, Version: version})
		require.NoError(t, err)
		assert.Equal(t, on, session.State.Checkpointing(), version)
	}
}

func TestSettingsFileOverrulesTheSDK(t *testing.T) {
	scratch.Isolate(t)
	laid := recording.Named(t, "2.1.358/drill").Lay(t, false)
	scratch.Write(t, laid.Claude+"/settings.json", `{"env": {"CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING": "false"}}`)
	assert.Equal(t, restore.SwitchedOff, planAt(t, open(t, laid, claudecode.Live), "1").Rule)
}

func TestDestroys(t *testing.T) {
	scratch.Isolate(t)
	for _, c := range []struct {
		recording, script string
		destroys          bool
	}{
		{"drill", "true", false},
		{"drill", "touch app.js", false}, // the edit is replayed
		{"drill", "echo mine >> app.js", true},
		{"drill", "echo mine >> app.js; git add app.js", false},
		{"drill", "echo mine >> app.js; git commit -qam mine; git rm -q --cached app.js; git commit -qm gone", false},
		{"drill", "echo mine >> app.js; git stash -q; git stash apply -q", false},
		{"drill", "echo mine >> app.js; git add app.js; git reset -q", true}, // a dangling object is no safe place
		{"created-then-hand-written", "true", true},
		{"notebook", "true", false},
	} {
		laid := recording.Named(t, "2.1.358/"+c.recording).Lay(t, true)
		scratch.Shell(t, laid.Project, c.script)
		assert.Equal(t, c.destroys, planAt(t, open(t, laid, claudecode.Resumed), "1").Destroys(), c)
	}
}

func TestSettings(t *testing.T) {
	scratch.Isolate(t)
	laid := recording.Named(t, "2.1.358/terminal-menu").Lay(t, false)
	for text, want := range map[string]string{
		`{"fileCheckpointingEnabled": false}`:                      "off",
		`{"env": {"CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING": "1"}}`: "off",
		`{"env": {"CLAUDE_CODE_DISABLE_FILE_CHECKPOINTING": "0"}}`: "",
		" \n":                                "",
		"{\n\"model\": \"x\",\n}":            "settings.json:2: not strict JSON",
		`{"cleanupPeriodDays": 0}`:           "whole number of at least 1",
		`{"fileCheckpointingEnabled": "no"}`: "fileCheckpointingEnabled has the wrong type",
		`[]`:                                 "no JSON object",
	} {
		scratch.Write(t, laid.Claude+"/settings.json", text)
		session := open(t, laid, claudecode.Resumed)
		assert.Equal(t, want != "off", session.State.Checkpointing(), text)
		if want == "" || want == "off" {
			assert.Empty(t, session.Warnings, text)
		} else if assert.Len(t, session.Warnings, 1, text) {
			assert.Contains(t, session.Warnings[0], want)
			assert.NotEmpty(t, session.State.Doubts())
		}
	}
}

func TestWindowsTranscriptFromElsewhere(t *testing.T) {
	home := scratch.Isolate(t)
	scratch.Write(t, home+"/copy.jsonl", `{"type":"user","uuid":"u1","sessionId":"s","cwd":"d:\\Work\\app","version":"9.0.0","message":{"content":"hello"}}
{"type":"file-history-snapshot","snapshot":{"messageId":"u1","trackedFileBackups":{"src\\a.go":{"backupFileName":"x@v1","version":1},"..\\b.go":{"backupFileName":"y@v1","version":1}}}}
{"type":"user","uuid":"u2","parentUuid":"u1","sessionId":"s","cwd":"d:\\Work\\app","version":"9.0.0","message":{"content":"no records for this one"}}`)
	session, err := claudecode.Open(t.Context(), claudecode.Options{Session: home + "/copy.jsonl", Home: claudecode.Home{Dir: home}})
	require.NoError(t, err)
	assert.True(t, session.BackupsGone)

	plan := planAt(t, session, "1")
	targets, _ := session.State.Targets("1")
	require.Len(t, targets, 2)
	assert.Equal(t, []string{"/D:/Work/app/src/a.go", "/D:/Work/b.go"}, []string{targets[0].Path, targets[1].Path})
	assert.Contains(t, plan.Doubts[0], "Only the transcript is at hand")
	assert.Contains(t, plan.Doubts[1], "newer than "+checkpoint.Verified)
	assert.Contains(t, planAt(t, session, "u2").Reason, "unknown")
}

var transcripts = flag.String("transcripts", "", "a folder of other people's transcripts to open as well")

func TestOtherTranscripts(t *testing.T) {
	if *transcripts == "" {
		t.Skip("-transcripts names no folder")
	}
	paths, _ := filepath.Glob(filepath.Join(*transcripts, "*.jsonl"))
	require.NotEmpty(t, paths)
	for _, path := range paths {
		session, err := claudecode.Open(t.Context(), claudecode.Options{Session: path, Home: claudecode.Home{Dir: scratch.Isolate(t)}})
		require.NoError(t, err)
		assert.NotEmpty(t, session.State.Doubts(), path)
		past, err := session.History(t.Context(), claudecode.Query{})
		require.NoError(t, err)
		rows := restore.Menu(session.State)
		for _, name := range past.Paths() {
			for _, cause := range claudecode.Internal(sibling.Key{}).Gathered(past).Causes(name, time.Unix(0, 0), time.Time{}) {
				if !cause.ByEditTool() || cause.By != history.Claude || rows[cause.Prompt-1].Rule != "" {
					continue
				}
				plan := planAt(t, session, fmt.Sprint(cause.Prompt))
				assert.Zero(t, plan.Count(restore.Fail), path)
				assert.Contains(t, rows[cause.Prompt-1].Changed, name, "%s, prompt %d", path, cause.Prompt)
			}
		}
	}
}

func ExampleSession_Timeline() {
	ctx := context.Background()
	session, err := claudecode.Open(ctx, claudecode.Options{})
	if err != nil {
		log.Fatal(err)
	}
	prompt, _ := session.Prompt("1")
	timeline, warnings, err := session.Timeline(ctx)
	if err != nil {
		log.Fatal(err)
	}
	report, _ := timeline.Report(prompt.ID)
	fmt.Println(report.Summary(), warnings)
}

func TestAProcessThatMayHaveStartedWithCheckpointsOffIsDoubted(t *testing.T) {
	s := threeTurns(t)
	settings, started := s.Home+"/.claude/settings.json", time.Now()
	scratch.Write(t, fmt.Sprintf("%s/.claude/sessions/%d.json", s.Home, os.Getpid()), fmt.Sprintf(`{"sessionId":"session","startedAt":%d}`, started.UnixMilli()))
	scratch.Write(t, settings, `{"fileCheckpointingEnabled": true}`)
	doubtsIfSaved := func(after time.Duration) []string {
		require.NoError(t, os.Chtimes(settings, time.Time{}, started.Add(after)))
		return planAt(t, openFake(t, s), "1").Doubts
	}
	assert.Empty(t, doubtsIfSaved(-time.Second))
	assert.Contains(t, fmt.Sprint(doubtsIfSaved(time.Second)), "If it started with checkpoints off")
	s.Prompt("four")
	assert.Empty(t, doubtsIfSaved(time.Second), "its own checkpoint shows that it has the others")
}
