package spec

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Markdown library would set up its tables at each start of the program, and so of the hook.
// Only fences matter here, and indentation means nothing in a scenario.

// block is the text of one scenario in a file.
type block struct {
	// start is the line of the opening fence.
	start int
	lines []line
}

// blocksOf finds the scenario blocks of a Markdown page with plain line ends, in order.
func blocksOf(page string) (blocks []block) {
	for rest := linesOf(page); len(rest) > 0; {
		first := rest[0]
		text := strings.TrimLeft(first.text, " \t>-*+0123456789.)") // the marks of quotes and lists
		fence, info := cutFence(text)
		switch {
		case strings.HasPrefix(text, "<!--"):
			rest = afterComment(rest)
		case fence == "":
			rest = rest[1:]
		default:
			quotes := strings.Count(first.text[:len(first.text)-len(text)], ">")
			var inside []line
			inside, rest = untilFence(rest[1:], fence, quotes)
			if isScenario(info) {
				blocks = append(blocks, block{start: first.number, lines: inside})
			}
		}
	}
	return blocks
}

// cutFence parts a line into its fence, which is empty if it starts with none, and the rest.
func cutFence(text string) (fence, info string) {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return "", text
	}
	info = strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") { // it is code within a sentence
		return "", text
	}
	return text[:len(text)-len(info)], info
}

func afterComment(lines []line) []line {
	for i, l := range lines {
		if strings.Contains(l.text, "-->") {
			return lines[i+1:]
		}
	}
	return nil
}

// untilFence takes the lines of a block that lies in some number of quotes. It ends with its fence, or with the quote.
func untilFence(lines []line, opening string, quotes int) (inside, rest []line) {
	for i, l := range lines {
		text := l.text
		for range quotes {
			var quoted bool
			if text, quoted = strings.CutPrefix(strings.TrimLeft(text, " \t"), ">"); !quoted {
				return inside, lines[i:]
			}
		}
		if fence, info := cutFence(strings.TrimSpace(text)); strings.HasPrefix(fence, opening) && info == "" {
			return inside, lines[i+1:]
		}
		inside = append(inside, line{number: l.number, indent: utf8.RuneCountInString(l.text[:len(l.text)-len(text)]), text: text})
	}
	return inside, nil
}

// isScenario reads a fence's info string, such as `scenario title="A trap"` or `{.scenario}`.
func isScenario(info string) bool {
	words := strings.FieldsFunc(info, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("{}[].,:", r) })
	return len(words) > 0 && strings.EqualFold(words[0], "scenario")
}
