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
	"os"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/internal/host"
)

// MaxLine is the longest line that is read, in bytes.
const MaxLine = 256 << 20

// File is an open transcript, up to the length that it had when it was opened.
type File struct {
	Path  string
	Lines []Line // in file order, less the records that play no part

	file *os.File
}

// Open indexes a transcript. If progress is not nil it is told now and then,
// from any goroutine, what share of the file is done.
func Open(ctx context.Context, path string, progress func(share float64)) (*File, error) {
	file, info, err := host.Open(path)
	if err != nil {
		return nil, err
	}
	size := info.Size()
	parts := make([]part, min(int64(runtime.GOMAXPROCS(0)), size>>19+1))
	var done atomic.Int64
	host.Each(len(parts), func(i int) {
		share := func(i int) int64 { return size * int64(i) / int64(len(parts)) }
		parts[i] = index(ctx, file, share(i), share(i+1), size, func(read int64) {
			if progress != nil {
				progress(float64(done.Add(read)) / float64(size))
			}
		})
	})
	f, before := &File{Path: path, file: file}, int32(0)
	for _, part := range parts {
		if errors.Is(part.err, bufio.ErrTooLong) {
			part.err = fmt.Errorf("%s:%d: the line is longer than the limit of %d MiB", path, before+part.count+1, MaxLine>>20)
		}
		if part.err != nil {
			return nil, errors.Join(part.err, file.Close())
		}
		for i := range part.lines {
			part.lines[i].Number += before
		}
		f.Lines, before = append(f.Lines, part.lines...), before+part.count
	}
	return f, nil
}

// Reopen opens a transcript whose lines are known. They stay valid as it grows.
func Reopen(path string, lines []Line) (*File, error) {
	file, _, err := host.Open(path)
	return &File{Path: path, Lines: slices.Clone(lines), file: file}, err
}

// Close releases the file. Lines stay valid, but can no longer be read.
func (f *File) Close() error { return f.file.Close() }

// part is the index of the lines that start within a range of the file.
type part struct {
	lines []Line
	count int32 // of the file's lines, whatever they held
	err   error
}

func index(ctx context.Context, file *os.File, from, to, size int64, report func(read int64)) (p part) {
	offset := max(from-1, 0)
	scanner := newScanner(io.NewSectionReader(file, offset, size-offset), min(size+1, 256<<10))
	if from > 0 && scanner.Scan() { // the end of a line that belongs to the part before
		offset += int64(len(scanner.Bytes())) + 1
	}
	for reported := offset; offset < to && scanner.Scan(); {
		p.count++
		first := len(p.lines)
		p.lines = parse(p.lines, scanner.Bytes())
		for i := first; i < len(p.lines); i++ {
			p.lines[i].offset += offset
			p.lines[i].Number = p.count
		}
		if offset += int64(len(scanner.Bytes())) + 1; offset-reported > 4<<20 {
			if p.err = ctx.Err(); p.err != nil {
				return p
			}
			report(offset - reported)
			reported = offset
		}
	}
	p.err = scanner.Err()
	return p
}

// newScanner splits at newlines and drops nothing else, so that lengths add up
// to offsets.
func newScanner(reader io.Reader, buffer int64) *bufio.Scanner {
	scanner := bufio.NewScanner(reader)
	scanner.Buffer(make([]byte, buffer), MaxLine)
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
	buffer = slices.Grow(buffer[:0], int(line.length))[:line.length]
	_, err := f.file.ReadAt(buffer, line.offset)
	return buffer, err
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

// Opening returns the first user records of a transcript, up to the first that
// enough accepts, without reading the rest.
func Opening(path string, enough func(*Record) bool) ([]*Record, error) {
	file, _, err := host.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var records []*Record
	scanner := newScanner(file, 16<<10)
	for scanner.Scan() {
		for _, line := range parse(nil, scanner.Bytes()) {
			if line.Kind == User {
				if records = append(records, line.Record); enough(line.Record) {
					return records, nil
				}
			}
		}
	}
	return records, scanner.Err()
}
