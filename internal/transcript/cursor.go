package transcript

import (
	"bytes"
	"iter"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// cursor walks over JSON several times as fast as a decoder, because it jumps
// from quote to quote and copies nothing. It notices text that is cut short or
// runs into other text, but not every fault inside a value that it skips.
//
// A value of another type than the one asked for is skipped, and reads as zero.
// Once the cursor is broken, everything does.
type cursor struct {
	text   []byte
	at     int
	broken bool
}

func (c *cursor) fail() { c.at, c.broken = len(c.text), true }

// peek moves past white space and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' || b != ' ' && b != '\t' && b != '\r' && b != '\n' {
			return b
		}
	}
	return 0
}

// take moves past a byte, if that is what comes next.
func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

// finished reports whether all of the text was read, and made sense.
func (c *cursor) finished() bool { return c.peek() == 0 && c.at == len(c.text) && !c.broken }

// open enters an object or an array, and reports whether it has a first member.
func (c *cursor) open(opener, closer byte) bool {
	if !c.take(opener) {
		c.skip()
		return false
	}
	return !c.take(closer)
}

// more moves on from a member, and reports whether another follows.
func (c *cursor) more(closer byte) bool {
	if c.take(',') {
		return true
	}
	if !c.take(closer) {
		c.fail()
	}
	return false
}

// name reads a field's name, and stops at its value.
func (c *cursor) name() []byte {
	name := c.quoted()
	if name == nil || !c.take(':') {
		c.fail()
	}
	c.peek()
	return name.bytes()
}

// fields yields the names in an object. A value that the loop does not read is skipped.
func (c *cursor) fields() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for more := c.open('{', '}'); more; more = c.more('}') {
			name := c.name()
			value := c.at
			if !yield(name) {
				return
			}
			if c.at == value {
				c.skip()
			}
		}
	}
}

// elements stops at each value of an array. The loop must read it.
func (c *cursor) elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		more := c.open('[', ']')
		for i := 0; more && yield(i); i++ {
			more = c.more(']')
		}
	}
}

// skip moves past one value.
func (c *cursor) skip() {
	switch c.peek() {
	case '"':
		c.skipString()
	case '{', '[':
		c.skipNested()
	default:
		c.word()
	}
}

func (c *cursor) skipString() {
	text, at := c.text, c.at+1
	for {
		next := bytes.IndexByte(text[at:], '"')
		if next < 0 {
			c.fail()
			return
		}
		at += next + 1
		backslashes := 0
		for text[at-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			c.at = at
			return
		}
	}
}

func (c *cursor) skipNested() {
	for depth := 0; c.at < len(c.text); {
		switch c.text[c.at] {
		case '"':
			c.skipString()
			if next := c.peek(); next != ':' && next != ',' && next != '}' && next != ']' {
				c.fail()
			}
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		c.at++
		if depth == 0 {
			return
		}
	}
	c.fail()
}

// word reads a number, true, false or null.
func (c *cursor) word() []byte {
	start := c.at
	for c.at < len(c.text) && inWord(c.text[c.at]) {
		c.at++
	}
	if c.at == start {
		c.fail()
		return nil
	}
	return c.text[start:c.at]
}

func inWord(b byte) bool {
	return 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b == '-' || b == '+' || b == '.' || b == 'E'
}

// raw reads any value, and returns its text.
func (c *cursor) raw() []byte {
	c.peek()
	start := c.at
	c.skip()
	if c.broken {
		return nil
	}
	return c.text[start:c.at]
}

func (c *cursor) isTrue() bool { return string(c.raw()) == "true" }

func (c *cursor) integer() int {
	number, _ := strconv.Atoi(string(c.raw()))
	return number
}

func (c *cursor) quoted() quoted {
	if c.peek() != '"' {
		c.skip()
		return nil
	}
	start := c.at
	c.skipString()
	if c.broken {
		return nil
	}
	return c.text[start:c.at]
}

// string decodes a string. One with a fault inside breaks the cursor.
func (c *cursor) string() string {
	text, err := c.quoted().decode()
	if err != nil {
		c.fail()
	}
	return string(text)
}

func (c *cursor) strings() (all []string) {
	for range c.elements() {
		all = append(all, c.string())
	}
	return all
}

// quoted is a JSON string as it is written, with its quotes. Nil is none.
type quoted []byte

func (q quoted) decode() ([]byte, error) {
	if q == nil {
		return nil, nil
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(q)), q)
	if err == nil {
		return text, nil
	}
	var mended string // of lone surrogates
	err = json.Unmarshal(bytes.Clone(q), &mended, lenient)
	return []byte(mended), err
}

// bytes is the string's value. It is not a copy, unless the string has escapes.
func (q quoted) bytes() []byte {
	if q == nil {
		return nil
	}
	if bytes.IndexByte(q, '\\') < 0 {
		return q[1 : len(q)-1]
	}
	text, _ := q.decode() // a string with a fault reads as empty
	return text
}

func (q quoted) String() string { return string(q.bytes()) }

func (q quoted) is(text string) bool { return string(q.bytes()) == text }

func (q quoted) key() Key { return keyOf(q.bytes()) }

func (q quoted) time() time.Time {
	var parsed time.Time
	if q == nil || parsed.UnmarshalText(q.bytes()) != nil {
		return time.Time{}
	}
	return parsed
}
