// Package guard holds a shell command's effects against the disk, and says what
// has to be saved before it runs, and what it would lose.
//
// What it fails to find is not lost for that: unless a command's changes are known
// in full, all of the project's uncommitted work is saved as well.
package guard

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/shell"
)

// Setting is where a command runs.
type Setting struct {
	Project string
	// Store is the folder that saved states are kept in.
	Store string
	// TooWide reports whether a folder, such as the home, must never be saved whole.
	TooWide func(folder string) bool
}

// Stakes are what a command could destroy.
type Stakes struct {
	Setting
	// Roots are where to look for it, with the help of Names.
	Roots []scan.Root
	// Folders are those that it may remove or change the mode of, without what is in them.
	Folders []string
	Threats []Threat
	// Beyond is what it destroys that cannot be saved.
	Beyond []history.Problem
	// Whole is set if it could change any file of the project.
	Whole bool

	changes []shell.Change
	targets []target
}

// target is some paths, as they are on the disk, that a command names.
type target struct {
	pattern shell.Pattern
	tree    bool
	files   shell.Files
	// sure is set if the command is known to destroy them, and mention if it merely
	// has a word that could be their path.
	sure, mention bool
	// source is the folder that is copied over this one, if one is. Only what that has too is destroyed.
	source string
}

// Assess works out the stakes of a command.
func Assess(ctx context.Context, effects shell.Effects, setting Setting) Stakes {
	s := Stakes{Setting: setting, Whole: !effects.Complete, changes: concrete(effects.Changes)}
	s.Threats = Threats(ctx, s.changes)
	for i, c := range s.changes {
		switch c.Kind {
		case shell.Touch, shell.Append, shell.DropRef:
			continue
		case shell.Preserve:
			s.takeStashed(c, s.changes[i+1:])
			continue
		case shell.Move:
			// What is moved is saved, but is not destroyed unless that happens where it arrives.
			departure := c
			departure.From, departure.Guess = "", c.Guess || !destroyedLater(c.Path.Root(), s.changes[i+1:])
			s.take(departure, c.From)
			removedLater := slices.ContainsFunc(s.changes[i:], func(later shell.Change) bool {
				return later.Kind == shell.Remove && later.Covers(c.Path.Root())
			})
			if removedLater {
				s.takeRepos(ctx, shell.Change{Kind: shell.Remove, Path: c.From, Tree: true, Stray: c.Stray, Guess: c.Guess})
			}
		case shell.Remove:
			s.takeRepos(ctx, c)
		default:
		}
		s.take(c, c.Path)
	}
	for _, mention := range effects.Mentions {
		for _, pattern := range expand(mention) {
			s.takeMention(pattern)
		}
	}
	s.dropPossibleSecrets(effects.Mentions)
	return s
}

// destroyedLater reports whether some changes destroy what has been moved to a path.
func destroyedLater(name string, later []shell.Change) bool {
	for i, c := range later {
		reaches := c.Path.Covers(name, c.Tree) || pathname.Within(name, c.Path.Root())
		switch c.Kind {
		case shell.Touch, shell.Append, shell.Chmod, shell.Preserve, shell.Unstage, shell.DropRef:
			continue
		case shell.Move:
			if c.From.Covers(name, c.Tree) {
				return destroyedLater(c.Path.Root(), later[i+1:])
			}
		default:
		}
		if reaches && isSure(c) {
			return true
		}
	}
	return false
}

// takeStashed treats a stash that takes ignored files as their removal, which it is once the stash is dropped.
func (s *Stakes) takeStashed(c shell.Change, later []shell.Change) {
	if c.In != shell.Stash || c.Files&shell.Ignored == 0 {
		return
	}
	dropped := slices.ContainsFunc(later, func(c shell.Change) bool {
		return c.Kind == shell.DropRef && isSure(c) && strings.HasPrefix(c.Ref, "stash")
	})
	c.Kind, c.Guess = shell.Remove, c.Guess || !dropped
	s.take(c, c.Path)
}

// dropPossibleSecrets keeps a state from recording an absent path that is named after a word of
// an opaque part. That word may be an option's value: `zip -P WORD a.zip` seems to write WORD.zip.
func (s *Stakes) dropPossibleSecrets(mentions []shell.Pattern) {
	words := map[string]bool{}
	for _, mention := range mentions {
		text, _ := mention.Literal()
		words[path.Base(text)] = true
	}
	s.Roots = slices.DeleteFunc(s.Roots, func(root scan.Root) bool {
		base := path.Base(root.Path)
		if root.Picky || !words[base] && !words[strings.TrimSuffix(base, path.Ext(base))] {
			return false
		}
		stat, err := host.StatOf(root.Path)
		return !stat.Exists && err == nil
	})
}

func isSure(c shell.Change) bool { return !c.Careful && !c.Guess && !c.Stray }

// take adds what a change could destroy at some paths.
func (s *Stakes) take(c shell.Change, pattern shell.Pattern) {
	if c.Kind == shell.Unstage {
		c.Files = shell.Tracked
	}
	sure := isSure(c) && c.Kind != shell.Unstage && c.Kind != shell.Chmod
	followsLink := c.Kind != shell.Move && (c.Kind != shell.Remove || c.Tree) // `rm -r link/` does
	for _, pattern := range slices.Compact([]shell.Pattern{onDisk(pattern, false), onDisk(pattern, followsLink)}) {
		name, exact := pattern.Literal()
		if !c.Careful || !c.Tree || !host.IsFolder(pattern.Root()) {
			t := target{pattern: pattern, tree: c.Tree, files: c.Files, sure: sure}
			if c.From != "" && c.Tree && exact && host.IsFolder(name) {
				t.source = c.From.Root()
			}
			s.targets = append(s.targets, t)
		}
		switch {
		case !exact:
			s.Roots = append(s.Roots, scan.Root{Path: pattern.Root(), Picky: true})
		case !host.IsFolder(name):
			s.takeFile(c, name)
		case !c.Tree:
			s.Folders = append(s.Folders, name)
		case s.TooWide(name):
			s.takeWide(c, name)
		default:
			s.Roots = append(s.Roots, scan.Root{Path: name})
		}
	}
}

