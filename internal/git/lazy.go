package git

import (
	"context"
	"crypto/sha1"
	"io"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// Content is a blob's own bytes, of a size that is not known. It has no ID if the repository uses SHA-256.
func (r *Reader) Content(id string) history.Content {
	content := history.Content{Size: -1, Source: func(to io.Writer) error { return r.Copy(to, id) }}
	if len(id) == 2*sha1.Size {
		content.ID = id
	}
	return content
}

// File is an entry as a checkout would write it at a path. Nothing is read or run until its Source is called.
func (r *Reader) File(name string, entry Entry, conversion Conversion) history.File {
	file := entry.File()
	switch {
	case file.Kind == checkpoint.File && conversion != Verbatim:
		file.Size = -1
		file.Source = func(to io.Writer) error { return r.repo.checkOut(to, r.repo.Relative(name), entry.ID) }
	case file.HasContent():
		file.Content = r.Content(entry.ID)
	}
	return file
}

// Blob finds the only blob whose id starts with some digits.
func (r *Reader) Blob(prefix string) (history.Content, bool) {
	if len(prefix) < 4 || strings.Trim(prefix, "0123456789abcdef") != "" {
		return history.Content{}, false
	}
	id := r.complete(prefix)
	content := r.Content(id)
	err := r.Read(id, func(_ string, size int64, _ io.Reader) error { // which also lets the process end when idle
		content.Size = size
		return nil
	})
	if err != nil {
		return history.Content{}, false
	}
	return content, true
}

// complete is the whole id of a blob, or else one that no object has.
func (r *Reader) complete(prefix string) string {
	none := strings.Repeat("0", 2*sha1.Size)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.start() != nil {
		return none
	}
	_, _ = io.WriteString(r.ask, prefix+"^{blob}\n") // if it fails, there is no answer
	header, _ := r.answers.ReadString('\n')
	fields := strings.Fields(header) // id, kind and size
	if len(fields) != 3 {
		return none
	}
	size, _ := strconv.Atoi(fields[2])
	_, _ = r.answers.Discard(size + 1) // a short read fails the next request
	return fields[0]
}

// Resized reports whether any tracked file had another size than its blob when
// git last saw it, which shows that it was converted on the way in.
func (r Repo) Resized(ctx context.Context, index Index) (bool, error) {
	ids := make([]string, len(index.Records))
	for i := range ids {
		ids[i] = index.Records[i].Entry().ID
	}
	sizes, err := r.Sizes(ctx, ids)
	for i, record := range index.Records {
		size, present := sizes[ids[i]]
		if present && record.size != 0 && record.size != uint32(size) && !record.IsSubmodule() {
			return true, err
		}
	}
	return false, err
}
