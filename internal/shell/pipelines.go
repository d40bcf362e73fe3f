package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Once the changes are known, a second pass adds what the command wrote and
// printed. It takes only pipelines of simple commands that run at most once, and
// only if bash and zsh read the whole command alike.

// alteredBytes do not come through the parser, or through a Pattern, as they are.
const alteredBytes = "\r" + unknown + separator

// trace is what the first pass made of a simple command.
type trace struct {
	// Changes[first:redirected] are by its redirections, and Changes[redirected:end] by its program.
	first, redirected, end int
	folder                 Pattern
	// doubtful is set if it may not run, or may run in another folder.
	doubtful bool
}

// stage is one simple command of a pipeline.
type stage struct {
	trace
	*syntax.CallExpr
	redirects []*syntax.Redirect
	// program is empty if it is not known, or if a variable may steer it.
	program string
}

func (a *analysis) noteContents() {
	if a.Background || a.steps > maxSteps {
		return
	}
	pipelines := a.pipelines(nil, a.statements...)
	for _, pipeline := range pipelines {
		a.noteWritten(pipeline)
	}
	a.Printed = a.printed(pipelines)
}

// pipelines adds those of some statements to a list. An empty one stands for a part that is not followed.
func (a *analysis) pipelines(list [][]stage, statements ...*syntax.Stmt) [][]stage {
	for _, s := range statements {
		if parts := inner(s); parts != nil {
			list = a.pipelines(list, parts...)
		} else {
			list = append(list, a.stages(s))
		}
	}
	return list
}

// inner is the statements that a compound one runs in turn, each at most once. For any other it is nil.
func inner(s *syntax.Stmt) (parts []*syntax.Stmt) {
	if len(s.Redirs) > 0 {
		return nil
	}
	switch c := s.Cmd.(type) {
	case *syntax.Block:
		return c.Stmts
	case *syntax.Subshell:
		return c.Stmts
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			parts = slices.Concat(parts, c.Cond, c.Then)
		}
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
			return []*syntax.Stmt{c.X, c.Y}
		}
	}
	return parts
}

// stages are the commands of a pipeline, or nil unless all of them are simple.
func (a *analysis) stages(s *syntax.Stmt) []stage {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		t, traced := a.traces[s]
		if traced {
			return []stage{{t, c, s.Redirs, a.programOf(c)}}
		}
	case *syntax.BinaryCmd:
		if c.Op != syntax.Pipe || len(s.Redirs) > 0 {
			return nil
		}
		left, right := a.stages(c.X), a.stages(c.Y)
		if left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

func (a *analysis) programOf(c *syntax.CallExpr) string {
	if len(c.Args) == 0 || len(c.Assigns) > 0 || slices.Contains(a.functions, c.Args[0].Lit()) {
		return ""
	}
	return c.Args[0].Lit()
}

// spelt expands words that hold nothing but text, wildcards and a leading "~/".
func (a *analysis) spelt(words []*syntax.Word) (fields []Pattern, ok bool) {
	if !all(words, spelledOut) {
		return nil, false
	}
	return a.words(words), true
}

// literals are the texts of some words, if they depend on nothing outside the command.
func (a *analysis) literals(words []*syntax.Word) (texts []string, ok bool) {
	fields, ok := a.spelt(words)
	if !ok || slices.ContainsFunc(words, startsAtHome) {
		return nil, false
	}
	for _, field := range fields {
		text, exact := field.Literal()
		if !exact {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

func startsAtHome(word *syntax.Word) bool {
	first, ok := word.Parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(first.Value, "~/")
}

func spelledOut(word *syntax.Word) bool {
	for i, part := range word.Parts {
		plain := false
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if i == 0 {
				text = strings.TrimPrefix(text, "~/")
			}
			plain = !strings.ContainsAny(text, "~{}[$\n")
		case *syntax.SglQuoted:
			plain = !p.Dollar
		case *syntax.DblQuoted:
			plain = !p.Dollar && unexpanded(p.Parts)
		}
		if !plain {
			return false
		}
	}
	return true
}

// unexpanded reports whether neither shell expands anything in some parts. Only zsh knows $=name
// and its like, and the parser misses a line's continuation if it follows an escaped backslash.
func unexpanded(parts []syntax.WordPart) bool {
	return all(parts, func(part syntax.WordPart) bool {
		text, ok := part.(*syntax.Lit)
		if !ok {
			return false
		}
		dollar := text.Value == "$" // the parser may set it apart from what follows
		has := func(sign string) bool { return strings.Contains(text.Value, sign) }
		return !dollar && !slices.ContainsFunc([]string{"$=", "$~", "$^", "$+", `\\\` + "\n"}, has)
	})
}

// wiring is a command's redirections, sorted out.
type wiring struct {
	inputs, outputs []*syntax.Redirect
	// others counts the rest, except those that discard standard error.
	others int
}

func (s stage) wiring() (w wiring) {
	for _, r := range s.redirects {
		reads := r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc || r.Op == syntax.WordHdoc || r.Op == syntax.RdrIn
		writes := r.Op == syntax.RdrOut || r.Op == syntax.AppOut || r.Op == syntax.RdrClob
		switch {
		case reads && r.N == nil:
			w.inputs = append(w.inputs, r)
		case writes && (r.N == nil || r.N.Value == "1"):
			w.outputs = append(w.outputs, r)
		case !writes || r.N.Value != "2" || r.Word.Lit() != "/dev/null":
			w.others++
		}
	}
	return w
}
