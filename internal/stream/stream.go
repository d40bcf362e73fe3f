// Package stream looks for texts in a stream.
package stream

import (
	"bytes"
	"io"
	"slices"
)

// ContainsAny reports whether a stream of some size has any of some texts in it, without holding all of it.
func ContainsAny(data io.Reader, size int64, texts [][]byte) bool {
	longest := 0
	for _, text := range texts {
		longest = max(longest, len(text))
	}
	window, kept := make([]byte, int(min(size, 1<<20))+longest+1), 0
	for {
		read, err := io.ReadFull(data, window[kept:])
		filled := window[:kept+read]
		if slices.ContainsFunc(texts, func(text []byte) bool { return bytes.Contains(filled, text) }) {
			return true
		} else if err != nil {
			return false
		}
		kept = copy(window, filled[len(filled)-longest:])
	}
}
