package objects

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/pathname"
)

// Batch adds objects. None appears under its id before its bytes are on the disk
// for good, and flushing them together costs little more than flushing one.
// Any goroutine may write to it.
type Batch struct {
	db      *DB
	mutex   sync.Mutex
	waiting map[string]string // temporary files, by id
	// Bytes is how much it has added to the repository.
	Bytes int64
}

// NewBatch starts a batch. The caller holds a lock until it has called Flush.
func (db *DB) NewBatch() *Batch { return &Batch{db: db, waiting: map[string]string{}} }

// Has reports whether an object need not be written. One that is damaged has to be.
func (b *Batch) Has(id string) bool {
	b.mutex.Lock()
	waiting := b.waiting[id] != ""
	b.mutex.Unlock()
	return waiting || b.db.Sound(id)
}

// Write adds an object, unless the repository has it.
func (b *Batch) Write(kind string, data []byte) (string, error) {
	if id := oid.Of(kind, data); b.Has(id) {
		return id, nil
	}
	return b.Stream(kind, int64(len(data)), bytes.NewReader(data))
}

var deflaters = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return writer
}}

// Stream adds the first size bytes of some data as an object. It fails with
// io.EOF if there are fewer.
func (b *Batch) Stream(kind string, size int64, data io.Reader) (string, error) {
	hash := oid.New(kind, size)
	temporary, err := b.db.temporary(func(file io.Writer) error {
		buffered := bufio.NewWriterSize(file, int(min(size+64, 256<<10)))
		deflater := deflaters.Get().(*zlib.Writer)
		defer deflaters.Put(deflater)
		deflater.Reset(buffered)
		if _, err := deflater.Write(oid.Header(kind, size)); err != nil {
			return err
		}
		if _, err := io.CopyN(io.MultiWriter(hash, deflater), data, size); err != nil {
			return err
		}
		return errors.Join(deflater.Close(), buffered.Flush())
	})
	if err != nil {
		return "", err
	}
	id := hash.ID()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.waiting[id] != "" {
		return id, os.Remove(temporary)
	}
	b.waiting[id] = temporary
	return id, nil
}

// Flush puts the objects in their places, for good.
func (b *Batch) Flush() error {
	defer b.Discard()
	var files []string
	for _, temporary := range b.waiting {
		files = append(files, pathname.From("", temporary))
	}
	if err := host.Flush(files...); err != nil || len(files) == 0 {
		return err
	}
	folders := map[string]bool{b.db.Dir + "/objects": true}
	for id, temporary := range b.waiting {
		if err := b.db.rename(temporary, b.db.objectPath(id)); err != nil {
			return err
		}
		delete(b.waiting, id)
		folders[b.db.Dir+"/objects/"+id[:2]] = true
		b.Bytes += b.db.Stored(id)
	}
	return host.Flush(slices.Collect(maps.Keys(folders))...)
}

// Discard drops the objects that have not been flushed.
func (b *Batch) Discard() {
	for _, temporary := range b.waiting {
		_ = os.Remove(temporary) // or else the next sweep does
	}
	clear(b.waiting)
}
