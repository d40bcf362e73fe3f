package checkpoint

import (
	"fmt"
	"slices"
	"strings"
)

// Each enumeration prints, and marshals, as the word in its place in one of these lists.
const (
	actorWords      = "main skill background_skill agent background_agent hand other_session"
	promptKindWords = "typed command shell mid_turn summary"
	kindWords       = "absent file folder symlink special"
	switchWords     = "unset on off"
	scopeWords      = "environment user project local flag managed"
)

func word[T ~uint8](words string, value T) string {
	if list := strings.Fields(words); int(value) < len(list) {
		return list[value]
	}
	return fmt.Sprint(uint8(value))
}

func parseWord[T ~uint8](words string, text []byte, into *T) error {
	at := slices.Index(strings.Fields(words), string(text))
	if at < 0 {
		return fmt.Errorf("%q is not one of: %s", text, words)
	}
	*into = T(at)
	return nil
}

func (a Actor) String() string      { return word(actorWords, a) }
func (k PromptKind) String() string { return word(promptKindWords, k) }
func (k Kind) String() string       { return word(kindWords, k) }
func (s Switch) String() string     { return word(switchWords, s) }
func (s Scope) String() string      { return word(scopeWords, s) }

func (a Actor) MarshalText() ([]byte, error)      { return []byte(a.String()), nil }
func (k PromptKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }
func (k Kind) MarshalText() ([]byte, error)       { return []byte(k.String()), nil }
func (s Switch) MarshalText() ([]byte, error)     { return []byte(s.String()), nil }
func (s Scope) MarshalText() ([]byte, error)      { return []byte(s.String()), nil }

func (a *Actor) UnmarshalText(text []byte) error      { return parseWord(actorWords, text, a) }
func (k *PromptKind) UnmarshalText(text []byte) error { return parseWord(promptKindWords, text, k) }
func (k *Kind) UnmarshalText(text []byte) error       { return parseWord(kindWords, text, k) }
func (s *Switch) UnmarshalText(text []byte) error     { return parseWord(switchWords, text, s) }
func (s *Scope) UnmarshalText(text []byte) error      { return parseWord(scopeWords, text, s) }

// String is such as "read,write", or "by mode" where the operating system was not asked.
func (a Access) String() string {
	if a&Checked == 0 {
		return "by mode"
	}
	var words []string
	for i, name := range []string{"read", "write", "search"} {
		if a&(CanRead>>i) != 0 {
			words = append(words, name)
		}
	}
	return strings.Join(words, ",")
}

func (a Access) MarshalText() ([]byte, error) { return []byte(a.String()), nil }
