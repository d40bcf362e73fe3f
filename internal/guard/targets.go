package guard

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shell"
)

// maxTargets is how many paths a wildcard or a listing is expanded to. Past it,
// the change is taken to cover the whole folder.
const maxTargets = 2000

// concrete replaces wildcards and listings with the paths that they name on the
// disk now. What cannot be replaced is left as a pattern.
func concrete(changes []shell.Change) (all []shell.Change) {
	for i, c := range changes {
		before := earlier(changes[:i])
		if c.Stray && before.cdFails(c) {
			c.Stray = false
		}
		if c.Listing.Format != "" {
			all = append(all, before.members(c)...)
			continue
		}
		if _, exact := c.From.Literal(); !exact && before.fill(c.From.Root()) {
			all = append(all, shell.Change{Kind: shell.Write, Path: c.Path, Tree: true, Careful: true, Stray: c.Stray})
		}
		for _, from := range expand(c.From) {
			for _, to := range expand(c.Path) {
				all = append(all, before.place(c, from, to))
			}
		}
		// The pattern stays too, for the files that the command itself moves there.
		if _, exact := c.Path.Literal(); !exact && i > 0 && c.From == "" && !strings.Contains(string(c.Path), "**") {
			all = append(all, c)
		}
	}
	return all
}

// earlier are the changes that come first in a command. What they make is not on the disk yet.
type earlier []shell.Change

func (e earlier) make(name string) bool {
	return slices.ContainsFunc(e, func(c shell.Change) bool { return c.Creates(name) })
}

func (e earlier) makeFolder(name string) bool {
	return slices.ContainsFunc(e, func(c shell.Change) bool { return c.Kind == shell.Touch && c.Creates(name) })
}

// fill reports whether any of them may put files in a folder.
func (e earlier) fill(folder string) bool {
	return slices.ContainsFunc(e, func(c shell.Change) bool {
		return c.Kind != shell.Remove && (pathname.Within(c.Path.Root(), folder) || pathname.Within(folder, c.Path.Root()))
	})
}

// cdFails reports whether a stray change will happen, since the folder that the
// command meant to be in is missing.
func (e earlier) cdFails(stray shell.Change) bool {
	for at, meant := range slices.Backward(e) {
		if meant.Stray {
			continue
		}
		// The two paths end alike, and start with the folders that they are taken from.
		folder, other := meant.Path.Root(), stray.Path.Root()
		for folder != "/" && path.Base(folder) == path.Base(other) {
			folder, other = path.Dir(folder), path.Dir(other)
		}
		return !host.IsFolder(host.Real(folder)) && !e[:at].fill(folder)
	}
	return false
}

// members is a change for each path that an archive or a patch names.
func (e earlier) members(c shell.Change) (all []shell.Change) {
	names, err := listed(c.Listing)
	if err != nil || len(names) > maxTargets || c.Listing.File != "" && e.make(c.Listing.File) {
		c.Careful = true // it may touch anything, which is no reason to stop it
		return []shell.Change{c}
	}
	for _, name := range names {
		all = append(all, shell.Change{Kind: c.Kind, Path: c.Path.Join(shell.Exactly(name)), Careful: c.Careful, Stray: c.Stray, Guess: c.Guess})
	}
	return all
}

// place gives a change one source and one target, which is inside a folder if that is what it names.
func (e earlier) place(c shell.Change, from, to shell.Pattern) shell.Change {
	c.From, c.Path = from, to
	folder, known := to.Literal()
	if !c.Into || !known || !host.IsFolder(host.Real(folder)) && !e.makeFolder(folder) {
		return c
	}
	c.Into = false
	if source, exact := from.Literal(); exact {
		c.Path = to.Join(shell.Exactly(path.Base(source)))
	} else {
		c.Tree, c.Careful = true, true
	}
	return c
}

// expand matches a wildcard against the disk, unless that takes a search.
func expand(pattern shell.Pattern) []shell.Pattern {
	if _, exact := pattern.Literal(); exact || strings.Contains(string(pattern), "**") {
		return []shell.Pattern{pattern}
	}
	matches := []shell.Pattern{"/"}
	for part := range strings.SplitSeq(string(pattern[1:]), "/") {
		var next []shell.Pattern
		for _, folder := range matches {
			if _, exact := shell.Pattern(part).Literal(); exact {
				next = append(next, folder.Join(shell.Pattern(part)))
				continue
			}
			entries, _ := os.ReadDir(host.Native(folder.Root())) // nor can the shell read it
			for _, entry := range entries {
				if shell.Pattern(part).Matches(entry.Name(), false) {
					next = append(next, folder.Join(shell.Exactly(entry.Name())))
				}
			}
		}
		if matches = next; len(matches) > maxTargets {
			return []shell.Pattern{pattern}
		}
	}
	// The shell passes on a pattern that matches nothing, such as app/[id].
	if text, _ := pattern.Literal(); len(matches) == 0 || host.Exists(text) {
		matches = append(matches, shell.Exactly(text))
	}
	return matches
}

// onDisk resolves the symlinks in a pattern, and spells it as the disk does, as
// far as its first wildcard. Only with follow does it go through a link that is its last part.
func onDisk(pattern shell.Pattern, follow bool) shell.Pattern {
	name, exact := pattern.Literal()
	switch root := shell.Exactly(pattern.Root()); {
	case exact && follow:
		return shell.Exactly(host.Spelt(host.Real(name)))
	case exact:
		return shell.Exactly(host.Spelt(name))
	case strings.HasPrefix(string(pattern), string(root)):
		return onDisk(root, true).Join(shell.Pattern(strings.TrimPrefix(string(pattern[len(root):]), "/")))
	}
	return pattern
}
