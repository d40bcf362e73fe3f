package transcript

import "errors"

// Tracked is one path of a snapshot, under the key that the transcript uses.
type Tracked struct {
	Key string
	Backup
}

// SnapshotRecord is a checkpoint as the transcript has it.
type SnapshotRecord struct {
	ID        string
	Time      string
	Untracked bool
	Update    bool       // whether it repeats a snapshot, to add a first edit
	Entries   []*Tracked // valid until the next Read
}

// Snapshots reads snapshot records. An entry that several of them repeat comes
// as the same pointer each time. It is for one goroutine.
type Snapshots struct {
	file    *File
	buffer  []byte
	skimmer skimmer
}

// Snapshots returns a reader of the file's snapshots.
func (f *File) Snapshots() *Snapshots { return &Snapshots{file: f} }

var errDamaged = errors.New("the record is damaged")

// Read decodes one snapshot.
func (s *Snapshots) Read(line Line) (_ SnapshotRecord, err error) {
	s.buffer, err = s.file.Bytes(line, s.buffer)
	if err != nil {
		return SnapshotRecord{}, err
	}
	if !s.skimmer.skim(s.buffer) || s.skimmer.snapshots.faulty {
		return SnapshotRecord{}, errDamaged
	}
	return s.skimmer.snapshot, nil
}

// snapshotDecoder decodes each distinct entry once. A snapshot repeats nearly all
// of the one before it, so most entries cost one comparison of bytes.
type snapshotDecoder struct {
	seen     map[string]*writtenEntry // by text
	previous []*writtenEntry
	entries  []*Tracked
	// faulty says that the last snapshot had an entry of the wrong shape.
	faulty bool
}

// writtenEntry is an entry with its text, from its key to its closing brace.
type writtenEntry struct {
	text    string
	tracked *Tracked
}

func (d *snapshotDecoder) decode(c *cursor, record *SnapshotRecord) {
	d.faulty = false
	for name := range c.fields() {
		switch string(name) {
		case "messageId":
			record.ID = c.string()
		case "timestamp":
			record.Time = c.string()
		case "hasUntrackedChanges":
			record.Untracked = c.isTrue()
		case "trackedFileBackups":
			record.Entries = d.decodeEntries(c)
		}
	}
}

func (d *snapshotDecoder) decodeEntries(c *cursor) []*Tracked {
	d.entries, d.faulty = d.entries[:0], c.peek() != '{' && c.peek() != 'n'
	for more := c.open('{', '}'); more; more = c.more('}') {
		c.peek()
		i := len(d.entries)
		if i == len(d.previous) {
			d.previous = append(d.previous, nil)
		}
		if entry := d.previous[i]; entry != nil && startsWith(c.text[c.at:], entry.text) {
			c.at += len(entry.text)
		} else {
			d.previous[i] = d.decodeEntry(c)
		}
		if d.previous[i] == nil {
			d.faulty = true
			continue
		}
		d.entries = append(d.entries, d.previous[i].tracked)
	}
	if d.faulty {
		return nil
	}
	return d.entries
}

// decodeEntry returns nil for an entry that is damaged or has the wrong shape.
func (d *snapshotDecoder) decodeEntry(c *cursor) *writtenEntry {
	start := c.at
	c.name()
	if !startsWith(c.raw(), "{") {
		return nil
	}
	text := c.text[start:c.at]
	if entry := d.seen[string(text)]; entry != nil {
		return entry
	}
	tracked, ok := decodeTracked(&cursor{text: text})
	if !ok {
		return nil
	}
	if d.seen == nil {
		d.seen = map[string]*writtenEntry{}
	}
	entry := &writtenEntry{string(text), tracked}
	d.seen[entry.text] = entry
	return entry
}

func decodeTracked(c *cursor) (_ *Tracked, ok bool) {
	tracked := &Tracked{Key: c.string()}
	c.take(':')
	for name := range c.fields() {
		switch string(name) {
		case "backupFileName":
			// No name means that the file was absent, so a garbled one must not pass for none.
			if c.peek() == '"' {
				tracked.Name = c.string()
			} else if string(c.raw()) != "null" {
				c.fail()
			}
		case "version":
			tracked.Version = c.integer()
		case "backupTime":
			tracked.Time = c.string()
		case "realParentDir":
			tracked.RealParent = c.string()
		case "backupFailed":
			tracked.Failed = c.isTrue()
		}
	}
	return tracked, c.finished()
}
