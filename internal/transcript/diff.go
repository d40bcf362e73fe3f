package transcript

import (
	"slices"
	"strings"
)

// FileDiff is what Claude Code saw a shell command do to one file.
type FileDiff struct {
	Path    string `json:"filePath"`
	Deleted bool   `json:"deleted"`
	Hunks   []struct {
		NewStart int      `json:"newStart"`
		OldLines int      `json:"oldLines"`
		NewLines int      `json:"newLines"`
		Lines    []string `json:"lines"`
	} `json:"hunks"`
}

// Undo returns the file's text before the command, given its text after. It
// returns nil if that is not known, or if the diff is cut short or does not fit.
func (d FileDiff) Undo(after *string) *string {
	if after == nil || len(d.Hunks) == 0 {
		return nil
	}
	lines := slices.Collect(strings.Lines(*after))
	for _, hunk := range slices.Backward(d.Hunks) {
		var old, added []string
		for i, line := range hunk.Lines {
			if line == "" || line[0] == '\\' {
				continue
			}
			text := line[1:]
			if i+1 == len(hunk.Lines) || !strings.HasPrefix(hunk.Lines[i+1], `\`) { // that would say "no newline"
				text += "\n"
			}
			if line[0] != '+' {
				old = append(old, text)
			}
			if line[0] != '-' {
				added = append(added, text)
			}
		}
		start := max(hunk.NewStart-1, 0)
		if len(old) != hunk.OldLines || len(added) != hunk.NewLines || start+len(added) > len(lines) || !slices.Equal(lines[start:start+len(added)], added) {
			return nil
		}
		lines = slices.Replace(lines, start, start+len(added), old...)
	}
	return new(strings.Join(lines, ""))
}
