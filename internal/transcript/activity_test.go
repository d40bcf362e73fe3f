package transcript

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/replay"
)

const closing = `"userType":"external","cwd":"/p","sessionId":"s","version":"2.1.358"}`

func quote(text string) string {
	data, _ := json.Marshal(text, lenient) // a string always encodes
	return string(data)
}

func callRecord(id, tool, input string) string {
	return `{"parentUuid":"p","isSidechain":false,"message":{"id":"m","type":"message","role":"assistant","content":[` +
		fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":%s}]},`, id, tool, input) +
		`"type":"assistant","uuid":"call-` + id + `","timestamp":"2027-01-02T00:00:01Z",` + closing
}

func resultOf(id, shown, report string) string {
	if report != "" {
		report = `"toolUseResult":` + report + ","
	}
	return `{"parentUuid":"p","isSidechain":false,"type":"user","message":{"role":"user","content":[` +
		fmt.Sprintf(`{"tool_use_id":%q,"type":"tool_result","content":%s}]},`, id, quote(shown)) +
		`"uuid":"result-` + id + `","timestamp":"2027-01-02T00:00:02Z",` + report + closing
}

func attached(attachment string) string {
	return `{"parentUuid":"p","isSidechain":false,"attachment":` + attachment +
		`,"type":"attachment","uuid":"a","timestamp":"2027-01-02T00:00:03Z",` + closing
}

func backupOf(key string, version int) string {
	return fmt.Sprintf(`{"backupFileName":"%s@v%d","version":%[2]d,"backupTime":"2027-01-02T00:00:00Z"}`, key, version)
}

// snapshotOf takes entries such as "a1", for version 1 of the file a.
func snapshotOf(prompt string, update bool, entries ...string) string {
	var written []string
	for _, entry := range entries {
		written = append(written, quote(entry[:1])+":"+backupOf(entry[:1], int(entry[1]-'0')))
	}
	return fmt.Sprintf(`{"type":"file-history-snapshot","messageId":"m","snapshot":{"messageId":%q,`+
		`"trackedFileBackups":{%s},"timestamp":"2027-01-02T00:00:00Z"},"isSnapshotUpdate":%t}`,
		prompt, strings.Join(written, ","), update)
}

func deltaOf(prompt, key string) string {
	return fmt.Sprintf(`{"type":"file-history-delta","messageId":"m","snapshotMessageId":%q,"trackingPath":%q,`+
		`"backup":%s,"timestamp":"2027-01-02T00:00:01Z"}`, prompt, key, backupOf(key, 1))
}

func writeRecords(t testing.TB, records ...string) string {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(records, "\n")+"\n"), 0o600))
	return path
}

func activityAt(t testing.TB, path string) *Activity {
	file, err := OpenWithActivity(t.Context(), path, nil)
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	activity, err := file.Activity(t.Context(), 0)
	require.NoError(t, err)
	return activity
}

func activityOf(t testing.TB, records ...string) *Activity {
	return activityAt(t, writeRecords(t, records...))
}

func second(n int) time.Time { return time.Date(2027, 1, 2, 0, 0, n, 0, time.UTC) }

const (
	editInput = `{"file_path":"/p/a","old_string":"x\t\"","new_string":"\ud800y","replace_all":true}`
	diffOfTwo = `{"stdout":"out","bashEditDiff":{"files":[{"filePath":"/p/a","hunks":[{"oldStart":1,"oldLines":1,` +
		`"newStart":0,"newLines":0,"lines":["-x\r"]}],"deleted":true}],"moreFiles":1,"createdFiles":["/p/b"]}}`
)

