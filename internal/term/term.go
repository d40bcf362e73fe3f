// Package term writes text for people. Prompts, paths and commands are users'
// text, and pass through it unable to control the terminal.
package term

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Style is an ANSI graphic rendition.
type Style string

// The styles.
const (
	Plain Style = ""
	Bold  Style = "1"
	Faint Style = "2"
	Bad   Style = "1;31"
	Red   Style = "31"
	Good  Style = "32"
	Warn  Style = "33"
)

// Printer writes escaped, and on a terminal coloured, lines.
type Printer struct {
	out    *bufio.Writer
	colour bool
	// width and height are zero unless it writes to a terminal. lines counts those that it has written there.
	width, height, lines int
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// New returns a printer that colours only a terminal, and honours NO_COLOR.
func New(out io.Writer) *Printer {
	p := &Printer{out: bufio.NewWriter(out)}
	if file, ok := out.(*os.File); ok && IsTerminal(file) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		p.width, p.height, _ = term.GetSize(int(file.Fd())) // then no line is broken
	}
	return p
}

// Line writes one line. On a terminal, a long one is broken between words.
func (p *Printer) Line(style Style, format string, arguments ...any) {
	text := Escape(fmt.Sprintf(format, arguments...))
	p.wrapped(style, text, len(text)-len(strings.TrimLeft(text, " ")))
}

func (p *Printer) wrapped(style Style, text string, indent int) {
	if p.width == 0 {
		p.Verbatim(style, text)
		return
	}
	for _, line := range wrap(text, p.width, indent) {
		p.Verbatim(style, line)
	}
}

// Verbatim writes one line of a file, which is never broken.
func (p *Printer) Verbatim(style Style, text string) {
	text = Escape(text)
	p.lines += 1 + max(utf8.RuneCountInString(text)-1, 0)/max(p.width, 1)
	if p.colour && style != Plain && text != "" {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	_, _ = p.out.WriteString(text + "\n") // Flush reports it
}

// Scrolled reports whether the first line has left the terminal's screen, or is about to.
func (p *Printer) Scrolled() bool { return p.height > 0 && p.lines >= p.height-2 }

// Blank writes an empty line.
func (p *Printer) Blank() { p.Line(Plain, "") }

// Table writes indented rows in columns.
func (p *Printer) Table(style Style, rows [][]string) {
	const widest = 48 // one long cell should not push all the others aside
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(utf8.RuneCountInString(Escape(cell)), widest))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		indent := 0
		for i, cell := range row {
			indent = utf8.RuneCountInString(line.String()) + 2
			fmt.Fprintf(&line, "  %-*s", widths[i], Escape(cell))
		}
		p.wrapped(style, strings.TrimRight(line.String(), " "), indent)
	}
}

// Flush ends the output, and returns the first error in writing it.
func (p *Printer) Flush() error { return p.out.Flush() }

// Unsafe reports whether a character could move the cursor or reorder text.
func Unsafe(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape spells out control characters, and bytes that are not UTF-8.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, Unsafe) {
		return text
	}
	var safe strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if char := text[:size]; Unsafe(r) || r == utf8.RuneError && size == 1 {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(char), `"`))
		} else {
			safe.WriteString(char)
		}
		text = text[size:]
	}
	return safe.String()
}

// Brief is the start of a text on one line, in at most limit characters.
func Brief(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 16*limit)]), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// Count is a number with its noun, such as "1 file" or "2 files".
func Count(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(count) + " " + noun + "s"
}

// Some joins the first few of some items with commas, and says how many more there are.
func Some(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
