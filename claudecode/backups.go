package claudecode

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/replay"
	"github.com/prewind/prewind/internal/transcript"
)

// addBackups takes the backups of every checkpoint that the session has ever had. paths has the file of each.
func (t *testimony) addBackups(shelf shelf, activity *transcript.Activity, paths []string) {
	made := map[string]time.Time{} // when each prompt's checkpoint was
	for i, prompt := range t.prompts {
		made[prompt.ID] = t.turns[i].Start
		if prompt.Kind == checkpoint.Shell {
			made[prompt.ID] = t.turns[i].End.Add(time.Nanosecond)
		}
	}
	times, written := make([]time.Time, len(activity.Checkpoints)), map[string]time.Time{}
	for i, mark := range activity.Checkpoints {
		times[i] = cmp.Or(made[mark.Prompt], mark.At)
	}
	for _, run := range activity.Backups {
		if run.At.After(written[run.Name]) {
			written[run.Name] = run.At
		}
	}
	inOrder, backup := slices.IsSortedFunc(times, time.Time.Compare), shelf.backupsOf(t.ID)
	t.sightings = make([]replay.Sighting, 0, len(activity.Backups))
	for i, run := range activity.Backups {
		seen := replay.Sighting{Path: paths[i], At: run.At, Source: history.InBackup, Follows: true}
		again := times[run.From : run.To+1]
		// A checkpoint's own backups are made a moment after its prompt, before anything else happens.
		const early = 2 * time.Second
		if !run.First && (run.At.IsZero() || run.At.After(again[0].Add(-early))) {
			seen.At = again[0]
		}
		for len(again) > 0 && !again[0].After(seen.At) {
			again = again[1:]
		}
		if inOrder {
			seen.Again = again
		}
		switch {
		case run.Failed || seen.At.IsZero():
			continue
		case run.Name != "" && (!plainName(run.Name) || run.At.Before(written[run.Name])): // a later backup has taken its name
			seen.File.Kind = checkpoint.File
		case run.Name != "":
			seen.File, seen.Detail = backup(run.Name)
		}
		if run.RealParent != "" && !strings.EqualFold(pathname.From("", run.RealParent), path.Dir(seen.Path)) {
			seen.Path = path.Join(pathname.From("", run.RealParent), path.Base(seen.Path))
		}
		t.sightings, t.backups = append(t.sightings, seen), append(t.backups, namedBackup{run.Name, paths[i]})
	}
}

// namedBackup is the name of a backup and the path that it tracks, as the session gave them.
type namedBackup struct{ name, tracks string }
