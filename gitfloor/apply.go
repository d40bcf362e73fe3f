package gitfloor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

// Apply carries a plan out. It first saves all that it is about to change, as
// the state that it returns, and leaves alone whatever it could not save. The
// problems are what it could not do; with an error, it changed nothing.
func (s Store) Apply(ctx context.Context, plan Plan, note string) (undo State, problems []Problem, err error) {
	r := request{survey: s.newSurvey()}
	for _, change := range plan.Files {
		r.files = append(r.files, change.Path)
	}
	for _, change := range plan.repos {
		r.scope = append(r.scope, change.dir)
		for _, moved := range change.refs {
			if moved.Name != stashRef {
				r.threats = append(r.threats, threats(ctx, []shell.Change{{Kind: shell.DropRef, Path: shell.Exactly(change.dir), Ref: moved.Name, NewRef: moved.Commit}})...)
			}
		}
	}
	// A restore of many files must not be refused for its own undo's size.
	roomy := s
	roomy.Limits.StateFiles += len(plan.Files)
	if undo, err = roomy.save(ctx, Label{Occasion: BeforeRestore, Project: plan.Project, Note: note}, r); err != nil {
		return undo, nil, fmt.Errorf("nothing was changed, since the present state could not be saved first: %w", err)
	}
	a := applier{Store: s, saved: map[string]file{}, folders: map[string]bool{}}
	for _, f := range undo.manifest.Files {
		a.saved[string(f.Path)] = f
	}
	for _, f := range plan.folders {
		a.folders[string(f.Path)] = true
	}
	// From here on it runs to the end: half a restore would be worse.
	ctx = context.WithoutCancel(ctx)
	err = s.locked(ctx, false, func() error {
		for _, change := range plan.repos {
			a.report(change.dir, a.restoreRepo(ctx, change))
		}
		a.restoreFiles(ctx, plan)
		return nil
	})
	return undo, a.problems, err
}

type applier struct {
	Store
	saved    map[string]file // what each path held just now
	folders  map[string]bool // that the state has
	problems []Problem
}

func (a *applier) report(path string, err error) {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		a.problems = append(a.problems, Problem{path, err.Error()})
	}
}

func (a *applier) restoreFiles(ctx context.Context, plan Plan) {
	// Deletions come first, since a file may be where a folder has to go.
	for _, change := range plan.Files {
		if change.Delete {
			a.report(change.Path, a.remove(change.Path, plan.Project))
		}
	}
	for _, f := range plan.folders {
		err := makeFolders(string(f.Path))
		if err == nil {
			err = os.Chmod(host.Native(string(f.Path)), f.permissions()|0o700)
		}
		a.report(string(f.Path), err)
	}
	writes := slices.DeleteFunc(slices.Clone(plan.Files), func(c FileChange) bool { return c.Delete })
	failures := make([]error, len(writes))
	var stored []int
	var ids []string
	for i, change := range writes {
		if failures[i] = errors.New("the store has lost its content"); change.from == "" && change.copy == "" {
			stored, ids = append(stored, i), append(ids, change.wanted.Blob)
		}
	}
	err := a.repo().Objects(ctx, ids, func(id string, _ int64, data io.Reader) error {
		for writes[stored[0]].wanted.Blob != id {
			stored = stored[1:]
		}
		failures[stored[0]], stored = a.write(writes[stored[0]], func(to io.Writer) error { _, err := io.Copy(to, data); return err }), stored[1:]
		return nil
	})
	a.report(host.Path("", a.Dir), err)
	host.Each(len(writes), func(i int) {
		if change := writes[i]; change.from != "" || change.copy != "" {
			failures[i] = a.write(change, func(to io.Writer) error { return a.Read(ctx, change, to) })
		}
	})
	for i, failure := range failures {
		a.report(writes[i].Path, failure)
	}
}

// Read copies out the content that a change would write: for a symlink, its target.
func (s Store) Read(ctx context.Context, change FileChange, to io.Writer) error {
	source, arguments := s.repo(), []string{"cat-file", "blob", change.wanted.Blob}
	switch {
	case change.Delete:
		return nil
	case change.copy != "":
		file, _, err := host.Open(host.Native(change.copy))
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(to, file)
		return err
	case change.from != "":
		// A committed file comes out as a checkout would give it, filters and all.
		if source = (git.Repo{Dir: change.from}); change.wanted.Mode != linkMode {
			arguments = []string{"cat-file", "--filters", "--path=" + source.Relative(change.Path), change.wanted.Blob}
		}
	}
	var complaints bytes.Buffer
	command := source.Command(ctx, arguments...)
	command.Stdout, command.Stderr = to, &complaints
	return git.Explain(command.Run(), "cat-file", complaints.String())
}

