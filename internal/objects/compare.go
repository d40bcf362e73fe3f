package objects

import (
	"maps"

	"github.com/prewind/prewind/internal/git"
)

// Compare visits the blobs of a tree that another does not have at the same path, and with
// gone, the paths that it has lost, as the zero Entry. An empty id is an empty tree, and so
// is one that cannot be read. Paths start with a slash.
func (db *DB) Compare(from, to string, gone bool, visit func(path string, entry git.Entry)) {
	db.compare("", git.Entry{Mode: TreeMode, ID: from}, git.Entry{Mode: TreeMode, ID: to}, gone, visit)
}

func (db *DB) compare(path string, from, to git.Entry, gone bool, visit func(string, git.Entry)) {
	switch {
	case from == to:
		return
	case to.ID != "" && to.Mode != TreeMode:
		visit(path, to)
	case from.ID != "" && from.Mode != TreeMode && gone:
		visit(path, git.Entry{})
	}
	before, after := db.children(from), db.children(to)
	for name, entry := range after {
		db.compare(path+"/"+name, before[name], entry, gone, visit)
	}
	for name, entry := range before {
		if _, kept := after[name]; !kept && gone {
			db.compare(path+"/"+name, entry, git.Entry{}, gone, visit)
		}
	}
}

func (db *DB) children(entry git.Entry) map[string]git.Entry {
	if entry.Mode != TreeMode || entry.ID == "" {
		return nil
	}
	entries, _ := db.Entries(entry.ID)
	return maps.Collect(entries)
}
