package gitfloor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/workplace"
)

// Omission is a path that a save of its project leaves out.
type Omission struct {
	Path   string
	Reason string
	// Chosen is set for caches, build output and the like. The rest should be saved, but cannot be.
	Chosen bool
	// Files is how many files in a folder are meant, or zero for all that is at the path.
	Files int
}

// Omissions lists what a save of a folder's project would leave out now, by path. It writes nothing.
func (s Store) Omissions(ctx context.Context, folder string) ([]Omission, error) {
	o, project := s.open(), workplace.Project(folder)
	if workplace.TooWide(project) {
		return nil, nil
	}
	tree, err := o.scanner(project).Scan(ctx, scan.Root{Path: project})
	if err != nil {
		return nil, err
	}
	files := fileSaver{saving: &saving{opened: o}, candidates: ranked(tree, nil, []name{name(project)})}
	files.applyLimits()
	omissions := pastLimits(files.candidates)
	for path, skip := range tree.Skipped {
		omissions = append(omissions, omission(path, outside{Reason: skip.Failure, Kind: skip.Kind}))
	}
	slices.SortFunc(omissions, func(a, b Omission) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason)) })
	return omissions, nil
}

func omission(path string, why outside) Omission {
	return Omission{Path: path, Reason: cmp.Or(why.Reason, kindWords[why.Kind]), Chosen: why.Reason == ""}
}

// pastLimits lists the files for which there is no room. Many in one folder are given as that folder.
func pastLimits(candidates []candidate) (omissions []Omission) {
	const few = 5
	groups := map[Omission][]string{}
	for _, c := range candidates {
		if c.leftOut != nil {
			folder := omission(c.top, *c.leftOut)
			groups[folder] = append(groups[folder], c.path)
		}
	}
	for group, paths := range groups {
		if len(paths) > few {
			group.Files = len(paths)
			omissions = append(omissions, group)
			continue
		}
		for _, group.Path = range paths {
			omissions = append(omissions, group)
		}
	}
	return omissions
}

// LargeFile is a path with saved versions of 1 MiB or more.
type LargeFile struct {
	Path     string
	Versions int
	// Bytes is what those take in the store.
	Bytes int64
}

// LargeFiles lists those of some states, the one that takes the most room first.
func (s Store) LargeFiles(states []State) []LargeFile {
	if len(states) == 0 {
		return nil
	}
	census, counted, byPath := s.open().newCensus(), map[largeVersion]bool{}, map[string]LargeFile{}
	for _, state := range states {
		for _, version := range census.largeFilesOf(state) {
			if !counted[version] {
				counted[version] = true
				sum := byPath[version.path]
				byPath[version.path] = LargeFile{version.path, sum.Versions + 1, sum.Bytes + census.stored[version.blob]}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b LargeFile) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path))
	})
}

// FileNames gives, for each of some states that are newest first, up to a number of the files
// that it holds at or under a path, or with no path, anywhere. The files that the next older
// state does not hold alike come first. A damaged part of a state has no names.
func (s Store) FileNames(ctx context.Context, states []State, under string, most int) ([][]string, error) {
	if under != "" {
		under = host.Spelt(host.Own(under))
	}
	db, names := s.open().db, make([][]string, len(states))
	known := map[[2]git.Entry][]string{}
	var older git.Entry
	for i, state := range slices.Backward(states) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		saved := state.savedPath(under)
		entry, _ := db.Find(state.tree, "files"+saved)
		pair := [2]git.Entry{entry, older}
		if _, ok := known[pair]; !ok {
			n := namer{db: db, most: most}
			n.visit("", entry, older)
			n.visit("", entry, git.Entry{})
			known[pair] = n.names
		}
		for _, name := range known[pair] {
			names[i] = append(names[i], state.follow(saved+name))
		}
		older = entry
	}
	return names, nil
}

// savedPath is what a present path was when the state was saved.
func (s State) savedPath(path string) string {
	if s.movedFrom != "" && path != "" && pathname.Within(s.Project, path) {
		return s.movedFrom + path[len(s.Project):]
	}
	return strings.TrimSuffix(path, "/")
}

// namer collects the first few paths in a tree.
type namer struct {
	db    *objects.DB
	most  int
	names []string
}

// visit adds the files at or under an entry that another does not have alike.
func (n *namer) visit(path string, entry, other git.Entry) {
	if entry.ID == "" || entry == other || len(n.names) >= n.most {
		return
	}
	if entry.Mode != objects.TreeMode {
		if !slices.Contains(n.names, path) {
			n.names = append(n.names, path)
		}
		return
	}
	var others map[string]git.Entry
	if other.Mode == objects.TreeMode {
		entries, _ := n.db.Entries(other.ID)
		others = maps.Collect(entries)
	}
	entries, _ := n.db.Entries(entry.ID)
	for name, child := range entries {
		if len(n.names) >= n.most {
			return
		}
		if child != others[name] {
			n.visit(path+"/"+name, child, others[name])
		}
	}
}
