package transcript

import "bytes"

// glance places a line by its first and last bytes, if it is one whole record in
// the form that Claude Code writes and of a kind whose body can wait. It costs
// about half of a skim, and is enough where no activity is wanted.
func glance(text []byte) (line Line, ok bool) {
	if !bytes.HasSuffix(text, []byte("}")) || holdsSecondRecord(text) {
		return line, false
	}
	if kind, ok := quotedAfter(text, `{"type":"`); ok {
		if string(kind) != "file-history-snapshot" {
			return line, !matters(string(kind))
		}
		id, ok := firstQuotedAfter(text[:min(len(text), 200)], `"snapshot":{"messageId":"`)
		return Line{Kind: Snapshot, ID: keyOf(id)}, ok
	}
	if parent, ok := quotedAfter(text, `{"parentUuid":"`); ok {
		line.Parent = keyOf(parent)
	} else if !bytes.HasPrefix(text, []byte(`{"parentUuid":null,`)) {
		return line, false
	}
	nested := 1 + bytes.IndexByte(text[1:], '{')
	head, body := text[:nested], text[nested:]
	line.Sidechain = bytes.Contains(head, []byte(`"isSidechain":true`))
	isMessage := bytes.HasSuffix(head, []byte(`,"message":`))
	isAttachment := bytes.HasSuffix(head, []byte(`,"attachment":`)) && startsWith(body, `{"type":"`)
	var id []byte
	switch {
	case isMessage && startsWith(body, `{"role":"user","content":[{"tool_use_id":"`),
		isMessage && startsWith(body, `{"role":"user","content":[{"type":"tool_result"`):
		// What follows the uuid here is the tool's own data, which may hold anything.
		line.Kind = ToolResult
		id, ok = firstQuotedAfter(body, `]},"uuid":"`)
		return line.withID(id), ok
	case isMessage && bytes.Contains(body[:min(len(body), 200)], []byte(`"role":"assistant"`)):
		tool, _ := firstQuotedAfter(body[:min(len(body), 400)], `,"name":"`)
		line.Kind, line.Untracked = Assistant, untracked(string(tool))
	case bytes.HasSuffix(head, []byte(`,"type":"progress","data":`)),
		isAttachment && !startsWith(body, `{"type":"queued_command"`):
		line.Kind = Other
	default:
		return line, false
	}
	// Here the data comes first, so the record's own uuid is the last one, and
	// the fields that close every message follow it.
	at := lastUUID(body)
	if at < 0 || !closed(body[at:]) {
		return line, false
	}
	id, ok = quotedAfter(body[at:], `,"uuid":"`)
	return line.withID(id), ok
}

// lastUUID is where the last uuid field starts. It is near the end, and searching
// forwards from there is several times as fast as searching backwards.
func lastUUID(body []byte) int {
	field := []byte(`,"uuid":"`)
	from := max(len(body)-400, 0)
	at := bytes.Index(body[from:], field[2:])
	if at < 2 || !bytes.HasPrefix(body[from+at-2:], field) || bytes.Contains(body[from+at+1:], field[2:]) {
		return bytes.LastIndex(body, field)
	}
	return from + at - 2
}

func (l Line) withID(uuid []byte) Line {
	l.ID = keyOf(uuid)
	return l
}

// closed reports whether the end of a record closes just one more object than
// it opens, as it does from any of the record's own fields on.
func closed(tail []byte) bool {
	return bytes.Count(tail, []byte("}"))-bytes.Count(tail, []byte("{")) == 1
}

// holdsSecondRecord looks for the start of a record inside a line. Text cannot
// fake one, since a string's quotes are escaped.
func holdsSecondRecord(text []byte) bool {
	for at := 1; ; at++ {
		next := bytes.Index(text[at:], []byte(`{"`))
		if next < 0 {
			return false
		}
		at += next
		rest := text[at:]
		if text[at-1] == '}' || startsWith(rest, `{"parentUuid":`) || startsWith(rest, `{"type":"file-history-`) {
			return true
		}
	}
}

// quotedAfter returns what lies between a prefix and the next quote.
func quotedAfter(text []byte, prefix string) ([]byte, bool) {
	if !startsWith(text, prefix) {
		return nil, false
	}
	value, _, ok := bytes.Cut(text[len(prefix):], []byte(`"`))
	return value, ok && len(value) > 0 && bytes.IndexByte(value, '\\') < 0
}

func firstQuotedAfter(text []byte, marker string) ([]byte, bool) {
	at := bytes.Index(text, []byte(marker))
	if at < 0 {
		return nil, false
	}
	return quotedAfter(text[at:], marker)
}
