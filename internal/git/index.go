package git

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"iter"
	"path"
	"sort"
	"strconv"
	"strings"
	"unsafe"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
)

// Index is the list of a working tree's tracked files. It is read here, and not
// by git, since it also says how each file looked when git last saw it: one walk
// of the tree can then find changes, modes and owners together.
type Index struct {
	Records []Record // by name
	// Written is when git wrote it, in nanoseconds since 1970.
	Written int64
	// Tree is the id of the tree that the records make, if git has noted that.
	Tree string
}

// Record is one entry of the index.
type Record struct {
	// Name is from the top of the working tree. In a sparse index, one that ends
	// in a slash stands for a whole folder.
	Name string
	Mode uint32
	// Conflicted marks one side of a merge that is not yet resolved.
	Conflicted bool
	// Skipped, Assumed and Intended are the skip-worktree, assume-unchanged and intent-to-add bits.
	Skipped, Assumed, Intended bool

	id                string // as bytes
	modified, changed int64
	inode, size       uint32
}

// Entry is the record's mode and id.
func (r *Record) Entry() Entry {
	return Entry{strconv.FormatUint(uint64(r.Mode), 8), hex.EncodeToString([]byte(r.id))}
}

// IsSubmodule reports whether the record stands for another repository.
func (r *Record) IsSubmodule() bool { return r.Mode == 0o160000 }

// Under ranges over the records at or under a name. The empty name is the top.
func (x Index) Under(name string) iter.Seq2[int, *Record] {
	return func(yield func(int, *Record) bool) {
		for at, _ := x.Find(name); at < len(x.Records) && strings.HasPrefix(x.Records[at].Name, name); at++ {
			r := &x.Records[at]
			if (name == "" || len(r.Name) == len(name) || r.Name[len(name)] == '/') && !yield(at, r) {
				return
			}
		}
	}
}

// Find returns the place of the first record with a name, if there is one.
func (x Index) Find(name string) (int, bool) {
	return x.Whole().Find(name)
}

// Part is the records inside one folder, among which a name is quicker to find.
type Part struct {
	records       []Record
	first, prefix int
}

// Whole is the part for the top of the working tree.
func (x Index) Whole() Part { return Part{records: x.Records} }

// Inside narrows a part to a folder, which is named from the part's own.
func (p Part) Inside(folder string) Part {
	if folder == "" {
		return p
	}
	first, _ := p.Find(folder + "/")
	end, _ := p.Find(folder + "0") // the character after the slash
	return Part{p.records[first-p.first : end-p.first], first, p.prefix + len(folder) + 1}
}

// Empty reports whether nothing is tracked in the part's folder.
func (p Part) Empty() bool { return len(p.records) == 0 }

// Find is like [Index.Find], for a name from the part's folder.
func (p Part) Find(name string) (int, bool) {
	at := sort.Search(len(p.records), func(i int) bool { return p.records[i].Name[p.prefix:] >= name })
	return p.first + at, at < len(p.records) && p.records[at].Name[p.prefix:] == name
}

// LeavesOut reports whether a sparse checkout, or the user, has told git not to write a file.
func (x Index) LeavesOut(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, spelling := range []string{name, name + "/"} {
			if at, ok := x.Find(spelling); ok {
				return x.Records[at].Skipped
			}
		}
	}
	return false
}

// Fingerprint is a number that changes with the record's name, id or size.
func (r *Record) Fingerprint() uint64 {
	sum := uint64(r.size) ^ binary.BigEndian.Uint64([]byte(r.id[:8]))
	for i := range len(r.Name) {
		sum = (sum ^ uint64(r.Name[i])) * 1099511628211 // as FNV-1a does
	}
	return sum
}

// Unchanged reports whether a file is sure to be just as git last saw it. If not,
// only its bytes can tell.
func (x Index) Unchanged(r *Record, stat host.Stat) bool {
	if r.modified != stat.Modified || r.size != uint32(stat.Size) || stat.Modified >= x.Written {
		return false
	}
	return stat.Changed == 0 || r.changed == stat.Changed && r.inode == uint32(stat.Inode)
}

const maxIndex = 2 << 30

// ReadIndex reads the index. A repository to which nothing was ever added has an empty one.
func (r Repo) ReadIndex(ctx context.Context) (Index, error) {
	file := r.GitDir() + "/index"
	stat, _ := host.StatOf(file) // reading reports it
	data, err := host.ReadFile(host.Native(file), maxIndex)
	if errors.Is(err, fs.ErrNotExist) {
		return Index{}, nil
	} else if err != nil {
		return Index{}, err
	}
	text := unsafe.String(unsafe.SliceData(data), len(data)) // it runs to megabytes, and is never written to
	for _, idLength := range []int{20, 32} {                 // SHA-1, then SHA-256
		if index, ok := parseIndex(text, idLength); ok {
			index.Written = stat.Modified
			return index, nil
		}
	}
	return r.listIndex(ctx)
}

