package git

import (
	"context"
	"path"
	"strings"
)

// The modes of a tree's entries.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// Entry is a path's mode and object id in a tree or the index. The zero value
// is an absent path.
type Entry struct{ Mode, ID string }

// Blob reports whether the entry is a file or a symlink.
func (e Entry) Blob() bool { return e.ID != "" && e.Mode != ModeSubmodule }

func entry(mode, id string) Entry {
	if strings.Trim(id, "0") == "" {
		return Entry{}
	}
	return Entry{mode, id}
}

// Entries are by absolute path.
type Entries map[string]Entry

// Relative is a path from the top of the working tree.
func (r Repo) Relative(name string) string {
	if name == r.Dir {
		return "."
	}
	return strings.TrimPrefix(name[len(r.Dir):], "/")
}

// limit turns paths into arguments. It gives up, and so selects everything, when
// there are too many for a command line.
func (r Repo) limit(names []string) []string {
	arguments, length := []string{"--"}, 0
	for _, name := range names {
		if arguments, length = append(arguments, r.Relative(name)), length+len(name); length > 16<<10 || name == r.Dir {
			return nil
		}
	}
	return arguments
}

// Tree lists a commit's files: at least those at or under some paths, or with no
// paths, all.
func (r Repo) Tree(ctx context.Context, commit string, names ...string) (Entries, error) {
	output, err := r.Run(ctx, append([]string{"ls-tree", "-r", "-z", commit}, r.limit(names)...)...)
	return r.entries(output, 2), err
}

// Index is like Tree, for the index.
func (r Repo) Index(ctx context.Context, names ...string) (Entries, error) {
	output, err := r.Run(ctx, append([]string{"ls-files", "--stage", "-z"}, r.limit(names)...)...)
	return r.entries(output, 1), err
}

func (r Repo) entries(output string, idField int) Entries {
	records := Fields(output)
	entries := make(Entries, len(records))
	for _, record := range records {
		details, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(details); len(fields) == 3 {
			entries[path.Join(r.Dir, name)] = Entry{fields[0], fields[idField]}
		}
	}
	return entries
}

// Diff gives what one commit has at each path where it differs from another.
func (r Repo) Diff(ctx context.Context, from, to string) (Entries, error) {
	switch from {
	case to:
		return Entries{}, nil
	case "":
		return r.Tree(ctx, to)
	}
	output, err := r.Run(ctx, "diff-tree", "-r", "-z", "--no-renames", from, to)
	return r.newSides(output), err
}

// Staged gives what the index has at each path where it differs from a commit.
// A path with an unresolved conflict is left out.
func (r Repo) Staged(ctx context.Context, commit string) (Entries, error) {
	if commit == "" {
		return r.Index(ctx)
	}
	output, err := r.Run(ctx, "diff-index", "--cached", "-z", "--no-renames", "--diff-filter=u", "--ita-invisible-in-index", commit, "--")
	return r.newSides(output), err
}

// newSides reads a diff in git's raw format.
func (r Repo) newSides(output string) Entries {
	entries := Entries{}
	for records := Fields(output); len(records) >= 2; records = records[2:] {
		if fields := strings.Fields(records[0]); len(fields) == 5 {
			entries[path.Join(r.Dir, records[1])] = entry(fields[1], fields[3])
		}
	}
	return entries
}
