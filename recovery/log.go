package recovery

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/stream"
)

// Search says which versions to list. With only a Folder, it is all of that project's.
type Search struct {
	// Folder is the current one if it is empty.
	Folder string
	// Names are files or folders, from Folder. One with no slash, that is not there, stands for every file with that name,
	// or failing those, for every file of the project with that in its name.
	Names []string
	// Text keeps the versions that contain it, whatever their line ends.
	Text string
	// All searches every project that has a session.
	All bool
	// Digests has each entry's SHA256 worked out.
	Digests bool
	// Progress, if set, is told from any goroutine what share of the transcripts has been read.
	Progress func(share float64)
}

// Entry is a version in a Listing.
type Entry struct {
	history.Version
	SHA256 string
	// Present is set if the file holds it now.
	Present bool
}

// Listing is the versions that a search found, newest first.
type Listing struct {
	Entries  []Entry
	Sessions int
	Warnings []string
}

// Log lists every known version that fits a search.
func Log(ctx context.Context, home claudecode.Home, search Search) (listing Listing, err error) {
	s := newSearcher(search)
	query := claudecode.Query{Paths: s.paths, Look: s.look, Progress: search.Progress, Narrow: s.isNarrow()}
	if len(s.bare) > 0 {
		query.Match = s.hasBareName
	}
	var found [][]Entry
	visit := func(past *claudecode.Past) {
		found = append(found, s.entries(ctx, claudeInternals.Gathered(past))...)
		listing.Sessions, listing.Warnings = listing.Sessions+past.Sessions, append(listing.Warnings, past.Warnings...)
	}
	if search.All {
		err = claudeInternals.Histories(ctx, home, query, visit)
	} else if past, failure := home.History(ctx, search.Folder, query); failure != nil {
		err = failure
	} else {
		visit(past)
	}
	listed := map[[2]string]bool{} // projects overlap
	listing.Entries = slices.DeleteFunc(slices.Concat(found...), func(entry Entry) bool {
		key := [2]string{entry.Path, entry.ID}
		repeated := listed[key]
		listed[key] = true
		return repeated
	})
	slices.SortStableFunc(listing.Entries, func(a, b Entry) int { return b.Time.Compare(a.Time) })
	if err == nil {
		err = ctx.Err()
	}
	return listing, err
}

type searcher struct {
	Search
	paths, bare []string
	texts       [][]byte

	mutex sync.Mutex
	seen  map[string]sight // by content
}

// sight is what a search needs of some bytes.
type sight struct {
	matches bool
	size    int64
	sha256  string
}

