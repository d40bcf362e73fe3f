package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/shell"
)

// commands are the lines of a text, in which "⏎" stands for a line break.
func commands(text string) (all []string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		all = append(all, strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n"))
	}
	return all
}

func TestReadOnly(t *testing.T) {
	for _, command := range commands(`
		cat --whatever "$f" $g *; ls -Z; wc --files0-from=x; echo ===; echo =x
		sed -n '1,40p;/a/,$ {s:[^:]*$::gp;q}' x
		sed -E -e 's/[^/]*$//' -e ':a;N;$!ba' -e '/^w /d' src/*.go
		awk -F: 'NR>1 && /a|b/ {n[$1] += $2 / 2} END {for (k in n) printf "%s > %d\n", k, n[k]}' "$f"
		perl -ne 'print if /a$/' x; perl -0777pe 's/(a)/$1 ${1}/gs' x
		sort -t, -k2 -rn x | uniq -c; xxd -l 16 x; file -b x; rg -n --glob '*.go' x
		set -euo pipefail; export LC_ALL=C; GIT_PAGER=cat git log -5 --format=%h -Sx
		git config user.name; git config --get-regexp a; git remote -v; git tag -l 'v*'; git branch --contains HEAD
		gh auth token; gh auth status; gh pr view 1 --json title; gh api repos/a/b
		curl -fsS -o /dev/null -w '%{http_code}' localhost; go list -m all; go env GOPATH
		tar tzf a.tgz; rm --help; git commit --help; find . -mtime -1 -name "$x"
		n=3; show() { ls; }; S=/a; sed -n "${n}p" $S/b`) {
		effects := analyze(command)
		assert.True(t, effects.ReadOnly() && effects.Complete, "%s: %v", command, effects.Opaque)
		assert.Empty(t, effects.External, command)
	}
}

func TestNotReadOnly(t *testing.T) {
	for _, command := range commands(`
		sort --out=u x
		sort --frobnicate x
		sort \-o u x
		sort "$f"
		sort -k $key x
		sort -k "$@" x
		sort *
		cat list | xargs sort -k
		echo -o u x | xargs sort
		sed -n 's:a:b:w u' x
		sed -n '/a/wu' x
		sed -n 's/[/]/x/w u' x
		sed s/a/b/e x
		sed -n "$script" x
		sed 'w u' -e p
		sed -f script x
		awk '{print $1 ";" $2 > "u"}' x
		awk '{ printf "{\"a\": %s}\n", $1 > "u" }' x
		awk '{print /"/ > "u"; print /"/}' x
		awk '{print | "sh"}' x
		awk 'BEGIN {system ("rm u")}'
		awk -o '{print}' x
		perl -pe 's/a/unlink "u"/e' x
		perl -pe 's/a/@{[unlink "u"]}/' x
		perl -pe 's/a/$x[unlink "u"]/' x
		perl -pe 's/(?{unlink "u"})//' x
		perl -ne print 'rm u|'
		less -o u x
		less '+!rm u' x
		file -C
		man -P 'rm u' ls
		jobs -x rm u
		cloc --out=u .
		rg --pre rm x
		xxd -ps x u
		xxd -c 8 -r x u
		uniq d/*
		yq -s .a x
		tree -R -H .
		find . -frobnicate
		find "$d" -name x
		unzip a.zip u -l
		rm u --help
		curl -O localhost
		curl --etag-save u localhost
		curl -w '%output{u}' localhost
		gh my-extension list
		gh pr create
		gh run download
		go build -o /dev/null .
		go vet -vettool=x .
		go env -w A=b
		golangci-lint run
		git config user.name x
		git config --unset user.name
		git init
		git remote remove origin
		git fetch
		git push --dry-run
		git commit -m x
		git branch new
		git tag v1
		git log --out=u
		git stash show --output u
		git diff --ext-diff
		git grep -Orm x
		git clean -fn --no-dry-run
		git hash-object -w x
		git -p log
		GIT_PAGER='rm u' git log
		LESSOPEN='|rm %s' less x
		env FOO=1 ls
		export FOO=1; ls
		PAGER=x; git log
		declare -x a=b
		for PATH in .; do ls; done
		set -a
		set -o globsubst
		bash -lc ls
		ls *(e:'rm u':)
		ls *.txt(+f)
		cat =(rm u)
		=rm u
		echo ${x@P}
		chpwd() { rm u; }; cd .
		a[$(rm u)]=1
		echo x > /dev/stdin < u
		bash <<E⏎echo \$(rm u)⏎E`) {
		assert.False(t, analyze(command).ReadOnly(), command)
	}
}

