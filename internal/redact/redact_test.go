package redact_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/redact"
)

var withSecrets = []string{
	"API_KEY=hunter2 make", `export DB_PASSWORD="two hunter2"`, "curl -H 'Authorization: Bearer hunter2' x",
	"curl -u me:hunter2 x", "psql postgres://me:hunter2@db/x", "mysql -uroot -phunter2 app", "deploy --token hunter2",
	"redis-cli -a hunter2 flushall", "vault login hvs.hunter2", "npm config set _authToken hunter2", "git hunter2",
	"aws configure set aws_secret_access_key hunter2/K7MDENG/bPx", "echo hunter2 > .env", "sed -i s/a/hunter2/ f",
	"printf '%s; %s' a hunter2 | tee f", "cat > f <<E\nhunter2\nE", "cat <<-'E' | sh\nhunter2\nE", "tee f <<< hunter2",
	`python3 -c "write('hunter2')"`, "echo 'a\nhunter2'", `echo a\; hunter2`, "echo a \\\n hunter2", "ls # a; hunter2",
	`echo "$(echo "a; hunter2")"`, "echo `a` ; x=`b; hunter2`", `echo $'a\'; hunter2 '`, "echo ${a:-b; hunter2 }",
	"a=(hunter2)", "a=(\nhunter2\n)", "case $a in\nhunter2) ls;; esac", "[[ $a > hunter2 ]]", "(( a > hunter2 ))",
	"for a in hunter2; do ls; done", "sudo -p hunter2 ls", "env A=hunter2 ls", "cp --key hunter2 a", "rm -phunter2",
	`"$TOOL" hunter2`, "echo 'a; hunter2", "echo " + strings.Repeat("a", 3000) + " hunter2",
	"zip -P hunter2 a.zip f", "touch -d hunter2 f", "head -n hunter2", "tail -fs hunter2 f", "ls -T hunter2",
	// Notes that are cut off, or have lost their line breaks.
	"mysql -uroot -phunter2…", "cd app vault login hunter2", "rm a redis-cli -a hunter2 …", "ls npm token hunter2",
}

func TestOutlineKeepsNoSecret(t *testing.T) {
	for _, command := range withSecrets {
		assert.NotContains(t, redact.Outline(command, 200), "hunter2", command)
	}
}

var outlines = [][2]string{
	{"cat <<E a b", "cat …"},
	{"rm -rf build/ && mv a.json 'my file'", "rm -rf build/ && mv a.json 'my file'"},
	{"grep -v old ~/.zshrc > ~/.zshrc", "grep … > ~/.zshrc"},
	{"CI=1 npm test -- -u 2>&1 | tail -n 5", "… npm test … 2>&1 | tail -n …"},
	{"cd app\n\ngit reset --hard HEAD~1\n", "cd app; git reset …"},
	{"(cd a && sudo ./run.sh x)", "( cd a && sudo ./run.sh … )"},
	{"cat <<'E' >>notes.md\ntext\nE", "cat … >> notes.md …"},
	{"rm -rf bui…", "rm -rf …"},
	{"rm " + strings.Repeat("src/a.go ", 9), "rm src/a.go src/a.go src/a.go src/a.go …"},
	{"", ""},
}

func TestOutline(t *testing.T) {
	for _, c := range outlines {
		assert.Equal(t, c[1], redact.Outline(c[0], 40))
	}
}

func FuzzOutlineIsIdempotent(f *testing.F) {
	for _, command := range withSecrets {
		f.Add(command, uint8(20))
	}
	for _, c := range outlines {
		f.Add(c[0], uint8(80))
	}
	f.Fuzz(func(t *testing.T, command string, size uint8) {
		limit := 1 + int(size)
		once := redact.Outline(command, limit)
		require.LessOrEqual(t, utf8.RuneCountInString(once), limit)
		require.Equal(t, once, redact.Outline(once, limit))
	})
}

func TestPromptMasksCredentials(t *testing.T) {
	for _, prompt := range []string{
		"my password is hunter2", "API_KEY=hunter2", "Authorization: Bearer hunter2", "postgres://me:hunter2@db/x",
		"use ghp_hunter2hunter2", "0a1b2c3d4e5f6a7b8hunter2", `{"password": "hunter2"}`, "mysql -phunter2",
	} {
		assert.NotContains(t, redact.Prompt(prompt, 200), "hunter2", prompt)
	}
}
