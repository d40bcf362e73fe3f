package claudecode

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/transcript"
)

// maxSealed is the size of the largest file that Load reads, in bytes. A transcript stays in memory.
const maxSealed = 1 << 30

// Load loads the session whose transcript has some name in a file system, such as an uploaded archive.
// If that lies in a copy of a Claude folder, as projects/SLUG/ID.jsonl, its backups and subagents are read too.
//
// The session is sealed: nothing that is asked of it touches this machine. So its files are taken to be as the
// transcript left them, and its plans have a doubt that says so. Of the options, Process, Version and Progress count.
func Load(ctx context.Context, files fs.FS, name string, options Options) (*Session, error) {
	shelf := sealed{files, path.Dir(name)}
	data, err := shelf.read(name)
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrNoSession, name, err)
	}
	return shelf.load(ctx, name, data, options)
}

// Parse is Load for a transcript alone. The session keeps the bytes, which must not change.
func Parse(ctx context.Context, data []byte, options Options) (*Session, error) {
	return sealed{}.load(ctx, "transcript.jsonl", data, options)
}

// reload is Refresh for a sealed session.
func (s *Session) reload(ctx context.Context, files fs.FS) error {
	if files == nil {
		return nil
	}
	fresh, err := Load(ctx, files, s.Path, s.options)
	if err == nil {
		*s = *fresh
	}
	return err
}

// sealed is the shelf of a transcript in some folder of a file system, which may be nil.
type sealed struct {
	files  fs.FS
	folder string
}

func (s *Session) isSealed() bool {
	_, is := s.shelf.(sealed)
	return is
}

func (s sealed) load(ctx context.Context, name string, data []byte, options Options) (*Session, error) {
	file, err := transcript.Parse(ctx, name, data, options.Progress)
	if err = cmp.Or(options.Process.check(), err); err != nil {
		return nil, err
	}
	options.Paths = nil
	return load(ctx, Session{Path: name, options: options, shelf: s, file: file, tree: newTree(file.Lines), memory: new(memory)})
}

// stat follows no link, on the way or at the end: in a folder on a disk, one could lead out of it.
func (s sealed) stat(name string) (fs.FileInfo, error) {
	if s.files == nil || !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	if folder := path.Dir(name); folder != "." {
		if info, err := s.stat(folder); err != nil || !info.IsDir() {
			return nil, fs.ErrNotExist
		}
	}
	return fs.Lstat(s.files, name)
}

func (s sealed) read(name string) ([]byte, error) {
	switch info, err := s.stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxSealed:
		return nil, fmt.Errorf("%s is larger than the limit of %d GiB", name, maxSealed>>30)
	}
	return fs.ReadFile(s.files, name)
}

func (s sealed) backups(session string) string {
	return path.Join(s.folder, "../../file-history", session)
}

func (s sealed) hasBackups(session string) bool {
	info, err := s.stat(s.backups(session))
	return err == nil && info.IsDir()
}

func (s sealed) backupsOf(session string) func(string) (history.File, func() history.File) {
	return func(name string) (history.File, func() history.File) {
		return lazyFile(func(to io.Writer) error {
			data, err := s.read(path.Join(s.backups(session), name))
			if err == nil {
				_, err = to.Write(data)
			}
			return err
		}), nil
	}
}

func (s sealed) subagents(ctx context.Context, session sessionFile, _ time.Time) (all []*transcript.Activity, failures []error) {
	folder := path.Join(s.folder, session.ID, "subagents")
	if info, err := s.stat(folder); err != nil || !info.IsDir() {
		return nil, nil
	}
	_ = fs.WalkDir(s.files, folder, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && isSubagent(entry.Name()) {
			activity, err := s.activity(ctx, name)
			all, failures = append(all, activity), append(failures, err)
		}
		return nil // one that cannot be listed should not hide the others
	})
	return all, failures
}

func (s sealed) activity(ctx context.Context, name string) (*transcript.Activity, error) {
	data, err := s.read(name)
	if err != nil {
		return nil, err
	}
	file, err := transcript.Parse(ctx, name, data, nil)
	if err != nil {
		return nil, err
	}
	return file.Activity(ctx, 0)
}

func (sealed) running() map[string]time.Time { return nil }
