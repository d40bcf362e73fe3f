package replay

import (
	"slices"
	"time"

	"github.com/prewind/prewind/history"
)

// guess is a value that a cell may have held, and the way by which it was reached.
type guess struct {
	*value
	cell int
	from *guess
	// sure is set if nothing unseen could have come into that way.
	sure bool
	// presumed is set if all that speaks for the file's absence is that git did not have it.
	presumed bool
}

// maxGuesses bounds the ways that are followed at once through steps which may not have happened.
const maxGuesses = 6

const (
	forwards  = 1
	backwards = -1
)

// solve works out the cells between those that were seen. Most stretches are confirmed
// by applying their edits and comparing the outcome. Only the rest need their clues read.
func (t *track) solve() {
	for start := 0; start < len(t.cells); {
		end, confirmed := t.walk(start, forwards, false)
		if !confirmed {
			end, _ = t.walk(start, forwards, true)
		}
		start = max(end, start+1)
	}
	for i := len(t.cells) - 1; i > 0; i-- {
		if t.cells[i].exact != nil && t.cells[i-1].exact == nil {
			end, _ := t.walk(i, backwards, true)
			i = end + 1
		}
	}
	t.spreadCertainty()
}

// walker follows the guesses from one cell in one direction.
type walker struct {
	*track
	careful bool
	guesses []*guess
	// pending is the newest of a row of sure guesses, which become exact unless something contradicts them.
	pending *guess
}

// walk goes from a cell to the next exact one, which it returns, and reports whether every cell between is exact now.
func (t *track) walk(start, direction int, careful bool) (end int, confirmed bool) {
	w := walker{track: t, careful: careful}
	if first := &t.cells[start]; first.exact != nil {
		w.guesses = []*guess{{value: first.exact, cell: start, sure: first.certain}}
	} else {
		w.sift(start)
		w.record(start, direction)
	}
	for end = start + direction; 0 <= end && end < len(t.cells); end += direction {
		w.cross(end, direction)
		if seen := t.cells[end].exact; seen != nil {
			w.narrow(func(g *guess) bool { return g.same(seen) || g.value == something && seen.HasContent() })
			at := slices.IndexFunc(w.guesses, func(g *guess) bool { return g.same(seen) })
			// A content that comes back may have been put back, and so does not settle a doubt about the way there.
			if at >= 0 && (w.guesses[at].doubt == "" || !t.heldBefore(max(start, end))) {
				w.confirm(w.guesses[at])
			}
			break
		}
		w.sift(end)
		w.record(end, direction)
	}
	w.settle()
	for i := start; i < min(end, len(t.cells)); i++ {
		if t.cells[i].exact == nil {
			return end, false
		}
	}
	return end, true
}

// heldBefore reports whether an earlier cell has the same as an exact one.
func (t *track) heldBefore(at int) bool {
	return slices.ContainsFunc(t.cells[:at], func(c cell) bool { return c.exact.same(t.cells[at].exact) })
}

// record notes a cell's best guess, and starts or carries on a row of sure ones.
func (w *walker) record(at, direction int) {
	if !w.careful || len(w.guesses) == 0 {
		return
	}
	best := w.guesses[0]
	if direction == forwards {
		w.cells[at].ahead = best
	} else {
		w.cells[at].behind = best
	}
	if !best.sure || best.from != w.pending {
		w.settle()
	}
	if best.sure && best.whole() && best.doubt == "" {
		w.pending = best
	}
}

// settle makes the pending guesses exact, since nothing has contradicted them.
func (w *walker) settle() {
	if w.pending != nil {
		w.prove(w.pending, true)
	}
	w.pending = nil
}

// confirm makes a guess exact, with all that led to it, since it has met the same from elsewhere.
func (w *walker) confirm(g *guess) {
	w.prove(g, false)
	w.settle()
}

// prove makes a guess exact, and those that led to it as far as it vouches for them.
func (w *walker) prove(g *guess, certain bool) {
	for met := g; g != nil && g.whole(); g = g.from {
		c := &w.cells[g.cell]
		if g.doubt != "" && !g.same(met.value) && w.misencoded(g.value) {
			continue // any other bytes that are not UTF-8 would have been recorded alike
		}
		if from := g.from; from != nil && from.cell < g.cell && from.doubt != "" && w.hiddenByEdit(from.cell, from.value) != "" {
			g = &guess{value: g.value, cell: g.cell, sure: true} // other bytes would have led here just as well
		}
		// A step that fitted shows what the file held on both of its sides, unless it began from nothing: an empty file fits as well as none.
		fitted := g.from != nil && g.from.whole() && (g.from.Size != 0 || g.from.cell > g.cell) && !g.same(g.from.value)
		if fitted {
			w.cells[g.from.cell].certain = true
		}
		c.certain = c.certain || fitted || certain && g.sure
		if c.exact != nil && c.exact.same(g.value) && g.from != nil && w.cells[g.from.cell].exact != nil {
			return
		} else if c.exact == nil {
			c.exact = g.proven()
		}
	}
}

// proven is a value without the doubt that has been laid to rest.
func (v *value) proven() *value {
	if v.doubt == "" {
		return v
	}
	copied := *v
	copied.doubt = ""
	return &copied
}

