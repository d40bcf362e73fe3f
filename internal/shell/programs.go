package shell

// readers change no file, whatever their arguments.
const readers = ": [ [[ true false test sleep wait exit return break continue wc nl od hexdump strings cut paste " +
	"join comm column fold fmt expand unexpand rev tr diff cmp stat du df basename which " +
	"whereis type date cal whoami id groups hostname uname uptime nproc ps pgrep lsof printenv seq expr bc yes jq " +
	"md5sum sha1sum sha256sum sha512sum cksum shasum md5 b2sum base32 zcat zgrep bzcat xzcat zipinfo getconf " +
	"locale tty umask ulimit sync free dig nslookup ping sw_vers disown shellcheck tokei kill pkill killall"

// program is what is known of one command.
type program struct {
	grammar
	run func(*call)
}

// knows is a program with just these options.
func knows(run func(*call), flags, valued string) program {
	return program{grammar{flags: flags, valued: valued}, run}
}

// anyOption is a program that no option can make write, or that reads its own arguments.
func anyOption(run func(*call), valued string) program {
	return program{grammar{open: true, valued: valued}, run}
}

func (p program) inOrder() program {
	p.ordered = true
	return p
}

func (p program) goStyle() program {
	p.unbundled = true
	return p
}

func nothing(*call) {}

