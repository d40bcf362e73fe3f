package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	tarFlags = "-a -c -h -j -J -k -m -O -p -r -t -u -v -x -z --append --bzip2 --create --exclude-vcs --extract " +
		"--get --gzip --keep-old-files --list --no-same-owner --overwrite --remove-files --skip-old-files " +
		"--to-stdout --update --verbose --wildcards --xz --zstd"
	tarValued = "-f -C -X --file --directory --exclude --strip-components"
)

// tar takes a first argument with no dash for options, whose values follow in order.
func tar(c *call) {
	if len(c.arguments) > 0 && !strings.HasPrefix(string(c.arguments[0]), "-") {
		var options []Pattern
		rest := c.arguments[1:]
		for _, letter := range c.arguments[0] {
			name := "-" + string(letter)
			options = append(options, Pattern(name))
			if listed(tarValued, name) && len(rest) > 0 {
				options, rest = append(options, rest[0]), rest[1:]
			}
		}
		c.arguments = slices.Concat(options, rest)
	}
	c.follow(knows(tarMode, tarFlags, tarValued))
}

func tarMode(c *call) {
	archive, folder := c.value("-f --file", "-"), c.value("-C --directory", ".")
	switch {
	case len(c.values("-C --directory")) > 1 || strings.Contains(string(archive), ":") && !c.windows:
		c.giveUp()
	case c.has("-c -r -u --create --append --update"):
		if archive != "-" {
			c.within(folder, func() { c.each(Change{Kind: Preserve, Tree: true}, c.operands...) })
			c.each(Change{Kind: Write, Careful: !c.has("-c --create")}, archive)
		}
		if c.has("--remove-files") {
			c.within(folder, func() { c.each(Change{Kind: Remove, Tree: true}, c.operands...) })
		}
	case c.has("-x --extract --get") && !c.has("-O --to-stdout"):
		strip, _ := strconv.Atoi(string(c.value("--strip-components", "0")))
		change := Change{Kind: Replace, Careful: c.has("-k --keep-old-files --skip-old-files")}
		c.unpack(change, Listing{Format: "tar", Strip: strip}, archive, folder, c.operands)
	}
}

// unpack records the files that come out of an archive, or the named ones of them.
func (c *call) unpack(change Change, listing Listing, archive, folder Pattern, members []Pattern) {
	change.Tree, change.Maybe = true, true
	if len(members) > 0 && listing.Strip == 0 && !anyContains(members, "*") {
		c.within(folder, func() { c.each(change, members...) })
		return
	}
	source := c.absolute(archive)
	if archive == "-" {
		source = cmp.Or(c.in.file, unknown)
	}
	if file, exact := source.Literal(); exact {
		listing.File = file
	}
	change.Listing = listing
	c.each(change, folder)
}

func unzip(c *call) {
	// After the archive, an option is the name of a member.
	if c.has("-l -t -p -v -z -Z -c") && !c.late || len(c.operands) == 0 {
		return
	}
	members, listing := c.after(1), Listing{Format: "zip"}
	if c.has("-j -x") {
		members = nil
	}
	if c.has("-j") {
		folder := c.value("-d", ".")
		c.each(Change{Kind: Replace, Maybe: true, Careful: !c.has("-o")}, folder+"/*", folder+"/.*")
		return
	}
	c.unpack(Change{Kind: Replace, Careful: !c.has("-o")}, listing, c.operands[0], c.value("-d", "."), members)
}

func zip(c *call) {
	if len(c.operands) == 0 {
		return
	}
	c.each(Change{Kind: Preserve, Tree: true}, c.after(1)...)
	c.each(Change{Kind: Write, Careful: true, Maybe: true}, c.operands[0], c.operands[0]+".zip")
	if c.has("-m --move") {
		c.each(Change{Kind: Remove, Tree: true}, c.after(1)...)
	}
}

func compress(c *call) {
	if c.has("-c -l -t --stdout --list --test") {
		return
	}
	for _, name := range c.operands {
		if !c.has("-k --keep") {
			c.each(Change{Kind: Remove, Tree: c.has("-r"), Careful: true}, name)
		}
		made := name + map[byte]Pattern{'g': ".gz", 'b': ".bz2", 'x': ".xz"}[c.name[0]]
		if strings.Contains(c.name, "un") || c.has("-d --decompress") {
			made = Pattern(strings.TrimSuffix(string(name), path.Ext(string(name))))
		}
		c.each(Change{Kind: Replace, Careful: !c.has("-f --force")}, made)
		if c.has("-r") || strings.HasSuffix(string(name), ".tgz") {
			c.giveUp()
		}
	}
}
