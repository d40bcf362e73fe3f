package gitfloor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/shell"
)

const stashRef = "refs/stash"

// listRefs lists a repository's branches, and its stash from the newest entry on.
func listRefs(ctx context.Context, r git.Repo) (refs []ref) {
	listing, _ := r.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", stashRef) // a broken repository has none
	for line := range strings.Lines(listing) {
		if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); name != stashRef {
			refs = append(refs, ref{Name: name, Commit: commit})
		} else {
			refs = append(refs, listStash(ctx, r)...)
		}
	}
	return refs
}

func listStash(ctx context.Context, r git.Repo) (entries []ref) {
	log, _ := r.Run(ctx, "log", "--walk-reflogs", "--format=%H %gs", stashRef, "--") // it fails when there is no stash
	for line := range strings.Lines(log) {
		commit, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries = append(entries, ref{Name: stashRef, Commit: commit, Message: message})
	}
	return entries
}

// threat is a ref that a command would drop or move.
type threat struct {
	dir string
	ref
	// others are the revisions that will still be there, as rev-list takes them.
	others []string
	// loses is set if the command does not itself take care of what the ref led to.
	loses bool
	// alone is set if no other ref leads to some of its commits. A merge or a rebase
	// does not count: the reflog keeps what it leaves.
	alone bool
}

// threats finds the refs that some changes would drop, with commits that no
// other ref leads to.
func threats(ctx context.Context, changes []shell.Change) (found []threat) {
	for _, change := range changes {
		r, ok := git.Containing(change.Path.Root())
		if change.Kind != shell.DropRef || change.Stray || !ok {
			continue
		}
		resolve := func(arguments ...string) string {
			output, _ := r.Run(ctx, append([]string{"rev-parse", "--quiet", "--verify"}, arguments...)...) // then the command fails too
			return strings.TrimSpace(output)
		}
		if strings.HasPrefix(change.Ref, "stash") {
			for i, entry := range listStash(ctx, r) {
				if change.Ref == "stash" || change.Ref == "stash@{"+strconv.Itoa(i)+"}" {
					found = append(found, threat{dir: r.Dir, ref: entry, loses: !change.Careful, alone: true})
				}
			}
			continue
		}
		if strings.ContainsRune(change.Ref+change.NewRef, 0) { // the command works the name out
			for _, branch := range listRefs(ctx, r) {
				found = append(found, threat{dir: r.Dir, ref: branch})
			}
			continue
		}
		t := threat{dir: r.Dir, ref: ref{Name: change.Ref, Commit: resolve("--end-of-options", change.Ref)}, loses: !change.Careful, alone: change.Ref != "HEAD"}
		if change.Ref == "HEAD" {
			t.Name = resolve("--symbolic-full-name", "HEAD")
		}
		if change.NewRef != "" {
			t.others = strings.Fields(resolve("--end-of-options", change.NewRef))
		}
		if t.Commit != "" {
			found = append(found, t)
		}
	}
	// Refs that go together cannot vouch for each other.
	for i, t := range found {
		going := func(other string) bool {
			return slices.ContainsFunc(found, func(o threat) bool { return o.dir == t.dir && o.Name == other })
		}
		listing, _ := git.Repo{Dir: t.dir}.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
		for line := range strings.Lines(listing) {
			if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); !going(name) {
				found[i].others = append(found[i].others, commit)
			}
		}
		only, err := git.Repo{Dir: t.dir}.Feed(ctx, found[i].revisions(), "rev-list", "--max-count=1", "--stdin")
		found[i].loses = t.loses && (only != "" || err != nil)
		found[i].alone = found[i].alone && only != "" || found[i].loses
	}
	return found
}

func (t threat) revisions() string {
	revisions := []string{t.Commit + "\n"}
	for _, other := range t.others {
		revisions = append(revisions, "^"+other+"\n")
	}
	return strings.Join(revisions, "")
}

func (t threat) String() string {
	if t.Name == stashRef {
		return "the stash " + strconv.Quote(t.Message)
	}
	return "commits that only " + strings.TrimPrefix(t.Name, "refs/heads/") + " has"
}

// writeThreatened adds a ref to a manifest, with a pack of what only it leads to.
func (s Store) writeThreatened(ctx context.Context, m *manifest, t threat) error {
	at := slices.IndexFunc(m.Repos, func(r repo) bool { return string(r.Dir) == t.dir })
	if at < 0 {
		at, m.Repos = len(m.Repos), append(m.Repos, repo{Dir: name(t.dir)})
	}
	t.Threatened = true
	saved := &m.Repos[at]
	saved.Refs = slices.DeleteFunc(saved.Refs, func(r ref) bool { return r.Name == t.Name && r.Commit == t.Commit })
	defer func() { saved.Refs = append(saved.Refs, t.ref) }()
	if !t.alone {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := git.Repo{Dir: t.dir}.Command(ctx, "pack-objects", "--quiet", "--revs", "--stdout")
	command.Stdin = strings.NewReader(t.revisions())
	output, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return err
	}
	pack, err := io.ReadAll(io.LimitReader(output, s.Limits.FileBytes+1))
	if int64(len(pack)) > s.Limits.FileBytes {
		stop()
		err = fmt.Errorf("its commits are larger than the limit of %d MiB", s.Limits.FileBytes>>20)
	}
	if err = cmp.Or(err, command.Wait()); err == nil {
		t.Pack, err = s.writeObject("blob", pack)
	}
	return err
}
