package claudecode

import (
	"context"
	"crypto/sha256"
	"io"
	"path"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/replay"
)

// assumed is what a transcript alone says that its backups and its tracked files hold.
type assumed struct {
	backups, files map[string]history.File
}

// ownHistory is the history that the session itself gives, without a look at this machine's files.
func (s *Session) ownHistory(ctx context.Context) (_ *replay.History, _ *testimony, warnings []string) {
	t := testifyFrom(ctx, s.shelf, s.ownFile(), s.file, s.tree, 0)
	evidence := replay.Evidence{Project: s.Folder, Now: time.Now()}
	warnings = gatherer{project: s.Folder}.join(&evidence, []*testimony{t})
	t.acts = evidence.Acts
	if !s.shelf.hasBackups(s.ID) { // a backup that cannot be read would only cast doubt on what the edits show
		evidence.Sightings = slices.DeleteFunc(evidence.Sightings, func(s replay.Sighting) bool { return s.File.HasContent() })
	}
	return replay.New(evidence), t, warnings
}

// assume fills in the disk and the backups as the transcript left them. Bytes that it
// does not have are told apart by their backup: Claude Code makes one only for a change.
func (l *loader) assume(ctx context.Context, tracked *converter) {
	past, t, _ := l.ownHistory(ctx)
	l.assumed = &assumed{backups: map[string]history.File{}, files: map[string]history.File{}}
	shelved := l.shelf.hasBackups(l.ID)
	latest := l.assumeBackups(past, t, tracked.backups, shelved)

	edited := map[string]time.Time{}
	for _, act := range t.acts {
		if act.ByEditTool() && !act.Failed && act.End.After(edited[act.Path]) {
			edited[act.Path] = act.End
		}
	}
	nodes := map[string]checkpoint.Node{}
	for _, name := range tracked.paths {
		for folder := path.Dir(name); folder != "/" && nodes[folder].Kind == checkpoint.Absent; folder = path.Dir(folder) {
			nodes[folder] = checkpoint.Node{Kind: checkpoint.Folder, Mode: 0o755}
		}
		if at, ok := latest[name]; ok {
			nodes[name], l.assumed.files[name] = l.assumePresent(past, t.sightings[at], t.backups[at].name, edited[name])
		} else {
			nodes[name], l.assumed.files[name] = assumedFile(history.Estimate{}, name)
		}
	}
	l.record.Disk = modelInternals.ReadDisk(func(real string) checkpoint.Node { return nodes[real] }, tracked.paths)
	for _, entry := range tracked.entries {
		if !l.Moved { // a linked folder is taken to lead where it did
			entry.RealParent = ""
		}
	}
	if shelved {
		l.doubt("The session's files are not at hand, so they are taken to be as its transcript left them.")
	} else {
		l.doubt("Only the transcript is at hand, so the files are taken to be as it left them, and the backups to be all there.")
	}
}

// assumeBackups returns, for each tracked path, the place of its last one among the testimony's sightings.
func (l *loader) assumeBackups(past *replay.History, t *testimony, named map[string]bool, shelved bool) (latest map[string]int) {
	latest, l.record.Backups = map[string]int{}, map[string]checkpoint.Node{}
	estimates := map[string]history.Estimate{}
	for i, seen := range t.sightings {
		name, tracks := t.backups[i].name, t.backups[i].tracks
		last, met := latest[tracks]
		if !met || !lastSeen(seen).Before(lastSeen(t.sightings[last])) {
			latest[tracks] = i
		}
		if shelved || !named[name] {
			continue
		}
		at := seen.At
		if _, atPrompt := slices.BinarySearchFunc(past.Turns, at, func(t history.Turn, at time.Time) int { return t.Start.Compare(at) }); !atPrompt {
			at = at.Add(-time.Nanosecond) // a first backup can have the very time of its edit's result
		}
		estimates[name] = past.At(seen.Path, at) // the last backup to have a name is the one that is there
		// A new backup with nothing recorded since the last one shows a change by hand.
		if met && t.backups[last].name != name && len(past.Causes(seen.Path, lastSeen(t.sightings[last]), seen.At)) == 0 {
			estimates[name] = history.Estimate{}
		}
	}
	backup := l.shelf.backupsOf(l.ID)
	for name := range named {
		estimate := estimates[name]
		if shelved {
			file, _ := backup(name)
			if !plainName(name) || file.Copy(io.Discard) != nil {
				continue
			}
			estimate = history.Estimate{Version: history.Version{File: file}, Known: true, Certain: true}
		}
		l.record.Backups[name], l.assumed.backups[name] = assumedFile(estimate, "backup "+name)
	}
	return latest
}

func lastSeen(s replay.Sighting) time.Time {
	if len(s.Again) > 0 {
		return s.Again[len(s.Again)-1]
	}
	return s.At
}

// assumePresent is what a file held in the end, given its last backup, and when it was last edited.
func (l *loader) assumePresent(past *replay.History, last replay.Sighting, backup string, edited time.Time) (checkpoint.Node, history.File) {
	causes := slices.DeleteFunc(past.Causes(last.Path, lastSeen(last), time.Time{}), func(c history.Cause) bool { return c.By == history.Outside })
	end, byEdit := past.At(last.Path, past.Now), len(causes) > 0 && causes[len(causes)-1].ByEditTool()
	switch node, kept := l.record.Backups[backup]; {
	case len(causes) == 0 && edited.After(lastSeen(last)): // an edit that changed nothing has had its texts masked
		end, byEdit = history.Estimate{}, true
	case len(causes) == 0 && (kept || backup == ""):
		return node, l.assumed.backups[backup]
	case end.Known && !end.HasContent():
		return checkpoint.Node{}, history.File{}
	}
	node, file := assumedFile(end, last.Path)
	if byEdit {
		l.record.Edited = append(l.record.Edited, node.Content)
	}
	return node, file
}

// assumedFile is a plain file with the bytes of an estimate. If there is none, its content goes by some name. Its mode is not known.
func assumedFile(e history.Estimate, name string) (checkpoint.Node, history.File) {
	node := checkpoint.Node{Kind: checkpoint.File, Content: modelInternals.Unseen(name), Access: checkpoint.Checked | checkpoint.CanRead | checkpoint.CanWrite}
	data, err := e.Read()
	switch {
	case !e.Known || err != nil:
		return node, history.File{Kind: checkpoint.File}
	case e.Certain:
		node.Content = modelInternals.Digest(sha256.Sum256(data), int64(len(data)))
	default:
		node.Content = modelInternals.Unseen(e.ID)
	}
	return node, e.File
}
