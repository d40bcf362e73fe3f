package transcript

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxText is how many bytes of a prompt's text are kept.
const MaxText = 1024

const padding = " \t\r\ufeff"

// parse appends the records of one line of the file, however many it has.
// Offsets are from the start of the line.
func parse(lines []Line, text []byte) []Line {
	text = bytes.TrimRight(text, " \t\r")
	if line, ok := skim(text); ok {
		if line.length = int32(len(text)); line.Kind != Ignored {
			lines = append(lines, line)
		}
		return lines
	}
	// Looking for whole records among damage reads the same bytes again and
	// again. The budget keeps that in proportion to the line.
	budget, damaged := 8*len(text)+10_000, false
	for at := 0; at < len(text) && budget > 0; {
		rest := bytes.TrimLeft(text[at:], padding)
		if at = len(text) - len(rest); len(rest) == 0 {
			break
		}
		length, whole := measure(rest)
		budget -= max(length, 100)
		// After damage, an object is a record only if no more of its parent follows.
		if after := bytes.TrimLeft(rest[length:], padding); whole && (!damaged || len(after) == 0 || after[0] == '{' || after[0] == 0) {
			if line := classify(rest[:length]); line.Kind != Ignored {
				line.offset, line.length = int64(at), int32(length)
				lines = append(lines, line)
			}
			at, damaged = at+length, false
			continue
		}
		if !damaged {
			lines, damaged = append(lines, damage(rest)), true
		}
		if !whole {
			length = 1
		}
		next := bytes.Index(rest[length:], []byte(`{"`))
		if next < 0 {
			break
		}
		at += length + next
	}
	return lines
}

// measure finds how far a JSON object at the start of text goes, and whether it
// is whole.
func measure(text []byte) (length int, whole bool) {
	if text[0] != '{' {
		return 0, false
	}
	value, err := jsontext.NewDecoder(bytes.NewBuffer(text), lenient).ReadValue()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return min(int(syntax.ByteOffset), len(text)), false
	}
	return len(value), err == nil
}

// damage judges a broken record by its first bytes.
func damage(text []byte) Line {
	if kind, ok := quotedAfter(text, `{"type":"`); ok && !matters(string(kind)) {
		return Line{Kind: Harmless}
	}
	// The conversation's tree closes over a lost answer or tool result.
	head := text[:min(len(text), 1000)]
	if second := bytes.Index(head[1:], []byte(`{"parentUuid"`)); second >= 0 {
		head = head[:second+1]
	}
	for _, sign := range []string{`"role":"assistant"`, `"type":"assistant"`, `"tool_use_id"`} {
		if startsWith(head, `{"parentUuid"`) && bytes.Contains(head, []byte(sign)) {
			return Line{Kind: Harmless}
		}
	}
	return Line{Kind: Lost}
}

func classify(text []byte) Line {
	record := new(Record)
	if json.Unmarshal(text, record, lenient) != nil {
		var typed struct {
			Type Loose[string] `json:"type"`
		}
		if json.Unmarshal(text, &typed, lenient) == nil && !matters(typed.Type.Value) {
			return Line{}
		}
		return Line{Kind: Lost}
	}
	line := Line{Kind: Other, ID: KeyOf(record.UUID), Parent: KeyOf(record.Parent), Sidechain: record.Sidechain}
	content, attached := &record.Message.Value.Content, &record.Attachment.Value
	switch {
	case record.Type == "file-history-snapshot" && record.Snapshot.Value.ID != "":
		return Line{Kind: Snapshot, ID: KeyOf(record.Snapshot.Value.ID)}
	case record.Type == "file-history-delta" && record.DeltaPath != "" && record.Backup.Value.Version > 0:
		return Line{Kind: Delta, ID: KeyOf(record.DeltaOf), Record: record}
	case record.Type == "file-history-snapshot" || record.Type == "file-history-delta":
		return Line{Kind: Lost}
	case record.Type == "cost-state":
		return Line{Kind: Exit}
	case record.UUID == "" || !matters(record.Type):
		return Line{}
	case record.Type == "assistant":
		line.Kind, line.Untracked = Assistant, len(*content) > 0 && untracked((*content)[0].Tool)
	case record.Subtype == "compact_boundary":
		line.Kind, line.Record = Boundary, record
	case slices.ContainsFunc(*content, func(b Block) bool { return b.Type == "tool_result" }):
		line.Kind = ToolResult
	case record.Type == "user":
		line.Kind, line.Record, *content = User, record, shortened(*content)
	case attached.Type == "queued_command":
		line.Kind, line.Record, *content, attached.Prompt = User, record, shortened(attached.Prompt), nil
	}
	return line
}

// shortened copies the start of a text, so that the whole is not kept alive.
func shortened(blocks Blocks) Blocks {
	text := blocks.Text()
	return Blocks{{Type: "text", Text: strings.Clone(strings.ToValidUTF8(text[:min(len(text), MaxText)], ""))}}
}
