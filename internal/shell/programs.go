package shell

import (
	"slices"
	"strings"
)

// readers change no file, whatever their arguments.
const readers = ": [ [[ true false test echo printf pwd sleep wait exit return break continue set shift ls cat tac head tail wc nl od hexdump strings " +
	"cut paste join comm column fold fmt expand unexpand rev tr diff diff3 cmp file stat du df basename dirname realpath readlink which whereis type " +
	"date cal whoami id groups hostname uname uptime nproc ps pgrep lsof printenv seq expr bc yes jq md5sum sha1sum sha256sum sha512sum cksum shasum " +
	"md5 b2sum base32 zcat zgrep bzcat xzcat zipinfo less more man getconf locale tty jobs umask ulimit sync free dig nslookup ping sw_vers " +
	"disown vale shellcheck staticcheck cloc tokei"

// filters pass on some of their input's lines.
const filters = "head tail tac"

// lookup is the table of programs. To teach the analysis a new one, add it to
// readers or give it a case here, and add a line to the tests.
func lookup(name string) (program, bool) {
	switch name {
	// The shell's own.
	case "cd", "pushd", "popd":
		return program{run: changeFolder}, true
	case "read", "unset", "mapfile", "readarray", "getopts":
		return program{valued: "-d -n -N -p -t -u", run: read}, true
	case "echo", "printf", "cat", "pwd", "mktemp", "ls":
		return program{valued: "-v", run: produce}, true
	case "eval", "bash", "sh", "dash", "zsh":
		return program{valued: "-o -O", wrapper: true, run: shell}, true

	// Wrappers.
	case "env":
		return program{valued: "-u -C -S --unset --chdir --split-string", wrapper: true, run: env}, true
	case "command", "builtin", "exec", "nohup", "nice", "ionice", "stdbuf", "time", "timeout", "sudo", "setsid", "caffeinate":
		return program{valued: wrapperOptions[name], wrapper: true, run: wrapper}, true
	case "xargs":
		return program{valued: "-a -d -E -I -L -n -P -s -i? -l? --arg-file --delimiter --max-args --max-procs", wrapper: true, run: xargs}, true
	case "find":
		return program{run: find}, true

	// File utilities.
	case "rm":
		return program{run: func(c *call) {
			c.each(Change{Kind: Remove, Tree: c.has("-r -R --recursive"), Maybe: c.has("-f --force")}, c.operands...)
		}}, true
	case "unlink", "rmdir":
		return program{run: func(c *call) { c.each(Change{Kind: Remove}, c.operands...) }}, true
	case "trash":
		return program{run: func(c *call) { c.each(Change{Kind: Remove, Tree: true, Careful: true}, c.operands...) }}, true
	case "cp", "mv", "ln", "install":
		return program{valued: "-t -S -m -o -g --target-directory --suffix --mode --owner --group", run: transfer}, true
	case "rsync":
		return program{valued: "-e -f -T --exclude --include --filter --rsh --exclude-from --files-from --chmod --link-dest", run: rsync}, true
	case "mkdir", "touch":
		return program{valued: "-d -r -t -m --mode --date --reference", run: func(c *call) { c.each(Change{Kind: Touch}, c.operands...) }}, true
	case "chmod", "chown", "chgrp":
		return program{run: chmod}, true
	case "tee", "sponge":
		return program{run: tee}, true
	case "truncate", "shred":
		return program{valued: "-s -r -n --size --reference --iterations", run: func(c *call) { c.each(Change{Kind: Write}, c.operands...) }}, true
	case "dd":
		return program{run: dd}, true

	// Readers that can be told to write.
	case "grep", "egrep", "fgrep", "rg":
		return program{valued: "-e -f -m -A -B -C -g -t -T -d --include --exclude --exclude-dir --regexp --file --glob --type", run: grep}, true
	case "sort", "shuf", "iconv", "tree", "base64":
		return program{valued: "-o -k -t -S -T --output", run: sorter}, true
	case "uniq", "xxd":
		return program{valued: "-f -s -w -l -g", run: func(c *call) { c.out = c.in; c.each(Change{Kind: Write}, c.after(1)...) }}, true

	// Editors and formatters.
	case "sed", "gsed":
		return program{valued: "-e -f -l -i? --expression --file", run: sed}, true
	case "awk", "gawk", "mawk":
		return program{valued: "-F -v -f -i --include --file", run: awk}, true
	case "perl":
		return program{valued: "-e -E -I -i? -M? -0? -l? -F?", run: perl}, true
	case "patch":
		return program{valued: "-p -i -d -o -r -F -z --strip --input --directory --output", run: patch}, true
	case "gofmt", "goimports", "gofumpt", "shfmt", "prettier", "clang-format", "yq":
		return program{valued: "-r --config --ignore-path --parser --log-level", run: formatter}, true
	case "black", "isort", "rustfmt", "dos2unix", "unix2dos":
		return program{valued: "-l --line-length --config --edition --profile", run: func(c *call) {
			if !c.has("--check --check-only --diff") {
				c.format(c.operands)
			}
		}}, true

	// Archivers.
	case "tar":
		return program{run: tar}, true
	case "unzip":
		return program{valued: "-d -P", run: unzip}, true
	case "zip":
		return program{run: zip}, true
	case "gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz":
		return program{run: compress}, true

	// Tools with subcommands, and the network.
	case "git":
		return program{valued: "-C -c --git-dir --work-tree", wrapper: true, run: git}, true
	case "gh":
		return program{valued: "-R -X -f -F -H -q --repo --method --field --raw-field --jq --json --header", run: gh}, true
	case "go":
		return program{valued: "-C", wrapper: true, run: goTool}, true
	case "curl":
		return program{valued: "-o -D -c -X -d -F -T -H -u -A -e -b -m -w -K --output --request --data --form --header --dump-header --cookie-jar", run: curl}, true
	case "golangci-lint":
		return program{run: func(c *call) {
			if c.operand(0) != "run" || c.has("--fix") || slices.ContainsFunc(c.options, func(o option) bool { return strings.HasPrefix(o.name, "--out") }) {
				c.giveUp()
			}
		}}, true
	case "kill", "pkill", "killall":
		return program{run: func(*call) {}}, true
	}
	return program{run: func(c *call) {
		if listed(filters, name) && !slices.ContainsFunc(c.operands, func(p Pattern) bool { return strings.Trim(string(p), "+0123456789") != "" }) && !c.has("-c") {
			c.out = stream{paths: c.in.paths, files: c.in.files}
		}
	}}, listed(readers, name)
}

