package replay_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/scratch"
)

func TestMain(m *testing.M) { scratch.Seeded(m, "-rapid.checks=300") }

var names = []string{"a.txt", "b.txt", "d/a.txt", "d/b.txt"}

// player makes up a day.
type player struct {
	*day
	t      *rapid.T
	words  int
	hidden bool
	// replaced has each name with the ID of a content that the user changed.
	replaced map[[2]string]bool
}

func (p *player) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(p.t, "") == n }
func (p *player) name() string     { return rapid.SampledFrom(names).Draw(p.t, "") }

// word has not been used before, and is no part of any other.
func (p *player) word() string {
	p.words++
	return fmt.Sprintf("w%dx", p.words)
}

func (p *player) text() (text string) {
	for range rapid.SampledFrom([]int{1, 3, 14}).Draw(p.t, "") {
		text += rapid.SampledFrom([]string{"", "", "\t", "}\n"}).Draw(p.t, "") + p.word() + "\n"
	}
	return text
}

// styled is a text as some editor might save it.
func (p *player) styled() string {
	text := p.text()
	if p.oneIn(8) {
		text = "caf\xe9\n" + text
	}
	if p.oneIn(5) {
		text = strings.TrimSuffix(text, "\n")
	}
	if p.oneIn(4) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if p.oneIn(6) {
		text = bom + text
	}
	return text
}

// wordIn is one of a file's words, or if it has none, a new one.
func (p *player) wordIn(name string) string {
	words := strings.FieldsFunc(p.files[name], func(r rune) bool { return !strings.ContainsRune("wx0123456789", r) })
	if len(words) == 0 {
		return p.word()
	}
	return rapid.SampledFrom(words).Draw(p.t, "")
}

// meddle changes a file in a way that nothing records.
func (p *player) meddle(name string) {
	text, exists := p.files[name]
	switch {
	case !exists || p.oneIn(5):
		p.put(name, p.styled())
	default:
		word := p.wordIn(name)
		p.put(name, strings.Replace(text, word, word+" "+p.word(), 1))
	}
}

func (p *player) useTool() {
	name := p.name()
	switch rapid.IntRange(0, 8).Draw(p.t, "") {
	case 0, 1:
		p.change(name, p.wordIn(name), p.word())
	case 2:
		word := p.wordIn(name)
		p.change(name, word, word+"\n\t"+p.word())
	case 3:
		// Deleting the last line could take back an append, and no evidence shows two lost changes that cancel out.
		if word, text := p.wordIn(name), asRecorded(p.files[name]); !strings.HasSuffix(text, "\n"+word+"\n") {
			p.change(name, word, "")
		}
	case 4:
		p.edit(name, replay.Replacement{Old: p.wordIn(name), New: p.wordIn(name) + " " + p.word(), All: true})
	case 5:
		p.write(name, p.text())
	case 6:
		p.read(name)
	case 7:
		p.reject("Edit", name, replay.Input{Edits: []replay.Replacement{{Old: p.wordIn(name), New: p.word()}}})
	default:
		p.reject("Write", name, replay.Input{Content: new(p.text())})
	}
}

