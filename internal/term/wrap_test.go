package term

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestALineBreaksBetweenWordsAndNeverInACommand(t *testing.T) {
	for text, want := range map[string]string{
		"it fits in thirty columns":                               "it fits in thirty columns",
		"this was changed by Bash `rm -r a b c`, in prompt 9":     "this was changed by Bash|  `rm -r a b c`, in prompt 9",
		"To keep it: prewind floor save 'a long name' 'and more'": "To keep it:|  prewind floor save 'a long name' 'and more'",
		"a-word-that-is-wider-than-the-whole-screen and more":     "a-word-that-is-wider-than-the-whole-screen|  and more",
	} {
		assert.Equal(t, want, strings.Join(wrap(text, 30, 2), "|"))
	}
}
