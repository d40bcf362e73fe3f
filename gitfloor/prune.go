package gitfloor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
)

// Prune deletes the states that are past the age limit, and then the oldest
// until the store is within its size. It returns how many it deleted. The newest
// state is never deleted for size.
func (s Store) Prune(ctx context.Context) (deleted int, err error) {
	if !s.exists() {
		return 0, nil
	}
	err = s.locked(ctx, true, func() error {
		states, err := s.States(ctx, "")
		if err != nil {
			return err
		}
		keep := len(states)
		for keep > 0 && time.Since(states[keep-1].Time) > s.Limits.Age {
			keep--
		}
		for {
			if err := s.drop(ctx, states[keep:]); err != nil {
				return err
			}
			if deleted, states = deleted+len(states)-keep, states[:keep]; keep <= 1 || s.Size() <= s.Limits.StoreBytes {
				return s.writeFile(nil, "notes", "pruned")
			}
			keep -= max(keep/4, 1)
		}
	})
	return deleted, err
}

// pruneEvery is how often PruneIfDue prunes.
const pruneEvery = time.Hour

// PruneIfDue prunes, unless that was done within the last hour.
func (s Store) PruneIfDue(ctx context.Context) error {
	if info, err := os.Stat(s.path("notes", "pruned")); err == nil && time.Since(info.ModTime()) < pruneEvery {
		return nil
	}
	_, err := s.Prune(ctx)
	return err
}

// Size is how many bytes the store's files take.
func (s Store) Size() (size int64) {
	_ = filepath.WalkDir(s.GitDir(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // a file that has just gone takes nothing
	})
	return size
}

// drop deletes some states, and then all that no state needs. The caller has the
// lock alone.
func (s Store) drop(ctx context.Context, states []State) error {
	var orders strings.Builder
	for _, state := range states {
		orders.WriteString("delete " + state.ref() + "\n")
	}
	for _, pattern := range []string{"objects/tmp_*", "notes/*", "*.lock", "refs/floor/*.lock"} {
		leftovers, _ := filepath.Glob(s.path(pattern))
		for _, path := range leftovers {
			if info, err := os.Stat(path); err == nil && (pattern != "notes/*" || time.Since(info.ModTime()) > s.Limits.Age) {
				_ = os.Remove(path) // the next prune tries again
			}
		}
	}
	if _, err := s.repo().Feed(ctx, orders.String(), "update-ref", "--stdin"); err != nil {
		return err
	}
	// There are packs only if someone has run `git gc` here.
	if packs, _ := filepath.Glob(s.path("objects", "pack", "*.pack")); len(packs) > 0 {
		if _, err := s.repo().Run(ctx, "repack", "-a", "-d", "-q"); err != nil {
			return err
		}
	}
	return s.sweep(ctx)
}

// sweep deletes the objects that no state needs. It is not left to `git prune`,
// which would go on deleting, without the lock, if this process were killed.
func (s Store) sweep(ctx context.Context) error {
	listing, err := s.repo().Run(ctx, "rev-list", "--objects", "--no-object-names", "--all")
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for id := range strings.FieldsSeq(listing) {
		needed[id] = true
	}
	for fan := range 256 {
		prefix := fmt.Sprintf("%02x", fan)
		objects, _ := os.ReadDir(s.path("objects", prefix)) // most are missing in a small store
		for _, object := range objects {
			if !needed[prefix+object.Name()] {
				err = errors.Join(err, os.Remove(s.objectPath(prefix+object.Name())))
			}
		}
	}
	return err
}

// Forgotten is what Forget did.
type Forgotten struct {
	// Versions is how many different contents were erased.
	Versions int
	// Copies are the other paths that had one of them, and lost it too.
	Copies []string
}

// Forget erases from every state the saved contents of the files at and under a
// path: under any name, since a copy is the same secret. Saved commits that
// touch the path go too. A later save takes the file again if it is still there.
func (s Store) Forget(ctx context.Context, path string) (forgotten Forgotten, err error) {
	if !s.exists() {
		return forgotten, nil
	}
	path = host.Own(path)
	err = s.locked(ctx, true, func() error {
		states, err := s.States(ctx, "")
		if err != nil {
			return err
		}
		blobs := map[string]bool{}
		for _, state := range states {
			for _, f := range state.manifest.everyFile() {
				if f.Blob != "" && f.Blob != objectID("blob", nil) && host.Within(path, string(f.Path)) {
					blobs[f.Blob] = true
				}
			}
		}
		forgotten.Versions = len(blobs)
		for _, state := range states {
			before, m := fmt.Sprint(state.manifest), &state.manifest
			erase := func(f file) bool {
				if !blobs[f.Blob] {
					return false
				} else if !host.Within(path, string(f.Path)) {
					forgotten.Copies = append(forgotten.Copies, string(f.Path))
				}
				m.Outside = append(m.Outside, outside{f.Path, "it was forgotten on request"})
				return true
			}
			m.Files = slices.DeleteFunc(m.Files, erase)
			for i, r := range m.Repos {
				m.Repos[i].Staged = slices.DeleteFunc(r.Staged, erase)
				for j, saved := range r.Refs {
					if saved.Pack != "" && host.Within(string(r.Dir), path) && touches(ctx, git.Repo{Dir: string(r.Dir)}, saved.Commit, path) {
						r.Refs[j].Pack = ""
						forgotten.Versions++
					}
				}
			}
			if fmt.Sprint(*m) != before {
				if err := s.commit(&state); err != nil {
					return err
				}
			}
		}
		return s.drop(ctx, nil)
	})
	slices.Sort(forgotten.Copies)
	forgotten.Copies = slices.Compact(forgotten.Copies)
	return forgotten, cmp.Or(err, ctx.Err())
}

// touches reports whether a commit's history has a path, or can no longer be asked.
func touches(ctx context.Context, r git.Repo, commit, path string) bool {
	found, err := r.Run(ctx, "rev-list", "--max-count=1", "--full-history", commit, "--", r.Relative(path))
	return found != "" || err != nil
}

func (m manifest) everyFile() []file {
	files := slices.Clone(m.Files)
	for _, r := range m.Repos {
		files = append(files, r.Staged...)
	}
	return files
}
