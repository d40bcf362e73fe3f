package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// noteWritten gives the changes of a pipeline their Text or Substitution.
func (a *analysis) noteWritten(pipeline []stage) {
	if len(pipeline) == 0 {
		return
	}
	last := pipeline[len(pipeline)-1]
	if last.first == last.end || last.first != pipeline[0].first { // an earlier stage may write the same file
		return
	}
	byRedirect, byProgram := a.Changes[last.first:last.redirected], a.Changes[last.redirected:last.end]
	switch {
	case len(byProgram) == 0:
		if len(last.wiring().outputs) == 1 {
			setText(byRedirect, a.textOut(pipeline))
		}
	case len(byRedirect) > 0:
	case last.program == "tee" && a.plainTee(last):
		setText(byProgram, a.textIn(pipeline))
	case last.program == "truncate" && a.empties(last):
		for i := range byProgram {
			byProgram[i].Text = new("")
		}
	case last.program == "sed" || last.program == "gsed":
		substitution := a.substitution(last)
		for i, change := range byProgram {
			if change.Kind == Edit {
				byProgram[i].Substitution = substitution
			}
		}
	}
}

// setText gives a text to some changes, if they are of one file, in each folder that the shell may be in.
func setText(changes []Change, text *string) {
	for i, change := range changes {
		if change.Stray != (i > 0) || !change.Path.exact() || change.Guess {
			return
		}
	}
	for i := range changes {
		changes[i].Text = text
	}
}

func (a *analysis) plainTee(s stage) bool {
	arguments, ok := a.spelt(s.Args[1:])
	given := grammar{flags: "-a --append"}.parse(arguments)
	return ok && !given.strange && !given.late && given.operand(0) != "-"
}

// empties reports whether a use of truncate leaves each of its files there, and empty.
func (a *analysis) empties(s stage) bool {
	arguments, ok := a.spelt(s.Args[1:])
	given := grammar{valued: "-s --size"}.parse(arguments)
	return ok && !given.strange && !given.late && given.value("-s --size", "") == "0" && all(arguments, Pattern.exact)
}

// textOut is what the last stage of a pipeline puts out, or nil if that is not sure.
func (a *analysis) textOut(pipeline []stage) *string {
	last := pipeline[len(pipeline)-1]
	if !listed(": true cat echo printf", last.program) || last.wiring().others > 0 {
		return nil
	}
	arguments, ok := a.literals(last.Args[1:])
	switch {
	case !ok:
		return nil
	case last.program == "echo":
		return echoText(arguments)
	case last.program == "printf":
		return printfText(arguments)
	case len(arguments) > 0:
		return nil
	case last.program == "cat":
		return a.textIn(pipeline)
	}
	return new("")
}

// textIn is what the last stage of a pipeline takes in, or nil if that is not sure.
// Given several inputs, bash takes the last, and zsh takes them all.
func (a *analysis) textIn(pipeline []stage) *string {
	earlier, wires := pipeline[:len(pipeline)-1], pipeline[len(pipeline)-1].wiring()
	switch {
	case wires.others > 0:
	case len(earlier) == 0 && len(wires.inputs) == 1:
		return a.hereText(wires.inputs[0])
	case len(earlier) > 0 && len(wires.inputs) == 0 && len(earlier[len(earlier)-1].wiring().outputs) == 0:
		return a.textOut(earlier)
	}
	return nil
}

// hereText is the text of a heredoc or a here-string in which nothing is expanded.
func (a *analysis) hereText(r *syntax.Redirect) *string {
	switch {
	case r.Op == syntax.RdrIn:
		return nil
	case r.Op == syntax.WordHdoc:
		words, ok := a.literals([]*syntax.Word{r.Word})
		if !ok || len(words) != 1 {
			return nil
		}
		return new(words[0] + "\n")
	case r.Hdoc == nil || quotesHeredoc(r):
	case !unexpanded(r.Hdoc.Parts):
		return nil
	case r.Op == syntax.DashHdoc && len(r.Hdoc.Parts) > 1: // the shells indent a continued line differently
		return nil
	}
	text := a.heredoc(r)
	if text != "" && !strings.HasSuffix(text, "\n") { // a continued line swallowed the delimiter
		return nil
	}
	return &text
}

func echoText(words []string) *string {
	end := "\n"
	if len(words) > 0 && words[0] == "-n" {
		words, end = words[1:], ""
	}
	text := strings.Join(words, " ")
	option := strings.HasPrefix(text, "-") && strings.Trim(words[0][1:], "neE") == ""
	if option || strings.Contains(text, `\`) {
		return nil
	}
	return new(text + end)
}

// printfText follows a format, which is used again for as long as values are left.
func printfText(words []string) *string {
	if len(words) == 0 || strings.HasPrefix(words[0], "-") {
		return nil
	}
	pieces, ok := splitFormat(words[0])
	values := words[1:]
	if !ok || len(pieces) == 1 && len(values) > 0 {
		return nil
	}
	var text strings.Builder
	for text.Len() <= MaxCommand {
		text.WriteString(pieces[0])
		for _, piece := range pieces[1:] {
			if len(values) > 0 {
				text.WriteString(values[0])
				values = values[1:]
			}
			text.WriteString(piece)
		}
		if len(values) == 0 {
			return new(text.String())
		}
	}
	return nil
}

// splitFormat gives the texts around each %s of a format that has no other conversion.
func splitFormat(format string) (pieces []string, ok bool) {
	var piece []byte
	for s := (&scanner{format}); s.rest != ""; {
		if !s.at(`%\`) {
			piece = append(piece, s.advance(1)...)
			continue
		}
		code := s.advance(2)
		escape := slices.Index([]string{`\n`, `\t`, `\\`, "%%"}, code)
		switch {
		case escape >= 0:
			piece = append(piece, "\n\t\\%"[escape])
		case code == "%s":
			pieces, piece = append(pieces, string(piece)), nil
		default:
			return nil, false
		}
	}
	return append(pieces, string(piece)), true
}
