package objects

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/zlib"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/oid"
)

// ErrDamaged is the error for an object that is missing, cut short or altered.
var ErrDamaged = errors.New("the saved copy is damaged")

// inflater is the buffers for reading one object, which are worth using again.
type inflater struct {
	packed, plain *bufio.Reader
	zlib          io.ReadCloser
}

var inflaters = sync.Pool{New: func() any {
	return &inflater{packed: bufio.NewReader(nil), plain: bufio.NewReader(nil)}
}}

func (i *inflater) open(file io.Reader) (kind string, size int64, err error) {
	i.packed.Reset(file)
	if i.zlib == nil {
		i.zlib, err = zlib.NewReader(i.packed)
	} else {
		err = i.zlib.(zlib.Resetter).Reset(i.packed, nil)
	}
	if err != nil {
		i.zlib = nil
		return "", 0, err
	}
	i.plain.Reset(i.zlib)
	header, err := i.plain.ReadSlice(0)
	if err != nil {
		return "", 0, err
	}
	kind, length, _ := strings.Cut(string(header[:len(header)-1]), " ")
	size, err = strconv.ParseInt(length, 10, 64)
	return kind, size, err
}

// Peek calls use with an object's kind, size and bytes. They are not checked
// against the id, so that use can stop early. A failure that does not come from
// the system is taken for damage.
func (db *DB) Peek(id string, use func(kind string, size int64, data io.Reader) error) error {
	err := db.peek(id, use)
	_, fromSystem := errors.AsType[*fs.PathError](err)
	if err == nil || errors.Is(err, errPacked) || fromSystem && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("%w (object %.12s)", ErrDamaged, id)
}

func (db *DB) peek(id string, use func(kind string, size int64, data io.Reader) error) error {
	if !oid.Valid(id) {
		return git.ErrMissing
	}
	file, err := os.Open(db.objectPath(id))
	if errors.Is(err, fs.ErrNotExist) && len(db.packs()) > 0 {
		return db.peekPacked(id, use)
	} else if err != nil {
		return err
	}
	defer file.Close()
	reader := inflaters.Get().(*inflater)
	defer inflaters.Put(reader)
	kind, size, err := reader.open(file)
	if err != nil {
		return err
	}
	return use(kind, size, reader.plain)
}

var errPacked = errors.New("the store has been packed, and git cannot read it")

// peekPacked tells git's own failures, which say nothing of the object, from damage.
func (db *DB) peekPacked(id string, use func(kind string, size int64, data io.Reader) error) error {
	err := db.packed.Read(id, use)
	if err == nil || errors.Is(err, git.ErrMissing) || errors.Is(err, oid.ErrMismatch) {
		return err
	}
	return fmt.Errorf("%w: %w", errPacked, err)
}

func (db *DB) packs() []string {
	entries, _ := os.ReadDir(db.Path("objects", "pack")) // there is none, unless someone has run `git gc` here
	var packs []string
	for _, entry := range entries {
		packs = append(packs, filepath.Join(db.Path("objects", "pack"), entry.Name()))
	}
	return packs
}

// Copy writes an object's bytes out, and fails unless they match their id.
func (db *DB) Copy(to io.Writer, id string) error {
	return db.Peek(id, func(kind string, size int64, data io.Reader) error { return oid.Copy(to, data, id, kind, size) })
}

// Read returns an object's bytes, if they match their id.
func (db *DB) Read(id string) ([]byte, error) {
	var data bytes.Buffer
	err := db.Copy(&data, id)
	return data.Bytes(), err
}

// Size is the length of an object's bytes.
func (db *DB) Size(id string) (length int64, err error) {
	err = db.Peek(id, func(_ string, size int64, _ io.Reader) error {
		length = size
		return nil
	})
	return length, err
}

// Stored is how many bytes an object's own file takes, or zero if it has none.
func (db *DB) Stored(id string) int64 {
	if !oid.Valid(id) {
		return 0
	}
	info, err := os.Stat(db.objectPath(id))
	if err != nil {
		return 0
	}
	return info.Size()
}

// Has reports whether an object is there and starts as one should, without reading it through.
func (db *DB) Has(id string) bool {
	_, err := db.Size(id)
	return !errors.Is(err, ErrDamaged)
}

// Sound reports whether an object has a file of its own, with the right bytes.
func (db *DB) Sound(id string) bool { return db.Stored(id) > 0 && db.Copy(io.Discard, id) == nil }
