package transcript

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"time"

	"github.com/prewind/prewind/internal/host"
)

// Opening returns the first user records of a transcript, up to the first that
// enough accepts, without reading the rest.
func Opening(path string, enough func(*Record) bool) ([]*Record, error) {
	file, info, err := host.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var records []*Record
	var p parser
	err = scan(io.NewSectionReader(file, 0, info.Size()), 0, info.Size(), make([]byte, 16<<10), func(raw rawLine) bool {
		p.lines = p.lines[:0]
		p.parseLine(raw, false)
		for _, line := range p.lines {
			if line.Kind != User {
				continue
			}
			records = append(records, line.Record)
			if enough(line.Record) {
				return false
			}
		}
		return true
	})
	return records, err
}

// Ends reads a little from either end of a transcript, which is enough to tell
// whose it is.
type Ends struct {
	Path string
	Size int64
}

// First is the folder and the time of the first record that names a folder. They
// are zero if there is none, or if the file cannot be read.
func (e Ends) First() (cwd string, at time.Time) {
	e.each(0, 4<<10, func(o *outline) bool {
		cwd, at = o.cwd.String(), o.timestamp.time()
		return cwd == ""
	})
	return cwd, at
}

// LastFolder is the folder of the last record that names one, or empty.
func (e Ends) LastFolder() (cwd string) {
	for length := int64(16 << 10); ; length *= 16 {
		e.each(max(e.Size-length, 0), 16<<10, func(o *outline) bool {
			cwd = cmp.Or(o.relocated.String(), o.cwd.String(), cwd)
			return true
		})
		if cwd != "" || length >= e.Size {
			return cwd
		}
	}
}

// each visits the whole records from an offset on, until visit returns false.
func (e Ends) each(from, buffer int64, visit func(*outline) bool) {
	file, _, err := host.Open(e.Path)
	if err != nil {
		return
	}
	defer file.Close()
	var s skimmer
	_ = scan(io.NewSectionReader(file, 0, e.Size), from, e.Size, make([]byte, buffer), func(line rawLine) bool {
		whole := !line.oversized && s.skim(bytes.TrimLeft(line.text, padding))
		return !whole || visit(&s.outline)
	})
}

// Head is the activity in the records that start within the first bytes.
func (e Ends) Head(length int64) *Activity { return e.activity(0, length) }

// Tail is the activity in the records that start within the last bytes.
func (e Ends) Tail(length int64) *Activity { return e.activity(max(e.Size-length, 0), e.Size) }

// activity is empty if the file cannot be read.
func (e Ends) activity(from, to int64) *Activity {
	file, info, err := host.Open(e.Path)
	if err != nil {
		return new(Activity)
	}
	defer file.Close()
	p := newParser(&source{path: e.Path, info: info}, forActivity)
	_ = p.parseRange(context.Background(), io.NewSectionReader(file, 0, e.Size), from, to, func(int64) {})
	return joinActivity([]*gatherer{p.gatherer})
}
