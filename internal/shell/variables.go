package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// harmlessVariables can be given to any known program.
const harmlessVariables = "LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI " +
	"GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME " +
	"GIT_COMMITTER_EMAIL GIT_COMMITTER_DATE GH_REPO GH_HOST GH_TOKEN GOOS GOARCH CGO_ENABLED"

// steeringVariables, and those that start with one of steeringPrefixes, change what
// the shell or a known program does. They may be exported already, so setting one is enough.
const (
	steeringVariables = "PATH IFS CDPATH GLOBIGNORE ENV HOME PWD SHELL SHELLOPTS PS4 PAGER MANPAGER MANOPT EDITOR " +
		"VISUAL BROWSER TAR_OPTIONS TAPE GZIP BZIP BZIP2 XZ_OPT UNZIP ZIPOPT POSIXLY_CORRECT CC CXX " +
		"NULLCMD READNULLCMD ZDOTDIR path cdpath fpath commands functions aliases galiases options"
	steeringPrefixes = "BASH LD_ DYLD_ GIT_ GH_ GO CGO_ LESS PERL RIPGREP_ RSYNC_ CURL_ NODE_ PYTHON XDG_"
)

func harmlessVariable(name string, value Pattern) bool {
	plainPager := listed("PAGER GIT_PAGER GH_PAGER", name) && (value == "" || value == "cat")
	noEditor := name == "GIT_EDITOR" && value == "true"
	return plainPager || noEditor || listed(harmlessVariables, name) || strings.HasPrefix(name, "LC_")
}

func steers(name string) bool {
	for prefix := range strings.FieldsSeq(steeringPrefixes) {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	// A name that is not plain may have a subscript, which the shell evaluates.
	return listed(steeringVariables, name) || !syntax.ValidName(name)
}

// set gives a variable of the shell a value, which may be unknown.
func (a *analysis) set(name string, value Pattern) {
	if steers(name) && !harmlessVariable(name, value) {
		a.opaque("setting " + name)
	}
	a.variables[name] = value
	a.noteGiven(name, value)
}

// export puts a variable in the environment of programs. Names in lower case
// are, by convention, the script's own.
func (a *analysis) export(name string, value Pattern) {
	own := name == strings.ToLower(name) && !steers(name)
	if !own && !harmlessVariable(name, value) {
		a.opaque("setting " + name)
	}
	a.exported = append(slices.Clip(a.exported), value)
}

// assigned is the value that an assignment gives.
func (a *analysis) assigned(assign *syntax.Assign) Pattern {
	value := a.word(assign.Value)
	if assign.Array != nil {
		return a.array(assign)
	}
	if assign.Index != nil {
		a.nested(assign.Index)
	}
	if assign.Naked || assign.Append || assign.Index != nil {
		a.noteGiven(assign.Name.Value, value)
		return unknown
	}
	return value
}

// arrayMark starts the value of an array, in which a separator then follows each
// element. To code that expects a single word, such a value is unknown.
const arrayMark = unknown + separator + separator

// array is the value that name=(…) or name+=(…) gives.
func (a *analysis) array(assign *syntax.Assign) Pattern {
	name, value := assign.Name.Value, Pattern(arrayMark)
	if assign.Append {
		value = a.variables[name]
	}
	_, known := value.elements()
	for _, element := range assign.Array.Elems {
		if element.Index != nil {
			a.nested(element.Index)
			known = false
		}
		if element.Value == nil {
			continue
		}
		for _, field := range a.words([]*syntax.Word{element.Value}) {
			a.noteGiven(name, field)
			known = known && len(value) < maxWord
			if known {
				value += field + separator
			}
		}
	}
	if !known {
		return unknown
	}
	return value
}

// elements are those of a variable's value, if it is an array.
func (p Pattern) elements() (elements []string, isArray bool) {
	list, isArray := strings.CutPrefix(string(p), arrayMark)
	elements = strings.Split(list, separator)
	return elements[:len(elements)-1], isArray
}

// declare is export, local, declare and their like.
func (a *analysis) declare(c *syntax.DeclClause) {
	for _, assign := range c.Args {
		if assign.Name == nil {
			if !listed("-a -A -p -r", string(a.word(assign.Value))) {
				a.opaque(c.Variant.Value)
			}
			continue
		}
		name := assign.Name.Value
		value, known := a.variables[name]
		if !known || !assign.Naked {
			value = a.assigned(assign)
		}
		a.set(name, value)
		if c.Variant.Value == "export" {
			a.export(name, value)
		}
	}
}
