package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The fast path. A command is Complete if its syntax is plain, if only
// redirections and the simplest uses of a few programs change anything, and if
// no path can lead elsewhere than it seems to.

// maxComplete is how many changes a Complete command may have. They are compared in pairs.
const maxComplete = 500

// complete reports whether Changes surely names all that the command can change.
func (a *analysis) complete() bool {
	if a.ReadOnly() {
		return true
	}
	if len(a.Opaque) > 0 || a.unlisted || a.incomplete || a.ambiguous || len(a.Changes) > maxComplete {
		return false
	}
	return all(a.statements, plainStatement) && !reachesThroughMove(a.Changes)
}

// plainStatement reports whether a statement is only literal words and
// redirections, joined by "&&" and "|".
func plainStatement(s *syntax.Stmt) bool {
	if s.Negated || s.Background || s.Coprocess {
		return false
	}
	for _, r := range s.Redirs {
		if r.N != nil && !isDigit(r.N.Value[0]) || !plainWord(r.Word) || r.Hdoc != nil && !onlyText(r.Hdoc.Parts) {
			return false
		}
	}
	switch c := s.Cmd.(type) {
	case nil:
		return true
	case *syntax.CallExpr:
		return len(c.Assigns) == 0 && all(c.Args, plainWord)
	case *syntax.BinaryCmd:
		return c.Op != syntax.OrStmt && plainStatement(c.X) && plainStatement(c.Y)
	}
	return false
}

func plainWord(word *syntax.Word) bool {
	for i, part := range word.Parts {
		plain := false
		switch p := part.(type) {
		case *syntax.Lit:
			home := i == 0 && (strings.HasPrefix(p.Value, "~/") || word.Lit() == "~")
			tilde := strings.HasPrefix(p.Value, "~") || strings.Contains(p.Value, "=~")
			plain = !strings.ContainsAny(p.Value, "*?[{") && (home || !tilde) || word.Lit() == "["
		case *syntax.SglQuoted:
			plain = !p.Dollar
		case *syntax.DblQuoted:
			plain = !p.Dollar && onlyText(p.Parts)
		}
		if !plain {
			return false
		}
	}
	return true
}

func onlyText(parts []syntax.WordPart) bool {
	return all(parts, func(part syntax.WordPart) bool {
		_, ok := part.(*syntax.Lit)
		return ok
	})
}

// simple reports whether a use of a program changes just what its Changes say, on every system.
func (c *call) simple() bool {
	if c.late {
		return false
	}
	switch c.name {
	case "rm", "mkdir", "touch", "tee":
		return true
	case "cp": // a recursive copy writes through any link in the target
		return c.hasOnly("-f -i -n -p -v")
	case "mv": // BSD's moves the folder that "link/" leads to
		sources := c.operands[:max(len(c.operands)-1, 0)]
		return c.hasOnly("-f -i -n -v") && all(sources, func(p Pattern) bool { return !p.endsInFolder() })
	}
	return false
}

func (p Pattern) endsInFolder() bool {
	return strings.HasSuffix(string(p), "/") || strings.HasSuffix(string(p), "/.")
}

// climbs reports whether a path has a "..", which after a link is not the folder that it seems to be.
func (p Pattern) climbs() bool { return strings.Contains("/"+string(p)+"/", "/../") }

// reachesThroughMove reports whether a change lies in what an earlier one moved.
// That may be a link, which the disk does not yet show there.
func reachesThroughMove(changes []Change) bool {
	for i, move := range changes {
		reaches := func(later Change) bool { return move.Path.Covers(later.Path.Root(), true) }
		if move.Kind == Move && slices.ContainsFunc(changes[i+1:], reaches) {
			return true
		}
	}
	return false
}

func all[T comparable](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
