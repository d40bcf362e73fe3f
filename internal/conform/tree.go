package conform

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/spec"
)

// Tree is everything in and beside the project, by its path in a scenario.
type Tree map[string]File

// File is a file, a folder or a symlink.
type File struct {
	Text       string
	Mode       fs.FileMode // permission bits; zero for a symlink
	Folder     bool
	Target     string // of a symlink
	HardLinked bool
}

// The modes that new files and folders get.
const (
	fileMode   = 0o644
	folderMode = 0o755
)

// isFile reports whether there is something there, and no folder.
func (f File) isFile() bool { return f != File{} && !f.Folder }

func (f File) String() string {
	switch {
	case f == File{}:
		return "absent"
	case f.Folder:
		return fmt.Sprintf("a folder of mode %o", f.Mode)
	case f.Target != "":
		return "a symlink to " + f.Target
	case f.HardLinked:
		return fmt.Sprintf("%s with mode %o, hard-linked", brief(f.Text), f.Mode)
	}
	return fmt.Sprintf("%s with mode %o", brief(f.Text), f.Mode)
}

// brief quotes a text, or the two ends of a long one.
func brief(text string) string {
	const end = 24
	if len(text) <= 4*end {
		return strconv.Quote(text)
	}
	return fmt.Sprintf("%q…%q (%d bytes)", text[:end], text[len(text)-end:], len(text))
}

// differing lists the paths at which two trees differ.
func differing(a, b Tree) (names []string) {
	if maps.Equal(a, b) {
		return nil
	}
	for _, tree := range []Tree{a, b} {
		for name := range tree {
			if a[name] != b[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func outsideProject(name string) bool { return strings.HasPrefix(name, "../") }

// withContent is a step of a verb whose Content is exactly some bytes.
func withContent(verb spec.Verb, name, content string) spec.Step {
	const long = 1000
	step := spec.Step{Verb: verb, Path: name, Text: content}
	line, isLine := strings.CutSuffix(content, "\n")
	if !isLine {
		step.NoNewline = content != ""
		return step
	}
	if line != "" && !strings.HasSuffix(line, "\n") && !strings.HasSuffix(line, "\r") {
		step.Text = line
	}
	if rest := strings.TrimLeft(step.Text, "."); rest != "" && len(step.Text)-len(rest) >= long {
		step.Filler = min(len(step.Text)-len(rest), 100*long)
		step.Text = step.Text[step.Filler:]
	}
	return step
}
