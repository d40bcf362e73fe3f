package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/internal/term"
)

// longestList is how many lines a list has before it is folded, unless --all is given.
const longestList = 20

func (a *app) withAll(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&a.all, "all", false, "name every file, and fold no list")
	return command
}

// section is a heading and its rows, or nothing if there are none.
func (a *app) section(style term.Style, heading string, rows [][]string) {
	if len(rows) > 0 {
		a.out.Blank()
		a.out.Line(style, "%s", heading)
		a.out.Table(term.Plain, rows)
	}
}

// files is a section whose rows each have a path and a remark, and may have a second remark for a line of its own.
// A long one is folded by folder.
func (a *app) files(style term.Style, heading string, rows [][]string) {
	names, most := make([]string, len(rows)), longestList
	for i, row := range rows {
		names[i] = row[0]
	}
	if a.all {
		most = len(rows)
	}
	entries, leftOver := term.Fold(names, most)
	var lines [][]string
	for _, entry := range entries {
		row := rows[entry.Places[0]]
		if entry.Folder != "" {
			lines = append(lines, []string{entry.Folder, folded(rows, entry.Places)})
			continue
		}
		lines = append(lines, row[:min(len(row), 2)])
		if len(row) > 2 {
			lines = append(lines, []string{"", row[2]})
		}
	}
	if leftOver > 0 {
		lines = append(lines, []string{fmt.Sprintf("and %d more", leftOver)})
	}
	a.section(style, heading, lines)
	if len(entries) < len(rows) {
		a.out.Line(term.Faint, "  Add --all to name every file.")
	}
}

// folded counts some rows, with their remark if they share one.
func folded(rows [][]string, places []int) string {
	text, first := term.Count(len(places), "file"), rows[places[0]]
	for _, place := range places {
		if row := rows[place]; len(row) < 2 || len(first) < 2 || row[1] != first[1] || row[1] == "" {
			return text
		}
	}
	return text + ", each: " + first[1]
}

// some keeps the last rows of a long list that is not of files.
func (a *app) some(rows [][]string) [][]string {
	const most = 6
	if a.all || len(rows) <= most+1 {
		return rows
	}
	return append([][]string{{fmt.Sprintf("(%d earlier: add --all to see them)", len(rows)-most)}}, rows[len(rows)-most:]...)
}
