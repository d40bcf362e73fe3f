// Package filestore is a small checkpoint store that owes nothing to prewind.
// Its test shows how to hold an implementation to the specification.
package filestore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

const keep = 100

// Store keeps copies of files in a folder.
type Store struct {
	dir         string
	copies      int
	first       map[string]string // the copy of each path from before its first edit
	checkpoints []checkpoint
}

// checkpoint has a copy of each path, or "" for one that was absent.
type checkpoint struct {
	prompt int
	copies map[string]string
}

// New returns a store that keeps its copies in dir.
func New(dir string) *Store { return &Store{dir: dir, first: map[string]string{}} }

// Track is called before a path is edited.
func (s *Store) Track(path string) (err error) {
	if _, ok := s.first[path]; !ok {
		s.first[path], err = s.save(path)
	}
	return err
}

// Checkpoint is called as a prompt starts.
func (s *Store) Checkpoint(prompt int) (err error) {
	copies := map[string]string{}
	for path := range s.first {
		if copies[path], err = s.save(path); err != nil {
			return err
		}
	}
	s.checkpoints = append(s.checkpoints, checkpoint{prompt, copies})
	s.checkpoints = s.checkpoints[max(len(s.checkpoints)-keep, 0):]
	return nil
}

// Restore puts every tracked path back as it was at a prompt.
func (s *Store) Restore(prompt int) (found bool, err error) {
	for _, c := range s.checkpoints {
		if c.prompt != prompt {
			continue
		}
		for path, saved := range s.first {
			if later, ok := c.copies[path]; ok {
				saved = later
			}
			if saved == "" {
				err = errors.Join(err, os.RemoveAll(path))
			} else {
				err = errors.Join(err, copyFile(saved, path))
			}
		}
		return true, err
	}
	return false, nil
}

func (s *Store) save(path string) (string, error) {
	s.copies++
	saved := filepath.Join(s.dir, strconv.Itoa(s.copies))
	err := copyFile(path, saved)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return saved, err
}

func copyFile(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, data, 0o600), os.Chmod(to, info.Mode()))
}
