package browse

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// key is a character, or the name of a key that has none.
type key string

const (
	up        key = "up"
	down      key = "down"
	left      key = "left"
	right     key = "right"
	pageUp    key = "page up"
	pageDown  key = "page down"
	home      key = "home"
	end       key = "end"
	enter     key = "enter"
	escape    key = "escape"
	tab       key = "tab"
	backTab   key = "back tab"
	backspace key = "backspace"
	eraseLine key = "erase line"
	interrupt key = "interrupt"
)

// input is a key and the text that it types, or with no key, a text that was pasted.
type input struct {
	key  key
	text string
}

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// decode splits what a terminal sent into inputs, and the start of one that has not all come yet.
func decode(sent string) (inputs []input, rest string) {
	for sent != "" {
		length := firstLength(sent)
		if length == 0 {
			break
		}
		inputs, sent = append(inputs, meaning(sent[:length])), sent[length:]
	}
	return inputs, sent
}

// firstLength is how many bytes the first input has, or 0 if more of it are to come.
func firstLength(sent string) int {
	switch {
	case strings.HasPrefix(sent, pasteStart):
		if at := strings.Index(sent, pasteEnd); at >= 0 {
			return at + len(pasteEnd)
		}
		return 0
	case strings.HasPrefix(sent, "\x1b["), strings.HasPrefix(sent, "\x1bO"):
		isLast := func(r rune) bool { return r < ' ' || r > '?' }
		if at := strings.IndexFunc(sent[2:], isLast); at >= 0 {
			return 2 + at + 1
		}
		return 0
	case !utf8.FullRuneInString(sent):
		return 0
	}
	_, length := utf8.DecodeRuneInString(sent)
	return length
}

func meaning(sent string) input {
	if pasted, ok := strings.CutPrefix(sent, pasteStart); ok {
		return input{text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(pasted, pasteEnd))}
	}
	if first, _ := utf8.DecodeRuneInString(sent); !unicode.IsControl(first) {
		return input{key(sent), sent}
	}
	named := map[string]key{
		"\x1b[A": up, "\x1b[B": down, "\x1b[C": right, "\x1b[D": left, "\x1b[5~": pageUp, "\x1b[6~": pageDown,
		"\x1b[H": home, "\x1b[1~": home, "\x1b[7~": home, "\x1b[F": end, "\x1b[4~": end, "\x1b[8~": end,
		"\r": enter, "\n": enter, "\x1b": escape, "\t": tab, "\x1b[Z": backTab,
		"\x7f": backspace, "\b": backspace, "\x15": eraseLine, "\x03": interrupt,
	}
	return input{key: named[strings.Replace(sent, "\x1bO", "\x1b[", 1)]}
}
