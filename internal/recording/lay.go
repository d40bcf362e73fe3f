package recording

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

// Laid is a recording laid out on disk as a user's home.
type Laid struct {
	Home, Project, Claude, Transcript string
}

var notInSlug = regexp.MustCompile("[^A-Za-z0-9]")

// Lay writes the recording's final state into a new folder. With git, the
// project is a repository whose one commit is the starting tree.
func (r Recording) Lay(t testing.TB, git bool) Laid {
	home := scratch.Dir(t)
	laid := Laid{Home: home, Project: home + "/project", Claude: home + "/.claude"}
	moved := strings.NewReplacer(Home, home, notInSlug.ReplaceAllString(Home, "-"), notInSlug.ReplaceAllString(home, "-"))
	for _, top := range []string{"project", "elsewhere"} {
		require.NoError(t, os.Mkdir(filepath.Join(home, top), 0o755))
	}
	if git {
		start := maps.Clone(r.Start)
		maps.DeleteFunc(start, func(name string, _ *Node) bool { return !strings.HasPrefix(name, "project/") })
		start.write(t, home, moved)
		scratch.Shell(t, laid.Project, "git init -q && git add -A && git commit -qm base --allow-empty && find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -r {} +")
	}
	for name, text := range r.Transcripts {
		path := filepath.Join(home, moved.Replace(name))
		if scratch.Write(t, path, moved.Replace(text)); strings.HasSuffix(path, r.Session+".jsonl") {
			laid.Transcript = path
		}
	}
	r.Files.With(r.Stored).write(t, home, moved)
	return laid
}

func (tree Tree) write(t testing.TB, home string, moved *strings.Replacer) {
	names, linked := slices.Sorted(maps.Keys(tree)), map[string]string{}
	for _, name := range names {
		node, path := tree[name], filepath.Join(home, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch {
		case node.Kind == "dir":
			require.NoError(t, os.MkdirAll(path, 0o755))
		case node.Kind == "symlink":
			require.NoError(t, os.Symlink(moved.Replace(node.Target), path))
		case linked[node.Link] != "":
			require.NoError(t, os.Link(linked[node.Link], path))
		default:
			require.NoError(t, os.WriteFile(path, node.Bytes(), 0o600))
			require.NoError(t, os.Chtimes(path, node.Model().ModTime, node.Model().ModTime))
			if node.Link != "" {
				linked[node.Link] = path
			}
		}
	}
	for _, name := range slices.Backward(names) {
		if tree[name].Kind != "symlink" {
			require.NoError(t, os.Chmod(filepath.Join(home, name), tree[name].Model().Mode))
		}
	}
}
