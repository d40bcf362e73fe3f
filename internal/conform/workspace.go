package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/spec"
)

// Workspace is a temporary folder in which a Subject plays a scenario for real.
// It needs a POSIX shell.
type Workspace struct {
	// Project stands for spec.Project. Home is an empty folder that Tree leaves out.
	Project, Home string
}

// NewWorkspace makes the folders.
func NewWorkspace() (*Workspace, error) {
	dir, err := os.MkdirTemp("", "spectest")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	w := &Workspace{Project: filepath.Join(dir, "work", "project"), Home: filepath.Join(dir, "home")}
	return w, errors.Join(os.MkdirAll(w.Project, 0o755), os.Mkdir(w.Home, 0o755))
}

// Close removes them.
func (w *Workspace) Close() error { return host.RemoveScratch(filepath.Dir(w.Home)) }

// Run carries out a File step, or the commands of a Bash or Bang step.
func (w *Workspace) Run(step spec.Step) error {
	command := exec.CommandContext(context.Background(), "sh", "-c", "umask 022 && "+Script(step))
	command.Dir, command.Env = w.Project, []string{"PATH=/usr/bin:/bin"}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", Script(step), err, output)
	}
	return nil
}

// Script is a File, Bash or Bang step as a real command line, to run in the project.
func Script(step spec.Step) string {
	commands := step.Commands
	if step.Verb == spec.File {
		commands = []spec.Step{step}
		commands[0].Verb = spec.Overwrite
	}
	var parts []string
	for _, c := range commands {
		from, to := shellword.Path(c.Path), shellword.Path(c.To)
		line, makes := "", c.To
		switch c.Verb {
		case spec.Overwrite, spec.Append:
			line, makes = fmt.Sprintf("%s %s %s", printing(c.Content()), c.Verb, from), c.Path
		case spec.Touch:
			line, makes = "touch "+from, c.Path
		case spec.Symlink: // `ln -sf` would refuse a link to itself
			line = "rm -f " + to + " && ln -s -- " + shellword.Quote(c.Path) + " " + to
		case spec.Chmod:
			line = fmt.Sprintf("chmod %o %s", c.Mode, from)
		case spec.Opaque:
			line = cmp.Or(Script(c), "true")
		case spec.GitReset, spec.GitCheckout, spec.GitRestore, spec.GitBranch, spec.GitClean:
			line = "echo 'a workspace has no git repository' >&2 && false"
		default:
			line = strings.TrimSpace(program(c.Verb) + " " + from + " " + to)
		}
		if folder := path.Dir(makes); folder != "." {
			parts = append(parts, "mkdir -p "+shellword.Path(folder))
		}
		parts = append(parts, line)
	}
	return strings.Join(parts, " && ")
}

// printing is a command that prints exactly some bytes, in any POSIX shell.
func printing(content string) string {
	if content == "" {
		return ":"
	}
	if line, ok := strings.CutSuffix(content, "\n"); ok && isASCIILine(line) {
		return `printf '%s\n' ` + shellword.Quote(line)
	}
	var format strings.Builder
	for _, b := range []byte(content) {
		if b == '.' || 'a' <= b && b <= 'z' {
			format.WriteByte(b)
		} else {
			fmt.Fprintf(&format, `\%03o`, b)
		}
	}
	return "printf '" + format.String() + "'"
}

// program is how a command that takes only paths is run.
func program(verb spec.Verb) string {
	return map[spec.Verb]string{
		spec.Remove: "rm -rf", spec.Mkdir: "mkdir -p", spec.Move: "mv -f",
		spec.Copy: "cp", spec.CopyTimes: "cp -p", spec.HardLink: "ln -f",
	}[verb]
}

// Tree reads what is in and beside the project, less any .git.
func (w *Workspace) Tree() (Tree, error) {
	tree, top := Tree{}, filepath.Dir(w.Project)
	return tree, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == top || name == w.Project {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		} else if entry.Name() == ".git" {
			return nil
		}
		node := host.Lstat(pathname.From("", name))
		file := File{Mode: node.Mode, Folder: entry.IsDir(), HardLinked: node.Links > 1}
		if file.Folder && file.Mode == 0o777&^host.Umask() {
			file.Mode = folderMode // as the model's umask would have left it
		}
		if node.Kind == checkpoint.Symlink {
			file = File{Target: node.Target}
		} else if !file.Folder {
			data, err := os.ReadFile(name)
			if file.Text = string(data); err != nil {
				return err
			}
		}
		relative, err := filepath.Rel(w.Project, name)
		tree[filepath.ToSlash(relative)] = file
		return err
	})
}
