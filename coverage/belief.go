package coverage

import (
	"slices"
	"strconv"
	"time"

	"github.com/prewind/prewind/checkpoint"
)

// belief is what an inference adds to its disks: how far to trust them.
type belief struct {
	prompts []checkpoint.Prompt
	// symbols are contents that stand for bytes nobody has seen. One is bound to
	// the real content if that turns up later, and until then is unknown.
	symbols map[string]checkpoint.Content
	// targets are the real spellings of the symlinks that the replay made.
	targets   map[string]string
	sightings map[string][]sighting
	surprises map[string][]surprise
	copies    map[string]string // the names of backups, by content
	quoted    map[string]bool   // the contents that the transcript shows
	// suspects are the commands that may have changed files, and opaque is when
	// those ran that may have changed any.
	suspects []Act
	opaque   []time.Time
	looked   map[string]bool
}

// sighting is a path's real content at a time.
type sighting struct {
	at   time.Time
	node checkpoint.Node
	// asCommitted is set if git has just that, or lacks the path too.
	asCommitted bool
}

// surprise is a change that no act accounts for. It happened between from and
// to; at is when, if a file's date tells.
type surprise struct {
	was, is      checkpoint.Node
	from, to, at time.Time
}

func newBelief(evidence Evidence) *belief {
	return &belief{prompts: evidence.State.Prompts(), symbols: map[string]checkpoint.Content{}, targets: map[string]string{},
		sightings: map[string][]sighting{}, surprises: map[string][]surprise{}, copies: map[string]string{}, quoted: map[string]bool{}}
}

func (b *belief) symbol() checkpoint.Content {
	symbol := checkpoint.Text("\x00unseen " + strconv.Itoa(len(b.symbols)))
	b.symbols[symbol.String()] = checkpoint.Content{}
	return symbol
}

func (b *belief) unbound(node checkpoint.Node) bool {
	if node.Kind != checkpoint.File {
		return false
	}
	real, ok := b.symbols[node.Content.String()]
	return ok && !real.Known()
}

func (b *belief) bind(node, found checkpoint.Node) {
	if b.unbound(node) && found.Kind == checkpoint.File && !b.unbound(found) {
		b.symbols[node.Content.String()] = found.Content
	}
}

func (b *belief) bindLink(node, found checkpoint.Node) {
	if node.Kind == checkpoint.Symlink {
		b.targets[node.Target] = found.Target
	}
}

// resolve puts real content in place of a bound symbol.
func (b *belief) resolve(node checkpoint.Node) checkpoint.Node {
	switch node.Kind {
	case checkpoint.File:
		if real := b.symbols[node.Content.String()]; real.Known() {
			node.Content = real
		}
	case checkpoint.Symlink:
		if real, ok := b.targets[node.Target]; ok {
			node.Target = real
		}
	default:
	}
	return node
}

// turnAt is the number of the last prompt sent by a time, or 0.
func (b *belief) turnAt(at time.Time) int {
	number, _ := slices.BinarySearchFunc(b.prompts, at.Add(time.Nanosecond), func(p checkpoint.Prompt, t time.Time) int { return p.Time.Compare(t) })
	return number
}

// estimate is what a path held when a prompt was sent.
type estimate struct {
	node    checkpoint.Node
	certain bool
	// rival is what it held instead, if a change of unknown time came first.
	rival *checkpoint.Node
	// odds is the share of the pauses between turns, in which that change could
	// have been made, that lie after the prompt.
	odds float64
	// open is set if the change may be older than the session.
	open bool
}

func (b *belief) estimate(name string, believed checkpoint.Node, prompt checkpoint.Prompt, causes []Cause) estimate {
	e := estimate{node: b.resolve(believed)}
	for _, s := range b.surprises[name] {
		if !s.to.After(prompt.Time) || !s.from.Before(prompt.Time) {
			continue
		}
		first, last := b.turnAt(s.from), b.turnAt(s.to.Add(-time.Nanosecond))
		if s.to.After(b.prompts[len(b.prompts)-1].Time) && !slices.ContainsFunc(causes, func(c Cause) bool { return c.By != Outside && c.Time.Equal(s.to) }) ||
			last < len(b.prompts) && b.prompts[last].Time.Equal(s.to) {
			last++ // it was seen after the turn, not during it
		}
		suspected := slices.ContainsFunc(causes, func(c Cause) bool {
			return c.By != Outside && c.Guessed && c.Time.After(prompt.Time) && c.Time.Before(s.to)
		})
		switch is := b.resolve(s.is); {
		case !s.at.IsZero() && s.at.Before(prompt.Time), s.at.IsZero() && last <= prompt.Number && !suspected:
			e.node = is
		case s.at.IsZero():
			e.rival, e.odds, e.open = &is, float64(last-prompt.Number)/float64(max(last-first, 1)), s.from.IsZero()
		}
		return e
	}
	e.certain = b.settled(name, e.node, prompt, causes)
	return e
}

// settled reports whether sightings prove what a path held at a prompt. One at
// the prompt does. So does the next one after it, if no known change and no
// opaque command came between, and the same was also seen before the prompt, or
// it is in the prompt's own turn and agrees with git.
func (b *belief) settled(name string, node checkpoint.Node, prompt checkpoint.Prompt, causes []Cause) bool {
	sightings := b.sightings[name]
	at, exact := slices.BinarySearchFunc(sightings, prompt.Time, func(s sighting, t time.Time) int { return s.at.Compare(t) })
	if at == len(sightings) || !b.resolve(sightings[at].node).Holds(node) {
		return false
	} else if exact {
		return true
	}
	next, from := sightings[at], prompt.Time
	if at > 0 && b.resolve(sightings[at-1].node).Holds(node) {
		from = sightings[at-1].at
	} else if !next.asCommitted || b.turnAt(next.at) != prompt.Number {
		return false
	}
	between := func(t time.Time) bool { return t.After(from) && t.Before(next.at) }
	return !slices.ContainsFunc(b.opaque, between) && !slices.ContainsFunc(causes, func(c Cause) bool { return between(c.Time) })
}
