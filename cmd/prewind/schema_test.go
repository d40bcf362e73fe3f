package main

import (
	"encoding/json"
	"flag"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/recovery"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

var update = flag.Bool("update", false, "write docs/schema.json again")

// documents has the type that each command prints, and a run that fills it.
var documents = map[string]struct {
	value any
	run   string
}{
	"lost":       {recovery.LossesJSON{}, "lost"},
	"log":        {recovery.ListingJSON{}, "log"},
	"show":       {showJSON{}, `show "$(prewind log app.js | awk '/app.js/ { print $1; exit }')"`},
	"diff":       {recovery.Patch{}, "diff 2"},
	"sessions":   {sessionsJSON{}, "sessions"},
	"list":       {listJSON{}, "list"},
	"predict":    {predictJSON{}, "predict 2 --diff"},
	"coverage":   {coverageJSON{}, "coverage 1"},
	"status":     {statusJSON{}, "status --claude-version " + checkpoint.Verified},
	"floor list": {statesJSON{}, "floor list"},
	"rules":      {rulesJSON{}, "rules"},
	"simulate":   {spec.Report{}, "simulate ~/wrong.scenario"},
}

func words[T any](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	text, _ := json.Marshal(values)
	_ = json.Unmarshal(text, &schema.Enum)
	return schema
}

// generateSchema leaves every object closed, so that the tests notice a field that its type lacks.
func generateSchema(t *testing.T) *jsonschema.Schema {
	known := map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]byte]():                {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[checkpoint.PromptKind](): words(checkpoint.Typed, checkpoint.Command, checkpoint.Shell, checkpoint.MidTurn, checkpoint.Summary),
		reflect.TypeFor[restore.Status]():        words(restore.OK, restore.NothingRestored, restore.NoCheckpoint),
		reflect.TypeFor[restore.Effect]():        words(restore.Write, restore.Delete, restore.Skip, restore.Fail, restore.Miss, restore.Keep),
		reflect.TypeFor[coverage.Means]():        words(coverage.AllMeans()...),
		reflect.TypeFor[claudecode.Process]():    words(claudecode.Live, claudecode.Resumed),
		reflect.TypeFor[history.Actor]():         words(history.Claude, history.Subagent, history.User, history.Outside),
		reflect.TypeFor[history.Source]():        words(history.OnDisk, history.InFloor, history.InGit, history.InBackup, history.InTranscript),
		reflect.TypeFor[history.Keeper]():        words(history.Branch, history.Stash, history.Index, history.Nobody),
		reflect.TypeFor[history.How]():           words(history.Deleted, history.Reset, history.Overwritten, history.Rewound, history.Dropped),
	}
	root := &jsonschema.Schema{Schema: "https://json-schema.org/draft/2020-12/schema", Defs: map[string]*jsonschema.Schema{},
		Title: "What prewind prints with --json", Description: "Each command's document is in $defs under its name. Later releases may add fields and words."}
	define := func(name string, kind reflect.Type) {
		schema, err := jsonschema.ForType(kind, &jsonschema.ForOptions{TypeSchemas: known})
		require.NoError(t, err, name)
		root.Defs[name] = schema
	}
	// A value with a JSON method marshals as what that returns.
	for _, shared := range []struct {
		name  string
		value any
	}{{"cause", history.Cause{}}, {"version", history.Version{}}, {"row", restore.Row{}}, {"file_patch", recovery.FilePatch{}}, {"plan", restore.Plan{}}, {"report", coverage.Report{}}} {
		kind := reflect.TypeOf(shared.value)
		if method, ok := kind.MethodByName("JSON"); ok {
			define(shared.name, method.Type.Out(0))
		} else {
			define(shared.name, kind)
		}
		known[kind] = &jsonschema.Schema{Ref: "#/$defs/" + shared.name}
	}
	for _, command := range slices.Sorted(maps.Keys(documents)) {
		name := strings.ReplaceAll(command, " ", "_")
		define(name, reflect.TypeOf(documents[command].value))
		root.AnyOf = append(root.AnyOf, &jsonschema.Schema{Ref: "#/$defs/" + name})
	}
	eachSchema(root, func(schema *jsonschema.Schema) { // an empty list is [], and a nil pointer is left out
		if len(schema.Types) == 2 && schema.Types[0] == "null" {
			schema.Type, schema.Types = schema.Types[1], nil
		}
	})
	return root
}

