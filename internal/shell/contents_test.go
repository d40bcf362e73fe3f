package shell_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/shell"
)

func TestText(t *testing.T) {
	for command, want := range map[string]string{
		"cat > f <<'E'\n$a \\\n\\$\nE":       "$a \\\n\\$\n",
		"cat <<E >> f\n\\$a \\n\nE":          "$a \\n\n",
		"cat <<-E | tee -a f\n\ta\n\tE":      "a\n",
		"tee f >/dev/null <<E\nE":            "",
		"cd d; echo a  'b  c' > f":           "a b  c\n",
		"if true; then echo -n a >| f; fi":   "a",
		`printf '%s\t%s%%\n' a b c > f`:      "a\tb%\nc\t%\n",
		`cat <<< "a b" > ~/f 2>/dev/null`:    "a b\n",
		": > f":                              "",
		"make && truncate -s 0 f g; ls | wc": "",
	} {
		assert.Equal(t, &want, analyze(command).Changes[0].Text, command)
	}
	for _, command := range []string{
		"> f", "echo $a > f", "echo * > f", "echo ~/a > f", `echo 'a\n' > f`, "echo -e a > f", "echo - a > f",
		"echo a > f 2>&1", "echo a &> f", "echo a > f > g", "echo a 2> f", "echo a > *.f", "printf %d 1 > f",
		"cat > f <<E\n$a\nE", "cat > f <<E\n$=a\nE", "cat > f <<'E'\na\r\nE", "echo a | cat > f <<< b", "cat a > f",
		"for i in 1 2; do echo a >> f; done", "g() { echo a >> f; }; g; g", "echo() { :; }; echo a > f",
		"{ cat; cat > f; } <<< a", "echo a | tee f > f", "echo a | tee f f", "make > f & echo a > f", "truncate -s 1 f",
	} {
		hasText := func(c shell.Change) bool { return c.Text != nil }
		assert.False(t, slices.ContainsFunc(analyze(command).Changes, hasText), command)
	}
}

func TestSubstitution(t *testing.T) {
	for command, want := range map[string]*shell.Substitution{
		`sed -i s/a/b/ *.go`:                 {Old: "a", New: "b"},
		`sed -i '' 's|f(a)\.b|\&/|g' f`:      {Old: "f(a).b", New: "&/", All: true},
		`sed -E -i.bak -e 's/f\(a\)\$//' f`:  {Old: "f(a)$"},
		`sed -i -E 's/f\(a\)/b/' f`:          nil,
		`sed -i 's/f\(a\)/b/' f`:             nil,
		`sed -i s/a.b/c/ f`:                  nil,
		`sed -i 's/a$/c/' f`:                 nil,
		`sed -i 's/a/&&/' f`:                 nil,
		`sed -i 's/a/\n/' f`:                 nil,
		`sed -i 1s/a/b/ f`:                   nil,
		`sed -i s/a/b/2 f`:                   nil,
		`sed -ni s/a/b/ f`:                   nil,
		`sed -i -e s/a/b/ -e s/c/d/ f`:       nil,
		`while :; do sed -i s/a/aa/ f; done`: nil,
	} {
		changes := analyze(command).Changes
		assert.Equal(t, want, changes[len(changes)-1].Substitution, command)
	}
}

func TestPrinted(t *testing.T) {
	for command, want := range map[string]shell.Printed{
		"cat .env; echo X > .env":                  {Kind: shell.File, Path: "/p/.env", Folder: "/p"},
		"cd d && cat f | head -n 5":                {Kind: shell.File, Path: "/p/d/f", Folder: "/p/d", Lines: 5},
		"sed -i s/a/b/ f; cat f 2>/dev/null|head":  {Kind: shell.File, Path: "/p/f", Folder: "/p", After: 1, Lines: 10},
		"git status -s; git reset -q --hard":       {Kind: shell.Status, Path: "/p", Folder: "/p"},
		"git status --porcelain -uall | head -20":  {Kind: shell.Status, Folder: "/p", Lines: 20},
		"git diff HEAD -- a; make >/dev/null 2>&1": {Kind: shell.Diff, Folder: "/p"},
		"git diff src/a.go && git checkout -- .":   {Kind: shell.Diff, Folder: "/p"},
	} {
		assert.Equal(t, &want, analyze(command).Printed, command)
	}
	for _, command := range []string{
		"cat a b", "cat -n a", "cat *", "cat a; cat a", "cat a; make", "cat a > b", "cat a | tail",
		"cat a | head -n -1",
		"cat a | head -c5", "cat a; rm -v b", "cd d; cat a", "false || cat a", "exec > f; cat a", "cat a 2>&1",
		"git status", "git status -s a", "git status -s -uno", "git diff --stat", "git diff main", "git diff --cached",
		"git diff HEAD~1", "git diff v1.2", "git diff; git stash", "cat a; for i in 1; do echo; done",
	} {
		assert.Nil(t, analyze(command).Printed, command)
	}
}

func TestSource(t *testing.T) {
	for want, commands := range map[shell.Source][]string{
		shell.FromIndex: {"checkout -- f", "checkout .", "checkout a.go b.go", "restore f", "stash -k"},
		shell.FromHead: {
			"reset --hard", "reset --hard x", "checkout HEAD -- f", "checkout -f", "restore -SW f", "stash", "stash -u",
		},
		0: {"checkout x -- f", "checkout x f", "checkout -f src", "checkout --ours f", "restore -s x f", "stash -p"},
	} {
		for _, command := range commands {
			var source shell.Source
			for _, change := range analyze("git " + command).Changes {
				source = max(source, change.Source)
			}
			assert.Equal(t, want, source, command)
		}
	}
}

func TestGit(t *testing.T) {
	effects := analyze(`git -C d commit -qm 'a fix' && git reset --hard "$x"`)
	assert.Equal(t, []string{"commit -qm a fix", "reset --hard ?"}, effects.Git)
}
