// Package surface_test checks the library as a whole, from the side of a program that imports it.
package surface_test

import (
	"context"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
	"github.com/prewind/prewind/restore"
)

// surface has every exported function, and a pointer to the zero value of every exported type that has methods.
var surface = []any{
	new(checkpoint.Access), new(checkpoint.Actor), new(checkpoint.Bang), new(checkpoint.Branch), new(checkpoint.Change),
	new(checkpoint.Checkpoint), new(checkpoint.Chmod), new(checkpoint.Clear), new(checkpoint.Commit), new(checkpoint.Compact),
	new(checkpoint.Configure), new(checkpoint.Content), new(checkpoint.Copy), new(checkpoint.Disk), new(checkpoint.Edit),
	new(checkpoint.EndTurn), new(checkpoint.Exit), new(checkpoint.Fork), new(checkpoint.Interject), new(checkpoint.Kind),
	new(checkpoint.Link), new(checkpoint.LoseBackup), new(checkpoint.Mkdir), new(checkpoint.Move), new(checkpoint.Node),
	new(checkpoint.PromptKind), new(checkpoint.Put), new(checkpoint.Remove), new(checkpoint.Resume),
	new(checkpoint.Scope), new(checkpoint.Send), new(checkpoint.SetPermissionMode),
	new(checkpoint.State), new(checkpoint.Summarize), new(checkpoint.Sweep), new(checkpoint.Switch), new(checkpoint.Touch),
	new(checkpoint.Wait), new(checkpoint.Write), checkpoint.Internal, checkpoint.New, checkpoint.RulesFor, checkpoint.Text,

	new(restore.File), new(restore.Plan), new(restore.Row), restore.Actions, restore.Choose, restore.Menu, restore.NewPlan,

	new(coverage.Report), new(coverage.Timeline), new(coverage.Verdict), coverage.AllMeans, coverage.New, coverage.Simulate,

	new(history.Cause), new(history.Change), new(history.Content), new(history.Estimate), new(history.File),
	new(history.Loss), new(history.Problem), new(history.Version), history.Bytes, history.DiffTexts,

	new(claudecode.Home), new(claudecode.Past), new(claudecode.Session), claudecode.DefaultHome,
	claudecode.Internal, claudecode.Load, claudecode.Open, claudecode.Parse,

	new(recovery.Entry), new(recovery.FilePatch), new(recovery.Listing), new(recovery.Losses), new(recovery.Patch),
	new(recovery.Plan), new(recovery.Turn), new(recovery.Undo), recovery.Find, recovery.Log, recovery.Lost, recovery.OpenTurn,
	recovery.Internal, recovery.PlanRecover, recovery.PlanUndo,

	new(gitfloor.Plan), new(gitfloor.State), new(gitfloor.Store), gitfloor.DefaultLimits, gitfloor.DefaultStore,
	gitfloor.Internal, gitfloor.OfProject}

func nameOf(item any) string {
	if value := reflect.ValueOf(item); value.Kind() == reflect.Func {
		return path.Base(runtime.FuncForPC(value.Pointer()).Name())
	}
	return reflect.TypeOf(item).Elem().String()
}

func TestTheListIsWhole(t *testing.T) {
	listed := map[string]bool{}
	for _, item := range surface {
		listed[nameOf(item)] = true
	}
	for _, name := range []string{"checkpoint", "restore", "coverage", "history", "claudecode", "recovery", "gitfloor"} {
		files, _ := filepath.Glob("../../" + name + "/*.go")
		for _, file := range files {
			parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
			require.NoError(t, err)
			for _, declaration := range parsed.Decls {
				function, ok := declaration.(*ast.FuncDecl)
				if !ok || !function.Name.IsExported() || strings.HasSuffix(file, "_test.go") {
					continue
				}
				owner := function.Name
				if function.Recv != nil {
					ast.Inspect(function.Recv.List[0].Type, func(node ast.Node) bool {
						if identifier, ok := node.(*ast.Ident); ok {
							owner = identifier
						}
						return true
					})
				}
				assert.True(t, !owner.IsExported() || listed[name+"."+owner.Name], "%s.%s is not in the list", name, owner.Name)
			}
		}
	}
}

// callWithZeros passes the zero value of every argument, but for those that Go itself expects to be there.
func callWithZeros(t *testing.T, name string, function reflect.Value) {
	var arguments []reflect.Value
	for i := range function.Type().NumIn() {
		kind := function.Type().In(i)
		switch {
		case function.Type().IsVariadic() && i == function.Type().NumIn()-1:
		case kind == reflect.TypeFor[context.Context]():
			arguments = append(arguments, reflect.ValueOf(t.Context()))
		case kind == reflect.TypeFor[io.Writer]():
			arguments = append(arguments, reflect.ValueOf(io.Discard))
		case kind == reflect.TypeFor[io.Reader]():
			arguments = append(arguments, reflect.ValueOf(strings.NewReader("")))
		case kind.Kind() == reflect.Func:
			arguments = append(arguments, reflect.MakeFunc(kind, func([]reflect.Value) (results []reflect.Value) {
				for result := range kind.Outs() {
					results = append(results, reflect.Zero(result))
				}
				return results
			}))
		default:
			arguments = append(arguments, reflect.Zero(kind))
		}
	}
	defer func() { assert.Nil(t, recover(), name) }()
	function.Call(arguments)
}

func TestNoZeroValuePanics(t *testing.T) {
	t.Chdir(scratch.Isolate(t))
	for _, item := range surface {
		value := reflect.ValueOf(item)
		if value.Kind() == reflect.Func {
			callWithZeros(t, nameOf(item), value)
			continue
		}
		for i := range value.NumMethod() {
			callWithZeros(t, nameOf(item)+"."+value.Type().Method(i).Name, reflect.New(value.Type().Elem()).Method(i))
		}
	}
}

func TestEveryValueThatHoldsAnAnswerMarshalsToMoreThanBraces(t *testing.T) {
	waysToAsk := strings.Fields("checkpoint.Disk coverage.Timeline claudecode.Past recovery.Turn")
	for _, item := range surface {
		if reflect.TypeOf(item).Kind() == reflect.Func || slices.Contains(waysToAsk, nameOf(item)) {
			continue
		}
		text, err := json.Marshal(item)
		if assert.NoError(t, err, nameOf(item)) {
			assert.NotEqual(t, "{}", string(text), nameOf(item))
			assert.NotRegexp(t, `^\d`, string(text), nameOf(item))
		}
	}
}