var wrapperOptions = map[string]string{
	"exec": "-a", "nice": "-n", "ionice": "-c -n", "stdbuf": "-i -o -e", "time": "-f -o", "timeout": "-s -k --signal --kill-after", "sudo": "-u -g",
}

// remoteTools act on servers, clusters and databases.
const remoteTools = "ssh scp psql mysql mongosh redis-cli kubectl helm terraform pulumi aws gcloud az docker flyctl vercel heroku alembic flyway dbmate"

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

func gh(c *call) {
	switch group, verb := c.operand(0), c.operand(1); {
	case listed("checkout clone download sync fork develop", verb) || listed("extension alias codespace", group) || verb == "merge" && c.has("-d --delete-branch"):
		c.giveUp()
	case group == "api" && (c.value("-X --method", "GET") != "GET" || !c.has("-X --method") && c.has("-f -F --field --raw-field --input")):
		c.external("a request that writes to GitHub")
	case !listed("api search status", group) && !listed("view list diff checks status watch", verb):
		c.external("gh " + group + " " + verb)
	}
}

func goTool(c *call) {
	switch verb, output := c.operand(0), slices.Index(c.operands, "-o")+1; {
	case c.has("-C") || slices.ContainsFunc(c.operands, func(p Pattern) bool {
		flag, _, _ := strings.Cut(string(p), "=")
		return listed("-mod -modfile -fix -C -toolexec -vettool", flag) || flag == "-o" && p != "-o"
	}):
		c.giveUp()
	case listed("version doc vet list", verb):
	case verb == "build" && output > 0:
		c.each(Change{Kind: Replace, Tree: true, Careful: true}, c.after(output)[:min(len(c.after(output)), 1)]...)
	case verb == "build": // it may leave a binary here, and overwrites nothing else
		c.each(Change{Kind: Touch, Maybe: true}, "*")
	case verb == "env" && len(c.operands) <= 2:
	case verb == "fmt":
		c.each(Change{Kind: Edit}, "**/*.go")
	default:
		c.opaque(strings.TrimSpace("go " + verb))
	}
}

func curl(c *call) {
	if c.has("-O -J -K --remote-name --remote-name-all --output-dir --config --trace --trace-ascii --stderr") {
		c.giveUp()
	}
	c.each(Change{Kind: Write}, slices.DeleteFunc(c.values("-o -D -c --output --dump-header --cookie-jar"), func(p Pattern) bool { return p == "-" })...)
	sends := c.has("-d -F -T --data --data-raw --data-binary --data-urlencode --json --form --upload-file")
	if method := c.value("-X --request", ""); sends && method == "" {
		c.external("an HTTP POST")
	} else if listed("POST PUT PATCH DELETE", string(method)) {
		c.external("an HTTP " + string(method))
	}
}
