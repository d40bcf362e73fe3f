package browse

import (
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/prewind/prewind/internal/term"
)

// printable is a text that can only take up columns of one line.
func printable(text string) string { return strings.ReplaceAll(term.Escape(text), "\t", "    ") }

// columns is how much of a line a printable text takes.
func columns(text string) int { return displaywidth.String(text) }

// cutEnd fits a text into some columns.
func cutEnd(text string, width int) string {
	if width < 1 {
		return ""
	}
	return displaywidth.TruncateString(text, width, "…")
}

// cutStart fits a text into some columns, and keeps its end.
func cutStart(text string, width int) string {
	excess := columns(text) - width
	if excess <= 0 || width < 1 {
		return cutEnd(text, width)
	}
	for characters := displaywidth.StringGraphemes(text); excess >= 0 && characters.Next(); {
		text, excess = text[len(characters.Value()):], excess-characters.Width()
	}
	return "…" + text
}

// wrap breaks a text wherever a line is full.
func wrap(text string, width int) (lines []string) {
	length, used := 0, 0
	for characters := displaywidth.StringGraphemes(text); characters.Next(); {
		if used > 0 && used+characters.Width() > width {
			lines, text = append(lines, text[:length]), text[length:]
			length, used = 0, 0
		}
		length, used = length+len(characters.Value()), used+characters.Width()
	}
	return append(lines, text)
}

// wrapWords breaks a text at its spaces, and elsewhere only in a word that is longer than a line.
func wrapWords(text string, width int) (lines []string) {
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && columns(lines[last])+1+columns(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, wrap(word, width)...)
		}
	}
	return lines
}
