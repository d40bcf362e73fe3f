// Package transcript reads Claude Code's JSON Lines files. It streams over a
// file once to learn where each record is and what part it plays, and decodes
// the large ones only when they are asked for.
package transcript

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
)

// MaxLine is the longest line that is read, in bytes.
const MaxLine = 256 << 20

// File is an indexed transcript, up to the length that it had when it was opened.
type File struct {
	Path  string
	Lines []Line // in file order, less the records that play no part

	source   *source
	activity *Activity // nil unless it was asked for
}

// Open indexes a transcript. If progress is not nil it is told now and then,
// from any goroutine, what share of the file is done.
func Open(ctx context.Context, path string, progress func(share float64)) (*File, error) {
	return open(ctx, path, 0, progress, forLines)
}

// OpenWithActivity is like Open, and gathers the file's Activity in the same pass.
func OpenWithActivity(ctx context.Context, path string, progress func(share float64)) (*File, error) {
	return open(ctx, path, 0, progress, forBoth)
}

// OpenPrompts is like OpenWithActivity, but leaves answers and results out of the Lines. Those
// that are left say what was sent and when, but not which prompt follows which.
func OpenPrompts(ctx context.Context, path string, progress func(share float64)) (*File, error) {
	return open(ctx, path, 0, progress, forPrompts)
}

// open reads the lines from an offset on.
func open(ctx context.Context, path string, start int64, progress func(share float64), wanted purpose) (*File, error) {
	file, info, err := host.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, size := &File{Path: path, source: &source{path: path, info: info}}, info.Size()
	var done atomic.Int64
	report := func(read int64) {
		if progress != nil {
			progress(float64(done.Add(read)) / float64(size))
		}
	}
	length := max(size-start, 0)
	count := min(int64(runtime.GOMAXPROCS(0)), length>>19+1)
	parts, errs := make([]*parser, count), make([]error, count)
	parallel.Each(len(parts), func(i int) {
		from, to := start+length*int64(i)/count, start+length*int64(i+1)/count
		parts[i] = newParser(f.source, wanted)
		errs[i] = parts[i].parseRange(ctx, io.NewSectionReader(file, 0, size), from, to, report)
	})

	var lines [][]Line
	var gathered []*gatherer
	before := int32(0)
	for i, part := range parts {
		if errors.Is(errs[i], bufio.ErrTooLong) {
			number := before + part.number + 1
			return nil, fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", path, number, MaxLine>>20)
		}
		if errs[i] != nil {
			return nil, errs[i]
		}
		for j := range part.lines {
			part.lines[j].Number += before
		}
		lines, gathered, before = append(lines, part.lines), append(gathered, part.gatherer), before+part.number
		parts[i] = nil // so that what it decoded can be freed
	}
	f.Lines = slices.Concat(lines...)
	if wanted != forLines {
		f.activity = joinActivity(gathered)
	}
	return f, nil
}

// Close gives up the file's descriptor, if it has one. A later read takes another
// from the few that all transcripts share.
func (f *File) Close() error {
	f.source.close()
	return nil
}

// parseRange parses the lines that start within a range of the file.
func (p *parser) parseRange(ctx context.Context, file *io.SectionReader, from, to int64, report func(int64)) error {
	offset := max(from-1, 0)
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	scanner := newScanner(io.NewSectionReader(file, offset, file.Size()-offset), buffer[:min(to-from+4096, bufferSize)])
	if from > 0 && scanner.Scan() { // the end of a line that belongs to the range before
		offset += int64(len(scanner.Bytes())) + 1
	}
	for reported := offset; offset < to && scanner.Scan(); {
		p.parse(scanner.Bytes(), offset)
		offset += int64(len(scanner.Bytes())) + 1
		if offset-reported > 4<<20 {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			report(offset - reported)
			reported = offset
			p.reserve(float64(offset-from) / float64(to-from))
		}
	}
	return scanner.Err()
}

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// newScanner splits at newlines and drops nothing else, so that lengths add up
// to offsets.
func newScanner(reader io.Reader, buffer []byte) *bufio.Scanner {
	scanner := bufio.NewScanner(reader)
	scanner.Buffer(slices.Clip(buffer), MaxLine)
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

// Bytes reads a record's text into buffer, which it grows as needed.
func (f *File) Bytes(line Line, buffer []byte) ([]byte, error) {
	return f.source.read(line.span(), buffer)
}

// Read decodes a record in full.
func (f *File) Read(line Line) (*Record, error) {
	text, err := f.Bytes(line, nil)
	if err != nil {
		return nil, err
	}
	return decode(text)
}

func decode(text []byte) (*Record, error) {
	record := new(Record)
	return record, json.Unmarshal(text, record, lenient)
}
