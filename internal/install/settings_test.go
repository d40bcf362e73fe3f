package install

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/scratch"
)

func TestUninstallUndoesInstall(t *testing.T) {
	path := scratch.Dir(t) + "/settings.json"
	for _, original := range []string{
		"{}\n", `{"z":1.0,"a":"\u00e9"}`, "\ufeff{\r\n\t\"z\": [1,2],\r\n\t\"a\": {}\r\n}\r\n",
		"{\n    \"hooks\": {\n        \"Stop\": [\n            {\n                \"hooks\": []\n            }\n        ]\n    },\n    \"a\": 1\n}",
	} {
		scratch.Write(t, path, original)
		for i, command := range []string{"old hook", "new hook", "new hook"} {
			changed, err := Install(path, command)
			require.NoError(t, err)
			assert.Equal(t, i < 2, changed)
		}
		installed := scratch.Read(t, path)
		assert.True(t, jsontext.Value(strings.TrimPrefix(installed, "\ufeff")).IsValid(), installed)
		assert.Equal(t, len(hook.Events), strings.Count(installed, "new hook"))
		assert.NotContains(t, installed, "old hook")
		for _, want := range []bool{true, false} {
			changed, err := Uninstall(path)
			require.NoError(t, err)
			assert.Equal(t, want, changed)
			assert.Equal(t, original, scratch.Read(t, path))
		}
	}
}

func TestInstallKeepsALinkAndItsMode(t *testing.T) {
	dir := scratch.Dir(t)
	scratch.Shell(t, dir, "mkdir dotfiles; echo '{}' > dotfiles/s; chmod 600 dotfiles/s; ln -s dotfiles/s there; ln -s dotfiles/new missing")
	for _, link := range []string{"there", "missing"} {
		_, err := Install(dir+"/"+link, "prewind hook")
		require.NoError(t, err)
		target, err := os.Readlink(dir + "/" + link)
		require.NoError(t, err)
		assert.Contains(t, scratch.Read(t, dir+"/"+target), "prewind hook")
	}
	assert.Contains(t, scratch.Shell(t, dir, "ls -l dotfiles/s"), "-rw-------")
}

func TestInstallRefusesABrokenFile(t *testing.T) {
	path := scratch.Dir(t) + "/settings.json"
	for _, broken := range []string{`{"a":1,}`, "// note\n{}", "[]", "null", `{"hooks":[]}`, `{"hooks":{"Stop":{}}}`, "\xff\xfe{\x00}\x00"} {
		scratch.Write(t, path, broken)
		_, err := Install(path, "prewind hook")
		require.ErrorContains(t, err, path, broken)
		assert.Equal(t, broken, scratch.Read(t, path))
	}
}
