package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// hidden stands for whatever is left out.
const hidden = "…"

const (
	// leaders are followed by another command.
	leaders = "! { } if then elif else fi while until do done sudo time env nohup command exec xargs"
	// fileTools take only paths as operands.
	fileTools = "cat cd chmod cp du head ln ls mkdir mv rm rmdir tail tee touch trash unlink wc"
	// fileOptions and fileLetters are their options that take no value which could be secret.
	fileOptions = "-- --append --archive --force --parents --recursive --symbolic --verbose"
	fileLetters = "adfhilnpPrRsTuvx"
	// valuedTools are those in which one of valuedLetters may take the next word as its value.
	valuedTools   = "du head ls tail touch"
	valuedLetters = "dnrsT"
	// tools are followed by one of subcommands.
	tools       = "brew bun cargo docker dotnet gh git go gradle kubectl make mvn npm pip pnpm terraform uv yarn"
	subcommands = "add am apply branch build check checkout cherry-pick ci clean clone commit compose config deploy " +
		"diff exec fetch fmt generate get init install issue lint log login merge mod mv pr publish pull push " +
		"rebase remove reset restore revert rm run show start stash status switch sync tag test uninstall update " +
		"vet worktree"
	// takersOfSecrets end a list of paths. In text that has lost its line breaks, they may start a new command.
	takersOfSecrets = "aws az curl echo export gcloud htpasswd login mysql openssl printf psql redis-cli sshpass vault"
)

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// Outline keeps only what is known to be harmless in a command: the programs,
// the subcommands of a few tools, the options and paths of file utilities, and the
// operators and redirections. `mysql -psecret app > out.sql` becomes `mysql … > out.sql`.
//
// The result has at most limit characters. It takes text that is cut off, and
// leaves its own output as it is.
func Outline(command string, limit int) string {
	var o outline
	for _, t := range tokenize(command) {
		o.take(t)
	}
	for len(o.kept) > 0 && o.kept[len(o.kept)-1] == ";" {
		o.kept = o.kept[:len(o.kept)-1]
	}
	for count := len(o.kept) - 1; count >= 0 && utf8.RuneCountInString(o.String()) > limit; count-- {
		o.kept = o.kept[:count]
		o.hide()
	}
	return o.String()
}

// expectation is what the next word of a command may be.
type expectation uint8

const (
	aProgram expectation = iota
	aSubcommand
	aFolder
	somePaths
	somePathsOrValues
	nothingHarmless
)

type outline struct {
	kept       []string
	expected   expectation
	redirected bool // the next word is the file of a redirection
}

func (o *outline) String() string { return strings.ReplaceAll(strings.Join(o.kept, " "), " ; ", "; ") }

func (o *outline) hide() {
	if len(o.kept) == 0 || o.kept[len(o.kept)-1] != hidden {
		o.kept = append(o.kept, hidden)
	}
}

func (o *outline) take(t token) {
	keep := true
	switch {
	case t.kind == private:
		keep, o.expected, o.redirected = false, nothingHarmless, false
	case t.kind == separator:
		o.expected, o.redirected = aProgram, false
		if t.text == ")" {
			o.expected = nothingHarmless
		}
	case t.kind == redirection:
		o.redirected = strings.ContainsAny(t.text[len(t.text)-1:], "<>|&") // 2>&1 has no file
	case o.redirected:
		keep, o.redirected = isPath(t.text), false
	default:
		keep, o.expected = judge(t.text, o.expected)
	}
	if keep {
		o.kept = append(o.kept, t.text)
	} else {
		o.hide()
	}
}

// judge says whether to keep a word, and what may come after it.
func judge(word string, expected expectation) (keep bool, next expectation) {
	switch expected {
	case aProgram:
		return judgeProgram(word)
	case aSubcommand:
		return listed(subcommands, word), nothingHarmless
	case aFolder:
		return isPath(word), nothingHarmless
	case somePaths, somePathsOrValues:
		if strings.HasPrefix(word, "-") {
			keep = listed(fileOptions, word) || len(word) <= 4 && strings.Trim(word[1:], fileLetters) == ""
		} else {
			keep = isPath(word) && !listed(takersOfSecrets, word) && !listed(tools, word)
		}
		takesValue := expected == somePathsOrValues && strings.HasPrefix(word, "-") &&
			strings.ContainsAny(word, valuedLetters)
		if keep && !takesValue {
			return true, expected
		}
		return keep, nothingHarmless
	default:
	}
	return false, nothingHarmless
}

func judgeProgram(word string) (keep bool, next expectation) {
	name, _, assigns := strings.Cut(word, "=")
	switch {
	case word == hidden, assigns && isPath(name):
		return false, aProgram
	case listed(leaders, word):
		return true, aProgram
	case word == "cd":
		return true, aFolder
	case listed(valuedTools, word):
		return true, somePathsOrValues
	case listed(fileTools, word):
		return true, somePaths
	case listed(tools, word):
		return true, aSubcommand
	}
	return isPath(word) && !strings.ContainsAny(word, `"'`), nothingHarmless
}

// longestRun is how many letters and digits in a row a path may have. Keys have more.
const longestRun = 24

// isPath reports whether a word is a plain path or glob, bare or in quotes.
func isPath(word string) bool {
	marks := "/._-+~*"
	if len(word) > 2 && strings.ContainsAny(word[:1], `"'`) && word[len(word)-1] == word[0] {
		word, marks = word[1:len(word)-1], marks+" "
	}
	if len(word) > 2 && word[1:3] == ":/" { // a drive
		word = word[:1] + word[2:]
	}
	run := 0
	for _, r := range word {
		run++
		if strings.ContainsRune(marks, r) {
			run = 0
		} else if run > longestRun || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return false
		}
	}
	return word != "" && word[0] != '-'
}
