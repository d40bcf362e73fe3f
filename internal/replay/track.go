package replay

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// track is one path's past: the cells of time in which it held one thing, and the links between them.
// links[i] lies between cells[i] and cells[i+1].
type track struct {
	*History
	path  string
	cells []cell
	links []link
	// vague are the contents that it had at times that are not known well enough to place them.
	vague []vagueValue

	// present is nil if the disk cannot tell, and unreadable then says why.
	present    *value
	unreadable error
	stat       Stat
	// modified is the present file's time, unless the evidence shows that to be from another path.
	modified int64
	// explained is set if one of the steps is what wrote it then.
	explained bool

	listing sync.Once
	listed  []listed
	places  map[string]int // in listed, by ID
}

// cell is a time in which nothing could have changed a file.
type cell struct {
	from, to int64
	// exact is set once the bytes are proven.
	exact *value
	// certain is set if the file is proven to have held them just then, and not only before and after.
	certain bool
	// unread is set if a source saved the file then, perhaps since it had changed, and has lost the bytes.
	unread bool
	// backedUp is set if one of Claude Code's checkpoints has what it held.
	backedUp bool
	// ahead is the best guess that comes from earlier cells, and behind from later ones.
	ahead, behind *guess
	clues         []*clue
	sighting      *Sighting
	// modified is that of the first sighting that has one.
	modified func() time.Time
}

// best is what the cell most likely held, or nil.
func (c *cell) best() *value {
	switch {
	case c.exact != nil:
		return c.exact
	case c.behind != nil && (c.ahead == nil || !c.ahead.whole() || c.behind.sure && c.behind.whole()):
		return c.behind.value
	case c.ahead != nil:
		return c.ahead.value
	}
	return nil
}

// link is a step, or else a gap in which something unseen may have happened.
type link struct {
	step *step
	// watched is set for a gap throughout which the file is known to have stayed as it was.
	watched bool
	// checked is set for a gap in which a sighting was repeated, at those of its times that fall there.
	checked *repeated
}

// repeated is a sighting that was made again, and what it saw.
type repeated struct {
	*Sighting
	value *value
}

type vagueValue struct {
	*value
	at int64
}

const dawn = math.MinInt64

// layOut divides a path's events into cells.
func (h *History) layOut(name string, events []event) *track {
	t := &track{History: h, path: name, cells: []cell{{from: dawn, to: dawn}}, modified: dawn}
	if first := h.first(name, events); first != nil {
		t.cells[0].clues = []*clue{first}
	}
	values := map[*Sighting]*value{}
	for _, e := range events {
		if s := e.sighting; s != nil {
			values[s] = t.see(s)
		}
	}
	t.readPresent()
	events, steady := t.date(withRepeats(events), values)
	t.cells, t.links = slices.Grow(t.cells, len(events)), make([]link, 0, len(events))
	for i, e := range events {
		switch s := e.sighting; {
		case s != nil && (s.Vague || s.Racy && isMidAct(events[i:])):
			t.vague = append(t.vague, vagueValue{values[s], e.at})
		case s != nil:
			t.sight(e.at, s, values[s], steady)
		case e.clue != nil:
			t.addClue(e, steady)
		default:
			t.reach(e.at, steady)
			if e.step.changed && e.step.kind == setStep && e.step.file.HasContent() {
				t.last().clues = append(t.last().clues, differsFrom(e.step.file))
			}
			t.next(link{step: e.step}, e.at)
		}
	}
	if t.present != nil {
		t.sight(max(h.Now.UnixNano(), t.last().to+1), &Sighting{Source: history.OnDisk}, t.present, steady)
	}
	t.cells, t.links = slices.Clone(t.cells), slices.Clone(t.links) // without the room that is left
	return t
}

// isMidAct reports whether the first of some events came while the next step was being made, and so may be from either side of it.
func isMidAct(events []event) bool {
	const near = 16 // other events, at most, in the time of one act
	for _, e := range events[:min(len(events), near)] {
		if e.step != nil {
			return e.step.act != nil && e.step.act.Time.UnixNano() < events[0].at
		}
	}
	return false
}

func (t *track) see(s *Sighting) *value {
	v := t.loadCommitted(t.path, s.File, s.Source)
	if v.ID != "" {
		v.detail = s.Detail
	}
	return v
}

func (t *track) readPresent() {
	t.stat, t.unreadable = t.Disk.Stat(t.path)
	switch {
	case t.unreadable != nil:
	case t.stat.Kind != checkpoint.File && t.stat.Kind != checkpoint.Symlink:
		t.present = absent // a folder holds nothing itself
	default:
		t.present = t.load(t.Disk.Open(t.path), history.OnDisk)
		if t.present == something {
			t.present = &value{File: history.File{Kind: t.stat.Kind, Content: history.Content{Size: t.stat.Size}}, source: history.OnDisk}
		}
	}
}