// safe refuses a path whose present content is not in the state saved just now.
func (a *applier) safe(path string) error {
	if host.Own(path) != path {
		return errors.New("a folder on the way to it is a symlink now")
	}
	if now := host.Lstat(path); now.Kind != checkpoint.Absent && now.Kind != checkpoint.Folder && !holds(path, now, a.saved[path]) {
		return errors.New("what is there now could not be saved first, or has just changed")
	}
	return nil
}

func (a *applier) remove(name, project string) error {
	if err := a.safe(name); err != nil {
		return err
	}
	err := os.Remove(host.Native(name))
	// As git does, take away the folders that this leaves empty.
	for folder := path.Dir(name); folder != project && host.Within(project, folder) && !a.folders[folder] && !isWorkingFolder(folder); folder = path.Dir(folder) {
		if os.Remove(host.Native(folder)) != nil {
			break
		}
	}
	return err
}

func isWorkingFolder(folder string) bool { return host.SameFolder(".", host.Native(folder)) }

// makeFolders is MkdirAll that goes through no symlink.
func makeFolders(folder string) error {
	if host.Real(folder) != folder || host.Lstat(folder).Kind == checkpoint.Symlink {
		return errors.New("a folder on the way to it is a symlink now")
	}
	return os.MkdirAll(host.Native(folder), 0o777)
}

// write replaces a path in one step, and so never writes into a link.
func (a *applier) write(change FileChange, fill func(io.Writer) error) (err error) {
	if err := makeFolders(path.Dir(change.Path)); err != nil {
		return err
	}
	temporary := host.Native(path.Join(path.Dir(change.Path), ".prewind-"+rand.Text()[:10]))
	if change.wanted.Mode == linkMode {
		var target strings.Builder
		if err = fill(&target); err == nil {
			err = os.Symlink(target.String(), temporary)
		}
	} else {
		var file *os.File
		if file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
		err = errors.Join(fill(file), file.Chmod(change.wanted.permissions()), file.Close())
	}
	if err == nil {
		err = a.safe(change.Path)
	}
	if err == nil && host.Lstat(change.Path).Kind == checkpoint.Folder {
		err = removeEmpty(change.Path)
	}
	if err == nil {
		err = os.Rename(temporary, host.Native(change.Path))
	}
	if err != nil {
		_ = os.Remove(temporary) // the first error is the one to report
	}
	return err
}

// removeEmpty removes a folder that has nothing in it but empty folders.
func removeEmpty(folder string) error {
	entries, err := os.ReadDir(host.Native(folder))
	for _, entry := range entries {
		if !entry.IsDir() {
			return errors.New("a folder with files in it is there now")
		} else if err := removeEmpty(path.Join(folder, entry.Name())); err != nil {
			return err
		}
	}
	return cmp.Or(err, os.Remove(host.Native(folder)))
}

func (a *applier) restoreRepo(ctx context.Context, change repoChange) error {
	repo := git.Repo{Dir: change.dir, Config: []string{"user.name=prewind", "user.email=prewind"}}
	feed := func(blob string, arguments ...string) (string, error) {
		data, err := a.repo().Run(ctx, "cat-file", "blob", blob)
		if err != nil {
			return "", err
		}
		return repo.Feed(ctx, data, arguments...)
	}
	var failures error
	for _, saved := range change.refs {
		var err error
		if saved.Pack != "" {
			_, err = feed(saved.Pack, "unpack-objects", "-q")
		}
		arguments := []string{"update-ref", "-m", "prewind restore", saved.Name, saved.Commit}
		if saved.Name == stashRef {
			arguments = []string{"stash", "store", "--quiet", "--message", saved.Message, saved.Commit}
		}
		if err == nil {
			_, err = repo.Run(ctx, arguments...)
		}
		failures = errors.Join(failures, err)
	}
	if change.reset != "" && failures == nil {
		_, failures = repo.Run(ctx, "read-tree", change.reset)
	}
	for _, f := range change.staged {
		relative := repo.Relative(string(f.Path))
		arguments, err := []string{"update-index", "--force-remove", "--", relative}, error(nil)
		if f.Blob != "" {
			id := f.Blob
			if _, missing := repo.Run(ctx, "cat-file", "-e", id); missing != nil {
				id, err = feed(f.Blob, "hash-object", "-w", "--no-filters", "--stdin")
			}
			arguments = []string{"update-index", "--add", "--replace", "--cacheinfo", f.Mode, strings.TrimSpace(id), relative}
		}
		if err == nil {
			_, err = repo.Run(ctx, arguments...)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
