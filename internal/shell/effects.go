// Package shell says what a shell command line would change, without running
// anything or looking at a disk.
//
// It errs towards saying too much. A command is read-only, or Complete, only if
// every program and option in it is known. For any other, Changes and Mentions are
// the best account of where to look.
package shell

import (
	"path"
	"strings"
)

// Effects are what a command line may do.
type Effects struct {
	Changes []Change // in the order that they would happen, then those of zsh alone, then the merely likely
	// Opaque names the parts, usually programs, whose effects cannot be told.
	Opaque []string
	// Complete is set when Changes surely names all that the command can change,
	// under bash and zsh, and with GNU and BSD tools. That holds for any read-only
	// command. A path may still be a link, and mkdir -p makes the folders above it too.
	Complete bool
	// Mentions are absolute paths that the opaque parts may name. Most do not exist.
	Mentions []Pattern
	// External names effects that no restore of files undoes, such as a push.
	External []string
	// Strict is set when the command succeeds only if each of its parts does.
	Strict bool
	// Background is set if some part runs alongside those after it, and so perhaps after the command has returned.
	Background bool
	// Git has the git subcommands in order, each with its arguments, as in "reset -q --hard HEAD~1".
	// A "?" stands for what is worked out as the command runs. One in a branch or a
	// loop may run more or less often than it is listed.
	Git []string
	// Printed is set if all of the standard output is known to come from one source.
	Printed *Printed

	// unlisted is set if the command may change what Changes has no words for, such
	// as git's settings, or may run the project's hooks.
	unlisted bool
}

// ReadOnly reports whether the command is known to change no file and nothing in git.
func (e Effects) ReadOnly() bool {
	return len(e.Opaque) == 0 && !e.unlisted && all(e.Changes, func(c Change) bool { return c.Kind == Preserve })
}

// Kind is what happens to a path.
type Kind uint8

// The kinds of change.
const (
	Touch    Kind = iota // made if it is missing, or only its time changes
	Append               // made, or added to
	Write                // made, or overwritten through any link
	Edit                 // changed if it exists
	Replace              // made, or replaced as a name: a link there is not followed
	Remove               // removed as a name
	Copy                 // gets what From holds, like Write
	Move                 // gets From itself, like Replace
	HardLink             // becomes another name for From, like Replace
	Symlink              // becomes a link to Target, like Replace
	Chmod                // only its mode or owner changes
	Preserve             // unchanged, but its content is stored elsewhere too
	Unstage              // its staged version is replaced
	DropRef              // Ref, in the repository around Path, is deleted or moved
)

// Keeper is where a Preserve stores content.
type Keeper uint8

// The keepers.
const (
	Elsewhere Keeper = iota // an archive, or straight into a commit
	Index
	Commit // of whatever is in the index
	Stash
)

// Source is where git takes the files that it puts in place. Zero is unknown.
type Source uint8

// The sources.
const (
	FromIndex Source = iota + 1
	FromHead         // as it is once that git command has run
)

// Files narrows a change to some of git's classes of file. Zero is any file.
type Files uint8

// The classes of file.
const (
	Tracked Files = 1 << iota
	Untracked
	Ignored
	Nested // repositories inside the working tree
)

// Change is one thing that may happen to some paths.
type Change struct {
	Kind Kind
	Path Pattern
	// Tree extends the change to all that is under Path, or under From.
	Tree  bool
	Files Files

	From   Pattern
	Target string // of a Symlink, as written; empty if that is not known
	// Into means that if Path is a folder, From goes inside it.
	Into bool
	// Listing narrows a change of a Tree to the paths that an archive or a
	// patch names.
	Listing Listing
	In      Keeper
	// Ref is the ref of a DropRef, and NewRef what it would point to instead.
	Ref, NewRef string

	// Text is the bytes of a Write or an Append, if they are sure.
	Text *string
	// Substitution is all that an Edit does, if that is sure and the program succeeds.
	Substitution *Substitution
	// Source is set where git overwrites tracked files. On the Preserve of a stash it
	// says that Files are then put back from there, and removed if they are not in it.
	Source Source

	// Careful marks a change by a program that keeps, or refuses to destroy,
	// what is there.
	Careful bool
	// Maybe marks a change that need not happen even if the command succeeds.
	Maybe bool
	// Stray marks a change that happens only if an earlier `cd` fails.
	Stray bool
	// Guess marks a change that covers more than the command will really touch,
	// that only another shell or system would make, or whose path is assumed.
	Guess bool
}

