package transcript

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// MaxText is how many bytes of a prompt's text are kept.
const MaxText = 1024

const padding = " \t\r\ufeff"

// parser indexes one line of a file after another. It is for one goroutine.
type parser struct {
	skimmer
	wanted   purpose
	lines    []Line
	number   int32     // of the last line, whatever it held
	gatherer *gatherer // nil unless activity is wanted
	// unfinished is set after a last line with no newline, to the bookmark's offset.
	unfinished *int64
}

// purpose is what a transcript is read for.
type purpose uint8

const (
	forLines purpose = iota
	forActivity
	forBoth
	forPrompts // the activity, and the lines other than answers and results
)

func newParser(from *source, wanted purpose) *parser {
	p := &parser{wanted: wanted}
	if wanted != forLines {
		p.diffs, p.gatherer = true, &gatherer{source: from, interned: map[string]string{}, endings: map[Key]time.Time{}}
	}
	return p
}

// parseLine adds the records of a line. It is open if it has no newline yet.
func (p *parser) parseLine(line rawLine, open bool) {
	switch {
	case line.oversized:
		p.parseOversized(line, open)
	case open:
		p.parseLast(line.text, line.offset)
	default:
		p.parse(line.text, line.offset)
	}
}

// parseOversized counts a line as lost, whatever its start says, since any record may follow that.
func (p *parser) parseOversized(line rawLine, open bool) {
	p.number++
	p.lines = append(p.lines, Line{Kind: Lost, Number: p.number, Oversized: true})
	if p.gatherer != nil {
		p.skim(line.text)
		p.gatherer.salvage(&p.outline, span{offset: line.offset})
	}
	if open {
		p.unfinished = new(int64(-1))
	}
}

// parse adds the records of the line at an offset, however many it has.
func (p *parser) parse(text []byte, offset int64) {
	p.number++
	text = bytes.TrimRight(text, " \t\r")
	if p.gatherer == nil {
		if line, ok := glance(text); ok {
			p.add(line, text, offset)
			return
		}
	}
	p.parseWithCare(text, offset)
}

// parseLast adds the whole records of a line that has no newline yet. The rest is still being written, and is no damage.
func (p *parser) parseLast(text []byte, offset int64) {
	p.number++
	before := len(p.lines)
	p.parseWithCare(bytes.TrimRight(text, " \t\r"), offset)
	whole := slices.DeleteFunc(p.lines[before:], func(line Line) bool { return line.Kind == Lost || line.Kind == Harmless })
	p.lines, p.unfinished = p.lines[:before+len(whole)], &offset
	if len(whole) > 0 { // reading the line again would repeat them
		p.unfinished = new(int64(-1))
	}
}

func (p *parser) parseWithCare(text []byte, offset int64) {
	// A run of NUL bytes can join the start of one record to the end of another.
	if bytes.IndexByte(text, 0) < 0 && p.skim(text) {
		p.addSkimmed(text, offset)
	} else {
		p.parseDamaged(text, offset)
	}
}

// addSkimmed adds the record that was skimmed last.
func (p *parser) addSkimmed(text []byte, offset int64) {
	line, ok := p.line()
	if !ok {
		line = classify(text)
	}
	if len(text) > maxName && max(p.longestName(), line.Record.longestName()) > maxName {
		p.lines = append(p.lines, Line{Kind: Lost, Number: p.number, Oversized: true})
		return
	}
	line = p.add(line, text, offset)
	if p.gatherer != nil {
		p.gatherer.add(&p.outline, line)
	}
}

func (p *parser) add(line Line, text []byte, offset int64) Line {
	line.offset, line.length, line.Number = offset, int32(len(text)), p.number
	if line.Kind != Ignored && p.wanted != forActivity && (p.wanted != forPrompts || line.Kind < Assistant) {
		p.lines = append(p.lines, line)
	}
	return line
}

// reserve makes room for the rest of a range, judging by the share that is done.
// Growing step by step would leave several times as much garbage.
func (p *parser) reserve(share float64) {
	p.lines = reserved(p.lines, share)
	if p.gatherer != nil {
		p.gatherer.calls = reserved(p.gatherer.calls, share)
	}
}

