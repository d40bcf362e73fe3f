package spec

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/prewind/prewind/checkpoint"
)

// String is the scenario as text, which Parse reads back to the same steps.
func (s Scenario) String() string {
	var text strings.Builder
	for _, step := range s.Steps {
		if step.InTurn() {
			text.WriteString("  ")
		}
		text.WriteString(step.String() + "\n")
	}
	return text.String()
}

// InTurn reports whether the step is part of Claude's answer to a prompt.
func (s Step) InTurn() bool {
	return slices.Contains([]Verb{Edit, Sed, Bash, Message}, s.Verb) && s.By != checkpoint.Hand && s.By != checkpoint.OtherSession
}

// String is the step as one line of a scenario.
func (s Step) String() string {
	var words []string
	switch {
	case s.By == checkpoint.Hand:
		return "hand " + s.CommandLine()
	case s.By != checkpoint.Main:
		words = append(words, actorWords[s.By])
	}
	choices := s.Words
	for slot := range strings.FieldsSeq(s.pattern()) {
		switch {
		case slot == "TEXT" && s.Verb == Opaque:
			words = append(words, strconv.Quote(s.Text))
		case slot == "REVISION":
			words = append(words, quoteRevision(s.Text))
		case slot == "TEXT":
			words = append(words, quote(s.Text))
		case slot == "PATH" || slot == "TARGET":
			words = append(words, quote(s.Path))
		case slot == "TO":
			words = append(words, quote(s.To))
		case slot == "N" || slot == "COUNT":
			words = append(words, strconv.Itoa(s.Number))
		case slot == "FILLER":
			words = append(words, strconv.Itoa(s.Filler))
		case slot == "MODE":
			words = append(words, strconv.FormatUint(uint64(s.Mode), 8))
		case slot == "COMMANDS":
			words = append(words, s.CommandLine())
		case strings.HasSuffix(slot, "..."):
			for _, choice := range choices {
				words = append(words, quote(choice))
			}
		case strings.Contains(slot, "|") && len(choices) > 0:
			words, choices = append(words, choices[0]), choices[1:]
		default:
			words = append(words, slot)
		}
	}
	return strings.Join(words, " ")
}

// CommandLine is the step's shell commands as a scenario writes them.
func (s Step) CommandLine() string {
	commands := make([]string, len(s.Commands))
	for i, command := range s.Commands {
		commands[i] = command.String()
	}
	return strings.Join(commands, " && ")
}

// pattern is the first form of the step's verb that has a slot for every field that is set, or else the verb.
func (s Step) pattern() string {
	for _, forms := range [][]form{stepForms, commandForms, opaqueForms} {
		for _, f := range forms {
			if f.verb == s.Verb && s.NoNewline == f.dropsNewline() && s.fits(strings.Fields(f.pattern)) {
				return f.pattern
			}
		}
	}
	return string(s.Verb)
}

func (s Step) fits(slots []string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(slots, func(slot string) bool { return slices.Contains(names, slot) })
	}
	takesWords := slices.ContainsFunc(slots, func(slot string) bool { return strings.Contains(slot, "|") || strings.HasSuffix(slot, "...") })
	return (s.Text == "" || has("TEXT", "REVISION")) && (s.Number == 0 || has("N", "COUNT")) &&
		(s.Filler == 0 || has("FILLER")) && (len(s.Words) == 0 || takesWords) && (len(s.Commands) == 0 || has("COMMANDS"))
}

// quoteRevision leaves a name such as HEAD~1 as people write it.
func quoteRevision(text string) string {
	if bare := strings.NewReplacer("~", "", "^", "").Replace(text); quote(bare) == bare {
		return text
	}
	return strconv.Quote(text)
}

func quote(text string) string {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/@+=,:", r)
	}
	if text == "" || text[0] == '-' || strings.ContainsFunc(text, odd) {
		return strconv.Quote(text)
	}
	return text
}
