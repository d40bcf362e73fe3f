package writer

import (
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
)

// journals end the names of the files that SQLite and DuckDB keep beside a database.
var journals = []string{"-wal", "-shm", "-journal", ".wal"}

// isDatabase reports whether a whole folder is one database: that of PostgreSQL,
// MySQL, MongoDB, Redis, or LevelDB and its kin.
func isDatabase(folder string) bool {
	has := func(name string) bool { return host.Exists(folder + "/" + name) }
	return has("PG_VERSION") || has("ibdata1") || has("WiredTiger") || has("appendonly.aof.manifest") || has("CURRENT") && has("LOCK")
}

// Companions are the files that have to go back together with one, if it is a database.
func Companions(name string) (names []string) {
	for _, ending := range journals {
		names = append(names, name+ending)
	}
	return names
}

// database is the path that stands for all the files which belong together with one.
// folders remembers the answers for folders.
func database(name string, folders map[string]string) string {
	if around := databaseFolder(path.Dir(name), folders); around != "" {
		return around
	}
	for _, ending := range journals {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

func databaseFolder(folder string, folders map[string]string) string {
	found, seen := folders[folder]
	if seen || folder == "/" {
		return found
	}
	found = databaseFolder(path.Dir(folder), folders)
	if found == "" && isDatabase(folder) {
		found = folder
	}
	folders[folder] = found
	return found
}

// leaveBusy drops the changes to what a program is writing. It would go on writing
// to the file that was replaced, and all of that would be lost.
func (p *preparation) leaveBusy(named []string) {
	folders, databases, owners := map[string]string{}, map[string]string{}, map[string]string{}
	for name, c := range p.changes {
		if c.From.Kind != checkpoint.File && c.To.Kind != checkpoint.File {
			continue
		}
		whole := database(name, folders)
		databases[name], owners[name] = whole, whole
		if _, listed := owners[whole+journals[0]]; listed {
			continue
		}
		for _, part := range append(Companions(whole), whole) {
			owners[part] = whole
		}
		if folders[whole] == whole {
			entries, _ := host.ReadFolder(whole) // its lock file is among them
			for _, entry := range entries {
				owners[path.Join(whole, entry.Name)] = whole
			}
		}
	}
	var present []string
	for name := range owners {
		if host.Lstat(name).Kind == checkpoint.File {
			present = append(present, name)
		}
	}
	busy := map[string]bool{}
	for _, name := range host.Busy(present) {
		busy[owners[name]] = true
	}
	for name, whole := range databases {
		if busy[whole] && !slices.Contains(named, name) && !slices.Contains(named, whole) {
			p.refuse(name, "a program is using it: stop that and try again, or name it to replace it all the same")
		}
	}
}
