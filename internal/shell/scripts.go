package shell

import "strings"

// These grammars accept the sed, awk and perl scripts that can only print.
// Whatever they do not know, they refuse.

const (
	digits    = "0123456789"
	nameBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + digits
	blanks    = " \t"
)

// scanner is the part of a script that is still to be read.
type scanner struct{ rest string }

// span reads all the leading bytes that are in a set.
func (s *scanner) span(set string) string {
	return s.advance(len(s.rest) - len(strings.TrimLeft(s.rest, set)))
}

func (s *scanner) advance(count int) string {
	read := s.rest[:min(count, len(s.rest))]
	s.rest = s.rest[len(read):]
	return read
}

// at reports whether the next byte is in a set.
func (s *scanner) at(set string) bool { return s.rest != "" && strings.Contains(set, s.rest[:1]) }

// accept reads a prefix, if it is there.
func (s *scanner) accept(prefix string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, prefix)
	return ok
}

// until reads up to a delimiter that no backslash escapes, and past it.
func (s *scanner) until(delimiter string) (text string, ok bool) {
	for i := 0; i < len(s.rest); i++ {
		switch s.rest[i : i+1] {
		case `\`:
			i++
		case delimiter:
			return s.advance(i + 1)[:i], true
		}
	}
	return s.advance(len(s.rest)), false
}

// regexp is like until, but a delimiter in a bracket expression does not count.
func (s *scanner) regexp(delimiter string) bool {
	for s.rest != "" {
		switch s.advance(1) {
		case delimiter:
			return true
		case "\n":
			return false
		case `\`:
			s.advance(1)
		case "[":
			s.brackets()
		}
	}
	return false
}

// brackets reads the rest of a bracket expression, such as [^]/[:digit:]].
func (s *scanner) brackets() {
	s.accept("^")
	s.accept("]")
	for s.rest != "" && !s.accept("]") {
		if s.advance(1) == "[" && s.at(":.=") {
			_, s.rest, _ = strings.Cut(s.rest[1:], s.rest[:1]+"]")
		}
	}
}

const sedDelimiters = "/|#,:@!%~;_+="

func sedOnlyPrints(script string) bool {
	s := &scanner{script}
	for {
		s.span(blanks + "\n;}")
		if s.rest == "" {
			return true
		}
		if !s.sedAddresses() || !s.sedCommand() {
			return false
		}
	}
}

func (s *scanner) sedAddresses() bool {
	for {
		s.span(digits + blanks + "$,~+!")
		if !s.accept("/") {
			return true
		}
		if !s.regexp("/") {
			return false
		}
		s.span("IM")
	}
}

func (s *scanner) sedCommand() bool {
	switch command := s.advance(1); {
	case command == "{":
		return true
	case listed("a i c", command): // text, to the end of the line
		s.until("\n")
		return true
	case listed("p P d D n N g G h H x z =", command):
	case listed("q Q l", command):
		s.span(digits + blanks)
	case listed(": b t T", command):
		s.span(blanks)
		s.span(nameBytes)
	case command == "s" && s.at(sedDelimiters):
		delimiter := s.advance(1)
		if !s.regexp(delimiter) || !s.plainUntil(delimiter, "\n") {
			return false
		}
		s.span(digits + "gpiImM")
	case command == "y" && s.accept("/"):
		from, to := s.plainUntil("/", "\n["), s.plainUntil("/", "\n[")
		if !from || !to {
			return false
		}
	default:
		return false
	}
	s.span(blanks)
	return s.rest == "" || s.at(";\n}")
}

// plainUntil is like until, for text that has none of some bytes, unless they follow a backslash.
func (s *scanner) plainUntil(delimiter, banned string) bool {
	text, ok := s.until(delimiter)
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.Contains(banned, text[i:i+1]) {
			return false
		}
	}
	return ok
}

const (
	awkKeywords  = "BEGIN END print printf if else for while do in next exit break continue delete"
	awkFunctions = "length substr index split sub gsub gensub match sprintf tolower toupper int sqrt exp log"
	// awkReserved would otherwise pass for variables.
	awkReserved = "system getline function func return case ARGV ARGC SYMTAB"
)

func awkOnlyPrints(script string) bool {
	s := &scanner{script}
	printing := false // in a print statement, where ">" redirects
	value := false    // after a value, where "/" divides
	for {
		s.span(blanks)
		afterValue := value
		value = true
		switch {
		case s.rest == "":
			return true
		case s.at(nameBytes):
			name := s.span(nameBytes)
			keyword := listed(awkKeywords, name)
			unknownCall := s.at("(") && !keyword && !listed(awkFunctions, name)
			if unknownCall || listed(awkReserved, name) || isDigit(name[0]) && strings.Trim(name, digits+"e") != "" {
				return false
			}
			printing, value = printing || listed("print printf", name), !keyword
		case s.accept(`"`):
			if !s.plainUntil(`"`, "\n") {
				return false
			}
		case s.accept("/"):
			if !s.awkSlash(afterValue) {
				return false
			}
			value = !afterValue
		case s.accept("++"), s.accept("--"), s.accept(")"), s.accept("]"):
		case s.at(";}"):
			s.advance(1)
			printing, value = false, false
		case s.accept("||"):
			value = false
		case s.at("\n{([$,.=!<~+-*%^?:&"), s.at(">") && !printing:
			s.advance(1)
			value = false
		default:
			return false
		}
	}
}

