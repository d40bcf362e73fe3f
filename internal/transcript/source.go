package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/prewind/prewind/internal/host"
)

// source is a transcript that can be read at any time, from any goroutine.
type source struct {
	path string
	info fs.FileInfo
	file *os.File // nil unless the source is among the opened
	// memory, if set, is the transcript, which then has no file.
	memory *bytes.Reader
}

// maxOpened is how many descriptors all sources hold between them.
const maxOpened = 16

// opened are the sources that hold a descriptor, oldest first.
var opened struct {
	sync.Mutex
	sources []*source
}

// descriptor opens the file if need be, at the cost of the one that was opened longest ago.
func (s *source) descriptor() (*os.File, error) {
	opened.Lock()
	defer opened.Unlock()
	if s.file != nil {
		return s.file, nil
	}
	file, info, err := host.Open(s.path)
	if err != nil {
		return nil, err
	}
	if s.info != nil && !os.SameFile(s.info, info) {
		file.Close()
		return nil, fmt.Errorf("%s was replaced while it was being read", s.path)
	}
	if len(opened.sources) == maxOpened {
		opened.sources[0].closeLocked()
	}
	s.file, s.info, opened.sources = file, info, append(opened.sources, s)
	return file, nil
}

func (s *source) close() {
	opened.Lock()
	defer opened.Unlock()
	s.closeLocked()
}

func (s *source) closeLocked() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
		opened.sources = slices.DeleteFunc(opened.sources, func(other *source) bool { return other == s })
	}
}

// span is where some text lies in a transcript. The zero span is nowhere.
type span struct {
	offset int64
	length int32
}

// read reads a span into buffer, which it grows as needed.
func (s *source) read(at span, buffer []byte) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], int(at.length))[:at.length]
	if s.memory != nil {
		_, err := io.ReadFull(io.NewSectionReader(s.memory, at.offset, int64(at.length)), buffer)
		return buffer, err
	}
	for {
		file, err := s.descriptor()
		if err != nil {
			return nil, err
		}
		_, err = file.ReadAt(buffer, at.offset)
		if !errors.Is(err, os.ErrClosed) { // by another goroutine, to make room
			return buffer, err
		}
	}
}

// decodeAt decodes a span as JSON.
func decodeAt[T any](s *source, at span) (value T, err error) {
	if at.length >= longLine {
		longLines.Lock()
		defer longLines.Unlock()
	}
	text, err := s.read(at, nil)
	if err != nil {
		return value, err
	}
	if json.Unmarshal(text, &value, lenient) != nil {
		return *new(T), s.damagedAt(at)
	}
	return value, nil
}

func (s *source) damagedAt(at span) error {
	return fmt.Errorf("%s, byte %d: %w", s.path, at.offset, errDamaged)
}
