package gitfloor

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/internal/git"
)

// The store's objects are written here, and not by git, since starting a
// process for each would take longer than all the rest of a hook.

func objectID(kind string, data []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "%s %d\x00", kind, len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}

func (s Store) objectPath(id string) string { return s.path("objects", id[:2], id[2:]) }

func (s Store) hasObject(id string) bool {
	info, err := os.Stat(s.objectPath(id))
	return err == nil && info.Size() > 0 // a power cut can leave an empty one
}

func (s Store) writeObject(kind string, data []byte) (string, error) {
	if id := objectID(kind, data); s.hasObject(id) {
		return id, nil
	}
	return s.streamObject(kind, int64(len(data)), bytes.NewReader(data))
}

var compressors = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return writer
}}

// streamObject stores the first size bytes of some data.
func (s Store) streamObject(kind string, size int64, data io.Reader) (id string, err error) {
	err = s.place(func(file *os.File) (string, error) {
		buffered, hash, compressor := bufio.NewWriter(file), sha1.New(), compressors.Get().(*zlib.Writer)
		defer compressors.Put(compressor)
		compressor.Reset(buffered)
		both := io.MultiWriter(hash, compressor)
		fmt.Fprintf(both, "%s %d\x00", kind, size)
		if _, err := io.CopyN(both, data, size); errors.Is(err, io.EOF) {
			return "", errors.New("it shrank while it was being saved")
		} else if err != nil {
			return "", err
		}
		id = hex.EncodeToString(hash.Sum(nil))
		return s.objectPath(id), cmp.Or(compressor.Close(), buffered.Flush())
	})
	return id, err
}

// folder is a tree that is being built.
type folder struct {
	blobs   map[string]git.Entry
	folders map[string]*folder
}

func newFolder() *folder { return &folder{map[string]git.Entry{}, map[string]*folder{}} }

func (f *folder) add(name string, blob git.Entry) {
	first, rest, deeper := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	if strings.EqualFold(first, ".git") {
		first = "%2e" + first[1:] // git refuses a tree with that name in it
	}
	if !deeper {
		f.blobs[first] = blob
		return
	}
	if f.folders[first] == nil {
		f.folders[first] = newFolder()
	}
	f.folders[first].add(rest, blob)
}

func (s Store) writeTree(f *folder) (string, error) {
	entries := maps.Clone(f.blobs)
	for name, inner := range f.folders {
		id, err := s.writeTree(inner)
		if err != nil {
			return "", err
		}
		entries[name+"/"] = git.Entry{Mode: "40000", ID: id} // git sorts a folder as if it ended in a slash
	}
	var tree []byte
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		tree = fmt.Appendf(tree, "%s %s\x00", entries[name].Mode, strings.TrimSuffix(name, "/"))
		tree, _ = hex.AppendDecode(tree, []byte(entries[name].ID)) // the ids are this package's own
	}
	return s.writeObject("tree", tree)
}
