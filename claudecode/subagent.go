package claudecode

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
	paths := subagentsBeside(dir, session.ID)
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

// subagentsBeside finds a session's subagents where old versions keep those of
// every session: beside the transcripts.
func subagentsBeside(dir, session string) (paths []string) {
	for _, name := range namesIn(dir) {
		if path := filepath.Join(dir, name); isSubagent(name) && ownerOf(path) == session {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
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

// owners has the session of each subagent's transcript that was asked about. It
// never changes, and every session in a folder asks about all of them.
var owners sync.Map

func ownerOf(subagent string) string {
	if owner, ok := owners.Load(subagent); ok {
		return owner.(string)
	}
	records, _ := transcript.Opening(subagent, func(*transcript.Record) bool { return true })
	if len(records) == 0 {
		return ""
	}
	owners.Store(subagent, records[0].Session)
	return records[0].Session
}
