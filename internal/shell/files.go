package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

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
	change := Change{Kind: Copy, Tree: c.has("-r -R -a --recursive --archive"), Careful: c.has("-n -i -b --no-clobber --interactive --backup")}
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
		change.From, change.Into = source, !c.has("-T --no-target-directory") && !strings.HasSuffix(string(source), "/.")
		if text, exact := source.Literal(); change.Kind == Symlink && exact {
			if change.Target = text; c.has("-r --relative") {
				change.Target = c.folder.Join(source).Root()
			}
		}
		if c.name == "ln" && c.has("-n --no-dereference") {
			change.Into = false
		}
		if change.Into && (c.has("-t --target-directory") || len(sources) > 1 || strings.HasSuffix(string(target), "/") && !change.Tree || listed(". ..", path.Base(string(target)))) {
			c.place(change, target)
		} else {
			c.each(change, target)
		}
	}
}

// place puts a source into what is known to be a folder.
func (c *call) place(change Change, folder Pattern) {
	if _, exact := change.From.Literal(); exact {
		change.Into, folder = false, folder+"/"+Pattern(path.Base(string(change.From)))
	}
	c.each(change, folder)
}

func rsync(c *call) {
	if c.has("-n --dry-run --list-only") || len(c.operands) < 2 {
		return
	}
	sources, target := c.operands[:len(c.operands)-1], c.operands[len(c.operands)-1]
	if c.has("-R --relative --files-from --log-file --backup-dir --write-batch") || slices.ContainsFunc(c.operands, func(p Pattern) bool { return strings.Contains(string(p), ":") }) {
		c.giveUp()
		return
	}
	deletes := slices.ContainsFunc(c.options, func(o option) bool { return strings.HasPrefix(o.name, "--del") })
	for _, source := range sources {
		change := Change{Kind: Copy, From: source, Tree: true, Into: !strings.HasSuffix(string(source), "/"), Careful: c.has("-b --backup --ignore-existing")}
		made := target
		if change.Into {
			made += "/" + Pattern(path.Base(string(source)))
		}
		if deletes {
			c.each(Change{Kind: Remove, Tree: true, Maybe: true}, made)
		}
		if c.each(change, target); change.Into {
			c.each(Change{Kind: Touch, Tree: true, Maybe: true}, made) // it makes the target folder if need be
		}
		if c.has("--remove-source-files") {
			c.each(Change{Kind: Remove, Tree: true}, source)
		}
	}
}

// chmod takes every operand for a path, since a mode such as -x looks like an option.
func chmod(c *call) {
	paths := c.operands
	if len(c.options) == len(c.values("-R -v -f -h --recursive")) {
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
	c.out = c.in
}

func dd(c *call) {
	for _, operand := range c.operands {
		if name, ok := strings.CutPrefix(string(operand), "of="); ok && slices.Contains(c.operands, "oflag=append") && slices.Contains(c.operands, "conv=notrunc") {
			c.each(Change{Kind: Append}, Pattern(name))
		} else if ok {
			c.each(Change{Kind: Write}, Pattern(name))
		}
	}
}

func grep(c *call) {
	paths := c.after(1)
	if c.has("-e -f --regexp --file") {
		paths = c.operands
	}
	recursive := c.name == "rg" || c.has("-r -R --recursive")
	switch {
	case c.has("--pre"):
		c.giveUp()
	case !c.has("-l -L --files-with-matches --files-without-match"):
		if len(paths) == 0 && !recursive && !c.has("-o -n -c") {
			c.out = stream{paths: c.in.paths, files: c.in.files}
		}
	case recursive:
		c.out.paths = under(orHere(paths))
		if includes := c.values("--include"); len(includes) == 1 {
			name, _ := includes[0].Literal()
			for i := range c.out.paths {
				c.out.paths[i] += Pattern("/" + name)
			}
		}
	default:
		c.out.paths = paths
	}
}

func sorter(c *call) {
	if c.each(Change{Kind: Write}, c.values("-o --output")...); listed("sort shuf", c.name) && len(c.operands) == 0 {
		c.out = stream{paths: c.in.paths, files: c.in.files}
	}
	if c.has("--compress-program") {
		c.giveUp()
	}
}

// tar takes its first argument for options, with or without a dash.
func tar(c *call) {
	arguments := slices.Clone(c.arguments)
	if len(arguments) > 0 && !strings.HasPrefix(string(arguments[0]), "-") {
		arguments = slices.Insert(arguments[1:], 0, Pattern("-"+strings.ReplaceAll(string(arguments[0]), "f", "")))
		if strings.Contains(string(c.arguments[0]), "f") {
			arguments = slices.Insert(arguments, 1, "-f")
		}
	}
	*c = call{analysis: c.analysis, name: c.name, arguments: arguments, in: c.in}
	c.parse(program{valued: "-f -C -T -X -I --file --directory --exclude --strip-components"})
	archive, folder := c.value("-f --file", "-"), c.value("-C --directory", ".")
	switch {
	case c.has("-P -I -T --absolute-names --to-command --use-compress-program --checkpoint-action --transform --xform --delete") || len(c.values("-C --directory")) > 1:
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
		c.unpack(Change{Kind: Replace, Careful: c.has("-k --keep-old-files --skip-old-files")}, Listing{Format: "tar", Strip: strip}, archive, folder, c.operands)
	}
}

// unpack records the files that come out of an archive, or the named ones of them.
func (c *call) unpack(change Change, listing Listing, archive, folder Pattern, members []Pattern) {
	change.Tree, change.Maybe = true, true
	if len(members) > 0 && listing.Strip == 0 && !slices.ContainsFunc(members, func(p Pattern) bool { return strings.Contains(string(p), "*") }) {
		c.within(folder, func() { c.each(change, members...) })
		return
	}
	source := c.folder.Join(archive)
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
	if c.has("-l -t -p -v -z -Z -c") || len(c.operands) == 0 {
		return
	}
	members, listing := c.after(1), Listing{Format: "zip"}
	if c.has("-j -x") {
		members = nil
	}
	if c.has("-j") {
		c.each(Change{Kind: Replace, Maybe: true, Careful: !c.has("-o")}, c.value("-d", ".")+"/*", c.value("-d", ".")+"/.*")
		return
	}
	c.unpack(Change{Kind: Replace, Careful: !c.has("-o")}, listing, c.operands[0], c.value("-d", "."), members)
}

func zip(c *call) {
	if len(c.operands) == 0 {
		return
	}
	c.each(Change{Kind: Preserve, Tree: true}, c.after(1)...)
	if c.each(Change{Kind: Write, Careful: true, Maybe: true}, c.operands[0], c.operands[0]+".zip"); c.has("-m --move") {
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
		if c.each(Change{Kind: Replace, Careful: !c.has("-f --force")}, made); c.has("-r") || strings.HasSuffix(string(name), ".tgz") {
			c.giveUp()
		}
	}
}