func TestUses(t *testing.T) {
	write, bash := callRecord("1", "Write", `{"file_path":"/p/a"}`), callRecord("1", "Bash", `{"command":"ls"}`)
	created := resultOf("1", "ok", `{"type":"create","filePath":"/p/a"}`)
	refused := strings.Replace(resultOf("1", "no", `"Error"`), `"content":"no"`, `"content":"no","is_error":true`, 1)
	wrote := Use{Tool: "Write", Path: "/p/a", Created: true}
	damaged := Use{Tool: "Write", Path: "/p/a", Created: true, Damaged: true}
	for name, test := range map[string]struct {
		records []string
		want    Use
	}{
		"created":           {[]string{write, created}, wrote},
		"created, by words": {[]string{write, resultOf("1", "File created successfully at: a", "")}, wrote},
		"repeated":          {[]string{write, created, write, refused}, wrote},
		"on one line":       {[]string{write + created}, wrote},
		"cut, then whole":   {[]string{write[:200] + write, created[:170] + created}, wrote},
		"cut call":          {[]string{strings.Split(write, "/p/a")[0], created}, damaged},
		"lost call":         {[]string{write[:30], created}, damaged},
		"cut result":        {[]string{write, created[:170]}, Use{Tool: "Write", Path: "/p/a", Damaged: true}},
		"refused":           {[]string{write, refused}, Use{Tool: "Write", Path: "/p/a", Failed: true}},
		"interrupted": {
			[]string{bash, resultOf("1", "", `{"interrupted":true}`)},
			Use{Tool: "Bash", Command: "ls", Failed: true},
		},
		"sent to the background": {
			[]string{bash, resultOf("1", "", `{"backgroundTaskId":"b"}`)},
			Use{Tool: "Bash", Command: "ls", Background: true},
		},
		"diff": {
			[]string{bash, resultOf("1", "", diffOfTwo)},
			Use{Tool: "Bash", Command: "ls", Diff: &CommandDiff{
				Changed: []string{"/p/a", "/p/b"}, Created: []string{"/p/b"}, Deleted: []string{"/p/a"},
			}},
		},
		"other tools": {
			[]string{callRecord("2", "Grep", `{}`), callRecord("1", "mcp__x", `{"command":"c"}`), created},
			Use{Tool: "mcp__x"},
		},
		"another order, with spaces": {
			[]string{`{"cwd": "/p", "agentId": "g", "isSidechain": true, "uuid": "u", "type": "assistant", ` +
				`"message": {"content": [{"input": {"file_path": "/p/a"}, ` +
				`"name": "Write", "id": "1", "type": "tool_use"}]}}`, created},
			Use{Tool: "Write", Path: "/p/a", Created: true, Agent: "g"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			uses := activityOf(t, test.records...).Uses
			require.Len(t, uses, 1)
			got, want := uses[0], test.want
			assert.False(t, got.Start.IsZero() || got.End.Before(got.Start), "from %v to %v", got.Start, got.End)
			want.ID, want.Cwd, want.Start, want.End = KeyOf("1"), "/p", got.Start, got.End
			got.source, got.input, got.result = nil, span{}, span{}
			assert.Equal(t, want, got)
		})
	}
}

func TestInput(t *testing.T) {
	edit := replay.Replacement{Old: "x\t\"", New: "\ufffdy", All: true}
	for input, want := range map[string]Input{
		editInput:                       {Edits: []replay.Replacement{edit}},
		`{"edits":[` + editInput + `]}`: {Edits: []replay.Replacement{edit}},
		`{"old_string":"x"}`:            {},
		`{"content":""}`:                {Content: new("")},
		`{"content":null,"limit":null}`: {},
		`{"offset":3,"limit":4}`:        {Offset: 3, Limit: 4, Ranged: true},
	} {
		use := activityOf(t, callRecord("1", "Edit", input)).Uses[0]
		got, err := use.Texts().Input()
		require.NoError(t, err)
		assert.Equal(t, want, got, input)
		assert.Equal(t, second(1), use.Start)
		assert.Zero(t, use.End)
	}
	_, err := activityOf(t, callRecord("1", "Write", `{"content":"a\qb"}`)).Uses[0].Texts().Input()
	require.ErrorIs(t, err, errDamaged)
}

