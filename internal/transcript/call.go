package transcript

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// Call is one use of a tool, with its result.
type Call struct {
	Line  int // the index in File.Lines
	Tool  string
	Input callInput
	Cwd   string
	Agent string // empty in the main conversation

	// Start is when the model asked, and End when the result came; zero if
	// none did.
	Start, End time.Time
	Failed     bool
	Result     callResult
}

// EditTools are the tools whose changes Claude Code tracks.
var EditTools = []string{"Write", "Edit", "MultiEdit", "NotebookEdit"}

// Path is the file that an edit tool was called on.
func (c Call) Path() string { return cmp.Or(c.Input.Path, c.Input.Notebook) }

// Wrote returns the text that an edit tool left, given the text before it if
// that is known. It returns nil if the transcript does not tell.
func (c Call) Wrote(before *string) *string {
	switch before = cmp.Or(c.Result.Original, before); {
	case c.Result.Modified:
		return nil
	case c.Tool == "Write":
		return c.Input.Content
	case c.Tool == "NotebookEdit":
		return c.Result.Updated
	case before == nil:
		return nil
	}
	text, edits := *before, c.Input.Edits
	if len(edits) == 0 {
		edits = []Replacement{c.Input.Replacement}
	}
	for _, edit := range edits {
		switch {
		case !strings.Contains(text, edit.Old):
			return nil
		case edit.All && edit.Old != "":
			text = strings.ReplaceAll(text, edit.Old, edit.New)
		default:
			text = strings.Replace(text, edit.Old, edit.New, 1)
		}
	}
	return &text
}

// EachCall visits the calls of the given tools in Lines[from:to], in order, and
// holds each only until its result has come. If mentions is not empty, only
// records whose text holds one of them are looked at.
func (f *File) EachCall(ctx context.Context, from, to int, tools, mentions []string, visit func(Call)) (err error) {
	var calls []Call
	flush := func() {
		for _, call := range calls {
			visit(call)
		}
		calls = nil
	}
	var text []byte
	holds := func(needle string) bool { return bytes.Contains(text, []byte(needle)) }
	var waiting []string // ids of calls without a result yet
	places := map[string]int{}
	for i, line := range f.Lines[from:to] {
		if line.Kind == User && !line.Sidechain && line.Record.Type == "user" && !line.Record.Meta {
			waiting = nil // an interrupted call never gets its result
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(waiting) == 0 {
			flush()
		}
		if line.Kind != Assistant && (line.Kind != ToolResult || len(waiting) == 0) {
			continue
		}
		if text, err = f.Bytes(line, text); err != nil {
			return err
		}
		if line.Kind == ToolResult && !slices.ContainsFunc(waiting, holds) ||
			line.Kind == Assistant && (!slices.ContainsFunc(tools, holds) || len(mentions) > 0 && !slices.ContainsFunc(mentions, holds)) {
			continue
		}
		record, err := decode(text)
		if err != nil {
			f.Lines[from+i].Kind = Harmless
			continue
		}
		for _, block := range record.Message.Value.Content {
			if _, repeated := places[block.ID]; block.Type == "tool_use" && !repeated && slices.Contains(tools, block.Tool) {
				places[block.ID], waiting = len(calls), append(waiting, block.ID)
				call := Call{Line: from + i, Tool: block.Tool, Input: block.Input.Value, Cwd: record.Cwd, Start: record.Time()}
				if record.Sidechain {
					call.Agent = cmp.Or(record.Agent, "unnamed")
				}
				calls = append(calls, call)
			}
			if at := slices.Index(waiting, block.ResultOf); block.Type == "tool_result" && at >= 0 {
				call := &calls[places[block.ResultOf]]
				call.End, call.Failed, call.Result = record.Time(), block.Failed, record.Result.Value
				call.Result.Type = cmp.Or(call.Result.Type, record.WriteKind)
				waiting = slices.Delete(waiting, at, at+1)
			}
		}
	}
	flush()
	return nil
}

// callInput is the arguments of the tools that change files.
type callInput struct {
	Path       string        `json:"file_path"`
	Notebook   string        `json:"notebook_path"`
	Content    *string       `json:"content"`
	Edits      []Replacement `json:"edits"`
	Command    string        `json:"command"`
	Background bool          `json:"run_in_background"`
	Replacement
}

// Replacement is one edit of the Edit or MultiEdit tool.
type Replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// callResult is what a tool reports beside its text.
type callResult struct {
	Type     string  `json:"type"` // of a Write: "create" or "update"
	Original *string `json:"originalFile"`
	Updated  *string `json:"updated_file"` // of a NotebookEdit
	// Modified is set when the user altered the edit before allowing it.
	Modified bool `json:"userModified"`
	Diff     *struct {
		Changed []string   `json:"changedFiles"`
		Created []string   `json:"createdFiles"`
		Files   []FileDiff `json:"files"`
	} `json:"bashEditDiff"`
}
