// Package recording reads recordings of the real Claude Code, for tests. Their
// format is described in testdata/README.md.
package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
)

// Home is the home folder that every recording was made in.
const Home = "/home/dev"

var folder = flag.String("recordings", "", "a folder of recordings to use instead of testdata/recordings")

// Recording is one scenario as Claude Code played it.
type Recording struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Session  string `json:"session"`
	Scenario struct {
		Terminal bool              `json:"terminal"`
		Env      map[string]string `json:"env"`
		Settings struct {
			Checkpointing *bool `json:"fileCheckpointingEnabled"`
			// Hooks is set in a recording whose hook refuses every Bash command.
			Hooks *struct{} `json:"hooks"`
		} `json:"settings"`
	} `json:"scenario"`
	Start       Tree              `json:"start"`
	Events      []Event           `json:"events"`
	Files       Tree              `json:"files"`
	Restores    []Restore         `json:"restores"`
	Stored      Tree              `json:"stored"`
	Transcripts map[string]string `json:"transcripts"`
}

// Tree is nodes by their path from the home. Nil is a removal.
type Tree map[string]*Node

// Node is a file, folder or symlink.
type Node struct {
	Kind    string `json:"kind"`
	Mode    string `json:"mode"`
	ModTime int64  `json:"mtime_ns"`
	Content string `json:"content"`
	Hex     string `json:"hex"`
	Target  string `json:"target"`
	Link    string `json:"link"` // the same for all names of a hard-linked file
}

// Event is one step, with its effects on the disk.
type Event struct {
	Do      string   `json:"do"`
	By      string   `json:"by"`
	Prompt  int      `json:"prompt"`
	Path    string   `json:"path"`
	Content string   `json:"content"`
	Command string   `json:"command"`
	Text    string   `json:"text"`
	Effects Tree     `json:"effects"`
	Reply   Reply    `json:"reply"`
	List    []string `json:"list"`
	Actions []string `json:"actions"`
	Action  string   `json:"action"`
	Warning string   `json:"warning"`
	// Previous is set if the menu's entry for the previous session was chosen.
	Previous bool `json:"previous"`
	Backups  map[string]struct {
		Was *Node `json:"was"`
		Now *Node `json:"now"`
	} `json:"backups"`
}

// Restore is what restoring at one prompt did to the final tree.
type Restore struct {
	Prompt int    `json:"prompt"`
	UUID   string `json:"uuid"`
	Outcome
	AfterResume *Outcome `json:"after_resume"`
}

// Outcome is Claude Code's preview and reply, and the real changes. An old SDK has
// no preview. Where it cannot restore at all, the menu was used, and Actions are
// what that offered.
type Outcome struct {
	Preview *Reply   `json:"preview"`
	Reply   *Reply   `json:"reply"`
	Actions []string `json:"actions"`
	Changes Tree     `json:"changes"`
}

// Reply is the SDK's answer to a rewind.
type Reply struct {
	Error   string   `json:"error"`
	Skipped int      `json:"skippedLinks"`
	Files   []string `json:"filesChanged"`
}

// All reads every recording.
func All(t testing.TB) []Recording {
	dir := *folder
	if dir == "" {
		dir = testdata()
	}
	var all []Recording
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".json") {
			all = append(all, read(t, path))
		}
		return err
	}))
	require.NotEmpty(t, all)
	return all
}

// Named reads one recording, such as "2.1.358/drill".
func Named(t testing.TB, name string) Recording {
	return read(t, filepath.Join(testdata(), name+".json.gz"))
}

func testdata() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "testdata", "recordings")
}

func read(t testing.TB, path string) (r Recording) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	var reader io.Reader = bytes.NewReader(data)
	if strings.HasSuffix(path, ".gz") {
		reader, err = gzip.NewReader(reader)
		require.NoError(t, err)
	}
	require.NoError(t, json.UnmarshalRead(reader, &r), path)
	return r
}

// Title names the recording in a test.
func (r Recording) Title() string { return r.Version + "/" + r.Name }

// Bytes is a file's content.
func (n *Node) Bytes() []byte {
	data, _ := hex.DecodeString(n.Hex)
	return append(data, n.Content...)
}

// Model converts the node, but for its hard links.
func (n *Node) Model() checkpoint.Node {
	if n == nil {
		return checkpoint.Node{}
	}
	mode, _ := strconv.ParseUint(n.Mode, 8, 32)
	node := checkpoint.Node{Mode: fs.FileMode(mode), ModTime: time.Unix(0, n.ModTime), Target: n.Target}
	switch n.Kind {
	case "file":
		node.Kind, node.Content = checkpoint.File, checkpoint.Text(string(n.Bytes()))
	case "dir":
		node.Kind = checkpoint.Folder
	case "symlink":
		node.Kind = checkpoint.Symlink
	default:
		node.Kind = checkpoint.Special
	}
	return node
}

// With returns the tree after some changes.
func (tree Tree) With(changes Tree) Tree {
	next := Tree{}
	for _, layer := range []Tree{tree, changes} {
		for name, node := range layer {
			if next[name] = node; node == nil {
				delete(next, name)
			}
		}
	}
	return next
}

// Held is the file or symlink at a path. A folder holds nothing itself.
func (tree Tree) Held(name string) checkpoint.Node {
	if node := tree[name].Model(); node.Kind != checkpoint.Folder {
		return node
	}
	return checkpoint.Node{}
}

// TreeAt is the tree as a prompt was sent.
func (r Recording) TreeAt(prompt int) Tree {
	tree := r.Start
	for _, event := range r.Events {
		if tree = tree.With(event.Effects); event.Do == "prompt" && event.Prompt == prompt {
			break
		}
	}
	return tree
}