// lookup is the table of programs. To teach the analysis a new one, add it to
// readers or give it a case here, and add a line to the tests. List an option
// only if what it changes is followed, and as valued only if it is on every system.
func lookup(name string) program {
	switch name {
	// The shell's own.
	case "cd", "pushd", "popd":
		return anyOption(changeFolder, "")
	case "read", "unset", "mapfile", "readarray":
		return knows(read, "-a -f -r -s -t -v", "-d")
	case "set", "shift":
		return anyOption(set, "")
	case "jobs":
		return knows(nothing, "-l -p -r -s", "")
	case "echo", "cat", "pwd", "ls":
		return anyOption(produce, "")
	case "dirname":
		return anyOption(dirname, "")
	case "realpath", "readlink":
		return anyOption(realPath, "")
	case "printf":
		return knows(printf, "", "-v").inOrder()
	case "mktemp":
		return knows(mktemp, "-d -q -u", "")
	case "eval":
		return anyOption(eval, "")
	case "bash", "sh", "dash", "zsh":
		return knows(shell, "-c -e -n -u -v -x", "-o").inOrder()

	// Wrappers.
	case "env":
		return knows(env, "-i -0", "-u -C --unset --chdir").inOrder()
	case "command":
		return knows(wrapper, "-p -v -V", "").inOrder()
	case "builtin", "exec", "nohup", "setsid":
		return knows(wrapper, "", "").inOrder()
	case "nice", "ionice":
		return knows(wrapper, "-#", "-c -n").inOrder()
	case "stdbuf":
		return knows(wrapper, "", "-i -o -e").inOrder()
	case "time":
		return knows(wrapper, "-l -p -v", "-f -o").inOrder()
	case "timeout":
		return knows(wrapper, "-v --foreground --preserve-status", "-s -k --signal --kill-after").inOrder()
	case "sudo":
		return knows(wrapper, "-E -H -n", "-u -g").inOrder()
	case "caffeinate":
		return knows(wrapper, "-d -i -m -s -u", "-t").inOrder()
	case "xargs":
		return knows(xargs, "-0 -r -t -x --null --no-run-if-empty --replace",
			"-a -d -E -I -L -n -P -s -i? -l? --arg-file --delimiter --max-args --max-procs").inOrder()
	case "find":
		return anyOption(find, "")

	// File utilities.
	case "rm":
		return knows(remove, "-d -f -i -I -r -R -v --dir --force --recursive --verbose", "")
	case "unlink", "rmdir":
		return knows(remove, "-v --verbose --ignore-fail-on-non-empty", "")
	case "trash":
		return knows(trash, "-v", "")
	case "cp":
		return knows(transfer, transferFlags+" -a -d -H -L -p -P -r -R --archive --recursive --preserve --parents",
			"-t --target-directory")
	case "mv":
		return knows(transfer, transferFlags, "-t --target-directory")
	case "ln":
		return knows(transfer, transferFlags+" -h -r -s --symbolic --relative --no-dereference",
			"-t --target-directory")
	case "install":
		return knows(transfer, "-b -c -d -D -p -T -v --directory",
			"-t -m -o -g --target-directory --mode --owner --group")
	case "rsync":
		return knows(rsync, rsyncFlags, "--exclude --include --exclude-from --chmod")
	case "mkdir":
		return knows(touch, "-p -v --parents --verbose", "-m --mode")
	case "touch":
		return knows(touch, "-a -c -h -m --no-create", "-d -r -t --date --reference")
	case "chmod", "chown", "chgrp":
		return knows(chmod, chmodFlags+" -r -w -x -X -s -t", "")
	case "tee", "sponge":
		return knows(tee, "-a -i --append", "")
	case "truncate", "shred":
		return knows(overwrite, "-c -f -u -v -z", "-s -r -n --size --reference --iterations")
	case "dd":
		return knows(dd, "", "")

	// Readers, most of which have options that write or run something.
	case "head", "tail", "tac":
		return anyOption(filter, "-c -n")
	case "grep", "egrep", "fgrep":
		return anyOption(grep, "-e -f -m -A -B -C -d --include --exclude --exclude-dir --regexp --file")
	case "rg":
		return knows(grep, ripgrepFlags, ripgrepValued)
	case "sort":
		return knows(sorter, "-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --check --ignore-case --numeric-sort "+
			"--human-numeric-sort --reverse --stable --unique --version-sort",
			"-k -o -S -t --key --field-separator --output")
	case "shuf":
		return knows(sorter, "-e -r -z", "-i -n -o --output")
	case "iconv":
		return knows(output, "-c -l -s", "-f -t -o --from-code --to-code --output")
	case "base64":
		return knows(output, "-d -D -i --decode", "-b -w -o --wrap --output")
	case "tree":
		return knows(output, "-a -C -d -D -f -F -h -i -J -l -n -p -s -t "+
			"--dirsfirst --du --gitignore --noreport --prune", "-I -L -P -o --charset --filelimit")
	case "uniq":
		return knows(secondIsOutput, "-c -d -D -i -u -z --count --repeated --unique", "-f -s -w").inOrder()
	case "xxd":
		return knows(secondIsOutput, "-a -b -e -i -p -ps -r -u", "-c -g -l -s").inOrder().goStyle()
	case "file":
		return knows(nothing, "-b -h -i -I -k -L -s -z --brief --mime --mime-type --mime-encoding", "")
	case "less", "more":
		return knows(pager, "-F -i -n -N -r -R -S -X", "")
	case "man":
		return knows(nothing, "-a -f -k -w", "")
	case "diff3":
		return knows(nothing, "-3 -a -A -e -E -m -x", "-L")
	case "cloc":
		return knows(nothing, "--by-file --json --csv --md --quiet --exclude-dir --exclude-ext --include-lang", "")
	case "vale":
		return knows(vale, "--no-exit --no-wrap", "--config --glob --minAlertLevel --output")
	case "staticcheck":
		return knows(nothing, "-tests", "-checks -f -tags").goStyle()

	// Editors and formatters.
	case "sed", "gsed":
		return knows(sed, "-E -n -r -s -u -z --in-place --null-data --posix --quiet --regexp-extended --silent",
			"-e -f -i? -I? --expression --file")
	case "awk", "gawk", "mawk":
		return knows(awk, "", "-F -v -f -i --include --file").inOrder()
	case "perl":
		return knows(perl, "-# -a -l -n -p -w", "-e -E -i? -C? -F? -I -m? -M?").inOrder()
	case "patch":
		return knows(patch, "-b -f -l -N -R -s -t -u --backup --batch --dry-run --force --forward --reverse --silent",
			"-p -i -d -o -F --strip --input --directory --output --fuzz")
	case "gofmt", "goimports", "gofumpt":
		return knows(formatter, "-d -e -l -s -w -extra", "-r -local").inOrder().goStyle()
	case "shfmt":
		return knows(formatter, "-bn -ci -d -l -s -sr -w --diff --list --write", "-i -ln").inOrder().goStyle()
	case "prettier":
		return knows(prettier, "-c -l -u -w --check --ignore-unknown --list-different --write",
			"--config --ignore-path --parser --log-level")
	case "clang-format":
		return knows(formatter, "-i -n -style --dry-run --style --Werror", "").goStyle()
	case "yq":
		return knows(formatter, "-e -i -M -N -n -P -r --inplace", "-I -o -p --output-format")
	case "black", "isort", "rustfmt", "dos2unix", "unix2dos":
		return knows(rewriter, "-q --check --check-only --diff --quiet", "--line-length --config --edition --profile")

	// Archivers.
	case "tar":
		return anyOption(tar, "")
	case "unzip":
		return knows(unzip, "-c -j -l -n -o -p -q -t -v -x -z -Z", "-d -P")
	case "zip":
		return knows(zip, "-# -j -m -q -r -u -v -x -X -y --move", "")
	case "gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz":
		return knows(compress, "-# -c -d -f -k -l -n -q -r -t -v "+
			"--decompress --force --keep --list --stdout --test", "")

	// Tools with subcommands, and the network.
	case "git":
		return knows(git, "-P --no-pager --no-optional-locks", "-C -c --git-dir --work-tree").inOrder()
	case "gh":
		return knows(gh, ghFlags, ghValued)
	case "go":
		return knows(goTool, goFlags, goValued).goStyle()
	case "curl":
		return knows(curl, curlFlags, curlValued)
	case "golangci-lint":
		return knows(linter, "-v --new --verbose", "-c -D -E --build-tags --config --new-from-rev --timeout")
	}
	if listed(readers, name) {
		return anyOption(nothing, "")
	}
	return program{}
}
