package shell

import (
	"slices"
	"strings"
)

// remoteTools act on servers, clusters and databases.
const remoteTools = "ssh scp psql mysql mongosh redis-cli kubectl helm terraform pulumi aws gcloud az docker " +
	"flyctl vercel heroku alembic flyway dbmate"

// noteExternal looks at an opaque command for signs of effects beyond files.
func (a *analysis) noteExternal(name string, arguments []Pattern) {
	if listed(remoteTools, name) {
		a.external(name + " may have changed another system")
		return
	}
	for _, argument := range arguments[:min(len(arguments), 4)] {
		if word := string(argument); listed("migrate db:migrate db:reset db:drop db:seed migrate:fresh", word) {
			a.external("a database migration")
		} else if listed("publish deploy", word) {
			a.external(name + " " + word)
		}
	}
}

const (
	ghFlags = "-a -c -d -i -m -r -s --admin --all --auto --comments --delete-branch --draft --exit-status " +
		"--fail-fast --fill --include --log --log-failed --merge --name-only --paginate --patch --rebase " +
		"--required --silent --slurp --squash --watch"
	ghValued = "-A -b -B -f -F -H -l -L -q -R -S -t -X --add-label --assignee --author --base --body --body-file " +
		"--branch --color --commit --event --field --head --header --hostname --input --interval --job --jq --json " +
		"--label --limit --method --owner --raw-field --repo --search --sort --state --status --template --title " +
		"--workflow"
	// ghGroups are gh's own commands. Any other may be an alias or an extension.
	ghGroups = "pr issue repo run workflow release label gist cache project ruleset secret variable"
)

func gh(c *call) {
	switch group, verb := c.operand(0), c.operand(1); {
	case group == "api":
		sends := c.has("-f -F --field --raw-field --input")
		if method := c.value("-X --method", ""); method != "GET" && (method != "" || sends) {
			c.external("a request that writes to GitHub")
		}
	case listed("search status version", group), group == "auth" && listed("status token", verb):
	case !listed(ghGroups, group), listed("checkout clone download sync fork develop", verb):
		c.giveUp()
	case !listed("view list diff checks status watch", verb):
		c.external("gh " + group + " " + verb)
		c.unlisted = true // it may run git
		if c.has("--delete-branch") || verb != "create" && c.has("-d") {
			c.giveUp()
		}
	}
}

const (
	goFlags  = "-a -all -buildvcs -c -deps -e -json -m -race -short -src -test -trimpath -u -v -versions -x"
	goValued = "-f -gcflags -ldflags -o -p -tags"
)

func goTool(c *call) {
	verb := c.operand(0)
	c.name = strings.TrimSpace("go " + verb)
	switch {
	case verb == "build":
		c.unlisted = true // it may replace a binary, and runs the C compiler
		c.each(Change{Kind: Replace, Tree: true, Careful: true}, c.values("-o")...)
		if !c.has("-o") {
			c.each(Change{Kind: Touch, Maybe: true}, "*")
		}
	case verb == "fmt":
		c.each(Change{Kind: Edit}, "**/*.go")
	case verb == "env" && c.hasOnly("-json"):
	case !listed("version doc vet list", verb) || c.has("-gcflags -ldflags -o"):
		c.giveUp()
	}
}

// vale checks prose. An operand with no dot or slash may be a subcommand, such as sync.
func vale(c *call) {
	if !strings.ContainsAny(c.operand(0), "./") {
		c.giveUp()
	}
}

// linter is golangci-lint, whose settings can turn on fixes and name reports.
func linter(c *call) {
	c.unlisted = true
	if c.operand(0) != "run" {
		c.giveUp()
	}
}

const (
	curlFlags = "-# -4 -6 -f -g -G -i -I -k -L -N -s -S -v --compressed --fail --fail-with-body --get --head " +
		"--http1.1 --http2 --include --insecure --location --no-buffer --show-error --silent --verbose"
	curlValued = "-A -b -c -d -D -e -F -H -m -o -r -T -u -w -X --connect-timeout --cookie --cookie-jar --data " +
		"--data-binary --data-raw --data-urlencode --dump-header --form --header --json --max-time --output " +
		"--request --retry --retry-delay --upload-file --url --user --user-agent --write-out"
)

func curl(c *call) {
	for _, name := range c.values("-o -D -c --output --dump-header --cookie-jar") {
		if strings.Contains(string(name), "#") { // it is filled in from the URL
			c.giveUp()
		}
		if name != "-" {
			c.each(Change{Kind: Write}, name)
		}
	}
	if slices.ContainsFunc(c.values("-w --write-out"), formatMayWrite) {
		c.giveUp()
	}
	uploads := c.has("-T --upload-file")
	c.unlisted = c.unlisted || uploads // a file: URL is a file here
	sends := uploads || c.has("-d -F --data --data-raw --data-binary --data-urlencode --json --form")
	if method := c.value("-X --request", ""); sends && method == "" {
		c.external("an HTTP POST")
	} else if listed("POST PUT PATCH DELETE", string(method)) {
		c.external("an HTTP " + string(method))
	}
}

func formatMayWrite(format Pattern) bool {
	return format.hasUnknown() || strings.HasPrefix(string(format), "@") || strings.Contains(string(format), "%output")
}