// command is a command line, and what it does.
func (p *player) command() (line string, effect func() bool) {
	name, other := p.name(), p.name()
	text, exists := p.files[name]
	when := func(possible bool, change func()) func() bool {
		return func() bool {
			if possible {
				change()
			}
			return possible
		}
	}
	switch rapid.IntRange(0, 13).Draw(p.t, "") {
	case 0:
		text := p.text()
		return "cat > " + name + " <<'END'\n" + text + "END", when(true, func() { p.put(name, text) })
	case 1:
		word := p.word()
		return "echo " + word + " >> " + name, when(true, func() { p.put(name, text+word+"\n") })
	case 2:
		old, word := p.wordIn(name), p.word()
		return "sed -i 's/" + old + "/" + word + "/g' " + name, when(exists, func() { p.replace(name, strings.ReplaceAll(text, old, word)) })
	case 3:
		return "mv " + name + " " + other, when(exists && name != other, func() { p.move(name, other) })
	case 4:
		return "cp " + name + " " + other, when(exists && name != other, func() { p.put(other, text) })
	case 5:
		return "rm " + name, when(exists, func() { p.remove(name) })
	case 6:
		return "rm -rf d && mkdir d", when(true, func() { p.remove("d/a.txt"); p.remove("d/b.txt") })
	case 7:
		return "./check", when(true, func() {})
	case 8:
		return "cp -r /elsewhere/* .", when(true, func() { p.put(name, p.text()) })
	case 9:
		matched := slices.DeleteFunc(p.files.names(), func(name string) bool { return name != "a.txt" && name != "b.txt" })
		return "mv *.txt d/", when(len(matched) > 0, func() {
			for _, name := range matched {
				p.move(name, "d/"+name)
			}
		})
	case 10:
		return "./clean", when(true, func() { p.remove(name) })
	default:
		return "./generate", when(true, func() { p.meddle(name) })
	}
}

func (p *player) runCommand() *replay.Act {
	if len(p.commits) > 0 && p.oneIn(5) {
		if p.oneIn(2) {
			return p.reset()
		}
		return p.commit()
	}
	line, effect := p.command()
	if strings.Contains(line, "\n") {
		return p.bash(line, effect)
	}
	switch rapid.IntRange(0, 9).Draw(p.t, "") {
	case 6:
		return p.bash(line+" || true", func() bool { effect(); return true })
	case 7:
		return p.bash(line+" && false", func() bool { effect(); return false })
	case 8:
		return p.bash("test -e missing && "+line, func() bool { return false })
	case 9:
		return p.bash("if test -e missing; then "+line+"; fi", func() bool { return true })
	}
	return p.bash(line, effect)
}

func play(t *rapid.T) *player {
	p, start := &player{t: t, replaced: map[[2]string]bool{}}, tree{}
	for _, name := range names {
		if !p.oneIn(3) {
			start[name] = p.styled()
		}
	}
	p.day = newDay(start)
	if p.oneIn(2) {
		p.initGit()
	}

	p.prompt()
	t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) {
		switch kind := rapid.IntRange(0, 11).Draw(t, ""); {
		case kind < 5:
			p.useTool()
		case kind < 9 && len(p.commits) > 0 && p.oneIn(2):
			p.watch(p.runCommand)
		case kind < 9:
			p.runCommand()
		default:
			p.betweenTurns()
			p.prompt()
		}
	}})
	p.betweenTurns()
	return p
}

func (p *player) betweenTurns() {
	p.moments = append(p.moments, moment{p.Turns[len(p.Turns)-1].End, maps.Clone(p.files)})
	name, other := p.name(), p.name()
	switch {
	case p.oneIn(4):
		p.handle(name)
		p.outside("hand edit", func() { p.meddle(name) })
	case p.oneIn(8) && p.mayHandle(name, history.File{}):
		p.handle(name)
		p.outside("deletion", func() { p.remove(name) })
	case p.oneIn(8) && name != other && p.files[name] != "" && p.mayHandle(name, history.File{}) && p.mayHandle(other, p.files.file(name)):
		p.handle(name)
		p.handle(other)
		p.outside("rename", func() { p.move(name, other) })
	case p.oneIn(5):
		p.rewind(rapid.IntRange(1, len(p.Turns)).Draw(p.t, ""))
	}
}

// handle notes that the user is about to change a file.
func (p *player) handle(name string) { p.replaced[[2]string{name, p.files.file(name).ID}] = true }

// mayHandle is false for a change that takes back the user's own. No evidence could show such a pair.
func (p *player) mayHandle(name string, to history.File) bool {
	return !p.replaced[[2]string{name, to.ID}]
}

