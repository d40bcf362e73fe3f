package transcript

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Tracked is one path of a snapshot, under the key that the transcript uses.
type Tracked struct {
	Key string
	Backup
}

// Snapshots decodes snapshot records. Consecutive ones repeat nearly all of
// their entries, so it decodes each distinct entry once and hands out the same
// pointer after that. It is for one goroutine.
type Snapshots struct {
	file    *File
	buffer  []byte
	seen    map[string]*Tracked // by the entry's text, key included
	entries []*Tracked
}

// Snapshots returns a decoder for the file's snapshots.
func (f *File) Snapshots() *Snapshots {
	return &Snapshots{file: f, seen: map[string]*Tracked{}}
}

// SnapshotRecord is a checkpoint as the transcript has it.
type SnapshotRecord struct {
	ID        string
	Time      string
	Untracked bool
	Update    bool       // whether it repeats a snapshot, to add a first edit
	Entries   []*Tracked // valid until the next Read
}

// Read decodes one snapshot.
func (s *Snapshots) Read(line Line) (_ SnapshotRecord, err error) {
	if s.buffer, err = s.file.Bytes(line, s.buffer); err != nil {
		return SnapshotRecord{}, err
	}
	var record struct {
		Snapshot struct {
			ID        string     `json:"messageId"`
			Time      string     `json:"timestamp"`
			Untracked bool       `json:"hasUntrackedChanges"`
			Entries   *Snapshots `json:"trackedFileBackups"`
		} `json:"snapshot"`
		Update bool `json:"isSnapshotUpdate"`
	}
	s.entries, record.Snapshot.Entries = s.entries[:0], s
	err = json.Unmarshal(s.buffer, &record, lenient)
	return SnapshotRecord{record.Snapshot.ID, record.Snapshot.Time, record.Snapshot.Untracked, record.Update, s.entries}, err
}

// UnmarshalJSONFrom reads the object of entries, keeping their order.
func (s *Snapshots) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.Join(err, errors.New("the tracked files are no object"))
	}
	for decoder.PeekKind() == '"' {
		start := decoder.InputOffset()
		key, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		text := bytes.TrimLeft(s.buffer[start:decoder.InputOffset()], ", ")
		entry := s.seen[string(text)]
		if entry == nil {
			entry = new(Tracked)
			if err := errors.Join(json.Unmarshal(text[:len(key)], &entry.Key, lenient), json.Unmarshal(value, &entry.Backup, lenient)); err != nil {
				return err
			}
			s.seen[string(text)] = entry
		}
		s.entries = append(s.entries, entry)
	}
	_, err := decoder.ReadToken()
	return err
}
