package claudecode

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

func isSubagent(name string) bool {
	return strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl")
}

// subagentFiles lists the transcripts of a session's subagents. It needs only the
// session's ID and Path. A set-aside copy has none of its own.
func subagentFiles(session sessionFile) []string {
	if session.Orphaned || !plainName(session.ID) {
		return nil
	}
	dir := filepath.Dir(session.Path)
	if session.beside == nil {
		session.beside = func() map[string][]string { return subagentsIn(dir) }
	}
	paths := slices.Clone(session.beside()[session.ID])
	dirs := []string{dir}
	if session.MovedTo != "" { // some may have stayed behind
		dirs = append(dirs, filepath.Join(filepath.Dir(dir), slug(pathname.Display(session.Folder))))
	}
	for _, dir := range slices.Compact(dirs) {
		folder := filepath.Join(dir, session.ID, "subagents")
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Type().IsRegular() && isSubagent(entry.Name()) {
				paths = append(paths, path)
			}
			return nil // most sessions have no such folder
		})
	}
	return paths
}

// subagentsIn lists, by session, the subagents that old versions keep beside the transcripts.
func subagentsIn(dir string) map[string][]string {
	bySession := map[string][]string{}
	names := slices.DeleteFunc(namesIn(dir), func(name string) bool { return !isSubagent(name) })
	slices.Sort(names)
	for _, name := range names {
		path := filepath.Join(dir, name)
		if records, _ := transcript.Opening(path, func(*transcript.Record) bool { return true }); len(records) > 0 {
			bySession[records[0].Session] = append(bySession[records[0].Session], path)
		}
	}
	return bySession
}

// namesIn is in no order, and empty for a folder that cannot be read.
func namesIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}
