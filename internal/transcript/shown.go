package transcript

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/prewind/prewind/internal/host"
)

// A Read may stop after maxReadLines, and cut a line after maxReadLine characters.
const (
	maxReadLines = 2000
	maxReadLine  = 2000
)

// unnumber recovers a file's text from the numbered lines that the model was
// shown. The result is Whole if nothing in the text suggests otherwise.
func unnumber(shown string) Result {
	rest, warned := skipReminders(shown)
	var lines []string
	var result Result
	for rest != "" {
		line, after, _ := strings.Cut(rest, "\n")
		number, text, ok := cutNumber(line)
		if len(lines) == 0 && ok {
			result.FirstLine = number
		}
		if !ok || number != result.FirstLine+len(lines) {
			break
		}
		warned = warned || len(text) >= maxReadLine
		lines, rest = append(lines, text), after
	}
	rest, warnedAfter := skipReminders(rest)
	result.Text = strings.Join(lines, "\n")
	result.Whole = result.FirstLine == 1 && len(lines) < maxReadLines && rest == "" && !warned && !warnedAfter
	return result
}

// cutNumber splits a line of the form "12\ttext", or in old versions "    12→text".
func cutNumber(line string) (number int, text string, ok bool) {
	line = strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(line, "0123456789")
	number, err := strconv.Atoi(line[:len(line)-len(rest)])
	text, ok = strings.CutPrefix(rest, "\t")
	if !ok {
		text, ok = strings.CutPrefix(rest, "→")
	}
	return number, text, ok && err == nil && number > 0
}

// skipReminders drops the system reminders and blank lines that a text starts
// with, and reports whether one of them speaks of something left out.
func skipReminders(text string) (rest string, warned bool) {
	for {
		text = strings.TrimLeft(text, "\n")
		if !strings.HasPrefix(text, "<system-reminder>") {
			return text, warned
		}
		reminder, after, closed := strings.Cut(text, "</system-reminder>")
		text, warned = after, warned || !closed || omission().MatchString(reminder)
	}
}

// These are compiled on first use, since every hook call pays for a package's start.
var (
	omission   = pattern(`(?i)truncat|partial|offset|showing|too large|exceeds`)
	truncation = pattern(`\[\d+ (lines|characters) truncated\]|\[[Oo]utput truncated`)
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// parseOutput takes a command's output from the text that the model was shown.
// If the output was too long, that is its start, and persisted names the whole.
func parseOutput(shown string) (persisted, output string) {
	if strings.HasPrefix(shown, "<persisted-output>") {
		_, rest, _ := strings.Cut(shown, "saved to: ")
		persisted, rest, _ = strings.Cut(rest, "\n")
		_, output, _ = strings.Cut(rest, "):\n")
		output, _, _ = strings.Cut(output, "\n...\n</persisted-output>")
		return persisted, output
	}
	for strings.HasSuffix(strings.TrimRight(shown, "\n"), "</system-reminder>") {
		start := strings.LastIndex(shown, "<system-reminder>")
		if start < 0 {
			break
		}
		shown = strings.TrimRight(shown[:start], "\n")
	}
	if shown == "(Bash completed with no output)" {
		return "", ""
	}
	return "", shown
}

// maxPersisted is the longest output that is read from its own file, in bytes.
const maxPersisted = 16 << 20

// readPersisted reads a long output. Only the name is taken from the record, and
// no link is followed, so a transcript cannot lead outside its session's folder.
func readPersisted(transcript, recorded string) (output string, ok bool) {
	folder := filepath.Join(sessionFolder(transcript), "tool-results")
	name := recorded[strings.LastIndexAny(recorded, `/\`)+1:]
	if !filepath.IsLocal(name) {
		return "", false
	}
	file := filepath.Join(folder, name)
	for _, step := range []string{filepath.Dir(folder), folder, file} {
		if info, err := os.Lstat(step); err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return "", false
		}
	}
	data, err := host.ReadFile(file, maxPersisted)
	return string(data), err == nil
}

// sessionFolder is the folder beside a session's transcript, given that or a subagent's.
func sessionFolder(transcript string) string {
	dir, name := filepath.Split(transcript)
	subagents := strings.LastIndex(filepath.ToSlash(dir), "/subagents/")
	if subagents >= 0 && strings.HasPrefix(name, "agent-") {
		return dir[:subagents]
	}
	id, _, _ := strings.Cut(strings.TrimSuffix(name, ".jsonl"), ".orphaned-")
	return dir + id
}
