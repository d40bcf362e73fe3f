package spec

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/prewind/prewind/checkpoint"
)

// MaxSize is the size in bytes of the largest scenario, and of any file in it.
const MaxSize = 16 << 20

// Limits of a step, far above what a person writes.
const (
	maxNumber = 100_000
	maxPath   = 4096
)

// Error is a fault at a place in a scenario.
type Error struct {
	Name string `json:"file"`
	// Line and Column count from 1, the latter in characters. They are zero for a fault of the whole file.
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
	Problem string `json:"problem"`
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Name + ": " + e.Problem
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Name, e.Line, e.Column, e.Problem)
}

// Parse reads a scenario. Name is for messages. Its error is an *Error.
func Parse(name, text string) (Scenario, error) {
	if len(text) > MaxSize {
		return Scenario{Name: name}, tooLarge(name)
	}
	return parseLines(name, linesOf(plain(text)))
}

func tooLarge(name string) *Error {
	return &Error{name, 1, 1, fmt.Sprintf("the file is larger than the limit of %d MiB", MaxSize>>20)}
}

// plain is a text with LF for each line end, and no byte-order mark.
func plain(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(text)
}

// line is a line of a file, less the first few characters if those are Markdown's.
type line struct {
	number, indent int
	text           string
}

func linesOf(text string) (lines []line) {
	for each := range strings.SplitSeq(text, "\n") {
		lines = append(lines, line{number: len(lines) + 1, text: each})
	}
	return lines
}

func parseLines(name string, lines []line) (Scenario, error) {
	scenario := Scenario{Name: name}
	for _, l := range lines {
		words, bad := split(l.text)
		if bad == nil && len(words) == 0 {
			continue
		}
		var step Step
		if bad == nil {
			step, bad = parseStep(words)
		}
		if bad != nil {
			return scenario, &Error{name, l.number, l.indent + utf8.RuneCountInString(l.text[:bad.at]) + 1, bad.String()}
		}
		step.Line = l.number
		scenario.Steps = append(scenario.Steps, step)
	}
	return scenario, nil
}

type word struct {
	text     string
	quoted   bool
	at, past int // bytes into the line
}

// fault is why a line, or one form of it, does not parse.
type fault struct {
	at      int
	wanted  []string
	problem string
}

func (f *fault) String() string {
	if f.problem != "" {
		return f.problem
	}
	return "expected " + strings.Join(f.wanted, " or ")
}

func split(line string) (words []word, bad *fault) {
	for at, r := range line {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(line[at:], string(r)) {
			return nil, &fault{at: at, problem: "this is not UTF-8 text: save the file as UTF-8"}
		}
	}
	for rest := line; ; {
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		w := word{at: len(line) - len(rest)}
		switch first, _ := utf8.DecodeRuneInString(rest); {
		case rest == "" || first == '#':
			return words, nil
		case first == '"':
			literal, err := strconv.QuotedPrefix(rest)
			if err != nil {
				return nil, &fault{at: w.at, problem: `this string has no closing quote, or a backslash that is not written \\`}
			}
			w.text, _ = strconv.Unquote(literal) // QuotedPrefix has checked it
			w.quoted, rest = true, rest[len(literal):]
		case strings.ContainsRune("'“”‘’„", first):
			return nil, &fault{at: w.at, problem: `strings take straight double quotes: "like this"`}
		default:
			end := strings.IndexFunc(rest, unicode.IsSpace)
			if end < 0 {
				end = len(rest)
			}
			w.text, rest = rest[:end], rest[end:]
		}
		w.past = len(line) - len(rest)
		words = append(words, w)
	}
}

func parseStep(words []word) (Step, *fault) {
	end, by := words[len(words)-1].past, checkpoint.Main
	for actor, name := range actorWords {
		if words[0].is(name) {
			by = actor
		}
	}
	forms := stepForms
	switch by {
	case checkpoint.Main:
	case checkpoint.Hand:
		forms = []form{{Bash, "hand COMMANDS"}}
	default:
		words = words[1:]
		forms = slices.DeleteFunc(slices.Clone(forms), func(f form) bool { return f.verb != Edit && f.verb != Sed && f.verb != Bash })
	}
	step, bad := parseForms(forms, words, end)
	if step.By = by; bad != nil && by == checkpoint.Main && bad.at == words[0].at {
		bad.problem = fmt.Sprintf("unknown step %q: the commonest are file, prompt, edit, bash, hand, predict, rewind and expect", words[0].text)
	}
	return step, bad
}

