package shell_test

import (
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/shell"
	"github.com/prewind/prewind/internal/transcript"
)

func analyze(command string) shell.Effects {
	return shell.Analyze(command, shell.Setting{Folder: "/p", Home: "/h", Top: func(string) string { return "/p" }})
}

func describe(effects shell.Effects) string {
	var parts []string
	for _, c := range effects.Changes {
		part := [...]string{"touch", "append", "write", "edit", "replace", "remove", "copy", "move", "link", "symlink", "chmod", "preserve", "unstage", "drop"}[c.Kind] + " "
		if c.From != "" {
			part += string(c.From) + ">"
		}
		part += string(c.Path) + map[bool]string{true: "/"}[c.Tree] + c.Ref + map[bool]string{true: "!"}[c.Stray]
		if c.Guess {
			part += "?"
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if len(effects.Opaque) > 0 {
		parts = append(parts, "opaque")
	}
	return strings.ReplaceAll(strings.Join(append(parts, effects.External...), ", "), "/p/", "")
}

func TestAnalyze(t *testing.T) {
	for command, want := range map[string]string{
		"ls 2>/dev/null >&2 | grep x":                         "",
		"[ -f x ] && sed -n 's/new/e/p' x":                    "",
		"awk '$1 > 2 {print $1}' x":                           "",
		"git log -3 && gh pr view && go vet ./...":            "",
		"echo '$(rm a)' \\; rm b":                             "",
		`echo "$(rm a)" <(rm b) $((1+$(rm c)))`:               "remove a, remove b, remove c",
		"cat <<E\n$(rm a)\nE":                                 "remove a",
		"[[ $(rm a) ]]; x=$(rm b); export y=$(rm c)":          "remove a, remove b, remove c",
		`rm 'a b' c\ d "*" ~/e -- -f`:                         `remove a b, remove c d, remove \*, remove /h/e, remove -f`,
		"rm {a,b}{1..2}":                                      "remove a1, remove a2, remove b1, remove b2",
		`x="a b"; rm $x "$x" "${x% b}.bak"`:                   "remove a, remove b, remove a b, remove a.bak",
		`x='*.o'; rm $x`:                                      `remove *.o, remove \*.o?`,
		"x=a; if true; then x=b; fi; rm $x":                   "opaque",
		"x=a; test -f y && x=b; rm $x":                        "opaque",
		"x=a; (x=b); rm $x":                                   "remove a",
		"x=a; while true; do rm $x; x=b; done":                "remove a, opaque",
		"cd d && rm a && cd e && rm b":                        "remove d/a, remove d/e/b",
		"cd d; rm a":                                          "remove d/a, remove a!",
		"cd d && make; rm a":                                  "remove d/a, remove a!, opaque",
		"(cd d); cd $X && rm /a && rm b":                      "remove /a, opaque",
		`for f in d/*.md; do mv "$f" "$f.bak"; done`:          "move d/*.md>d/*.md.bak/",
		`find d -name '*.o' | while read f; do rm "$f"; done`: "remove d/**/*.o",
		"find . -name a -o -name b -delete":                   "remove **/a?, remove **/b?",
		"find . -iname a.o -o -empty -delete":                 "remove **?",
		`find d -exec sh -c 'rm "$1"' _ {} \;`:                "remove d/**",
		"grep -rl x d | sort | xargs -I% cp % e":              "copy d/**>e?",
		"cat list | xargs rm":                                 "opaque",
		"sudo -u x env TZ=UTC timeout 5 bash -ec 'rm a'":      "remove a",
		"bash <<E\nrm a\nE":                                   "remove a",
		"eval rm a":                                           "remove a",
		"rm() { :; }; rm a":                                   "opaque",
		"PATH=. ls; ./ls":                                     "opaque",
		"sed -i.bak s/a/b/ x; sed -i '' s/a/b/ y":             "replace x.bak, edit x, edit y",
		"sed 's/a/b/w out' x":                                 "opaque",
		"sed '1e rm a' x":                                     "opaque",
		`awk '{print > "out"}' x`:                             "opaque",
		"perl -pi -e 's/a/b/g' x":                             "edit x",
		"perl -e 'unlink 1'":                                  "opaque",
		"sort -o a a; uniq b c; tee -a d; dd of=e":            "write a, write c, append d, write e",
		"cp a b d; cp -r e .":                                 "copy a>d/a, copy b>d/b, copy e>e/",
		"tar czf a.tgz d; gzip b":                             "preserve d/, write a.tgz, remove b, replace b.gz",
		"git checkout -- a '*.go'":                            `replace a/, replace \*.go/, replace **/*.go/`,
		"git branch -D x; git stash drop":                     "drop /prefs/heads/x, drop /pstash@{0}",
		"git diff --output=a; git -c alias.x=y x":             "write a, opaque",
		"git push; curl -d x url; curl -o a url":              "write a, git push, an HTTP POST",
		"npx prisma migrate deploy":                           "opaque, a database migration, npx deploy",
		"echo 'open":                                          "opaque",
	} {
		assert.Equal(t, want, describe(analyze(command)), command)
	}
}

func TestPatterns(t *testing.T) {
	for pattern, names := range map[shell.Pattern]struct{ in, out string }{
		"/d/*":         {"/d/a", "/d/.a /d/a/b /d"},
		"/d/**/*.o":    {"/d/a.o /d/.a/.b.o", "/e/a.o /d/a.c"},
		"/d/**":        {"/d /d/a/b", "/da"},
		`/d/\*[!a]`:    {"/d/*b", "/d/*a /d/xb"},
		"/[[:digit:]]": {"/1", "/1/2"},
	} {
		for name := range strings.FieldsSeq(names.in + " " + names.out) {
			assert.Equal(t, slices.Contains(strings.Fields(names.in), name), pattern.Covers(name, false), "%s on %s", pattern, name)
		}
	}
}

// TestExecutedCases holds the analysis to what commands changed when they were run.
func TestExecutedCases(t *testing.T) {
	file, err := os.Open("../../testdata/shell/cases.jsonl.gz")
	require.NoError(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	require.NoError(t, err)
	lines, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	// The names that links in the fixture give to other files.
	aliases := map[string][]string{"config/settings.json": {"current.json"}, "config/defaults.json": {"default.json"}, "data/report.txt": {"data/report-link.txt"}}
	reads, known := 0, 0
	for line := range strings.Lines(string(lines)) {
		var c struct {
			Command string   `json:"command"`
			Intent  string   `json:"intent"`
			Opaque  bool     `json:"opaque"`
			Changed []string `json:"changed"`
		}
		require.NoError(t, json.Unmarshal([]byte(line), &c))
		effects := analyze(c.Command)
		if c.Intent == "read" && !c.Opaque {
			if reads++; effects.ReadOnly() {
				known++
			} else {
				t.Logf("not known to be read-only: %s: %s", c.Command, describe(effects))
			}
		}
		for _, name := range c.Changed {
			assert.True(t, len(effects.Opaque) > 0 || slices.ContainsFunc(effects.Changes, func(change shell.Change) bool {
				return slices.ContainsFunc(append(aliases[name], name), func(name string) bool { return change.Covers("/p/" + name) })
			}), "%s changed %s: %s", c.Command, name, describe(effects))
		}
	}
	t.Logf("%d of %d read-only cases are known to be", known, reads)
	assert.GreaterOrEqual(t, 100*known, 95*max(reads, 1))
}

var hostile = []string{
	"rm {1..1000000000}", "rm " + strings.Repeat("{a,b}", 60), strings.Repeat("(", 400_000), strings.Repeat("$(", 2000) + strings.Repeat(")", 2000) + ";rm $a",
	"a=xx; " + strings.Repeat("a=$a$a; ", 80) + "rm $a", strings.Repeat("for a in * * *; do ", 40) + "rm $a" + strings.Repeat("; done", 40),
	strings.Repeat("eval ", 20_000) + "rm a", "a='eval $a'; eval $a", strings.Repeat("x", shell.MaxCommand+1), strings.Repeat("cd a; ", 5000) + "rm a",
}

func TestPastTheLimitsIsOpaque(t *testing.T) {
	for _, command := range hostile {
		assert.NotEmpty(t, analyze(command).Opaque, "%.50s", command)
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, seed := range []string{"cd a && git -C b apply -p2 <c", "find . -name a -exec mv {} b +", "tar xf a -C b; x=${y:-$(ls *)}", "git branch -M", "ln a", "xargs -i sh -c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, change := range analyze(command).Changes {
			change.Covers("/p/a")
			require.True(t, strings.HasPrefix(change.Path.Root(), "/"))
		}
	})
}

var transcripts = flag.String("transcripts", "", "a folder of real transcripts, to report how many of their commands are opaque")

func TestOpaqueShare(t *testing.T) {
	if *transcripts == "" {
		t.Skip("-transcripts names no folder")
	}
	paths, _ := filepath.Glob(filepath.Join(*transcripts, "*.jsonl"))
	total, opaque, readOnly, complete, causes := 0, 0, 0, 0, map[string]int{}
	for _, path := range paths {
		activity, err := transcript.ReadActivity(t.Context(), path, nil)
		require.NoError(t, err)
		for _, call := range activity.Uses {
			if call.Tool != "Bash" {
				continue
			}
			effects := analyze(call.Command)
			total, opaque = total+1, opaque+min(len(effects.Opaque), 1)
			if effects.ReadOnly() {
				readOnly++
			} else if effects.Complete {
				complete++
			}
			for _, cause := range effects.Opaque {
				causes[cause]++
			}
		}
	}
	require.NotZero(t, total)
	var commonest []string
	for _, cause := range slices.SortedFunc(maps.Keys(causes), func(a, b string) int { return causes[b] - causes[a] }) {
		commonest = append(commonest, fmt.Sprint(cause, " ", causes[cause]))
	}
	t.Logf("%d commands: %d read-only, %d more complete, %d opaque: %s",
		total, readOnly, complete, opaque, strings.Join(commonest, ", "))
}

func BenchmarkAnalyze(b *testing.B) {
	for b.Loop() {
		analyze("cd src && git status --short 2>/dev/null | grep -v vendor | head -20")
	}
}
