package conform

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/spec"
)

// twins are two awkward contents that a careless store mangles, or takes for one.
type twins struct{ name, one, other string }

func awkwardContents() []twins {
	after := func(dots int, line string) string { return strings.Repeat(".", dots) + line }
	return []twins{
		{"crlf", "one\r\ntwo\r\n", "one\ntwo\n"},
		{"mixed-line-ends", "one\r\ntwo\nthree\r", "one\ntwo\r\nthree\r"},
		{"no-last-newline", "one", "one\n"},
		{"empty", "", "\n"},
		{"white-space", " \tone \n\n\n", "one\n"},
		{"byte-order-mark", "\ufeffone\n", "one\n"},
		{"unicode", "caf\u00e9 \U0001F600\n", "cafe\u0301 \U0001F600\n"},
		{"latin-1", "caf\xe9\n", "caf\xe8\n"},
		{"binary", "\x00\x01\xff\x1a\n\x00", "\x00\x02\xff\x1a\n\x00"},
		{"signs", "%s $HOME \\n 'a' \"b\" `c`\n", "%d $HOME \\n 'a' \"b\" `c`\n"},
		{"over-4-kib", after(5000, "one\n"), after(5000, "two\n")},
		{"over-64-kib", after(70_000, "one\n"), "two\n"},
	}
}

// awkwardNames are valid on every common disk, which keeps their spelling. One has its accent composed, and one apart.
func awkwardNames() []string {
	return []string{"two words.txt", "данные.txt", "日本語", ".env", "ReadMe.MD", "-rf", "it's [a] $b;#%20.txt", "a.txt.bak",
		"caf\u00e9.txt", "nai\u0308ve.txt", " spaced.txt"}
}

// roughen gives some sessions awkward names, and some awkward contents.
func (g generator) roughen(steps []spec.Step) []spec.Step {
	names, contents := map[string]string{}, map[string]string{}
	if !g.PlainNames && pick(g, false, true) {
		choices := awkwardNames()
		if !g.IgnoresCase {
			choices = append(choices, "A.txt")
		}
		for _, plain := range []string{"b.txt", "c.txt", "d"} {
			at := g.choose(len(choices))
			names[plain] = choices[at]
			choices = slices.Delete(choices, at, at+1)
		}
	}
	if !g.PlainText && pick(g, false, true) {
		short := slices.DeleteFunc(awkwardContents(), func(t twins) bool { return len(t.one) > 8<<10 })
		first, second := pick(g, short...), pick(g, short...)
		contents = map[string]string{"b0": first.one, "v1": first.one, "v2": first.other, "v3": second.one, "v4": second.other}
	}
	return mapSteps(steps, func(step spec.Step) spec.Step {
		step.Path, step.To = renamed(step.Path, names), renamed(step.To, names)
		if content, ok := contents[step.Text]; ok && canWrite(step.Verb, content) {
			with := withContent(step.Verb, step.Path, content)
			step.Text, step.Filler, step.NoNewline = with.Text, with.Filler, with.NoNewline
		}
		return step
	})
}

// canWrite reports whether a step of a verb can have a content. Edit tools write only UTF-8.
func canWrite(verb spec.Verb, content string) bool {
	step := withContent(verb, "", content)
	switch verb {
	case spec.File:
		return true
	case spec.Edit:
		return utf8.ValidString(content)
	case spec.Overwrite:
		return step.Filler == 0
	case spec.Append:
		return step.Filler == 0 && !step.NoNewline
	default:
		return false
	}
}

// mapSteps changes each step, and each of their shell commands.
func mapSteps(steps []spec.Step, change func(spec.Step) spec.Step) (changed []spec.Step) {
	for _, step := range steps {
		step.Commands = mapSteps(step.Commands, change)
		changed = append(changed, change(step))
	}
	return changed
}

// renamed replaces some of the names along a path.
func renamed(path string, names map[string]string) string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if name, ok := names[part]; ok {
			parts[i] = name
		}
	}
	return strings.Join(parts, "/")
}

// namesIn lists the names along all the paths of some steps, each once.
func namesIn(steps []spec.Step) (names []string) {
	for _, step := range steps {
		names = slices.Concat(names, strings.Split(step.Path, "/"), strings.Split(step.To, "/"), namesIn(step.Commands))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// needsCase reports whether some steps have names that differ only by letter case.
func needsCase(steps []spec.Step) bool {
	folded := map[string]bool{}
	names := namesIn(steps)
	for _, name := range names {
		folded[host.Fold(name)] = true
	}
	return len(folded) < len(names)
}

func isPlainName(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		odd := strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != ""
		return odd || name != ".." && strings.IndexAny(name, ".-") == 0
	})
}

func isPlainText(content string) bool {
	line, ok := strings.CutSuffix(content, "\n")
	return ok && line != "" && len(line) < 80 && isASCIILine(line)
}

func isASCIILine(line string) bool {
	return !strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '~' })
}
