package install

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/scratch"
)

var update = flag.Bool("update", false, "write the plugin's hooks.json anew")

func saving(program string) Command { return Command{Program: program, Mode: gitfloor.Save} }

func TestThePluginHasTheSameHooks(t *testing.T) {
	const path = "../../plugin/hooks/hooks.json"
	text, err := withHooks([]byte("{\n  \"modules\": [\"./mod.ts\"]\n}\n"), hook.Events, Command{"prewind", gitfloor.Save, true})
	require.NoError(t, err)
	if *update {
		scratch.Write(t, path, string(text))
	}
	assert.Equal(t, string(text), scratch.Read(t, path), "run: go test ./internal/install -update")
}

var originals = []string{
	"{}\n", `{"z":1.0,"a":"\u00e9"}`, "\ufeff{\r\n\t\"z\": [1,2],\r\n\t\"a\": {}\r\n}\r\n",
	"{\n    \"hooks\": {\n        \"Stop\": [\n            {\n                \"hooks\": []\n            }\n        ]\n    },\n    \"a\": 1\n}",
	"{\n  \"hooks\" : { \"St\\u006fp\":[ {\"hooks\":[{\"command\":\"a \\u003e b\"}]} ] ,\n\n \"Other\":7 }\n}",
	`{"hooks":{"Stop":[1]},"hooks":{"Stop":[{"hooks":[{"command":"grep \"prewind's floor is off\" log"}]}]}}`,
}

func TestUninstallUndoesInstall(t *testing.T) {
	path := scratch.Dir(t) + "/settings.json"
	for _, original := range originals {
		scratch.Write(t, path, original)
		for i, program := range []string{"old", "new", "new"} {
			changed, err := SetHooks(path, hook.Events, saving(program))
			require.NoError(t, err)
			assert.Equal(t, i < 2, changed)
		}
		installed := scratch.Read(t, path)
		assert.True(t, jsontext.Value(strings.TrimPrefix(installed, "\ufeff")).IsValid(lenient...), installed)
		assert.Equal(t, len(hook.Events), strings.Count(installed, "new hook"))
		assert.NotContains(t, installed, "old hook")
		for _, want := range []bool{true, false} {
			changed, err := RemoveHooks(path)
			require.NoError(t, err)
			assert.Equal(t, want, changed)
			assert.Equal(t, original, scratch.Read(t, path))
		}
	}
}

func TestAnEarlierInstallIsUpgradedInPlace(t *testing.T) {
	const earlier = `{"type":"command","command":"'/my bin/prewind' hook --mode block` +
		` || echo \"{\\\"systemMessage\\\":\\\"prewind\u0027s floor is off: its hook did not run\\\"}\""}`
	path := scratch.Dir(t) + "/settings.json"
	scratch.Write(t, path, `{"hooks":{"FileChanged":[{"hooks":[`+earlier+`]}],"Stop":[{"hooks":[`+earlier+`, {"command":"mine"}]}],`+
		`"PreToolUse":[{"matcher":"Bash","hooks":[`+earlier+`]},{"hooks":[{"command":"last"}]}]}}`)
	assert.Equal(t, gitfloor.Block, Target{Settings: path}.Mode())
	events, _ := Release{Version: "2.0.76"}.Events()
	_, err := SetHooks(path, events, saving("new"))
	require.NoError(t, err)
	assert.NotRegexp(t, "my bin|FileChanged", scratch.Read(t, path))
	assert.Regexp(t, `"PreToolUse":\[\{"matcher":"\^[^\]]*new hook.*"last"`, scratch.Read(t, path))
	_, err = RemoveHooks(path)
	require.NoError(t, err)
	assert.Equal(t, `{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}],"PreToolUse":[{"hooks":[{"command":"last"}]}]}}`, scratch.Read(t, path))
}

func TestInstallKeepsLinksAndTheMode(t *testing.T) {
	dir := scratch.Dir(t)
	scratch.Shell(t, dir, "mkdir dotfiles; echo '{}' | tee dotfiles/s dotfiles/h; chmod 600 dotfiles/s;"+
		"ln -s dotfiles/s there; ln -s dotfiles/new missing; ln dotfiles/h hard")
	for link, target := range map[string]string{"there": "s", "missing": "new", "hard": "h"} {
		_, err := SetHooks(dir+"/"+link, hook.Events, saving("prewind"))
		require.NoError(t, err)
		assert.Contains(t, scratch.Read(t, dir+"/dotfiles/"+target), "prewind hook")
		_, err = RemoveHooks(dir + "/" + link)
		require.NoError(t, err)
		assert.Equal(t, "{}\n", scratch.Read(t, dir+"/dotfiles/"+target))
	}
	info, err := os.Stat(dir + "/dotfiles/s")
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestInstallRefusesABrokenFile(t *testing.T) {
	path := scratch.Dir(t) + "/settings.json"
	for _, broken := range []string{`{"a":1,}`, "// note\n{}", "[]", "null", `{"hooks":[]}`, `{"hooks":{"Stop":{}}}`, "\xff\xfe{\x00}\x00"} {
		scratch.Write(t, path, broken)
		_, err := SetHooks(path, hook.Events, saving("prewind"))
		require.ErrorContains(t, err, path, broken)
		assert.Equal(t, broken, scratch.Read(t, path))
	}
}

func FuzzWithHooks(f *testing.F) {
	for _, original := range append(originals, `{"hooks":null}`, `{"hooks":{"Stop":null,"Stop":[ ]}}`) {
		f.Add(original)
	}
	f.Fuzz(func(t *testing.T, original string) {
		text, err := withHooks([]byte(original), hook.Events, saving("prewind"))
		if _, invalid := top([]byte(original)); err != nil {
			require.True(t, invalid != nil || strings.HasPrefix(err.Error(), "hooks"), err)
			return
		}
		settings, _ := top(text)
		require.Len(t, ourHandlers(settings), len(hook.Events))
		text, err = withHooks(text, nil, Command{})
		require.NoError(t, err)
		settings, _ = top(text)
		require.Empty(t, ourHandlers(settings))
	})
}
