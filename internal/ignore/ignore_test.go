package ignore_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/scratch"
)

func TestPatternsMeanWhatTheyDoToGit(t *testing.T) {
	dir := scratch.Dir(t)
	names := []string{"a.log", "#a", "!a", "a b", ".env", "d/a.log", "d/keep.log", "d/e/f/a.txt", "d/e/d", "x/d/a.txt", "x/a1"}
	scratch.Shell(t, dir, "git init -q")
	for _, name := range names {
		scratch.Write(t, dir+"/"+name, "")
	}
	for _, text := range []string{
		"*.log", "/*.log", "d", "d/", "/d", "d/*.log", "d/**", "**/d", "d/**/a.*", "**/e/**", "*.log\n!keep.log", "d\n!d/keep.log", "d/*\n!d/keep.log",
		"#a", `\#a`, `\!a`, "a b  ", "*", "*\n!*/\n!*.txt", "a[0-9]", "a[!0-9]log", "?env", "[", "d/e/", "x/**/**/a.txt", "a.log\r\n.env\r\n",
	} {
		scratch.Write(t, dir+"/.git/info/exclude", text)
		kept := strings.Split(scratch.Shell(t, dir, "git ls-files -oz --exclude-standard"), "\x00")
		for _, name := range names {
			if ignore.Parse(text).Inherited(name, false) == ignore.Exclude {
				assert.NotContains(t, kept, name, text)
			} else {
				assert.Contains(t, kept, name, text)
			}
		}
	}
}

func TestLineEnds(t *testing.T) {
	for _, text := range []string{"a\r\n!b\r\n", "a\r!b\r", "a \r\r\n!b"} {
		assert.Equal(t, ignore.Parse("a\n!b\n"), ignore.Parse(text), "%q", text)
	}
}

func TestIncludesAnywhere(t *testing.T) {
	for text, want := range map[string]bool{
		"!*.csv": true, "!reports/ \n#": true, "!**/a/b": true, "a\r!b": true,
		"": false, "*.csv": false, "!/a": false, "!build/*.csv": false, `\!a`: false, "#!a": false,
	} {
		assert.Equal(t, want, ignore.Parse(text).IncludesAnywhere(), "%q", text)
	}
}
