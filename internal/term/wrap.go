package term

import (
	"strings"
	"unicode/utf8"
)

// wrap breaks a line between words, so that it fits a width, and indents the rest. A command stays on one line, to be copied.
func wrap(text string, width, indent int) (lines []string) {
	if indent > width/2 {
		indent = 4
	}
	for isCommand := false; utf8.RuneCountInString(text) > width; {
		at := lastBreak(text, indent, width)
		if at < 0 || isCommand {
			break
		}
		isCommand = endsInCommand(text[:at+1], text[at+1:])
		lines = append(lines, strings.TrimRight(text[:at], " "))
		text = strings.Repeat(" ", indent) + strings.TrimLeft(text[at:], " ")
	}
	return append(lines, text)
}

// lastBreak is the last space between two columns at which a line may break, or else the first after them, or -1.
func lastBreak(text string, from, to int) int {
	found, column, quoted := -1, 0, false
	for at, r := range text {
		if column > to && found >= 0 {
			break
		}
		if r == '`' {
			quoted = !quoted
		} else if r == ' ' && !quoted && column > from {
			found = at
			if endsInCommand(text[:at+1], text[at+1:]) {
				break
			}
		}
		column++
	}
	return found
}

// endsInCommand reports whether the rest of a line is a command: "prewind" after a colon, or in a column of its own.
func endsInCommand(before, rest string) bool {
	return strings.HasPrefix(rest, "prewind ") && (strings.HasSuffix(before, ": ") || strings.HasSuffix(before, "  "))
}
