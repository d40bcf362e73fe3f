package install

import (
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
)

// Command is what a hook runs.
type Command struct {
	// Program is prewind's path, with forward slashes, or its name on the PATH.
	Program string
	Mode    gitfloor.Mode
	// Portable makes the line one that PowerShell runs too.
	Portable bool
}

// didNotRun is what the shell answers for a program that is missing or crashes. It
// tells the user, hides an exit code that could block, and marks the hook as prewind's.
const didNotRun = `{"systemMessage":"` + hook.Off + `: its hook did not run"}`

// fork starts a line that has a part for each kind of shell. A backslash escapes
// nothing in PowerShell, so there the string ends early, and `<#` hides all up to `#>`.
// A POSIX shell runs just that part, and takes the rest for a comment.
const fork = `echo "\" <#" >/dev/null; `

// String is the line for Claude Code's shell.
func (c Command) String() string {
	arguments := " hook --mode " + string(c.Mode)
	posix := posixWord(c.Program) + arguments + ` || echo "` + strings.ReplaceAll(didNotRun, `"`, `\"`) + `"`
	if !c.Portable {
		return posix
	}
	// Windows PowerShell has no `||`.
	return fork + posix + `; exit #> >$null; try { & ` + powerShellWord(c.Program) + arguments +
		`; if ($LASTEXITCODE) { throw } } catch { ` + powerShellWord(didNotRun) + ` }; exit 0`
}

var (
	bareWord = pattern(`^[\pL\pN._/:,+@-]+$`)
	// PowerShell takes curly quotes for straight ones.
	singleQuote = pattern(`['‘’‚‛]`)
	hookLine    = pattern(`(?s)^(.+?) hook --mode (save|block) \|\| echo .*` + regexp.QuoteMeta(hook.Off))
)

// posixWord uses no quoting that dash lacks.
func posixWord(text string) string {
	if bareWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func powerShellWord(text string) string {
	return "'" + singleQuote().ReplaceAllString(text, "$0$0") + "'"
}

// parseCommand reads a line that any release of prewind wrote. Program is empty
// if the user has made it more than a plain word.
func parseCommand(line string) (c Command, ours bool) {
	line, c.Portable = strings.CutPrefix(line, fork)
	match := hookLine().FindStringSubmatch(line)
	if match == nil {
		return Command{}, false
	}
	c.Program, c.Mode = plainWord(match[1]), gitfloor.Mode(match[2])
	return c, true
}

func plainWord(text string) string {
	var words []*syntax.Word
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		if err != nil {
			return ""
		}
		words = append(words, word)
	}
	fields, err := expand.Fields(&expand.Config{NoUnset: true}, words...)
	if err != nil || len(fields) != 1 || strings.HasPrefix(text, "~") {
		return ""
	}
	return fields[0]
}

// pattern compiles on first use, since every hook call pays for a package's start.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