func eachSchema(schema *jsonschema.Schema, visit func(*jsonschema.Schema)) {
	visit(schema)
	for _, inner := range slices.Concat(slices.Collect(maps.Values(schema.Defs)), slices.Collect(maps.Values(schema.Properties)), []*jsonschema.Schema{schema.Items}) {
		if inner != nil {
			eachSchema(inner, visit)
		}
	}
}

func TestThePublishedSchemaIsThatOfTheTypes(t *testing.T) {
	schema := generateSchema(t)
	eachSchema(schema, func(inner *jsonschema.Schema) {
		if inner.Properties != nil {
			inner.AdditionalProperties = nil
		}
	})
	text, err := json.MarshalIndent(schema, "", " ")
	require.NoError(t, err)
	if *update {
		scratch.Write(t, checkout+"/docs/schema.json", string(text)+"\n")
	}
	assert.Equal(t, string(text)+"\n", scratch.Read(t, checkout+"/docs/schema.json"), "run: go test ./cmd/prewind -run Schema -update")
}

func validate(t *testing.T, name, text string) error {
	schema := generateSchema(t)
	schema.AnyOf, schema.Ref = nil, "#/$defs/"+strings.ReplaceAll(name, " ", "_")
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	var document any
	require.NoError(t, json.Unmarshal([]byte(text), &document), text)
	return resolved.Validate(document)
}

func TestEveryDocumentFitsTheSchema(t *testing.T) {
	for _, command := range new(app).root().Commands() {
		for _, each := range append(command.Commands(), command) {
			if name := strings.TrimPrefix(each.CommandPath(), "prewind "); each.Flags().Lookup("json") != nil {
				assert.Contains(t, documents, name)
			}
		}
	}
	u := withHistory(t)
	u.sh(`rm .env; prewind install --claude-version ` + checkpoint.Verified + `; printf 'file a 1\nprompt\nedit a 2\npredict 1\nexpect absent a\n' > ~/wrong.scenario`)
	for name, document := range documents {
		text := u.sh("prewind " + document.run + " --json 2> /dev/null || true")
		assert.NoError(t, validate(t, name, text), name)
		assert.Error(t, validate(t, name, strings.Replace(text, `"`, `"x`, 1)), name)
	}
}

func TestTheLibraryMarshalsWhatTheCommandsPrint(t *testing.T) {
	u := withHistory(t)
	home := claudecode.Home{Dir: u.home + "/.claude"}
	home.Floor.Dir = u.home + "/.local/state/prewind/floor"
	session, err := claudecode.Open(t.Context(), claudecode.Options{Home: home, Folder: u.project})
	require.NoError(t, err)
	timeline, _, err := session.Timeline(t.Context())
	require.NoError(t, err)
	report, err := timeline.Report("2")
	require.NoError(t, err)
	past, err := session.History(t.Context(), claudecode.Query{})
	require.NoError(t, err)
	printed := func(command string) (document map[string]any) {
		require.NoError(t, json.Unmarshal([]byte(u.sh("prewind "+command+" --json")), &document))
		return document
	}
	plan, coverage := printed("predict 2"), printed("coverage 2")
	described := plan["session"]
	delete(plan, "session")
	delete(coverage, "session")
	for _, pair := range [][2]any{
		{plan, report.Plan}, {coverage, report}, {described, session}, {printed("list")["prompts"], restore.Menu(session.State)},
		{printed("log app.js")["versions"].([]any)[1], past.Versions(u.project + "/app.js")[1]},
	} {
		want, _ := json.Marshal(pair[0])
		got, err := json.Marshal(pair[1])
		require.NoError(t, err)
		assert.JSONEq(t, string(want), string(got))
	}
}