func TestComplete(t *testing.T) {
	for _, command := range commands(`
		rm -rf node_modules target/
		mkdir -p a/b && cp -p x 'a/b/y z'; mv x ~/y; touch "z"
		cd d && rm -- -f
		cd ..; rm a
		grep -v old x 2>/dev/null | tee -a y >> z
		[ -f a ] && git diff > a
		cat > a <<'E'⏎$(rm b)⏎E`) {
		effects := analyze(command)
		assert.True(t, effects.Complete && !effects.ReadOnly(), command)
	}
	for _, command := range commands(`
		rm *.o
		rm {a,b}
		x=a; rm $x
		rm $(echo a)
		rm ~other/a
		rm =ls
		rm a<1-5>.txt
		rm link/../a
		rm --rec a
		rm a -f
		tee a -a
		cp -R d/ .
		cp -b a b
		mv link/ b
		mv link b; echo x > b
		ls | cd d; rm a
		cd -; rm a
		cd a b; rm c
		nice cd d && rm a
		cd d || rm a
		echo x >! a
		sed -i s/a/b/ x
		echo a | xargs rm
		sh -c 'rm a'
		git rm a
		git commit -m x
		git fetch; rm a
		make > log
		cat > a <<E⏎$(ls)⏎E`) {
		assert.False(t, analyze(command).Complete, command)
	}
}

func TestChangesSayTooMuch(t *testing.T) {
	for _, c := range [][2]string{
		{"rm s/**/*.txt s/**", "remove s/*/*.txt, remove s/*, remove s/**/*.txt?"},
		{"zsh -c 'rm s/**/a'", "remove s/**/a"},
		{`f="my file"; rm $f`, "remove my, remove file, remove my file?"},
		{"e=; cp a b $e", "copy a>b"},
		{"f=a.c; rm $f:r", "remove a.c:r, opaque"},
		{"echo x >! a", "write !, write a?"},
		{"echo x >>!a", "append !a, append a?"},
		{"echo x &>| a", "write a?, opaque"},
		{"echo x > a > b", "write a, write b"},
		{"rm *.o(.)", "remove *.o?, opaque"},
		{"ls | cd d && rm a", "remove a, remove d/a?, remove a!?"},
		{"cp -R d/ .", "copy d>d/, copy d>/p/?"},
		{"sed -i .bak s/a/b/ x", "replace x.bak, edit x"},
		{"sed -i '' -e s/a/b/ x", "edit x"},
		{"sed --in s/a/b/ x", "edit x, opaque"},
		{"perl -0pi -e s/a/b/ x; perl -lpi.bak -e s/a/b/ y", "edit x, replace y.bak, edit y"},
		{"sort --out=a x", "write a, opaque"},
		{"rm --frobnicate -r a", "remove a/, opaque"},
		{"tar xfC a.tar d", "replace d/"},
		{"dd of=~/a", "write /h/a"},
		{"git clean -fX -- d/e/a", "remove d/e/a/, remove d/?"},
		{"cd d && git clean -fX a", "remove d/a/, remove d/?"},
		{"find . -type f -name a -delete", "remove **/a"},
		{`find . \( -name a -o -name b \) -delete`, "remove **/a, remove **/b"},
		{"find . -path '*/a/*' -delete", "remove **?"},
		{"find . -type f -not -path './.git/*' -delete", "remove **?"},
		{"find d -mtime +1 -exec rm {} +", "remove d/**?"},
		{`find d | while read -r f; do rm "$f.bak"; done`, "remove d/**/*.bak, remove d.bak"},
		{"find d | grep a | xargs rm", "remove d/**?"},
		{"x=$(find d -regex a); rm $x e", "remove d/**?, remove e"},
	} {
		want := strings.ReplaceAll(c[1], "/p/", "")
		assert.Equal(t, want, describe(analyze(c[0])), c[0])
	}
	assert.Equal(t, 1, analyze("tar xf a.tar --strip=1").Changes[0].Listing.Strip)
}

