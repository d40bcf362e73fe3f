package filestore_test

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
)

var seeds = flag.Int("seeds", 2, "how many seeds to try on each planted bug")

// TestPlantedBugsAreCaught compiles this package's store with each bug in it,
// and runs the usual test on that as its author would.
func TestPlantedBugsAreCaught(t *testing.T) {
	if testing.Short() {
		t.Skip("this compiles a store for each bug")
	}
	tests := compile(t, bugs())
	for i, bug := range bugs() {
		t.Run(bug.name, func(t *testing.T) {
			t.Parallel()
			if bug.name == "names copies in lower case" && host.IgnoresCase(pathname.From("", scratch.Dir(t))) {
				t.Skip("on this disk that is no bug")
			}
			for seed := 1; seed <= *seeds; seed++ {
				command := exec.CommandContext(t.Context(), tests, fmt.Sprintf("-test.run=^Test%d$", i), fmt.Sprint("-rapid.seed=", seed))
				if seed > 1 {
					command.Args = append(command.Args, "-rapid.shrinktime=0")
				}
				output, err := command.CombinedOutput()
				require.Error(t, err, "not caught with seed %d", seed)
				require.Equal(t, 1, strings.Count(string(output), "expected:"), "%s", output)
				if seed == 1 {
					t.Logf("%s", output)
					assert.Regexp(t, "rule ("+string(bug.rule)+"):", string(output))
					requireShortAndTrue(t, string(output))
				}
			}
		})
	}
}

// requireShortAndTrue runs the scenario of a printed failure through the model.
func requireShortAndTrue(t *testing.T, output string) {
	scenario, err := spec.Parse("printed", regexp.MustCompile(`(?s)# From.*?\n\s*\n`).FindString(output))
	require.NoError(t, err)
	played, err := spec.Run(scenario)
	require.NoError(t, err)
	require.NotEmpty(t, played)
	for _, p := range played {
		require.Nil(t, p.Failure)
	}
	if !strings.Contains(output, "names-many") {
		assert.LessOrEqual(t, len(played), 12)
	}
}

// compile builds a test binary with a copy of the store, and a test of it, for each bug.
// The copies are laid over this folder for the compiler only.
func compile(t *testing.T, bugs []bug) string {
	const imports = `import ("bytes"; "crypto/sha256"; "fmt"; "slices"; "strings")
import (`
	const uses = "\nvar _, _, _, _, _, _ = bytes.Equal, sha256.New, fmt.Sprint, slices.Max[[]int], strings.Fields, strconv.Itoa\n"
	dir, overlay := scratch.Dir(t), map[string]string{}
	lay := func(name, text string) {
		overlay[filepath.Join("planted", name)] = filepath.Join(dir, name)
		scratch.Write(t, filepath.Join(dir, name), text)
	}
	head, body := "package planted\nimport \"testing\"\nimport \"github.com/prewind/prewind/spec/spectest\"\n", ""
	for i, bug := range bugs {
		source := scratch.Read(t, "store.go")
		for at := 0; at < len(bug.edits); at += 2 {
			require.Equal(t, 1, strings.Count(source, bug.edits[at]), "%s: %s", bug.name, bug.edits[at])
			source = strings.Replace(source, bug.edits[at], bug.edits[at+1], 1)
		}
		lay(fmt.Sprintf("bug%d/store.go", i), strings.Replace(source, "import (", imports, 1)+uses)
		head += fmt.Sprintf("import bug%d \"github.com/prewind/prewind/examples/filestore/planted/bug%[1]d\"\n", i)
		body += fmt.Sprintf(`func Test%d(t *testing.T) {
	spectest.Check(t, spectest.Basic(), spectest.OnDisk(func(dir string) spectest.Checkpointer { return bug%[1]d.New(dir) }))
}
`, i)
	}
	lay("planted_test.go", head+body)
	file, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	require.NoError(t, err)
	scratch.Write(t, dir+"/overlay.json", string(file))
	output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", dir+"/overlay.json", "-o", dir+"/tests", "./planted").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return dir + "/tests"
}
