package transcript

import "github.com/prewind/prewind/internal/replay"

// Input is what the model asked a tool for.
type Input struct {
	Content *string              // of a Write
	Edits   []replay.Replacement // of an Edit or a MultiEdit
	// Offset and Limit are the lines that a Read asked for; zero if not given.
	Offset, Limit int
	// Ranged reports whether a Read gave either.
	Ranged bool
}

// Input reads the call's arguments from the transcript.
func (t Texts) Input() (Input, error) {
	if t.input.length == 0 {
		return Input{}, t.source.damagedAt(t.input)
	}
	text, err := t.source.read(t.input, nil)
	if err != nil {
		return Input{}, err
	}
	input, ok := decodeInput(&cursor{text: text})
	if !ok {
		return Input{}, t.source.damagedAt(t.input)
	}
	return input, nil
}

func decodeInput(c *cursor) (input Input, ok bool) {
	var single editFields
	for name := range c.fields() {
		switch string(name) {
		case "content":
			if c.peek() == '"' {
				input.Content = new(c.string())
			}
		case "edits":
			for range c.elements() {
				input.Edits = append(input.Edits, decodeEdit(c))
			}
		case "offset":
			input.Ranged = input.Ranged || c.peek() != 'n'
			input.Offset = c.integer()
		case "limit":
			input.Ranged = input.Ranged || c.peek() != 'n'
			input.Limit = c.integer()
		default:
			single.decode(c, name)
		}
	}
	if single.complete() && len(input.Edits) == 0 {
		input.Edits = []replay.Replacement{single.Replacement}
	}
	return input, c.finished()
}

func decodeEdit(c *cursor) replay.Replacement {
	var edit editFields
	for name := range c.fields() {
		edit.decode(c, name)
	}
	if !edit.complete() {
		c.fail()
	}
	return edit.Replacement
}

// editFields is a replacement as it is read, so that a missing string does not pass for an empty one.
type editFields struct {
	replay.Replacement
	hasOld, hasNew bool
}

func (e *editFields) complete() bool { return e.hasOld && e.hasNew }

func (e *editFields) decode(c *cursor, name []byte) {
	switch string(name) {
	case "old_string":
		e.hasOld = c.peek() == '"'
		e.Old = c.string()
	case "new_string":
		e.hasNew = c.peek() == '"'
		e.New = c.string()
	case "replace_all":
		value := string(c.raw())
		e.All = value == "true" || value == `"true"`
	}
}
