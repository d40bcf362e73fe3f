package replay

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// sift holds the guesses against a cell's clues, which may also suggest new ones.
func (w *walker) sift(at int) {
	for _, c := range w.cells[at].clues {
		switch c.kind {
		case existsClue:
			w.exists(at)
		case differsClue:
			w.narrow(func(g *guess) bool { return !g.SameContent(c.file) })
		case suggestionClue:
			w.suggest(at, &guess{value: w.loadCommitted(w.path, c.file, c.source), presumed: c.presumed}, true)
		case takenClue:
			if result := c.transfer.result; result.value != nil {
				w.suggest(at, &guess{value: result.doubted("it is what the file seems to have been copied or moved to")}, false)
			}
		case stagedClue:
			if w.careful && !slices.ContainsFunc(w.guesses, func(g *guess) bool { return g.whole() }) {
				w.suggestOrphan(at, c.act)
			}
		default:
			if w.careful {
				w.compare(at, c)
			}
		}
	}
}

func (w *walker) exists(at int) {
	w.narrow(func(g *guess) bool { return g.HasContent() })
	if len(w.guesses) == 0 {
		w.guesses = []*guess{{value: something, cell: at}}
	}
}

// suggest puts a value first, unless a sure guess says otherwise. With independent,
// it is evidence of its own, and confirms a guess that was rebuilt to the same bytes.
func (w *walker) suggest(at int, suggested *guess, independent bool) {
	suggested.cell = at
	same := slices.IndexFunc(w.guesses, func(g *guess) bool { return g.same(suggested.value) })
	switch {
	case same >= 0 && independent && w.guesses[same].rebuilt():
		w.confirm(w.guesses[same])
		w.guesses = []*guess{w.guesses[same]}
	case same >= 0:
		w.guesses = slices.Concat(w.guesses[same:same+1], w.guesses[:same], w.guesses[same+1:])
	case len(w.guesses) > 0 && w.guesses[0].sure && w.guesses[0].whole():
	default:
		w.guesses = slices.Insert(w.guesses[:min(len(w.guesses), maxGuesses-1)], 0, suggested)
	}
}

// rebuilt reports whether some step on a guess's way changed it.
func (g *guess) rebuilt() bool {
	for from := g.from; from != nil; from = from.from {
		if !g.same(from.value) {
			return true
		}
	}
	return false
}

// suggestOrphan looks among the blobs that an act gave to git for the one that is most like the file's other versions.
func (w *walker) suggestOrphan(at int, act *Act) {
	var known []byte
	for i := 0; i < len(w.cells) && (known == nil || i < at); i++ {
		if data, _ := w.text(w.cells[i].best()); len(data) > 0 {
			known = data
		}
	}
	var best *value
	most := 0.5
	for _, orphan := range w.repoOf(w.path).Orphans {
		if !during(act, orphan.At.UnixNano()) {
			continue
		}
		v := w.load(history.File{Kind: checkpoint.File, Content: orphan.Content}, history.InGit)
		if data, ok := w.text(v); ok && min(surviving(known, data), surviving(data, known)) > most {
			best, most = v, min(surviving(known, data), surviving(data, known))
		}
	}
	if best != nil {
		w.suggest(at, &guess{value: best.doubted("git has these bytes but not their file's name, which is taken from their likeness")}, false)
	}
}

// surviving is the share of a text's lines, less blank ones, that another has too.
func surviving(text, other []byte) float64 {
	lines, kept := 0, 0
	has := linesOf(other)
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines++
			if has[string(line)] {
				kept++
			}
		}
	}
	if lines == 0 {
		return 1
	}
	return float64(kept) / float64(lines)
}

func linesOf(text []byte) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		lines[strings.TrimSpace(line)] = true
	}
	return lines
}

// shown is a text that a transcript has of a file.
type shown struct {
	// parts are runs of lines, by the number of their first.
	parts []part
	// whole is set if the one part is all of the file, but for what blur hides, or with trimmed, the space around it.
	whole, trimmed bool
}

type part struct {
	first int
	text  string
}

// read gives the text of a clue that has one.
func (c *clue) read() (s shown) {
	if c.kind == glimpseClue {
		text, _ := c.glimpse.Text() // without it, it shows nothing
		return shown{parts: numberedParts(text)}
	}
	switch result := resultOf(c.record); {
	case c.kind == beforeClue && result.Before != nil:
		return shown{parts: []part{{1, *result.Before}}, whole: true}
	case c.kind == beforeClue:
		return shownByHunks(result.Patch)
	case c.kind == readClue && (result.Whole || result.Text != ""):
		return shown{parts: []part{{max(result.FirstLine, 1), result.Text}}, whole: result.Whole}
	case c.kind == printedClue && result.Whole && c.entire:
		return shown{parts: []part{{1, result.Text}}, whole: true, trimmed: true}
	}
	return shown{}
}

