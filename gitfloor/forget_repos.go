package gitfloor

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/pathname"
)

// A repository that a command removes is saved as files. Its objects are compressed,
// so they have a forgotten content under another blob, and no search for its text finds it.

// looseID is the id of the object that a file in a .git folder holds, or empty.
func looseID(name string) string {
	fan := path.Dir(name)
	id := path.Base(fan) + path.Base(name)
	if !strings.Contains(name, "/.git/") || path.Base(path.Dir(fan)) != "objects" || !oid.Valid(id) {
		return ""
	}
	return id
}

// addLooseObjects adds the saved objects of repositories that have one of the contents.
func (f *Forgetting) addLooseObjects(holders map[string]map[string]bool) {
	for blob, paths := range holders {
		for name := range paths {
			if f.blobs[looseID(name)] && !f.blobs[blob] {
				f.blobs[blob] = true
				f.Copies = slices.AppendSeq(f.Copies, maps.Keys(paths))
			}
		}
	}
	slices.Sort(f.Copies)
}

// findHistories lists the saved .git folders above a path that may still have a version of it.
func (o opened) findHistories(target string, f Forgetting, holders map[string]map[string]bool) []string {
	found := map[string]bool{}
	loose := map[string]map[string]string{} // the blob of each object, by .git folder
	for blob, paths := range holders {
		for name := range paths {
			top, inside, _ := strings.Cut(name, "/.git/")
			dotGit := top + "/.git"
			switch id := looseID(name); {
			case inside == "" || f.blobs[blob] || !pathname.Within(top, target) || pathname.Within(dotGit, target):
			case path.Ext(name) == ".pack":
				found[dotGit] = true
			case id != "" && loose[dotGit] == nil:
				loose[dotGit] = map[string]string{id: blob}
			case id != "":
				loose[dotGit][id] = blob
			}
		}
	}
	for dotGit, objects := range loose {
		for _, blob := range objects {
			if found[dotGit] || o.looseObjectHolds(blob, path.Base(target), f.texts, objects) {
				found[dotGit] = true
				break
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// looseObjectHolds reports whether a saved object has one of some texts, or is a tree
// whose entry of some name is among the objects that stay.
func (o opened) looseObjectHolds(blob, name string, texts [][]byte, staying map[string]string) (holds bool) {
	_ = o.db.Peek(blob, func(_ string, _ int64, compressed io.Reader) error { // a damaged one gives nothing back
		inflated, err := zlib.NewReader(compressed)
		if err != nil {
			return err
		}
		data, err := io.ReadAll(io.LimitReader(inflated, history.MaxText))
		holds = slices.ContainsFunc(texts, func(text []byte) bool { return bytes.Contains(data, text) })
		if _, id, ok := bytes.Cut(data, []byte(" "+name+"\x00")); ok && bytes.HasPrefix(data, []byte("tree ")) {
			for _, length := range []int{20, 32} { // of a SHA-1 and a SHA-256
				holds = holds || staying[hex.EncodeToString(id[:min(length, len(id))])] != ""
			}
		}
		return err
	})
	return holds
}
