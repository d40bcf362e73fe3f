package redact

import "strings"

type kind uint8

const (
	word        kind = iota
	separator        // between commands
	redirection      // an operator, which the file follows
	private          // text that is never shown
)

type token struct {
	kind kind
	text string
}

// tokenize splits a command into words and operators. Unlike a shell's parser it
// takes text that is cut off. From a point where it cannot tell text from code,
// such as a heredoc or a substitution, all the rest is one private token.
func tokenize(command string) (tokens []token) {
	rest, heredoc := command[:min(len(command), longest)], false
	cut := len(rest) < len(command)
	for {
		rest = strings.TrimLeft(rest, " \t\r")
		atStart := len(tokens) == 0 || tokens[len(tokens)-1].kind == separator && tokens[len(tokens)-1].text != ")"
		next, length := token{kind: private}, 0
		switch {
		case rest == "" && !cut:
			return tokens
		case rest == "", rest[0] == '\n' && heredoc, rest[0] == '(' && (!atStart || strings.HasPrefix(rest, "((")):
		case strings.HasPrefix(rest, "\\\n"):
			rest = rest[2:]
			continue
		case rest[0] == '#':
			rest = rest[strings.IndexByte(rest+"\n", '\n'):]
			continue
		case rest[0] == '\n' && atStart:
			rest = rest[1:]
			continue
		case rest[0] == '\n':
			next, length = token{separator, ";"}, 1
		case strings.HasPrefix(rest, "<<"):
			heredoc = heredoc || !strings.HasPrefix(rest, "<<<")
			text := strings.TrimLeft(rest, "<- \t")
			if size := wordLength(text); size > 0 {
				length = len(rest) - len(text) + size
			}
		default:
			next = firstToken(rest)
			length = len(next.text)
		}
		if length == 0 || cut && length == len(rest) {
			return append(tokens, token{kind: private})
		}
		tokens, rest = append(tokens, next), rest[length:]
	}
}

// The operators, each before those that it starts with.
const (
	redirections = "2>&1 1>&2 >&2 &>> &> 2>> 2> 1> >> >| >& > <& <> <"
	separators   = "&& || |& | ; & ( )"
)

// firstToken is the operator or word that a text starts with. It is empty if that cannot be told.
func firstToken(text string) token {
	for operator := range strings.FieldsSeq(redirections) {
		if strings.HasPrefix(text, operator) {
			return token{redirection, operator}
		}
	}
	for operator := range strings.FieldsSeq(separators) {
		if strings.HasPrefix(text, operator) {
			return token{separator, operator}
		}
	}
	first := text[:wordLength(text)]
	if first == "[[" || first == "case" { // after these, operators join values
		return token{}
	}
	return token{word, first}
}

// wordLength is the length of a text's first word, or zero if its end cannot be told.
func wordLength(text string) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote:
			quote = 0
		case quote == '\'':
		case c == '\\':
			i++
		case c == '`', c == '$' && startsNesting(text[i+1:]):
			return 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(" \t\r\n;&|<>()", c) >= 0:
			return i
		}
	}
	if quote != 0 {
		return 0
	}
	return len(text)
}

// startsNesting reports whether what follows a "$" has quoting rules of its own.
func startsNesting(text string) bool {
	if name, ok := strings.CutPrefix(text, "{"); ok {
		name, _, closed := strings.Cut(name, "}")
		return !closed || !isPath(name) || strings.ContainsAny(name, `"'`)
	}
	return strings.IndexAny(text, "(['") == 0
}
