package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"
)

// MaxLine is the longest line that is read, in bytes. Real ones reach 15 MB.
const MaxLine = 32 << 20

// Decoded, a small thing can take a hundred times its text, so a line is read only if it has at most so many.
const (
	maxObjects = 1 << 17
	maxValues  = 1 << 21 // in all, and again the lines of its texts
)

// maxName is the longest path or id that is read. Unlike a file's text, it stays in memory.
const maxName = 64 << 10

// longLine is the length from which lines take turns, so that memory does not grow with the number of cores.
const longLine = 4 << 20

// longLines is held while one is in memory.
var longLines sync.Mutex

// rawLine is one line of a file, less its newline.
type rawLine struct {
	// text is valid only while the line is visited. It is just the start if the line is oversized.
	text           []byte
	offset, length int64
	// oversized is set if the line is past a limit.
	oversized bool
}

// next is where the following line starts.
func (l rawLine) next() int64 { return l.offset + l.length + 1 }

// scan visits the lines that start within a range of a file, until visit returns false.
func scan(file *io.SectionReader, from, to int64, buffer []byte, visit func(rawLine) bool) error {
	offset := from
	if from > 0 { // the end of a line belongs to the range that has its start
		length, err := lineLength(file, from-1, buffer[:min(len(buffer), 16<<10)])
		if err != nil {
			return err
		}
		offset += length
	}
	for offset < to {
		scanner := newScanner(io.NewSectionReader(file, offset, file.Size()-offset), buffer)
		for offset < to && scanner.Scan() {
			line := lineOf(scanner.Bytes(), offset)
			if !visit(line) {
				return nil
			}
			offset = line.next()
		}
		if !errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return scanner.Err()
		}
		length, err := lineLength(file, offset, buffer)
		if err != nil {
			return err
		}
		if more, err := visitLong(file, offset, length, visit); !more {
			return err
		}
		offset += length + 1
	}
	return nil
}

// newScanner splits at newlines and drops nothing else, so that lengths add up to offsets.
func newScanner(reader io.Reader, buffer []byte) *bufio.Scanner {
	scanner := bufio.NewScanner(reader)
	scanner.Buffer(slices.Clip(buffer), longLine)
	scanner.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end], nil
		}
		if atEnd && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	return scanner
}

// lineLength is how far it is from an offset to the next newline, or to the end.
func lineLength(file io.ReaderAt, offset int64, buffer []byte) (length int64, _ error) {
	for {
		read, err := file.ReadAt(buffer, offset+length)
		if end := bytes.IndexByte(buffer[:read], '\n'); end >= 0 {
			return length + int64(end), nil
		}
		length += int64(read)
		if errors.Is(err, io.EOF) {
			return length, nil
		} else if err != nil {
			return 0, err
		}
	}
}

// headLength is how much of an oversized line is looked at.
const headLength = 64 << 10

func visitLong(file io.ReaderAt, offset, length int64, visit func(rawLine) bool) (more bool, _ error) {
	longLines.Lock()
	defer longLines.Unlock()
	wanted := length
	if length > MaxLine {
		wanted = headLength
	}
	text := make([]byte, wanted)
	if read, err := file.ReadAt(text, offset); read < len(text) {
		return false, err
	}
	line := lineOf(text, offset)
	line.length, line.oversized = length, line.oversized || length > MaxLine
	return visit(line), nil
}

func lineOf(text []byte, offset int64) rawLine {
	line := rawLine{text: text, offset: offset, length: int64(len(text))}
	if isCrowded(text) {
		line.text, line.oversized = text[:headLength], true
	}
	return line
}

// isCrowded reports whether some JSON has too many objects, values or lines.
func isCrowded(text []byte) bool {
	if len(text) > maxValues && bytes.Count(text, []byte(`\n`)) > maxValues {
		return true
	} else if len(text) <= maxObjects || bytes.Count(text, []byte("{")) <= maxObjects && bytes.Count(text, []byte(",")) <= maxValues {
		return false
	}
	objects, values := 0, 0
	for c := (cursor{text: text}); c.at < len(text); {
		switch text[c.at] {
		case '"':
			c.skipString()
			continue
		case '{':
			objects++
		case ',':
			values++
		}
		c.at++
	}
	return objects > maxObjects || values > maxValues
}
