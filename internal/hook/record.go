package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/internal/workplace"
)

var floorInternals = gitfloor.Internal(sibling.Key{})

// record handles the events that only save or watch.
func (h Hook) record(ctx context.Context, p payload) (answer Answer) {
	r := recorder{Hook: h, payload: p, launch: workplace.Project(h.launched(p)), project: workplace.Project(h.base(p))}
	r.watch = h.watchOf(r.launch)
	switch p.Event {
	case "SessionStart":
		r.startSession(ctx)
	case "UserPromptSubmit":
		r.saveProjects(ctx, gitfloor.AtPrompt)
		r.watch.stir()
		NoteRun(r.Store, Hooks, r.project)
	case "Stop", "StopFailure":
		r.saveProjects(ctx, gitfloor.AtTurnEnd)
		r.watch.stir()
		r.prune(ctx)
	case "Interrupt": // the user is waiting, so pruning can too
		r.saveProjects(ctx, gitfloor.AtTurnEnd)
		r.watch.stir()
	case "PreToolUse":
		r.beforeEdit(ctx)
	case "PostToolUse":
		r.afterEdit()
	case "CwdChanged":
		r.giveWatchList()
	case "FileChanged":
		r.fileChanged(ctx)
	}
	if r.watchPaths != nil {
		answer.Specific = &specific{Event: p.Event, Watch: r.watchPaths}
	}
	messages := []string{r.damage, h.warning(p, r.unsaved, r.project)}
	if r.failure != nil {
		messages = []string{Failure(r.failure).Message}
	}
	answer.Message = strings.TrimSpace(strings.Join(messages, " "))
	return answer
}

// recorder gathers what one call has to tell.
type recorder struct {
	Hook
	payload
	// launch is the project that Claude Code was started in, and project the one that the session is in now.
	launch, project string
	watch           watch

	watchPaths []string
	unsaved    []history.Problem
	damage     string
	failure    error
}

func (r *recorder) fail(err error) { r.failure = errors.Join(r.failure, err) }

func (r *recorder) save(ctx context.Context, label gitfloor.Label, paths ...string) gitfloor.State {
	state, err := r.Store.Save(ctx, label, paths...)
	r.unsaved = append(r.unsaved, state.Unsaved...)
	r.fail(err)
	return state
}

// projects are those that the session may change: first the one that it works in, and last the one that it was started in.
func (r *recorder) projects() []string {
	projects := workplace.Projects(r.project, pathname.From("", r.Cwd))
	if !slices.Contains(projects, r.launch) {
		projects = append(projects, r.launch)
	}
	return projects
}

// saveProjects saves each of them. In a folder that is no project, it saves just the files that Claude has edited.
func (r *recorder) saveProjects(ctx context.Context, occasion gitfloor.Occasion) (states []gitfloor.State) {
	for _, project := range r.projects() {
		var edited []string
		if workplace.TooWide(project) {
			for _, path := range r.watchOf(project).files() {
				edited = append(edited, pathname.From("", path))
			}
			edited = slices.DeleteFunc(edited, host.IsFolder)
			if len(edited) == 0 {
				continue
			}
		}
		states = append(states, r.save(ctx, r.label(occasion, project), edited...))
	}
	return states
}

// saveFile lists the state under the project that has the file, or else the session's.
func (r *recorder) saveFile(ctx context.Context, occasion gitfloor.Occasion, name string) {
	if host.Lstat(name).Content.Size() == 0 {
		return
	}
	label, projects := r.label(occasion, r.project), r.projects()
	if at := slices.IndexFunc(projects, func(project string) bool { return pathname.Within(project, name) }); at >= 0 {
		label.Project = projects[at]
	}
	label.Note = pathname.Relative(label.Project, name)
	r.save(ctx, label, name)
}

// startSession saves what was changed while Claude Code was closed, since a rewind may come before any prompt.
func (r *recorder) startSession(ctx context.Context) {
	r.giveWatchList()
	r.watch.dropExpired()
	NoteRun(r.Store, Hooks, r.project)
	states := r.saveProjects(ctx, gitfloor.AtSessionStart)
	for _, file := range slices.Backward(r.watch.files()) {
		name := host.Spelt(pathname.From("", file))
		covered := slices.ContainsFunc(states, func(state gitfloor.State) bool { return covers(state, name) })
		if ctx.Err() == nil && !covered && !floorInternals.Holds(r.Store, name) {
			r.saveFile(ctx, gitfloor.OnFileChange, name)
		}
	}
}

// covers reports whether a file was among those that a state of a whole project was to have.
func covers(state gitfloor.State, name string) bool {
	skipped := slices.ContainsFunc(state.Skipped, func(path string) bool { return pathname.Within(path, name) })
	return state.ID != "" && pathname.Within(state.Project, name) && !skipped
}

// beforeEdit saves a file, unless the state from the prompt has what the edit replaces.
func (r *recorder) beforeEdit(ctx context.Context) {
	if r.edited() == "" {
		return
	}
	name := pathname.From("", r.edited())
	if workplace.TooWide(r.project) || !pathname.Within(r.project, host.Spelt(name)) || r.changedInTurn(name) {
		r.saveFile(ctx, gitfloor.BeforeEdit, name)
	}
}

// changedInTurn reports whether a command or a person has given a file, since the prompt, a content that the store lacks.
func (r *recorder) changedInTurn(name string) bool {
	stat, _ := host.StatOf(name) // then the edit fails too
	prompted := LastRun(r.Store, Hooks, r.project)
	return !prompted.IsZero() && stat.Modified > prompted.UnixNano() && !floorInternals.Holds(r.Store, name)
}

func (r *recorder) afterEdit() {
	if r.edited() == "" {
		return
	}
	r.fail(r.watch.add(r.edited()))
	if r.project != r.launch { // where the session will be resumed
		r.fail(r.watchOf(r.project).add(r.edited()))
	}
}

func (r *recorder) giveWatchList() {
	paths, err := r.watch.paths()
	r.watchPaths = paths
	r.fail(err)
}

func (r *recorder) fileChanged(ctx context.Context) {
	file := r.watch.fileOf(r.File)
	name := pathname.From("", file)
	deleted := file != "" && !host.Exists(name)
	if (deleted || r.File == r.watch.list) && !othersWatch(r.launched(r.payload), r.launch, r.project) {
		r.giveWatchList()
		// Claude Code stops watching a file that is deleted, until the list changes.
		r.watchPaths = append(r.watchPaths, r.watch.list+"-"+rand.Text())
	}
	if file == "" || deleted {
		return
	}
	if change, _ := text(r.Change); change == "unlink" { // it is back already
		r.watch.stir()
	}
	r.saveFile(ctx, gitfloor.OnFileChange, name)
}

func (r *recorder) prune(ctx context.Context) {
	pruned, err := r.Store.PruneIfDue(ctx)
	r.fail(err)
	if ids := some(pruned.Damaged); ids != "" && r.firstTime(ids) {
		r.damage = fmt.Sprintf("prewind found damage in the saved states %s. The others are whole.", ids)
	}
}
