package shell

// gitQueries are the subcommands that no option can make write.
const gitQueries = "status describe show-branch show-ref rev-parse ls-files ls-tree for-each-ref name-rev " +
	"merge-base cherry count-objects check-ignore check-attr verify-commit verify-tag var version"

// gitHistory are the subcommands that take the options of log and diff.
const gitHistory = "log show diff diff-tree diff-index diff-files range-diff blame annotate shortlog whatchanged " +
	"rev-list reflog"

// gitReaders are the other subcommands that only read, given the options of gitGrammar.
const gitReaders = "grep ls-remote cat-file merge-tree help hash-object fsck"

const (
	historyFlags = "-# -a -b -c -e -E -f -F -g -i -l -m -p -P -q -r -R -s -t -u -w -W -z --abbrev --abbrev-commit " +
		"--all --all-match --ancestry-path --binary --boundary --branches --cached --cc --check --cherry " +
		"--cherry-mark --cherry-pick --color --color-moved --color-words --compact-summary --count --date-order " +
		"--decorate --diff-algorithm --dirstat --email --exit-code --find-copies --find-renames --first-parent " +
		"--follow --format --full-diff --full-history --full-index --function-context --graph --histogram " +
		"--ignore-all-space --ignore-blank-lines --ignore-space-at-eol --ignore-space-change --ignore-submodules " +
		"--include-untracked --invert-grep --left-right --line-porcelain --max-parents --merge-base --merges " +
		"--minimal --name-only --name-status --no-abbrev --no-color --no-commit-id --no-decorate --no-ext-diff " +
		"--no-index --no-merges --no-patch --no-prefix --no-renames --no-walk --not --numbered --numstat --objects " +
		"--oneline --parents --patch --patience --pickaxe-regex --porcelain --pretty --quiet --raw " +
		"--regexp-ignore-case --relative --remotes --reverse --root --shortstat --show-signature " +
		"--simplify-by-decoration --source --staged --stat --submodule --summary --tags --text --topo-order " +
		"--unified --walk-reflogs --word-diff"
	historyValued = "-B? -C? -M? -n? -U? -G -L -S --after --author --before --committer --date --diff-filter " +
		"--grep --max-count --output --since --skip --until"
)

// gitGrammar is the known options of a subcommand.
func gitGrammar(verb string) grammar {
	options := func(flags, valued string) grammar { return grammar{flags: flags + " -q --quiet", valued: valued} }
	switch {
	case listed(gitQueries, verb):
		return grammar{open: true}
	case listed(gitHistory, verb):
		return options(historyFlags, historyValued)
	}
	switch verb {
	case "grep":
		return options("-# -a -c -E -F -h -H -i -I -l -L -n -o -p -P -v -w -W -z --all-match --and --break --cached "+
			"--color --count --files-with-matches --fixed-strings --full-name --heading --ignore-case --line-number "+
			"--name-only --no-color --no-index --not --or --untracked", "-A -B -C -e -f -m --max-depth")
	case "ls-remote":
		return options("-h -t --exit-code --get-url --heads --refs --symref --tags", "")
	case "cat-file":
		return options("-e -p -s -t --batch --batch-check --batch-all-objects", "")
	case "merge-tree":
		return options("--name-only --no-messages --write-tree --merge-base", "")
	case "hash-object":
		return options("--no-filters --stdin", "-t")
	case "fsck":
		return options("--dangling --full --no-progress --no-reflogs --unreachable", "")
	case "checkout":
		return options("-f -t --detach --force --no-track --ours --theirs --track", "-b -B --orphan")
	case "switch":
		return options("-d -f -t --detach --discard-changes --force --track", "-c -C --create --force-create")
	case "restore":
		return options("-S -W --ours --staged --theirs --worktree", "-s --source")
	case "branch":
		return options(branchListing+" -C -d -D -f -m -M -t --delete --force --move --no-track --set-upstream-to "+
			"--track --unset-upstream", "-u --format --sort")
	case "tag":
		return options("-a -d -f -l -s --annotate --contains --delete --force --list --merged --points-at",
			"-F -m -n? --format --sort")
	case "update-ref":
		return options("-d", "-m")
	case "merge", "pull", "rebase", "cherry-pick", "revert", "am":
		return options("-3 -n --abort --autostash --continue --ff --ff-only --no-commit --no-edit --no-ff "+
			"--no-rebase --no-verify --rebase --skip --squash", "-m -X --onto")
	case "reset":
		return options("--hard --keep --merge --mixed --soft", "")
	case "stash":
		return options("-a -k -u --all --include-untracked --index --keep-index --staged", "-m --message")
	case "clean":
		return options("-d -f -n -x -X --dry-run --force", "-e --exclude")
	case "add":
		return options("-A -f -n -N -u -v --all --dry-run --force --intent-to-add --update --verbose", "")
	case "commit":
		return options("-a -n -s -v --all --allow-empty --amend --no-edit --no-gpg-sign --no-verify --signoff",
			"-C -F -m --author --date --file --fixup --message --trailer")
	case "rm", "mv":
		return options("-f -k -n -r -v --cached --dry-run --force --ignore-unmatch", "")
	case "apply":
		return options("-3 -R -v --3way --apply --cached --check --index --numstat --reverse --stat --summary "+
			"--whitespace", "-p")
	case "checkout-index", "read-tree":
		return options("-a -f -m -u --all --force --reset", "")
	case "worktree":
		return options("-f -n -v --detach --dry-run --force --porcelain", "-b -B")
	case "archive":
		return options("", "-o --format --output --prefix")
	case "push", "fetch":
		return options("-d -f -n -p -u -v --all --delete --depth --dry-run --follow-tags --force --force-with-lease "+
			"--no-tags --no-verify --prune --set-upstream --tags --unshallow", "")
	case "config":
		return options(configQueries+" --add --bool --global --local --show-origin --show-scope --system --unset", "")
	case "init":
		return options("--bare", "-b --initial-branch")
	case "remote", "submodule":
		return options("-v --push --recursive --verbose", "")
	}
	return options("", "")
}

const (
	// refFilters make branch and tag list refs, and take their operands for patterns or commits.
	refFilters    = "-l --list --contains --no-contains --merged --no-merged --points-at"
	branchListing = refFilters + " -a -r -v --all --color --no-color --remotes --show-current --verbose"
	configQueries = "-l --get --get-all --get-regexp --list"
)
