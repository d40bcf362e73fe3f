// Package ignore matches paths against the user's own patterns of what to save,
// which have the syntax of gitignore(5).
//
// Git cannot be asked instead: it would mix in the project's .gitignore files,
// and it does not tell a path that "!" takes back in from one that nothing matches.
package ignore

import (
	"path"
	"slices"
	"strings"
)

// Verdict is what the patterns say of a path.
type Verdict uint8

// The verdicts.
const (
	Silent  Verdict = iota
	Exclude         // a plain pattern matches
	Include         // a pattern that starts with "!" does
)

// Patterns are in order: of those that match a path, the last one counts.
type Patterns []pattern

type pattern struct {
	verdict     Verdict
	parts       []string // one that matches at any depth starts with "**"
	foldersOnly bool
}

// Parse reads one pattern from each line that is not blank or a comment. Lines end in LF, CRLF or CR.
func Parse(text string) (patterns Patterns) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
			line = line[:len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{verdict: Exclude}
		if line[0] == '!' {
			p.verdict, line = Include, line[1:]
		}
		line, p.foldersOnly = strings.CutSuffix(line, "/")
		if !strings.Contains(line, "/") {
			line = "**/" + line
		}
		p.parts = strings.Split(strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^"), "/")
		p.parts = slices.CompactFunc(p.parts, func(a, b string) bool { return a == "**" && b == "**" })
		patterns = append(patterns, p)
	}
	return patterns
}

// Match judges a relative path by its own name. What is said of the folders
// around it is for the caller to carry down.
func (patterns Patterns) Match(name string, folder bool) Verdict {
	if len(patterns) == 0 {
		return Silent
	}
	names := strings.Split(name, "/")
	for _, p := range slices.Backward(patterns) {
		if (folder || !p.foldersOnly) && matches(p.parts, names) {
			return p.verdict
		}
	}
	return Silent
}

// Inherited judges a relative path together with the folders around it. As in
// git, nothing in an excluded folder can be included again.
func (patterns Patterns) Inherited(name string, folder bool) Verdict {
	outer := Silent
	if parent := path.Dir(name); len(patterns) > 0 && parent != "." && parent != "/" {
		outer = patterns.Inherited(parent, true)
	}
	if own := patterns.Match(name, folder); own != Silent && outer != Exclude {
		return own
	}
	return outer
}

// IncludesInside reports whether a pattern spells out a way into a folder, as
// "!build/reports" does for "build".
func (patterns Patterns) IncludesInside(folder string) bool {
	names := strings.Split(folder, "/")
	return slices.ContainsFunc(patterns, func(p pattern) bool {
		for end := 1; end < len(p.parts) && p.verdict == Include; end++ {
			if (end > 1 || p.parts[0] != "**") && matches(p.parts[:end], names) {
				return true
			}
		}
		return false
	})
}

// IncludesAnywhere reports whether a pattern takes paths in at any depth, as "!*.csv" does.
func (patterns Patterns) IncludesAnywhere() bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.verdict == Include && p.parts[0] == "**" })
}

func matches(parts, names []string) bool {
	switch {
	case len(parts) == 0 || len(names) == 0:
		return len(parts) == len(names)
	case parts[0] == "**":
		return len(parts) == 1 || matches(parts[1:], names) || matches(parts, names[1:])
	}
	matched, _ := path.Match(parts[0], names[0]) // as in git, a broken pattern matches nothing
	return matched && matches(parts[1:], names[1:])
}
