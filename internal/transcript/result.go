package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/replay"
)

// Result is what a tool reported. A subagent's records often have only the text
// that the model was shown, which says nothing of an edit.
type Result struct {
	// Of the edit tools.
	Original *string              // the text before, if it was short enough to record
	Edits    []replay.Replacement // as really applied
	Patch    []replay.Hunk        // with spaces for tabs
	Content  *string              // as a Write really wrote it
	Updated  *string              // the notebook after a NotebookEdit
	Modified bool                 // the user altered the edit before allowing it

	// Of a Read. FirstLine counts from 1, and is 0 if the result has no text.
	Text      string
	FirstLine int
	Whole     bool

	// Of a command.
	Output string
	Cut    bool                     // some of the output is missing
	Hunks  map[string][]replay.Hunk // by path; files may be left out
}

// resultRecord is a record with the results of tools.
type resultRecord struct {
	Message struct {
		Content []resultBlock `json:"content"`
	} `json:"message"`
	Report Loose[*report] `json:"toolUseResult"`
}

type resultBlock struct {
	ResultOf string        `json:"tool_use_id"`
	Shown    Loose[Blocks] `json:"content"`
}

// report is what a tool records beside the text that the model is shown.
type report struct {
	Original         *string              `json:"originalFile"`
	OriginalContents *string              `json:"originalFileContents"` // of a MultiEdit
	OriginalNotebook *string              `json:"original_file"`
	Old              *string              `json:"oldString"`
	New              *string              `json:"newString"`
	All              bool                 `json:"replaceAll"`
	Edits            []replay.Replacement `json:"edits"`
	Patch            []replay.Hunk        `json:"structuredPatch"`
	Content          *string              `json:"content"`
	Updated          *string              `json:"updated_file"`
	Modified         bool                 `json:"userModified"`

	Type string `json:"type"`
	File struct {
		Content    *string `json:"content"`
		Lines      int     `json:"numLines"`
		FirstLine  int     `json:"startLine"`
		TotalLines int     `json:"totalLines"`
	} `json:"file"`

	Stdout        *string `json:"stdout"`
	Persisted     string  `json:"persistedOutputPath"`
	PersistedSize int     `json:"persistedOutputSize"`
	Diff          struct {
		Files []struct {
			Path  string        `json:"filePath"`
			Hunks []replay.Hunk `json:"hunks"`
		} `json:"files"`
	} `json:"bashEditDiff"`
}

// Result reads the call's result from the transcript. It is zero if none came.
func (t Texts) Result() (Result, error) {
	if t.result.length == 0 {
		if t.lost {
			return Result{}, t.source.damagedAt(t.input)
		}
		return Result{}, nil
	}
	record, err := decodeAt[resultRecord](t.source, t.result)
	if err != nil {
		return Result{}, err
	}
	blocks := slices.DeleteFunc(record.Message.Content, func(b resultBlock) bool { return b.ResultOf == "" })
	own := slices.IndexFunc(blocks, func(b resultBlock) bool { return KeyOf(b.ResultOf) == t.id })
	if own < 0 {
		return Result{}, t.source.damagedAt(t.result)
	}
	shown, reported := blocks[own].Shown.Value.Text(), record.Report.Value
	if reported == nil || len(blocks) > 1 { // a report does not say which call it is for
		reported = new(report)
	}
	switch t.class {
	case readTool:
		return t.readResult(reported, shown), nil
	case commandTool:
		return t.commandResult(reported, shown), nil
	case editTool:
		return editResult(reported), nil
	default:
		return Result{}, nil
	}
}

func editResult(r *report) Result {
	result := Result{
		Original: cmp.Or(r.Original, r.OriginalContents, r.OriginalNotebook),
		Edits:    r.Edits,
		Patch:    r.Patch,
		Content:  r.Content,
		Updated:  r.Updated,
		Modified: r.Modified,
	}
	if r.Old != nil && r.New != nil {
		result.Edits = []replay.Replacement{{Old: *r.Old, New: *r.New, All: r.All}}
	}
	return result
}

func (t Texts) readResult(r *report, shown string) Result {
	if t.failed || r.Type != "" && r.Type != "text" {
		return Result{}
	}
	if file := r.File; file.Content != nil {
		// Versions differ on whether a last newline starts another line.
		missing := file.TotalLines - strings.Count(*file.Content, "\n")
		whole := file.FirstLine <= 1 && file.Lines == file.TotalLines && (missing == 0 || missing == 1)
		return Result{Text: *file.Content, FirstLine: max(file.FirstLine, 1), Whole: whole}
	}
	result := unnumber(shown)
	if result.Whole {
		input, err := t.Input()
		result.Whole = err == nil && !input.Ranged
	}
	return result
}

func (t Texts) commandResult(r *report, shown string) Result {
	var result Result
	for _, file := range r.Diff.Files {
		if len(file.Hunks) == 0 {
			continue
		}
		if result.Hunks == nil {
			result.Hunks = map[string][]replay.Hunk{}
		}
		result.Hunks[file.Path] = file.Hunks
	}
	persisted, output := parseOutput(shown)
	persisted = cmp.Or(r.Persisted, persisted)
	result.Output = *cmp.Or(r.Stdout, &output)
	result.Cut = persisted != "" || truncation().MatchString(result.Output)
	if persisted != "" {
		if whole, ok := readPersisted(t.source.path, persisted); ok && len(whole) >= r.PersistedSize {
			result.Output, result.Cut = whole, false
		}
	}
	return result
}
