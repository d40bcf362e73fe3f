package gitfloor

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/ignore"
	"github.com/prewind/prewind/internal/oid"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/workplace"
)

// readPatterns returns a project's patterns, whatever encoding its files have.
func readPatterns(project string) ignore.Patterns {
	var texts []string
	for _, file := range workplace.IgnoreFiles(project) {
		data, _ := host.ReadFile(host.Native(file), 1<<20) // without it, nothing is left out
		text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		texts = append(texts, string(text))
	}
	return ignore.Parse(strings.Join(texts, "\n"))
}

// scanner returns one for a project, which keeps out of all that is not the user's work.
func (o opened) scanner(project string) scan.Scanner {
	const walked = 5 // times as many files as are saved, so that there are some to choose among
	patterns := readPatterns(project)
	return scan.Scanner{
		Closed:       []string{o.dir, host.OnDisk(host.ClaudeFolder())},
		Home:         host.OnDisk(host.Home()),
		Patterns:     patterns,
		SearchOutput: patterns.IncludesAnywhere(),
		Project:      project,
		MaxFiles:     walked * o.limits.StateFiles,
		MaxSpare:     walked * o.limits.SpareFiles,
		Memory:       scan.NewMemory(o.db, project),
	}
}

// mark is what a project's folder is known by once it has another path.
type mark struct {
	// Folder is its inode and the time that it was made, which a rename keeps.
	Folder string `json:"folder,omitempty"`
	// Clone stands for the first line of its reflog, which a move to another disk keeps too.
	Clone string `json:"clone,omitempty"`
}

func markOf(project string) (m mark) {
	if born, ok := host.Born(project); ok {
		stat, _ := host.StatOf(project)
		m.Folder = fmt.Sprint(stat.Inode, "@", born.UnixNano())
	}
	repo := git.Repo{Dir: project}
	if log, _, err := host.Open(host.Native(repo.GitDir() + "/logs/HEAD")); err == nil {
		defer log.Close()
		if first, err := bufio.NewReader(io.LimitReader(log, 4096)).ReadBytes('\n'); err == nil {
			m.Clone = oid.Blob(append(first, path.Base(repo.GitDir())...))[:16] // worktrees may start alike
		}
	}
	return m
}

// OfProject keeps the states of a folder's project, under the path that it has now.
// Outside a repository, that is the nearest folder at or above it that has any.
func OfProject(states []State, folder string) []State {
	if gone := ofGoneProjects(states, folder); len(gone) > 0 {
		return gone
	}
	wide := workplace.FindWide()
	for project := workplace.Project(folder); ; project = path.Dir(project) {
		found := savedIn(states, project)
		if len(found) > 0 || git.IsTop(project) || wide.Has(path.Dir(project)) || project == path.Dir(project) {
			return found
		}
	}
}

// ofGoneProjects keeps the states of the projects around some paths whose folders are no longer there.
func ofGoneProjects(states []State, paths ...string) (found []State) {
	paths = spell(slices.DeleteFunc(slices.Clone(paths), host.Exists))
	for _, state := range states {
		inside := slices.ContainsFunc(paths, func(path string) bool { return pathname.Within(state.Project, path) })
		if inside && !host.Exists(state.Project) {
			found = append(found, state)
		}
	}
	return found
}

// ProjectsInside lists the projects under a folder that have states, whether or not they are still there.
func (s Store) ProjectsInside(ctx context.Context, folder string) (projects []string, err error) {
	states, _, err := s.States(ctx, "")
	folder = host.OnDisk(folder)
	for _, state := range states {
		if state.Project != folder && pathname.Within(folder, state.Project) {
			projects = append(projects, state.Project)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(projects))), err
}

func savedIn(states []State, project string) (found []State) {
	now := markOf(project)
	born, _ := host.Born(project)
	left := map[string]func() bool{}
	// formerPaths has each path that the project had, and the mark that it had there.
	formerPaths := map[string]mark{}
	for _, state := range states {
		if left[state.Project] == nil {
			left[state.Project] = sync.OnceValue(func() bool { return markOf(state.Project).Clone != now.Clone })
		}
		renamed := now.Folder != "" && state.mark.Folder == now.Folder
		copied := now.Clone != "" && state.mark.Clone == now.Clone && (born.IsZero() || born.After(state.Time))
		if renamed || copied && left[state.Project]() {
			formerPaths[state.Project] = state.mark
		}
	}
	for _, state := range states {
		former, moved := formerPaths[state.Project]
		switch {
		case state.Project == project:
			found = append(found, state)
		case moved && (state.mark.Folder == former.Folder || state.mark == mark{}):
			state.movedFrom, state.Project = state.Project, project
			found = append(found, state)
		}
	}
	return found
}
