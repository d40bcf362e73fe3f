package claudecode

import (
	"context"
	"slices"

	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/internal/gathered"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/workplace"
)

// Query says how much of a project's history is needed. The zero value is all that
// has happened since its first session.
type Query struct {
	// Paths are files or folders for which git's older commits are wanted too, and Match selects more.
	Paths []string
	Match func(path string) bool
	// Narrow spares searching the working tree for changed files, for a caller that has its own paths to ask about.
	Narrow bool
	// FromFloor takes the changed files from the floor's newest state, and spares searching the
	// working tree and git's history. It is for times at which the floor saved a state.
	FromFloor bool
	// Look is shown the bytes of versions while they are at hand, from any goroutine. It may miss some.
	Look func(id string, data []byte)
	// Progress, if set, is told from any goroutine what share of the transcripts has been read.
	Progress func(share float64)
}

// History gathers the history of a folder's project. It writes nothing.
func (h Home) History(ctx context.Context, folder string, query Query) (*Past, error) {
	g := gatherer{Home: h, Query: query, project: workplace.Project(realFolder(folder)), sessions: h.projectSessions(folder)}
	return g.gather(ctx)
}

// Histories gathers the history of each project that has a session, the one worked on last first.
func (internals) Histories(ctx context.Context, h Home, query Query, visit func(*Past)) error {
	var projects []string
	var total, done int64
	sessions, projectOf := map[string][]sessionFile{}, map[string]string{}
	for _, file := range h.allSessions() {
		if projectOf[file.Folder] == "" {
			projectOf[file.Folder] = workplace.Project(host.Real(file.Folder))
		}
		project := projectOf[file.Folder]
		if sessions[project] == nil {
			projects = append(projects, project)
		}
		sessions[project], total = append(sessions[project], file), total+file.Size
	}
	for _, project := range projects {
		g := gatherer{Home: h, Query: query, project: project, sessions: sessions[project]}
		size := g.size()
		if query.Progress != nil {
			g.Progress = func(share float64) { query.Progress((float64(done) + share*float64(size)) / float64(total)) }
		}
		past, err := g.gather(ctx)
		if err != nil {
			return err
		}
		visit(past)
		done += size
	}
	return nil
}

// History gathers the history of the session's project, from its other sessions too.
func (s *Session) History(ctx context.Context, query Query) (*Past, error) {
	if s == nil || s.shelf == nil {
		return nil, errNotOpened
	} else if s.isSealed() {
		own, _, warnings := s.ownHistory(ctx)
		return &Past{Sessions: 1, Warnings: warnings, gathered: &gathered.Past{History: own, Sealed: true}}, ctx.Err()
	}
	folder := host.Real(s.Folder)
	isOwn := func(f sessionFile) bool { return f.ID == s.ID && !f.Orphaned }
	if !host.IsFolder(folder) { // the project may have been renamed since
		here := s.home.projectSessions(s.options.Folder)
		if slices.ContainsFunc(here, func(f sessionFile) bool { return isOwn(f) && f.FormerFolder != "" }) {
			folder = realFolder(s.options.Folder)
		}
	}
	g := gatherer{Home: s.home, Query: query, project: workplace.Project(folder), sessions: s.home.projectSessions(folder), opened: s}
	own := s.ownFile()
	if at := slices.IndexFunc(g.sessions, isOwn); at >= 0 {
		own.MovedTo, own.FormerFolder = g.sessions[at].MovedTo, g.sessions[at].FormerFolder
	}
	g.sessions = append(slices.DeleteFunc(g.sessions, isOwn), own)
	return g.gather(ctx)
}

func (s *Session) ownFile() sessionFile {
	file := sessionFile{ID: s.ID, Path: s.Path, Folder: s.Folder}
	if len(s.tree.prompts) > 0 {
		file.Started = s.tree.prompts[0].Time
	}
	return file
}

// Timeline is the session's history, for package coverage. The warnings name evidence that could not be had.
func (s *Session) Timeline(ctx context.Context) (_ coverage.Timeline, warnings []string, err error) {
	past, err := s.History(ctx, Query{})
	if err != nil {
		return coverage.Timeline{}, nil, err
	}
	return coverage.New(s.State, s.ID, past.gathered.History, past.Owns), past.Warnings, nil
}
