package gitfloor

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// Facts asks git about the repositories around a folder and some paths, since a
// time. It returns the paths too, with those added that git shows to have
// changed. On an error, it still returns what the other repositories said.
func Facts(ctx context.Context, folder string, paths []string, since time.Time) (facts coverage.Git, all []string, err error) {
	facts = coverage.Git{Versions: map[string][]coverage.Version{}, Ignored: map[string]bool{}}
	byRepo, repoOf := map[string]map[string]bool{}, repoFinder()
	if repo, ok := git.Containing(folder); ok {
		byRepo[repo.Dir] = map[string]bool{}
	}
	for _, name := range paths {
		if dir := repoOf(name); dir != "" {
			if byRepo[dir] == nil {
				byRepo[dir] = map[string]bool{}
			}
			byRepo[dir][name] = true
		}
	}
	all = slices.Clone(paths)
	for _, dir := range slices.Sorted(maps.Keys(byRepo)) {
		inquiry := inquiry{repo: git.Repo{Dir: dir}, paths: byRepo[dir]}
		if failure := inquiry.run(ctx, since, &facts); failure != nil {
			err = errors.Join(err, failure)
			continue
		}
		facts.Repos, all = append(facts.Repos, dir), slices.AppendSeq(all, maps.Keys(inquiry.paths))
	}
	slices.SortStableFunc(facts.Heads, func(a, b coverage.Head) int { return a.Since.Compare(b.Since) })
	slices.Sort(all)
	return facts, slices.Compact(all), err
}

// inquiry gathers the facts of one repository.
type inquiry struct {
	repo  git.Repo
	paths map[string]bool
}

// source is a commit, a stash or the index, with its entries.
type source struct {
	commit  string
	since   time.Time
	stash   bool
	entries git.Entries
}

func (q inquiry) run(ctx context.Context, since time.Time, facts *coverage.Git) error {
	status, err := q.repo.Status(ctx)
	if err != nil {
		return err
	}
	heads, err := q.heads(ctx, since, status.Head)
	if err != nil {
		return err
	}
	untracked := map[string]bool{}
	for _, name := range status.Untracked {
		if untracked[name] = true; !strings.HasSuffix(name, "/") {
			q.paths[name] = true
		}
	}
	for name := range status.Changed {
		q.paths[name] = true
	}
	for i := range heads {
		if i > 0 {
			if heads[i].entries, err = q.repo.Diff(ctx, heads[i-1].commit, heads[i].commit); err != nil {
				return err
			}
		}
		for name := range heads[i].entries {
			q.paths[name] = true
		}
	}
	names := slices.Collect(maps.Keys(q.paths))
	if len(names) == 0 {
		return nil
	}
	if len(heads) > 0 && heads[0].commit != "" {
		if heads[0].entries, err = q.repo.Tree(ctx, heads[0].commit, names...); err != nil {
			return err
		}
	}
	index, err := q.repo.Index(ctx, names...)
	if err != nil {
		return err
	}
	sources := slices.Concat(heads, []source{{entries: index}}, q.stashes(ctx))
	nodes, err := q.nodes(ctx, sources, index, status)
	for i, source := range sources {
		files := map[string]checkpoint.Node{}
		for name, entry := range source.entries {
			if node := nodes[entry]; q.paths[name] {
				if files[name] = node; node.Kind != checkpoint.Absent {
					facts.Versions[name] = append(facts.Versions[name], coverage.Version{Node: node, Repo: q.repo.Dir, Commit: source.commit, Stash: source.stash})
				}
			}
		}
		if i < len(heads) {
			facts.Heads = append(facts.Heads, coverage.Head{Since: source.since, Files: files})
		}
	}
	for name := range q.paths {
		if _, tracked := index[name]; !tracked && !untracked[name] && host.Lstat(name).Kind != checkpoint.Absent {
			facts.Ignored[name] = true
		}
	}
	return err
}

// heads lists the commits that were checked out since a time, oldest first.
func (q inquiry) heads(ctx context.Context, since time.Time, head string) (heads []source, err error) {
	if head == "" {
		return nil, nil
	}
	log, _ := q.repo.Run(ctx, "log", "--walk-reflogs", "--date=unix", "--format=%H %gd", "HEAD", "--") // there may be no reflog
	if log == "" {
		if log, err = q.repo.Run(ctx, "log", "--first-parent", "--max-count=1000", "--format=%H {%ct}", "HEAD", "--"); err != nil {
			return nil, err
		}
	}
	for line := range strings.Lines(log) {
		commit, rest, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(strings.Trim(rest[strings.IndexByte(rest, '{')+1:], "}\n"), 10, 64)
		if heads = append(heads, source{commit: commit}); seconds < since.Unix() {
			break
		}
		// Git counts whole seconds. The end of one puts a commit after the edits in it.
		heads[len(heads)-1].since = time.Unix(seconds+1, 0)
	}
	if !heads[len(heads)-1].since.IsZero() {
		heads = append(heads, source{}) // the session is older than the repository
	}
	slices.Reverse(heads)
	return slices.CompactFunc(heads, func(a, b source) bool { return a.commit == b.commit }), nil
}

func (q inquiry) stashes(ctx context.Context) (stashes []source) {
	log, _ := q.repo.Run(ctx, "log", "--walk-reflogs", "--max-count=50", "--format=%H %P", "refs/stash", "--") // it fails when there is none
	for line := range strings.Lines(log) {
		commits := strings.Fields(line) // the stash, its base, its index, and any untracked files
		if len(commits) < 3 {
			continue
		}
		entries, _ := q.repo.Diff(ctx, commits[1], commits[0])
		if stashes = append(stashes, source{commit: commits[0], stash: true, entries: entries}); len(commits) > 3 {
			entries, _ = q.repo.Tree(ctx, commits[3])
			stashes = append(stashes, source{commit: commits[3], stash: true, entries: entries})
		}
	}
	return stashes
}

// nodes reads the entries that matter. A clean file stands for its own entry,
// since checking that out gives the file, whatever git does to line ends.
func (q inquiry) nodes(ctx context.Context, sources []source, index git.Entries, status git.Status) (map[git.Entry]checkpoint.Node, error) {
	nodes := map[git.Entry]checkpoint.Node{}
	var clean []string
	for name, entry := range index {
		if _, changed := status.Changed[name]; q.paths[name] && !changed && entry.Blob() {
			clean = append(clean, name)
		}
	}
	for name, node := range host.ReadAll(clean) {
		nodes[index[name]] = checkpoint.Node{Kind: node.Kind, Content: node.Content, Target: node.Target, Mode: 0o644}
	}
	var wanted []git.Entry
	for _, source := range sources {
		for name, entry := range source.entries {
			if q.paths[name] && entry.Blob() {
				wanted = append(wanted, entry)
			}
		}
	}
	return nodes, readNodes(ctx, q.repo, wanted, nodes)
}

// repoFinder returns a function that gives the working tree that a file belongs
// to, or "". It looks at each folder once.
func repoFinder() func(name string) string {
	tops := map[string]string{}
	var topOf func(folder string) string
	topOf = func(folder string) string {
		top, ok := tops[folder]
		if !ok {
			if git.IsTop(folder) {
				top = folder
			} else if folder != "/" {
				top = topOf(path.Dir(folder))
			}
			tops[folder] = top
		}
		return top
	}
	return func(name string) string { return topOf(path.Dir(name)) }
}
