package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// The primaries of find that change nothing, by how many arguments they take.
const (
	findFlags = "( ) ! , -a -and -daystart -depth -empty -executable -false -follow -ls -mount -nogroup -not " +
		"-nouser -o -or -print -print0 -prune -quit -readable -true -writable -xdev"
	findValued = "-amin -atime -cmin -ctime -fstype -gid -group -ilname -iname -inum -ipath -iregex -iwholename " +
		"-links -lname -maxdepth -mindepth -mmin -mtime -name -newer -newerct -newermt -path -perm -printf -regex " +
		"-regextype -samefile -size -type -uid -user -wholename -xtype"
)

// find narrows what is found by names alone.
func find(c *call) {
	arguments := c.arguments
	for len(arguments) > 0 && listed("-H -L -P -E", string(arguments[0])) {
		arguments = arguments[1:]
	}
	start := slices.IndexFunc(arguments, func(p Pattern) bool {
		return strings.HasPrefix(string(p), "-") || listed("( !", string(p))
	})
	if start < 0 {
		start = len(arguments)
	}
	roots, before := orHere(arguments[:start]), len(c.Changes)
	tests, prints := c.findActions(roots, arguments[start:])
	changed := len(c.Changes) > before
	followsLinks := slices.Contains(c.arguments, "-L") || slices.Contains(tests, "-follow")
	given := grammar{}.parse(roots)
	if given.strange || given.wild && !changed || changed && followsLinks {
		c.giveUp()
	}
	c.out = stream{}
	if prints {
		c.out.paths = c.found(roots, tests)
	}
}

// findActions follows an expression. It returns its tests, and whether only the paths are printed.
func (c *call) findActions(roots, expression []Pattern) (tests []string, prints bool) {
	prints = true
	for len(expression) > 0 {
		primary, rest := string(expression[0]), expression[1:]
		taken := 0
		switch {
		case primary == "-delete":
			change := Change{Kind: Remove, Maybe: true, Careful: slices.Contains(tests, "-empty")}
			c.each(change, c.found(roots, tests)...)
		case listed("-exec -ok -execdir -okdir", primary):
			taken = c.findExec(primary, rest, c.found(roots, tests))
			tests, prints = append(tests, primary), false
		case listed("-fprint -fprint0 -fls -fprintf", primary) && len(rest) > 0:
			c.each(Change{Kind: Write}, rest[0])
			taken = 1
		case listed(findValued, primary) && len(rest) > 0:
			value, _ := rest[0].Literal()
			tests, taken = append(tests, primary, value), 1
		case listed(findFlags, primary):
			tests = append(tests, primary)
		default:
			c.giveUp()
			tests = append(tests, unknown)
		}
		prints = prints && !listed("-printf -ls", primary)
		expression = rest[taken:]
	}
	return tests, prints
}

// findExec runs the command of an -exec on some paths, and returns how many arguments it took.
func (c *call) findExec(primary string, arguments, paths []Pattern) int {
	folder := Pattern(".")
	if strings.HasSuffix(primary, "dir") {
		folder = unknown
	}
	placed := make([]Pattern, len(paths))
	for i, name := range paths {
		placed[i] = c.absolute(name)
	}
	if slices.ContainsFunc(paths, c.isApproximate) {
		c.approximate(placed)
	}
	for i, argument := range arguments {
		if argument.hasUnknown() { // it may end the command, and start an action
			c.giveUp()
		}
		if argument == ";" || argument == "+" && i > 0 && arguments[i-1] == "{}" {
			c.within(folder, func() { c.runOn(arguments[:i], "{}", placed) })
			return i + 1
		}
	}
	return len(arguments) // find refuses to run
}

// found is the paths that can pass some tests. They are approximate unless every test is followed.
func (c *call) found(roots []Pattern, tests []string) []Pattern {
	if !c.spend(len(roots) * (1 + len(tests)) / 16) {
		return nil
	}
	if followed(tests) {
		return candidates(roots, tests)
	}
	return c.approximate(candidates(roots, tests))
}

// followed reports whether candidates leaves out all that some tests do. That is
// so for one name, or a choice of names in brackets, among all files.
func followed(tests []string) bool {
	names, choices := 0, 0
	for i := 0; i < len(tests); i++ {
		switch test := tests[i]; {
		case listed("-name -iname", test):
			names, i = names+1, i+1
		case test == "-type" && tests[i+1] == "f", test == "-mindepth" && tests[i+1] == "1":
			i++
		case listed("-o -or", test) && slices.Contains(tests[:i], "("):
			choices++
		case !listed("( ) -a -and -depth -print -print0", test):
			return false
		}
	}
	return names == choices+1 || names+choices == 0
}

// candidates is the paths that can pass some tests. That is all of them, unless every
// alternative asks for a name or only prunes.
func candidates(roots []Pattern, tests []string) (paths []Pattern) {
	var names []Pattern
	narrowed := false
	for i, test := range append(slices.Clip(tests), "-o") {
		negated := i > 0 && listed("! -not", tests[i-1])
		switch {
		case listed("-o -or ,", test) && !narrowed, test == "(" && negated:
			return under(roots)
		case listed("-o -or ,", test):
			narrowed = false
		case test == "-prune":
			narrowed = true
		case listed("-name -iname", test) && !negated && i+1 < len(tests) && !strings.Contains(tests[i+1], unknown):
			name := tests[i+1]
			if test == "-iname" {
				name = anyCase(name)
			}
			names, narrowed = append(names, Pattern(name)), true
		}
	}
	if len(names) == 0 {
		return under(roots)
	}
	for _, root := range roots {
		for _, name := range names {
			paths = append(paths, root+"/**/"+name)
			if text, _ := root.Literal(); name.Matches(path.Base(text), true) && text != "." {
				paths = append(paths, root)
			}
		}
	}
	return paths
}

func anyCase(name string) string {
	if strings.ContainsAny(name, `[\`) {
		return "*"
	}
	var pattern strings.Builder
	for _, r := range name {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper {
			pattern.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}
