// Package scan finds, in some folders, all that git could not give back exactly.
//
// It only reads, and runs none of the user's hooks or filters. Whatever it does
// not look at, it lists as skipped, so that no caller takes it for absent.
package scan

import (
	"context"
	"path"
	"slices"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/ignore"
)

// Scanner says where a scan may go. Its paths are real, and spelt as the disk has them.
type Scanner struct {
	// Closed are folders that are never entered.
	Closed []string
	// Home is the user's. A repository there, or above, counts only for a root that is its top.
	Home string
	// Patterns are the user's own, for paths from Project.
	Patterns ignore.Patterns
	Project  string
	// SearchOutput has build output searched for what the patterns include at any depth.
	SearchOutput bool
	// Names says how far a command reaches into a path that would otherwise be
	// skipped. It may be nil.
	Names func(name string, class Class) Reach
	// MaxFiles and MaxSpare are how many files, and how many spare ones, are found
	// before further folders are skipped.
	MaxFiles, MaxSpare int
	// Memory spares reading files again. It must not be nil.
	Memory *Memory
}

// Root is a path at which a scan starts.
type Root struct {
	Path string
	// Picky takes only the files that the scanner's Names reaches.
	Picky bool
	// Spare makes every file under it Spare.
	Spare bool
	// Asked is set if the user named it, who knows better than its name what it holds.
	Asked bool
	// Committed takes even what a commit has, without asking git. It is for a
	// single file, and for a repository that is about to go.
	Committed bool
}

// Class is what a path is to git.
type Class uint8

// The classes. A path outside any repository is Untracked.
const (
	Tracked Class = 1 << iota
	Untracked
	Ignored
	Worktree // the top of a linked worktree
)

// Reach is how much of a path a command names.
type Reach uint8

// The reaches.
const (
	Nothing Reach = iota
	Inside        // perhaps some of what is under it
	All
)

// Tree is what a scan found, by path.
type Tree struct {
	// Files are the files and symlinks that no commit gives back, and the committed
	// ones that are absent.
	Files map[string]File
	// Folders are those that hold nothing tracked.
	Folders map[string]host.Stat
	// Modes are the other files and folders whose mode or owner a checkout would not give.
	Modes map[string]host.Stat
	Repos map[string]Repo
	// Skipped are the paths that were not looked at, or only in part.
	Skipped map[string]Skip
	// Worktrees are the linked ones that were scanned in full, since Names reached them.
	Worktrees []string
}

// File is one file that was found.
type File struct {
	host.Stat
	Repo  string // empty outside any
	Class Class
	// Staged is set if the index has just these bytes.
	Staged bool
	// Spare is set if it can probably be made again, or is only mentioned by a command.
	Spare bool
	// Converted is set if git takes it for unchanged, but a checkout would give other bytes.
	Converted bool
}

// Repo is the state of a working tree's repository.
type Repo struct {
	// Head is a commit, or empty before the first. Branch is a full name, or empty.
	Head, Branch string
	// Operation is the git command that has stopped halfway, if one has.
	Operation string
	// Staged has the index's entries, under the roots, that differ from Head.
	Staged git.Entries
	Index  git.Index
	Config git.Config
	// Checkout is set if some of the files that Head gives back differ from their
	// blobs, in line ends or through Git LFS.
	Checkout bool
}

// Skip is why a path was skipped.
type Skip struct {
	host.Stat
	// Kind is set if it was skipped by choice. Otherwise Failure says what went wrong.
	Kind    Kind
	Failure string
}

// Kind is a reason to skip a path by choice.
type Kind string

// The kinds.
const (
	Cache         Kind = "cache"    // installed dependencies, and tools' caches
	Output        Kind = "output"   // ignored, and named as builds and logs are
	Excluded      Kind = "excluded" // by the user's patterns
	OtherWorktree Kind = "worktree"
	Closed        Kind = "closed"
)

// Scan looks at some roots, and all that is under them. It fails only if it is cancelled.
func (s Scanner) Scan(ctx context.Context, roots ...Root) (Tree, error) {
	// Outer roots come first, so that the inner ones which they cover can be passed over.
	roots = slices.Clone(roots)
	slices.SortStableFunc(roots, func(a, b Root) int { return a.rank() - b.rank() })
	unusable := map[string]bool{}
	for _, root := range roots {
		unusable[root.Path] = unusable[root.Path] || root.Committed
	}
	for {
		w := newWalk(s, unusable)
		for _, root := range roots {
			w.start(ctx, root)
		}
		failed := w.finish(ctx)
		if ctx.Err() != nil {
			return Tree{}, ctx.Err() // a scan that was cut short would pass files off as absent
		} else if len(failed) == 0 {
			return w.Tree, nil
		}
		// Where git cannot be asked, it gives nothing back, and every file has to be found.
		for _, dir := range failed {
			unusable[dir] = true
		}
	}
}

func (r Root) rank() int {
	const last = 1 << 16 // longer than any path
	if r.Picky || r.Spare {
		return last + len(r.Path)
	}
	return len(r.Path)
}

// IsSkipped reports whether a path is at or under a skipped one.
func (t Tree) IsSkipped(name string) bool { return t.skippedWithin("/", name) }

// skippedWithin reports whether a path was skipped, or a folder between it and a root.
func (t Tree) skippedWithin(root, name string) bool {
	for ; len(name) >= len(root) && name != "/" && len(t.Skipped) > 0; name = path.Dir(name) {
		if _, ok := t.Skipped[name]; ok {
			return true
		}
	}
	return false
}

// StagingPrefix starts the name of a folder in which a restore prepares files.
const StagingPrefix = ".prewind-staging-"
