package spec

import "slices"

// parseCommands reads commands that are joined by &&. One in quotes takes the rest of the line.
func parseCommands(words []word, end int) ([]Step, *fault) {
	var commands []Step
	for {
		if len(words) > 0 && words[0].quoted {
			last, bad := parseOpaque(words, end)
			return append(commands, last...), bad
		}
		and := slices.IndexFunc(words, func(w word) bool { return w.is("&&") })
		these, upTo := words, end
		if and >= 0 {
			these, upTo = words[:and], words[and].at
		}
		next, bad := parseCommand(these, upTo)
		commands = append(commands, next...)
		if bad != nil || and < 0 {
			return commands, bad
		}
		words = words[and+1:]
	}
}

func parseOpaque(words []word, end int) ([]Step, *fault) {
	for i, w := range words[1:] {
		if w.quoted && (words[i].is("&&") || i == 1 && words[i].is("does")) {
			return nil, &fault{at: w.at, problem: "a line can have only one command in quotes"}
		}
	}
	command, bad := parseForms(opaqueForms, words, end)
	return []Step{command}, bad
}

// parseCommand reads one command. An rm of several paths becomes one command for each.
func parseCommand(words []word, end int) (commands []Step, bad *fault) {
	for _, each := range splitRemoval(words) {
		command, bad := parseForms(commandForms, each, end)
		if bad != nil {
			return nil, advise(bad, words)
		}
		commands = append(commands, command)
	}
	return commands, nil
}

func splitRemoval(words []word) (commands [][]word) {
	if len(words) < 3 || !words[0].is("rm") {
		return [][]word{words}
	}
	head := words[:1]
	if words[1].isOption() {
		head = words[:2]
	}
	for _, operand := range words[len(head):] {
		commands = append(commands, append(slices.Clone(head), operand))
	}
	return commands
}

// advise says how to write a command that scenarios do not have.
func advise(bad *fault, words []word) *fault {
	isGit := len(words) > 1 && words[0].is("git") && bad.at == words[1].at
	switch {
	case isGit && (words[1].is("commit") || words[1].is("add")):
		bad.problem = "write `commit` as a step of its own, which adds the files too"
	case isGit || len(words) > 0 && bad.at == words[0].at:
		bad.wanted = append(bad.wanted, `any other command in quotes, as in "npm test" does nothing`)
	}
	return bad
}