func newSearcher(search Search) *searcher {
	search.Folder = host.Absolute(search.Folder)
	s := &searcher{Search: search, seen: map[string]sight{}}
	for _, name := range search.Names {
		absolute := pathname.From(search.Folder, name)
		s.paths = append(s.paths, host.Spelt(absolute))
		if !strings.ContainsAny(name, `/\`) && (search.All || !host.Exists(absolute)) {
			s.bare = append(s.bare, name)
		}
	}
	if text := search.Text; text != "" {
		s.texts = [][]byte{[]byte(text)}
		if strings.Contains(text, "\n") && !strings.Contains(text, "\r") {
			s.texts = append(s.texts, []byte(strings.ReplaceAll(text, "\n", "\r\n")))
		}
	}
	return s
}

// isNarrow reports whether the search is for particular files.
func (s *searcher) isNarrow() bool {
	return len(s.paths) > 0 && len(s.bare) == 0 && !slices.ContainsFunc(s.paths, host.IsFolder)
}

func (s *searcher) hasBareName(name string) bool {
	return slices.ContainsFunc(s.bare, func(bare string) bool { return strings.EqualFold(path.Base(name), bare) })
}

func (s *searcher) look(id string, data []byte) {
	if _, ok := s.recall(id); ok || len(s.texts) == 0 && !s.Digests {
		return
	}
	seen := sight{size: int64(len(data))}
	seen.matches = len(s.texts) == 0 || slices.ContainsFunc(s.texts, func(text []byte) bool { return bytes.Contains(data, text) })
	if s.Digests && seen.matches {
		sum := sha256.Sum256(data)
		seen.sha256 = hex.EncodeToString(sum[:])
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.seen[id] = seen
}

func (s *searcher) recall(id string) (sight, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	seen, ok := s.seen[id]
	return seen, ok
}

// see reads a version's bytes, if the search needs them and has not seen them yet. It fails if they cannot be read.
func (s *searcher) see(v history.Version) (sight, bool) {
	if len(s.texts) == 0 && !s.Digests {
		return sight{matches: true, size: v.Size}, true
	} else if seen, ok := s.recall(v.ID); ok {
		return seen, true
	} else if data, err := v.Read(); err == nil {
		s.look(v.ID, data)
		return s.recall(v.ID)
	}
	content, err := v.Measured() // it may only be too large to hold
	if err != nil {
		return sight{}, false
	}
	from, to := io.Pipe()
	go func() { to.CloseWithError(content.Copy(to)) }()
	hash := sha256.New()
	data := io.TeeReader(from, hash)
	matches := len(s.texts) == 0 || stream.ContainsAny(data, content.Size, s.texts)
	_, err = io.Copy(io.Discard, data)
	return sight{matches, content.Size, hex.EncodeToString(hash.Sum(nil))}, err == nil
}

// entries has a list for each path.
func (s *searcher) entries(ctx context.Context, past *gathered.Past) [][]Entry {
	names := s.choose(past)
	found := make([][]Entry, len(names))
	parallel.Each(len(names), func(i int) {
		if ctx.Err() == nil {
			now, _ := past.Present(names[i]) // then no version is marked
			found[i] = s.keep(past.Versions(names[i]), now)
		}
	})
	if len(s.paths) == 0 {
		found = append(found, s.keep(past.Orphans(), history.File{}))
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.seen = map[string]sight{}
	return found
}

func (s *searcher) choose(past *gathered.Past) []string {
	if len(s.paths) == 0 {
		return past.Paths()
	} else if s.isNarrow() && !slices.ContainsFunc(s.paths, func(name string) bool { return !host.Exists(name) }) {
		return slices.Compact(slices.Sorted(slices.Values(s.paths)))
	}
	paths := spelt(past, s.paths)
	names := slices.Concat(paths, past.Under(paths...), slices.DeleteFunc(past.Paths(), func(name string) bool { return !s.hasBareName(name) }))
	if !slices.ContainsFunc(names, func(name string) bool { return len(past.Versions(name)) > 0 }) && !s.All {
		for _, part := range s.bare {
			names = append(names, namedLike(past, part)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// namedLike lists the files that have some text in their name, in any letter case.
func namedLike(past *gathered.Past, part string) []string {
	return slices.DeleteFunc(past.Paths(), func(name string) bool {
		return !strings.Contains(strings.ToLower(path.Base(name)), strings.ToLower(part))
	})
}

func (s *searcher) keep(versions []history.Version, now history.File) (kept []Entry) {
	for _, v := range versions {
		if seen, ok := s.see(v); ok && seen.matches {
			v.Size = seen.size
			if s.All { // so that its project's history can be freed
				v = detached(v)
			}
			kept = append(kept, Entry{v, seen.sha256, v.SameContent(now)})
		}
	}
	return kept
}

// ErrNoVersion is the error for a name that no version has.
var ErrNoVersion = errors.New("no version is called")

// Find returns the version with some name, or its first 8 digits or more, and the history that it is in.
// It looks in a folder's project first, and then in every other.
func Find(ctx context.Context, home claudecode.Home, folder, name string) (history.Version, *claudecode.Past, error) {
	name = strings.ToLower(name)
	if !oid.IsName(name) {
		return history.Version{}, nil, fmt.Errorf("%w %q, since it takes from 8 to 12 letters and digits to name one", ErrNoVersion, name)
	}
	var found []history.Version
	var in *claudecode.Past
	mayHave := func(path string) bool { return oid.FitsPath(name, path) }
	visit := func(past *claudecode.Past) {
		if len(found) == 0 {
			found, in = claudeInternals.Gathered(past).Named(name), past
		}
	}
	for _, query := range []claudecode.Query{{Narrow: true}, {Match: mayHave}} {
		past, err := home.History(ctx, folder, query)
		if err != nil {
			return history.Version{}, nil, err
		} else if visit(past); len(found) > 0 {
			break
		}
	}
	if len(found) == 0 {
		if err := claudeInternals.Histories(ctx, home, claudecode.Query{Match: mayHave}, visit); err != nil {
			return history.Version{}, nil, err
		}
	}
	switch len(found) {
	case 0:
		return history.Version{}, nil, fmt.Errorf("%w %s", ErrNoVersion, name)
	case 1:
		return confirmed(ctx, home, found[0], in)
	}
	return history.Version{}, nil, fmt.Errorf("%q %w: it starts the names of several versions", name, claudecode.ErrAmbiguous)
}

// confirmed looks for a version that is in doubt among git's older commits too, as the log of its file does.
func confirmed(ctx context.Context, home claudecode.Home, v history.Version, in *claudecode.Past) (history.Version, *claudecode.Past, error) {
	if v.Exact || v.Fragment || v.Orphan {
		return v, in, nil
	}
	project := claudeInternals.Gathered(in).Project()
	past, err := home.History(ctx, project, claudecode.Query{Paths: []string{v.Path}, Narrow: true})
	if err != nil {
		return v, in, err
	}
	for _, again := range past.Versions(v.Path) {
		if again.ID == v.ID {
			return again, past, nil
		}
	}
	return v, in, nil
}

// detached is a version without the way to its bytes, which keeps its whole history in memory.
func detached(v history.Version) history.Version {
	v.Source, v.Detail = nil, nil
	if v.Git != nil {
		v.Git = &history.Copy{Keeper: v.Git.Keeper, Commit: v.Git.Commit, At: v.Git.At}
	}
	return v
}
