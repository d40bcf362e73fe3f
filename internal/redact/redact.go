// Package redact shortens users' text for places where others may see it.
package redact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/prewind/prewind/internal/term"
)

const value = `("[^"]*"?|'[^']*'?|\S+)`

type rule struct {
	pattern     *regexp.Regexp
	replacement string
}

func rules(pairs ...string) func() []rule {
	return sync.OnceValue(func() (compiled []rule) {
		for i := 0; i < len(pairs); i += 2 {
			compiled = append(compiled, rule{regexp.MustCompile(pairs[i]), pairs[i+1]})
		}
		return compiled
	})
}

var credentials = rules(
	`(?i)\b(bearer|basic)\s+[^\s"']+`, "$1 ***",
	`(?i)([\w.-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth(?:orization)?|credentials?|cookie)[\w.-]*["']?(?:\s*[=:]\s*|\s+is\s+))`+value, "$1***",
	`(?i)(--?[\w-]*(?:pass(?:word|wd)?|secret|token|key|auth|user)\s+|\s-[ua]\s+|\bpassword\s+)`+value, "$1***",
	`(\b(?:mysql\w*|sshpass|login)\b.*\s-p\s?)`+value, "$1***",
	`(://)[^/\s]*@`, "$1***@",
	`\b(?:sk|pk|rk|ghp|gho|ghs|github_pat|glpat|xox[a-z]|npm|hf)[-_][\w-]{8,}|\bAKIA\w{12,}|\beyJ[\w.-]{10,}`, "***",
	`[\w+=-]*(?:[A-Za-z][\w+=-]*\d|\d[\w+=-]*[A-Za-z])[\w+=-]{16,}|[\w+=-]{16,}(?:[A-Za-z][\w+=-]*\d|\d[\w+=-]*[A-Za-z])[\w+=-]*`, "***",
)

const longest = 2000 // bytes that are looked at; the result is far shorter

func apply(text string, rules []rule) string {
	text = strings.ToValidUTF8(text[:min(len(text), longest)], "")
	for _, r := range rules {
		text = r.pattern.ReplaceAllString(text, r.replacement)
	}
	return text
}

// Prompt is the start of a prompt, with what looks like a credential masked.
func Prompt(text string, limit int) string { return term.Brief(apply(text, credentials()), limit) }