func reserved[T any](values []T, share float64) []T {
	const most = 64 // times as many, in case the start is unlike the rest
	expected := int(float64(len(values)) * min(1/share, most))
	if cap(values) >= min(expected, 2*len(values)) {
		return values
	}
	return slices.Grow(values, expected+expected/16-len(values))
}

// parseDamaged looks for whole records in a line that is not just one.
func (p *parser) parseDamaged(text []byte, offset int64) {
	// The search reads the same bytes again and again. The budget keeps that in
	// proportion to the line.
	budget, damaged := 8*len(text)+10_000, false
	for at := 0; budget > 0; {
		rest := bytes.TrimLeft(text[at:], padding)
		if len(rest) == 0 {
			return
		}
		at = len(text) - len(rest)
		length, whole := measure(rest)
		budget -= max(length, 100)
		// After damage, an object is a record only if no more of its parent follows.
		after := bytes.TrimLeft(rest[length:], padding)
		if whole && (!damaged || len(after) == 0 || after[0] == '{' || after[0] == 0) {
			p.skim(rest[:length])
			p.addSkimmed(rest[:length], offset+int64(at))
			at, damaged = at+length, false
			continue
		}
		if !damaged {
			p.addDamaged(rest, length, offset+int64(at))
			damaged = true
		}
		if !whole {
			length = 1
		}
		next := bytes.Index(rest[length:], []byte(`{"`))
		if next < 0 {
			return
		}
		at += length + next
	}
}

// addDamaged adds a record of which only the first bytes are sound.
func (p *parser) addDamaged(text []byte, sound int, offset int64) {
	// What follows a cut may be the next record, which can pass for a value.
	if next := bytes.Index(text[1:max(sound, 1)], []byte(`{"parentUuid"`)); next >= 0 {
		sound = next + 1
	}
	p.skim(text[:sound])
	p.lines = append(p.lines, Line{Kind: damage(text, &p.outline), Number: p.number})
	if p.gatherer != nil {
		p.gatherer.salvage(&p.outline, span{offset: offset})
	}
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
func damage(text []byte, sound *outline) Kind {
	if kind := sound.kind.String(); kind != "" && !matters(kind) {
		return Harmless
	}
	// The conversation's tree closes over a lost answer or tool result.
	head := text[:min(len(text), 1000)]
	if second := bytes.Index(head[1:], []byte(`{"parentUuid"`)); second >= 0 {
		head = head[:second+1]
	}
	for _, sign := range []string{`"role":"assistant"`, `"type":"assistant"`, `"tool_use_id"`} {
		if startsWith(head, `{"parentUuid"`) && bytes.Contains(head, []byte(sign)) {
			return Harmless
		}
	}
	return Lost
}

func startsWith(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// classify places a record by decoding it in full.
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
	case record.Type == "relocated" && record.MovedTo != "":
		return Line{Kind: Move, Record: record}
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

// shortened copies the start of what was typed, so that the whole is not kept alive.
func shortened(blocks Blocks) Blocks {
	var typed Blocks
	for _, block := range blocks {
		block.Text = withoutContext(block.Text)
		if block.Text != "" {
			typed = append(typed, block)
		}
	}
	text := cmp.Or(typed.Text(), blocks.Text())
	return Blocks{{Type: "text", Text: strings.Clone(strings.ToValidUTF8(text[:min(len(text), MaxText)], ""))}}
}

// withoutContext drops what an editor or Claude Code put before the user's words,
// such as <ide_selection>…</ide_selection>.
func withoutContext(text string) string {
	for {
		start := strings.TrimLeft(text, " \r\n")
		if !strings.HasPrefix(start, "<ide_") && !strings.HasPrefix(start, "<system-reminder>") {
			return text
		}
		tag, _, _ := strings.Cut(start[1:], ">")
		tag, _, _ = strings.Cut(tag, " ")
		_, after, closed := strings.Cut(start, "</"+tag+">")
		if !closed {
			return text
		}
		text = strings.TrimLeft(after, " \r\n")
	}
}
