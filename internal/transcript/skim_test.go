package transcript

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/require"
)

// decoded is the fields that skim reads, for the JSON decoder to fill in.
type decoded struct {
	Type       string `json:"type"`
	Cwd        string `json:"cwd"`
	Attachment struct {
		Type string `json:"type"`
		Path string `json:"filename"`
	} `json:"attachment"`
	Message struct {
		Content []struct {
			Block
			Input struct {
				Path     string  `json:"file_path"`
				Notebook string  `json:"notebook_path"`
				Command  string  `json:"command"`
				Content  *string `json:"content"`
			} `json:"input"`
		} `json:"content"`
	} `json:"message"`
	Result struct {
		Interrupted bool `json:"interrupted"`
		Diff        *struct {
			Created []string `json:"createdFiles"`
		} `json:"bashEditDiff"`
	} `json:"toolUseResult"`
	Snapshot struct {
		Entries map[string]*Backup `json:"trackedFileBackups"`
	} `json:"snapshot"`
}

func FuzzSkimAgreesWithDecoding(f *testing.F) {
	seeds := []string{
		callRecord("1", "Edit", editInput),
		callRecord("1", "Write", `{"file_path":"C:\\p\\","content":"{\"uuid\":\"\\\\\"}"}`),
		callRecord("1", "Bash", `{"command":"echo \"é\"","run_in_background":true}`),
		resultOf("1", `]},"uuid":"x`, diffOfTwo),
		resultOf("1", "", `{"uuid":"inner","interrupted":true,"list":[{"parentUuid":null},1e3]}`),
		statusOf("M a"),
		attached(`{"type":"edited_text_file","filename":"/p/a","snippet":""}`),
		attached(`{"type":"queued_command","prompt":"stop"}`),
		snapshotOf("0", true, "a1", "b2"),
		deltaOf("0", "a"),
		`{"parentUuid":null,"type":"system","subtype":"compact_boundary","uuid":"b"}`,
		`{ "\u0074ype" : "progress", "data" : {"message":{"uuid":"inner"}}, "uuid" : "outer" }`,
		`{"type":"cost-state"}`,
	}
	for _, seed := range seeds {
		f.Add([]byte(seed))
		f.Add([]byte(seed[:len(seed)/2] + seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		p := newParser(new(source), forBoth)
		p.parse([]byte(snapshotOf("0", false, "a1", "c1")), 0) // for another snapshot to be compared with
		p.parse(text, 0)
		joinActivity([]*gatherer{p.gatherer})

		// The two may differ on text that is not JSON, or that repeats a name.
		if !jsontext.Value(text).IsValid() || !bytes.HasPrefix(text, []byte("{")) {
			return
		}
		require.True(t, p.skim(text))
		var want decoded
		if json.Unmarshal(text, &want) == nil {
			requireSameOutline(t, want, &p.skimmer)
			requireSameLine(t, text, &p.outline)
		}
	})
}

func requireSameLine(t *testing.T, text []byte, got *outline) {
	// A field of an odd shape costs the decoder more than it does skim.
	var strict struct {
		Message    Message    `json:"message"`
		Attachment Attachment `json:"attachment"`
		Snapshot   struct {
			ID string `json:"messageId"`
		} `json:"snapshot"`
	}
	if _, err := decode(text); err != nil || json.Unmarshal(text, &strict) != nil {
		return
	}
	if line, ok := got.line(); ok {
		require.Equal(t, classify(text), line)
	}
}

func requireSameOutline(t *testing.T, want decoded, got *skimmer) {
	require.Equal(t, want.Type, got.kind.String())
	require.Equal(t, want.Cwd, got.cwd.String())
	require.Equal(t, want.Attachment.Type, got.attachment.kind.String())
	require.Equal(t, want.Attachment.Path, got.attachment.path.String())
	require.Equal(t, want.Result.Interrupted, got.result.interrupted)
	require.Equal(t, want.Result.Diff == nil, got.result.diff == nil)
	if want.Result.Diff != nil {
		require.Subset(t, got.result.diff.Created, union(want.Result.Diff.Created))
	}
	require.Len(t, got.blocks, len(want.Message.Content))
	for i, block := range want.Message.Content {
		skimmed := got.blocks[i]
		require.Equal(t, block.ID, skimmed.id.String())
		require.Equal(t, block.Tool, skimmed.tool.String())
		require.Equal(t, block.ResultOf, skimmed.resultOf.String())
		require.Equal(t, block.Failed, skimmed.failed)
		require.Equal(t, block.Input.Command, skimmed.command.String())
		require.Contains(t, []string{block.Input.Path, block.Input.Notebook}, skimmed.path.String())
		if input, ok := decodeInput(&cursor{text: got.cursor.text[skimmed.inputAt:skimmed.inputEnd]}); ok {
			require.Equal(t, block.Input.Content, input.Content)
		}
	}
	if got.snapshots.faulty {
		return
	}
	require.Len(t, got.snapshot.Entries, len(want.Snapshot.Entries))
	for _, entry := range got.snapshot.Entries {
		require.Equal(t, want.Snapshot.Entries[entry.Key], &entry.Backup)
	}
}

// A glance relies on the form of a record, so here only what tools and people put in one varies.
func FuzzGlanceAgreesWithDecoding(f *testing.F) {
	f.Add(`]},"uuid":"x","name":"Bash"`, diffOfTwo)
	f.Add(`{"role":"assistant"}`, `{"a":[{"b":[]},"c"],"uuid":"inner","name":"Bash","isSidechain":true}`)
	f.Add(`\`, `{"parentUuid":null,"type":"queued_command"}`)
	f.Fuzz(func(t *testing.T, text, data string) {
		if !jsontext.Value(data).IsValid() {
			return
		}
		for _, record := range []string{
			callRecord("1", "Bash", data),
			callRecord("1", "Write", `{"content":`+quote(text)+`,"more":`+data+`}`),
			resultOf("1", text, data),
			attached(`{"type":"note","text":` + quote(text) + `,"data":` + data + `}`),
			`{"type":"note","data":` + data + `}`,
		} {
			if line, ok := glance([]byte(record)); ok {
				require.Equal(t, classify([]byte(record)), line, record)
			}
		}
	})
}

func TestACutRecordIsNeverWhole(t *testing.T) {
	var s skimmer
	for _, record := range []string{callRecord("1", "Edit", editInput), resultOf("1", "a\\", diffOfTwo)} {
		for cut := 1; cut < len(record); cut++ {
			require.False(t, s.skim([]byte(record[:cut])), record[:cut])
			require.False(t, s.skim([]byte(record[:cut]+record)), record[:cut])
		}
	}
}
