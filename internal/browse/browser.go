// Package browse shows a project's history on the whole of a terminal: a list on the left, and
// on the right what the chosen row holds. It changes nothing itself. A key that asks for a
// change ends Show, which names the prewind command that makes it.
package browse

import (
	"context"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/prewind/prewind/claudecode"
)

// Project is what is browsed.
type Project struct {
	Home claudecode.Home
	// Folder is where the user is. Paths are shown from there.
	Folder string
	Past   *claudecode.Past
}

// Browser is where the user is in the lists. It lasts from one Show to the next.
type Browser struct {
	project       Project
	width, height int

	// Each tab is a list, and then those that were opened from it, of which the last is shown.
	tabs [][]*list
	tab  int

	typing     field
	search     string
	comparison comparison

	pane pane
	// drafting counts the pages that are being worked out.
	drafting int

	// done ends Show, with the arguments of a command or with none.
	done    bool
	command []string
}

// field is where typed text goes.
type field int

const (
	nowhere field = iota
	inFilter
	inSearch
)

// New returns a browser that starts at the lost work.
func New() *Browser {
	return &Browser{tabs: [][]*list{{lostList()}, {fileList()}, {promptList()}}}
}

// start has every list read again, from a project as it is now.
func (b *Browser) start(project Project) {
	b.project, b.pane, b.drafting, b.done, b.command = project, pane{}, 0, false, nil
	for _, l := range slices.Concat(b.tabs...) {
		l.forget()
	}
}

func (b *Browser) list() *list { return b.tabs[b.tab][len(b.tabs[b.tab])-1] }

func (b *Browser) open(l *list) { b.tabs[b.tab] = append(b.tabs[b.tab], l) }

// job is slow work for any goroutine. It returns what hands its result to the browser.
type job func(context.Context) (finish func())

// maxDrafts lets a page pass a slow one, and keeps a key that is held down from starting one for each row.
const maxDrafts = 3

// jobs are what the screen lacks, and has not asked for yet.
func (b *Browser) jobs() (jobs []job) {
	l, project := b.list(), b.project
	if l.state == unread {
		l.state = reading
		jobs = append(jobs, func(ctx context.Context) func() {
			rows, err := l.read(ctx, project)
			return func() { l.fill(rows, err) }
		})
	}
	shown := subject{l.chosen(), b.comparison}
	if b.pane.subject != shown {
		b.pane = pane{subject: shown}
	}
	if shown.row != nil && b.pane.state == unread && b.drafting < maxDrafts {
		b.pane.state = reading
		b.drafting++
		jobs = append(jobs, func(context.Context) func() {
			var drafted page
			shown.row.describe(&drafted, shown.comparison)
			return func() {
				b.drafting--
				if b.pane.subject == shown && b.pane.state != ready {
					b.pane = pane{subject: shown, state: ready, page: drafted}
				}
			}
		})
	}
	return jobs
}

// binding is what some keys do.
type binding struct {
	keys []key
	// name and label are what the screen says of it. One with no name is not listed.
	name, label string
	do          func()
}

// bindings are the keys that work now, the most needed first.
func (b *Browser) bindings() []binding {
	if b.typing != nowhere {
		return b.typingBindings()
	}
	l := b.list()
	var all []binding
	add := func(name, label string, do func(), keys ...key) { all = append(all, binding{keys, name, label, do}) }
	run := func(a action) {
		add(string(a.key), a.label, func() { b.done, b.command = true, a.command }, a.key)
	}
	if chosen := l.chosen(); chosen != nil {
		for _, a := range chosen.actions {
			run(a)
		}
		if chosen.open != nil {
			add("Enter", chosen.opens, func() { b.open(chosen.open()) }, enter, right, "l")
		}
		if chosen.compares {
			add("d", b.comparison.next().label(), func() { b.comparison = b.comparison.next() }, "d")
		}
	}
	if l.filter != "" {
		add("Esc", "show all", func() { l.setFilter("") }, escape)
	}
	if opened := b.tabs[b.tab]; len(opened) > 1 {
		add("Esc", "back", func() { b.tabs[b.tab] = opened[:len(opened)-1] }, escape, left, backspace, "h")
	}
	add("↑↓", "choose", func() { l.move(-1) }, up, "k")
	add("", "", func() { l.move(1) }, down, "j")
	add("", "", func() { l.move(-len(l.shown)) }, home, "g")
	add("", "", func() { l.move(len(l.shown)) }, end, "G")
	add("Space b", "scroll", func() { b.scroll(1) }, " ", pageDown)
	add("", "", func() { b.scroll(-1) }, "b", pageUp)
	add("Tab", "next list", func() { b.tab = (b.tab + 1) % len(b.tabs) }, tab)
	add("", "", func() { b.tab = (b.tab + len(b.tabs) - 1) % len(b.tabs) }, backTab)
	add("/", "filter", func() { b.typing = inFilter }, "/")
	add("s", "search contents", func() { b.typing, b.search = inSearch, "" }, "s")
	run(action{"u", "undo", []string{"undo"}})
	add("q", "quit", func() { b.done = true }, "q")
	return all
}

func (b *Browser) typingBindings() []binding {
	l := b.list()
	accept, label := func() { b.typing = nowhere }, "done"
	if b.typing == inSearch {
		accept, label = b.startSearch, "search every version of every file"
	}
	cancel := func() {
		b.setTyped("")
		b.typing = nowhere
	}
	return []binding{
		{keys: []key{enter}, name: "Enter", label: label, do: accept},
		{keys: []key{escape}, name: "Esc", label: "cancel", do: cancel},
		{keys: []key{up}, do: func() { l.move(-1) }},
		{keys: []key{down}, do: func() { l.move(1) }},
		{keys: []key{backspace}, do: func() { b.setTyped(withoutLast(b.typed())) }},
		{keys: []key{eraseLine}, do: func() { b.setTyped("") }},
	}
}

func (b *Browser) startSearch() {
	b.typing = nowhere
	if b.search != "" {
		b.open(searchList(b.search))
	}
}

func (b *Browser) typed() string {
	if b.typing == inSearch {
		return b.search
	}
	return b.list().filter
}

func (b *Browser) setTyped(text string) {
	if b.typing == inSearch {
		b.search = text
	} else {
		b.list().setFilter(text)
	}
}

// withoutLast takes off a text's last character, with its accents.
func withoutLast(text string) string {
	last := ""
	for characters := displaywidth.StringGraphemes(text); characters.Next(); {
		last = characters.Value()
	}
	return strings.TrimSuffix(text, last)
}

// handle does what one key asks. Pasted text is never taken for keys.
func (b *Browser) handle(in input) {
	if in.key == interrupt {
		b.done = true
		return
	}
	for _, each := range b.bindings() {
		if slices.Contains(each.keys, in.key) {
			each.do()
			return
		}
	}
	if b.typing != nowhere {
		b.setTyped(b.typed() + in.text)
	}
}

// scroll moves the right side by some screens, less a line to keep the place by.
func (b *Browser) scroll(screens int) {
	b.pane.top += screens * max(b.layout().page.height-2, 1)
}
