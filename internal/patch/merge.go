package patch

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/prewind/prewind/internal/replay"
)

// Merge makes the changes that lead from base to other in a third text, ours, which also came
// from base. Where the two changed the same or neighbouring lines, it leaves both between
// git's markers, with the two labels, and counts a conflict.
func Merge(base, ours, other string, labels [2]string) (merged string, conflicts int) {
	sides := [2][]udiff.Edit{udiff.Lines(base, ours), udiff.Lines(base, other)}
	var out strings.Builder
	done := 0
	for len(sides[0])+len(sides[1]) > 0 {
		start, end, taken := overlapping(sides)
		var texts [2]string
		for i := range sides {
			texts[i] = applyWithin(base, start, end, sides[i][:taken[i]])
			sides[i] = sides[i][taken[i]:]
		}
		out.WriteString(base[done:start])
		switch {
		case taken[1] == 0 || texts[0] == texts[1]:
			out.WriteString(texts[0])
		case taken[0] == 0:
			out.WriteString(texts[1])
		default:
			out.WriteString(marked(texts, labels, replay.UsesCRLF([]byte(ours))))
			conflicts++
		}
		done = end
	}
	return out.String() + base[done:], conflicts
}

// overlapping finds the first run of edits that touch one another: its place in the base, and how many it has of each side.
func overlapping(sides [2][]udiff.Edit) (start, end int, taken [2]int) {
	first := slices.Concat(sides[0][:min(len(sides[0]), 1)], sides[1][:min(len(sides[1]), 1)])
	start = slices.MinFunc(first, func(a, b udiff.Edit) int { return a.Start - b.Start }).Start
	end = start
	for grown := true; grown; {
		grown = false
		for i, edits := range sides {
			if taken[i] < len(edits) && edits[taken[i]].Start <= end {
				end, grown = max(end, edits[taken[i]].End), true
				taken[i]++
			}
		}
	}
	return start, end, taken
}

func applyWithin(base string, start, end int, edits []udiff.Edit) string {
	var out strings.Builder
	for _, edit := range edits {
		out.WriteString(base[start:edit.Start] + edit.New)
		start = edit.End
	}
	return out.String() + base[start:end]
}

func marked(texts, labels [2]string, crlf bool) string {
	newline := "\n"
	if crlf {
		newline = "\r\n"
	}
	for i, text := range texts {
		if text != "" && !strings.HasSuffix(text, "\n") {
			texts[i] += newline
		}
	}
	return "<<<<<<< " + labels[0] + newline + texts[0] + "=======" + newline + texts[1] + ">>>>>>> " + labels[1] + newline
}
