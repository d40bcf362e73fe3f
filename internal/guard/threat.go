package guard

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

// Threat is a ref that a command would drop or move.
type Threat struct {
	Repo git.Repo
	git.Ref
	// Alone is set if no other ref leads to some of its commits. A merge or a rebase
	// does not count: the reflog keeps what it leaves.
	Alone bool
	// Guess is set if the command works out which refs it takes, and may leave this one.
	Guess bool
	// others are the commits that will still be there.
	others []string
	// loses is set if the command does not itself take care of what the ref led to.
	loses bool
}

// Threats finds the refs that some changes would drop or move.
func Threats(ctx context.Context, changes []shell.Change) (found []Threat) {
	refs := map[string][]git.Ref{} // by repository
	for _, c := range changes {
		if c.Kind != shell.DropRef || c.Stray {
			continue
		}
		repo, ok := git.Containing(onDisk(c.Path, true).Root())
		if !ok {
			continue
		}
		if refs[repo.Dir] == nil {
			refs[repo.Dir], _ = repo.Refs(ctx) // where git fails, so does the command
		}
		found = append(found, threatened(ctx, repo, refs[repo.Dir], c)...)
	}
	// Refs that go together cannot vouch for each other.
	going := map[[2]string]bool{}
	for _, t := range found {
		going[[2]string{t.Repo.Dir, t.Name}] = true
	}
	for i := range found {
		t := &found[i]
		if !t.Alone && !t.loses {
			continue
		}
		for _, ref := range refs[t.Repo.Dir] {
			if !going[[2]string{t.Repo.Dir, ref.Name}] {
				t.others = append(t.others, ref.Commit)
			}
		}
		only, err := t.Repo.Feed(ctx, t.revisions(), "rev-list", "--max-count=1", "--stdin")
		t.loses = t.loses && (only != "" || err != nil)
		t.Alone = t.Alone && only != "" || t.loses
	}
	return found
}

// threatened picks from a repository's refs those that one change names.
func threatened(ctx context.Context, repo git.Repo, refs []git.Ref, c shell.Change) (found []Threat) {
	switch {
	case strings.HasPrefix(c.Ref, "stash"):
		stash := slices.DeleteFunc(slices.Clone(refs), func(ref git.Ref) bool { return ref.Name != git.StashRef })
		for i, entry := range stash {
			if c.Ref == "stash" || c.Ref == "stash@{"+strconv.Itoa(i)+"}" {
				found = append(found, Threat{Repo: repo, Ref: entry, Alone: true, loses: !c.Careful})
			}
		}
		return found
	case strings.ContainsRune(c.Ref+c.NewRef, 0): // the command works the name out
		for _, ref := range refs {
			if ref.Name == git.StashRef || strings.HasPrefix(ref.Name, "refs/heads/") {
				found = append(found, Threat{Repo: repo, Ref: ref, Guess: true})
			}
		}
		return found
	}
	t := Threat{Repo: repo, Ref: git.Ref{Name: c.Ref}, Alone: c.Ref != "HEAD", loses: !c.Careful}
	t.Commit, _ = repo.Resolve(ctx, c.Ref)
	if t.Commit == "" {
		return nil
	}
	if c.Ref == "HEAD" {
		name, _ := repo.Run(ctx, "rev-parse", "--symbolic-full-name", "HEAD")
		t.Name = cmp.Or(strings.TrimSpace(name), "HEAD")
	}
	if c.NewRef != "" {
		instead, _ := repo.Resolve(ctx, c.NewRef)
		t.others = strings.Fields(instead)
	}
	return []Threat{t}
}

// revisions selects the commits that only the ref leads to, as rev-list takes them.
func (t Threat) revisions() string {
	revisions := []string{t.Commit + "\n"}
	for _, other := range t.others {
		revisions = append(revisions, "^"+other+"\n")
	}
	return strings.Join(revisions, "")
}

func (t Threat) String() string {
	if t.Name == git.StashRef {
		return "the stash " + strconv.Quote(t.Message)
	}
	return "commits that only " + strings.TrimPrefix(t.Name, "refs/heads/") + " has"
}

// Pack returns the objects that only the ref leads to, if they take at most limit bytes.
func (t Threat) Pack(ctx context.Context, limit int64) ([]byte, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	command := t.Repo.Command(ctx, "pack-objects", "--quiet", "--revs", "--stdout")
	command.Stdin = strings.NewReader(t.revisions())
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	pack, err := io.ReadAll(io.LimitReader(output, limit+1))
	if int64(len(pack)) > limit {
		stop()
		err = fmt.Errorf("its commits are larger than the limit of %d MiB", limit>>20)
	}
	return pack, cmp.Or(err, command.Wait())
}
