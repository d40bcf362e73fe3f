package browse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/term"
)

// inverse swaps the colours of the text and its background.
const inverse term.Style = "7"

// span is a printable text at a place on the screen.
type span struct {
	column int
	style  term.Style
	text   string
}

// frame is the spans of each line of the screen, from left to right.
type frame [][]span

// area is a part of the screen.
type area struct{ left, top, width, height int }

// put writes as much of a text as fits at a place in an area. It returns the column after it.
func (f frame) put(in area, column, row int, style term.Style, text string) int {
	text = cutEnd(text, in.width-column)
	if text != "" && row < in.height && in.top+row < len(f) {
		f[in.top+row] = append(f[in.top+row], span{in.left + column, style, text})
	}
	return column + columns(text)
}

// layout is where each part goes. On a narrow screen, the page is under the list.
type layout struct {
	tabs, list, divider, page, keys area
	keyLines                        [][]binding
}

func (b *Browser) layout() (l layout) {
	const narrow, widestList = 60, 48
	l.keyLines = b.keyLines()
	footer := len(l.keyLines)
	if b.width >= narrow && b.height >= 20 {
		footer = max(footer, 2) // so that the lists keep their height from row to row
	}
	body := max(b.height-footer-3, 0)
	l.tabs = area{0, 0, b.width, 2}
	l.keys = area{0, 2 + body, b.width, 1 + footer}
	if b.width < narrow {
		l.list = area{0, 2, b.width, min(max(body/3, 1), body)}
		l.divider = area{0, 2 + l.list.height, b.width, min(body-l.list.height, 1)}
		l.page = area{0, 3 + l.list.height, b.width, max(body-l.list.height-1, 0)}
		return l
	}
	l.list = area{0, 2, min(b.width*2/5, widestList), body}
	l.divider = area{l.list.width, 2, 1, body}
	l.page = area{l.list.width + 2, 2, b.width - l.list.width - 2, body}
	return l
}

const keyGap = 2

// keyLines breaks the listed keys into lines. If they would take over a third of the screen, the last ones are left out, but for the way to leave.
func (b *Browser) keyLines() [][]binding {
	listed := slices.DeleteFunc(b.bindings(), func(each binding) bool { return each.name == "" })
	for {
		var lines [][]binding
		used := b.width
		for _, each := range listed {
			width := columns(each.name + " " + each.label)
			if used+width > b.width {
				lines, used = append(lines, nil), 0
			}
			lines[len(lines)-1], used = append(lines[len(lines)-1], each), used+width+keyGap
		}
		if len(lines) <= b.height/3 || len(listed) == 1 {
			return lines
		}
		listed = slices.Delete(listed, len(listed)-2, len(listed)-1)
	}
}

// view is the whole screen.
func (b *Browser) view() frame {
	f, l := make(frame, b.height), b.layout()
	rule := strings.Repeat("─", b.width)
	b.drawTabs(f, l.tabs)
	b.drawHeading(f, l.tabs)
	b.list().draw(f, l.list)
	if l.divider.width > 1 {
		f.put(l.divider, 0, 0, term.Faint, rule)
	} else {
		for row := range l.divider.height {
			f.put(l.divider, 0, row, term.Faint, "│")
		}
	}
	for row, each := range b.pageLines(l.page) {
		f.put(l.page, 0, row, each.style, each.text)
	}
	f.put(l.keys, 0, 0, term.Faint, rule)
	for row, bindings := range l.keyLines {
		column := 0
		for _, each := range bindings {
			column = f.put(l.keys, column, 1+row, term.Bold, each.name)
			column = f.put(l.keys, column+1, 1+row, term.Plain, each.label) + keyGap
		}
	}
	return f
}

func (b *Browser) pageLines(in area) []line {
	if b.list().chosen() != nil {
		return b.pane.visible(in)
	}
	var why page
	why.say(term.Plain, "%s", b.list().absence())
	return why.wrapped(in.width)
}

func (b *Browser) drawTabs(f frame, in area) {
	column := 0
	for i, opened := range b.tabs {
		if i == b.tab {
			column = f.put(in, column, 0, inverse, "["+opened[0].title+"]") + 1
		} else {
			column = f.put(in, column, 0, term.Plain, " "+opened[0].title+" ") + 1
		}
	}
	if opened := b.tabs[b.tab]; len(opened) > 1 {
		f.put(in, column, 0, term.Bold, "› "+cutStart(printable(b.list().title), in.width-column-2))
	}
}

// drawHeading is the line above the list: what is being typed, or else the place in the list.
func (b *Browser) drawHeading(f frame, in area) {
	l := b.list()
	if b.typing != nowhere {
		label := "Filter by name: "
		if b.typing == inSearch {
			label = "Search for: "
		}
		column := f.put(in, 0, 1, term.Bold, label)
		column = f.put(in, column, 1, term.Plain, cutStart(printable(b.typed()), in.width-column-1))
		f.put(in, column, 1, inverse, "_")
		return
	}
	heading := ""
	if len(l.shown) > 0 {
		heading = fmt.Sprintf("─ %d of %d ", l.at+1, len(l.shown))
	}
	if l.filter != "" {
		heading += `─ with "` + printable(l.filter) + `" `
	}
	f.put(in, 0, 1, term.Faint, heading+strings.Repeat("─", max(in.width-columns(heading), 0)))
}

// draw marks the chosen row with a sign too, for a terminal that shows no styles.
func (l *list) draw(f frame, in area) {
	l.top = max(min(l.top, l.at, len(l.shown)-in.height), l.at-in.height+1, 0)
	for i := l.top; i < min(l.top+in.height, len(l.shown)); i++ {
		r := l.shown[i]
		note := cutEnd(r.note, in.width/2) + " "
		if r.note != "" {
			note = " " + note
		}
		room, cut := in.width-2-columns(note), cutEnd
		if r.isPath {
			cut = cutStart
		}
		name := cut(printable(r.name), room)
		name += strings.Repeat(" ", max(room-columns(name), 0))
		if i == l.at {
			f.put(in, 0, i-l.top, inverse, "> "+name+note)
		} else {
			f.put(in, f.put(in, 2, i-l.top, term.Plain, name), i-l.top, r.style, note)
		}
	}
}
