package gitfloor

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/stream"
	"github.com/prewind/prewind/internal/writer"
)

// Forgetting is what forgetting a path erases.
type Forgetting struct {
	// Versions is how many different contents there are.
	Versions int
	// OnlyCopies are the paths of which it erases a content that they do not hold now.
	OnlyCopies []string
	// Copies are the other paths that had one of the contents, and lose it too.
	Copies []string
	// Refs are the dropped branches and stashes, in words, whose saved commits have
	// the path or one of the contents. Those commits are erased whole.
	Refs []string
	// Damaged are the ids of the states that cannot be searched, and so are erased whole.
	Damaged []string
	// Remains are the other saved files that have one of the contents as a part of
	// theirs, and the saved .git folders whose history may have the path. They are not
	// erased. Only Forget looks for the files.
	Remains []string

	blobs, packs map[string]bool
	texts        [][]byte
}

// PlanForget says what Forget would erase, and changes nothing.
func (s Store) PlanForget(ctx context.Context, path string) (Forgetting, error) {
	f, _, err := s.open().planForget(ctx, host.Spelt(path))
	return f, err
}

func (o opened) planForget(ctx context.Context, target string) (f Forgetting, states []State, err error) {
	states, f.Damaged, err = o.list(ctx)
	if err != nil {
		return f, nil, err
	}
	moved := map[string]State{}
	for _, state := range OfProject(states, path.Dir(target)) {
		moved[state.ref] = state
	}
	holders, packs := map[string]map[string]bool{}, map[string]packed{} // both by blob
	for _, state := range states {
		if followed, ok := moved[state.ref]; ok {
			state = followed
		}
		m, err := o.load(state)
		if errors.Is(err, objects.ErrDamaged) {
			f.Damaged = append(f.Damaged, state.ref)
		} else if err != nil {
			return f, nil, err
		}
		m.gather(holders, packs)
	}
	f.findBlobs(target, holders)
	f.packs, f.texts = map[string]bool{}, o.readSecrets(target, f.blobs)
	f.addLooseObjects(holders)
	f.Remains = o.findHistories(target, f, holders)
	for blob, pack := range packs {
		if o.packHolds(ctx, pack, target, f.blobs, f.texts) {
			f.packs[blob], f.Refs = true, append(f.Refs, strings.TrimSpace(pack.Name+" "+pack.Message))
		}
	}
	slices.Sort(f.Refs)
	return f, states, ctx.Err()
}

// packed is a ref whose commits the store has.
type packed struct {
	ref
	repo git.Repo
}

// gather adds the paths at which the manifest has each blob, and its packs.
func (m manifest) gather(holders map[string]map[string]bool, packs map[string]packed) {
	files := m.Files
	for _, r := range m.Repos {
		files = append(slices.Clip(files), r.Staged...)
		for _, saved := range r.Refs {
			if saved.Pack != "" {
				packs[saved.Pack] = packed{saved, git.Repo{Dir: string(r.Dir)}}
			}
		}
	}
	for _, f := range files {
		if holders[f.Blob] == nil {
			holders[f.Blob] = map[string]bool{}
		}
		holders[f.Blob][string(f.Path)] = true
	}
	delete(holders, "")
	delete(holders, oid.Blob(nil)) // an empty file is no secret
}

// findBlobs picks the contents that were saved at or under a path, or that it holds now.
func (f *Forgetting) findBlobs(target string, holders map[string]map[string]bool) {
	f.blobs = map[string]bool{}
	now, _ := writer.Read(target)
	if now.Size > 0 {
		f.blobs[now.ID] = true
	}
	only, copies := map[string]bool{}, map[string]bool{}
	for blob, paths := range holders {
		if blob != now.ID && !slices.ContainsFunc(slices.Collect(maps.Keys(paths)), func(p string) bool { return pathname.Within(target, p) }) {
			continue
		}
		f.blobs[blob] = true
		f.Versions++
		for path := range paths {
			if present, _ := writer.Read(path); present.ID != blob {
				only[path] = true
			}
			if !pathname.Within(target, path) {
				copies[path] = true
			}
		}
	}
	f.OnlyCopies, f.Copies = slices.Sorted(maps.Keys(only)), slices.Sorted(maps.Keys(copies))
}

