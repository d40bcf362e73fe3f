package shell_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/shell"
)

func TestExpandedPaths(t *testing.T) {
	for _, c := range [][2]string{
		{`D=~/n; rm "${D:?}/a" "${HOME:?no home}/b" ${D?}/c`, "remove /h/n/a, remove /h/b, remove /h/n/c"},
		{`rm "${D:?}/a"`, "opaque"},
		{`D=; rm -r "${D:?}/" "${E:-}/"*`, "opaque"},
		{`rm "${PWD%/*}/a" ~/"${PWD##*/}"`, "remove /a, remove /h/p"},
		{`D=/d; rm "${D:-$HOME}/a" "${D:=/e}/b" $D/c`, "remove /d/a, remove /d/b, remove /d/c"},
		{`rm "${D:-$HOME/n}/a"`, "remove /h/n/a?, opaque"},
		{`rm "${D:-${E:-$HOME/../n}}"`, "remove /n?, opaque"},
		{`D=${D-~/n}; cd "$D" && rm a`, "remove /h/n/a?, opaque"},
		{`: "${D:=$HOME/n}"; rm "$D/a"`, "remove /h/n/a?, opaque"},
		{`rm ${ALL:+~/n}`, "remove /h/n?, opaque"},
		{`cat "${D:-$HOME/n}"`, ""},

		{`f=(~/a "b c"); rm "${f[@]}"`, "remove /h/a, remove b c"},
		{`f=("b c"); rm ${f[@]}`, "remove b, remove c, remove b c?"},
		{`f=(); f+=(a); f+=({b,c}); for x in "${f[@]}"; do rm "$x"; done`, "remove a, remove b, remove c"},
		{`declare -a f=(-r a); rm "${f[@]}"`, "remove a/"},
		{`f=(~/*.md); rm "${f[@]}"`, "remove /h/*.md?, opaque"},
		{`f=($(rm a)); echo "${f[@]}"`, "remove a"},
		{"f=(a b); bash <<E\nrm ${f[@]}\nE", "remove a, remove b"},
		{`f=(a b); rm $f`, "opaque"},
		{`f=(a b); f[1]=c; rm "${f[@]}"`, "opaque"},
		{`f=(a); read -a f; rm "${f[@]}"`, "opaque"},
		{`f=(a); test -f x && f+=(b); rm "${f[@]}"`, "opaque"},
		{`f+=(a); rm "${f[@]}"`, "opaque"},

		{`rm "$(dirname "$PWD")/n"`, "remove /n"},
		{`rm "$(dirname "$(dirname ~/'a b'/c/d/)")/e"`, "remove /h/a b/e"},
		{`rm $(dirname a)/b "$(dirname c/d/..)/e"`, "remove b, remove c/d/e"},
		{`for f in ~/*/a; do rm -r "$(dirname "$f")"; done`, "remove /h/*/"},
		{`rm "$(dirname "$0")/a"`, "opaque"},
		{`rm "$(realpath ../n)/a" "$(readlink -f ~/b)"`, "remove /n/a?, remove /h/b?, opaque"},
		{`rm "$(cd .. && pwd)/a" "$(cd; pwd)/b"`, "remove /a?, remove /h/b?, opaque"},
	} {
		assert.Equal(t, c[1], describe(analyze(c[0])), c[0])
	}
}

func TestUnresolvedVariablesAreMentioned(t *testing.T) {
	for _, command := range commands(`
		tool "${D:-$HOME/n}"
		f=(~/m ~/n); rm "${f[1]}"
		f=(~/n); rm $f
		declare -A f=([a]=~/m); f[b]=~/n; rm "${f[$k]}"
		f=(); for x in m n; do f+=(~/$x); done; rm "${f[@]}"
		if test -d a; then d=~/n; else d=~/m; fi; rm -r "${d:?}/a"
		d=../h/n; rm -r "${d/x/y}"`) {
		assert.Contains(t, analyze(command).Mentions, shell.Pattern("/h/n"), command)
	}
	assert.Empty(t, analyze(`d=~/n; cat "$d"; make`).Mentions)
}

func TestAssumingRepeatsNoChange(t *testing.T) {
	assert.Len(t, analyze(`echo x > a; rm "${D:-b}"`).Changes, 2)
}

func TestXargsKeepsTheClassOfFiles(t *testing.T) {
	for command, want := range map[string][]shell.Files{
		"git ls-files | xargs sed -i s/a/b/":                    {shell.Tracked},
		"git ls-files -z | xargs -0 -I{} perl -pi -e s/a/b/ {}": {shell.Tracked},
		"git ls-files -o --exclude-standard | xargs /bin/rm":    {shell.Untracked},
		"cd d; git ls-files | sort | xargs rm":                  {shell.Tracked, shell.Tracked},
		"git ls-files | xargs sed -i s/a/b/ notes":              {0, shell.Tracked},
		"git ls-files | xargs rm notes":                         {0, shell.Tracked},
		"git ls-files | xargs -I{} rm {}.bak":                   {0, 0},
		"find . | xargs sed -i s/a/b/":                          {0},
	} {
		var classes []shell.Files
		for _, change := range analyze(command).Changes {
			classes = append(classes, change.Files)
		}
		assert.Equal(t, want, classes, command)
	}
}
