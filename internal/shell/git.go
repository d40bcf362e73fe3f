package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// top ends the Path of a change to the whole repository around a folder.
const top = "/\x02"

// resolve gives the changes to whole repositories their paths.
func (e Effects) resolve(topOf func(folder string) string) Effects {
	for i, c := range e.Changes {
		if folder, whole := strings.CutSuffix(string(c.Path), top); whole {
			e.Changes[i].Path = Exactly(topOf(Pattern(cmp.Or(folder, "/")).Root()))
		}
	}
	return e
}

// whole is the repository around the current folder.
const whole = Pattern("." + top)

func git(c *call) {
	if c.has("--git-dir --work-tree") || !all(c.values("-c"), harmlessGitSetting) {
		c.giveUp()
	}
	if len(c.operands) == 0 {
		return
	}
	c.noteGit()
	folder, verb := Pattern("."), c.operand(0)
	for _, next := range c.values("-C") {
		folder = folder.Join(c.portable(next))
	}
	sub := &call{analysis: c.analysis, name: "git " + verb, arguments: c.after(1), in: c.in}
	if verb == "stash" && listed("list show", c.operand(1)) {
		verb, sub.arguments = "log", c.after(2)
	}
	c.within(folder, func() { sub.follow(program{gitGrammar(verb), func(c *call) { gitVerb(c, verb) }}) })
	c.out = sub.out
}

// noteGit records the subcommand and its arguments.
func (c *call) noteGit() {
	words := make([]string, len(c.operands))
	for i := range words {
		words[i] = strings.ReplaceAll(c.operand(i), unknown, "?")
	}
	c.Git = append(c.Git, strings.Join(words, " "))
}

func harmlessGitSetting(setting Pattern) bool {
	name, _, _ := strings.Cut(strings.ToLower(string(setting)), "=")
	section, _, _ := strings.Cut(name, ".")
	return listed("user color commit advice", section) || name == "core.quotepath" || setting == "core.pager=cat"
}

// gitOnlyLooks reports whether a subcommand that can write is used in a way that does not.
func gitOnlyLooks(c *call, verb string) bool {
	first, bare := c.operand(0), len(c.operands) == 0
	switch verb {
	case "clean", "rm", "mv", "add":
		return c.has("-n --dry-run")
	case "branch":
		return c.hasOnly(branchListing+" --format --sort") && (bare || c.has(refFilters))
	case "tag":
		return c.hasOnly(refFilters+" -n --format --sort") && (bare || c.has(refFilters+" -n"))
	case "config":
		oneName := len(c.operands) == 1 && strings.Contains(first, ".") && c.operands[0].exact()
		return !c.has("--add --unset") && (oneName || listed("get list", first) || c.has(configQueries) && !c.late)
	case "remote":
		return bare || listed("show get-url", first)
	case "worktree":
		return bare || first == "list" || first == "prune" && c.has("-n --dry-run")
	case "submodule", "notes":
		return bare || listed("list show status", first)
	case "apply":
		return c.has("--check --stat --numstat --summary") && !c.has("--apply")
	case "archive":
		return !c.has("-o --output")
	}
	return false
}

// pathspecs turns git's paths, in which a wildcard crosses folders, into patterns.
func pathspecs(given []Pattern) (paths []Pattern) {
	for _, spec := range given {
		switch text, _ := spec.Literal(); {
		case strings.Contains(text, unknown):
			paths = append(paths, spec)
		case strings.HasPrefix(text, ":"):
			paths = append(paths, whole)
		case strings.ContainsAny(text, "*?["): // if the shell does not expand it, git does
			ending := text[max(strings.LastIndexAny(text, "*?]/")+1, 0):]
			paths = append(paths, spec)
			if strings.ContainsAny(text, "*?") {
				paths = append(paths, Exactly(Pattern(text).Root())+"/**/*"+Exactly(ending))
			}
		default:
			paths = append(paths, spec)
		}
	}
	return paths
}

func orWhole(paths []Pattern) []Pattern {
	if len(paths) == 0 {
		return []Pattern{whole}
	}
	return pathspecs(paths)
}

