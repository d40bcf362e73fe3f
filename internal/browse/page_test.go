package browse

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

func file(text string) history.File {
	return history.File{Kind: checkpoint.File, Content: history.Bytes([]byte(text))}
}

func (p *page) text(width int) string {
	var texts []string
	for _, l := range p.wrapped(width) {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, "\n")
}

func TestDiffs(t *testing.T) {
	for name, c := range map[string]struct{ from, to, want string }{
		"CRLF":           {"a\r\nb", "a\r\nc\r\n", "── line 1\n  a\n- b\n(no line end after that)\n+ c"},
		"only line ends": {"a\n", "a\r\n", "── line 1\n- a\n+ a\\r"},
		"lone CR":        {"", "a\rb\n", "── line 1\n+ a\\rb"},
		"not UTF-8":      {"", "caf\xe9\n", "── line 1\n+ caf\\xe9"},
		"like a header":  {"", "@@ -1 +1 @@\n", "── line 1\n+ @@ -1 +1 @@"},
		"emptied":        {"a\n", "", "── line 1\n- a"},
		"wide":           {"", "a" + strings.Repeat("語", 24) + "\n", "── line 1\n+ a" + strings.Repeat("語", 23) + "\n+»語"},
		"binary":         {"", "a\x00", "It is not plain text, so it is not shown."},
	} {
		var p page
		p.diff(file(c.from), file(c.to))
		assert.Equal(t, c.want, p.text(50), name)
	}
}

func TestHugeFilesAreCutAndSaySo(t *testing.T) {
	for _, text := range []string{strings.Repeat("x", 4*maxPage), strings.Repeat("\n", 4*maxPage)} {
		var p page
		p.whole(file(text))
		assert.Less(t, len(p.text(100)), 2*maxPage)
		assert.Contains(t, p.lines[len(p.lines)-1].text, "too long to show")
	}
	var p page
	p.whole(file(strings.Repeat("x", history.MaxText+1)))
	assert.Contains(t, p.text(100), "It cannot be shown")
}

func TestAMatchFarIntoAFileIsShown(t *testing.T) {
	var p page
	p.matches(file(strings.Repeat("hay\n", 100_000)+"a needle\n"), "needle")
	assert.Equal(t, "── line 99998\n  hay\n  hay\n  hay\n> a needle", p.text(50))
}

func TestALongPathKeepsItsEnd(t *testing.T) {
	assert.Equal(t, "…/b.go", cutStart("src/b.go", 6))
	assert.Equal(t, "…語.go", cutStart("日本語.go", 7))
	assert.Equal(t, "b.go", cutStart("b.go", 4))
}
