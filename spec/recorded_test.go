package spec_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/recording"
)

func menusOf(r recording.Recording) (menus [][]string) {
	for _, event := range r.Events {
		if event.Do == "menu" {
			menus = append(menus, event.List)
		}
	}
	return menus
}

// previousIn is the session that a recorded menu offers. Each session of the recording has the prompt with its number.
func previousIn(r recording.Recording, menu []string) string {
	entry := regexp.MustCompile(`/resume (\S+) \(previous session\)`).FindStringSubmatch(strings.Join(menu, "\n"))
	for name, transcript := range r.Transcripts {
		if entry != nil && strings.Contains(name, entry[1]) {
			return regexp.MustCompile(`\[#p(\d)]`).FindStringSubmatch(transcript)[1]
		}
	}
	return "none"
}

func TestThePreviousSessionIsAsRecorded(t *testing.T) {
	r := recording.Named(t, "2.1.358/terminal-clear-twice")
	menus := menusOf(r)
	requireHolds(t, r.Name, "prompt\nclear\nprompt\nclear\nprompt\nexpect previous-session "+previousIn(r, menus[0])+
		"\nexit\nresume\nexpect previous-session "+previousIn(r, menus[1]))

	r = recording.Named(t, "2.1.358/terminal-previous-session")
	menus = menusOf(r)
	requireHolds(t, r.Name, "prompt\nprompt\nclear\nprompt\nexpect previous-session "+previousIn(r, menus[0])+
		"\nrewind previous-session\nexpect menu 1 2\nexpect previous-session "+previousIn(r, menus[1]))
}

func TestARefusedCommandsRowIsAsRecorded(t *testing.T) {
	r := recording.Named(t, "2.1.358/terminal-hook-refuses")
	menu := menusOf(r)[0]
	label := menu[slices.Index(menu, "step 2 [#p2]")+1]
	require.NotEqual(t, menu[0], label)
	requireHolds(t, r.Name, "gate on\nfile b x\nprompt\nedit a x\nprompt\nbash rm b\nexpect refused b\nprompt\nexpect row 2 \""+label+"\"")
}
