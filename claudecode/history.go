package claudecode

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// saved is one checkpoint's records in the transcript.
type saved struct {
	id        string
	snapshots []int // lines, of which the last whole update counts, or else the last
	deltas    []*transcript.Tracked
	bySkill   []string // the keys of deltas that the main conversation did not cause
	damaged   []int32  // the numbers of the lines of snapshots that could not be decoded

	transcript.SnapshotRecord
}

// findCheckpoints groups the file-history records by checkpoint, undecoded.
func findCheckpoints(t *tree) []*saved {
	ids := make(map[transcript.Key]string, len(t.prompts))
	for _, prompt := range t.prompts {
		ids[transcript.KeyOf(prompt.ID)] = prompt.ID
	}
	var all []*saved
	byID := make(map[transcript.Key]*saved, len(t.prompts))
	for i, line := range t.lines {
		if line.Kind != transcript.Snapshot && line.Kind != transcript.Delta {
			continue
		}
		c := byID[line.ID]
		if c == nil {
			if c = (&saved{id: ids[line.ID]}); c.id == "" {
				c.id = "line " + strconv.Itoa(int(line.Number)) // no prompt, but a place under the cap
			}
			byID[line.ID] = c
		}
		if line.Kind == transcript.Delta {
			c.deltas = append(c.deltas, &transcript.Tracked{Key: line.Record.DeltaPath, Backup: line.Record.Backup.Value})
			if _, ok := t.seen[transcript.KeyOf(line.Record.DeltaCall)]; !ok {
				c.bySkill = append(c.bySkill, line.Record.DeltaPath)
			}
		} else if c.snapshots = append(c.snapshots, i); len(c.snapshots) == 1 {
			all = append(all, c)
		}
	}
	return all
}

// decodeCheckpoints reads the snapshots and merges their deltas into them, unless that was done last time.
func (m *memory) decodeCheckpoints(file *transcript.File, all []*saved) {
	var fresh []*saved
	for _, c := range all {
		if known := m.decoded[c.snapshots[0]]; known != nil && len(known.snapshots) == len(c.snapshots) && len(known.deltas) == len(c.deltas) {
			c.SnapshotRecord, c.damaged = known.SnapshotRecord, known.damaged
		} else {
			fresh = append(fresh, c)
		}
	}
	const share = 8 // checkpoints that are worth a core
	workers := min(runtime.GOMAXPROCS(0), (len(fresh)+share-1)/share)
	for len(m.readers) < workers {
		m.readers = append(m.readers, file.Snapshots())
	}
	readers := m.readers[len(m.readers)-workers:] // the last has met the entries that new checkpoints repeat
	m.decoded = make(map[int]*saved, len(all))
	for _, c := range all {
		m.decoded[c.snapshots[0]] = c
	}
	parallel.Each(len(readers), func(worker int) {
		snapshots := readers[worker]
		for _, c := range fresh[len(fresh)*worker/len(readers) : len(fresh)*(worker+1)/len(readers)] {
			for _, at := range slices.Backward(c.snapshots) {
				record, err := snapshots.Read(file.Lines[at])
				if err != nil {
					c.damaged = append(c.damaged, file.Lines[at].Number)
				} else if c.ID == "" || record.Update {
					c.SnapshotRecord, c.Entries = record, slices.Clone(record.Entries)
				}
				// Old versions can write a snapshot after its own update, which still wins.
				if c.Update {
					break
				}
			}
			c.merge()
		}
	})
}

func (c *saved) merge() {
	if len(c.deltas) == 0 {
		return
	}
	has := make(map[string]bool, len(c.Entries))
	for _, entry := range c.Entries {
		has[entry.Key] = true
	}
	for _, delta := range c.deltas {
		if !has[delta.Key] {
			c.Entries, has[delta.Key] = append(c.Entries, delta), true
		}
	}
}

