package surface_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/prewind/prewind/"

var (
	isPublic = regexp.MustCompile(`^` + module + `(checkpoint|restore|coverage|history|claudecode|recovery|gitfloor|spec|spec/spectest)$`).MatchString
	// isClient matches the examples and the parts of the command, which use the library as any program would.
	isClient = regexp.MustCompile(`^` + module + `(examples/|cmd/|internal/(browse|hook|install|mod|page|say)$)`).MatchString
)

type listed struct {
	ImportPath, Dir, Export, ForTest string
	GoFiles                          []string
	ImportMap                        map[string]string
}

func listPackages(t *testing.T) (all []listed) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-test", "-json", module+"...").Output()
	require.NoError(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var each listed
		require.NoError(t, decoder.Decode(&each))
		all = append(all, each)
	}
	return all
}

// calls lists the functions of other, public packages that a package uses. Of its tests, only the examples count.
func calls(t *testing.T, user listed, all []listed) (functions []*types.Func) {
	set := token.NewFileSet()
	var files []*ast.File
	for _, name := range user.GoFiles {
		file, err := parser.ParseFile(set, filepath.Join(user.Dir, name), nil, 0)
		require.NoError(t, err)
		files = append(files, file)
	}
	config := types.Config{Importer: importer.ForCompiler(set, "gc", func(path string) (io.ReadCloser, error) {
		if mapped, ok := user.ImportMap[path]; ok {
			path = mapped
		}
		return os.Open(all[slices.IndexFunc(all, func(each listed) bool { return each.ImportPath == path })].Export)
	})}
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	own, err := config.Check(user.ImportPath, set, files, &info)
	require.NoError(t, err)
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				return user.ForTest == "" || strings.HasPrefix(node.Name.Name, "Example")
			case *ast.Ident:
				if function, ok := info.Uses[node].(*types.Func); ok && function.Pkg() != nil && function.Pkg() != own && isPublic(function.Pkg().Path()) {
					functions = append(functions, function)
				}
			}
			return true
		})
	}
	return functions
}

// isClosed reports whether calling a function takes a type that no other module can import.
func isClosed(function *types.Func) bool {
	return strings.Contains(function.FullName(), ".internals)") || strings.Contains(function.Signature().Params().String(), module+"internal/")
}

func TestNoFunctionIsExportedOnlyForASibling(t *testing.T) {
	all, wanted, siblings := listPackages(t), map[string]bool{}, map[string]string{}
	for _, user := range all {
		isExamples := isPublic(user.ForTest) && strings.Contains(user.ImportPath, "_test ")
		isProgram := user.ForTest == "" && strings.HasPrefix(user.ImportPath, module) && !strings.HasSuffix(user.ImportPath, ".test")
		if !isExamples && !isProgram {
			continue
		}
		for _, function := range calls(t, user, all) {
			// The documented JSON methods, and those of standard interfaces, need no example.
			isStandard := slices.Contains([]string{"JSON", "String", "Error"}, function.Name())
			if isExamples || isClient(user.ImportPath) || isStandard || isClosed(function) {
				wanted[function.FullName()] = true
			} else {
				siblings[function.FullName()] = user.ImportPath
			}
		}
	}
	require.NotEmpty(t, siblings)
	for name, sibling := range siblings {
		assert.True(t, wanted[name], "only %s and its like use %s: show its use in an example, or put it behind Internal", sibling, name)
	}
}