// hide takes away evidence, in the ways that it is really lost. A damaged record still shows that there was a call.
func (p *player) hide() {
	defer p.allowEvenLineEnds()
	for i := range p.Acts {
		switch act := &p.Acts[i]; {
		case p.oneIn(10):
			act.Record, act.Diff, act.Created = nil, nil, false
			p.note("damaged the record of %d", i)
			if p.oneIn(3) {
				act.Tool, act.Path, act.Command = "", "", ""
				p.note("and what it was a call of")
			}
		case p.oneIn(6): // as in a subagent's transcript, or a diff with too many files
			act.Record.(*record).result = replay.Result{}
			p.note("dropped the result of %d", i)
		}
	}
	all := p.oneIn(3)
	for i := range p.Sightings {
		if all || p.oneIn(3) {
			p.loseBackup(i)
		}
	}
	if p.oneIn(2) {
		clear(p.born)
		p.note("no times of birth")
	}
	if len(p.Repos) > 0 && p.oneIn(6) {
		p.Repos[0] = replay.Repo{Dir: project, Failure: errGone}
		p.note("git fails")
	}
}

// allowEvenLineEnds counts a text with mixed line ends as held in either style too. Once the
// evidence from before an Edit is lost, nothing tells those apart.
func (p *player) allowEvenLineEnds() {
	for _, held := range p.held {
		for _, text := range slices.Collect(maps.Keys(held)) {
			for _, even := range evenLineEnds(text) {
				held[even] = true
			}
		}
	}
	p.hidden = true
}

func evenLineEnds(text string) []string {
	lf := strings.ReplaceAll(text, "\r\n", "\n")
	if crlf := strings.ReplaceAll(lf, "\n", "\r\n"); text != lf && text != crlf {
		return []string{lf, crlf}
	}
	return nil
}

// tally counts what was found.
type tally struct{ held, exact, moments, certain int }

// check holds all that the history claims against what happened.
func (p *player) check(sum *tally) {
	h := p.solve()
	fail := func(format string, args ...any) {
		p.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), strings.Join(p.log, "\n"))
	}
	checkVersion := func(name string, v history.Version) {
		data, err := v.Read()
		if err != nil || history.Bytes(data).ID != v.ID {
			fail("%s: a version cannot be read: %v", name, err)
		} else if v.Exact && !p.held[name][string(data)] {
			fail("%s never held the exact version %q", name, data)
		}
	}
	for _, name := range names {
		sum.held += len(p.held[name])
		for _, v := range h.Versions(abs(name)) {
			checkVersion(name, v)
			if v.Exact {
				sum.exact++
			}
		}
		for _, m := range p.moments {
			sum.moments++
			e := h.At(abs(name), m.at)
			if e.ID != "" {
				checkVersion(name, e.Version)
			}
			if !e.Certain {
				continue
			}
			sum.certain++
			data, _ := e.Read()
			evened := p.hidden && slices.Contains(evenLineEnds(m.files[name]), string(data))
			if !e.Known || !e.SameContent(m.files.file(name)) && !evened {
				fail("%s at %s is certainly %v %q, but was %q", name, m.at.Format("15:04:05.0"), e.Kind, data, m.files[name])
			}
		}
	}
	for _, loss := range h.Losses(h.Paths()) {
		if !loss.Gone {
			checkVersion(rel(loss.Path), loss.Version)
		}
	}
}

func TestMostOfADayIsFound(t *testing.T) {
	var sum tally
	rapid.Check(t, func(t *rapid.T) { play(t).check(&sum) })
	t.Logf("%+v", sum)
	assert.Greater(t, 100*sum.exact, 80*sum.held, "exact versions")
	assert.Greater(t, 100*sum.certain, 35*sum.moments, "certain estimates")
}

func TestNothingIsInventedWhenEvidenceIsLost(t *testing.T) {
	var sum tally
	rapid.Check(t, func(t *rapid.T) {
		p := play(t)
		p.hide()
		p.check(&sum)
	})
	t.Logf("%+v", sum)
}
