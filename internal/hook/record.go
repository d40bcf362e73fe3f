package hook

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// record handles the events that only save or watch.
func (h Hook) record(ctx context.Context, p payload) (answer Answer) {
	r := recorder{Hook: h, payload: p, project: gitfloor.Project(h.launched(p))}
	r.list = h.watchList(r.project)
	switch p.Event {
	case "UserPromptSubmit":
		r.saveProjects(ctx, gitfloor.AtPrompt)
	case "Stop":
		r.saveProjects(ctx, gitfloor.AtTurnEnd)
		r.prune(ctx)
	case "PreToolUse":
		// Within a project, the state from the prompt has what an edit replaces.
		if name := pathname.From("", p.edited()); p.edited() != "" && (gitfloor.TooWide(r.project) || !pathname.Within(r.project, host.Spelt(name))) {
			r.saveFile(ctx, gitfloor.BeforeEdit, name)
		}
	case "PostToolUse":
		if p.edited() != "" {
			r.fail(r.watch(r.project, p.edited()))
		}
	case "SessionStart", "FileChanged":
		answer.Specific = &specific{Event: p.Event, Watch: r.watchAgain()}
		if filepath.IsAbs(p.File) && p.File != r.list {
			r.saveFile(ctx, gitfloor.OnFileChange, pathname.From("", p.File))
		}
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
	project, list string

	unsaved []history.Problem
	damage  string
	failure error
}

func (r *recorder) fail(err error) { r.failure = errors.Join(r.failure, err) }

func (r *recorder) save(ctx context.Context, label gitfloor.Label, paths ...string) {
	state, err := r.Store.Save(ctx, label, paths...)
	r.unsaved = append(r.unsaved, state.Unsaved...)
	r.fail(err)
}

// saveProjects saves the project that Claude Code was started in, and the one that it has moved to, if
// it has. In a folder that is no project, it saves just the files that Claude has edited.
func (r *recorder) saveProjects(ctx context.Context, occasion gitfloor.Occasion) {
	projects := gitfloor.Projects(r.project, pathname.From("", r.Cwd))
	if !slices.Contains(projects, r.project) {
		projects = append(projects, r.project)
	}
	for _, project := range projects {
		var edited []string
		if gitfloor.TooWide(project) {
			for _, path := range r.watched(project) {
				edited = append(edited, pathname.From("", path))
			}
			edited = slices.DeleteFunc(edited, host.IsFolder)
			if len(edited) == 0 {
				continue
			}
		}
		r.save(ctx, r.label(occasion, project), edited...)
	}
}

func (r *recorder) saveFile(ctx context.Context, occasion gitfloor.Occasion, name string) {
	if host.Lstat(name).Content.Size() > 0 {
		label := r.label(occasion, r.project)
		label.Note = pathname.Relative(r.project, name)
		r.save(ctx, label, name)
	}
}

func (r *recorder) prune(ctx context.Context) {
	pruned, err := r.Store.PruneIfDue(ctx)
	r.fail(err)
	if ids := some(pruned.Damaged); ids != "" && r.firstTime(ids) {
		r.damage = fmt.Sprintf("prewind found damage in the saved states %s. The others are whole.", ids)
	}
}

// watchAgain returns the paths for Claude Code to watch from now on.
func (r *recorder) watchAgain() []string {
	r.fail(r.watch(r.project, ""))
	paths := append(r.watched(r.project), r.list)
	if r.File != "" && !host.Exists(pathname.From("", r.File)) {
		// Claude Code stops watching a file that is deleted, until the list changes.
		paths = append(paths, r.list+"-"+rand.Text())
	}
	return paths
}
