package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirect records what a redirection writes, and returns the command's input.
func (a *analysis) redirect(r *syntax.Redirect, in stream) stream {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		text := a.heredoc(r)
		a.heredocs = append(a.heredocs, text)
		return stream{text: &text}
	case syntax.RdrIn:
		return a.input(r.Word)
	default:
	}
	kind := Write
	if r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.AppClob || r.Op == syntax.AppAllClob {
		kind = Append
	}
	for _, target := range a.words([]*syntax.Word{r.Word}) {
		descriptor := r.Op == syntax.DplOut && strings.Trim(strings.TrimSuffix(string(target), "-"), digits) == ""
		if r.Op != syntax.DplIn && !descriptor {
			a.change("a redirection", Change{Kind: kind, Path: target})
		}
	}
	return in
}

func (a *analysis) input(word *syntax.Word) (in stream) {
	if process, ok := word.Parts[0].(*syntax.ProcSubst); ok && len(word.Parts) == 1 {
		a.subshell(func() { in = a.list(process.Stmts, stream{}) })
		return in
	}
	name := a.word(word)
	if isRange(name) {
		a.opaque("a range of file names")
	}
	return stream{file: a.absolute(name)}
}

// heredoc is the text of a heredoc or a here-string.
func (a *analysis) heredoc(r *syntax.Redirect) string {
	if r.Op == syntax.WordHdoc {
		text, _ := a.word(r.Word).Literal()
		return text
	}
	if r.Hdoc == nil {
		return ""
	}
	quoted := quotesHeredoc(r)
	var text strings.Builder
	for _, part := range r.Hdoc.Parts {
		switch literal, ok := part.(*syntax.Lit); {
		case ok && quoted:
			text.WriteString(literal.Value)
		case ok:
			text.WriteString(unescape(literal.Value, func(c byte) bool { return c == '$' || c == '`' || c == '\\' }))
		case text.Len() > MaxCommand:
			a.spend(maxSteps + 1)
		default:
			value := a.parts([]syntax.WordPart{part}, true)
			expanded, exact := value.Literal()
			if !exact && !value.hasUnknown() { // it stands for the names of files
				expanded += unknown
			}
			text.WriteString(strings.ReplaceAll(expanded, separator, " ")) // an array's elements
		}
	}
	if r.Op == syntax.DashHdoc {
		return withoutIndent(text.String())
	}
	return text.String()
}

// quotesHeredoc reports whether a delimiter is quoted, so that the text is taken as it stands.
func quotesHeredoc(r *syntax.Redirect) bool {
	return r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
}

func withoutIndent(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		plain.WriteString(strings.TrimLeft(line, "\t"))
	}
	return plain.String()
}

// unbang gives zsh's reading of ">! file" and ">>! file", in which the mark is
// part of the operator. To bash it is the name of the file, or its start.
func (a *analysis) unbang(s *syntax.Stmt) *syntax.Stmt {
	for i, r := range s.Redirs {
		first, ok := r.Word.Parts[0].(*syntax.Lit)
		if !ok || !strings.HasPrefix(first.Value, "!") || !strings.Contains(r.Op.String(), ">") || !a.asZsh() {
			continue
		}
		statement, redirect := *s, *r
		statement.Redirs = slices.Clone(s.Redirs)
		s, statement.Redirs[i] = &statement, &redirect
		if r.Word.Lit() == "!" {
			s.Cmd, redirect.Word = takeWordAfter(s.Cmd, r.Word)
			continue
		}
		redirect.Word = &syntax.Word{Parts: slices.Clone(r.Word.Parts)}
		redirect.Word.Parts[0] = &syntax.Lit{Value: first.Value[1:]}
	}
	return s
}

// takeWordAfter takes from a command the argument that follows a word. If there is none, it gives that word.
func takeWordAfter(command syntax.Command, word *syntax.Word) (syntax.Command, *syntax.Word) {
	call, ok := command.(*syntax.CallExpr)
	if !ok {
		return command, word
	}
	at := slices.IndexFunc(call.Args, func(argument *syntax.Word) bool { return argument.Pos().After(word.Pos()) })
	if at < 0 {
		return command, word
	}
	return &syntax.CallExpr{Assigns: call.Assigns, Args: slices.Concat(call.Args[:at], call.Args[at+1:])}, call.Args[at]
}
