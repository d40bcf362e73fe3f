package claudecode

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// shelf is where the files that go with a transcript lie: a Home, or a sealed fs.FS.
type shelf interface {
	hasBackups(session string) bool
	// backupsOf gives each of a session's backups by its plain name, and a way to learn its mode, which may be nil.
	backupsOf(session string) func(name string) (history.File, func() history.File)
	// subagents reads the transcripts of a session's. It may leave out those that have not changed since some time.
	subagents(ctx context.Context, session sessionFile, since time.Time) ([]*transcript.Activity, []error)
	// running has when each process that is alive started, by its session.
	running() map[string]time.Time
}

func (h Home) hasBackups(session string) bool { return exists(h.backups(session)) }

// A backup that is a link cannot be read, so that a folder of them from someone else leads nowhere else.
func (h Home) backupsOf(session string) func(string) (history.File, func() history.File) {
	folder := pathname.From("", h.backups(session))
	return func(name string) (history.File, func() history.File) {
		name = folder + "/" + name
		return lazyFile(func(to io.Writer) error { return host.CopyFile(to, name) }), func() history.File { return modeOf(name) }
	}
}

func lazyFile(source func(io.Writer) error) history.File {
	return history.File{Kind: checkpoint.File, Content: history.Content{Size: -1, Source: source}}
}

// modeOf is the mode of a backup, which is the one that its file had.
func modeOf(backup string) history.File {
	if stat, _ := host.StatOf(backup); stat.Exists {
		return history.File{Mode: stat.Mode.Perm(), KnownMode: os.ModePerm}
	}
	return history.File{}
}

func (h Home) subagents(ctx context.Context, session sessionFile, since time.Time) ([]*transcript.Activity, []error) {
	paths := subagentFiles(session)
	if !since.IsZero() {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && info.ModTime().Before(since.Add(-time.Minute))
		})
	}
	all, failures := make([]*transcript.Activity, len(paths)), make([]error, len(paths))
	parallel.Each(len(paths), func(i int) { all[i], failures[i] = transcript.ReadActivity(ctx, paths[i], nil) })
	return all, failures
}