// awkSlash reads past a slash that divides, or else the regular expression that
// it starts. It refuses one that awks could end at different places.
func (s *scanner) awkSlash(divides bool) bool {
	if divides {
		s.span(blanks)
		return s.at(nameBytes + "$(=")
	}
	other := *s
	_, ok := other.until("/")
	return ok && s.regexp("/") && other.rest == s.rest
}

// perlOnlyPrints accepts substitutions, and print or next with a match for a condition.
func perlOnlyPrints(script string) bool {
	s := &scanner{script}
	for {
		s.span(blanks + "\n;")
		if s.rest == "" {
			return true
		}
		if !s.perlStatement() {
			return false
		}
		s.span(blanks)
		if s.rest != "" && !s.at(";") {
			return false
		}
	}
}

func (s *scanner) perlStatement() bool {
	switch word := s.span(nameBytes); {
	case word == "s" && s.at("/|#,:!%~"):
		delimiter := s.advance(1)
		pattern, replacement := s.perlText(delimiter), s.perlText(delimiter)
		if !pattern || !replacement {
			return false
		}
		s.span("gimsx")
	case !listed("print next", word):
		return false
	}
	s.span(blanks)
	if !s.accept("if /") && !s.accept("unless /") {
		return true
	}
	ok := s.perlText("/")
	s.span("imsx")
	return ok
}

// perlText reads a pattern or a replacement that interpolates nothing but captures.
func (s *scanner) perlText(delimiter string) bool {
	text, ok := s.until(delimiter)
	for inner := (&scanner{text}); ok && inner.rest != ""; {
		switch inner.advance(1) {
		case `\`:
			ok = !inner.at("c") // \c takes the next byte, even a backslash
			inner.advance(1)
		case "@":
			ok = false
		case "(":
			ok = !inner.accept("?{") && !inner.accept("??{") && !inner.accept("*{")
		case "$":
			ok = inner.perlCapture()
		}
	}
	return ok
}

// perlCapture reads what follows a "$", if that is a capture or the "$" is an anchor.
func (s *scanner) perlCapture() bool {
	braced := s.accept("{")
	name := s.span(digits + "&)|")
	if braced && (name == "" || !s.accept("}")) {
		return false
	}
	subscripted := s.at("[{") || strings.HasPrefix(s.rest, "->")
	return s.rest == "" || name != "" && !subscripted
}
