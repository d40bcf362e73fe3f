package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

func gitCheckout(c *call, verb string) {
	branch := c.value("-B -C --force-create", "")
	if text, _ := branch.Literal(); branch != "" {
		c.dropRef("refs/heads/"+text, cmp.Or(c.operand(0), "HEAD"), false)
	}
	creates := c.has("-b -B -c -C --create --force-create --orphan")
	switch {
	case verb == "restore":
		if c.has("-S --staged") {
			c.each(unstages, pathspecs(c.operands)...)
		}
		if !c.has("-S --staged") || c.has("-W --worktree") {
			c.checkOut(c.operands, c.restoreSource(), c.has("-s --source -S --staged"))
		}
	case len(c.paths) > 0:
		fromCommit := len(c.operands) > len(c.paths)
		c.checkOut(c.paths, c.checkoutSource(fromCommit), fromCommit)
		if fromCommit {
			c.each(unstages, pathspecs(c.paths)...)
		}
	case c.has("-f --force --discard-changes"):
		var source Source
		if verb == "switch" || creates || len(c.operands) == 0 || c.namesUsualCommit() {
			source = FromHead
		}
		c.overwriteFrom(source, whole)
		c.each(unstages, whole)
		c.each(updates, whole)
	case creates && len(c.operands) == 0:
	case creates || verb == "switch":
		c.each(updates, whole)
	default: // the first operand is a branch or a path
		fromCommit := len(c.operands) > 1 && !surelyPath(c.operand(0))
		c.checkOut(c.operands, c.checkoutSource(fromCommit), len(c.operands) > 1)
		if len(c.operands) == 1 && c.operand(0) != "." {
			c.each(updates, whole)
		} else if len(c.operands) > 1 && strings.HasPrefix(c.operand(0), "HEAD") {
			c.each(unstages, pathspecs(c.after(1))...)
		}
	}
}

// namesUsualCommit reports whether the one operand is a name that commits have, and files do not.
func (c *call) namesUsualCommit() bool {
	name := c.operand(0)
	return len(c.operands) == 1 && (listed("HEAD main master", name) || strings.HasPrefix(name, "HEAD~"))
}

// surelyPath reports whether an operand is spelt like a path, such as "src/" or
// "a.go", and unlike a revision, such as "origin/main", "v1.x" or "a..b".
func surelyPath(operand string) bool {
	if operand == "." || strings.HasPrefix(operand, "./") || strings.HasSuffix(operand, "/") {
		return true
	}
	if strings.ContainsAny(operand, ":@~^"+unknown) || strings.Contains(operand, "..") {
		return false
	}
	extension := path.Ext(operand)
	return len(extension) > 1 && isLetter(extension[1]) && extension != ".x"
}

func (c *call) checkoutSource(fromCommit bool) Source {
	switch {
	case !fromCommit:
		return FromIndex
	case c.operand(0) == "HEAD":
		return FromHead
	}
	return 0
}

func (c *call) restoreSource() Source {
	switch {
	case !c.has("-s --source -S --staged"):
		return FromIndex
	case c.value("-s --source", "HEAD") == "HEAD":
		return FromHead
	}
	return 0
}

// overwriteFrom records git overwriting tracked files. An option may leave their source in doubt.
func (c *call) overwriteFrom(source Source, paths ...Pattern) {
	change := overwrites
	if !c.strange && !c.has("--ours --theirs --orphan") {
		change.Source = source
	}
	c.each(change, paths...)
}

// checkOut is git overwriting paths. From a commit, it may bring files that
// are not tracked now.
func (c *call) checkOut(paths []Pattern, source Source, fromCommit bool) {
	c.overwriteFrom(source, pathspecs(paths)...)
	if fromCommit {
		c.each(updates, pathspecs(paths)...)
	}
}

func gitReset(c *call) {
	target := ""
	if len(c.operands) > len(c.paths) {
		target = c.operand(0)
	}
	switch {
	case c.has("--hard"):
		c.overwriteFrom(FromHead, whole)
		c.each(unstages, whole)
	case c.has("--merge --keep"):
		c.each(updates, whole)
	case !c.has("--soft"):
		c.each(Change{Kind: Unstage, Tree: true, Careful: true}, whole)
	}
	if target != "" && target != "HEAD" {
		// Unless the files are reset too, they still hold what the commits did.
		c.dropRef("HEAD", target, !c.has("--hard --keep"))
		if c.has("--hard") {
			c.each(updates, whole)
		}
	}
}

func gitStash(c *call) {
	entry := cmp.Or(c.operand(1), "0")
	if _, err := strconv.Atoi(entry); err == nil {
		entry = "stash@{" + entry + "}"
	}
	switch verb := c.operand(0); {
	case listed("create store", verb):
	case verb == "drop":
		c.dropRef(entry, "", false)
	case verb == "clear":
		c.dropRef("stash", "", false)
	case listed("pop apply branch", verb):
		c.each(updates, whole)
		c.dropRef(entry, "", true)
		c.merged = true
	default:
		kept := Change{Kind: Preserve, In: Stash, Tree: true, Files: Tracked, Source: c.stashSource()}
		if c.has("-a --all") {
			kept.Files |= Untracked | Ignored
		} else if c.has("-u --include-untracked") {
			kept.Files |= Untracked
		}
		paths := c.paths
		if verb == "push" {
			paths = c.after(1)
		}
		c.each(kept, orWhole(paths)...)
		c.each(updates, orWhole(paths)...)
	}
}

// stashSource is what the files that a stash takes are put back from.
func (c *call) stashSource() Source {
	switch {
	case c.strange || c.has("--staged"):
		return 0
	case c.has("-k --keep-index"):
		return FromIndex
	}
	return FromHead
}