// narrow drops the guesses that some evidence rules out. If a sure one is among them,
// something unseen did happen, and what was pending is no longer sure.
func (w *walker) narrow(keep func(*guess) bool) {
	w.guesses = slices.DeleteFunc(w.guesses, func(g *guess) bool {
		dropped := !keep(g)
		if dropped && g.sure {
			w.doubtPending()
		}
		return dropped
	})
}

// doubtPending keeps only the start of the pending row, which did not depend on anything before it.
func (w *walker) doubtPending() {
	for w.pending != nil && w.pending.from != nil {
		w.pending.sure, w.pending = false, w.pending.from
	}
	w.settle()
}

// cross takes the guesses over the link that leads to a cell.
func (w *walker) cross(to, direction int) {
	l := w.links[min(to, to-direction)]
	var next []*guess
	add := func(g *guess) {
		g.cell = to
		repeated := slices.ContainsFunc(next, func(other *guess) bool { return other.value == g.value || other.same(g.value) })
		if !repeated && len(next) < maxGuesses {
			next = append(next, g)
		}
	}
	stay := func(sure bool) {
		for _, g := range w.guesses {
			add(&guess{value: g.value, from: g, sure: g.sure && sure, presumed: g.presumed})
		}
	}
	if l.step == nil {
		stay(l.watched)
		w.guesses = next
		return
	}
	mayStay := !l.step.sure && !l.step.changed
	if ahead := w.cells[to].ahead; direction == backwards && ahead != nil && !l.step.doubtful && l.step.kind != unknownStep {
		mayStay = false // the step explains any difference from what came before
	}
	if mayStay && (l.step.doubtful || l.step.kind == unknownStep) {
		stay(false)
	}
	for _, g := range w.take(l.step, to, direction) {
		add(g)
	}
	if mayStay {
		stay(false)
	}
	w.guesses = next
	// Bytes that git also has, to the last one, were not rebuilt by chance.
	if at := slices.IndexFunc(next, w.isKept); at >= 0 && w.careful {
		w.confirm(next[at])
		w.guesses = []*guess{{value: w.cells[to].exact, cell: to, sure: true}}
	}
}

// isKept reports whether a step has just led to a content that git or the floor has too.
func (w *walker) isKept(g *guess) bool {
	if g.from == nil || g.ID == "" || g.sure || g.same(g.from.value) || w.cells[g.cell].exact != nil {
		return false
	}
	// An edit may take back an earlier one whatever else has changed, so going forwards an older copy shows nothing.
	since := int64(dawn)
	if g.from.cell < g.cell {
		since = w.links[g.from.cell].step.cause.Time.Truncate(time.Second).UnixNano()
	}
	has := func(c history.Copy) bool { return c.ID == g.ID && c.At.UnixNano() >= since }
	if repo := w.repoOf(w.path); repo != nil && (slices.ContainsFunc(repo.Copies[w.path], has) || slices.ContainsFunc(repo.Orphans, has)) {
		return true
	}
	return slices.ContainsFunc(w.vague, func(v vagueValue) bool { return v.same(g.value) && v.at >= since })
}

// take is what a step makes of the guesses, in either direction.
func (w *walker) take(s *step, to, direction int) (taken []*guess) {
	if direction == forwards {
		if result := w.outcome(s); result.value != nil && (result.whole() || s.hunks == nil) {
			if s.kind == toolStep && !s.act.Created && result.whole() {
				return w.overwritten(s.act, result.value, to-1)
			}
			return []*guess{{value: result.value, sure: result.certain}}
		}
	} else if s.created && s.sure {
		return []*guess{{value: absent, sure: true}} // whatever it made, so this confirms none of the guesses
	}
	for _, g := range w.guesses {
		var results []finding
		if direction == forwards {
			results = w.apply(s, g.value, w.careful)
		} else {
			results = w.unapply(s, g.value, to)
		}
		if len(results) == 0 && g.sure && g.whole() && s.sure && w.shouldFit(s, direction, g.value) {
			w.doubtPending()
		}
		for _, result := range results {
			taken = append(taken, &guess{value: result.value, from: g, sure: g.sure && s.sure && result.certain})
		}
	}
	if len(taken) == 0 && direction == forwards && s.makes && (s.sure || s.changed || s.kind == transferStep) {
		taken = []*guess{{value: something}}
	}
	return taken
}

// spreadCertainty marks the exact cells that no unseen change can have reached.
func (t *track) spreadCertainty() {
	for i := range t.cells {
		t.cells[i].certain = t.cells[i].certain && t.cells[i].exact != nil
	}
	for from := 0; from < len(t.cells); from++ {
		if !t.cells[from].certain {
			continue
		}
		// Between two certain cells that agree, only a command is taken to be able to change the file
		// and change it back. A person who does that leaves no trace.
		to := from + 1
		for to < len(t.cells) && t.cells[to].exact.same(t.cells[from].exact) && t.undisturbed(to-1) && !t.cells[to].certain && !t.cells[to].unread {
			to++
		}
		if to < len(t.cells) && t.cells[to].certain && t.cells[to].exact.same(t.cells[from].exact) && t.undisturbed(to-1) {
			for i := from; i < to; i++ {
				t.cells[i].certain = true
			}
		}
		from = to - 1
	}
}

// undisturbed reports whether no command could have changed the file over one link.
func (t *track) undisturbed(link int) bool {
	l := t.links[link]
	return l.step == nil && (l.watched || t.blindBetween(t.path, t.cells[link].to, t.cells[link+1].from) == nil)
}
