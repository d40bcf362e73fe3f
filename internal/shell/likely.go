package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Some words are not known, but have a likely value: ${NOTES:-$HOME/notes} is its
// default unless the environment says otherwise. A command that changes such a path
// is opaque. It is then read again with the likely values, to learn where to look.

// likely is what a reading learns about the words that it cannot work out.
type likely struct {
	// assuming is set in the reading that takes likely values, and assumable once a word has one.
	assuming, assumable bool
	// given are the paths that each variable has held, of those that may lead out of the folder.
	given map[string][]Pattern
	// unresolved are the variables that were used where their value was not known.
	unresolved map[string]bool
}

// assume marks a point at which a word has a likely value, and reports whether this reading takes it.
func (l *likely) assume() bool {
	l.assumable = true
	return l.assuming
}

func (a *analysis) noteGiven(name string, value Pattern) {
	text := string(a.portable(value))
	leaves := strings.HasPrefix(text, "/") || strings.HasPrefix(text, "../")
	if leaves && len(a.given[name]) < maxMentions {
		a.given[name] = append(a.given[name], a.absolute(value))
	}
}

// addLikely adds the changes that the likely values give, and mentions the paths that
// an unresolved variable has held: after `test -d a && d=~/a || d=~/b`, $d is one of the two.
func (a *analysis) addLikely(command string) {
	last := a
	if a.assumable {
		last = readAs(reading{assuming: true}, command, a.setting)
		a.merge(last)
	}
	for _, name := range slices.Sorted(maps.Keys(last.unresolved)) {
		for _, value := range last.given[name] {
			a.mentionPath(value, maxMentions)
		}
	}
}

// endsInPwd reports whether the last of some commands prints the folder, as in $(cd .. && pwd).
func endsInPwd(statements []*syntax.Stmt) bool {
	if len(statements) == 0 {
		return false
	}
	last := statements[len(statements)-1]
	if chain, ok := last.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		last = chain.Y
	}
	call, ok := last.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == "pwd"
}