// packHolds reports whether a saved ref's own commits change a path, or have one of
// some blobs, or one of some texts. It does too if that cannot be told.
func (o opened) packHolds(ctx context.Context, pack packed, target string, blobs map[string]bool, texts [][]byte) bool {
	dir, err := os.MkdirTemp(o.db.Path("objects"), "tmp_")
	if err != nil {
		return true
	}
	defer os.RemoveAll(dir) //nolint:errcheck // or else the next sweep does
	scratch := git.Repo{Dir: pathname.From("", dir), Bare: true}
	format := map[int]string{40: "sha1", 64: "sha256"}[len(pack.Commit)]
	_, err = scratch.Run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format)
	if err == nil {
		_, err = o.feed(ctx, scratch, pack.Pack, "index-pack", "--stdin")
	}
	listing, failure := scratch.Run(ctx, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectname)")
	if err != nil || failure != nil || pathname.Within(target, pack.repo.Dir) {
		return true
	}
	reader := scratch.Reader()
	for line := range strings.Lines(listing) {
		found := false
		switch kind, id, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case kind == "commit" && pathname.Within(pack.repo.Dir, target):
			// The pack has just what its commits changed, so the path is there only if they changed it.
			_, err := scratch.Run(ctx, "cat-file", "-e", id+":"+pack.repo.Relative(target))
			found = err == nil
		case kind == "blob":
			err := reader.Read(id, func(_ string, size int64, data io.Reader) error {
				found = stream.ContainsAny(data, size, texts)
				return nil
			})
			found = found || blobs[id] || err != nil
		}
		if found {
			return true
		}
	}
	return false
}

// Forget erases from every state the saved contents of the files at and under a
// path: under any name, since a copy is the same secret. A later save takes the
// file again if it is still there.
func (s Store) Forget(ctx context.Context, path string) (f Forgetting, err error) {
	o := s.open()
	if !o.exists() {
		return f, nil
	}
	err = o.db.Alone(ctx, func() (err error) {
		var states []State
		if f, states, err = o.planForget(ctx, host.Spelt(path)); err != nil {
			return err
		}
		states = slices.DeleteFunc(states, func(state State) bool { return slices.Contains(f.Damaged, state.ref) })
		holders, err := o.eraseFromAll(states, f)
		if host.IsFull(err) {
			err = o.makeRoom(ctx, f)
			if err == nil {
				holders, err = o.eraseFromAll(states, f)
			}
		}
		if err != nil {
			return err
		}
		if _, err := o.sweep(ctx, f.Damaged); err != nil {
			return err
		}
		f.Remains = append(f.Remains, o.findRemains(ctx, f.texts, f.blobs, holders)...)
		return ctx.Err()
	})
	return f, o.explain(err)
}

// eraseFromAll writes some states again, and returns the paths that have each blob which is left.
func (o opened) eraseFromAll(states []State, f Forgetting) (map[string]map[string]bool, error) {
	holders := map[string]map[string]bool{}
	for i := range states {
		err := o.rewrite(&states[i], func(m *manifest) bool {
			changed := f.eraseFrom(m)
			m.gather(holders, map[string]packed{})
			return changed
		})
		if err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// makeRoom deletes the forgotten contents while states still name them, and all that no state needs.
func (o opened) makeRoom(ctx context.Context, f Forgetting) (err error) {
	for _, erased := range []map[string]bool{f.blobs, f.packs} {
		for blob := range erased {
			err = errors.Join(err, o.db.Delete(blob))
		}
	}
	_, failure := o.sweep(ctx, nil)
	return errors.Join(err, failure)
}

func (f Forgetting) eraseFrom(m *manifest) bool {
	changed := m.erase(forgottenReason, func(saved file) bool { return f.blobs[saved.Blob] })
	for _, r := range m.Repos {
		for i, saved := range r.Refs {
			if f.packs[saved.Pack] {
				r.Refs[i].Pack, changed = "", true
			}
		}
	}
	return changed
}

// readSecrets returns the contents that are worth looking for inside others: not
// so short that they turn up by chance, nor more than can be searched for.
func (o opened) readSecrets(target string, blobs map[string]bool) (secrets [][]byte) {
	const shortest, longest, most = 12, 1 << 20, 200
	now, _ := writer.Read(target)
	for _, blob := range slices.Sorted(maps.Keys(blobs)) {
		content := now.Content
		if blob != now.ID {
			content, _ = o.content(blob) // a damaged one has no text to look for
		}
		if content.Size > longest || len(secrets) == most {
			continue
		}
		if data, _ := content.Read(); len(bytes.TrimSpace(data)) >= shortest {
			secrets = append(secrets, bytes.TrimSpace(data))
		}
	}
	return secrets
}

// findRemains looks through all that is still saved. The store's own folder stands for an erased object that is still there.
func (o opened) findRemains(ctx context.Context, secrets [][]byte, erased map[string]bool, holders map[string]map[string]bool) []string {
	blobs := slices.Collect(maps.Keys(holders))
	found := make([]bool, len(blobs))
	parallel.Each(len(blobs), func(i int) {
		if len(secrets) > 0 && ctx.Err() == nil {
			_ = o.db.Peek(blobs[i], func(_ string, size int64, data io.Reader) error { // a damaged one is searched as far as it goes
				found[i] = stream.ContainsAny(data, size, secrets)
				return nil
			})
		}
	})
	remains := map[string]bool{}
	for i, blob := range blobs {
		if found[i] {
			maps.Copy(remains, holders[blob])
		}
	}
	for blob := range erased {
		if o.db.Has(blob) {
			remains[o.dir] = true
		}
	}
	return slices.Sorted(maps.Keys(remains))
}
