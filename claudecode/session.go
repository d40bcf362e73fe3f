package claudecode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/transcript"
)

// Options say which session to open, and how. The zero value is the session that
// this process runs in, or else the newest one of the current folder.
type Options struct {
	// Session is an id, the start of one, or the path of a transcript.
	Session string
	// Folder stands in for the current folder.
	Folder string
	// Home stands in for DefaultHome, if its Dir is set.
	Home    Home
	Process Process
	// Version stands in for the Claude Code version that the transcript names last.
	Version string
	// Paths are more absolute ones to load into the State, for steps that will change them.
	Paths []string
	// History says that the session's History or Timeline will be asked for. The first call then reads the
	// transcript no second time, but the first Refresh does.
	History bool
	// Progress, if set, is told from any goroutine what share of a long
	// transcript has been read.
	Progress func(share float64)
}

// Session is a real session as it was when it was opened, or last refreshed.
type Session struct {
	ID     string
	Path   string // of the transcript
	Folder string // where Claude Code was launched, or last moved to, in the model's form of path
	// Moved is set if it has left the folder that it was launched in, for a worktree or by /cd.
	Moved bool
	// Process is Live or Resumed: the one whose checkpoints State has.
	Process Process
	State   checkpoint.State
	// BackupsGone reports that checkpoints name backups, but that the session
	// has no folder of them here: it expired, or is on another machine.
	BackupsGone bool
	// Warnings are about damaged records and broken settings, with file and line.
	Warnings []string

	// loaded is State as it was loaded, whatever a caller has put there since.
	loaded  checkpoint.State
	options Options
	shelf   shelf
	// home is the zero Home if the session is sealed.
	home   Home
	file   *transcript.File
	tree   *tree
	memory *memory
	// assumed is nil unless State rests on the transcript alone.
	assumed *assumed
}

// The errors of finding a session, or a prompt in one. For no prompt, it is checkpoint.ErrNoPrompt.
var (
	ErrNoSession     = checkpoint.ErrNoSession
	ErrAmbiguous     = errors.New("is too short")
	ErrNotTranscript = errors.New("is not the transcript of a Claude Code session")

	errNotOpened = fmt.Errorf("%w here: it has to come from Open, Load or Parse", ErrNoSession)
)

// Open loads a session of this machine: its transcript and backups, the settings, and the files that it tracks.
// For a transcript from someone else use Load or Parse, which read none of the paths that it names.
func Open(ctx context.Context, options Options) (_ *Session, err error) {
	if err := options.Process.check(); err != nil {
		return nil, err
	}
	if options.Home.Dir == "" {
		if options.Home, err = DefaultHome(); err != nil {
			return nil, err
		}
	}
	if options.Session == "" && options.Folder == "" && options.Home.HasSession(options.Home.Current) {
		options.Session = options.Home.Current
	}
	options.Folder = cmp.Or(options.Folder, ".")
	path, err := options.Home.find(options.Folder, options.Session)
	if err != nil {
		return nil, err
	}
	open := transcript.Open
	if options.History {
		open = transcript.OpenWithActivity
	}
	file, err := open(ctx, path, options.Progress)
	if err != nil {
		return nil, err
	}
	home := options.Home.holding(path)
	session, err := load(ctx, Session{Path: path, options: options, shelf: home, home: home, file: file, tree: newTree(file.Lines), memory: new(memory)})
	if err == nil && options.History {
		session.makeRoom()
	}
	return session, err
}

// makeRoom frees what only Refresh needs, which then opens the session again.
func (s *Session) makeRoom() {
	s.file.KeepPrompts()
	s.tree, s.memory, s.options.History = newTree(s.file.Lines), nil, false
}

// Refresh brings an opened session up to date, as if it had been opened again. It reads only the records that have been
// added, and the files that have changed. A State from before stays as it was. No other method may run meanwhile.
//
// A session from Load is read again whole, and one from Parse stays as it is.
func (s *Session) Refresh(ctx context.Context) error {
	if s.shelf == nil {
		return errNotOpened
	} else if shelf, ok := s.shelf.(sealed); ok {
		return s.reload(ctx, shelf.files)
	}
	extended, err := s.file.Extend(ctx)
	var fresh *Session
	switch options := s.options; {
	case err != nil:
	case extended:
		s.tree = s.tree.grown(s.file.Lines)
		fresh, err = load(ctx, *s)
	case exists(s.Path):
		options.Session = s.Path
		fresh, err = Open(ctx, options)
	default: // a session that moves takes its transcript along
		options.Session, options.Home = s.ID, s.home
		fresh, err = Open(ctx, options)
	}
	if err == nil {
		*s = *fresh
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Backup is one that a checkpoint names. Its bytes are read when they are asked for.
func (s *Session) Backup(name string) history.File {
	switch {
	case s.assumed != nil:
		return s.assumed.backups[name]
	case !plainName(name) || s.shelf == nil:
		return history.File{Kind: checkpoint.File}
	}
	file, _ := s.shelf.backupsOf(s.ID)(name)
	return file
}
