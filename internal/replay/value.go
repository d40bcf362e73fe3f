package replay

import (
	"errors"
	"io"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/oid"
)

// value is a content that a path held, or may have.
type value struct {
	history.File
	source history.Source
	detail func() history.File
	// doubt, if set, says why the bytes may not be the file's, even if it held this text.
	doubt string
	// depth is how many others have to be rebuilt to read it, should none of them be at hand.
	depth int
}

// maxDepth bounds that work, and its recursion. A value that would pass it keeps its bytes.
const maxDepth = 64

var (
	absent = &value{}
	// something is a file of which only that is known.
	something = &value{File: history.File{Kind: checkpoint.File}}
)

// whole reports whether all is known of a value: its content, or that it is absent.
func (v *value) whole() bool { return v != nil && (v.ID != "" || !v.HasContent()) }

func (v *value) same(other *value) bool {
	return v != nil && other != nil && (v == other && v != something || v.SameContent(other.File))
}

// load learns the ID of what a source has. It returns something if that cannot be read.
func (h *History) load(file history.File, source history.Source) *value {
	if file.Kind == checkpoint.Absent {
		return absent
	} else if file.ID != "" || !file.HasContent() {
		return &value{File: file, source: source}
	}
	data, err := file.Read()
	if err == nil {
		file.ID, file.Size = h.keep(data), int64(len(data))
	} else if file.Content, err = file.Measured(); err != nil {
		return something
	}
	return &value{File: file, source: source}
}

// loadCommitted is load for a file of git's, which a checkout may have converted.
func (h *History) loadCommitted(name string, file history.File, source history.Source) *value {
	v := h.load(file, source)
	if source == history.InGit && file.ID == "" && v.ID != "" && h.repoOf(name).Converts {
		v.doubt = "git converts its line ends or content, so the file may have differed"
	}
	return v
}

// keep has some bytes at hand for a while, and returns their id.
func (h *History) keep(data []byte) string {
	if id := h.cache.find(data); id != "" { // as when an edit leads to what a backup has
		return id
	}
	id := oid.Blob(data)
	h.cache.put(id, data)
	if h.Look != nil {
		h.Look(id, data)
	}
	return id
}

// text is a file's bytes, or none for an absent one. It fails for anything else.
func (h *History) text(v *value) ([]byte, bool) {
	if v == nil || v.Kind != checkpoint.File || v.ID == "" {
		return nil, v != nil && v.Kind == checkpoint.Absent
	} else if data, ok := h.cache.get(v.ID); ok {
		return data, true
	}
	data, err := v.Read()
	if err == nil {
		h.cache.put(v.ID, data)
	}
	return data, err == nil
}

// built makes a value of some bytes, and does not keep them: work gives them again when they are needed.
func (h *History) built(data []byte, work func() ([]byte, bool)) *value {
	id := h.keep(data)
	source := func(to io.Writer) error {
		data, ok := h.cache.get(id)
		if !ok {
			data, ok = work()
		}
		if !ok {
			return errors.New("its bytes are not known")
		}
		_, err := to.Write(data)
		return err
	}
	return &value{File: history.File{Kind: checkpoint.File, Content: history.Content{ID: id, Size: int64(len(data)), Source: source}}, source: history.InTranscript}
}

// derive builds a value from another's bytes, and passes on any doubt about those. It returns nil if the change fails.
func (h *History) derive(from *value, change func([]byte) ([]byte, bool)) *value {
	work := func() ([]byte, bool) {
		data, ok := h.text(from)
		if !ok {
			return nil, false
		}
		return change(data)
	}
	data, ok := work()
	if !ok {
		return nil
	}
	depth := (from.depth + 1) % maxDepth
	if depth == 0 {
		work = func() ([]byte, bool) { return data, true }
	}
	derived := h.built(data, work)
	derived.doubt, derived.depth = from.doubt, depth
	return derived
}

// doubted is a copy of a value with a doubt, unless it has one.
func (v *value) doubted(doubt string) *value {
	if v == nil || v.doubt != "" {
		return v
	}
	copied := *v
	copied.doubt = doubt
	return &copied
}
