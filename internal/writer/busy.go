package writer

import (
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
)

// journals end the names of the files that SQLite and DuckDB keep beside a database.
var journals = []string{"-wal", "-shm", "-journal", ".wal"}

// Companions are the files that have to go back together with one, if it is a database.
func Companions(name string) (names []string) {
	for _, ending := range journals {
		names = append(names, name+ending)
	}
	return names
}

// IsDatabase reports whether a file starts as SQLite's or DuckDB's do, or has a journal beside it.
func IsDatabase(name string) bool {
	const smallestPage = 512
	stat, _ := host.StatOf(name)
	if stat.Kind() != checkpoint.File || stat.Size%smallestPage != 0 {
		return false
	}
	return hasDatabaseHeader(name) || slices.ContainsFunc(Companions(name), host.Exists)
}

func hasDatabaseHeader(name string) bool {
	file, _, err := host.Open(host.Native(name))
	if err != nil {
		return false
	}
	defer file.Close()
	var header [16]byte
	_, _ = io.ReadFull(file, header[:]) // a shorter file matches neither
	return string(header[:]) == "SQLite format 3\x00" || string(header[8:12]) == "DUCK"
}

// units are the files and folders that a program uses as a whole, such as a database with its
// journals. Each has the files that show it to be in use, if one of them is busy.
type units map[string][]string

// around adds and returns the units that a path is a part of. It does not look past a repository's top.
func (u units) around(name string) (found []string) {
	file := name
	for _, ending := range journals {
		file = strings.TrimSuffix(file, ending)
	}
	if !host.IsFolder(file) {
		u[file], found = append(Companions(file), file), []string{file}
		name = path.Dir(name)
	}
	for ; name != "/" && !host.Exists(name+"/.git"); name = path.Dir(name) {
		if _, seen := u[name]; !seen {
			u[name] = signsOfUse(name)
		}
		if len(u[name]) > 0 {
			found = append(found, name)
		}
	}
	return found
}

// signsOfUse are the files that are busy if a folder is one database, and is in use. For that of
// PostgreSQL, MySQL, MongoDB or Redis, or one with a manifest as LevelDB's has, it is any of them.
func signsOfUse(folder string) (signs []string) {
	has := func(name string) bool { return host.Exists(folder + "/" + name) }
	markers := []string{"PG_VERSION", "ibdata1", "WiredTiger", "appendonly.aof.manifest", "MANIFEST"}
	if slices.ContainsFunc(markers, has) || has("CURRENT") && has("LOCK") {
		entries, _ := host.ReadFolder(folder) // nor can it be changed then
		for _, entry := range entries {
			signs = append(signs, path.Join(folder, entry.Name))
		}
		return signs
	}
	for _, lock := range []string{"LOCK", "lock"} {
		if has(lock) {
			signs = append(signs, path.Join(folder, lock))
		}
	}
	return signs
}

// inUse gives, for each of some paths, the units around it that a program is using.
func inUse(names []string) map[string][]string {
	all, around := units{}, map[string][]string{}
	for _, name := range names {
		around[name] = all.around(name)
	}
	busy := busyFiles(slices.Concat(slices.Collect(maps.Values(all))...))
	used := map[string]bool{}
	for unit, signs := range all {
		used[unit] = slices.ContainsFunc(signs, func(sign string) bool { return busy[sign] })
	}
	// What is open further down in a folder with a manifest or a lock counts too.
	for _, found := range around {
		if len(found) > 1 && used[found[0]] && !host.IsFolder(found[0]) {
			used[found[len(found)-1]] = true
		}
	}
	for name, found := range around {
		around[name] = slices.DeleteFunc(found, func(unit string) bool { return !used[unit] })
	}
	return around
}

// settling is far longer than a process takes to start.
const settling = 300 * time.Millisecond

// busyFiles are those of some files that a program has open for writing, or has locked.
//
// One look is not enough. While a process starts, it holds a copy of all that its parent had open, so a file
// that has just been closed can seem to be in use. So it has to be busy a moment later too, or have changed by then.
func busyFiles(names []string) map[string]bool {
	names = slices.DeleteFunc(names, func(name string) bool { return host.Lstat(name).Kind != checkpoint.File })
	suspects := map[string]host.Stat{}
	for name := range busyNow(names) {
		suspects[name], _ = host.StatOf(name) // then it is gone
	}
	if len(suspects) == 0 {
		return nil
	}
	time.Sleep(settling)
	busy := busyNow(slices.Collect(maps.Keys(suspects)))
	for name, before := range suspects {
		if now, _ := host.StatOf(name); now != before {
			busy[name] = true
		}
	}
	return busy
}

func busyNow(names []string) map[string]bool {
	busy := map[string]bool{}
	for _, name := range names {
		if has, _ := host.HasWriter(name); has {
			busy[name] = true
		}
	}
	for _, name := range host.Busy(names) {
		busy[name] = true
	}
	return busy
}

// leaveBusy drops the changes to what a program is writing. It would go on writing
// to the file that was replaced, and all of that would be lost.
func (p *preparation) leaveBusy(named []string) {
	isNamed := func(name string) bool { return slices.Contains(named, name) }
	for name, used := range inUse(slices.Collect(maps.Keys(p.changes))) {
		if len(used) > 0 && !isNamed(name) && !isNamed(used[len(used)-1]) && !namesItsDatabase(named, name) {
			p.refuse(name, "a program is using it: stop that and try again, or name it to replace it all the same")
		}
	}
}

func namesItsDatabase(named []string, journal string) bool {
	return slices.ContainsFunc(named, func(name string) bool { return slices.Contains(Companions(name), journal) })
}

// Risks are those of some prepared changes that replace what a program is using, since the
// user named it, or a database of which that cannot be told.
func Risks(changes []history.Change, named []string) (risks []history.Problem) {
	used := inUse(named)
	for _, c := range changes {
		switch {
		case c.From.Kind != checkpoint.File:
		case len(used[c.Path]) > 0 || len(used[path.Dir(c.Path)]) > 0:
			const reason = "a program is using it, and will lose what it writes from now on: stop that first"
			risks = append(risks, history.Problem{Path: c.Path, Reason: reason})
		case mayBeUsedUnseen(c):
			const reason = "it is another user's database, and whether that is open cannot be seen: stop its program first"
			risks = append(risks, history.Problem{Path: c.Path, Reason: reason})
		}
	}
	return risks
}

func mayBeUsedUnseen(c history.Change) bool {
	if c.From.Owner.User == host.Me().User || host.Me().User < 0 || !IsDatabase(c.Path) {
		return false
	}
	_, known := host.HasWriter(c.Path)
	return !known
}
