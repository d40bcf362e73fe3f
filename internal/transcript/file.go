// Package transcript reads Claude Code's JSON Lines files. It streams over a
// file once to learn where each record is and what part it plays, and decodes
// the large ones only when they are asked for.
package transcript

import (
	"bytes"
	"context"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
)

// File is an indexed transcript, up to the length that it had when it was last read.
type File struct {
	Path  string
	Lines []Line // in file order, less the records that play no part

	source   *source
	activity atomic.Pointer[Activity] // nil unless it was asked for
	next     bookmark
}

// bookmark is where reading goes on, once more has been written.
type bookmark struct {
	offset int64 // of the start of a line; negative if there is no going on
	lines  int32 // before it
	// before are the bytes just before it, which show that the file has only grown.
	before string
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

// Parse is like OpenWithActivity for a transcript in memory. The name is only for messages.
func Parse(ctx context.Context, name string, data []byte, progress func(share float64)) (*File, error) {
	f := &File{Path: name, source: &source{path: name, memory: bytes.NewReader(data)}}
	return f, f.read(ctx, io.NewSectionReader(f.source.memory, 0, int64(len(data))), progress, forBoth)
}

// open reads the lines from an offset on.
func open(ctx context.Context, path string, start int64, progress func(share float64), wanted purpose) (*File, error) {
	file, info, err := host.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f := &File{Path: path, source: &source{path: path, info: info}, next: bookmark{offset: start}}
	return f, f.read(ctx, io.NewSectionReader(file, 0, info.Size()), progress, wanted)
}

// Extend adds the Lines that have been written since. It reports false, and changes nothing,
// if the file has done anything but grow: then it has to be opened again.
func (f *File) Extend(ctx context.Context) (bool, error) {
	file, info, err := host.Open(f.Path)
	if err != nil {
		return false, nil // opening it again says what is wrong
	}
	defer file.Close()
	whole := io.NewSectionReader(file, 0, info.Size())
	if f.next.offset < 0 || !os.SameFile(f.source.info, info) || bytesBefore(whole, f.next.offset) != f.next.before {
		return false, nil
	}
	return true, f.read(ctx, whole, nil, forLines)
}

// KeepPrompts frees the Lines that OpenPrompts would have left out. The file can then be extended no more.
func (f *File) KeepPrompts() {
	f.Lines, f.next.offset = slices.Clone(slices.DeleteFunc(f.Lines, func(line Line) bool { return line.Kind >= Assistant })), -1
}

func bytesBefore(file io.ReaderAt, offset int64) string {
	text := make([]byte, min(offset, 256))
	length, _ := file.ReadAt(text, offset-int64(len(text))) // a file that has shrunk gives less
	return string(text[:length])
}

// read parses the rest of the file, in as many parts as there are cores. After an error, nothing has changed.
func (f *File) read(ctx context.Context, file *io.SectionReader, progress func(share float64), wanted purpose) error {
	var done atomic.Int64
	report := func(read int64) {
		if progress != nil {
			progress(float64(done.Add(read)) / float64(file.Size()))
		}
	}
	start := f.next.offset
	length := max(file.Size()-start, 0)
	count := min(int64(runtime.GOMAXPROCS(0)), length>>19+1)
	parts, errs := make([]*parser, count), make([]error, count)
	parallel.Each(len(parts), func(i int) {
		from, to := start+length*int64(i)/count, start+length*int64(i+1)/count
		parts[i] = newParser(f.source, wanted)
		errs[i] = parts[i].parseRange(ctx, file, from, to, report)
	})

	var gathered []*gatherer
	next, added := bookmark{offset: start + length, lines: f.next.lines}, 0
	for i, part := range parts {
		if errs[i] != nil {
			return errs[i]
		}
		for j := range part.lines {
			part.lines[j].Number += next.lines
		}
		next.lines, added = next.lines+part.number, added+len(part.lines)
		if part.unfinished != nil {
			next.offset, next.lines = *part.unfinished, next.lines-1
		}
	}
	f.Lines = slices.Grow(f.Lines, added)
	for i, part := range parts {
		f.Lines, gathered = append(f.Lines, part.lines...), append(gathered, part.gatherer)
		parts[i] = nil // so that what it decoded can be freed
	}
	next.before = bytesBefore(file, max(next.offset, 0))
	f.next = next
	f.ForgetActivity()
	if wanted != forLines {
		f.activity.Store(joinActivity(gathered))
	}
	return nil
}

// Close gives up the file's descriptor, if it has one. A later read takes another
// from the few that all transcripts share.
func (f *File) Close() error {
	f.source.close()
	return nil
}

// parseRange parses the lines that start within a range of the file.
func (p *parser) parseRange(ctx context.Context, file *io.SectionReader, from, to int64, report func(int64)) error {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	reported := from
	err := scan(file, from, to, buffer[:min(max(to-from, 0)+4096, bufferSize)], func(line rawLine) bool {
		p.parseLine(line, line.next() > file.Size())
		if line.next()-reported <= 4<<20 {
			return true
		}
		report(line.next() - reported)
		reported = line.next()
		p.reserve(float64(reported-from) / float64(to-from))
		return ctx.Err() == nil
	})
	if err == nil && reported > from {
		return ctx.Err()
	}
	return err
}

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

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
