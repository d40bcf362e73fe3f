package browse

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/prewind/prewind/internal/term"
)

// state is how far something slow has come.
type state int

const (
	unread state = iota
	reading
	ready
)

// list is the left side.
type list struct {
	title string
	// empty is what to say if it has no rows.
	empty string
	read  func(context.Context, Project) ([]*row, error)

	state   state
	failure error
	rows    []*row
	filter  string
	// shown are the rows that pass the filter. at is the place among them of the chosen one, and top of the first on the screen.
	shown   []*row
	at, top int
	// chosenID finds the chosen row again among new ones.
	chosenID string
}

// row is one thing that can be chosen.
type row struct {
	id string
	// name is cut at its start if it is a path, and otherwise at its end.
	name   string
	isPath bool
	note   string
	style  term.Style // of the note

	// describe writes the right side. compares is set if the comparison matters to it.
	describe func(*page, comparison)
	compares bool
	// open, if set, is the list that Enter leads to, and opens says what that is.
	open    func() *list
	opens   string
	actions []action
}

// action is a key that stands for the arguments of a prewind command.
type action struct {
	key     key
	label   string
	command []string
}

func (l *list) chosen() *row {
	if len(l.shown) == 0 {
		return nil
	}
	return l.shown[l.at]
}

func (l *list) move(by int) {
	if len(l.shown) > 0 {
		l.at = min(max(l.at+by, 0), len(l.shown)-1)
		l.chosenID = l.chosen().id
	}
}

// forget drops the rows, and keeps the place.
func (l *list) forget() { l.state, l.failure, l.rows, l.shown = unread, nil, nil, nil }

func (l *list) fill(rows []*row, failure error) {
	l.state, l.rows, l.failure = ready, rows, failure
	l.sift(l.at) // if the chosen row has been put back, the next has its place
}

func (l *list) setFilter(text string) {
	l.filter = text
	l.sift(0)
}

// sift shows the rows whose names have each word of the filter, in any letter case.
// The chosen row stays so if it is among them, and otherwise the one at some place is.
func (l *list) sift(otherwise int) {
	fold := func(text string) string { return norm.NFC.String(strings.ToLower(text)) }
	words := strings.Fields(fold(l.filter))
	l.shown = nil
	for _, r := range l.rows {
		name := fold(r.name)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) }) {
			l.shown = append(l.shown, r)
		}
	}
	l.at = slices.IndexFunc(l.shown, func(r *row) bool { return r.id == l.chosenID })
	if l.at < 0 {
		l.at = otherwise
	}
	l.move(0)
}

// absence says why no row is chosen.
func (l *list) absence() string {
	switch {
	case l.state != ready:
		return "Reading…"
	case l.failure != nil:
		return "This could not be read: " + l.failure.Error()
	case len(l.rows) > 0:
		return "No name here fits the filter."
	}
	return l.empty
}
