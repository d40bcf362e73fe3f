package browse

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/term"
)

// maxPage is about how many bytes a page may have, so that laying it out never holds up a key.
const maxPage = 256 << 10

// page is the text of the right side, for any width. All of it is safe to print.
type page struct {
	lines []line
	size  int
}

// line is a sentence, or if it has a sign, a line of a file.
type line struct {
	style      term.Style
	sign, text string
}

func (p *page) isFull() bool { return p.size > maxPage }

func (p *page) add(style term.Style, sign, text string) {
	if p.isFull() {
		return
	}
	p.lines = append(p.lines, line{style, sign, printable(text[:min(len(text), maxPage)])})
	p.size += len(text) + 8 // an empty line takes room too
	if p.isFull() {
		p.lines = append(p.lines, line{style: term.Warn, text: "The rest is too long to show here. Nothing is left out when you put a file back."})
	}
}

func (p *page) say(style term.Style, format string, arguments ...any) {
	p.add(style, "", fmt.Sprintf(format, arguments...))
}

func (p *page) blank() { p.add(term.Plain, "", "") }

func (p *page) doubt(v history.Version) {
	if !v.Exact {
		p.say(term.Warn, "Take care: %s.", v.Doubt)
	}
}

// diff shows how one file becomes another.
func (p *page) diff(from, to history.File) {
	if p.isFull() {
		return
	}
	diff, err := history.Change{From: from, To: to}.Diff()
	switch {
	case err != nil:
		p.unshown(err)
		return
	case diff.Hunks == "" && from.HasContent() && to.HasContent():
		p.say(term.Faint, "No line differs.")
	case diff.Hunks == "":
		p.say(term.Faint, "It is empty.")
	}
	hunks := diff.Hunks
	if !mixesLineEnds(hunks) {
		hunks = strings.ReplaceAll(hunks, "\r\n", "\n")
	}
	for text := range strings.Lines(hunks) {
		switch sign, rest := text[:1], strings.TrimSuffix(text[1:], "\n"); sign {
		case "@":
			_, after, _ := strings.Cut(rest, "+")
			p.place(after[:strings.IndexAny(after, ", ")])
		case "+":
			p.add(term.Good, sign, rest)
		case "-":
			p.add(term.Red, sign, rest)
		case " ":
			p.add(term.Plain, sign, rest)
		default:
			p.say(term.Faint, "(no line end after that)")
		}
	}
}

// mixesLineEnds reports whether a diff's lines end in both ways. That may then be all that changed, and has to be seen.
func mixesLineEnds(hunks string) bool {
	lines := slices.Collect(strings.Lines(hunks))
	for i, text := range lines {
		unended := i+1 < len(lines) && lines[i+1][0] == '\\'
		if strings.ContainsAny(text[:1], " +-") && !unended && !strings.HasSuffix(text, "\r\n") {
			return strings.Contains(hunks, "\r\n")
		}
	}
	return false
}

// place says at which line of a file what follows starts.
func (p *page) place(number string) {
	if number == "0" { // nothing is left of the file
		number = "1"
	}
	p.say(term.Faint, "── line %s", number)
}

func (p *page) unshown(err error) {
	if errors.Is(err, history.ErrBinary) {
		p.say(term.Faint, "It is not plain text, so it is not shown.")
	} else {
		p.say(term.Warn, "It cannot be shown: %s.", host.Reason(err))
	}
}

// read gives a file's lines, or says why it has none.
func (p *page) read(file history.File) []string {
	data, err := file.Read()
	switch {
	case err != nil:
		p.unshown(err)
	case bytes.IndexByte(data, 0) >= 0:
		p.unshown(history.ErrBinary)
	case len(data) == 0:
		p.say(term.Faint, "It is empty.")
	default:
		if file.Kind == checkpoint.Symlink {
			p.say(term.Faint, "It is a link to:")
		}
		return strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n"), "\n")
	}
	return nil
}

func (p *page) whole(file history.File) {
	for _, text := range p.read(file) {
		p.add(term.Plain, " ", text)
	}
}

// matches shows the lines that have some text, and a few around each.
func (p *page) matches(file history.File, wanted string) {
	const around = 3
	lines, next := p.read(file), -1
	has := func(text string) bool { return strings.Contains(text, wanted) }
	for i, text := range lines {
		if !slices.ContainsFunc(lines[max(i-around, 0):min(i+around+1, len(lines))], has) {
			continue
		}
		if i != next {
			p.place(fmt.Sprint(i + 1))
		}
		next = i + 1
		if has(text) {
			p.add(term.Warn, ">", text)
		} else {
			p.add(term.Plain, " ", text)
		}
	}
}

// wrapped lays the page out in some width. A line of a file that goes on repeats its sign, with a mark.
func (p *page) wrapped(width int) (lines []line) {
	for _, l := range p.lines {
		if l.sign == "" {
			for _, text := range wrapWords(l.text, width) {
				lines = append(lines, line{style: l.style, text: text})
			}
			continue
		}
		margin := l.sign + " "
		for _, text := range wrap(l.text, width-len(margin)) {
			lines = append(lines, line{style: l.style, text: margin + text})
			margin = l.sign + "»"
		}
	}
	return lines
}

// subject is what a page is about.
type subject struct {
	row        *row
	comparison comparison
}

// pane is the right side.
type pane struct {
	subject subject
	state   state
	page    page
	// lines are the page as it was last laid out, in some width. top is the first on the screen.
	lines      []line
	width, top int
}

// visible gives the lines that fit an area. If more follow, the last one says so.
func (p *pane) visible(in area) []line {
	if p.state != ready {
		return []line{{style: term.Faint, text: "Reading…"}}
	}
	if p.width != in.width {
		p.lines, p.width = p.page.wrapped(in.width), in.width
	}
	p.top = max(min(p.top, len(p.lines)-in.height), 0)
	lines := p.lines[p.top:]
	if len(lines) <= in.height || in.height < 2 {
		return lines
	}
	more := fmt.Sprintf("↓ %d more lines (Space)", len(lines)-in.height+1)
	return append(slices.Clone(lines[:in.height-1]), line{style: term.Faint, text: more})
}
