package conform

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/restore"
	"github.com/prewind/prewind/spec"
)

// Observation is a step and what was seen after it.
type Observation struct {
	Step spec.Step
	Seen Seen
	// Prompts is how many the session has had by then.
	Prompts int
}

// Law is something that holds of any session, and that can be checked from the
// outside, without the model.
type Law struct {
	Sentence string
	// Check judges the last step of a history.
	Check func(history []Observation) error
	// Name is what LawsNamed and failures call it.
	Name string
}

// Laws returns the laws that hold of Claude Code.
func Laws() []Law {
	return []Law{
		{"only restoring code and changing files change files", onlyCodeRestoresWrite, "only-restores-write"},
		{"a restore changes only paths that an edit tool was used on", onRestore(untrackedStay), "untracked-stay"},
		{"a restore never writes through a link", onRestore(linksStay), "links-stay"},
		{"a restore never removes a folder", onRestore(foldersStay), "folders-stay"},
		{"a restore that is not ok changes nothing", onRestore(failuresChangeNothing), "failures-change-nothing"},
	}
}

// LawsNamed chooses among Laws, and one that Claude Code does not keep:
// "whole-tree", that a restore puts back every file of the project.
func LawsNamed(names ...string) ([]Law, error) {
	all := append(Laws(), Law{"a restore puts every file of the project back as it was at the prompt", wholeTree, "whole-tree"})
	var known []string
	for _, law := range all {
		known = append(known, law.Name)
	}
	chosen := []Law{}
	for _, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no law %q: choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[at])
	}
	return chosen, nil
}

// atPrompt is the tree as it was when a prompt was sent.
func atPrompt(history []Observation, prompt int) (tree Tree) {
	for _, o := range slices.Backward(history) {
		if o.Prompts < prompt {
			break
		}
		tree = o.Seen.Tree
		if o.Step.Verb == spec.Clear {
			break
		}
	}
	return tree
}

func wholeTree(history []Observation) error {
	last := history[len(history)-1]
	if !restoresCode(last.Step) || last.Seen.Status != restore.OK {
		return nil
	}
	then := atPrompt(history, last.Step.Number)
	for _, name := range differing(then, last.Seen.Tree) {
		if was, is := then[name], last.Seen.Tree[name]; !outsideProject(name) && (was.isFile() || is.isFile()) {
			return fmt.Errorf("%s is %s, but was %s", name, is, was)
		}
	}
	return nil
}

// changed lists the paths that the last step changed.
func changed(history []Observation) (names []string, before Tree) {
	if len(history) > 1 {
		before = history[len(history)-2].Seen.Tree
	}
	return differing(before, history[len(history)-1].Seen.Tree), before
}

func restoresCode(step spec.Step) bool {
	return step.Action() == restore.Code || step.Action() == restore.CodeAndConversation
}

func onlyCodeRestoresWrite(history []Observation) error {
	step := history[len(history)-1].Step
	if restoresCode(step) || slices.Contains([]spec.Verb{spec.File, spec.Edit, spec.Sed, spec.Bash, spec.Bang}, step.Verb) {
		return nil
	}
	if names, _ := changed(history); len(names) > 0 {
		return fmt.Errorf("%s changed", names[0])
	}
	return nil
}

// onRestore makes a law of a test of each path that a code restore changed.
func onRestore(judge func(history []Observation, name string, was, is File) error) func([]Observation) error {
	return func(history []Observation) error {
		last := history[len(history)-1]
		if !restoresCode(last.Step) {
			return nil
		}
		names, before := changed(history)
		for _, name := range names {
			if err := judge(history, name, before[name], last.Seen.Tree[name]); err != nil {
				return fmt.Errorf("%s changed, and %w", name, err)
			}
		}
		return nil
	}
}

// skipsLinks reports whether the scenario is for a version that does.
func skipsLinks(history []Observation) bool {
	if history[0].Step.Verb != spec.Version {
		return true
	}
	rules, _ := checkpoint.RulesFor(history[0].Step.Text) // the model has accepted it
	return rules.SkipsLinks
}

// untrackedStay goes by a file's own name, since a linked folder gives it
// several paths.
func untrackedStay(history []Observation, name string, _, is File) error {
	if is.Folder || !skipsLinks(history) || slices.ContainsFunc(history, func(o Observation) bool {
		return (o.Step.Verb == spec.Edit || o.Step.Verb == spec.Sed) && path.Base(o.Step.Path) == path.Base(name) &&
			tracks(o.Step.By)
	}) {
		return nil
	}
	return errors.New("was never edited")
}

func linksStay(history []Observation, _ string, was, _ File) error {
	if skipsLinks(history) && (was.Target != "" || was.HardLinked) {
		return errors.New("was a link")
	}
	return nil
}

func foldersStay(_ []Observation, _ string, was, _ File) error {
	if was.Folder {
		return errors.New("was a folder")
	}
	return nil
}

func failuresChangeNothing(history []Observation, _ string, _, _ File) error {
	if status := history[len(history)-1].Seen.Status; status != restore.OK {
		return fmt.Errorf("the status is %q", status)
	}
	return nil
}
