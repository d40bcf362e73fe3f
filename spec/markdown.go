package spec

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// block is the text of one scenario in a file.
type block struct {
	// start is the line of the opening fence.
	start int
	lines []line
	// stray marks a fence that Markdown takes for text, so that no block follows it.
	stray bool
}

// blocksOf finds the scenario blocks of a Markdown page with plain line ends, in order.
func blocksOf(page string) (blocks []block) {
	all, source := linesOf(page), []byte(page)
	starts := make([]int, len(all))
	for i := 1; i < len(all); i++ {
		starts[i] = starts[i-1] + len(all[i-1].text) + 1
	}
	// from is the rest of the line, from some byte of the page on.
	from := func(offset int) line {
		after, _ := slices.BinarySearch(starts, offset+1)
		whole, at := all[after-1], offset-starts[after-1]
		return line{number: whole.number, indent: utf8.RuneCountInString(whole.text[:at]), text: whole.text[at:]}
	}
	// shown has the lines in which a fence is only an example, or is commented out.
	opening, shown := map[int][]line{}, map[int]bool{}
	_ = ast.Walk(parser.New().Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // which never fails
		switch node := node.(type) {
		case *ast.CodeBlock:
			if node.CodeBlockKind != ast.CodeBlockKindFenced || !entering {
				break
			}
			var lines []line
			for _, segment := range node.Value.Segments() {
				inside := from(segment.Start)
				lines, shown[inside.number] = append(lines, inside), true
			}
			if isScenario(node.Info.Str(source)) {
				opening[from(node.Pos()).number] = lines
			}
		case *ast.HTMLBlock:
			for _, segment := range node.Value.Segments() {
				shown[from(segment.Start).number] = node.HTMLBlockKind == ast.HTMLBlockKind2
			}
		}
		return ast.WalkContinue, nil
	})
	for _, l := range all {
		if lines, opens := opening[l.number]; opens {
			blocks = append(blocks, block{start: l.number, lines: lines})
		} else if !shown[l.number] && looksLikeFence(l.text) {
			blocks = append(blocks, block{start: l.number, stray: true})
		}
	}
	return blocks
}

// isScenario reads a fence's info string, such as `scenario title="A trap"` or `{.scenario}`.
func isScenario(info string) bool {
	words := strings.FieldsFunc(info, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("{}[].,:", r) })
	return len(words) > 0 && strings.EqualFold(words[0], "scenario")
}

func looksLikeFence(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '>' })
	info := strings.TrimLeft(text, "`~")
	return (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) && !strings.Contains(info, "`") && isScenario(info)
}
