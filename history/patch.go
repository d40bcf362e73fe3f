package history

// Replacement is one edit of the Edit or MultiEdit tool.
type Replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// Hunk is one part of a unified diff. Each line starts with a space, "-" or "+", or
// with a backslash if the line before it has no newline.
type Hunk struct {
	OldStart int      `json:"oldStart"`
	OldLines int      `json:"oldLines"`
	NewStart int      `json:"newStart"`
	NewLines int      `json:"newLines"`
	Lines    []string `json:"lines"`
}
