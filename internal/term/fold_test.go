package term_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/term"
)

func TestMain(m *testing.M) { scratch.Seeded(m) }

func TestALargeFolderFoldsAndSmallOnesStayOpen(t *testing.T) {
	names := []string{".env", "src/a.go", "src/b.go"}
	for i := range 751 {
		names = append(names, fmt.Sprintf(".claude/worktrees/agent/pkg%d/%d.go", i%30, i))
	}
	entries, leftOver := term.Fold(names, 10)
	var lines []string
	for _, entry := range entries {
		if entry.Folder == "" {
			lines = append(lines, names[entry.Places[0]])
		} else {
			lines = append(lines, fmt.Sprint(entry.Folder, " ", len(entry.Places)))
		}
	}
	assert.Equal(t, []string{".env", "src/a.go", "src/b.go", ".claude/worktrees/agent/ 751"}, lines)
	assert.Zero(t, leftOver)
}

func TestFoldingAccountsForEveryName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOf(rapid.StringMatching(`/?([abc]/){0,3}[abcd]/?`)).Draw(t, "names")
		most := rapid.IntRange(1, 8).Draw(t, "most")
		entries, count := term.Fold(names, most)
		require.LessOrEqual(t, len(entries), most)
		for _, entry := range entries {
			require.Equal(t, entry.Folder == "", len(entry.Places) == 1)
			for _, place := range entry.Places {
				require.True(t, strings.HasPrefix(names[place], entry.Folder))
				count++
			}
		}
		require.Equal(t, len(names), count)
	})
}
