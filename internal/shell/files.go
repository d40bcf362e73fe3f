package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func remove(c *call) {
	c.each(Change{Kind: Remove, Tree: c.has("-r -R --recursive"), Maybe: c.has("-f --force")}, c.operands...)
}

func trash(c *call) { c.each(Change{Kind: Remove, Tree: true, Careful: true}, c.operands...) }

func touch(c *call) { c.each(Change{Kind: Touch}, c.operands...) }

func overwrite(c *call) { c.each(Change{Kind: Write}, c.operands...) }

const transferFlags = "-b -f -i -n -T -u -v --backup --force --interactive --no-clobber --no-target-directory " +
	"--update --verbose"

// transfer is cp, mv, ln and install.
func transfer(c *call) {
	if c.name == "install" && c.has("-d --directory") {
		c.each(Change{Kind: Touch}, c.operands...)
		return
	}
	sources, target := c.operands, c.value("-t --target-directory", "")
	switch {
	case target != "":
	case len(sources) == 1 && c.name == "ln":
		target = "."
	case len(sources) == 1: // one word that may be several paths
		if _, exact := sources[0].Literal(); !exact {
			c.giveUp()
		}
		return
	case len(sources) == 0:
		return
	default:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	if c.has("--parents") {
		c.each(Change{Kind: Write, Tree: true}, target)
		return
	}
	change := Change{Kind: Copy, Tree: c.has("-r -R -a --recursive --archive")}
	change.Careful = c.has("-n -i -b --no-clobber --interactive --backup")
	switch c.name {
	case "mv":
		change.Kind, change.Tree = Move, true
	case "ln":
		change = Change{Kind: HardLink, Careful: !c.has("-f --force") || c.has("-b --backup")}
		if c.has("-s --symbolic") {
			change.Kind = Symlink
		}
	}
	if c.has("-b --backup") {
		c.each(Change{Kind: Replace}, target+"?*", target+"/*")
	}
	for _, source := range sources {
		source = c.portable(source)
		change.From = source
		change.Into = !c.has("-T --no-target-directory") && !strings.HasSuffix(string(source), "/.")
		if text, exact := source.Literal(); change.Kind == Symlink && exact {
			change.Target = text
			if c.has("-r --relative") {
				change.Target = c.absolute(source).Root()
			}
		}
		if c.name == "ln" && c.has("-h -n --no-dereference") {
			change.Into = false
		}
		isFolder := c.has("-t --target-directory") || len(sources) > 1 || listed(". ..", path.Base(string(target))) ||
			strings.HasSuffix(string(target), "/") && !change.Tree
		if change.Into && isFolder {
			c.place(change, target)
		} else {
			c.each(change, target)
		}
		if change.Kind == Copy && change.Tree && change.Into && strings.HasSuffix(string(source), "/") {
			contents := change // BSD's cp copies what the folder holds
			contents.Into, contents.Maybe, contents.Guess = false, true, true
			c.each(contents, target)
		}
	}
	if change.Kind == Move && !target.exact() && all(sources, Pattern.exact) { // all its matches but the last are moved
		c.each(Change{Kind: Remove, Tree: true, Maybe: true, Careful: true, Guess: true}, target)
	}
}

// place puts a source into what is known to be a folder.
func (c *call) place(change Change, folder Pattern) {
	if _, exact := change.From.Literal(); exact {
		change.Into, folder = false, folder+"/"+Pattern(path.Base(string(change.From)))
	}
	c.each(change, folder)
}

const rsyncFlags = "-a -b -c -g -h -i -l -n -o -p -P -q -r -t -u -v -z --archive --backup --checksum --compress " +
	"--del --delete --delete-after --delete-before --delete-during --delete-excluded --dry-run --ignore-existing " +
	"--info --itemize-changes --list-only --progress --quiet --recursive --remove-source-files --stats --verbose"

func rsync(c *call) {
	if anyContains(c.operands, ":") {
		c.giveUp()
		return
	}
	if c.has("-n --dry-run --list-only") || len(c.operands) == 0 || len(c.operands) == 1 && c.operands[0].exact() {
		return
	}
	sources, target := c.operands[:max(len(c.operands)-1, 1)], c.operands[len(c.operands)-1]
	deletes := slices.ContainsFunc(c.options, func(o option) bool { return strings.HasPrefix(o.name, "--del") })
	for _, source := range sources {
		change := Change{Kind: Copy, From: source, Tree: true, Into: !strings.HasSuffix(string(source), "/")}
		change.Careful = c.has("-b --backup --ignore-existing")
		made := target
		if change.Into {
			made += "/" + Pattern(path.Base(string(source)))
		}
		if deletes {
			c.each(Change{Kind: Remove, Tree: true, Maybe: true}, made)
		}
		c.each(change, target)
		if change.Into {
			c.each(Change{Kind: Touch, Tree: true, Maybe: true}, made) // it makes the target folder if need be
		}
		if c.has("--remove-source-files") {
			c.each(Change{Kind: Remove, Tree: true}, source)
		}
	}
}

const chmodFlags = "-R -v -f -h --recursive"

// chmod takes every operand for a path, since a mode such as -x looks like an option.
func chmod(c *call) {
	paths := c.operands
	if c.hasOnly(chmodFlags) {
		paths = c.after(1)
	}
	c.each(Change{Kind: Chmod, Tree: c.has("-R --recursive")}, paths...)
}

func tee(c *call) {
	if c.has("-a --append") {
		c.each(Change{Kind: Append}, c.operands...)
	} else {
		c.each(Change{Kind: Write}, c.operands...)
	}
	if c.late && c.has("-a") { // BSD's tee takes it for a file
		c.each(Change{Kind: Write, Maybe: true, Guess: true}, c.operands...)
	}
	c.out = c.in
}

func dd(c *call) {
	change := Change{Kind: Write}
	if slices.Contains(c.operands, "oflag=append") && slices.Contains(c.operands, "conv=notrunc") {
		change.Kind = Append
	}
	for _, operand := range c.operands {
		switch key, name, _ := strings.Cut(string(operand), "="); {
		case !Pattern(key).exact():
			c.giveUp()
		case key == "of":
			if rest, ok := strings.CutPrefix(name, "~/"); ok { // bash expands it here too
				name = string(cmp.Or(c.variables["HOME"], unknown)) + "/" + rest
			}
			c.each(change, Pattern(name))
		}
	}
}
