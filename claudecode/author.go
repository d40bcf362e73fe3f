package claudecode

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// unheld is a tracked file whose present content is in no backup.
type unheld struct {
	checkpoint.Place
	backup string // the newest
}

// readAuthors finds out, for each file that no backup holds, whether an edit
// tool wrote it, or git or the floor has it. It asks the cheapest witness first.
func (l *loader) readAuthors(ctx context.Context) error {
	kept := l.State.Checkpoints()
	if len(kept) == 0 {
		return nil
	}
	latest, backedUp, files := kept[len(kept)-1], l.State.BackedUp(), map[string]unheld{}
	for entry := range latest.Entries() {
		if place, err := l.State.Disk().Stat(entry.Path); err == nil && place.Node.Content.Known() && !backedUp(place.Node.Content) {
			files[entry.Path] = unheld{place, entry.Backup}
		}
	}
	lastTurn := 0
	if prompt, err := l.State.Prompt(latest.Prompt()); err == nil {
		lastTurn = l.tree.places[prompt.Number-1]
	}
	if err := l.credit(ctx, files, l.file, lastTurn, len(l.file.Lines)); err != nil {
		return err
	}
	if err := l.credit(ctx, files, l.file, 0, lastTurn); err != nil || len(files) == 0 {
		return err
	}
	oldest := slices.MinFunc(slices.Collect(maps.Values(files)), func(a, b unheld) int { return a.Node.ModTime.Compare(b.Node.ModTime) })
	if err := l.eachSubagent(ctx, oldest.Node.ModTime.Add(-time.Minute), func(agent *transcript.File) error {
		return l.credit(ctx, files, agent, 0, len(agent.Lines))
	}); err != nil {
		return err
	}

	contents := map[string]checkpoint.Content{}
	for _, file := range files {
		if l.floor.Holds(file.Real) {
			l.record.Committed = append(l.record.Committed, file.Node.Content)
		} else {
			contents[file.Real] = file.Node.Content
		}
	}
	held, err := gitfloor.Held(ctx, contents)
	if l.record.Committed = append(l.record.Committed, held...); err != nil {
		l.Warnings = append(l.Warnings, "could not ask git what it holds: "+err.Error())
	}
	return nil
}

// credit removes from files those that an edit call in some lines wrote.
func (l *loader) credit(ctx context.Context, files map[string]unheld, file *transcript.File, from, to int) error {
	if len(files) == 0 {
		return nil
	}
	var mentions []string
	for name := range files {
		// A name with escapes in it does not appear as it is, so all calls are read.
		if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) || len(files) > 16 {
			mentions = nil
			break
		}
		mentions = append(mentions, path.Base(name))
	}
	texts := map[string]*string{}
	return file.EachCall(ctx, from, to, transcript.EditTools, mentions, func(call transcript.Call) {
		name := pathname.From(pathname.From("", call.Cwd), call.Path())
		present, ok := files[name]
		if !ok || call.Failed {
			return
		}
		before, seen := texts[name]
		if !seen {
			if data, err := l.ReadBackup(present.backup); err == nil {
				before = new(string(data))
			}
		}
		texts[name] = call.Wrote(before)
		if text := texts[name]; text != nil && checkpoint.Text(*text).Equal(present.Node.Content) || during(call, present.Node.ModTime) {
			l.record.Edited = append(l.record.Edited, present.Node.Content)
			delete(files, name)
		}
	})
}

// during reports whether a file was last written while a call ran. File times
// come from a coarser clock than the transcript's, and lag behind it.
func during(call transcript.Call, modified time.Time) bool {
	return !modified.Before(call.Start.Add(-5*time.Millisecond)) && modified.Before(call.End.Add(time.Millisecond))
}

// eachSubagent visits the transcripts of the session's subagents that were
// written to after a time.
func (s *Session) eachSubagent(ctx context.Context, since time.Time, visit func(*transcript.File) error) error {
	var paths []string
	note := func(path string, entry os.DirEntry) {
		if name := entry.Name(); strings.HasPrefix(name, "agent-") && strings.HasSuffix(name, ".jsonl") {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.ModTime().After(since) {
				paths = append(paths, path)
			}
		}
	}
	// Old versions keep the subagents of every session beside the transcripts.
	dir := filepath.Dir(s.Path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		note(filepath.Join(dir, entry.Name()), entry)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		records, _ := transcript.Opening(path, func(*transcript.Record) bool { return true })
		return len(records) == 0 || records[0].Session != s.ID
	})
	_ = filepath.WalkDir(filepath.Join(dir, s.ID, "subagents"), func(path string, entry os.DirEntry, err error) error {
		if err == nil {
			note(path, entry)
		}
		return nil // most sessions have no such folder
	})
	for _, path := range paths {
		file, err := transcript.Open(ctx, path, nil)
		if err == nil {
			err = visit(file)
			file.Close()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
