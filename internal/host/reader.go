package host

import (
	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/parallel"
)

// Reader reads paths into the model, and remembers the files, so as to read again only
// those that have changed. The zero value is ready, for one goroutine.
type Reader struct{ recent, earlier map[string]remembered }

type remembered struct {
	stat Stat
	node checkpoint.Node
}

// Forget drops the files that have not been asked for since it was last called.
func (r *Reader) Forget() { r.recent, r.earlier = nil, r.recent }

// ReadAll is Read for many paths, on every core.
func (r *Reader) ReadAll(names []string) map[string]checkpoint.Node {
	read := make([]remembered, len(names))
	parallel.Each(len(names), func(i int) {
		stat, _ := StatOf(names[i]) // then it is not remembered
		if known, ok := r.earlier[names[i]]; ok && known.stat == stat {
			read[i] = known
		} else if stat.Settled() && stat.Mode.IsRegular() {
			read[i] = remembered{stat, Read(names[i])}
		} else {
			read[i].node = Read(names[i])
		}
	})
	if r.recent == nil {
		r.recent = make(map[string]remembered, len(r.earlier))
	}
	found := make(map[string]checkpoint.Node, len(names))
	for i, name := range names {
		found[name] = read[i].node
		if read[i].stat.Exists {
			r.recent[name] = read[i]
		}
	}
	return found
}

// Disk copies into the model the part of the file system that these paths depend on.
func (r *Reader) Disk(names []string) checkpoint.Disk {
	known := r.ReadAll(names)
	return modelInternals.ReadDisk(func(real string) checkpoint.Node {
		if node, ok := known[real]; ok {
			return node
		}
		return Read(real)
	}, names)
}
