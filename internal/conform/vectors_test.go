package conform

import (
	"bytes"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/examples/filestore"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

var update = flag.Bool("update", false, "write the vectors again")

const vectorsFile = "../../spec/vectors.json"

// vectors is the file's form, which docs/conformance.md describes.
type vectors struct {
	Format     int      `json:"format"`
	ClaudeCode string   `json:"claude_code"`
	Vectors    []vector `json:"vectors"`
}

type vector struct {
	Name      string       `json:"name"`
	Rule      restore.Rule `json:"rule,omitzero"`
	Scenario  string       `json:"scenario,omitzero"`
	Basic     bool         `json:"basic"`
	NeedsCase bool         `json:"needs_case,omitzero"`
	Steps     []vectorStep `json:"steps"`
}

type vectorStep struct {
	Step       string            `json:"step"`
	Checkpoint *span             `json:"checkpoint,omitzero"`
	Track      string            `json:"track,omitzero"`
	Changes    map[string]*entry `json:"changes,omitempty"`
	Restore    int               `json:"restore,omitzero"`
	Expect     *outcome          `json:"expect,omitzero"`
}

type span struct {
	First int `json:"first"`
	Last  int `json:"last"`
}

type outcome struct {
	Status  restore.Status    `json:"status"`
	Skipped int               `json:"skipped,omitzero"`
	Tree    map[string]*entry `json:"tree"`
}

type entry struct {
	Folder     bool    `json:"folder,omitzero"`
	Text       *string `json:"text,omitzero"`
	Base64     []byte  `json:"base64,omitzero"`
	Mode       string  `json:"mode,omitzero"`
	Symlink    string  `json:"symlink,omitzero"`
	HardLinked bool    `json:"hard_linked,omitzero"`
}

func entries(tree Tree, names []string) map[string]*entry {
	found := map[string]*entry{}
	for _, name := range names {
		file := tree[name]
		e := &entry{Folder: file.Folder, Mode: strconv.FormatUint(uint64(file.Mode), 8), HardLinked: file.HardLinked}
		switch {
		case file == File{}:
			e = nil
		case file.Target != "":
			e = &entry{Symlink: file.Target}
		case !utf8.ValidString(file.Text):
			e.Base64 = []byte(file.Text)
		case !file.Folder:
			e.Text = &file.Text
		}
		found[name] = e
	}
	return found
}

func wholeOf(tree Tree) map[string]*entry { return entries(tree, slices.Collect(maps.Keys(tree))) }

// newVector plays a session: as the Basic profile does if it can, and otherwise as it is written.
func newVector(t *testing.T, name string, steps []spec.Step) vector {
	v := vector{Name: name, NeedsCase: needsCase(steps)}
	ownRules := slices.ContainsFunc(steps, func(step spec.Step) bool { return step.Verb == spec.Version || step.Verb == spec.Cap })
	if session, ok := Basic().adapt(name, steps); ok && !ownRules {
		v.Basic, steps = true, session.Steps
	}
	var reference model
	var tree Tree
	for _, step := range steps {
		if step.Action() == restore.Code && !reference.State.Headless() && !offersCode(reference.State, step.Number) {
			step.Verb, step.Words = spec.Predict, nil
		}
		first := len(reference.State.Prompts()) + 1
		seen, err := reference.Do(step)
		require.NoError(t, err, "%s: %s", name, step)
		written := vectorStep{Step: step.String()}
		switch {
		case step.Verb == spec.Predict:
			written.Expect = &outcome{reference.Plan.Status, 0, wholeOf(seen.Tree)}
		case restoresCode(step):
			written.Restore, written.Expect = step.Number, &outcome{seen.Status, seen.Skipped, wholeOf(seen.Tree)}
		default:
			written.Changes = entries(seen.Tree, differing(tree, seen.Tree))
		}
		if v.Basic && onlyPrompts(step) {
			written.Checkpoint = &span{first, len(reference.State.Prompts())}
		}
		if v.Basic && step.Verb == spec.Edit && tracks(step.By) {
			written.Track = step.Path
		}
		v.Steps, tree = append(v.Steps, written), seen.Tree
	}
	return v
}

func offersCode(state checkpoint.State, prompt int) bool {
	actions, _ := restore.Actions(state, strconv.Itoa(prompt)) // a prompt that is not in the menu has none
	return slices.Contains(actions, restore.Code)
}

func TestVectorsAreCurrent(t *testing.T) {
	edges, err := boundaries()
	require.NoError(t, err)
	rules, err := catalogue()
	require.NoError(t, err)
	all := vectors{Format: 1, ClaudeCode: checkpoint.Verified}
	for _, scenario := range append(edges, rules...) {
		for i, steps := range forReal(scenario) {
			v := newVector(t, scenario.Name+"/"+strconv.Itoa(i+1), steps)
			if rule, ok := spec.Lookup(restore.Rule(scenario.Name)); ok {
				v.Rule, v.Scenario = rule.ID, rule.Scenario()
			}
			all.Vectors = append(all.Vectors, v)
		}
	}
	data, err := json.Marshal(all, json.Deterministic(true), jsontext.WithIndent(" "))
	require.NoError(t, err)
	data = append(data, '\n')
	if *update {
		require.NoError(t, os.WriteFile(vectorsFile, data, 0o644))
	}
	assert.True(t, bytes.Equal(data, []byte(scratch.Read(t, vectorsFile))), "run: go test ./internal/conform -run Vectors -update")
}

// TestVectorsNeedNoModel plays the file through a store as the manual says to.
func TestVectorsNeedNoModel(t *testing.T) {
	var all vectors
	require.NoError(t, json.Unmarshal([]byte(scratch.Read(t, vectorsFile)), &all))
	disk, err := Basic().onThisDisk()
	require.NoError(t, err)
	restores := 0
	for _, v := range all.Vectors {
		if !v.Basic || v.NeedsCase && disk.IgnoresCase {
			continue
		}
		w, err := NewWorkspace()
		require.NoError(t, err)
		store := filestore.New(w.Home)
		for _, step := range v.Steps {
			if step.Checkpoint != nil {
				for prompt := step.Checkpoint.First; prompt <= step.Checkpoint.Last; prompt++ {
					require.NoError(t, store.Checkpoint(prompt))
				}
			}
			if step.Track != "" {
				require.NoError(t, store.Track(filepath.Join(w.Project, step.Track)))
			}
			for _, name := range slices.Sorted(maps.Keys(step.Changes)) {
				put(t, filepath.Join(w.Project, name), step.Changes[name])
			}
			if step.Restore > 0 {
				found, err := store.Restore(step.Restore)
				require.NoError(t, err)
				tree, err := w.Tree()
				require.NoError(t, err)
				assert.Equal(t, step.Expect.Status == restore.OK, found, v.Name)
				assert.Equal(t, step.Expect.Tree, wholeOf(tree), v.Name)
				restores++
			}
		}
		require.NoError(t, w.Close())
	}
	assert.Greater(t, restores, 100)
}

func put(t *testing.T, path string, e *entry) {
	switch {
	case e == nil:
		require.NoError(t, os.RemoveAll(path))
		return
	case e.Folder:
		require.NoError(t, os.MkdirAll(path, folderMode))
	case e.Text != nil:
		scratch.Write(t, path, *e.Text)
	default:
		scratch.Write(t, path, string(e.Base64))
	}
	mode, err := strconv.ParseUint(e.Mode, 8, 9)
	require.NoError(t, err)
	require.NoError(t, os.Chmod(path, fs.FileMode(mode)))
}
