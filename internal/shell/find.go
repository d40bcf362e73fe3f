package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// find narrows what is found by names alone.
func find(c *call) {
	arguments := c.arguments
	for len(arguments) > 0 && listed("-H -L -P -E", string(arguments[0])) {
		arguments = arguments[1:]
	}
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i], _ = argument.Literal()
	}
	start := slices.IndexFunc(words, func(w string) bool { return strings.HasPrefix(w, "-") || listed("( !", w) })
	if start < 0 {
		start = len(words)
	}
	roots, prints, changes := orHere(arguments[:start]), true, len(c.Changes)
	for i := start; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-delete":
			c.each(Change{Kind: Remove, Maybe: true, Careful: slices.Contains(words, "-empty")}, found(roots, words[start:i])...)
		case listed("-fprint -fprint0 -fprintf -fls", word) && i+1 < len(words):
			c.each(Change{Kind: Write}, arguments[i+1])
		case listed("-printf -ls", word):
			prints = false
		case listed("-exec -ok -execdir -okdir", word):
			length := slices.IndexFunc(words[i:], func(w string) bool { return w == ";" || w == "+" })
			if length < 0 {
				return // find refuses to run
			}
			folder, paths := Pattern("."), found(roots, words[start:i])
			if strings.HasSuffix(word, "dir") {
				folder = unknown
			}
			for j := range paths {
				paths[j] = c.folder.Join(paths[j])
			}
			c.within(folder, func() { c.runOn(arguments[i+1:i+length], "{}", paths) })
			i, prints = i+length, false
		}
	}
	if len(c.Changes) > changes && (slices.Contains(c.arguments, "-L") || slices.Contains(words, "-follow")) {
		c.giveUp()
	}
	if c.out = (stream{}); prints {
		c.out.paths = found(roots, words[start:])
	}
}

// found is the paths that can pass some tests. That is all of them, unless every
// alternative asks for a name or only prunes.
func found(roots []Pattern, tests []string) (paths []Pattern) {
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