// shownByHunks is the old lines of an edit's hunks.
func shownByHunks(hunks []Hunk) (s shown) {
	for _, h := range hunks {
		if old, _ := h.sides(); len(old) > 0 {
			s.parts = append(s.parts, part{h.OldStart, strings.TrimSuffix(strings.Join(old, ""), "\n")})
		}
	}
	return s
}

// numberedParts reads lines that each start with their number, and passes over any others.
func numberedParts(text string) (parts []part) {
	var lines [][]string // of each part
	next := 0
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimLeft(line, " ")
		rest := strings.TrimLeft(line, "0123456789")
		number, err := strconv.Atoi(line[:len(line)-len(rest)])
		rest, ok := strings.CutPrefix(rest, "\t")
		if !ok {
			rest, ok = strings.CutPrefix(rest, "→")
		}
		switch {
		case !ok || err != nil:
			continue
		case number == next && len(parts) > 0:
			lines[len(lines)-1] = append(lines[len(lines)-1], rest)
		default:
			parts, lines = append(parts, part{first: number}), append(lines, []string{rest})
		}
		next = number + 1
	}
	for i := range parts {
		parts[i].text = strings.Join(lines[i], "\n")
	}
	return parts
}

// fits reports whether some bytes could be the file that was shown.
func (s shown) fits(data []byte) bool {
	switch {
	case s.trimmed:
		return strings.TrimSpace(blur(string(data))) == strings.TrimSpace(blur(s.parts[0].text))
	case s.whole:
		return blur(string(data)) == blur(s.parts[0].text)
	}
	return !slices.ContainsFunc(s.parts, func(p part) bool { return !hasLines(data, p.first, strings.Split(p.text, "\n")) })
}

func (c *clue) showsExistence(s shown) bool {
	if c.kind == beforeClue {
		edits, _ := editsOf(c.act, false)
		return len(edits) == 0 || edits[0].Old != "" // with no text to replace, Edit makes the file
	}
	return c.kind == readClue || len(s.parts) > 0
}

// compare holds the guesses against a text in the transcript.
func (w *walker) compare(at int, c *clue) {
	s := c.read()
	if c.showsExistence(s) {
		w.exists(at)
	}
	if len(s.parts) == 0 {
		return
	}
	var style *value
	for _, g := range w.guesses {
		if g.whole() && style == nil {
			style = g.value
		}
	}
	w.narrow(func(g *guess) bool {
		data, ok := w.text(g.value)
		return ok && s.fits(data) || !ok && !s.whole
	})
	switch {
	case len(w.guesses) == 0 && s.whole:
		w.guesses = w.spellings(at, c, s, cmp.Or(style, w.nearest(at)))
	case len(w.guesses) == 0:
		w.exists(at)
	case s.whole && w.guesses[0].doubt == "" && !w.guesses[0].presumed:
		w.confirm(w.guesses[0])
		w.cells[at].certain = true
		w.guesses = []*guess{{value: w.cells[at].exact, cell: at, sure: true}}
	}
}

// nearest is the file's last exact content before a cell, or else its first one after.
func (t *track) nearest(at int) *value {
	for _, direction := range []int{backwards, forwards} {
		for i := at + direction; 0 <= i && i < len(t.cells); i += direction {
			if v := t.cells[i].exact; v != nil && v.Kind == checkpoint.File {
				return v
			}
		}
	}
	return nil
}

// spellings are the contents that a whole text may stand for, the one in the style of another version first.
func (w *walker) spellings(at int, c *clue, s shown, like *value) (guesses []*guess) {
	model, _ := w.text(like)
	text, doubt := s.parts[0].text, doubtLineEnds
	var spellings []func(string) string
	if s.trimmed {
		doubt = doubtTrimmed
		ending := string(model[len(bytes.TrimRightFunc(model, unicode.IsSpace)):])
		if len(model) == 0 {
			ending = "\n"
		}
		for _, ending := range []string{ending, "\n", ""} {
			spellings = append(spellings, func(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) + ending })
		}
	} else {
		crlf, marked := UsesCRLF(model), bytes.HasPrefix(model, []byte(byteOrderMark))
		for _, style := range [][2]bool{{crlf, marked}, {!crlf, marked}, {crlf, !marked}, {!crlf, !marked}} {
			spellings = append(spellings, func(text string) string { return spell(text, style[0], style[1]) })
		}
	}
	if strings.Contains(text, notUTF8) {
		doubt = doubtEncoding
	}
	for _, spelling := range spellings {
		v := w.built([]byte(spelling(text)), func() ([]byte, bool) {
			again := c.read()
			if !again.whole {
				return nil, false
			}
			return []byte(spelling(again.parts[0].text)), true
		})
		if !slices.ContainsFunc(guesses, func(g *guess) bool { return g.same(v) }) {
			guesses = append(guesses, &guess{value: v.doubted(doubt), cell: at, sure: len(guesses) == 0})
		}
	}
	return guesses
}

func spell(text string, crlf, marked bool) string {
	text = toLF(strings.TrimPrefix(text, byteOrderMark))
	if crlf {
		text = toCRLF(text)
	}
	if marked {
		text = byteOrderMark + text
	}
	return text
}
