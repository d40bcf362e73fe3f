package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Printed is the one source of a command's standard output. Its program may still
// fail, or not be reached, while the command succeeds: an empty output proves nothing.
type Printed struct {
	Kind PrintedKind
	// Path is the file of a File. For a Status or a Diff it is the folder that the
	// printed paths are from, or empty if that is the top of the working tree.
	Path string
	// Folder is where the program ran.
	Folder string
	// After is how many of the Changes happen before it.
	After int
	// Lines is the most lines that are let through, or zero if all are.
	Lines int
}

// PrintedKind is what was printed.
type PrintedKind uint8

// The kinds of output.
const (
	File   PrintedKind = iota + 1 // the content of a file
	Status                        // git's short status of the whole working tree
	Diff                          // git's diff of the working tree against the index or HEAD
)

// quietPrograms print nothing, unless they are asked to with an option.
const quietPrograms = ": true false test [ sleep cd mkdir rmdir touch rm cp mv ln chmod truncate"

func (a *analysis) printed(pipelines [][]stage) *Printed {
	var loud []stage
	for _, pipeline := range pipelines {
		switch {
		case len(pipeline) == 0:
			return nil
		case a.silent(pipeline[len(pipeline)-1]):
		case loud != nil:
			return nil
		default:
			loud = pipeline
		}
	}
	if loud == nil || len(loud) > 2 || slices.ContainsFunc(loud, stage.isRedirected) {
		return nil
	}
	printed := a.printedBy(loud[0])
	if printed == nil || len(loud) == 1 {
		return printed
	}
	printed.Lines = a.headLines(loud[1])
	if printed.Lines <= 0 {
		return nil
	}
	return printed
}

func (s stage) isRedirected() bool {
	wires := s.wiring()
	return len(wires.inputs)+len(wires.outputs)+wires.others > 0
}

// silent reports whether a command is sure to write nothing to standard output.
func (a *analysis) silent(s stage) bool {
	switch {
	case len(s.Args) == 0:
		steering := func(assign *syntax.Assign) bool { return steers(assign.Name.Value) }
		return len(s.redirects) == 0 && !slices.ContainsFunc(s.Assigns, steering)
	case s.program == "" || listed("exec eval source .", s.program): // they can change the shell itself
		return false
	case s.diverted():
		return true
	case s.isRedirected() || !listed(quietPrograms+" sed git", s.program):
		return false
	}
	arguments, ok := a.spelt(s.Args[1:])
	switch {
	case !ok:
		return false
	case s.program == "sed":
		return s.end > s.redirected && a.substitution(s) != nil
	case s.program == "git":
		return silentGit(arguments)
	}
	given := grammar{open: true}.parse(arguments)
	return given.hasOnly("-a -d -e -f -p -r -R -s -x") && !slices.Contains(arguments, "-")
}

// diverted reports whether standard output goes to one file, or to nowhere, and nothing else takes its place.
func (s stage) diverted() bool {
	wires := s.wiring()
	if len(wires.outputs) != 1 {
		return false
	}
	last := s.redirects[len(s.redirects)-1]
	errorsFollow := last.Op == syntax.DplOut && last.N != nil && last.N.Value == "2" && last.Word.Lit() == "1"
	toFile := s.redirected > s.first || wires.outputs[0].Word.Lit() == "/dev/null"
	return toFile && (wires.others == 0 || wires.others == 1 && errorsFollow)
}

func silentGit(arguments []Pattern) bool {
	if len(arguments) == 0 {
		return false
	}
	verb := string(arguments[0])
	given := gitGrammar(verb).parse(arguments[1:])
	switch {
	case given.strange || given.has("-n -v --dry-run --verbose"):
		return false
	case listed("add mv restore", verb), verb == "checkout" && len(given.paths) > 0:
		return true
	case verb == "stash" && !listed("push save drop", given.operand(0)) && len(given.operands) > 0:
		return false
	}
	return listed("checkout switch reset clean rm commit stash", verb) && given.has("-q --quiet")
}

// printedBy is what one command prints, or nil if it is none of the known kinds.
func (a *analysis) printedBy(s stage) *Printed {
	folder, exact := s.folder.Literal()
	if s.doubtful || !exact || !listed("cat git", s.program) {
		return nil
	}
	arguments, _ := a.spelt(s.Args[1:])
	if s.program == "git" && len(arguments) > 0 && listed("-P --no-pager", string(arguments[0])) {
		arguments = arguments[1:]
	}
	printed := &Printed{Folder: folder, After: s.first}
	switch {
	case len(arguments) == 0:
	case s.program == "cat":
		printed.Kind, printed.Path = a.printedFile(s.folder, arguments)
	case arguments[0] == "status":
		printed.Kind, printed.Path = printedStatus(folder, arguments[1:])
	case arguments[0] == "diff" && plainDiff(arguments[1:]):
		printed.Kind = Diff
	}
	if printed.Kind == 0 {
		return nil
	}
	return printed
}

func (a *analysis) printedFile(folder Pattern, arguments []Pattern) (PrintedKind, string) {
	name, exact := folder.Join(a.portable(arguments[0])).Literal()
	option := strings.HasPrefix(string(arguments[0]), "-")
	if len(arguments) > 1 || !exact || option || strings.HasPrefix(name, "/dev/") {
		return 0, ""
	}
	return File, name
}

func printedStatus(folder string, arguments []Pattern) (PrintedKind, string) {
	format := slices.DeleteFunc(arguments, func(argument Pattern) bool {
		return listed("-u -uall -unormal --untracked-files --untracked-files=all", string(argument))
	})
	switch {
	case len(format) != 1:
	case listed("-s --short", string(format[0])):
		return Status, folder
	case listed("--porcelain --porcelain=v1", string(format[0])):
		return Status, ""
	}
	return 0, ""
}

func plainDiff(arguments []Pattern) bool {
	given := grammar{flags: "--no-color --no-ext-diff"}.parse(arguments)
	// Before "--", an operand may be a revision.
	operands := given.operands[:len(given.operands)-len(given.paths)]
	if len(operands) > 0 && operands[0] == "HEAD" {
		operands = operands[1:]
	}
	return !given.strange && all(operands, func(operand Pattern) bool { return surelyPath(string(operand)) })
}

// headLines is how many lines a use of head lets through. For anything else it is not positive.
func (a *analysis) headLines(s stage) int {
	if s.program != "head" {
		return 0
	}
	arguments, ok := a.literals(s.Args[1:])
	count := ""
	switch {
	case !ok:
	case len(arguments) == 0:
		count = "10"
	case len(arguments) == 2 && arguments[0] == "-n":
		count = arguments[1]
	case len(arguments) == 1 && strings.HasPrefix(arguments[0], "-"):
		count = strings.TrimPrefix(arguments[0][1:], "n")
	}
	lines, _ := strconv.Atoi(count)
	return lines
}
