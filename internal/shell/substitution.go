package shell

import (
	"slices"
	"strings"
)

// Substitution replaces one plain text with another. Neither has a line break, and Old is not empty.
type Substitution struct {
	Old, New string
	// All replaces every match. Without it, only the first on each line is replaced.
	All bool
}

// The bytes that have a meaning in sed's regular expressions.
const (
	basicOperators    = ".*["
	extendedOperators = basicOperators + "^$+?(){}|"
	// punctuation stands for itself after a backslash, in any of them.
	punctuation = `.*[]^$\/&#,:;@!%~="-`
)

// substitution is what a use of sed does to its files, or nil if it is anything more.
func (a *analysis) substitution(s stage) *Substitution {
	const extended = "-E -r --regexp-extended"
	arguments, ok := a.spelt(s.Args[1:])
	c := &call{parsed: lookup("sed").parse(arguments)}
	if !ok || c.strange || !c.hasOnly("-i --in-place -e --expression "+extended) {
		return nil
	}
	script, _, _ := c.sedArguments()
	found := parseSubstitution(script, c.has(extended))
	// BSD's sed takes the word after -i for a suffix, even if it is -E.
	at := slices.Index(arguments, "-i")
	if found != nil && at >= 0 && at+1 < len(arguments) && listed(extended, string(arguments[at+1])) {
		basic := parseSubstitution(script, false)
		if basic == nil || *basic != *found {
			return nil
		}
	}
	return found
}

func parseSubstitution(script string, extended bool) *Substitution {
	s := &scanner{script}
	if strings.ContainsAny(script, "\n"+unknown) || !s.accept("s") || !s.at(sedDelimiters) {
		return nil
	}
	delimiter := s.advance(1)
	pattern, _ := s.until(delimiter)
	replacement, closed := s.until(delimiter)
	global := s.accept("g")
	s.span(blanks + ";")
	from, plainPattern := patternText(pattern, delimiter, extended)
	to, plainReplacement := plainText(replacement, "&", punctuation+"+?(){}|")
	if !closed || s.rest != "" || !plainPattern || !plainReplacement || from == "" {
		return nil
	}
	return &Substitution{Old: from, New: to, All: global}
}

// patternText is the one text that a regular expression matches.
func patternText(pattern, delimiter string, extended bool) (text string, ok bool) {
	if extended {
		// An escaped delimiter loses its backslash, and may then be an operator.
		return plainText(pattern, extendedOperators, punctuation+strings.ReplaceAll("+?(){}|", delimiter, ""))
	}
	body, dollar := strings.CutSuffix(pattern, "$")
	escaped := (len(body)-len(strings.TrimRight(body, `\`)))%2 == 1
	if strings.HasPrefix(pattern, "^") || dollar && !escaped {
		return "", false
	}
	return plainText(pattern, basicOperators, punctuation)
}

// plainText drops the backslashes of a text that has no operator, and escapes only some bytes.
func plainText(text, operators, escapable string) (string, bool) {
	var plain strings.Builder
	for s := (&scanner{text}); s.rest != ""; {
		escaped := s.accept(`\`)
		if escaped && !s.at(escapable) || !escaped && s.at(operators) {
			return "", false
		}
		plain.WriteString(s.advance(1))
	}
	return plain.String(), true
}