// withRepeats adds the times at which a sighting was repeated: those next to a step, and the last.
func withRepeats(events []event) []event {
	all := slices.Clip(events)
	for i, e := range events {
		if e.sighting == nil || len(e.sighting.Again) == 0 {
			continue
		}
		again, rest := e.sighting.Again, events[i+1:]
		for j, at := range again {
			crossed := false
			for len(rest) > 0 && rest[0].at < at.UnixNano() {
				// A file that is moved here keeps its date, and so may pass for unchanged. So does a link.
				if s := rest[0].step; s != nil && (s.kind == transferStep || s.moved || s.linked) {
					again = nil
				}
				crossed, rest = crossed || rest[0].step != nil, rest[1:]
			}
			if again == nil {
				break
			}
			if crossed || j == len(again)-1 || len(rest) > 0 && rest[0].at < again[j+1].UnixNano() {
				all = append(all, event{at: at.UnixNano(), sighting: e.sighting})
			}
		}
	}
	if len(all) > len(events) {
		slices.SortStableFunc(all, inOrder)
	}
	return all
}

// date adds what the present file's times show. It returns the time since which that is known to be unchanged.
func (t *track) date(events []event, values map[*Sighting]*value) (dated []event, steady int64) {
	steady, modified := math.MaxInt64, t.stat.Modified.UnixNano()
	if t.present == nil || !t.present.HasContent() {
		return events, steady
	}
	var writer *step
	for _, e := range events {
		switch {
		case e.step != nil && e.step.act != nil && during(e.step.act, modified):
			writer = e.step
		case e.at <= modified:
		case e.step != nil && (e.step.changed || e.step.sure && !e.step.byGit || e.step.kind == transferStep || e.step.moved),
			e.sighting != nil && !e.sighting.Vague && !values[e.sighting].same(t.present):
			return t.withBirth(events), steady // it came here later, date and all
		}
	}
	t.modified = modified
	ruledOut := func(e event) bool {
		return e.step != nil && e.at > modified && (e.step.act == nil || !during(e.step.act, modified)) && !e.step.sure
	}
	if !t.provenWriter(writer) {
		return t.withBirth(t.withLikelyWriter(dismissed(events, ruledOut), writer)), steady
	}
	t.explained = true
	dated = slices.DeleteFunc(slices.Clone(events), ruledOut)
	owner := slices.IndexFunc(dated, func(e event) bool { return e.step == writer })
	written := *dated[owner].step
	written.changed = written.changed || written.byGit // git writes only the files that differ
	written.doubtful, dated[owner].step = false, &written
	seen := event{at: dated[owner].at, sighting: &Sighting{Source: history.OnDisk}}
	values[seen.sighting] = t.present
	return t.withBirth(slices.Insert(dated, owner+1, seen)), seen.at
}

// provenWriter reports whether a step from the time of the present file's date is what wrote it.
// Otherwise the file may have been written under another name then, and moved here since.
func (t *track) provenWriter(s *step) bool {
	if s != nil && s.kind == setStep && s.file.HasContent() {
		return t.outcome(s).same(t.present)
	}
	return s != nil && (s.changed || !s.swept)
}

// dismissed replaces some steps with ones that most likely changed nothing.
func dismissed(events []event, which func(event) bool) []event {
	events = slices.Clone(events)
	for i, e := range events {
		if which(e) {
			events[i].step = &step{cause: e.step.cause, act: e.step.act, doubtful: true}
		}
	}
	return events
}

// withLikelyWriter suggests the present file after the step from the time of its date, or with
// no such step, after the opaque command that was running then.
func (t *track) withLikelyWriter(events []event, writer *step) []event {
	var at int
	switch c := t.commandAt(t.modified); {
	case writer != nil:
		at = slices.IndexFunc(events, func(e event) bool { return e.step == writer })
		likely := *writer
		likely.doubtful, events[at].step = false, &likely
	case c != nil && c.opaque() && !t.watches(c, t.path):
		written := event{at: c.End.UnixNano(), step: &step{cause: new(c.Cause), act: c.Act, sure: true, makes: true, timed: true}}
		written.step.cause.Guessed = true
		at, _ = slices.BinarySearchFunc(events, written, inOrder)
		events = slices.Insert(events, at, written)
	default:
		return events
	}
	t.explained = true
	return slices.Insert(events, at+1, event{at: events[at].at, clue: suggestion(t.present.File, history.OnDisk)})
}

// bornElsewhere reports whether a step may have brought the present file from another
// path, with its times: by a move, a link, or a copy that did not give it a new date.
func (t *track) bornElsewhere(s *step) bool {
	return s != nil && s.kind == transferStep && (!s.inPlace || t.stat.Modified.UnixNano() < s.act.Time.UnixNano()-clockLag)
}

