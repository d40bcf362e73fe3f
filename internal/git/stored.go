package git

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/parallel"
)

// Kinds says what each of some objects is, such as "blob". Those that are missing are left out.
func (r Repo) Kinds(ctx context.Context, ids []string) (map[string]string, error) {
	kinds := make(map[string]string, len(ids))
	if len(ids) == 0 {
		return kinds, nil
	}
	answers, err := r.Feed(ctx, lines(ids), "cat-file", "--buffer", "--batch-check=%(objectname) %(objecttype)")
	for line := range strings.Lines(answers) {
		id, kind, _ := strings.Cut(strings.TrimSpace(line), " ")
		if kind != "missing" {
			kinds[id] = kind
		}
	}
	return kinds, err
}

// Loose lists the objects that have a file of their own.
func (r Repo) Loose() (ids []string) {
	objects := r.CommonDir() + "/objects/"
	folders, _ := host.ReadFolder(objects) // git reports a repository that cannot be read
	for _, folder := range folders {
		if len(folder.Name) != 2 {
			continue
		}
		files, _ := host.ReadFolder(objects + folder.Name)
		for _, file := range files {
			if id := folder.Name + file.Name; oid.Valid(id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// Written says when each of some loose objects was last written.
func (r Repo) Written(ids []string) []time.Time {
	objects, times := r.CommonDir()+"/objects/", make([]time.Time, len(ids))
	parallel.Each(len(ids), func(i int) { times[i] = modified(objects + ids[i][:2] + "/" + ids[i][2:]) })
	return times
}

func modified(file string) time.Time {
	stat, _ := host.StatOf(file) // one that has just gone counts as very old
	return time.Unix(0, stat.Modified)
}

// Pack is a file of many objects. See gitformat-pack(5).
type Pack struct {
	// Count is how many objects it has.
	Count   int
	Written time.Time
	// Cruft is set if nothing led to its objects when it was made.
	Cruft bool

	stem     string // the path of its files, less their endings
	idLength int    // in bytes
}

// Packed is an object in a pack.
type Packed struct {
	ID      string
	Written time.Time
}

// The layout of a pack's index and of a cruft pack's table of times, in bytes.
const (
	packIndexMagic = "\xfftOc\x00\x00\x00\x02"
	packIDsStart   = len(packIndexMagic) + 256*4
	packTimesStart = 12
)

// Packs lists the repository's own packs, less any whose index cannot be read.
func (r Repo) Packs() (packs []Pack) {
	folder := r.CommonDir() + "/objects/pack/"
	files, _ := host.ReadFolder(folder) // there may be none
	for _, file := range files {
		name, isIndex := strings.CutSuffix(file.Name, ".idx")
		id := name[strings.LastIndexByte(name, '-')+1:]
		if !isIndex || !oid.Valid(id) {
			continue
		}
		stem := folder + name
		header := string(section(stem+".idx", 0, packIDsStart))
		if strings.HasPrefix(header, packIndexMagic) {
			count := int(number(header, packIDsStart-4))
			written, cruft := modified(stem+".pack"), host.Exists(stem+".mtimes")
			packs = append(packs, Pack{count, written, cruft, stem, len(id) / 2})
		}
	}
	return packs
}

// Objects lists the objects that start within some bytes of the pack's own start.
func (p Pack) Objects(within uint32) (objects []Packed) {
	index, _, err := host.Open(host.Native(p.stem + ".idx"))
	if err != nil {
		return nil
	}
	defer index.Close()
	const batch = 1 << 14 // objects at a time, since there may be millions
	offsetsStart := packIDsStart + p.Count*(p.idLength+4)
	for first := 0; first < p.Count; first += batch {
		count := min(batch, p.Count-first)
		offsets := readAt(index, offsetsStart+4*first, 4*count)
		ids := readAt(index, packIDsStart+p.idLength*first, p.idLength*count)
		if offsets == nil || ids == nil {
			break
		}
		times := section(p.stem+".mtimes", packTimesStart+4*first, 4*count)
		for i := range count {
			if binary.BigEndian.Uint32(offsets[4*i:]) > within {
				continue
			}
			object := Packed{hex.EncodeToString(ids[i*p.idLength:][:p.idLength]), p.Written}
			if times != nil {
				object.Written = time.Unix(int64(binary.BigEndian.Uint32(times[4*i:])), 0)
			}
			objects = append(objects, object)
		}
	}
	return objects
}

// section is part of a file, or nil if not all of it is there.
func section(name string, start, length int) []byte {
	file, _, err := host.Open(host.Native(name))
	if err != nil {
		return nil
	}
	defer file.Close()
	return readAt(file, start, length)
}

func readAt(file *os.File, start, length int) []byte {
	data := make([]byte, length)
	if _, err := io.ReadFull(io.NewSectionReader(file, int64(start), int64(length)), data); err != nil {
		return nil
	}
	return data
}