func TestResult(t *testing.T) {
	const reminder = "\n\n<system-reminder>\nTake care.\n</system-reminder>\n"
	file := func(lines, first, total int) string {
		return fmt.Sprintf(`{"type":"text","file":{"content":"a\n","numLines":%d,"startLine":%d,"totalLines":%d}}`,
			lines, first, total)
	}
	long := strings.Repeat("x", maxReadLine)
	whole, part := Result{Text: "a\n", FirstLine: 1, Whole: true}, Result{Text: "a\n", FirstLine: 1}
	for name, test := range map[string]struct {
		tool, input, shown, report string
		want                       Result
	}{
		"whole file":   {"Read", "{}", "", file(2, 1, 2), whole},
		"start":        {"Read", "{}", "", file(2, 1, 9), part},
		"numbered":     {"Read", "{}", "1\ta\n2\t", "", whole},
		"arrows":       {"Read", "{}", "     1→a\n     2→" + reminder, "", whole},
		"with a limit": {"Read", `{"limit":2}`, "1\ta\n2\t", "", part},
		"with a note":  {"Read", "{}", "1\ta\n2\t\n\n[and more]", "", part},
		"with a gap":   {"Read", "{}", "1\ta\n2\t\n4\tb", "", part},
		"warned":       {"Read", "{}", "<system-reminder>It was truncated.</system-reminder>\n1\ta\n2\t", "", part},
		"long line":    {"Read", "{}", "1\t" + long, "", Result{Text: long, FirstLine: 1}},
		"unchanged":    {"Read", "{}", "File unchanged since last read.", "", Result{}},
		"image":        {"Read", "{}", "1\ta", `{"type":"image"}`, Result{}},
		"edit": {
			"Edit", editInput, "", `{"oldString":"a","newString":"b","originalFile":"a","userModified":true}`,
			Result{Original: new("a"), Edits: []replay.Replacement{{Old: "a", New: "b"}}, Modified: true},
		},
		"write":        {"Write", "{}", "", `{"content":"c","originalFile":null}`, Result{Content: new("c")}},
		"shown output": {"Bash", "{}", "out" + reminder, "", Result{Output: "out"}},
		"no output":    {"Bash", "{}", "(Bash completed with no output)", "", Result{}},
		"cut output":   {"Bash", "{}", "[9 lines truncated]", "", Result{Output: "[9 lines truncated]", Cut: true}},
		"hunks": {"Bash", "{}", "", diffOfTwo, Result{Output: "out", Hunks: map[string][]replay.Hunk{
			"/p/a": {{OldStart: 1, OldLines: 1, Lines: []string{"-x\r"}}},
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			activity := activityOf(t, callRecord("1", test.tool, test.input), resultOf("1", test.shown, test.report))
			got, err := activity.Uses[0].Texts().Result()
			require.NoError(t, err)
			assert.Equal(t, test.want, got)
		})
	}
}

func TestPersistedOutputStaysInItsSession(t *testing.T) {
	outside := writeRecords(t, "not this session's")
	for recorded, want := range map[string]Result{
		"/another/machine/s/tool-results/long.txt": {Output: "all of it"},
		outside:    {Output: "all", Cut: true},
		"link.txt": {Output: "all", Cut: true},
		"..":       {Output: "all", Cut: true},
	} {
		shown := "<persisted-output>\nOutput too large (64KB). Full output saved to: " + recorded +
			"\n\nPreview (first 2KB):\nall\n...\n</persisted-output>"
		path := writeRecords(t, callRecord("1", "Bash", "{}"), resultOf("1", shown, ""))
		folder := filepath.Join(filepath.Dir(path), "s", "tool-results")
		require.NoError(t, os.MkdirAll(folder, 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "long.txt"), []byte("all of it"), 0o600))
		_ = os.Symlink(outside, filepath.Join(folder, "link.txt")) // without one, the file is just missing
		got, err := activityAt(t, path).Uses[0].Texts().Result()
		require.NoError(t, err)
		assert.Equal(t, want, got, recorded)
	}
}

func statusOf(lines string) string {
	report := "Current branch: main\n\nStatus:\n" + lines + "\n\nRecent commits:\n6029f30 base"
	return attached(`{"type":"session_context","context":{"gitStatus":` + quote(report) + `}}`)
}

func TestAttachments(t *testing.T) {
	activity := activityOf(t,
		attached(`{"type":"edited_text_file","filename":"/p/a","snippet":"1\ta"}`),
		attached(`{"type":"session_context","context":{}}`),
		statusOf("(clean)"), statusOf("M a\n?? b"), statusOf("M a\n?? b\n... (truncated because it is long)"))
	require.Len(t, activity.Notices, 1)
	snippet, err := activity.Notices[0].Snippet()
	require.NoError(t, err)
	assert.Equal(t, "1\ta", snippet)
	assert.Equal(t, second(3), activity.Last)

	require.Len(t, activity.Statuses, 3)
	for i, want := range []string{"", "M a\n?? b", "M a"} {
		lines, cut, err := activity.Statuses[i].Text()
		require.NoError(t, err)
		assert.Equal(t, want, lines)
		assert.Equal(t, i == 2, cut)
	}
}