// withBirth adds that a file has existed since it was born, or did not before a command made it.
func (t *track) withBirth(events []event) []event {
	born := t.stat.Born.UnixNano()
	moved := slices.ContainsFunc(events, func(e event) bool { return t.bornElsewhere(e.step) })
	if t.stat.Born.IsZero() || moved || t.stat.Born.After(t.stat.Modified) { // a copy is born after its date
		return events
	}
	for i, e := range events {
		if s := e.step; s != nil && s.act != nil && during(s.act, born) {
			if s.inPlace && s.makes && s.sure && !t.commandOf[s.act].opaque() {
				return slices.Insert(slices.Clone(events), i, event{at: e.at, sighting: &Sighting{Source: history.OnDisk}})
			}
			return events
		}
	}
	if born > t.stat.Modified.UnixNano()-clockLag {
		return events
	}
	there := event{at: born + clockLag, clue: &clue{kind: existsClue}}
	at, _ := slices.BinarySearchFunc(events, there, inOrder)
	return slices.Insert(slices.Clone(events), at, there)
}

func (t *track) last() *cell { return &t.cells[len(t.cells)-1] }

func (t *track) next(l link, at int64) {
	t.links, t.cells = append(t.links, l), append(t.cells, cell{from: at, to: at})
}

// reach extends the last cell to some time, or starts another if something unseen could have come between.
func (t *track) reach(at, steady int64) {
	if last := t.last(); last.to != dawn && t.quiet(t.path, last.to, at) {
		last.to = at
	} else {
		t.next(link{watched: last.to >= steady}, at)
	}
}

func (t *track) sight(at int64, s *Sighting, v *value, steady int64) {
	if v == nil { // a sighting of nothing, which was added after the others were read
		v = absent
	}
	if v == something || v.doubt != "" {
		t.addClue(event{at: at, clue: suggestion(s.File, s.Source)}, steady)
		t.last().unread = t.last().unread || v == something
		return
	}
	// A sighting that is repeated was checked at every prompt between, whatever else was noted meanwhile.
	first := len(t.cells) - 1
	for first > 0 && t.cells[first].sighting != s && t.cells[first].exact == nil && t.links[first-1].step == nil {
		first--
	}
	t.reach(at, steady)
	for i := first; t.cells[first].sighting == s && i < len(t.links); i++ {
		// A command may have changed it, and a rewind have changed it back before the next prompt.
		t.links[i].checked, t.links[i].watched = &repeated{s, v}, t.undisturbed(i)
	}
	if last := t.last(); last.exact != nil && !last.exact.same(v) {
		t.next(link{}, at)
	}
	last := t.last()
	if last.exact == nil || v.source == history.InBackup || v.source == history.InFloor {
		last.exact = v
	}
	if last.modified == nil {
		last.modified = s.Modified
	}
	last.certain, last.sighting = true, s
	last.backedUp = last.backedUp || s.Source == history.InBackup
}

func (t *track) addClue(e event, steady int64) {
	c := e.clue
	// Claude Code shows a file's lines when it has changed. After an edit of its own, that means something else did it.
	if c.kind == glimpseClue && len(t.links) > 0 && t.links[len(t.links)-1].step != nil && t.links[len(t.links)-1].step.kind == toolStep {
		t.next(link{watched: t.last().to >= steady}, e.at)
	}
	t.reach(e.at, steady)
	if result := c.transfer; result != nil && result.sure && result.result.certain && t.last().exact == nil {
		t.last().exact, t.last().certain = result.result.value, true
	}
	t.last().clues = append(t.last().clues, c)
}

// share tells the other side of each transfer what this one has worked out. It returns a
// number that grows with what is known, and is zero if there is no transfer.
func (t *track) share() (knowledge int) {
	weigh := func(f finding) finding {
		knowledge++
		if f.whole() {
			knowledge += 2
		}
		if f.certain {
			knowledge += 4
		}
		return f
	}
	for i := range t.cells {
		c := &t.cells[i]
		for _, each := range c.clues {
			if each.transfer == nil {
				continue
			}
			// A guess that came from the other side is no news there, where it would confirm itself.
			if echo := c.exact == nil && c.best().same(each.transfer.result.value); !echo {
				each.transfer.source = finding{c.best(), c.certain}
			}
			weigh(each.transfer.source)
		}
		if i == 0 || t.links[i-1].step == nil || t.links[i-1].step.transfer == nil {
			continue
		}
		// Only what came from later evidence is news, and only if the file did change.
		result, s := finding{c.exact, c.certain}, t.links[i-1].step
		happened, before := s.transfer.sure || s.changed, t.cells[i-1].best()
		if c.exact == nil && c.behind != nil && happened {
			result.value = c.behind.value
		}
		if !result.whole() || !result.HasContent() || !happened && (before == nil || result.same(before)) {
			result = finding{}
		}
		s.transfer.sure = s.transfer.sure || s.changed
		s.transfer.result = weigh(result)
	}
	return knowledge
}
