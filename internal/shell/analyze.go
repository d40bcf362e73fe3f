package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits, past which a command is opaque. Real ones stay far below them.
const (
	MaxCommand = 1 << 20 // bytes
	maxSteps   = 10_000  // commands and words, as loops and braces multiply them
	maxDepth   = 200     // of nesting
)

// Setting is where a command line starts. Its paths are absolute.
type Setting struct {
	Folder string
	Home   string // may be empty
	// Top returns the top of the git working tree around a folder. It is called
	// only for a git command that changes files or refs.
	Top func(folder string) string
}

// Analyze works out the effects of a command line, under bash or zsh.
func Analyze(command string, setting Setting) Effects {
	a := readAs(reading{}, command, setting)
	if a.ambiguous {
		a.merge(readAs(reading{zsh: true}, command, setting))
	} else if !strings.ContainsAny(command, alteredBytes) {
		a.noteContents()
	}
	if len(a.Opaque) > 0 {
		a.addLikely(command)
	}
	a.Complete = a.complete()
	return a.resolve(setting.Top)
}

// reading is one way to take a command. The zero value is as bash does, with nothing assumed.
type reading struct{ zsh, assuming bool }

// readAs is one reading of a command.
func readAs(r reading, command string, setting Setting) *analysis {
	a := &analysis{setting: setting, windows: isWindows(setting.Folder), traces: map[*syntax.Stmt]trace{}}
	a.scope = scope{folder: Exactly(setting.Folder), variables: map[string]Pattern{}, zsh: r.zsh}
	a.likely = likely{assuming: r.assuming, given: map[string][]Pattern{}, unresolved: map[string]bool{}}
	if setting.Home != "" {
		a.variables["HOME"] = Exactly(setting.Home)
	}
	a.Strict = true
	a.statements = a.script(command)
	return a
}

type analysis struct {
	Effects
	scope
	likely
	setting    Setting
	windows    bool
	statements []*syntax.Stmt
	functions  []string
	// traces say what became of each simple command.
	traces map[*syntax.Stmt]trace
	// heredocs are those that have not yet been searched for Mentions.
	heredocs []string
	// approximations are the patterns that stand for only some of their matches.
	approximations        []Pattern
	steps, depth, scanned int
	// merged is set once a branch or stash may have been taken in, so that
	// dropping one need lose nothing.
	merged bool
	// incomplete is set by whatever leaves the fast path.
	incomplete bool
	// ambiguous is set by whatever bash and zsh read differently.
	ambiguous bool
}

// scope is the shell's state at one point of the command.
type scope struct {
	folder Pattern
	// strays are where the shell is if some `cd` failed or never ran.
	strays    []Pattern
	pushed    []Pattern
	variables map[string]Pattern // those with a known value
	exported  []Pattern          // the values that the command put in the environment
	// maybe and guess mark each change that is made in this scope.
	maybe, guess bool
	zsh          bool
}

// stream is what is known of a command's input or output. The zero value is nothing.
type stream struct {
	paths   []Pattern // it is a list of some of these, as they would be written
	files   Files     // and they are of these classes
	text    *string   // it is this, in which some parts may be unknown
	file    Pattern   // it is this file's content
	patches []Pattern // it is a diff of these trees
}

func (a *analysis) opaque(what string) {
	if !slices.Contains(a.Opaque, what) {
		a.Opaque = append(a.Opaque, what)
	}
}

func (a *analysis) external(what string) {
	if !slices.Contains(a.External, what) {
		a.External = append(a.External, what)
	}
}

// spend counts work, and returns false once there has been too much.
func (a *analysis) spend(steps int) bool {
	a.steps += steps
	if a.steps > maxSteps || a.depth > maxDepth {
		a.opaque("a command past the limits of analysis")
		return false
	}
	return true
}

// script follows a text of shell commands, and returns them.
func (a *analysis) script(text string) []*syntax.Stmt {
	if len(text) > MaxCommand || strings.Count(text, "(")+strings.Count(text, "{") > 5*maxSteps { // the parser recurses
		a.spend(maxSteps + 1)
	}
	if !a.spend(1 + len(text)>>10) {
		a.mentionUnparsed(text)
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		a.opaque("a command that does not parse")
		a.mentionUnparsed(text)
		if !a.asZsh() {
			return nil
		}
		file, err = syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(text), "")
	}
	if err != nil {
		return nil
	}
	a.list(file.Stmts, stream{})
	return file.Stmts
}

func (a *analysis) list(statements []*syntax.Stmt, in stream) (out stream) {
	for _, statement := range statements {
		out = a.statement(statement, in)
	}
	if len(statements) != 1 {
		a.Strict = false
		return stream{}
	}
	return out
}

// subshell runs part of the command, whose changes to the shell are then lost.
func (a *analysis) subshell(part func()) {
	outer := a.scope
	a.variables = maps.Clone(a.variables)
	part()
	a.scope = outer
}

// perhaps runs a part that may not run, after which what it set is unknown.
func (a *analysis) perhaps(part func()) {
	maybe, variables := a.maybe, maps.Clone(a.variables)
	a.maybe = true
	part()
	a.maybe = maybe
	maps.DeleteFunc(a.variables, func(name string, value Pattern) bool { return variables[name] != value })
}