func TestBackupRuns(t *testing.T) {
	for name, test := range map[string]struct {
		records []string
		want    string
	}{
		"deltas": {
			[]string{snapshotOf("0", false), deltaOf("0", "a"), snapshotOf("1", false, "a1"), deltaOf("1", "b"),
				snapshotOf("2", false, "a2", "b1")},
			"a@v1 0-1 first; b@v1 1-2 first; a@v2 2-2",
		},
		"an update before its snapshot": {
			[]string{snapshotOf("0", true, "a2", "b1"), snapshotOf("0", false, "a2")},
			"a@v2 0-0; b@v1 0-0 first",
		},
		"an entry that comes back": {
			[]string{snapshotOf("0", false, "a2"), snapshotOf("1", false, "a3"), snapshotOf("2", false, "a2")},
			"a@v2 0-0; a@v3 1-1; a@v2 2-2",
		},
		"entries that shift and go": {
			[]string{snapshotOf("0", false, "b2"), snapshotOf("1", false, "a2", "b2"), snapshotOf("2", false),
				snapshotOf("3", false, "a2", "b2"), snapshotOf("0", false, "b2")},
			"b@v2 0-1; a@v2 1-1; a@v2 3-3; b@v2 3-3",
		},
		"a cut snapshot": {
			[]string{snapshotOf("0", false, "a2"), snapshotOf("1", false, "a3")[:150], deltaOf("1", "b"),
				snapshotOf("2", false, "a3", "b1")},
			"a@v2 0-0; b@v1 1-2 first; a@v3 2-2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var runs []string
			for _, run := range activityOf(t, test.records...).Backups {
				text := fmt.Sprintf("%s %d-%d", run.Name, run.From, run.To)
				if run.First {
					text += " first"
				}
				runs = append(runs, text)
			}
			assert.Equal(t, test.want, strings.Join(runs, "; "))
		})
	}
}

func TestBackupsAfterAMove(t *testing.T) {
	runs := activityOf(t, snapshotOf("0", false, "a2"), `{"type":"relocated","relocatedCwd":"/side"}`,
		deltaOf("0", "b"), snapshotOf("1", false, "b1", "a3")).Backups
	require.Len(t, runs, 3)
	assert.Equal(t, []string{"", "/side", "/side"}, []string{runs[0].MovedTo, runs[1].MovedTo, runs[2].MovedTo})
}

func TestPartsJoinUp(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	var records []string
	for i := range 40 {
		id := fmt.Sprint(i)
		records = append(records, snapshotOf(id, false, "a2"),
			callRecord(id, "Write", `{"content":"`+strings.Repeat("x", 100_000)+`"}`), resultOf(id, "", ""))
	}
	activity := activityOf(t, records...)
	require.Len(t, activity.Uses, 40)
	for _, use := range activity.Uses {
		assert.Equal(t, second(2), use.End)
	}
	assert.Equal(t, []BackupRun{{Key: "a", Name: "a@v2", Version: 2, At: second(0), To: 39}}, activity.Backups)
}

func TestManyTranscriptsShareFewDescriptors(t *testing.T) {
	var readers sync.WaitGroup
	for i := range 4 * maxOpened {
		use := activityOf(t, callRecord("1", "Read", fmt.Sprintf(`{"limit":%d}`, i))).Uses[0]
		readers.Go(func() {
			for range 200 {
				input, err := use.Texts().Input()
				assert.NoError(t, err)
				assert.Equal(t, i, input.Limit)
			}
		})
	}
	readers.Wait()
	assert.Len(t, opened.sources, maxOpened)
}

func TestContextIsNotWhatWasTyped(t *testing.T) {
	selection := "<ide_selection>" + strings.Repeat("x", 2*MaxText) + "</ide_selection>"
	for want, blocks := range map[string][]string{
		"in its own block":             {selection, "<system-reminder>r</system-reminder>", "in its own block"},
		"in the same block":            {selection + "\nin the same block"},
		"<ide_opened_file> is a tag":   {"<ide_opened_file> is a tag"},
		"<ide_x>with no words</ide_x>": {"<ide_x>with no words</ide_x>"},
	} {
		var content Blocks
		for _, text := range blocks {
			content = append(content, Block{Type: "text", Text: text})
		}
		assert.Equal(t, want, shortened(content).Text())
	}
}
