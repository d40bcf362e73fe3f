package objects

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/oid"
)

// TreeMode is the mode of a tree's entry that is a tree itself.
const TreeMode = "40000"

// Tree is a tree that is being built.
type Tree struct {
	blobs map[string]git.Entry
	trees map[string]*Tree
}

// NewTree returns an empty tree.
func NewTree() *Tree { return &Tree{map[string]git.Entry{}, map[string]*Tree{}} }

// Add puts a blob at a path, and makes the trees on the way.
func (t *Tree) Add(name string, blob git.Entry) {
	first, rest, deeper := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	if strings.EqualFold(first, ".git") {
		first = "%2e" + first[1:] // git refuses a tree with that name in it
	}
	if !deeper {
		t.blobs[first] = blob
		return
	}
	if t.trees[first] == nil {
		t.trees[first] = NewTree()
	}
	t.trees[first].Add(rest, blob)
}

func (b *Batch) writeTree(t *Tree) (string, error) {
	entries := maps.Clone(t.blobs)
	for name, inner := range t.trees {
		id, err := b.writeTree(inner)
		if err != nil {
			return "", err
		}
		entries[name+"/"] = git.Entry{Mode: TreeMode, ID: id} // git sorts a tree as if its name ended in a slash
	}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		data = fmt.Appendf(data, "%s %s\x00", entries[name].Mode, strings.TrimSuffix(name, "/"))
		data, _ = hex.AppendDecode(data, []byte(entries[name].ID)) // the ids are this package's own
	}
	return b.Write("tree", data)
}

// Commit adds a tree, and a commit of it that has no parents.
func (b *Batch) Commit(t *Tree, at time.Time, message string) (commit, tree string, err error) {
	tree, err = b.writeTree(t)
	if err != nil {
		return "", "", err
	}
	who := fmt.Sprintf("prewind <> %d +0000", at.Unix())
	commit, err = b.Write("commit", fmt.Appendf(nil, "tree %s\nauthor %s\ncommitter %s\n\n%s\n", tree, who, who, message))
	return commit, tree, err
}

// TreeOf is the id of a commit's tree.
func (db *DB) TreeOf(commit string) (string, error) {
	data, err := db.Read(commit)
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(string(data), "\n")
	if tree := strings.TrimPrefix(first, "tree "); oid.Valid(tree) {
		return tree, nil
	}
	return "", fmt.Errorf("%w (%.12s is no commit)", ErrDamaged, commit)
}

// Entries ranges over a tree by name.
func (db *DB) Entries(tree string) (iter.Seq2[string, git.Entry], error) {
	data, err := db.Read(tree)
	return func(yield func(string, git.Entry) bool) {
		const idLength = 20
		for rest := data; err == nil; rest = rest[idLength:] {
			var head []byte
			head, rest, _ = bytes.Cut(rest, []byte{0})
			mode, name, _ := strings.Cut(string(head), " ")
			if strings.EqualFold(name, "%2egit") {
				name = "." + name[len("%2e"):]
			}
			if len(rest) < idLength || !yield(name, git.Entry{Mode: mode, ID: hex.EncodeToString(rest[:idLength])}) {
				return
			}
		}
	}, err
}

// Find returns what a tree has at a path, which is the zero Entry if it has nothing.
func (db *DB) Find(tree, name string) (git.Entry, error) {
	found := git.Entry{Mode: TreeMode, ID: tree}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '/' }) {
		if found.Mode != TreeMode {
			return git.Entry{}, nil
		}
		entries, err := db.Entries(found.ID)
		if err != nil {
			return git.Entry{}, err
		}
		found = git.Entry{}
		for name, entry := range entries {
			if name == part {
				found = entry
				break
			}
		}
	}
	return found, nil
}