// askGitFrom is the size from which a named file is worth asking git about, and not just saved.
const askGitFrom = 4 << 20

func (s *Stakes) takeFile(c shell.Change, name string) {
	node := host.Lstat(name)
	inPlace := c.Kind == shell.Write || c.Kind == shell.Copy || c.Kind == shell.Edit || c.Kind == shell.Chmod
	if node.Links > 1 && inPlace {
		s.Whole = true // its other names change too
	}
	needsGit := node.Content.Size() >= askGitFrom || c.Files == shell.Tracked
	s.Roots = append(s.Roots, scan.Root{Path: name, Committed: !needsGit})
}

// takeWide deals with a change to the tree of a folder that is never saved whole.
func (s *Stakes) takeWide(c shell.Change, folder string) {
	source, exact := c.From.Literal()
	switch {
	case c.Kind == shell.Copy && exact:
		entries, _ := host.ReadFolder(host.Real(source)) // nor can the command read it
		for _, entry := range entries {
			c.From = shell.Exactly(path.Join(source, entry.Name))
			s.take(c, shell.Exactly(path.Join(folder, entry.Name)))
		}
	case c.Files == shell.Tracked:
		s.Roots = append(s.Roots, scan.Root{Path: folder, Picky: true})
	case isSure(c) && c.Kind != shell.Chmod:
		s.Beyond = append(s.Beyond, history.Problem{Path: folder, Reason: "it is no project, and is never saved whole"})
	}
}

// takeMention adds a path that a command may be about, if it is there and could be changed.
func (s *Stakes) takeMention(pattern shell.Pattern) {
	if !host.Exists(pattern.Root()) {
		return
	}
	pattern = onDisk(pattern, true)
	root := pattern.Root()
	_, exact := pattern.Literal()
	switch stat, _ := host.StatOf(root); {
	case stat.Kind() != checkpoint.File && !stat.IsFolder():
		return
	case stat.IsFolder() && (s.TooWide(root) || exact && pathname.Within(root, s.Project)):
		return // "." is on too many command lines to mean every build folder
	case !host.Writable(root) && !host.Writable(path.Dir(root)):
		return
	}
	s.targets = append(s.targets, target{pattern: pattern, tree: true, mention: true})
	s.Roots = append(s.Roots, scan.Root{Path: root, Picky: true, Spare: true})
}

// takes reports whether a change to some classes of file takes a file of one class.
// nested is set if the file is in another repository than the change is for.
func takes(files shell.Files, class scan.Class, nested bool) bool {
	switch {
	case files == 0:
		return true
	case nested || class == scan.Worktree:
		return files&shell.Nested != 0
	case class == scan.Tracked:
		return files&shell.Tracked != 0
	case class == scan.Ignored:
		return files&shell.Ignored != 0
	}
	return files&shell.Untracked != 0
}

// Names says how much of a path the command names. It is for a [scan.Scanner].
func (s Stakes) Names(name string, class scan.Class) (reach scan.Reach) {
	for _, t := range s.targets {
		root := t.pattern.Root()
		switch {
		case !takes(t.files, class, false):
		case class == scan.Worktree && t.mention:
			// Another worktree does not become a part of the project by being mentioned.
		case t.pattern.Covers(name, t.tree) && (class != scan.Worktree || t.tree && !strings.Contains(string(t.pattern), "**")):
			return scan.All
		case pathname.Within(name, root) || pathname.Within(root, name) && t.goesBelow(name):
			reach = scan.Inside
		}
	}
	return reach
}

func (t target) goesBelow(folder string) bool {
	return strings.Contains(string(t.pattern), "**") || strings.Count(string(t.pattern), "/") > strings.Count(folder, "/")
}

// Destroys reports whether the command is known to destroy a file of some class, or all in a folder.
func (s Stakes) Destroys(name string, file scan.File) bool {
	return slices.ContainsFunc(s.targets, func(t target) bool {
		nested := file.Repo != "" && !pathname.Within(file.Repo, t.pattern.Root())
		if !t.sure || !takes(t.files, file.Class, nested) || !t.pattern.Covers(name, t.tree) {
			return false
		}
		return t.source == "" || host.Exists(t.source+strings.TrimPrefix(name, t.pattern.Root()))
	})
}

// Changes reports whether a path is among those that the command is seen to change, and not only mentions.
func (s Stakes) Changes(name string) bool {
	return slices.ContainsFunc(s.targets, func(t target) bool { return !t.mention && t.pattern.Covers(name, t.tree) })
}

// Destroyed is the first path that the command is known to destroy something at, or empty.
func (s Stakes) Destroyed() string {
	for _, t := range s.targets {
		if t.sure && host.Exists(t.pattern.Root()) {
			return t.pattern.Root()
		}
	}
	for _, t := range s.Threats {
		if t.loses {
			return t.Repo.Dir
		}
	}
	return ""
}