// Listing is a file, or a text, that names paths.
type Listing struct {
	Format string // "tar", "zip" or "patch"; empty if there is no listing
	File   string
	Text   string // a patch given in the command itself
	Strip  int    // how many leading folders are dropped from each name
}

// Covers reports whether the change could alter what is at a path.
func (c Change) Covers(name string) bool {
	if c.Kind >= Preserve {
		return false
	}
	return c.Kind == Move && c.From.Covers(name, true) || c.Creates(name) || c.Path.Covers(name, c.Tree && c.From == "")
}

// Creates reports whether the change could make a path that was not there.
func (c Change) Creates(name string) bool {
	switch c.Kind {
	case Touch, Append, Write, Replace:
		return c.Path.Covers(name, c.Tree)
	case Copy, Move, HardLink, Symlink:
		inside := c.Path.Join(Pattern(path.Base(string(c.From))))
		return c.Path.Covers(name, c.Tree) || c.Into && inside.Covers(name, c.Tree)
	default:
		return false
	}
}

// Pattern is a path in the syntax of path.Match. As in the shell, a wildcard
// does not match a leading dot; except after the part "**", which matches any
// number of folders.
type Pattern string

// special are the bytes that a Pattern escapes.
const special = `\*?[`

// Exactly is the pattern that matches only this text.
func Exactly(text string) Pattern {
	if !strings.ContainsAny(text, special) {
		return Pattern(text)
	}
	for i := range len(special) {
		text = strings.ReplaceAll(text, special[i:i+1], `\`+special[i:i+1])
	}
	return Pattern(text)
}

func (p Pattern) exact() bool {
	_, exact := p.Literal()
	return exact
}

func (p Pattern) hasUnknown() bool { return strings.Contains(string(p), unknown) }

// Literal returns the pattern without its escapes, and whether that is all
// that it matches.
func (p Pattern) Literal() (text string, exact bool) {
	if !strings.ContainsAny(string(p), special+unknown) {
		return string(p), true
	}
	var plain []byte
	exact = true
	for i := 0; i < len(p); i++ {
		if p[i] == '\\' && i+1 < len(p) {
			i++
		} else if p[i] == '*' || p[i] == '?' || p[i] == unknown[0] ||
			p[i] == '[' && strings.Contains(string(p[i:]), "]") {
			exact = false
		}
		plain = append(plain, p[i])
	}
	return string(plain), exact
}

// Join is a pattern taken from the folders that p matches.
func (p Pattern) Join(other Pattern) Pattern {
	if path.IsAbs(string(other)) {
		p = "/"
	}
	return Pattern(path.Join(string(p), string(other)))
}

// Root is the longest leading folder, or whole path, with no wildcard.
func (p Pattern) Root() string {
	for {
		if text, exact := p.Literal(); exact {
			return text
		}
		p = Pattern(path.Dir(string(p)))
	}
}

// Covers reports whether the pattern matches a path or, with tree, one of its folders.
func (p Pattern) Covers(name string, tree bool) bool {
	if text, exact := p.Literal(); exact {
		return name == text || tree && strings.HasPrefix(name, strings.TrimSuffix(text, "/")+"/")
	}
	// places are how many of the name's parts the pattern so far can account for.
	names, places, deep := strings.Split(name, "/"), []int{0}, false
	for part := range strings.SplitSeq(string(p), "/") {
		var next []int
		for _, at := range places {
			if part == "**" {
				for deep = true; at <= len(names); at++ {
					next = append(next, at)
				}
				break
			}
			if at < len(names) && Pattern(part).Matches(names[at], deep) {
				next = append(next, at+1)
			}
		}
		places = next
	}
	return len(places) > 0 && (tree || places[len(places)-1] == len(names))
}

// Matches reports whether a pattern of one part matches a file's name. With
// dots, wildcards match a leading dot.
func (p Pattern) Matches(name string, dots bool) bool {
	if text, exact := p.Literal(); exact {
		return text == name
	} else if !dots && strings.HasPrefix(name, ".") && !strings.HasPrefix(text, ".") {
		return false
	}
	matched, err := path.Match(strings.ReplaceAll(string(p), "[!", "[^"), name)
	return matched || err != nil || strings.Contains(string(p), "[:") // a class that path.Match lacks may match
}
