package browse

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKeysAreTheSameHoweverTheyAreSplit(t *testing.T) {
	const sent = "é\x1b[A\x1bOB\x1b[6~\x1b[1;5C" + pasteStart + "r\ry" + pasteEnd + "\x03"
	want := []input{{"é", "é"}, {key: up}, {key: down}, {key: pageDown}, {}, {text: "r\ny"}, {key: interrupt}}
	for at := range len(sent) {
		if at > 0 && sent[at-1] == '\x1b' { // then it is the Esc key
			continue
		}
		first, partial := decode(sent[:at])
		second, rest := decode(partial + sent[at:])
		assert.Equal(t, want, append(first, second...), at)
		assert.Empty(t, rest)
	}
}
