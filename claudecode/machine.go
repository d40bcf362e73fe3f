package claudecode

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/settings"
	"github.com/prewind/prewind/internal/transcript"
)

// memory is what a refresh need not read again.
type memory struct {
	readers []*transcript.Snapshots
	decoded map[int]*saved // by the line of the first snapshot
	files   host.Reader
}

// isStray reports whether the transcript is all that this machine has of the session.
func (l *loader) isStray() bool {
	filed := filepath.Base(filepath.Dir(filepath.Dir(l.Path))) == "projects"
	return !l.shelf.hasBackups(l.ID) && (l.BackupsGone && !filed || !exists(host.Native(l.Folder)))
}

// readMachine adds what this machine has: the tracked files, the backups and the settings.
func (l *loader) readMachine(ctx context.Context, tracked *converter) error {
	folder := l.home.backups(l.ID)
	l.memory.files.Forget()
	l.record.Disk, l.record.Backups = l.memory.files.Disk(tracked.paths), l.readBackups(pathname.From("", folder), tracked.backups)
	tracked.respell(l.record.Disk)
	if info, err := os.Stat(folder); err == nil {
		l.record.BackedUp = info.ModTime()
	}
	if !exists(host.Native(l.Folder)) {
		l.doubt("The session ran in %s, which is not on this machine, so its files may be elsewhere.", pathname.Display(l.Folder))
	}
	l.readSettings()
	l.State = modelInternals.Load(l.record)
	return l.readAuthors(ctx)
}

// readBackups reads the named backups in a folder. Those missing are left out.
func (l *loader) readBackups(folder string, named map[string]bool) map[string]checkpoint.Node {
	var paths []string
	for name := range named {
		if plainName(name) {
			paths = append(paths, folder+"/"+name)
		}
	}
	backups := make(map[string]checkpoint.Node, len(paths))
	for name, node := range l.memory.files.ReadAll(paths) {
		if node.Kind == checkpoint.Symlink {
			place, _ := l.memory.files.Disk([]string{name}).Stat(name) // a broken link is a missing backup
			node = place.Node
			if node.Kind == checkpoint.File {
				node.Kind = checkpoint.Symlink
			}
		}
		if node.Kind != checkpoint.Absent {
			backups[path.Base(name)] = node
		}
	}
	return backups
}

func (l *loader) readSettings() {
	merged, broken := l.home.settings().Merged(host.Native(l.Folder), l.record.Rules.Version)
	for _, err := range broken {
		l.Warnings = append(l.Warnings, err.Error())
	}
	if len(broken) > 0 {
		l.doubt("A settings file is broken, so checkpoints are assumed not to be switched off in it.")
	}
	l.record.Settings = modelInternals.Over(merged, l.record.Settings)
	l.record.Managed = l.home.settings().ManagedOnly()
	if l.Process == Resumed {
		l.record.Settings = modelInternals.Over(l.record.Settings, l.home.Environment)
	}
	if l.mayHaveStartedOff() {
		l.doubt("The settings have changed since Claude Code started. If it started with checkpoints off, it has none of these until you restart it.")
	}
}

// mayHaveStartedOff reports whether checkpoints could have been off when the live process loaded
// the session. No file says so, and only a checkpoint that it has made since would show it.
func (l *loader) mayHaveStartedOff() bool {
	count := len(l.record.Checkpoints)
	if l.started.IsZero() || count == 0 || l.record.Live.Since < count {
		return false
	}
	return slices.ContainsFunc(l.home.settings().Files(host.Native(l.Folder), l.record.Rules.Version), func(file settings.File) bool {
		info, err := os.Stat(file.Path)
		return err == nil && info.ModTime().After(l.started)
	})
}
