package page

import (
	"regexp"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/redact"
	"github.com/prewind/prewind/internal/term"
)

// textLimit is how many characters of a prompt or a command the page has.
const textLimit = 60

// mask takes out of users' text what others should not see.
type mask struct {
	home     string
	mention  *regexp.Regexp    // of the home, and not of a path that only starts or ends like it
	outlines map[string]string // by command
}

func newMask(home string) mask {
	m := mask{outlines: map[string]string{}}
	if len(home) > 1 {
		m.home = pathname.Display(home)
		m.mention = regexp.MustCompile(`(^|[^\w./])` + regexp.QuoteMeta(strings.ToValidUTF8(m.home, "\uFFFD")) + `($|[^\w-])`)
	}
	return m
}

// shorten takes the user's name out of paths.
func (m mask) shorten(text string) string {
	if m.home == "" || !strings.Contains(text, m.home) {
		return text
	}
	return m.mention.ReplaceAllString(text, "$1~$2")
}

// text is ready to be shown.
func (m mask) text(text string) string { return term.Escape(m.shorten(text)) }

// step is text for a command that is to be run. A shell expands ~ only outside quotes.
func (m mask) step(command string) string {
	if m.home != "" {
		command = strings.NewReplacer(" '"+m.home+"/", " ~/'", " $'"+m.home+"/", " ~/$'").Replace(command)
	}
	return m.text(command)
}

func (m mask) prompt(prompt checkpoint.Prompt) string {
	switch {
	case prompt.Kind == checkpoint.Shell:
		return term.Escape("! " + m.outline(prompt.Text))
	case prompt.Text == "":
		return "(no text)"
	}
	return term.Escape(redact.Prompt(m.shorten(prompt.Text), textLimit))
}

func (m mask) outline(command string) string {
	outline, ok := m.outlines[command]
	if !ok {
		outline = redact.Outline(m.shorten(command), textLimit)
		m.outlines[command] = outline
	}
	return outline
}

// commands leaves only their outlines in a report, so that no sentence made from it can hold what one wrote.
func (m mask) commands(report *coverage.Report) {
	for i, v := range report.Verdicts {
		report.Verdicts[i].Cause.Command, report.Verdicts[i].Command = m.outline(v.Cause.Command), ""
	}
	for i, note := range report.Notes {
		report.Notes[i].Cause.Command = m.outline(note.Cause.Command)
	}
}