var (
	// overwrites is git putting its own version of tracked files in place.
	overwrites = Change{Kind: Replace, Tree: true, Files: Tracked, Maybe: true}
	// updates is git doing so only where nothing uncommitted is in the way.
	updates  = Change{Kind: Replace, Tree: true, Maybe: true, Careful: true}
	unstages = Change{Kind: Unstage, Tree: true}
)

func (c *call) dropRef(ref, instead string, careful bool) {
	careful = careful || c.merged || strings.Contains(ref+instead, unknown)
	c.each(Change{Kind: DropRef, Ref: ref, NewRef: instead, Careful: careful}, whole)
}

func gitVerb(c *call, verb string) {
	switch {
	case verb == "reflog" && listed("expire delete drop write", c.operand(0)):
		c.giveUp()
	case listed(gitQueries, verb) || listed(gitHistory, verb) || listed(gitReaders, verb):
		gitRead(c, verb)
	case !gitOnlyLooks(c, verb):
		c.unlisted = true
		gitWrite(c, verb)
	}
}

func gitWrite(c *call, verb string) {
	switch {
	case listed("checkout switch restore", verb):
		gitCheckout(c, verb)
	case listed("branch tag update-ref", verb):
		gitRef(c, verb)
	case listed("merge pull rebase cherry-pick revert am bisect", verb):
		if c.has("--abort --skip") {
			c.each(overwrites, whole)
		}
		c.each(updates, whole)
		c.dropRef("HEAD", "", true)
		c.merged = true
	case verb == "reset":
		gitReset(c)
	case verb == "stash":
		gitStash(c)
	case verb == "clean":
		gitClean(c)
	case verb == "add":
		c.each(Change{Kind: Unstage, Tree: true, Careful: true}, orWhole(c.operands)...)
		kept := Change{Kind: Preserve, In: Index, Tree: true, Files: Tracked | Untracked}
		if c.has("-u --update") {
			kept.Files = Tracked
		}
		c.each(kept, orWhole(c.operands)...)
	case verb == "commit":
		if c.has("-a --all") || len(c.operands) > 0 {
			c.each(Change{Kind: Unstage, Tree: true, Careful: true}, orWhole(c.operands)...)
			c.each(Change{Kind: Preserve, Tree: true, Files: Tracked}, orWhole(c.operands)...)
		}
		c.each(Change{Kind: Preserve, In: Commit, Tree: true}, whole)
		if c.has("--amend") {
			c.dropRef("HEAD", "", true)
		}
	case verb == "rm":
		careful := !c.has("-f --force")
		c.each(Change{Kind: Unstage, Tree: true, Careful: careful}, pathspecs(c.operands)...)
		if !c.has("--cached") {
			c.each(Change{Kind: Remove, Tree: true, Files: Tracked, Careful: careful}, pathspecs(c.operands)...)
		}
	case verb == "mv" && len(c.operands) > 1:
		for _, source := range c.operands[:len(c.operands)-1] {
			move := Change{Kind: Move, From: source, Tree: true, Into: true, Careful: !c.has("-f --force")}
			c.each(move, c.operands[len(c.operands)-1])
		}
	case verb == "apply":
		gitApply(c)
	case verb == "checkout-index", verb == "read-tree" && c.has("-u"):
		change := overwrites
		change.Careful = !c.has("-f --force --reset")
		if verb == "read-tree" || c.has("-a --all") {
			c.operands = nil
		}
		c.each(change, orWhole(c.operands)...)
		c.each(Change{Kind: Unstage, Tree: true, Careful: true}, whole)
	case verb == "worktree" && c.operand(0) == "remove":
		c.each(Change{Kind: Remove, Tree: true, Careful: !c.has("-f --force")}, c.after(1)...)
		if !strings.Contains(c.operand(1), "/") {
			c.giveUp() // it may be the end of a path
		}
	case verb == "worktree" && c.operand(0) == "add" && len(c.operands) > 1 && !c.has("-B"):
		c.each(Change{Kind: Touch, Tree: true}, c.operands[1])
	case verb == "archive":
		c.each(Change{Kind: Write}, c.values("-o --output")...)
	case verb == "push":
		if !c.has("-n --dry-run") {
			c.external("git push")
		}
	case verb == "fetch" && !anyContains(c.operands, ":"):
	case listed("init remote config", verb), verb == "worktree" && c.operand(0) == "prune": // they change no work
	default:
		c.giveUp()
	}
}