func (a *analysis) statement(s *syntax.Stmt, in stream) (out stream) {
	a.depth++
	defer func() { a.depth-- }()
	if !a.spend(1) {
		return out
	}
	s = a.unbang(s)
	t := trace{first: len(a.Changes), folder: a.folder, doubtful: a.maybe || len(a.strays) > 0}
	for _, redirect := range s.Redirs {
		in = a.redirect(redirect, in)
	}
	if s.Background {
		a.Background = true
		a.subshell(func() { a.command(s.Cmd, in) })
		return out
	}
	t.redirected = len(a.Changes)
	out = a.command(s.Cmd, in)
	if _, simple := s.Cmd.(*syntax.CallExpr); simple {
		t.end = len(a.Changes)
		a.traces[s] = t
	}
	return out
}

func (a *analysis) command(command syntax.Command, in stream) (out stream) {
	switch c := command.(type) {
	case nil:
	case *syntax.CallExpr:
		return a.call(c, in)
	case *syntax.BinaryCmd:
		return a.binary(c, in)
	case *syntax.Block:
		return a.list(c.Stmts, in)
	case *syntax.Subshell:
		a.subshell(func() { out = a.list(c.Stmts, in) })
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return a.statement(c.Stmt, in)
		}
	case *syntax.IfClause:
		a.Strict = false
		for ; c != nil; c = c.Else {
			a.perhaps(func() { a.list(c.Cond, in); a.list(c.Then, in) })
		}
	case *syntax.CaseClause:
		a.Strict = false
		a.word(c.Word)
		for _, item := range c.Items {
			a.words(item.Patterns)
			a.perhaps(func() { a.list(item.Stmts, in) })
		}
	case *syntax.WhileClause:
		a.Strict = false
		for range 2 { // the second pass sees what the first left unknown
			a.perhaps(func() { a.list(c.Cond, in); a.list(c.Do, in) })
		}
	case *syntax.ForClause:
		a.Strict = false
		a.loop(c, in)
	case *syntax.DeclClause:
		a.declare(c)
	case *syntax.FuncDecl:
		if c.Name != nil {
			a.functions = append(a.functions, c.Name.Value)
		}
		a.subshell(func() { // it may be called, even by the shell itself
			a.maybe, a.guess = true, true
			a.statement(c.Body, stream{})
		})
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause:
		a.nested(c)
	default:
		a.opaque("a coprocess")
	}
	return out
}

func (a *analysis) binary(c *syntax.BinaryCmd, in stream) (out stream) {
	switch c.Op {
	case syntax.AndStmt:
		// A chain nests to the left, and may be long.
		var rest []*syntax.Stmt
		first := c.X
		for rest = append(rest, c.Y); ; {
			inner, ok := first.Cmd.(*syntax.BinaryCmd)
			if !ok || inner.Op != syntax.AndStmt || len(first.Redirs) > 0 {
				break
			}
			first, rest = inner.X, append(rest, inner.Y)
		}
		before, strays, variables := a.strays, a.strays, a.variables
		for i, statement := range slices.Backward(append(rest, first)) {
			// Each link runs only where the one before it succeeded.
			a.strays = before
			if i == len(rest)-1 {
				variables = maps.Clone(a.variables)
			}
			a.statement(statement, in)
			strays = append(slices.Clip(strays), a.strays[min(len(before), len(a.strays)):]...)
			if !changesFolder(statement) {
				before = a.strays
			}
		}
		a.strays = strays
		maps.DeleteFunc(a.variables, func(name string, value Pattern) bool {
			old, ok := variables[name]
			return ok && old != value
		})
	case syntax.OrStmt:
		a.Strict = false
		a.statement(c.X, in)
		a.perhaps(func() { a.statement(c.Y, in) })
	default:
		a.Strict = false
		a.subshell(func() { out = a.statement(c.X, in) })
		out = a.lastOfPipeline(c.Y, out)
	}
	return out
}

// lastOfPipeline runs a part that bash puts in a subshell, and zsh does not.
func (a *analysis) lastOfPipeline(s *syntax.Stmt, in stream) (out stream) {
	var inner scope
	a.subshell(func() {
		out = a.statement(s, in)
		inner = a.scope
	})
	if (inner.folder != a.folder || !maps.Equal(inner.variables, a.variables)) && a.asZsh() {
		a.scope = inner
	}
	return out
}

func changesFolder(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && !s.Negated && len(call.Args) > 0 && listed("cd pushd popd", call.Args[0].Lit())
}

func (a *analysis) loop(c *syntax.ForClause, in stream) {
	values, name := []Pattern{unknown}, "_"
	over, ok := c.Loop.(*syntax.WordIter)
	if ok {
		name = over.Name.Value
	} else {
		a.nested(c.Loop)
	}
	if ok && over.InPos.IsValid() {
		values = a.words(over.Items)
	}
	for _, value := range values {
		passes := 1
		if _, exact := value.Literal(); !exact {
			passes = 2 // it stands for many values
		}
		for range passes {
			a.perhaps(func() {
				a.set(name, value)
				a.list(c.Do, in)
			})
		}
	}
}

// nested finds the commands inside something that is not followed itself.
func (a *analysis) nested(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			a.subshell(func() { a.list(n.Stmts, stream{}) })
		case *syntax.ProcSubst:
			a.subshell(func() { a.list(n.Stmts, stream{}) })
		case *syntax.ExtGlob:
			a.extendedGlob()
		case *syntax.Word:
			delete(a.variables, n.Lit()) // arithmetic can assign to a bare name
			return true
		default:
			return true
		}
		return false
	})
}
