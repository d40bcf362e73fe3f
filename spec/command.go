package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/frozen"
)

// maxFile bounds what appending can build, since every version is kept.
const maxFile = 64 << 10

// texts are the bytes of the contents that a scenario has written, by digest.
type texts struct{ frozen.Map[string, string] }

func (t texts) of(content checkpoint.Content) string {
	text, _ := t.Get(content.String())
	return text
}

func (t *texts) add(text string) checkpoint.Content {
	content := checkpoint.Text(text)
	t.Map = t.With(content.String(), text)
	return content
}

// worktree is where shell commands are tried out, since what each does depends on those before.
type worktree struct {
	disk  checkpoint.Disk
	git   repository
	texts texts
	now   time.Time
	// ops are what has been done to the disk.
	ops []checkpoint.Op
}

func (m Moment) worktree() worktree {
	return worktree{disk: m.State.Disk(), git: m.git, texts: m.texts, now: m.State.Now()}
}

// at is what a real path holds. One that only leads somewhere through a link holds nothing.
func (w worktree) at(name string) checkpoint.Node {
	if place, _ := w.disk.Lstat(name); place.Real == name {
		return place.Node
	}
	return checkpoint.Node{}
}

func (w *worktree) do(op checkpoint.Op) (err error) {
	w.disk, err = modelInternals.Do(w.disk, op, w.now)
	w.ops = append(w.ops, op)
	return err
}

func (w *worktree) runAll(commands []Step) error {
	for _, c := range commands {
		if err := w.run(c); err != nil {
			return fmt.Errorf("%s: %w", c.typed(), err)
		}
	}
	return nil
}

func (w *worktree) run(c Step) error {
	from, to := Absolute(c.Path), Absolute(c.To)
	if place, _ := w.disk.Stat(to); place.Node.Kind == checkpoint.Folder && c.To != "" && c.Verb != Symlink {
		to = path.Join(to, path.Base(from))
	}
	switch c.Verb {
	case Overwrite:
		return w.do(checkpoint.Write{Path: from, Content: w.texts.add(c.Content())})
	case Append:
		place, _ := w.disk.Stat(from) // Write reports what is wrong with the path
		text := w.texts.of(place.Node.Content) + c.Content()
		if len(text) > maxFile {
			return fmt.Errorf("%s grows past the limit of %d KiB", c.Path, maxFile>>10)
		}
		return w.do(checkpoint.Write{Path: from, Content: w.texts.add(text)})
	case Remove:
		return w.remove(c)
	case Move:
		return w.do(checkpoint.Move{From: from, To: to})
	case Copy, CopyTimes:
		return w.do(checkpoint.Copy{From: from, To: to, Preserve: c.Verb == CopyTimes})
	case HardLink:
		return w.do(checkpoint.Link{Target: from, Path: to})
	case Symlink:
		return w.do(checkpoint.Link{Target: c.Path, Path: to, Symbolic: true})
	case Chmod:
		return w.do(checkpoint.Chmod{Path: from, Mode: c.Mode})
	case Touch:
		return w.do(checkpoint.Touch{Path: from})
	case Mkdir:
		return w.do(checkpoint.Mkdir{Path: from})
	case GitReset:
		return w.reset(c.Text)
	case GitCheckout, GitRestore:
		return w.checkout(c)
	case GitBranch:
		return w.branch(c.Text)
	case GitClean:
		return w.clean(c.hasOption("x"))
	case Opaque:
		return w.runAll(c.Commands)
	default:
		return fmt.Errorf("unknown command %q", c.Verb)
	}
}

func (w *worktree) remove(c Step) error {
	place, err := w.disk.Lstat(Absolute(c.Path))
	missing := place.Node.Kind == checkpoint.Absent && !errors.Is(err, fs.ErrPermission)
	switch {
	case missing && strings.ContainsAny(c.Path, "*?{$~;|&<>"):
		return errors.New("scenarios have no wildcards, variables or other shell syntax: name each path")
	case missing && c.hasOption("f"):
		return nil
	}
	return w.do(checkpoint.Remove{Path: Absolute(c.Path)})
}

func (s Step) hasOption(letter string) bool {
	return slices.ContainsFunc(s.Words, func(options string) bool { return strings.Contains(options, letter) })
}

// typed is a command as the shell gets it, which leaves out what an opaque one does.
func (s Step) typed() string {
	if s.Verb == Opaque {
		return s.Text
	}
	return s.String()
}

// shell plays a Bash or a Bang step.
func (m *Moment) shell(step Step) error {
	w := m.worktree()
	if err := w.runAll(step.Commands); err != nil {
		return err
	}
	typed := make([]string, len(step.Commands))
	for i, c := range step.Commands {
		typed[i] = c.typed()
	}
	line := strings.Join(typed, " && ")
	if step.Verb == Bang {
		m.git, m.texts, m.Refusal = w.git, w.texts, nil
		return m.step(checkpoint.Bang{Command: line, Ops: w.ops})
	}
	if err := m.guard(step.By, step.Commands); err != nil {
		return err
	}
	if m.Refusal != nil {
		return m.refuse(step.By)
	}
	m.git, m.texts = w.git, w.texts
	return m.step(checkpoint.Change{By: step.By, Command: line, Ops: w.ops})
}
