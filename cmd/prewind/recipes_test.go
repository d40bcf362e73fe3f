package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/scratch"
)

// recipe is the situation of one heading of the page, and what its commands have to leave.
type recipe struct {
	situation func(user, *fake.Session)
	// picks is in the line of `log` whose version the reader takes.
	picks string
	// check prints want.
	check, want string
}

func writeReport(_ user, s *fake.Session) {
	s.Prompt("draft the report")
	s.Write("docs/report.md", "retry after 30 seconds\n")
	s.Prompt("tidy up")
	s.Bash("rm -r docs")
}

func threeEdits(_ user, s *fake.Session) {
	s.Prompt("one")
	s.Bash("printf 'a\\nb\\nc\\nd\\ne\\n' > app.js")
	s.Prompt("two")
	s.Bash("sed -i.old s/a/A/ app.js && rm app.js.old && echo x > extra.txt")
	s.Prompt("three")
	s.Bash("echo f >> app.js")
}

var recipes = map[string]recipe{
	"I have already rewound": {
		situation: func(u user, s *fake.Session) {
			s.Prompt("one")
			s.Write("app.js", "first\n")
			s.Prompt("two")
			s.Write("app.js", "second\n")
			s.Write("new.js", "new\n")
			u.sh("sleep 0.05; echo first > app.js; rm new.js")
		},
		check: "cat app.js new.js", want: "second\nnew\n",
	},
	"`git reset --hard` took my uncommitted work": {
		situation: func(u user, s *fake.Session) {
			u.sh("echo committed > app.js; git add app.js; git commit -qm app")
			s.Prompt("work")
			s.Write("app.js", "a day of work\n")
			s.Prompt("start again")
			s.Bash("git reset -q --hard")
		},
		check: "cat app.js", want: "a day of work\n",
	},
	"I want a file as it was last week": {
		situation: func(u user, s *fake.Session) {
			writeReport(u, s)
			s.Flush()
			day := func(ago int) string { return time.Now().UTC().AddDate(0, 0, -ago).Format(`"2006-01-02T`) }
			scratch.Write(u.T, s.Transcript, strings.ReplaceAll(scratch.Read(u.T, s.Transcript), day(0), day(7)))
			today := fake.New(u.T, u.home, "today")
			today.Prompt("write it again")
			today.Output("ls", "") // so that its next call has an id of its own
			today.Write("docs/report.md", "another report\n")
			today.Flush()
		},
		// Midnight may pass before the test runs.
		picks: time.Now().AddDate(0, 0, -7).Format("(?:2006-01-02|") + time.Now().AddDate(0, 0, -6).Format("2006-01-02)"),
		check: "cat docs/report.md", want: "retry after 30 seconds\n",
	},
	"I remember only a line of it":                     {situation: writeReport, picks: "report.md", check: "cat docs/report.md", want: "retry after 30 seconds\n"},
	"I want to undo one turn, and keep the later ones": {situation: threeEdits, check: "cat app.js; test ! -e extra.txt", want: "a\nb\nc\nd\ne\nf\n"},
	"I want everything as it was at a prompt":          {situation: threeEdits, check: "cat app.js; test ! -e extra.txt", want: "a\nb\nc\nd\ne\n"},
	"I do not want anything in my project touched":     {situation: writeReport, check: "cat ~/found/docs/report.md; test ! -e docs", want: "retry after 30 seconds\n"},
}

func TestEachRecipeMendsItsSituation(t *testing.T) {
	sections := regexp.MustCompile("(?s)\n## ([^\n]*)\n\n```sh\n(.*?)```").FindAllStringSubmatch(scratch.Read(t, checkout+"/docs/recipes.md"), -1)
	require.Len(t, sections, len(recipes))
	for _, section := range sections {
		t.Run(section[1], func(t *testing.T) {
			require.Contains(t, recipes, section[1])
			r, u := recipes[section[1]], newUser(t)
			session := fake.New(t, u.home, "session")
			r.situation(u, session)
			session.Flush()
			require.NotEqual(t, r.want+"whole\n", u.sh("("+r.check+") 2> /dev/null && echo whole || true"))
			version := "VERSION"
			for line := range strings.Lines(section[2]) {
				output := u.sh(agreeing + strings.Replace(line, "VERSION", version, 1))
				if row := regexp.MustCompile(`(?m)^  ([0-9a-f]{12}) .*` + r.picks).FindStringSubmatch(output); row != nil {
					version = row[1]
				}
			}
			assert.Equal(t, r.want, u.sh(r.check))
		})
	}
}