// parseIndex follows gitformat-index(5). It gives up on a split index, and on
// anything else that needs more than the file's own records.
func parseIndex(data string, idLength int) (index Index, ok bool) {
	const headerLength, statLength = 12, 40
	if len(data) < headerLength || data[:4] != "DIRC" {
		return Index{}, false
	}
	version, count := number(data, 4), int(number(data, 8))
	if version < 2 || version > 4 || count > len(data)/statLength {
		return Index{}, false
	}
	records := make([]Record, count)
	rest, previous := data[headerLength:], ""
	for i := range records {
		fixed := statLength + idLength + 2
		if len(rest) < fixed+4 {
			return Index{}, false
		}
		r := &records[i]
		r.changed = int64(number(rest, 0))*1e9 + int64(number(rest, 4))
		r.modified = int64(number(rest, 8))*1e9 + int64(number(rest, 12))
		r.inode, r.Mode, r.size = number(rest, 20), number(rest, 24), number(rest, 36)
		r.id = rest[statLength : statLength+idLength]
		flags := number(rest, fixed-2) // and the extended ones, if there are any
		r.Assumed, r.Conflicted = flags&(1<<31) != 0, flags&(3<<28) != 0
		if flags&(1<<30) != 0 {
			r.Skipped, r.Intended = flags&(1<<14) != 0, flags&(1<<13) != 0
			fixed += 2
		}
		r.Name, rest, ok = parseName(rest, fixed, version, previous)
		if !ok || min(len(r.Name), 0xfff) != int(flags>>16&0xfff) {
			return Index{}, false
		}
		previous = r.Name
	}
	tree, ok := parseExtensions(rest, idLength)
	return Index{Records: records, Tree: tree}, ok
}

// parseName reads the name that follows a record's fixed part, and returns the next record.
func parseName(record string, fixed int, version uint32, previous string) (name, rest string, ok bool) {
	if version < 4 {
		name, _, ok = strings.Cut(record[fixed:], "\x00")
		padded := (fixed + len(name) + 8) &^ 7
		return name, record[min(padded, len(record)):], ok
	}
	// Version 4 gives how much of the previous name to drop, then the rest of this one.
	at := fixed
	dropped := int(record[at] & 0x7f)
	for record[at]&0x80 != 0 && at+1 < len(record) && dropped <= len(previous) {
		at++
		dropped = (dropped+1)<<7 | int(record[at]&0x7f)
	}
	name, rest, ok = strings.Cut(record[at+1:], "\x00")
	if dropped > len(previous) {
		return "", "", false
	}
	return previous[:len(previous)-dropped] + name, rest, ok
}

// parseExtensions reads the id of the whole tree, and makes sure that no extension has to be understood.
func parseExtensions(rest string, idLength int) (tree string, ok bool) {
	for len(rest) >= idLength+8 {
		optional := 'A' <= rest[0] && rest[0] <= 'Z' || rest[:4] == "sdir"
		length := 8 + int64(number(rest, 4))
		if !optional || length > int64(len(rest)) {
			return "", false
		}
		// The top comes first, with no name. A count of -1 marks it as out of date.
		counts, id, _ := strings.Cut(rest[8:length], "\n")
		if rest[:4] == "TREE" && strings.HasPrefix(counts, "\x00") && !strings.Contains(counts, "-") && len(id) >= idLength {
			tree = hex.EncodeToString([]byte(id[:idLength]))
		}
		rest = rest[length:]
	}
	return tree, len(rest) == idLength // the checksum
}

func number(data string, at int) uint32 { return binary.BigEndian.Uint32([]byte(data[at : at+4])) }

// listIndex asks git for the records. They then lack how each file looked.
func (r Repo) listIndex(ctx context.Context) (index Index, err error) {
	output, err := r.Run(ctx, "ls-files", "-v", "--stage", "-z")
	for _, line := range Fields(output) {
		details, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(details) // tag, mode, id and stage
		if len(fields) != 4 || !oid.Valid(fields[2]) {
			continue
		}
		mode, _ := strconv.ParseUint(fields[1], 8, 32)
		id, _ := hex.DecodeString(fields[2])
		tag := strings.ToUpper(fields[0])
		index.Records = append(index.Records, Record{
			Name: name, Mode: uint32(mode), id: string(id), Conflicted: fields[3] != "0", Skipped: tag == "S", Assumed: tag != fields[0],
		})
	}
	return index, err
}
