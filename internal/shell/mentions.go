package shell

import (
	"slices"
	"strings"
)

// Limits on Mentions. The relative words of scripts, few of which are paths,
// leave room for operands and absolute paths.
const (
	maxMentions      = 400
	maxLooseMentions = 250
	maxMentionLength = 1024    // bytes
	maxScanned       = 1 << 18 // bytes of script, in a whole command
)

// mention records the paths that an opaque program may name: its folder, its
// arguments, and what is in the heredocs before it, which may be its script.
func (a *analysis) mention(arguments []Pattern) {
	if a.folder != Exactly(a.setting.Folder) {
		a.mentionPath(a.folder, maxMentions)
	}
	for _, argument := range arguments {
		a.mentionArgument(argument)
	}
	for _, argument := range arguments {
		text, _ := argument.Literal()
		if strings.ContainsAny(text, " \t\n'\"(,:;>") {
			a.mentionScript(text, looksLikePath)
		}
	}
	for _, text := range a.heredocs {
		a.mentionScript(text, looksLikePath)
	}
	a.heredocs = nil
}

// mentionArgument takes FILE from FILE, --out=FILE, of=FILE and -oFILE.
func (a *analysis) mentionArgument(argument Pattern) {
	text := string(argument)
	if strings.Contains(text, "://") {
		return
	}
	if _, value, ok := strings.Cut(text, "="); ok {
		a.mentionPath(Pattern(value), maxMentions)
	}
	switch {
	case !strings.HasPrefix(text, "-"):
		a.mentionPath(argument, maxMentions)
	case len(text) > 2 && text[1] != '-':
		a.mentionPath(argument[2:], maxMentions)
		if at := strings.IndexAny(text, "/~"); at > 2 && text[at-1] != '.' { // after several letters
			a.mentionPath(argument[at:], maxMentions)
		}
	}
}

// mentionScript takes, from a text in any language, its quoted strings and some of its words.
func (a *analysis) mentionScript(text string, wanted func(word string) bool) {
	text = text[:min(len(text), maxScanned-a.scanned)]
	a.scanned += len(text)
	text = strings.ReplaceAll(text, "${HOME}", "$HOME")
	for line := range strings.Lines(text) {
		for _, quote := range []string{`"`, `'`} {
			pieces := strings.Split(line, quote)
			for i := 1; i < len(pieces)-1; i += 2 {
				a.mentionWord(strings.TrimSuffix(pieces[i], `\`))
			}
		}
		for word := range strings.FieldsFuncSeq(line, endsPath) {
			if wanted(word) {
				a.mentionWord(word)
			}
		}
	}
}

func endsPath(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`()[]{}<>|&;,=*?\\", r) }

func looksLikePath(word string) bool { return strings.ContainsAny(word, "/.") }

func (a *analysis) mentionWord(word string) {
	if strings.Contains(word, "://") || strings.Trim(word, "./~ ") == "" {
		return
	}
	names := []string{word}
	if !hasDrive(word) {
		names = strings.Split(word, ":")
	}
	for _, name := range names {
		limit := maxLooseMentions
		if strings.IndexAny(name, "/~$") == 0 || strings.HasPrefix(name, "../") {
			limit = maxMentions
		}
		a.mentionPath(Exactly(name), limit)
	}
}

// mentionPath records one path, unless there are already so many. What is only
// known when the command runs becomes a wildcard.
func (a *analysis) mentionPath(name Pattern, limit int) {
	if name == "" || len(name) > maxMentionLength || len(a.Mentions) >= limit || strings.Contains(string(name), "\n") {
		return
	}
	first, rest, _ := strings.Cut(string(name), "/")
	if listed("~ $HOME", first) && a.setting.Home != "" {
		name = Exactly(a.setting.Home) + Pattern("/"+rest)
	}
	if name[0] == unknown[0] {
		return
	}
	name = Pattern(strings.TrimSuffix(string(a.absolute(name)), top))
	name = Pattern(strings.ReplaceAll(string(name), unknown, "*"))
	outermost, _, _ := strings.Cut(strings.TrimPrefix(name.Root(), "/"), "/")
	if outermost != "" && !listed("dev proc sys", outermost) && !slices.Contains(a.Mentions, name) {
		a.Mentions = append(a.Mentions, name)
	}
}

// mentionUnparsed takes every word of a command that cannot be followed, except the first program.
func (a *analysis) mentionUnparsed(command string) {
	program, rest, _ := strings.Cut(strings.TrimSpace(command), " ")
	if strings.ContainsFunc(program, endsPath) {
		rest = command
	}
	a.mention(nil)
	a.mentionScript(rest, func(word string) bool { return word[0] != '-' })
}