func TestMentions(t *testing.T) {
	for _, c := range []struct{ command, in, out string }{
		{"./tool a --out=/x/b of=~/c -o/x/d -oe", "/p/a,/x/b,/h/c,/x/d,/p/e", "/p/tool,/p"},
		{"sudo /opt/tool a http://host/b /dev/sda /proc/1 /", "/p/a", "/opt/tool,/p/http:/host/b,/dev/sda,/proc/1,/"},
		{"cd ../q && OUT=~/a make; cat /x/b", "/q,/h/a", "/x/b"},
		{`python3 -c "open('my notes', 'w'); rm('$HOME/a'); x = 1 / 2"`, "/p/my notes,/h/a", "/,/p/x"},
		{"node <<'E'\nrm(`${HOME}/a`, \"~/b\", ../c.txt)\nE", "/h/a,/h/b,/c.txt", "/h"},
		{"cat > s.py <<E\nopen('/x/a', $MODE)\nE\npython3 s.py", "/x/a,/p/s.py", ""},
		{`awk '{print > "/x/a"}'; sed -n '/a/wb c' x`, "/x/a,/p/b c", ""},
		{"rm ~/notes/$name.md; tool logs/*.log", "/h/notes/*,/p/logs/*.log", ""},
		{"/opt/tool ~/a b 'open", "/h/a,/p/b", "/opt/tool"},
	} {
		mentions := analyze(c.command).Mentions
		for name := range strings.SplitSeq(c.in, ",") {
			assert.Contains(t, mentions, shell.Pattern(name), c.command)
		}
		for name := range strings.SplitSeq(c.out, ",") {
			assert.NotContains(t, mentions, shell.Pattern(name), c.command)
		}
	}
	assert.Empty(t, analyze("cat a; rm b").Mentions)
	assert.Len(t, analyze("tool a a ./a").Mentions, 1)
}

func TestMentionsAreBounded(t *testing.T) {
	var script strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&script, "a.b%d()\n", i)
	}
	mentions := analyze("python3 <<E\n" + script.String() + "open('~/last')\nE").Mentions
	assert.Less(t, len(mentions), 500)
	assert.Contains(t, mentions, shell.Pattern("/h/last"))
}

func TestWindowsPaths(t *testing.T) {
	windows := shell.Setting{Folder: "/D:/site"}
	for _, command := range []string{
		"rm C:/x/a", `rm 'C:\x\a'`, `rm "c:\x\a"`, `rm C:\x\a`, `rm C:\\x\\a`, "rm /c/x/a", "cd C:/x && rm a",
		`cp 'E:\b\a' /c/x/`, "echo > C:/x/a",
	} {
		assert.Equal(t, shell.Pattern("/C:/x/a"), shell.Analyze(command, windows).Changes[0].Path, command)
	}
	assert.Contains(t, shell.Analyze("tool C:/x/a", windows).Mentions, shell.Pattern("/C:/x/a"))
	assert.Equal(t, "remove C:/x, remove /c/x", describe(analyze("rm C:/x /c/x")))
}
