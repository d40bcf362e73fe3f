// Package shellword quotes text for commands that people will paste into a shell.
package shellword

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote makes any text one word that stands for itself. Text with control
// characters, or that is not UTF-8, gets the $'…' form of bash and zsh, so that
// the word is safe to print as well.
func Quote(text string) string {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/:,+@", r)
	}
	switch {
	case text != "" && !strings.ContainsFunc(text, odd):
		return text
	case utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	var word strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' || b == '!' {
			fmt.Fprintf(&word, `\%03o`, b)
		} else {
			word.WriteByte(b)
		}
	}
	return "$'" + word.String() + "'"
}

// Path is Quote for a path, which must not pass for an option. No path is no word.
func Path(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	} else if name == "" {
		return ""
	}
	return Quote(name)
}
