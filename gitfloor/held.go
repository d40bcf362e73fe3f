package gitfloor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/writer"
)

// searchDepth is how many of the newest commits, on any branch, are searched.
const searchDepth = "200"

// Held returns those of the files' contents that git can give back: each is in
// the index, a stash or a recent commit, at the file's own path.
func Held(ctx context.Context, files map[string]checkpoint.Content) (held []checkpoint.Content, err error) {
	byRepo := map[string][]string{}
	for name := range files {
		if repo, ok := git.Containing(name); ok {
			byRepo[repo.Dir] = append(byRepo[repo.Dir], name)
		}
	}
	for dir, names := range byRepo {
		versions, failure := versionsOf(ctx, git.Repo{Dir: dir}, names)
		err = errors.Join(err, failure)
		for _, name := range names {
			if slices.ContainsFunc(versions, files[name].Equal) {
				held = append(held, files[name])
			}
		}
	}
	return held, err
}

func versionsOf(ctx context.Context, repo git.Repo, names []string) ([]checkpoint.Content, error) {
	commits, err := repo.Run(ctx, "rev-list", "--all", "--max-count="+searchDepth)
	if err != nil {
		return nil, err
	}
	stashes, _ := repo.Run(ctx, "rev-list", "--walk-reflogs", "refs/stash") // it fails when there is no stash
	var questions strings.Builder
	for _, name := range names {
		if strings.Contains(name, "\n") {
			continue
		}
		for _, commit := range append(strings.Fields(commits+stashes), "HEAD", ":0") {
			questions.WriteString(commit + ":" + pathname.Relative(repo.Dir, name) + "\n")
		}
	}
	answers, err := repo.Feed(ctx, questions.String(), "cat-file", "--buffer", "--batch-check=%(objectname)")
	if err != nil {
		return nil, err
	}
	ids := slices.DeleteFunc(strings.Split(answers, "\n"), func(line string) bool { return line == "" || strings.Contains(line, " ") })
	slices.Sort(ids)
	contents, err := repo.Contents(ctx, slices.Compact(ids))
	return slices.Collect(maps.Values(contents)), err
}

// Holds reports whether the store has what a file holds now.
func (s Store) Holds(path string) bool {
	o := s.open()
	now, err := writer.Read(path)
	return o.exists() && err == nil && o.db.Sound(now.ID)
}
