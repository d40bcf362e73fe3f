package scan

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
)

// Notes are where a Memory is kept between runs. Losing them costs only time.
type Notes interface {
	Note(name string) []byte
	WriteNote(name string, data []byte) error
}

// Memory is what earlier runs learnt by reading a project's files. Any goroutine may use it.
type Memory struct {
	notes Notes
	name  string

	mutex   sync.Mutex
	hashes  map[string]Hashed // by stamp
	used    map[string]bool
	changed bool
	repos   map[string]*fidelities // by the name of their note
	plain   map[string]string      // likewise
}

// Hashed is what is remembered of a file's bytes.
type Hashed struct {
	ID string
	// Stored is the size of the object that a store made of them, or zero.
	Stored int64
}

// NewMemory returns a project's memory, which is read when it is first needed.
func NewMemory(notes Notes, project string) *Memory {
	return &Memory{notes: notes, name: "hashes-" + digest(project), used: map[string]bool{}, repos: map[string]*fidelities{}, plain: map[string]string{}}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// stamp is a text that changes whenever a file does.
func stamp(name string, stat host.Stat) string {
	return digest(fmt.Sprint(name, " ", stat.Inode, stat.Size, stat.Modified, stat.Changed))
}

func (m *Memory) load() {
	if m.hashes != nil {
		return
	}
	m.hashes = map[string]Hashed{}
	for line := range strings.Lines(string(m.notes.Note(m.name))) {
		if fields := strings.Fields(line); len(fields) == 3 && oid.Valid(fields[1]) {
			stored, _ := strconv.ParseInt(fields[2], 10, 64)
			m.hashes[fields[0]] = Hashed{fields[1], stored}
		}
	}
}

// Recall returns what is remembered of a file that still has some Stat.
func (m *Memory) Recall(name string, stat host.Stat) Hashed {
	if !stat.Settled() {
		return Hashed{}
	}
	key := stamp(name, stat)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.load()
	m.used[key] = true
	return m.hashes[key]
}

// Remember notes what a file held. Its Stat must have been Settled before it was read.
func (m *Memory) Remember(name string, stat host.Stat, hashed Hashed) {
	key := stamp(name, stat)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.load()
	m.hashes[key], m.used[key], m.changed = hashed, true, true
}

// hash is the id of a file's bytes, in the form of another id. It is empty if they cannot be read.
func (m *Memory) hash(name string, stat host.Stat, like string) string {
	if id := m.Recall(name, stat).ID; len(id) == len(like) {
		return id
	}
	settled := stat.Settled()
	id, err := Hash(name, stat, like)
	if err == nil && settled {
		m.Remember(name, stat, Hashed{ID: id})
	}
	return id
}

// Hash is the id of a file's bytes or a symlink's target, in the form of another id.
func Hash(name string, stat host.Stat, like string) (string, error) {
	source, size, err := Open(name, stat)
	if err != nil {
		return "", err
	}
	defer source.Close()
	hash := oid.Like(like, "blob", size)
	if _, err := io.CopyN(hash, source, size); err != nil {
		return "", err
	}
	return hash.ID(), nil
}

// Source is Open for a history.Content.
func Source(name string, stat host.Stat) func(io.Writer) error {
	return func(to io.Writer) error {
		if stat.Kind() != checkpoint.Symlink {
			return host.CopyFile(to, name)
		}
		target, err := os.Readlink(host.Native(name))
		if err == nil {
			_, err = io.WriteString(to, target)
		}
		return err
	}
}

// Open reads what git would store of a path: a file's bytes, or a symlink's target.
func Open(name string, stat host.Stat) (source io.ReadCloser, size int64, err error) {
	if stat.Kind() == checkpoint.Symlink {
		target, err := os.Readlink(host.Native(name))
		return io.NopCloser(strings.NewReader(target)), int64(len(target)), err
	}
	file, info, err := host.Open(host.Native(name))
	if err != nil {
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// Write keeps what was learnt for later runs. After a scan of the whole project,
// what was not asked for is out of date, and is dropped.
func (m *Memory) Write(whole bool) {
	if m.changed {
		var text []byte
		for key, hashed := range m.hashes {
			if m.used[key] || !whole {
				text = fmt.Appendf(text, "%s %s %d\n", key, hashed.ID, hashed.Stored)
			}
		}
		_ = m.notes.WriteNote(m.name, text)
	}
	for name, index := range m.plain {
		_ = m.notes.WriteNote(name, []byte(index))
	}
	for name, known := range m.repos {
		if known.changed {
			_ = m.notes.WriteNote(name, known.marshal())
		}
	}
}

// recallPlain is the last of a repository's indexes in which every clean file had its blob's bytes.
func (m *Memory) recallPlain(repo string) string {
	return string(m.notes.Note("plain-" + digest(repo)))
}

func (m *Memory) rememberPlain(repo, index string) { m.plain["plain-"+digest(repo)] = index }

// fidelities are the judgements of one repository's records, by their fingerprint.
type fidelities struct {
	settings string // a digest
	of       map[uint64]fidelity
	changed  bool
}

const fidelityLength = 9 // a fingerprint, then the judgement

func (m *Memory) fidelities(repo, settings string) *fidelities {
	name, settings := "conversions-"+digest(repo), digest(settings)
	if known := m.repos[name]; known != nil && known.settings == settings {
		return known
	}
	data, current := strings.CutPrefix(string(m.notes.Note(name)), settings)
	known := &fidelities{settings: settings, of: make(map[uint64]fidelity, len(data)/fidelityLength)}
	for ; current && len(data) >= fidelityLength; data = data[fidelityLength:] {
		known.of[binary.BigEndian.Uint64([]byte(data[:8]))] = fidelity(data[8])
	}
	m.repos[name] = known
	return known
}

// trim drops the records that the index no longer has, once they are many.
func (f *fidelities) trim(index git.Index) {
	if len(f.of) <= 2*len(index.Records) {
		return
	}
	current := map[uint64]bool{}
	for i := range index.Records {
		current[index.Records[i].Fingerprint()] = true
	}
	maps.DeleteFunc(f.of, func(fingerprint uint64, _ fidelity) bool { return !current[fingerprint] })
}

func (f *fidelities) marshal() []byte {
	data := []byte(f.settings)
	for fingerprint, judged := range f.of {
		data = append(binary.BigEndian.AppendUint64(data, fingerprint), byte(judged))
	}
	return data
}