// launchFolder picks the folder that relative keys start from. The records name
// only the shell's folder, which `cd` moves, so an entry that proves one wins:
// by its real parent, or in old versions by its name, a hash of its path.
func launchFolder(t *tree, latest []*transcript.Tracked, transcriptPath string) string {
	var folders []string
	for _, line := range t.lines {
		if line.Record != nil && line.Record.Cwd != "" && !slices.Contains(folders, line.Record.Cwd) {
			folders = append(folders, line.Record.Cwd)
		}
	}
	if len(folders) < 2 {
		return cmp.Or(folders...)
	}
	for _, entry := range slices.Backward(latest) {
		for _, folder := range folders {
			name := pathname.From(pathname.From("", folder), entry.Key)
			sum := sha256.Sum256([]byte(pathname.Display(name)))
			if name != pathname.From("", entry.Key) && (entry.RealParent != "" && pathname.From("", entry.RealParent) == path.Dir(name) ||
				strings.HasPrefix(entry.Name, hex.EncodeToString(sum[:8]))) {
				return folder
			}
		}
	}
	filed := filepath.Base(filepath.Dir(transcriptPath))
	return folders[max(slices.IndexFunc(folders, func(f string) bool { return slug(f) == filed[:min(len(filed), longestSlug)] }), 0)]
}

// converter turns the transcript's entries into the model's, which go by
// absolute path and in the order that their paths became tracked.
type converter struct {
	folder  string
	entries map[*transcript.Tracked]ranked
	ranks   map[string]int
	paths   []string
	backups map[string]bool
}

type ranked struct {
	*checkpoint.Entry
	rank int
}

func newConverter(folder string) *converter {
	return &converter{folder: folder, entries: map[*transcript.Tracked]ranked{}, ranks: map[string]int{}, backups: map[string]bool{}}
}

func (c *converter) rank(key string) (name string, rank int) {
	name = pathname.From(c.folder, key)
	if c.ranks[name] == 0 {
		c.paths = append(c.paths, name)
		c.ranks[name] = len(c.paths)
	}
	return name, c.ranks[name] - 1
}

func (c *converter) convert(from *saved) checkpoint.Checkpoint {
	entries := make([]*checkpoint.Entry, len(c.paths), len(c.paths)+len(from.deltas))
	for _, tracked := range from.Entries {
		entry, ok := c.entries[tracked]
		if !ok {
			entry.Entry = &checkpoint.Entry{Backup: tracked.Name, Version: tracked.Version, Failed: tracked.Failed}
			if entry.Path, entry.rank = c.rank(tracked.Key); tracked.RealParent != "" {
				entry.RealParent = pathname.From("", tracked.RealParent)
			}
			c.entries[tracked], c.backups[tracked.Name] = entry, true
		}
		if entry.rank == len(entries) {
			entries = append(entries, nil)
		}
		entries[entry.rank] = entry.Entry
	}
	var bySkill []string
	for _, key := range from.bySkill {
		bySkill = append(bySkill, pathname.From(c.folder, key))
	}
	return modelInternals.NewCheckpoint(from.id, entries, bySkill...)
}

// lost reports whether a checkpoint must be left out, so that a restore there
// is unknown. One with no whole snapshot must not pass for empty. And no
// process stops tracking a path, so one that tracks what the latest does not
// belonged to an earlier process, although nothing else showed that.
func (c *saved) lost(live bool, latest map[string]bool) bool {
	return c.ID == "" || live && len(c.Entries) > 0 && !latest[c.Entries[0].Key]
}

// respell gives a recorded folder the spelling that the disk has for it, where
// the two differ only in ways that the file system ignores.
func (c *converter) respell(disk checkpoint.Disk) {
	for _, entry := range c.entries {
		if entry.RealParent == "" || entry.RealParent == path.Dir(entry.Path) {
			continue
		}
		if folder, err := disk.Stat(path.Dir(entry.Path)); err == nil && strings.EqualFold(folder.Real, entry.RealParent) &&
			host.SameFolder(host.Native(folder.Real), host.Native(entry.RealParent)) {
			entry.RealParent = folder.Real
		}
	}
}

// plainName reports whether a name from a transcript stays inside the folder
// that it is joined to.
func plainName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `/\`)
}