func (w word) is(literal string) bool { return !w.quoted && w.text == literal }

// parseForms takes the first form that fits, or else blames the word that the
// best fit failed at. end is where the words end in the line.
func parseForms(forms []form, words []word, end int) (Step, *fault) {
	best := &fault{at: -1}
	for _, f := range forms {
		step, bad := f.parse(words, end)
		switch {
		case bad == nil:
			return step, nil
		case bad.at > best.at:
			best = bad
		case bad.at == best.at:
			for _, wanted := range bad.wanted {
				if !slices.Contains(best.wanted, wanted) {
					best.wanted = append(best.wanted, wanted)
				}
			}
		}
	}
	return Step{}, best
}

var slotNames = map[string]string{
	"TEXT": "a word or a quoted string", "PATH": "a path", "TO": "a path", "TARGET": "a path", "MODE": "an octal mode such as 644",
	"N": fmt.Sprintf("a number from 1 to %d", maxNumber), "COUNT": "a number", "REVISION": "a branch or a commit such as HEAD~1",
	"FILLER": "a number of dots from 1 to 100000",
}

func (f form) parse(words []word, end int) (Step, *fault) {
	step := Step{Verb: f.verb, NoNewline: f.dropsNewline()}
	for slot := range strings.FieldsSeq(f.pattern) {
		switch slot {
		case "COMMANDS":
			var bad *fault
			step.Commands, bad = parseCommands(words, end)
			return step, bad
		case "WORDS...", "PATHS...", "PATHSPECS...":
			if slot == "PATHSPECS..." && len(words) == 0 {
				return step, &fault{at: end, wanted: []string{"a path"}}
			}
			for _, w := range words {
				switch {
				case slot == "PATHS..." && !inside(w.text) && (f.verb != Commit || w.text != "."):
					return step, &fault{at: w.at, problem: outside}
				case slot == "PATHSPECS..." && w.isOption():
					return step, &fault{at: w.at, wanted: []string{"a path"}}
				}
				step.Words = append(step.Words, w.text)
			}
			return step, nil
		}
		wanted := strings.Split(slot, "|")
		if name, ok := slotNames[slot]; ok {
			wanted = []string{name}
		}
		if len(words) == 0 {
			return step, &fault{at: end, wanted: wanted}
		}
		if w := words[0]; (slot == "PATH" || slot == "TO") && !inside(w.text) {
			return step, &fault{at: w.at, problem: outside}
		} else if !step.fill(slot, w) {
			return step, &fault{at: w.at, wanted: wanted}
		}
		words = words[1:]
	}
	if len(words) > 0 {
		return step, &fault{at: words[0].at, wanted: []string{"the end of the line (text with spaces needs double quotes)"}}
	}
	return step, nil
}

const outside = "a path is relative to the project, and leads at most one level out of it"

func inside(name string) bool {
	full := Absolute(name)
	return name != "" && len(name) <= maxPath && !path.IsAbs(name) && !strings.ContainsRune(name, 0) && full != Project &&
		strings.HasPrefix(full, path.Dir(Project)+"/")
}

func (s *Step) fill(slot string, w word) bool {
	switch slot {
	case "TEXT", "REVISION":
		s.Text = w.text
	case "PATH":
		s.Path = w.text
	case "TO":
		s.To = w.text
	case "TARGET":
		s.Path = w.text
		return w.text != "" && len(w.text) <= maxPath
	case "N", "COUNT":
		number, err := strconv.Atoi(w.text)
		s.Number = number
		return err == nil && number <= maxNumber && (number > 0 || number == 0 && slot == "COUNT")
	case "FILLER":
		dots, err := strconv.Atoi(w.text)
		s.Filler = dots
		return err == nil && dots > 0 && dots <= maxNumber
	case "MODE":
		mode, err := strconv.ParseUint(w.text, 8, 9)
		s.Mode = fs.FileMode(mode)
		return err == nil
	default:
		choices := strings.Split(slot, "|")
		if len(choices) > 1 {
			s.Words = append(s.Words, w.text)
		}
		return slices.ContainsFunc(choices, w.is)
	}
	return slot == "TEXT" || !w.isOption()
}

// isOption keeps an option that no form has from passing for a file's name.
func (w word) isOption() bool { return !w.quoted && strings.HasPrefix(w.text, "-") }
