// Package say has the sentences about a rewind that the terminal and the page share, so that the two cannot disagree.
package say

import (
	"fmt"
	"slices"

	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
)

// The footnotes of a report.
const (
	Likely   = "[likely]: no record is from just that moment. `prewind log FILE` lists every version."
	Unlisted = "Work that was both made and lost since then is not listed here: `prewind lost` finds that."
)

// Answer is a report's one sentence.
func Answer(report coverage.Report) string { return report.Summary() + "." }

// Step is what to do next. It is zero if there is nothing to do.
type Step struct {
	// Purpose ends in a colon, and Command follows it.
	Purpose, Command string
}

// Next is the one command for a report. session, if it is not empty, has to be named in it.
func Next(report coverage.Report, folder, session string) Step {
	unsure := slices.IndexFunc(report.Verdicts, func(v coverage.Verdict) bool { return v.By == coverage.Nothing || v.By == coverage.Unknown })
	mendable := len(report.Verdicts) - report.Count(coverage.Rewind) - report.Count(coverage.Nothing) - report.Count(coverage.Unknown)
	switch {
	case report.Plan.Destroys():
		return Step{"Do this instead, which saves your work first:", Restore(report.Plan.Prompt.Number, session)}
	case mendable > 0:
		return Step{"To undo those too, do this instead:", Restore(report.Plan.Prompt.Number, session)}
	case !report.Plan.Offered() && report.Count(coverage.Rewind) > 0:
		return Step{"To go back all the same:", Restore(report.Plan.Prompt.Number, session)}
	case unsure >= 0:
		return Step{"To see what is left of a file:", "prewind log " + shellword.Path(pathname.Relative(folder, report.Verdicts[unsure].Path))}
	}
	return Step{}
}

// Restore is the command that puts every file back as at a prompt.
func Restore(prompt int, session string) string {
	if session == "" {
		return fmt.Sprint("prewind restore ", prompt)
	}
	return fmt.Sprint("prewind restore ", prompt, " --session ", shellword.Quote(session))
}

// Heading introduces the files that have one verdict.
func Heading(means coverage.Means, files int) string {
	return fmt.Sprintf(map[coverage.Means]string{
		coverage.Nothing: "GONE: no copy was found of what %s held then:",
		coverage.Unknown: "It cannot be told what %s held then, or holds now:",
		coverage.History: "prewind can put back %s, from the session's records:",
		coverage.Floor:   "prewind can put back %s, from the copies that it saved:",
		coverage.GitCopy: "prewind can put back %s, from git:",
		coverage.Delete:  "/rewind does not remove %s that came later:",
		coverage.Rewind:  "/rewind undoes the changes to %s:",
	}[means], term.Count(files, "file"))
}

// Under lists the files that go under a Heading. One whose work the rewind destroys is not among those that it undoes.
func Under(means coverage.Means, report coverage.Report) (verdicts []coverage.Verdict) {
	destroyed := map[string]bool{}
	for _, file := range report.Plan.Files {
		if file.Destroys && means == coverage.Rewind {
			destroyed[file.Real] = true
		}
	}
	for _, v := range report.Verdicts {
		if v.By == means && !destroyed[v.Path] {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// Destroyed introduces the files whose newer work a rewind destroys.
func Destroyed(files int) string {
	return "/rewind DESTROYS work in " + term.Count(files, "file") + ", which Claude did not write and of which there is no copy:"
}

// Cause is a change's author, to follow "changed", with no more of a command than fits a line.
func Cause(cause history.Cause) string {
	cause.Command = term.Brief(cause.Command, 40)
	return cause.String()
}

// Loss says how some work went, and by what.
func Loss(loss history.Loss) string {
	switch loss.How {
	case history.Dropped:
		return "left in a commit or a stash that no branch leads to"
	case history.Reset:
		return "reset to git's version " + Cause(loss.By)
	case history.Rewound:
		return "taken back " + Cause(loss.By)
	}
	return string(loss.How) + " " + Cause(loss.By)
}

// Notes are about what no file's verdict covers.
func Notes(report coverage.Report) (notes []string) {
	for _, note := range report.Notes {
		if note.Cause.Command != "" {
			note.Text = fmt.Sprintf("Prompt %d, `%s`: %s.", note.Cause.Prompt, term.Brief(note.Cause.Command, 50), note.Text)
		}
		notes = append(notes, note.Text)
	}
	if report.Opaque > 0 {
		notes = append(notes, "prewind cannot tell what "+term.Count(report.Opaque, "command")+" did. A file that one deleted is missed here, unless git tracked it.")
	}
	return notes
}

// NoneNamed answers what was lost, where there are only signs of files.
const NoneNamed = "No lost file was found, but there may be some whose names are not on record."

// Paths are those that some problems are about.
func Paths(problems []history.Problem) (paths []string) {
	for _, problem := range problems {
		paths = append(paths, problem.Path)
	}
	return paths
}
