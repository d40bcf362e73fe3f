package spec

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/frozen"
	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shell"
)

// Refusal is the commit gate stopping a command: prewind's hook in block mode.
type Refusal struct {
	// Files hold uncommitted work that the command would destroy.
	Files []string
	// Commits is set if it would leave commits on no branch.
	Commits bool
}

// String names what would have been lost.
func (r Refusal) String() string {
	var lost []string
	for _, name := range r.Files {
		lost = append(lost, Relative(name))
	}
	if r.Commits {
		lost = append(lost, "commits that no other branch has")
	}
	return strings.Join(lost, ", ")
}

// gate is prewind's hook. The zero value is one that is not installed.
type gate struct {
	on bool
	// saved is what the floor has, by path and content.
	saved frozen.Map[string, coverage.Copy]
}

// guard decides about some commands that are about to run, and saves work if they may.
func (m *Moment) guard(by checkpoint.Actor, commands []Step) (err error) {
	m.Refusal = nil
	if !m.gate.on || by == checkpoint.Hand {
		return nil
	}
	w := m.worktree()
	if m.Refusal, err = w.refusal(commands); err != nil || m.Refusal != nil {
		return err
	}
	for _, top := range reach(commands) {
		m.save(top)
	}
	return nil
}

// reach lists the paths that some commands name. Git and opaque commands name the whole project.
func reach(commands []Step) (tops []string) {
	for _, c := range commands {
		tops = append(tops, Absolute(c.Path))
		if c.To != "" {
			tops = append(tops, Absolute(c.To))
		}
	}
	return tops
}

// refuse checks that an actor could have run a command now. One that is refused leaves no mark on the turn.
func (m Moment) refuse(by checkpoint.Actor) error {
	_, err := m.State.Step(checkpoint.Change{By: by})
	return err
}

func (m *Moment) saveProject() { m.save(Project) }

// save gives the floor what is at or under a path. Caches stay out, and build output unless it is named.
func (m *Moment) save(top string) {
	if !m.gate.on {
		return
	}
	w := m.worktree()
	ignored := w.ignored()
	for name, node := range w.disk.Under("/") {
		if node.Kind == checkpoint.Folder || !pathname.Within(top, name) || w.inCache(name, top) || top == Project && w.isOutput(name, ignored) {
			continue
		}
		if !w.isCommitted(name) {
			m.gate.saved = m.gate.saved.With(fmt.Sprint(name, node.Content, node.Target), coverage.Copy{Path: name, Node: node, Floor: true})
		}
	}
}

// refusal finds what some commands would lose. It gives each piece of uncommitted work a content
// of its own, runs the commands that the gate can see into, and looks for those contents.
func (w worktree) refusal(commands []Step) (*Refusal, error) {
	marks, before, ignored := map[string]string{}, w, w.ignored()
	tops := append(reach(commands), Project)
	for name, node := range before.disk.Under(Project) {
		isWork := node.Kind == checkpoint.File && node.Content.Size() > 0 && !before.isCommitted(name)
		found := slices.ContainsFunc(tops, func(top string) bool { return pathname.Within(top, name) && !before.inCache(name, top) })
		if isWork && found && !before.isOutput(name, ignored) && w.at(name).Holds(node) {
			// To git the mark is a comment, so that a .gitignore keeps its meaning.
			node.Content = w.texts.add(w.texts.of(node.Content) + "\n#\x00" + name + "\n")
			marks[node.Content.String()] = name
			_ = w.do(checkpoint.Put{Path: name, Node: node}) // the path is a real one
		}
	}
	for _, c := range commands {
		switch c.Verb {
		case Opaque:
			if err := w.checkOpaque(c.Text, marks); err != nil {
				return nil, err
			}
		case Append:
			_ = w.do(checkpoint.Touch{Path: Absolute(c.Path)})
		case GitReset, GitCheckout, GitRestore:
			// The gate does not see git replace an untracked file that is in its way. It saves that one.
			was := w
			_ = w.run(c)
			for name, node := range was.disk.Under(Project) {
				if !was.git.index.Has(name) && !w.at(name).Holds(node) {
					delete(marks, node.Content.String())
				}
			}
		default:
			_ = w.run(c) // it has run without the marks, which change no path
		}
	}
	for _, node := range w.disk.Under("/") {
		delete(marks, node.Content.String())
	}
	refusal := &Refusal{Commits: len(w.git.revisions()) < len(before.git.revisions())}
	for _, name := range marks {
		refusal.Files = append(refusal.Files, name)
	}
	if slices.Sort(refusal.Files); len(refusal.Files) == 0 && !refusal.Commits {
		return nil, nil //nolint:nilnil // the commands may run
	}
	return refusal, nil
}

// checkOpaque rejects a command that is given as opaque, but in which the real gate could see a loss.
func (w worktree) checkOpaque(command string, marks map[string]string) error {
	top := func(string) string { return Project }
	for _, change := range shell.Analyze(command, shell.Setting{Folder: Project, Home: path.Dir(Project), Top: top}).Changes {
		if change.Careful || slices.Contains([]shell.Kind{shell.Touch, shell.Append, shell.Chmod}, change.Kind) {
			continue
		}
		threatens := change.Kind == shell.DropRef
		for name, node := range w.disk.Under("/") {
			threatens = threatens || marks[node.Content.String()] != "" && change.Covers(name)
		}
		if threatens {
			return fmt.Errorf("the gate can see into %q, and may refuse it: write it without quotes, as commands that scenarios have", command)
		}
	}
	return nil
}

// isCommitted reports whether git has what a path holds, at that path.
func (w worktree) isCommitted(name string) bool {
	staged, _ := w.git.index.Get(name)
	return staged.Holds(w.at(name))
}

// inCache reports whether an untracked file is in a cache folder, at or below some path.
func (w worktree) inCache(name, top string) bool {
	for folder := path.Dir(name); pathname.Within(top, folder); folder = path.Dir(folder) {
		if ignore.IsCache(folder) && !w.git.hasFolder(folder, w.at(folder)) {
			return true
		}
	}
	return false
}

// isOutput reports whether a file, or a folder around it, is ignored and named like build output.
func (w worktree) isOutput(file string, ignored func(string) bool) bool {
	for name := file; !w.git.index.Has(file) && pathname.Within(Project, name); name = path.Dir(name) {
		if ignore.LooksLikeOutput(name, name != file) && ignored(name) {
			return true
		}
	}
	return false
}
