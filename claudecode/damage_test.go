package claudecode_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/internal/recording"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/transcript"
	"github.com/prewind/prewind/restore"
)

func rewrite(t *testing.T, path string, change func(i int, line string) string) {
	var text strings.Builder
	for i, line := range slices.Collect(strings.Lines(scratch.Read(t, path))) {
		text.WriteString(change(i, line))
	}
	scratch.Write(t, path, text.String())
}

func TestDamageBesideRecordsChangesNoAnswer(t *testing.T) {
	before := func(text string) func(int, string) string {
		return func(_ int, line string) string { return text + line }
	}
	scratch.Isolate(t)
	for name, damage := range map[string]struct {
		change func(i int, line string) string
		warns  bool
	}{
		"crlf":          {func(_ int, line string) string { return strings.Replace(line, "\n", "\r\n", 1) }, false},
		"blank lines":   {before("\n  \n"), false},
		"bom":           {before("\ufeff"), false},
		"one line":      {func(_ int, line string) string { return strings.TrimSpace(line) }, false},
		"unknown types": {before(`{"type":"new","message":7,"snapshot":[],"uuid":1}` + "\n"), false},
		"surrogates":    {func(_ int, line string) string { return strings.ReplaceAll(line, `"step `, `"\ud83d step `) }, false},
		"every line twice": {func(_ int, line string) string {
			return line + line
		}, false},
		"sorted and spaced": {func(_ int, line string) string {
			value := jsontext.Value(line)
			require.NoError(t, value.Format(jsontext.ReorderRawObjects(true), jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)))
			return string(value) + "\n"
		}, false},
		"huge line": {func(i int, line string) string {
			return strings.Repeat(`{"type":"ai-title","aiTitle":"`+strings.Repeat("x", max(0, 1-i)*15<<20)+"\"}\n", max(0, 1-i)) + line
		}, false},
		"nul runs":       {before(strings.Repeat("\x00", 300)), true},
		"cut, then each": {func(_ int, line string) string { return line[:len(line)*2/3] + line }, true},
	} {
		for _, title := range []string{"2.1.358/conversation-branch", "2.1.199/compact"} {
			t.Run(name+"/"+title, func(t *testing.T) {
				r := recording.Named(t, title)
				laid := r.Lay(t, false)
				rewrite(t, laid.Transcript, damage.change)
				checkRestores(t, r, laid, func(session *claudecode.Session) {
					if assert.Equal(t, damage.warns, len(session.Warnings) > 0, session.Warnings) && damage.warns {
						assert.Regexp(t, laid.Transcript+`:\d+: skipped a damaged record`, session.Warnings[0])
					}
				})
			})
		}
	}
}

// TestLosingAnyRecord cuts each line in turn. The answer has to stay right, or
// say that it may not be.
func TestLosingAnyRecord(t *testing.T) {
	scratch.Isolate(t)
	r := recording.Named(t, "2.1.358/first-tracked-later")
	laid := r.Lay(t, false)
	whole, doubted := scratch.Read(t, laid.Transcript), 0
	for cut := range strings.Count(whole, "\n") {
		scratch.Write(t, laid.Transcript, whole)
		rewrite(t, laid.Transcript, func(i int, line string) string {
			if i == cut {
				return line[:len(line)*3/4] + "\n"
			}
			return line
		})
		session := open(t, laid, claudecode.Resumed)
		require.Equal(t, []string{fmt.Sprintf("%s:%d: skipped a damaged record", laid.Transcript, cut+1)}, session.Warnings)
		if len(session.State.Doubts()) > 0 {
			doubted++
			continue
		}
		for _, row := range r.Restores {
			plan, err := restore.NewPlan(session.State, row.UUID)
			require.NoError(t, err)
			row.Check(t, session.State, plan, r.Files, laid.Home)
		}
	}
	assert.Less(t, doubted, strings.Count(whole, "\n")/2, "most records cannot change an answer")
}

