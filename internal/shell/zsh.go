package shell

import (
	"slices"
	"strings"
)

// A command is read as bash would read it. If that meets something which zsh
// takes differently, it is read again as zsh would, and the two are merged.

// asZsh marks a point at which the shells differ, and reports whether this is zsh's reading.
func (a *analysis) asZsh() bool {
	a.ambiguous = true
	return a.zsh
}

// merge adds what only another reading found. Its changes are guesses.
func (a *analysis) merge(other *analysis) {
	found := make(map[Change]bool, len(a.Changes))
	for _, change := range a.Changes {
		found[change.withoutContents()] = true
	}
	for _, change := range other.Changes {
		guess := change
		guess.Guess, guess.Maybe = true, true
		if !found[change] && !found[guess] && change.Kind != Preserve {
			a.Changes = append(a.Changes, guess)
		}
	}
	for _, part := range other.Opaque {
		a.opaque(part)
	}
	for _, name := range other.Mentions {
		if len(a.Mentions) < maxMentions && !slices.Contains(a.Mentions, name) {
			a.Mentions = append(a.Mentions, name)
		}
	}
	a.unlisted = a.unlisted || other.unlisted
}

// withoutContents is a change as it was before noteContents.
func (c Change) withoutContents() Change {
	c.Text, c.Substitution = nil, nil
	return c
}

// stars reads "**", which matches any number of folders in zsh if a slash
// follows it, and is otherwise the same as "*".
func (a *analysis) stars(text string) string {
	if !strings.Contains(text, "**") {
		return text
	}
	parts := strings.Split(text, "/")
	for i, part := range parts {
		if listed("** ***", part) && i < len(parts)-1 && a.asZsh() {
			parts[i] = "**"
			continue
		}
		for strings.Contains(parts[i], "**") {
			parts[i] = strings.ReplaceAll(parts[i], "**", "*")
		}
	}
	return strings.Join(parts, "/")
}

// unqualified drops a glob qualifier, as in *(.), which can run code.
func (a *analysis) unqualified(text string) string {
	at := strings.IndexByte(text, '(')
	if at < 0 || at > 0 && text[at-1] == '\\' {
		return text
	}
	a.opaque("a glob qualifier")
	return text[:at]
}

// extendedGlob is bash's *(a|b), which zsh takes for a qualifier. It matches no more than a star does.
func (a *analysis) extendedGlob() Pattern {
	a.opaque("a glob qualifier")
	return "*"
}

// modifies reports whether zsh takes the text after $name for a subscript or a modifier, as in $file:r.
func modifies(text string) bool {
	return strings.HasPrefix(text, "[") || len(text) > 1 && text[0] == ':' && strings.Contains(modifiers, text[1:2])
}

const modifiers = "aAcefFghlPqQrstuwWx&"

// isRange reports whether zsh takes "<" and this word for a range of numbers, as in file<1-9>.
func isRange(word Pattern) bool { return strings.Trim(string(word), digits) == "-" }
