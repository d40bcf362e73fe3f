package install

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/scratch"
)

func TestReleasesInUse(t *testing.T) {
	dir := scratch.Dir(t)
	t.Setenv("PATH", dir)
	find := func() Releases {
		releases, err := FindReleases(t.Context(), dir, "")
		require.NoError(t, err)
		return releases
	}
	session := func(daysAgo int, client, version string) {
		path, at := fmt.Sprintf("%s/projects/p/%d.jsonl", dir, daysAgo), time.Now().AddDate(0, 0, -daysAgo)
		scratch.Write(t, path, fmt.Sprintf("{\"entrypoint\":%q,\"version\":%q}\n{\"type\":\"summary\"}\n{\"cut", client, version))
		require.NoError(t, os.Chtimes(path, at, at))
	}
	assert.Empty(t, find())

	scratch.Write(t, dir+"/claude", "#!/bin/sh\necho '2.1.358 (Claude Code)'\n")
	require.NoError(t, os.Chmod(dir+"/claude", 0o755))
	session(1, "cli", "2.1.358")
	session(3, "cli", "2.0.76")
	session(20, "sdk-ts", "2.0.1")
	assert.Equal(t, Releases{{"2.1.358", "path"}}, find(), "one was upgraded, and one is long out of use")
	session(2, "claude-vscode", "2.1.90")
	assert.Equal(t, Release{"2.1.90", "transcript"}, find().Oldest())
	session(4, "cli", "2.1.358")
	assert.Equal(t, Release{"2.0.76", "transcript"}, find().Oldest(), "two are used by turns")
}

func TestAClaudeThatHangsIsUnknown(t *testing.T) {
	dir := scratch.Dir(t)
	t.Setenv("PATH", dir)
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 50 * time.Millisecond
	scratch.Write(t, dir+"/claude", "#!/bin/sh\nexec /bin/sleep 60\n")
	require.NoError(t, os.Chmod(dir+"/claude", 0o755))
	assert.Empty(t, versionOnPath(t.Context()))
}
