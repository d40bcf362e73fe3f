package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/fake"
)

func TestOneLargeFolderTakesOneLine(t *testing.T) {
	u := newUser(t)
	session := fake.New(t, u.home, "session")
	session.Prompt("generate")
	session.Write("app.js", "x")
	session.Bash("echo x > kept.txt")
	session.Bash("mkdir gen; for i in $(seq 300); do echo $i > gen/$i.txt; done")
	session.Flush()
	for _, command := range []string{"coverage", "predict 1", "restore 1"} {
		output := u.sh("prewind " + command + " 2>&1 < /dev/null || true")
		assert.Less(t, strings.Count(output, "\n"), 35, output)
		assert.Regexp(t, `gen/ +300 files`, output)
		assert.Contains(t, output, "kept.txt")
		assert.Contains(t, u.sh("prewind "+command+" --all 2>&1 < /dev/null || true"), "gen/299.txt")
	}
}

func TestANewcomerMeetsNoneOfOurOwnWords(t *testing.T) {
	u := withHistory(t)
	u.sh("rm .env; echo by hand >> app.js")
	ours := regexp.MustCompile(`(?i)\b(the floor|the restore|occasion|unseen)\b|\((restore|tracking|menu|checkpoint)\.[a-z-]+\)`)
	for _, command := range []string{"demo", "lost", "list", "predict 1", "coverage", "log", "restore 1", "revert 1", "recover", "status", "floor list", "sessions"} {
		assert.Empty(t, ours.FindString(u.sh("prewind "+command+" 2>&1 < /dev/null || true")), command)
	}
}

func TestTheHelpGroupsEveryCommandByWish(t *testing.T) {
	for _, command := range new(app).root().Commands() {
		assert.Equal(t, !command.Hidden && command.Name() != "demo" && command.Name() != "hook", command.GroupID != "", command.Name())
	}
}

func TestAPredictionNamesTheHandEditsThatItTakesBack(t *testing.T) {
	u := newUser(t)
	session := fake.New(t, u.home, "session")
	session.Prompt("one")
	session.Write("app.js", "one\n")
	u.sh("sleep 0.05; echo mine >> app.js")
	session.Prompt("two")
	session.Write("app.js", "two\n")
	session.Flush()
	assert.Regexp(t, `(?s)\A/rewind to prompt 1 will take back your own edits in 1 file\..*your own edits in 1 file. A copy stays.*app.js`, u.sh("prewind predict 1"))
	assert.NotContains(t, u.sh("prewind predict 2"), "your own")
}