func TestARecordPastALimitCostsOnlyItself(t *testing.T) {
	scratch.Isolate(t)
	r := recording.Named(t, "2.1.358/drill")
	title := func(length int) string {
		const start, end = `{"type":"ai-title","aiTitle":"`, `"}`
		return start + strings.Repeat("x", length-len(start+end)) + end
	}
	for name, test := range map[string]struct {
		line    string
		skipped bool
	}{
		"at the limit":     {title(transcript.MaxLine), false},
		"past the limit":   {title(transcript.MaxLine + 1), true},
		"braces in a text": {`{"type":"ai-title","aiTitle":"` + strings.Repeat("{},", 1<<18) + `"}`, false},
		"many objects":     {`{"type":"assistant","message":{"content":[` + strings.Repeat("{},", 1<<18) + `{}]}}`, true},
		"many lines":       {`{"type":"user","message":{"content":"` + strings.Repeat(`\n`, 3<<20) + `"}}`, true},
		"long path":        {`{"type":"user","uuid":"u","cwd":"` + strings.Repeat("/a", 1<<16) + `"}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			laid := r.Lay(t, false)
			prompts := open(t, laid, claudecode.Resumed).State.Prompts()
			rewrite(t, laid.Transcript, func(i int, line string) string {
				if i == 0 || i == 4 {
					return test.line + "\n" + line
				}
				return line
			})
			session := open(t, laid, claudecode.Resumed)
			assert.Equal(t, prompts, session.State.Prompts())
			assert.Len(t, session.State.Checkpoints(), 3)
			assert.Equal(t, test.skipped, len(session.State.Doubts()) > 0)
			if !test.skipped {
				assert.Empty(t, session.Warnings)
			} else if assert.Len(t, session.Warnings, 2) {
				assert.Contains(t, session.Warnings[1], laid.Transcript+":6: skipped a record that is too large")
			}
		})
	}
}

func TestParentCyclesEnd(t *testing.T) {
	scratch.Isolate(t)
	laid := recording.Named(t, "2.1.358/drill").Lay(t, false)
	link := regexp.MustCompile(`^\{"parentUuid":[^,]*(.*,"uuid":("[^"]*"))`)
	rewrite(t, laid.Transcript, func(_ int, line string) string { return link.ReplaceAllString(line, `{"parentUuid":$2$1`) })
	assert.Len(t, open(t, laid, claudecode.Resumed).State.Checkpoints(), 3)
}

func TestBackupNamesStayInTheirFolder(t *testing.T) {
	scratch.Isolate(t)
	r := recording.Named(t, "2.1.358/drill")
	laid := r.Lay(t, false)
	names := regexp.MustCompile(`"backupFileName":"[^"]*"`)
	rewrite(t, laid.Transcript, func(_ int, line string) string {
		return names.ReplaceAllString(line, `"backupFileName":"../../../project/README.md"`)
	})
	session := open(t, laid, claudecode.Resumed)
	plan, err := restore.NewPlan(session.State, r.Restores[0].UUID)
	require.NoError(t, err)
	assert.Equal(t, restore.NothingRestored, plan.Status)
	_, err = session.Backup("../../../project/README.md").Read()
	assert.Error(t, err)
}

func FuzzOpen(f *testing.F) {
	for _, text := range recording.Named(f, "2.1.358/terminal-summarize-up-to").Transcripts {
		f.Add(strings.Join(slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
			return strings.Contains(line, `"attachment"`) || strings.Contains(line, `"assistant"`) || strings.Contains(line, `"tool_result"`) || strings.Contains(line, `"api-`)
		}), ""))
	}
	prompt, _ := json.Marshal(map[string]string{"type": "user", "uuid": "u", "parentUuid": "u", "cwd": `C:\x`})
	f.Add(string(prompt) + `{"type":"file-history-snapshot","snapshot":{"messageId":"u","trackedFileBackups":{"":{},"a":null}}}`)
	f.Add(strings.Repeat(`{"a":`, 5000))
	home := scratch.Isolate(f)
	f.Fuzz(func(t *testing.T, text string) {
		scratch.Write(t, home+"/s.jsonl", text)
		for _, process := range []claudecode.Process{claudecode.Live, claudecode.Resumed} {
			session, err := claudecode.Open(t.Context(), claudecode.Options{Session: home + "/s.jsonl", Home: claudecode.Home{Dir: home}, Process: process})
			if err != nil {
				return
			}
			for _, row := range restore.Menu(session.State) {
				_, err := restore.NewPlan(session.State, row.Prompt.ID)
				require.NoError(t, err)
			}
		}
	})
}