func gitClean(c *call) {
	change := Change{Kind: Remove, Tree: true, Files: Untracked, Maybe: true, Careful: !c.has("-f --force")}
	if c.has("-X") {
		change.Files = Ignored
	} else if c.has("-x") {
		change.Files |= Ignored
	}
	if len(c.values("-f --force")) > 1 {
		change.Files |= Nested
	}
	c.each(change, pathspecs(orHere(c.operands))...)
	if !c.has("-X") {
		return
	}
	// With -X, git removes the whole of an ignored folder that a path lies in.
	change.Guess = true
	repository := c.setting.Top(c.folder.Root())
	for _, name := range orHere(c.operands) {
		inside, ok := strings.CutPrefix(string(c.absolute(name)), string(Exactly(repository))+"/")
		if outermost, _, deeper := strings.Cut(inside, "/"); ok && deeper {
			c.each(change, Exactly(repository).Join(Pattern(outermost)))
		}
	}
}

func gitRead(c *call, verb string) {
	c.each(Change{Kind: Write}, c.values("--output")...)
	paths := c.paths
	switch {
	case verb == "ls-files":
		c.out.paths, c.out.files = under(pathspecs(orHere(c.operands))), Tracked
		if c.has("-i --ignored") {
			c.out.files = Ignored
		} else if c.has("-o --others") {
			c.out.files = Untracked
			if !c.has("--exclude-standard") {
				c.out.files |= Ignored
			}
			if c.has("-c -m --cached --modified") {
				c.out.files |= Tracked
			}
		}
		if c.has("-d -m --deleted --modified") {
			c.approximate(c.out.paths)
		}
	case verb == "diff" && c.has("--name-only"):
		c.out.paths, c.out.files = c.approximate([]Pattern{"./**"}), Tracked
	case verb == "grep" && c.has("-l --name-only --files-with-matches"):
		c.out.paths, c.out.files = c.approximate(under(pathspecs(orHere(paths)))), Tracked
	case verb == "diff" || verb == "show":
		// Without "--", an operand with a dot or a slash in it is most likely a path.
		likeFile := anyContains(c.operands, ".") && anyContains(c.operands, "/") && !anyContains(c.operands, "..")
		if paths == nil && len(c.operands) == 1 && likeFile {
			paths = c.operands
		}
		for _, name := range orWhole(paths) {
			c.out.patches = append(c.out.patches, c.absolute(name))
		}
	}
}

func gitRef(c *call, verb string) {
	prefix := map[string]string{"branch": "refs/heads/", "tag": "refs/tags/"}[verb]
	switch forced := c.has("-f --force -D -M -C"); {
	case c.has("-d -D --delete"):
		for i := range c.operands {
			c.dropRef(prefix+c.operand(i), "", verb == "branch" && !forced || c.has("-r"))
		}
	case verb == "branch" && c.has("-m -M -C --move") && len(c.operands) > 0:
		source := "HEAD"
		if len(c.operands) > 1 {
			source = c.operand(0)
		}
		c.dropRef(prefix+c.operand(len(c.operands)-1), source, !forced)
	case (forced || verb == "update-ref") && len(c.operands) > 0:
		c.dropRef(prefix+c.operand(0), cmp.Or(c.operand(1), "HEAD"), false)
	}
}

func gitApply(c *call) {
	strip, _ := strconv.Atoi(string(c.value("-p", "1")))
	switch {
	case c.has("--cached"):
		c.each(unstages, whole)
	default:
		// A patch's paths are from the top, but its file is from here.
		files := slices.DeleteFunc(slices.Clone(c.operands), func(p Pattern) bool { return p == "-" })
		first := len(c.Changes)
		c.applyPatch(files, strip, false)
		for i, change := range c.Changes[first:] {
			if change.Listing.Format != "" {
				c.Changes[first+i].Path = change.Path.Join(whole)
			}
		}
	}
}
