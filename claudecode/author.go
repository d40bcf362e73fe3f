package claudecode

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/git"
	"github.com/prewind/prewind/internal/gitsource"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/replay"
)

// readAuthors finds out, for each tracked file whose present content is in no backup,
// whether an edit tool wrote it, or git or the floor has it. The cheapest witness is asked first.
func (l *loader) readAuthors(ctx context.Context) error {
	kept := l.State.Checkpoints()
	if len(kept) == 0 {
		return nil
	}
	// What the newest checkpoint lacks was written after it, unless its backups are gone.
	latest, from := kept[len(kept)-1], 0
	if prompt, err := l.State.Prompt(latest.Prompt()); err == nil {
		from = l.tree.places[prompt.Number-1]
	}
	backedUp, files := modelInternals.BackedUp(l.State), map[string]checkpoint.Content{}
	var backups []replay.Sighting
	for entry := range latest.Entries() {
		place, err := l.State.Disk().Stat(entry.Path)
		if err != nil || !place.Node.Content.Known() || backedUp(place.Node.Content) {
			continue
		}
		files[place.Real] = place.Node.Content
		if modelInternals.Readable(l.State.Backup(entry.Backup)) {
			backups = append(backups, replay.Sighting{Path: place.Real, File: l.Backup(entry.Backup), Source: history.InBackup})
		} else if entry.Backup != "" {
			from = 0
		}
	}
	if len(files) == 0 {
		return nil
	}
	l.creditEdits(ctx, files, backups, from)
	for name, content := range files {
		if floorInternals.Holds(l.home.Floor, name) {
			l.record.Committed = append(l.record.Committed, content)
			delete(files, name)
		}
	}
	l.creditGit(ctx, files)
	return ctx.Err()
}

// creditEdits removes the files that an edit tool wrote, going by the transcript from one of its lines on.
func (l *loader) creditEdits(ctx context.Context, files map[string]checkpoint.Content, backups []replay.Sighting, from int) {
	t := testifyFrom(ctx, l.shelf, l.ownFile(), l.file, l.tree, from)
	l.Warnings = append(l.Warnings, slices.DeleteFunc(t.warnings, func(string) bool { return len(t.acts) > 0 })...)
	evidence := l.bareEvidence()
	evidence.Turns, evidence.Acts = t.turns, slices.DeleteFunc(t.acts, func(act replay.Act) bool { return !act.ByEditTool() })
	if from > 0 {
		start := l.file.Lines[from].Record.Time()
		evidence.Acts = slices.DeleteFunc(evidence.Acts, func(act replay.Act) bool { return act.End.Before(start) })
		for i := range backups {
			backups[i].At = start
		}
		evidence.Sightings = backups
	}
	h, names := replay.New(evidence), slices.Collect(maps.Keys(files))
	h.Prepare(names)
	for _, name := range names {
		if h.At(name, time.Time{}).Cause.ByEditTool() {
			l.record.Edited = append(l.record.Edited, files[name])
			delete(files, name)
		}
	}
}

// creditGit notes the files that are, at their own path, on a branch, in a stash or staged.
func (l *loader) creditGit(ctx context.Context, files map[string]checkpoint.Content) {
	evidence, byRepo := l.bareEvidence(), map[string][]string{}
	for name := range files {
		if repo, ok := git.Containing(name); ok {
			byRepo[repo.Dir] = append(byRepo[repo.Dir], name)
		}
	}
	for dir, names := range byRepo {
		repo := gitsource.Read(ctx, dir, gitsource.Query{Since: evidence.Now, Paths: names, Only: true})
		evidence.Repos = append(evidence.Repos, repo)
		if repo.Failure != nil && !errors.Is(repo.Failure, gitsource.ErrNoRepository) {
			l.Warnings = append(l.Warnings, "could not ask git what it holds: "+repo.Failure.Error())
		}
	}
	h := replay.New(evidence)
	for name, content := range files {
		if kept, ok := h.InGit(h.At(name, time.Time{}).Version); ok && kept.Keeper != history.Nobody {
			l.record.Committed = append(l.record.Committed, content)
		}
	}
}

func (l *loader) bareEvidence() replay.Evidence {
	project := host.Real(l.Folder)
	return replay.Evidence{Project: project, Now: time.Now(), Disk: &disk{project: project}}
}
